"""One replicate through every method and every evaluator."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from math import inf, nan
from time import thread_time
from typing import Any

import numpy as np

from cnseg.contracts.evaluation import Evaluator, Replicate, Trial
from cnseg.contracts.results import InvalidResultError
from cnseg.errors import CnsegError
from cnseg.harness.study import Contenders
from cnseg.model.arrays import Floats
from cnseg.model.samples import Sample
from cnseg.model.segments import Fit
from cnseg.pipeline.clean import to_profile
from cnseg.pipeline.guard import blaming
from cnseg.pipeline.run import Pipeline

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
    for pipeline, result in zip(pipelines, _fit_all(pipelines, samples), strict=True):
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
        profiles = [to_profile(sample) for sample in samples]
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


@dataclass
class ScoreSheet:
    """Scores methods' results on one replicate, a row for each."""

    replicate: Replicate
    evaluators: Sequence[Evaluator]
    seed: int
    _rows: list[dict[str, float]] = field(default_factory=list)
    _failures: dict[int, str] = field(default_factory=dict)
    _last_fits: Sequence[Fit] = ()
    _last_scores: dict[str, dict[str, float]] = field(default_factory=dict)

    def add(self, fits: Sequence[Fit], seconds: float, refit: Callable[[Sample], Fit]) -> None:
        trial = Trial(self.replicate, fits, seconds, refit, self.seed)
        if [id(fit.segments) for fit in fits] != [id(fit.segments) for fit in self._last_fits]:
            self._last_fits, self._last_scores = fits, {}
        for evaluator in self.evaluators:
            if evaluator.reads_calls or evaluator.name not in self._last_scores:
                self._evaluate(evaluator, partial(evaluator.evaluate, trial))
        self._add_row()

    def add_failure(self, error: CnsegError) -> None:
        self._failures[len(self._rows)] = str(error)
        self._rows.append({})

    def close(self, unsegmented: bool = True) -> Outcome:
        self._last_scores = {}
        for evaluator in self.evaluators if unsegmented else ():
            rng = np.random.default_rng(self.seed)
            self._evaluate(evaluator, partial(evaluator.unsegmented, self.replicate, rng))
        self._add_row()
        metrics = list({metric: None for row in self._rows for metric in row})
        values = np.array([[row.get(metric, nan) for metric in metrics] for row in self._rows])
        return Outcome(self.replicate.strata, metrics, values, self._failures)

    def _evaluate(self, evaluator: Evaluator, call: Callable[[], Mapping[str, float]]) -> None:
        self._last_scores.pop(evaluator.name, None)
        try:
            with blaming(evaluator):
                scores = {str(metric): float(value) for metric, value in call().items()}
                if inf in scores.values() or -inf in scores.values():
                    raise InvalidResultError("a metric must be finite, or NaN")
            self._last_scores[evaluator.name] = scores
        except CnsegError as error:
            self._failures.setdefault(len(self._rows), str(error))

    def _add_row(self) -> None:
        row: dict[str, float] = {}
        for name, scores in self._last_scores.items():
            if row.keys().isdisjoint(scores):
                row |= scores
            else:
                taken = min(row.keys() & scores)
                reason = f"evaluator '{name}' gives the metric '{taken}', as another does"
                self._failures.setdefault(len(self._rows), reason)
        self._rows.append(row)
