"""One replicate through every method and every evaluator."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from math import isinf

import numpy as np

from cnseg.engine.blame import blamed
from cnseg.engine.pipeline import Pipeline
from cnseg.engine.shared_steps import run_together
from cnseg.harness.study import Contenders, normalised
from cnseg.model.arrays import Floats
from cnseg.model.errors import CnsegError, InvalidResultError
from cnseg.model.samples import Sample
from cnseg.model.segments import Fit, Segments
from cnseg.plugin.evaluation import Evaluator, Replicate, Trial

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

    @classmethod
    def of_failure(cls, methods: int, error: CnsegError) -> "Outcome":
        return cls({}, [], np.empty((methods + 1, 0)), dict.fromkeys(range(methods), str(error)))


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
    pipelines = list(task.contenders.values())
    try:
        replicate, drafts = normalised(pipelines[0], task.replicate)  # they all do that alike
    except CnsegError as error:
        return Outcome.of_failure(len(pipelines), error)
    if task.contest not in _warmed_up:
        list(run_together(pipelines, drafts[:1]))
        _warmed_up.add(task.contest)
    sheet = ScoreSheet(replicate, task.evaluators, task.seed)
    results = zip(pipelines, run_together(pipelines, drafts), strict=True)
    while batch := list(islice(results, _SCORED_AT_ONCE)):
        for pipeline, result in batch:
            if isinstance(result, CnsegError):
                sheet.add_failure(result)
            else:
                fits = [draft.fit(pipeline.declared) for draft in result.drafts]
                sheet.add(fits, result.seconds, partial(_refit, pipeline))
    return sheet.close()


def _refit(pipeline: Pipeline, sample: Sample) -> Fit:
    """What an evaluator makes up has none of the bias that a normaliser learned of."""
    return pipeline.unlearning.fit(sample)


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
                self._failures.setdefault(len(self._rows), str(blamed(evaluator, error)))


def _checked(scores: Mapping[str, float], row: dict[str, float]) -> Mapping[str, float]:
    if any(map(isinf, scores.values())) or "" in map(str.strip, scores):
        raise InvalidResultError("a metric needs a name, and must be finite or NaN")
    if not _COLUMNS.isdisjoint(scores):
        raise InvalidResultError(f"a metric cannot be named '{min(_COLUMNS & set(scores))}'")
    if not row.keys().isdisjoint(scores):
        raise InvalidResultError(f"another evaluator has the metric '{min(row.keys() & scores)}'")
    return scores
