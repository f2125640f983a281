"""Many samples through one pipeline."""

from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import suppress
from functools import partial
from itertools import chain

from cnseg.engine import stages
from cnseg.engine.masking import UnusableSampleError
from cnseg.engine.pipeline import Pipeline, Stage
from cnseg.engine.workers import Workers
from cnseg.model.errors import CnsegError, PluginError
from cnseg.model.samples import Sample
from cnseg.model.segments import Fit
from cnseg.plugin.batches import SMALL, BatchSegmenter
from cnseg.plugin.turns import in_turn

_FEWEST_PROBES, _MOST_PROBES = 8_000, 48_000
"""In a task. Small samples travel together, since a task costs as much as a part of one."""
_TASKS_IN_RESERVE = 3
"""For each worker. Tasks shrink towards the end, so that the workers finish together."""


def fit_samples(
    pipeline: Pipeline,
    samples: Iterable[Sample],
    workers: Workers,
    on_failure: Callable[[str, CnsegError], None] | None = None,
) -> Iterator[Fit]:
    """Fits in order. With `on_failure`, an unusable sample is passed to it by name and left out."""
    count = len(samples) if isinstance(samples, Sized) and pipeline.takes_turns else 0
    tasks = _tasks(pipeline.facts.matched(samples), count, workers.count)
    for name, outcome in chain.from_iterable(workers.map(partial(_fit_each, pipeline), tasks)):
        if isinstance(outcome, Fit):
            yield outcome
        elif on_failure:
            on_failure(name, outcome)
        else:
            raise outcome


def _tasks(samples: Iterable[Sample], count: int, workers: int) -> Iterator[list[Sample]]:
    """`count` is that of the samples, or 0 for tasks of the least size."""
    task, probes = list[Sample](), 0
    for done, sample in enumerate(samples):
        share = (count - done) * len(sample.values) / (_TASKS_IN_RESERVE * workers)
        if task and len(sample.values) >= SMALL:
            yield task
            task, probes = [], 0
        task.append(sample)
        if (probes := probes + len(sample.values)) >= min(max(share, _FEWEST_PROBES), _MOST_PROBES):
            yield task
            task, probes = [], 0
    if task:
        yield task


def _fit_each(pipeline: Pipeline, samples: list[Sample]) -> list[tuple[str, Fit | CnsegError]]:
    if not pipeline.takes_turns or len(samples[0].values) >= SMALL:
        return [(sample.name, _outcome(pipeline, sample)) for sample in samples]
    with in_turn():
        # Should one fail, each goes through again by itself, to tell which.
        with suppress(CnsegError):
            if isinstance(pipeline.segmenter, BatchSegmenter) and len(samples) > 1:
                return [(fit.name, fit) for fit in _together(pipeline, pipeline.segmenter, samples)]
        return [(sample.name, _outcome(pipeline, sample)) for sample in samples]


def _together(pipeline: Pipeline, segmenter: BatchSegmenter, samples: list[Sample]) -> list[Fit]:
    drafts = [pipeline.through(Stage.NORMALISE, sample) for sample in samples]
    for draft in drafts:
        stages.require_ratios(draft)
    stages.segment_together(drafts, segmenter, pipeline.context)
    return [pipeline.run(draft, Stage.MERGE).fit(pipeline.declared) for draft in drafts]


def _outcome(pipeline: Pipeline, sample: Sample) -> Fit | CnsegError:
    try:
        return pipeline.fit(sample)
    except UnusableSampleError as error:
        return error.with_traceback(None)
    except PluginError as error:
        raise PluginError(f"on sample '{sample.name}', {error}") from error.__cause__
