"""One replicate through every method and every evaluator."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, groupby, islice
from math import isinf
from time import thread_time
from typing import Any

import numpy as np

from cnseg.contracts.evaluation import Evaluator, Replicate, Trial
from cnseg.contracts.results import InvalidResultError
from cnseg.errors import CnsegError
from cnseg.harness.study import Contenders
from cnseg.model.arrays import Floats
from cnseg.model.samples import Sample
from cnseg.model.segments import Fit, Segments
from cnseg.pipeline.guard import blaming
from cnseg.pipeline.run import Pipeline

_SCORED_AT_ONCE = 48
"""Scoring in batches keeps its code in the processor's cache, and out of the methods' way."""
_COLUMNS = frozenset(("suite", "replicate", "method", "stratum"))
"""Of the result tables, beside the metrics."""
_warmed_up: set[str] = set()
"""The contests for which this process has compiled and loaded every method."""


@dataclass(frozen=True, eq=False)
class Outcome:
    """The scores on one replicate."""

    strata: Mapping[str, str]
    metrics: Sequence[str]
    values: Floats
    """A row for each method and then one for the raw values; a column for each metric."""
    failures: Mapping[int, str]
    """The reason, by row."""


@dataclass(frozen=True, eq=False)
class Task:
    """All that a worker needs, so that it reads no file and may be on another machine."""

    contest: str
    """Identifies the settings and the suite."""
    contenders: Contenders
    evaluators: Sequence[Evaluator]
    replicate: Replicate
    seed: int


def run_task(task: Task) -> Outcome:
    pipelines, samples = list(task.contenders.values()), task.replicate.samples
    if task.contest not in _warmed_up:
        list(_fit_all(pipelines, samples[:1]))
        _warmed_up.add(task.contest)
    sheet = ScoreSheet(task.replicate, task.evaluators, task.seed)
    results = zip(pipelines, _fit_all(pipelines, samples), strict=True)
    while batch := list(islice(results, _SCORED_AT_ONCE)):
        for pipeline, result in batch:
            if isinstance(result, CnsegError):
                sheet.add_failure(result)
            else:
                sheet.add(result.made, result.seconds, pipeline.fit)
    return sheet.close()


@dataclass(frozen=True)
class _Done:
    made: list[Any]
    """For each sample."""
    seconds: float


def _fit_all(pipelines: list[Pipeline], samples: Sequence[Sample]) -> Iterator[_Done | CnsegError]:
    """Each pipeline's fits. A stage that several share runs once, and each is charged for it."""
    for _, of_segmenter in groupby(pipelines, lambda pipeline: id(pipeline.segmenter)):
        by_merger = [list(g) for _, g in groupby(of_segmenter, lambda p: id(p.merger))]
        # Afresh, or the first segmenter alone would pay for what a profile caches.
        profiles = [by_merger[0][0].prepare(sample) for sample in samples]
        segmented = _stage(by_merger[0][0].segment, None, profiles)
        for group in by_merger:
            merged = _stage(group[0].merge, segmented, profiles)
            for pipeline in group:
                yield _stage(pipeline.finish, merged, samples, profiles)


def _stage(
    step: Callable[..., Any], before: _Done | CnsegError | None, *arguments: Sequence[Any]
) -> _Done | CnsegError:
    if isinstance(before, CnsegError):
        return before
    started = thread_time()
    try:
        made = list(map(step, *arguments, *([before.made] if before else [])))
    except CnsegError as error:
        return error
    return _Done(made, thread_time() - started + (before.seconds if before else 0))


class ScoreSheet:
    """Scores methods' results on one replicate, a row for each."""

    def __init__(self, replicate: Replicate, evaluators: Sequence[Evaluator], seed: int) -> None:
        self.replicate, self.evaluators, self.seed = replicate, evaluators, seed
        self._reading_calls = [evaluator for evaluator in evaluators if evaluator.reads_calls]
        self._blind_to_calls = [evaluator for evaluator in evaluators if not evaluator.reads_calls]
        self._rows: list[dict[str, float]] = []
        self._failures: dict[int, str] = {}
        # The latest segments, and what all the callers that follow them have in common.
        self._segments: list[Segments] = []
        self._shared: dict[str, float] = {}
        self._shared_failure: str | None = None

    def add(self, fits: Sequence[Fit], seconds: float, refit: Callable[[Sample], Fit]) -> None:
        trial = Trial(self.replicate, fits, seconds, refit, self.seed)
        segments = [fit.segments for fit in fits]
        if segments != self._segments:
            self._segments, self._shared = segments, {}
            self._evaluate(self._shared, self._blind_to_calls, trial)
            self._shared_failure = self._failures.get(len(self._rows))
        elif self._shared_failure:
            self._failures[len(self._rows)] = self._shared_failure
        row = self._shared.copy()
        self._evaluate(row, self._reading_calls, trial)
        self._rows.append(row)

    def add_failure(self, error: CnsegError) -> None:
        self._failures[len(self._rows)] = str(error)
        self._rows.append({})

    def close(self, unsegmented: bool = True) -> Outcome:
        raw: dict[str, float] = {}
        self._evaluate(raw, self.evaluators if unsegmented else (), None)
        rows = [*self._rows, raw]
        metrics = list(dict.fromkeys(chain.from_iterable(rows)))
        values = np.array([list(map(row.get, metrics)) for row in rows], dtype=np.float64)
        return Outcome(self.replicate.strata, metrics, values, self._failures)

    def _evaluate(
        self, row: dict[str, float], evaluators: Sequence[Evaluator], trial: Trial | None
    ) -> None:
        """Add their scores of a trial, or else of the raw values, to `row`."""
        for evaluator in evaluators:
            try:
                if trial:
                    scores = evaluator.evaluate(trial)
                else:
                    scores = evaluator.unsegmented(self.replicate, np.random.default_rng(self.seed))
                if scores != {}:
                    row |= _checked(scores, row)
            except (Exception, SystemExit) as error:
                self._failures.setdefault(len(self._rows), _reason(evaluator, error))


def _checked(scores: Mapping[str, float], row: dict[str, float]) -> Mapping[str, float]:
    if any(map(isinf, scores.values())) or "" in map(str.strip, scores):
        raise InvalidResultError("a metric needs a name, and must be finite or NaN")
    if not _COLUMNS.isdisjoint(scores):
        raise InvalidResultError(f"a metric cannot be named '{min(_COLUMNS & set(scores))}'")
    if not row.keys().isdisjoint(scores):
        raise InvalidResultError(f"another evaluator has the metric '{min(row.keys() & scores)}'")
    return scores


def _reason(evaluator: Evaluator, error: BaseException) -> str:
    """Only once something has gone wrong: a `with` block for each score would cost too much."""
    try:
        with blaming(evaluator):
            raise error
    except CnsegError as blamed:
        return str(blamed)
