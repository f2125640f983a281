"""Two groups of samples on one set of probes: what association and classification start from."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from cnseg.cohort.groups import Groups, find_groups
from cnseg.cohort.options import TraitOptions
from cnseg.cohort.sheet import SheetLike, listed, read_sheet
from cnseg.errors import CnsegError
from cnseg.jobs.base import Display
from cnseg.model.arrays import Floats
from cnseg.model.grid import Grid
from cnseg.model.samples import Probes, Sample
from cnseg.model.segments import Fit, Segments
from cnseg.pipeline.arms import Arms
from cnseg.pipeline.run import Pipeline
from cnseg.result import Result
from cnseg.workers import start_workers

logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Stages:
    """One sample, at the points of the pipeline that the 2005 paper compares."""

    segmented: Segments
    """Before merging."""
    merged: Fit
    """Before the filter."""
    final: Fit


@dataclass(frozen=True, eq=False)
class Study:
    groups: Groups
    settings: TraitOptions
    instances: Mapping[str, Any]
    """Methods that stand in for those that `settings` name."""
    display: Display
    source: Sequence[Sample] | Result
    rows: Sequence[int]
    """Where in `source` each of the groups' samples is."""

    @classmethod
    def of(
        cls,
        source: Iterable[Sample] | Result,
        phenotypes: SheetLike,
        settings: TraitOptions,
        instances: Mapping[str, Any],
        display: Display,
    ) -> "Study":
        if isinstance(source, Result):
            names = source.names
        else:
            source = list(source) if isinstance(source, Iterable) else []
            if not source or not all(isinstance(sample, Sample) for sample in source):
                raise CnsegError("give a cohort from cnseg.read(), or a result of cnseg.segment()")
            names = [sample.name for sample in source]
        row_of = {name: row for row, name in enumerate(names)}
        if len(row_of) < len(names):
            raise CnsegError("each sample of a cohort needs a name of its own")
        sheet = read_sheet(phenotypes, settings.trait, names)
        groups = find_groups(sheet, names, settings.contrast, settings.smallest_group)
        return cls(
            groups, settings, instances, display, source, [row_of[n] for n in groups.samples]
        )

    @cached_property
    def pipeline(self) -> Pipeline:
        pipeline = self.settings.pipeline(**self.instances)
        unlisted = [name for name in self.groups.samples if name not in pipeline.sheet]
        if pipeline.sheet and unlisted:
            logger.warning("the sample sheet does not list %s", listed(unlisted))
        return pipeline

    @property
    def merges(self) -> bool:
        """Whether there are segments both before and after merging. A result has only its last."""
        if isinstance(self.source, Result):
            return False
        return self.pipeline.merger is not None or self.pipeline.segmenter.shares_levels

    @property
    def has_merged_levels(self) -> bool:
        return self.settings.merge != "none" if isinstance(self.source, Result) else self.merges

    @cached_property
    def grid(self) -> Grid:
        return Grid.covering(sample.probes for sample in self.samples())

    @property
    def arms(self) -> Probes:
        """The grid's probes, with chromosomes split where no region should cross."""
        rule = (
            Arms(gap=self.settings.gap) if isinstance(self.source, Result) else self.pipeline.arms
        )
        return rule.split(self.grid.probes)

    def samples(self) -> Iterator[Sample]:
        for row in self.rows:
            if isinstance(self.source, Result):
                fit = self.source.fits[row]
                yield Sample(fit.name, fit.profile.probes, fit.profile.values)
            else:
                yield self.source[row]

    def stages(self) -> Iterable[Stages]:
        """They are made as they are asked for, so that a large cohort's need not all be kept."""
        if isinstance(self.source, Result):
            fits = map(self.source.fits.__getitem__, self.rows)
            return (Stages(fit.segments, fit, fit) for fit in fits)
        stages = self.map(partial(_through, self.pipeline), self.samples())
        return self.display.track(stages, len(self.rows), "segmenting")

    def map(self, task: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
        with start_workers(self.settings.jobs, self.settings.cluster) as workers:
            yield from workers.map(task, items)

    def matrix(self, rows: Iterable[tuple[Probes, Floats]]) -> Floats:
        """Samples × probes, from each sample's values on its own probes; NaN for the others."""
        values = np.full((len(self.rows), len(self.grid.probes)), np.nan)
        for row, (probes, given) in enumerate(rows):
            values[row, self.grid.columns(probes)] = given
        return values

    def raw_values(self) -> Floats:
        """The values that the segmenter is given, which may have been corrected for GC."""
        if isinstance(self.source, Result):
            return self.matrix((sample.probes, sample.values) for sample in self.samples())
        return self.matrix((p.probes, p.values) for p in map(self.pipeline.prepare, self.samples()))


def _through(pipeline: Pipeline, sample: Sample) -> Stages:
    profile = pipeline.prepare(sample)
    segmented = pipeline.segment(profile)
    merged = pipeline.merge(profile, segmented)
    unfiltered = replace(pipeline, filter=None).finish(sample, profile, merged)
    final = pipeline.finish(sample, profile, merged) if pipeline.filter else unfiltered
    return Stages(segmented, unfiltered, final)
