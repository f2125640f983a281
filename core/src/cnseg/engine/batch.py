"""Many samples through one pipeline."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain

from cnseg.engine.masking import UnusableSampleError
from cnseg.engine.pipeline import Pipeline
from cnseg.engine.workers import Workers
from cnseg.model.errors import CnsegError, PluginError
from cnseg.model.samples import Sample
from cnseg.model.segments import Fit

_PROBES_IN_A_TASK = 8_000
"""Small samples travel together, since handing over a task costs as much as a part of one."""


def fit_samples(
    pipeline: Pipeline,
    samples: Iterable[Sample],
    workers: Workers,
    on_failure: Callable[[str, CnsegError], None] | None = None,
) -> Iterator[Fit]:
    """Fits in order. With `on_failure`, an unusable sample is passed to it by name and left out."""
    tasks = _tasks(pipeline.facts.matched(samples))
    for name, outcome in chain.from_iterable(workers.map(partial(_fit_each, pipeline), tasks)):
        if isinstance(outcome, Fit):
            yield outcome
        elif on_failure:
            on_failure(name, outcome)
        else:
            raise outcome


def _tasks(samples: Iterable[Sample]) -> Iterator[list[Sample]]:
    task, probes = [], 0
    for sample in samples:
        task.append(sample)
        if (probes := probes + len(sample.values)) >= _PROBES_IN_A_TASK:
            yield task
            task, probes = [], 0
    if task:
        yield task


def _fit_each(pipeline: Pipeline, samples: list[Sample]) -> list[tuple[str, Fit | CnsegError]]:
    outcomes: list[tuple[str, Fit | CnsegError]] = []
    for sample in samples:
        try:
            outcomes.append((sample.name, pipeline.fit(sample)))
        except UnusableSampleError as error:
            outcomes.append((sample.name, error.with_traceback(None)))
        except PluginError as error:
            raise PluginError(f"on sample '{sample.name}', {error}") from error.__cause__
    return outcomes
