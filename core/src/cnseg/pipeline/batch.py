"""Many samples through one pipeline."""

import logging
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from cnseg.errors import CnsegError, PluginError
from cnseg.model.samples import Sample
from cnseg.model.segments import Fit
from cnseg.pipeline.clean import UnusableSampleError
from cnseg.pipeline.run import Pipeline
from cnseg.workers import Workers

logger = logging.getLogger(__name__)
_PROBES_IN_A_TASK = 8_000
"""Small samples travel together, since handing over a task costs as much as a part of one."""


def fit_samples(
    pipeline: Pipeline,
    samples: Iterable[Sample],
    workers: Workers,
    on_failure: Callable[[str, CnsegError], None] | None = None,
) -> Iterator[Fit]:
    """Fits in order. With `on_failure`, an unusable sample is passed to it by name and left out."""
    unlisted = []
    for outcomes in workers.map(partial(_fit_each, pipeline), _tasks(samples)):
        for name, outcome in outcomes:
            if isinstance(outcome, Fit):
                if pipeline.sheet and name not in pipeline.sheet:
                    unlisted.append(name)
                yield outcome
            elif on_failure:
                on_failure(name, outcome)
            else:
                raise outcome
    if unlisted:
        logger.warning(
            "the sample sheet does not list %d of the samples, such as '%s'",
            len(unlisted),
            unlisted[0],
        )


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
