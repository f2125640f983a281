"""Computes the cells that a study lacks."""

import logging
import uuid
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from operator import attrgetter
from typing import Any

from cnseg.engine.combined import parts_of
from cnseg.engine.isolation import Isolation, pack
from cnseg.engine.job import Display
from cnseg.engine.pipeline import Pipeline
from cnseg.engine.workers import Workers, start_workers
from cnseg.harness.cells import Cell, Scored, Store
from cnseg.harness.guarded_trials import run_guarded
from cnseg.harness.joining import Study
from cnseg.harness.replicates import check_the_same, draw_replicate, known_probes, signature
from cnseg.harness.rows import REFERENCES
from cnseg.harness.trials import Plan, Task
from cnseg.harness.tuning import cells_needed
from cnseg.model.errors import PluginError
from cnseg.plugin.batches import SMALL
from cnseg.plugin.method import Method
from cnseg.plugin.segmentation import Context

GIVE_UP_AFTER = 8
"""A row that loses its process on each of a suite's first so many replicates gets no more."""
FEW_CELLS = 100

Wanted = dict[str, dict[int, set[str]]]
"""The keys to compute, by the suite's label and the replicate's index."""

logger = logging.getLogger(__name__)


def compute(
    study: Study,
    store: Store,
    display: Display,
    timeout: float,
    jobs: int | None,
    cluster: str | None,
    meanwhile: Callable[[], object],
) -> None:
    """`meanwhile` is other work, for while the processes start."""
    if not (wanted := _wanted(study, store)):
        logger.info("the folder has all of these scores already")
        return
    isolation = Isolation(uuid.uuid4().hex, timeout, study.provenance.packages)
    jobs = jobs or (1 if _is_brief(study, wanted) else None)
    with start_workers(jobs, cluster) as workers, isolation.running():
        runner = _Runner(study, store, isolation, workers, cache(meanwhile))
        while wanted:  # a tuned row's second round scores the setting that its first one chose
            runner.run(wanted, display)
            wanted = _wanted(study, store)


def _is_brief(study: Study, wanted: Wanted) -> bool:
    """Whether it would be over before a second process had started."""
    cells = {label: sum(map(len, own.values())) for label, own in wanted.items()}
    pipelines = (own for row in study.contenders.values() for own in row.pipelines)
    if sum(cells.values()) > FEW_CELLS or not all(own.takes_turns for own in pipelines):
        return False
    with suppress(PluginError):  # which is reported in its turn
        drawn = (draw_replicate(study.contests[k].suite, 0, study.contests[k].seed) for k in cells)
        return all(sum(len(s.values) for s in own.samples) < SMALL for own in drawn)
    return False


def _wanted(study: Study, store: Store) -> Wanted:
    wanted: Wanted = {}
    for label in study.contests:
        suite = study.suites[label]
        needs = [need for row in suite.rows for need in cells_needed(suite, study.rows[row], store)]
        for index in range(suite.replicates):
            needs += [(index, k) for k in REFERENCES if k not in store.at(suite.key, index).cells]
        for index, key in needs:
            wanted.setdefault(label, {}).setdefault(index, set()).add(key)
    return wanted


class _Runner:
    def __init__(
        self,
        study: Study,
        store: Store,
        isolation: Isolation,
        workers: Workers,
        meanwhile: Callable[[], object],
    ) -> None:
        self.meanwhile = meanwhile
        self.study, self.store, self.isolation, self.workers = study, store, isolation, workers
        self.pipelines = _shared(study)
        self.reported: set[tuple[str, str | None]] = set()

    def run(self, wanted: Wanted, display: Display) -> None:
        started: deque[tuple[str, int, Scored]] = deque()

        def tasks() -> Iterator[Task]:
            for label, replicates in wanted.items():
                plan = self._plan(label, set().union(*replicates.values()))
                for index in sorted(replicates):
                    keys = [
                        key for key in (*self.pipelines, *REFERENCES) if key in replicates[index]
                    ]
                    if drawn := self._task(label, index, plan, keys):
                        started.append((label, index, drawn[1]))
                        yield drawn[0]
                        if len(started) >= self.workers.count:
                            self.meanwhile()

        results = self.workers.map(partial(run_guarded, self.isolation), tasks())
        for cells in display.track(results, sum(map(len, wanted.values())), "benchmarking"):
            label, index, scored = started.popleft()
            # Also for those that were under way, or the result would depend on the workers' number.
            scored.cells = cells | self._given_up(label, index, wanted[label][index])
            self.store.add(self.study.suites[label].key, index, scored)
            for cell in cells.values():
                if cell.fatal and (label, cell.failure) not in self.reported:
                    self.reported.add((label, cell.failure))
                    logger.warning("on replicate %d of %s, %s", index, label, cell.failure)

    def _plan(self, label: str, keys: set[str]) -> bytes | Plan:
        contest = self.study.contests[label]
        context = Context(contest.seed)
        own = {k: replace(p, context=context) for k, p in self.pipelines.items() if k in keys}
        plan = Plan(own, contest.evaluators, self.isolation.run)
        methods = [*contest.evaluators, *(method for p in own.values() for method in p.methods)]
        try:
            return pack(plan, {type(part) for method in methods for part in parts_of(method)})
        except Exception as error:  # pickling raises whatever an object chooses to
            notice = (
                "a method cannot be sent to another process (%s), so a crash would end this run"
            )
            logger.warning(notice, error)
            return plan

    def _task(
        self, label: str, index: int, plan: bytes | Plan, keys: list[str]
    ) -> tuple[Task, Scored] | None:
        contest, key = self.study.contests[label], self.study.suites[label].key
        try:
            replicate = known_probes(draw_replicate(contest.suite, index, contest.seed))
        except PluginError as error:
            cells = {k: Cell() if k in REFERENCES else Cell(failure=str(error)) for k in keys}
            self.store.add(key, index, Scored(cells=cells))
            return None
        scored = Scored(replicate.strata, len(replicate.samples[0].values), signature(replicate))
        check_the_same(replicate, self.store.at(key, index), f"replicate {index} of {label}")
        hopeless = self._given_up(label, index, set(keys))
        keys = [key for key in keys if key not in hopeless]
        return Task(plan, keys, replicate, contest.seed << 32 | index), scored

    def _given_up(self, label: str, index: int, keys: set[str]) -> dict[str, Cell]:
        suite = self.study.suites[label]
        start = suite.replicates if index >= suite.replicates else 0  # those for tuning follow
        if index < start + GIVE_UP_AFTER:
            return {}
        first = [self.store.at(suite.key, start + i).cells for i in range(GIVE_UP_AFTER)]
        lost = (k for k in keys if all(k in cells and cells[k].fatal for cells in first))
        return {
            key: Cell(
                failure=f"not tried, since on the first {GIVE_UP_AFTER} {first[0][key].failure}"
            )
            for key in lost
        }


def _shared(study: Study) -> dict[str, Pipeline]:
    """By key. Equal methods become one object and lie together, so that they run once."""
    known: dict[str, tuple[int, Any]] = {}

    def place(method: Method | None) -> tuple[int, Any]:
        identity = study.provenance.identity(method) if method else ""
        return known.setdefault(identity, (len(known), method))

    found = {}
    for label, row in study.contenders.items():
        for key, given in zip(study.rows[label].keys, row.pipelines, strict=True):
            segmenter, merger, caller = map(
                place, attrgetter("segmenter", "merger", "caller")(given)
            )
            lists = [list(map(place, own)) for own in (given.normalisers, given.estimators)]
            before, after = ([method for _, method in own] for own in lists)
            order = (
                [p for p, _ in lists[0]],
                segmenter[0],
                merger[0],
                [p for p, _ in lists[1]],
                caller[0],
            )
            found[key] = (
                order,
                replace(
                    given,
                    normalisers=before,
                    segmenter=segmenter[1],
                    merger=merger[1],
                    estimators=after,
                    caller=caller[1],
                ),
            )
    return {key: found[key][1] for key in sorted(found, key=lambda key: found[key][0])}
