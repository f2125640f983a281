"""Two groups of samples on one set of probes: what association and classification start from."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from cnseg.cohort.groups import Groups, find_groups
from cnseg.cohort.trait_options import TraitOptions
from cnseg.engine.arms import Arms, split_like
from cnseg.engine.job import Display
from cnseg.engine.pipeline import Pipeline, Stage
from cnseg.engine.workers import start_workers
from cnseg.files.annotation import KEPT, Annotation
from cnseg.files.gene_files import genes_of_track
from cnseg.files.inputs import cohort_of
from cnseg.files.sample_sheet import Sheet, SheetLike, read_sheet
from cnseg.model.arrays import Floats
from cnseg.model.probe_grid import ProbeGrid
from cnseg.model.samples import Cohort, Probes, Sample
from cnseg.model.segments import Fit, Segments
from cnseg.segmenting.result import Result
from cnseg.segmenting.stand_ins import on_points, segment_ends


@dataclass(frozen=True, eq=False)
class Snapshots:
    """One sample, at the points of the pipeline that the 2005 paper compares."""

    segmented: Segments
    """Before merging."""
    merged: Fit
    """Before the filter."""
    final: Fit


@dataclass(frozen=True, eq=False)
class TraitStudy:
    groups: Groups
    sheet: Sheet
    settings: TraitOptions
    objects: Mapping[str, Any]
    """What stands in for the options of these names."""
    display: Display
    source: Cohort | Result
    rows: Sequence[int]
    """Where in `source` each of the groups' samples is."""

    @classmethod
    def of(
        cls,
        given: Iterable[Sample] | Result,
        phenotypes: SheetLike,
        settings: TraitOptions,
        objects: Mapping[str, Any],
        display: Display,
    ) -> "TraitStudy":
        source = given if isinstance(given, Result) else cohort_of(given)
        sheet = read_sheet(
            phenotypes, settings.trait, source.names, getattr(settings, "encoding", None)
        )
        groups = find_groups(sheet, source.names, settings.contrast, settings.smallest_group)
        row_of = {name: row for row, name in enumerate(source.names)}
        return cls(
            groups, sheet, settings, objects, display, source, [row_of[n] for n in groups.samples]
        )

    @cached_property
    def pipeline(self) -> Pipeline:
        pipeline = self.settings.pipeline(self.objects)
        samples = list(pipeline.facts.matched(self.samples()))
        return self.settings.taught(pipeline, samples, self.objects)

    @cached_property
    def annotation(self) -> Annotation:
        """A result keeps its own, and the files that it was made with may be gone."""
        named = [getattr(self.settings, key) for key in KEPT]
        if isinstance(self.source, Result):
            made = [self.source.config.get(key) for key in KEPT]
            new = [
                None if str(path) == old else path for path, old in zip(named, made, strict=True)
            ]
            given = Annotation.read(*new).or_else(self.source.annotation)
        else:
            given = Annotation.read(*named)
        first = next(self.samples())
        return given if given.genes else replace(given, genes=genes_of_track(first))

    @property
    def merges(self) -> bool:
        """Whether there are segments both before and after merging. A result has only its last."""
        if isinstance(self.source, Result):
            return False
        segmenter = self.pipeline.segmenter
        return bool(self.pipeline.merger or (segmenter and segmenter.shares_levels))

    @property
    def has_merged_levels(self) -> bool:
        return self.settings.merge != "none" if isinstance(self.source, Result) else self.merges

    @cached_property
    def grid(self) -> ProbeGrid:
        if self.has_probes:
            return ProbeGrid.covering(sample.probes for sample in self.samples())
        assert isinstance(self.source, Result)
        ends = map(segment_ends, map(self.source.fits.__getitem__, self.rows))
        return ProbeGrid.covering(ends, must_share=False)

    @cached_property
    def has_probes(self) -> bool:
        """If not, it is of imported segments, and all their ends serve as probes."""
        return not isinstance(self.source, Result) or self.source.fits[self.rows[0]].has_probes

    def _fits(self, result: Result) -> Iterator[Fit]:
        fits = map(result.fits.__getitem__, self.rows)
        return fits if self.has_probes else (on_points(fit, self.grid.probes) for fit in fits)

    @property
    def arms(self) -> Probes:
        """The grid's probes, with chromosomes split where no region should cross."""
        if not isinstance(self.source, Result):
            return self.pipeline.arms.split(self.grid.probes)
        if not self.has_probes:  # the ends of one long segment are no gap
            return self.grid.probes
        if not self.source.config.get("cytobands"):
            return Arms(gap=self.settings.gap).split(self.grid.probes)
        # The file may be gone by now, but the samples were split by it.
        return split_like(self.grid, (sample.probes for sample in self.samples()))

    def samples(self) -> Iterator[Sample]:
        if not isinstance(self.source, Result):
            return map(self.source.__getitem__, self.rows)
        profiles = ((fit.name, fit.profile) for fit in self._fits(self.source))
        return (Sample(name, own.probes, own.values, tracks=own.tracks) for name, own in profiles)

    def stages(self) -> Iterable[Snapshots]:
        """They are made as they are asked for, so that a large cohort's need not all be kept."""
        if isinstance(self.source, Result):
            return (Snapshots(fit.segments, fit, fit) for fit in self._fits(self.source))
        stages = self.map(partial(_through, self.pipeline), self.samples())
        return self.display.track(stages, len(self.rows), "segmenting")

    def map(self, task: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
        with start_workers(self.settings.jobs, self.settings.cluster) as workers:
            yield from workers.map(task, items)

    def matrix(self, rows: Iterable[tuple[Probes, Floats]]) -> Floats:
        return self.grid.matrix(rows, len(self.rows))

    def raw_values(self) -> Floats:
        """The values that the segmenter is given, after any normaliser."""
        if isinstance(self.source, Result):
            return self.matrix((sample.probes, sample.values) for sample in self.samples())
        drafts = (self.pipeline.through(Stage.NORMALISE, sample) for sample in self.samples())
        return self.matrix((draft.profile.probes, draft.profile.values) for draft in drafts)


def _through(pipeline: Pipeline, sample: Sample) -> Snapshots:
    draft = pipeline.through(Stage.SEGMENT, sample)
    segmented = draft.segments
    unfiltered = pipeline.run(draft, Stage.MERGE, Stage.CALL).fit(pipeline.declared)
    return Snapshots(
        segmented, unfiltered, pipeline.run(draft, Stage.FILTER).fit(pipeline.declared)
    )
