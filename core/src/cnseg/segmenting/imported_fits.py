"""Another tool's segments, or a user's, as fits: on their probes, or else on stand-ins."""

import logging
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cnseg.builtin.baseline_caller import BaselineCaller
from cnseg.engine.masking import to_profile
from cnseg.engine.pipeline import Pipeline, Stage
from cnseg.engine.stages import Draft
from cnseg.files.gene_files import names_in
from cnseg.files.outside_tables import SegmentTable
from cnseg.files.segment_files import SAVED_DIGITS
from cnseg.model.arrays import Calls, Columns, Floats, Indices, median, segment_means
from cnseg.model.chromosomes import bare_name
from cnseg.model.chromosomes import roles as chromosome_roles
from cnseg.model.errors import CnsegError
from cnseg.model.samples import Profile, Sample
from cnseg.model.segment_table import IMPORTED_COLUMNS, segment_columns
from cnseg.model.segments import MARKERS, Baseline, Fit, Segments
from cnseg.model.sex_chromosomes import segments_on
from cnseg.segmenting.curation import Edits
from cnseg.segmenting.stand_ins import stand_ins

NEAR_ZERO, LEAST_NEAR_ZERO, MOST_COVERED, FEWEST_CHROMOSOMES = 0.1, 0.1, 0.8, 8
"""Segments that are nearly all far from zero, and leave much out, are only a sample's changes."""
PAIRED_X = 5_000_000
"""A man's X has two alleles over fewer bases than this."""
SAME_LEVEL = 0.05
_KEPT_FACTS = ("purity", "ploidy", "compression", "sex", "reference_sex")
_ROW = "row"
"""A passing column, which also keeps the estimators from joining two rows."""

logger = logging.getLogger(__name__)


class _ByThreshold(BaselineCaller):
    """For segments whose probes, and so whose noise, are unknown."""

    def _sides(self, profile: Profile, segments: Segments, baseline: Baseline) -> Floats:
        heights = segments.means - baseline.neutral
        return np.sign(heights) * (np.abs(heights) > self.min_change)


@dataclass(frozen=True, eq=False)
class Importer:
    table: SegmentTable
    pipeline: Pipeline
    """With estimators."""
    threshold: float

    @cached_property
    def _columns(self) -> Columns:
        return self.table.further_columns()

    @cached_property
    def _given(self) -> Columns:
        table = self.table.table
        found = {key: table.ratios(key) for key in ("log2", "centred") if key in table}
        counts = table.positions("probes") if "probes" in table else np.full(len(table), np.nan)
        return {"log2": self.table.level, MARKERS: counts.round(), **found}

    @cached_property
    def _genes(self) -> list[str]:
        return self.table.table.text("gene") if "gene" in self.table.table else []

    @cached_property
    def _genome_length(self) -> int:
        ends = dict[str, int]()
        for name, end in zip(self.table.chromosome, self.table.end.tolist(), strict=True):
            ends[bare_name(name)] = max(end, ends.get(bare_name(name), 0))
        return sum(ends.values())

    def on_probes(self, sample: Sample, before: Fit | None) -> Fit:
        """`before` is the fit that the segments were edited from."""
        rows = self.table.row_of_each(sample.name, sample.probes)
        if outside := np.count_nonzero((rows < 0) & np.isfinite(sample.values)):
            logger.warning(
                "'%s' has %d probes in no segment; they are masked", sample.name, outside
            )
        draft = self._draft_of(replace(sample, values=np.where(rows < 0, np.nan, sample.values)))
        rows = self.table.row_of_each(sample.name, draft.profile.probes)
        if before:
            keys = _KEPT_FACTS if draft.facts else before.facts
            kept = {key: before.facts[key] for key in keys if key in before.facts}
            draft.facts = {**kept, "centre": before.baseline.level, **draft.facts}
            draft.measured, draft.tables = draft.measured + before.masked, before.tables
        return self._fit(draft, rows, before, has_probes=before is None or before.has_probes)

    def alone(self, name: str) -> Fit:
        rows = self.table.rows[name]
        if not (known := np.isfinite(self._given["log2"][rows])).any():
            raise self.table.table.error(int(rows[0]), f"no segment of '{name}' has a value")
        if not known.all():
            logger.warning("segments of '%s' with no value are left out: %d", name, (~known).sum())
        probes, rows = stand_ins(self.table, rows[known])
        sample = Sample(name, probes, self._given["log2"][rows])
        return self._fit(self._draft_of(sample), rows, None, has_probes=False)

    def _draft_of(self, sample: Sample) -> Draft:
        return Draft(sample, to_profile(sample), self.pipeline.facts.of(sample.name))

    def _fit(self, draft: Draft, row_of_each: Indices, before: Fit | None, has_probes: bool) -> Fit:
        profile = draft.profile
        bounds = np.union1d(np.flatnonzero(np.diff(row_of_each)) + 1, profile.offsets)
        rows = row_of_each[bounds[:-1]]
        own = {key: column[rows] for key, column in self._columns.items()}
        own |= {"level": self.table.level[rows], "call": self.table.calls[rows]}
        edits = Edits.of(before, profile, bounds) if before else None
        if edits and "centred" in self._given:
            restated = bool(self.pipeline.facts.of(draft.name))
            own, afresh = edits.without_stale(own, self._given["log2"][rows], restated)
        else:
            afresh = np.zeros(len(rows), dtype=bool)
        levels, calls = own.pop("level"), own.pop("call")

        means = segment_means(profile.values, profile.weights, bounds)
        columns: Columns = {_ROW: rows}
        if not has_probes:
            counts, given = self._given[MARKERS][rows], self._given["log2"][rows]
            means = np.where(np.isfinite(given), given, means)
            columns[MARKERS] = np.where(counts > 0, counts, np.diff(bounds))
        levels = np.where(np.isfinite(levels), levels, means)
        evidence = edits.evidence() if edits else {}
        draft.segments = Segments(bounds, means, levels, evidence=evidence, columns=columns)
        self._estimate(draft, rows, own, edits)

        columns = {key: found for key, found in draft.segments.columns.items() if key != _ROW}
        for key, theirs in own.items():
            columns[key] = np.where(afresh & np.isnan(theirs), columns.get(key, np.nan), theirs)
        draft.segments = replace(draft.segments, columns=columns)
        caller = BaselineCaller() if has_probes else _ByThreshold(min_change=self.threshold)
        draft.calls = np.where(np.isnan(calls), _called(caller, draft), calls).astype(np.int8)
        declared = {**(before.declared if before else {}), **IMPORTED_COLUMNS}
        return self._with_genes(draft.fit({**declared, **self.pipeline.declared}), rows)

    def _estimate(self, draft: Draft, rows: Indices, own: Columns, edits: Edits | None) -> None:
        """A baseline that came with the segments stands, unless the user states something."""
        profile, segments, stated = (
            draft.profile,
            draft.segments,
            self.pipeline.facts.of(draft.name),
        )
        blocks = profile.probes.chromosome_of(segments.bounds[:-1])
        roles = np.array(chromosome_roles(profile.probes.standard_names))[blocks]
        neutral = edits.neutral() if edits else self._neutral_of(rows, roles)
        found: dict[str, Any] = {"sex": "female"} if _has_two_x(profile, segments, own) else {}
        if neutral is not None:
            found["centre"] = float(median(neutral[roles == min(roles)]))
        draft.facts = {**found, **draft.facts}
        is_inferred = "sex" not in draft.facts
        if "centre" not in draft.facts:
            self._require_whole_genome(draft, np.unique(rows))
        self.pipeline.run(draft, Stage.ESTIMATE, Stage.ESTIMATE)
        if neutral is None or stated.keys() & {"centre", "sex", "reference_sex"}:
            return
        baseline, x = draft.baseline, segments_on(profile.probes, segments, "X")
        if x and is_inferred and np.abs(neutral - baseline.neutral)[x].max() > SAME_LEVEL:
            baseline = replace(baseline, sex="unknown")  # the table's baseline knows better
            draft.facts = {key: own for key, own in draft.facts.items() if key != "sex"}
        draft.baseline = replace(baseline, neutral=neutral)

    def _neutral_of(self, rows: Indices, roles: NDArray[Any]) -> Floats | None:
        """One level each for the autosomes, X and Y, so that no edited row has its own."""
        if "centred" not in self._given:
            return None
        given = (self._given["log2"] - self._given["centred"])[rows]
        if not (known := np.isfinite(given)).any():
            return None
        centre = median(given[known & (roles == min(roles[known]))])
        neutral = np.full(len(rows), centre)
        for role in set(roles[known]) - {""}:
            shifted = (roles == role) & ~(np.abs(given - centre) < SAVED_DIGITS)  # all but X's tips
            if (shifted & known).sum() > (roles == role).sum() / 4:
                neutral[shifted] = median(given[shifted & known])
        return neutral

    def _require_whole_genome(self, draft: Draft, rows: Indices) -> None:
        table = self.table
        lengths = table.end[rows] - table.start[rows] + 1
        near_zero = lengths @ ~(np.abs(table.level[rows]) > NEAR_ZERO) / lengths.sum()
        few = len(set(draft.profile.probes.chromosomes)) < FEWEST_CHROMOSOMES
        partial = few or lengths.sum() < MOST_COVERED * self._genome_length
        if near_zero < LEAST_NEAR_ZERO and partial:
            raise CnsegError(
                f"{table.table.source.path}: '{draft.name}' seems to have only its gains and "
                "losses listed, and those show no baseline. Import its unaltered segments too, or "
                "state the baseline with --centre"
            )

    def _with_genes(self, fit: Fit, rows: Indices) -> Fit:
        """A table names a segment's genes but not their places, so they serve only as a label."""
        if not self._genes:
            return fit
        genes = np.full(len(rows), "", dtype=object)
        for i in np.flatnonzero(segment_columns(fit)["extent"] == "focal"):
            genes[i] = ",".join(dict.fromkeys(names_in(self._genes[rows[i]])))
        columns = {**fit.segments.columns, "genes": genes}
        return replace(fit, segments=replace(fit.segments, columns=columns))


def _has_two_x(profile: Profile, segments: Segments, columns: Columns) -> bool:
    if "minor" not in columns or not (x := segments_on(profile.probes, segments, "X")):
        return False
    bounds = segments.bounds
    lengths = profile.probes.end[bounds[1:] - 1] - profile.probes.start[bounds[:-1]]
    return bool(lengths[x] @ (columns["minor"][x] > 0) > PAIRED_X)


def _called(caller: BaselineCaller, draft: Draft) -> Calls:
    profile, segments = draft.profile, draft.segments
    x, copies = segments_on(profile.probes, segments, "X"), segments.columns.get("copy_number")
    if x and copies is not None and draft.baseline.sex == "unknown":  # one copy may be all it had
        (copies := copies.copy())[x] = np.nan
        segments = replace(segments, columns={"copy_number": copies})
    calls = caller.call(profile, segments, draft.baseline)
    return calls if draft.absent is None else calls * ~draft.absent
