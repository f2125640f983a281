"""Another tool's segments, or a user's, as fits: on their probes, or else on stand-ins."""

import logging
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from cnseg.builtin.baseline_caller import BaselineCaller
from cnseg.engine.masking import to_profile
from cnseg.engine.pipeline import Pipeline, Stage
from cnseg.engine.stages import Draft
from cnseg.files.outside_tables import SegmentTable
from cnseg.model.arrays import Calls, Columns, Floats, Indices, segment_means
from cnseg.model.chromosomes import bare_name, in_genome_order, plain_name
from cnseg.model.samples import Probes, Sample
from cnseg.model.segment_table import IMPORTED_COLUMNS
from cnseg.model.segments import MARKERS, Baseline, Fit, Segments

STAND_INS = 5000
"""A chromosome of the longest kind gets between a tenth of this and this many."""
_KEPT_FACTS = ("purity", "ploidy", "sex", "reference_sex")

logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Importer:
    table: SegmentTable
    pipeline: Pipeline
    """With estimators and a caller."""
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

    def on_probes(self, sample: Sample, before: Fit | None) -> Fit:
        """`before` is the fit that the segments were edited from."""
        rows = self.table.row_of_each(sample.name, sample.probes)
        if outside := np.count_nonzero((rows < 0) & np.isfinite(sample.values)):
            logger.warning(
                "'%s' has %d probes in no segment; they are masked", sample.name, outside
            )
        sample = replace(sample, values=np.where(rows < 0, np.nan, sample.values))
        draft = self._draft_of(sample)
        rows = self.table.row_of_each(sample.name, draft.profile.probes)
        if before:
            kept = {key: before.facts[key] for key in _KEPT_FACTS if key in before.facts}
            draft.facts = {**kept, "centre": before.baseline.level, **draft.facts}
        fit = self._fit(draft, rows, has_probes=before is None or before.has_probes)
        return replace(fit, tables=before.tables) if before else fit

    def alone(self, name: str) -> Fit:
        probes, rows = self._stand_ins(name)
        sample = Sample(name, probes, self._given["log2"][rows])
        return self._fit(self._draft_of(sample), rows, has_probes=False)

    def _draft_of(self, sample: Sample) -> Draft:
        return Draft(sample, to_profile(sample), self.pipeline.facts.of(sample.name))

    def _fit(self, draft: Draft, row_of_each: Indices, has_probes: bool) -> Fit:
        profile = draft.profile
        bounds = np.union1d(np.flatnonzero(np.diff(row_of_each)) + 1, profile.offsets)
        rows, given = row_of_each[bounds[:-1]], self._given
        columns = {key: column[rows] for key, column in self._columns.items()}
        means = given["log2"][rows]
        if has_probes:
            means = segment_means(profile.values, profile.weights, bounds)
        else:
            counts = given[MARKERS][rows]
            columns[MARKERS] = np.where(counts > 0, counts, np.diff(bounds))
        draft.segments = Segments(bounds, means, self.table.level[rows], columns=columns)
        self.pipeline.run(draft, Stage.ESTIMATE, Stage.CALL if has_probes else Stage.ESTIMATE)
        rows = row_of_each[draft.segments.bounds[:-1]]
        if self.table.calls is not None:
            draft.calls = self.table.calls[rows]
        elif not has_probes:
            draft.calls = self._by_threshold(draft.segments.means, draft.baseline)
        return draft.fit({**IMPORTED_COLUMNS, **self.pipeline.declared})

    def _by_threshold(self, means: Floats, baseline: Baseline) -> Calls:
        heights, limits = means - baseline.neutral, BaselineCaller()
        strong = (heights >= limits.amplification) | (heights <= limits.deletion)
        return (np.sign(heights) * (np.abs(heights) > self.threshold) * (1 + strong)).astype(
            np.int8
        )

    def _stand_ins(self, name: str) -> tuple[Probes, Indices]:
        """Points at each segment's ends, and on a grid that all samples share; and their rows."""
        table = self.table
        rows, spelling = table.rows[name], dict[str, str]()
        names = (plain_name(table.chromosome[row]) for row in rows.tolist())
        chromosomes = [spelling.setdefault(bare_name(own), own) for own in names]
        rank = {own: i for i, own in enumerate(in_genome_order(spelling.values()))}
        codes = np.array([rank[own] for own in chromosomes])
        order = np.lexsort((table.end[rows], table.start[rows], codes))
        rows, codes = rows[order], codes[order]
        start, end = table.start[rows], table.end[rows]
        # Half-open tables, and probes that repeat, let neighbours share one position.
        follows = codes[1:] == codes[:-1]
        for i in np.flatnonzero(follows & (start[1:] < end[:-1])).tolist():
            raise table.table.error(int(rows[i + 1]), "this segment overlaps another")
        for i in np.flatnonzero(follows & (start[1:] <= end[:-1])).tolist():
            start[i + 1] = end[i] + 1
            end[i + 1] = max(end[i + 1], start[i + 1])

        spacing = 10 ** max(int(np.ceil(np.log10(max(table.end.max(), 1) / STAND_INS))), 0)
        first = start // spacing + 1
        inner = np.maximum((end - 1) // spacing - first + 1, 0)
        counts = 1 + inner + (end > start)
        owner, firsts = np.arange(len(rows)).repeat(counts), counts.cumsum() - counts
        places = spacing * (first[owner] + np.arange(len(owner)) - firsts[owner] - 1)
        places[firsts + counts - 1], places[firsts] = end, start
        offsets = np.append(0, np.bincount(codes, counts).cumsum()).astype(np.int64)
        return Probes(tuple(rank), offsets, places, places), rows[owner]
