"""Which probes differ between two groups (Willenbrock and Fridlyand 2005, sections 2.2 and 3.3)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import ClassVar

import numpy as np
import pandas as pd

from cnseg.cohort import adjust, regional, ttest
from cnseg.cohort.analysis import TraitAnalysis
from cnseg.cohort.instability import Alterations
from cnseg.cohort.trait_options import AssociationOptions
from cnseg.cohort.trait_study import TraitStudy
from cnseg.engine.pipeline import Pipeline, Stage
from cnseg.files.regions import widened
from cnseg.model.arrays import Columns, Floats, Indices, Mask
from cnseg.model.errors import CnsegError
from cnseg.model.samples import Probes, Sample
from cnseg.model.segments import Segments


@dataclass(frozen=True, eq=False, repr=False)
class Association(TraitAnalysis):
    command: ClassVar[str] = "associate"
    files: ClassVar[Sequence[str]] = (
        "probes.tsv",
        "regions.tsv",
        "frequencies.tsv",
        "samples.tsv",
        "instability.tsv",
        "left_out.tsv",
    )

    settings: AssociationOptions
    statistics: Floats
    """For each probe of the study's grid; NaN where it could not be tested."""
    unsegmented: Floats
    """The same, but before the statistic itself was segmented."""
    p_adjusted: Floats
    effects: Columns
    tallied: Alterations | None
    """Given if the test itself had to segment the samples."""

    @property
    def significant(self) -> Mask:
        return self.p_adjusted <= self.settings.alpha

    @cached_property
    def probes(self) -> pd.DataFrame:
        """The table of `probes.tsv`."""
        higher = self.study.groups.higher_in(self.statistics)
        return self._positions.assign(
            statistic=self.statistics, p_adjusted=self.p_adjusted, higher_in=higher
        ).assign(**{key: self._if_tested(key) for key in ("difference", "cohens_d")})

    def _if_tested(self, effect: str) -> Floats:
        return np.where(np.isnan(self.statistics), np.nan, self.effects[effect])

    @cached_property
    def regions(self) -> pd.DataFrame:
        """Runs of significant probes in one direction, best first. Untested probes end no run."""
        tested = self.probes.dropna(subset="statistic")
        side = np.sign(tested["statistic"]) * (tested["p_adjusted"] <= self.settings.alpha)
        arm = self.study.arms.chromosome_of(tested.index.to_numpy())
        opens = (side != side.shift()) | (np.diff(arm, prepend=-1) > 0)
        runs = tested.assign(size=tested["statistic"].abs(), run=opens.cumsum())[side != 0]
        grouped = runs.groupby("run")
        peaks = runs.loc[at := grouped["size"].idxmax()].set_index("run")
        margins = self._margins(at.to_numpy(np.int64))
        regions = peaks.assign(
            start=grouped["start"].min(),
            end=grouped["end"].max(),
            probes=grouped.size(),
            direction=np.where(peaks["statistic"] > 0, "higher", "lower"),
            peak=peaks["start"],
            difference_low=peaks["difference"] - margins,
            difference_high=peaks["difference"] + margins,
        ).sort_values("size", ascending=False, kind="stable")
        order, regions = regions.index, regions.reset_index(drop=True)
        where = ["chromosome", "start", "end", "probes"]
        sizes = ["difference", "difference_low", "difference_high", "cohens_d"]
        regions = regions[
            [*where, "direction", "statistic", "p_adjusted", "peak", "higher_in", *sizes]
        ]
        probes = self.study.grid.probes
        standard = dict(zip(probes.chromosomes, probes.standard_names, strict=True))
        intervals = {key: regions[key].to_numpy() for key in where}
        intervals["standard"] = regions["chromosome"].map(standard).to_numpy()
        described = self.study.annotation.describe(intervals, partial=True)
        if "genes" in described:  # a hit of one probe has genes too
            reach = widened({key: self._positions[key].to_numpy() for key in where[:3]})
            members = runs.index.to_series().groupby(runs["run"])
            intervals["start"] = reach["start"][members.min()[order]]
            intervals["end"] = reach["end"][members.max()[order]]
            described["genes"] = self.study.annotation.describe(intervals, partial=True)["genes"]
        return regions.assign(**described)

    def _margins(self, probes: Indices) -> Floats:
        """Half the width of each one's 95% interval."""
        if not len(probes):
            return np.zeros(0)
        from scipy.special import stdtrit

        return stdtrit(self.effects["freedom"][probes], 0.975) * self.effects["error"][probes]

    @cached_property
    def frequencies(self) -> pd.DataFrame:
        """For each probe, the share of each group with a gain and with a loss."""
        return self._positions.join(self._alterations.frequencies()).assign(
            **self.study.groups.names
        )

    @cached_property
    def samples(self) -> pd.DataFrame:
        """Each sample's class, breakpoints and share of altered probes."""
        return self._alterations.samples()

    @cached_property
    def instability(self) -> pd.DataFrame:
        """The columns of `samples`, compared between the groups."""
        return self._alterations.comparison()

    def write_report(self, path: Path) -> None:
        from cnseg.cohort.association_page import write_association_report

        write_association_report(path, self)

    def __repr__(self) -> str:
        found = f"{self.significant.sum():,} significant probes"
        return f"<Association with {self.study.groups.trait}: {found}>"

    @cached_property
    def _positions(self) -> pd.DataFrame:
        probes = self.study.grid.probes
        names = probes.chromosome_names(np.arange(len(probes)))
        return pd.DataFrame({"chromosome": names, "start": probes.start, "end": probes.end})

    @cached_property
    def _alterations(self) -> Alterations:
        if self.tallied:
            return self.tallied
        alterations = Alterations(self.study)
        for stages in self.study.stages():
            alterations.add(stages)
        return alterations


def find_association(study: TraitStudy, settings: AssociationOptions) -> Association:
    study.annotation.require_chromosomes_of(
        study.grid.probes
    )  # a faulty file is refused before the work
    tallied = Alterations(study) if settings.on == "segments" else None
    values = study.matrix(_segmented_values(study, tallied)) if tallied else study.raw_values()
    cases = study.groups.cases
    statistics = unsegmented = ttest.t_statistics(values, cases[None])[0]
    if np.isnan(statistics).all():
        raise CnsegError(
            f"no probe can be tested: none both varies and has {ttest.SMALLEST_GROUP} values in "
            "each group"
        )
    labellings = ttest.shuffles(cases, settings.permutations, np.random.default_rng(settings.seed))

    if settings.on == "statistic":
        segmenter = regional.StatisticSegmenter(
            study.grid.probes, partial(_segments_alone, study.pipeline)
        )
        statistics = segmenter.per_probe(unsegmented)
        batches = study.map(segmenter, regional.permuted_statistics(values, labellings))
        permuted = study.display.track(chain.from_iterable(batches), len(labellings), "permuting")
        maxima, p_values = regional.null_distribution(statistics, permuted)
    elif settings.adjust == "fdr":
        p_values = adjust.student_p(statistics, ttest.value_counts(values))
    else:
        maxima = ttest.largest_statistics(values, labellings)

    if settings.adjust == "fdr":
        p_adjusted = adjust.false_discovery_rates(p_values)
    else:
        k = settings.k if settings.adjust == "gfwer" else 0
        p_adjusted = adjust.augmented(statistics, adjust.max_t(statistics, maxima), k)
    effects = ttest.effects(values, cases)
    return Association(study, settings, statistics, unsegmented, p_adjusted, effects, tallied)


def _segmented_values(
    study: TraitStudy, alterations: Alterations
) -> Iterator[tuple[Probes, Floats]]:
    """As in the paper: before merging, and smoothed where the method smooths."""
    for stages in study.stages():
        alterations.add(stages)
        segments = stages.segmented
        smoothed = segments.smoothed
        yield (
            stages.final.profile.probes,
            segments.per_probe(segments.levels) if smoothed is None else smoothed,
        )


def _segments_alone(pipeline: Pipeline, sample: Sample) -> Segments:
    return pipeline.unlearning.through(Stage.SEGMENT, sample).segments
