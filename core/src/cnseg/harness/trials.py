"""One replicate through the methods and the evaluators. It runs in an isolated process."""

import pickle
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import groupby, islice
from math import isinf, nan

import numpy as np

from cnseg.engine import blame
from cnseg.engine.blame import blaming
from cnseg.engine.pipeline import Pipeline
from cnseg.engine.shared_steps import run_together
from cnseg.harness.cells import Cell, outline_of
from cnseg.harness.controls import fit_of_nothing, fits_of_truth
from cnseg.harness.replicates import normalised
from cnseg.harness.rows import NOTHING, TRUTH, UNSEGMENTED
from cnseg.model.errors import CnsegError, InvalidResultError
from cnseg.model.probe_grid import find_probes
from cnseg.model.samples import Sample
from cnseg.model.segments import Fit, Segments
from cnseg.plugin.evaluation import Evaluator, Replicate, Trial

_SCORED_AT_ONCE = 48
"""Scoring in batches keeps its code in the processor's cache, and out of the methods' way."""
_COLUMNS = frozenset(("suite", "replicate", "method", "stratum"))
"""Of the result tables, beside the metrics."""


@dataclass(frozen=True, eq=False)
class Plan:
    """The methods for one suite."""

    pipelines: Mapping[str, Pipeline]
    """By key, with those that share their first stages next to each other."""
    evaluators: Sequence[Evaluator]
    run: str
    """Tells it from the same plan of another run, whose programs have ended."""
    warmed_up: set[str] = field(default_factory=set)


@dataclass(frozen=True, eq=False)
class Task:
    """All that a worker needs, so that it reads no file and may be on another machine."""

    plan: bytes | Plan
    keys: Sequence[str]
    """Of the rows to score."""
    replicate: Replicate
    seed: int
    lost: Mapping[str, str] = field(default_factory=dict)
    """The evaluators that cost a process on this replicate, each with the reason."""

    @property
    def methods(self) -> Plan:
        return _unpacked(self.plan) if isinstance(self.plan, bytes) else self.plan


@lru_cache(maxsize=8)
def _unpacked(plan: bytes) -> Plan:
    return pickle.loads(plan)


def run_task(task: Task) -> dict[str, Cell]:
    pipelines, cells = task.methods.pipelines, dict[str, Cell]()
    own = (key for key in task.keys if key in pipelines)
    for _, keys in groupby(own, lambda key: pipelines[key].normalisers):
        cells |= _run_alike(task, list(keys))
    sheet = _sheet(task, task.replicate)
    for key in task.keys:
        if key not in pipelines:
            blame.watcher.at_row(task.keys.index(key))
            cells[key] = sheet.of_reference(key)
    return cells


def _sheet(task: Task, replicate: Replicate) -> "ScoreSheet":
    evaluators = [e for e in task.methods.evaluators if e.name not in task.lost]
    return ScoreSheet(replicate, evaluators, task.seed)


def _run_alike(task: Task, keys: list[str]) -> dict[str, Cell]:
    """Rows that have the same normalisers."""
    plan, cells = task.methods, {}
    place = {key: i for i, key in enumerate(task.keys)}

    def watched(chosen: Iterable[str]) -> Iterable[Pipeline]:
        for key in chosen:
            blame.watcher.at_row(place[key])
            yield plan.pipelines[key]

    try:
        replicate, drafts = normalised(next(iter(watched(keys))), task.replicate)
    except CnsegError as error:
        return dict.fromkeys(keys, Cell(failure=str(error)))
    list(run_together(watched(key for key in keys if key not in plan.warmed_up), drafts[:1]))
    plan.warmed_up.update(keys)
    sheet = _sheet(task, replicate)
    # Outlines count the probes that a normaliser masked too.
    index = (
        find_probes(drafts[0].profile.probes, task.replicate.samples[0].probes)
        if replicate is not task.replicate
        else None
    )
    results = zip(keys, run_together(watched(keys), drafts), strict=True)
    while batch := list(islice(results, _SCORED_AT_ONCE)):
        for (key, result), pipeline in zip(batch, watched(key for key, _ in batch), strict=True):
            if isinstance(result, CnsegError):
                cells[key] = Cell(failure=str(result))
                continue
            fits = [draft.fit(pipeline.declared) for draft in result.drafts]
            cell = sheet.of_fits(fits, result.seconds, partial(_refit, pipeline))
            starts, levels = fits[0].segments.bounds[:-1], fits[0].segments.levels
            cells[key] = cell._replace(
                outline=outline_of(starts if index is None else index[starts], levels),
                failure=cell.failure or next(iter(task.lost.values()), None),
            )
    return cells


def _refit(pipeline: Pipeline, sample: Sample) -> Fit:
    """What an evaluator makes up has none of the bias that a normaliser learned of."""
    return pipeline.unlearning.fit(sample)


def no_refit(sample: Sample) -> Fit:
    raise CnsegError("an evaluator asked to run the method again, and only its segments are known")


class ScoreSheet:
    """Scores results on one replicate."""

    def __init__(self, replicate: Replicate, evaluators: Sequence[Evaluator], seed: int) -> None:
        self.replicate, self.evaluators, self.seed = replicate, evaluators, seed
        self._reading_calls = [evaluator for evaluator in evaluators if evaluator.reads_calls]
        self._blind_to_calls = [evaluator for evaluator in evaluators if not evaluator.reads_calls]
        # The latest segments, and what all the callers that follow them have in common.
        self._segments: list[Segments] = []
        self._shared: dict[str, float] = {}
        self._shared_failure: str | None = None

    def of_fits(self, fits: Sequence[Fit], seconds: float, refit: Callable[[Sample], Fit]) -> Cell:
        trial = Trial(self.replicate, fits, seconds, refit, self.seed)
        segments = [fit.segments for fit in fits]
        if segments != self._segments:
            self._segments, self._shared = segments, {}
            self._shared_failure = self._evaluate(self._shared, self._blind_to_calls, trial)
        row = self._shared.copy()
        failure = self._evaluate(row, self._reading_calls, trial)
        return _cell(row, self._shared_failure or failure)

    def of_reference(self, key: str) -> Cell:
        """A control has no score from an evaluator that needs more of it than segments."""
        samples = self.replicate.samples
        if key == UNSEGMENTED:
            row: dict[str, float] = {}
            failure = self._evaluate(row, self.evaluators, None)
            return _cell(row, failure)
        if key == TRUTH:
            fits = list(fits_of_truth(self.replicate))
        else:
            assert key == NOTHING
            fits = list(map(fit_of_nothing, samples))
        refit = fit_of_nothing if key == NOTHING else no_refit
        return self.of_fits(fits, nan, refit)._replace(failure=None)

    def _evaluate(
        self, row: dict[str, float], evaluators: Sequence[Evaluator], trial: Trial | None
    ) -> str | None:
        """Adds their scores of a trial, or else of the raw values. Returns the first failure."""
        failure = None
        for evaluator in evaluators:
            try:
                with blaming(evaluator):
                    if trial:
                        scores = evaluator.evaluate(trial)
                    else:
                        rng = np.random.default_rng(self.seed)
                        scores = evaluator.unsegmented(self.replicate, rng)
                    if scores != {}:
                        row |= _checked(scores, row)
            except CnsegError as error:
                failure = failure or str(error)
        return failure


def _cell(row: Mapping[str, float], failure: str | None) -> Cell:
    return Cell(tuple(row), np.fromiter(row.values(), "<f8", len(row)).tobytes(), failure=failure)


def _checked(scores: Mapping[str, float], row: dict[str, float]) -> Mapping[str, float]:
    if any(map(isinf, scores.values())) or "" in map(str.strip, scores):
        raise InvalidResultError("a metric needs a name, and must be finite or NaN")
    if not _COLUMNS.isdisjoint(scores):
        raise InvalidResultError(f"a metric cannot be named '{min(_COLUMNS & set(scores))}'")
    if not row.keys().isdisjoint(scores):
        raise InvalidResultError(f"another evaluator has the metric '{min(row.keys() & scores)}'")
    return scores
