"""Another tool's segments, laid over the probes of a truth table."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from cnseg.engine.masking import to_profile
from cnseg.engine.pipeline import Stage, estimators_for
from cnseg.harness.rows import UNSPLIT
from cnseg.model.arrays import Calls, Floats, Indices, Mask, segment_means
from cnseg.model.chromosomes import bare_name
from cnseg.model.errors import suggestion
from cnseg.model.probe_grid import ProbeKeys
from cnseg.model.samples import Probes, Sample
from cnseg.model.segments import Baseline, Call, Fit, Segments
from cnseg.plugin.segmentation import Caller
from cnseg.tables import text

MAX_MISSING_RUN = 20
"""Without the profiles, a gap between segments of up to so many probes is taken as missing data."""
_NO_CHROMOSOME = -(2**62)
_CALLS = {call.name.lower(): call.value for call in Call}


@dataclass(frozen=True, eq=False)
class SegmentFile:
    table: text.TextTable
    rows: dict[str, Indices]
    """By sample."""
    chromosome: list[str]
    start: Indices
    end: Indices
    level: Floats
    calls: Calls | None

    @classmethod
    def read(cls, path: Path) -> "SegmentFile":
        """A SEG file, or cnseg's own `segments.tsv`, whose calls then count."""
        table = text.read_table(
            path,
            {
                "sample": (*text.SAMPLE, "id"),
                "chromosome": text.CHROMOSOME,
                "start": text.START,
                "end": text.END,
                "level": ("level", "segmean", "segmentmean", "log2", "log2ratio", "mean", "value"),
            },
            {"call": ()},
        )
        start, end, level = table.integers("start"), table.integers("end"), table.numbers("level")
        for row in np.flatnonzero((end < start) | ~np.isfinite(level)).tolist():
            raise table.error(row, "a segment needs a value, and must not end before its start")
        rows: dict[str, list[int]] = {}
        for row, name in enumerate(table.text("sample")):
            rows.setdefault(name, []).append(row)
        words = [word.lower() for word in table.text("call")] if "call" in table else []
        ours = words and _CALLS.keys() >= set(words)
        calls = np.array([_CALLS[word] for word in words], dtype=np.int8) if ours else None
        by_sample = {name: np.array(members) for name, members in rows.items()}
        return cls(table, by_sample, table.text("chromosome"), start, end, level, calls)

    def row_of_each(self, sample: str, probes: Probes) -> Indices:
        """For each probe, the row of the segment that holds its start, or -1."""
        rows = self.rows.get(sample, np.empty(0, np.int64))
        keys = ProbeKeys()(probes)
        origins = (keys - probes.start)[probes.offsets[:-1]].tolist()
        origin_of = dict(zip(probes.standard_names, origins, strict=True))
        origin_of |= zip(map(bare_name, probes.chromosomes), origins, strict=True)
        for number, name in (("23", "X"), ("24", "Y")):
            origin_of.setdefault(number, origin_of.get(name, _NO_CHROMOSOME))
        names = (bare_name(self.chromosome[row]) for row in rows.tolist())
        shifts = np.array([origin_of.get(name, _NO_CHROMOSOME) for name in names], dtype=np.int64)
        first = keys.searchsorted(shifts + self.start[rows])
        last = keys.searchsorted(shifts + self.end[rows], side="right")
        if len(rows) and not (first < last).any():
            cause = (
                f"no segment of '{sample}' holds a probe of the truth; compare their coordinates"
            )
            raise self.table.error(int(rows[0]), cause)
        found, reached = np.full(len(probes), -1), 0
        for i in np.lexsort((last, first)).tolist():
            # Neighbours may share one position: half-open ends, or probes that repeat.
            if first[i] + 1 < reached and first[i] < last[i]:
                raise self.table.error(int(rows[i]), "this segment overlaps another")
            found[first[i] : last[i]] = rows[i]
            reached = max(reached, last[i])
        return found

    def check_samples(self, known: list[str]) -> None:
        for name, rows in self.rows.items():
            if name not in known:
                cause = f"the truth has no sample '{name}'. {suggestion(name, known)}"
                raise self.table.error(int(rows[0]), cause)

    def fit(self, sample: Sample, rows: Indices, caller: Caller | float) -> Fit:
        """Probes in no segment are unaltered. A number for `caller` is a threshold on the level."""
        profile = to_profile(sample)
        levels = np.where(rows < 0, 0, self.level[rows])
        if self.calls is not None:
            calls = np.where(rows < 0, 0, self.calls[rows])
        else:
            limit = caller if isinstance(caller, float) else np.inf
            calls = np.sign(levels) * (np.abs(levels) > limit)
        changes = np.flatnonzero((levels[1:] != levels[:-1]) | (calls[1:] != calls[:-1])) + 1
        bounds = np.union1d(changes, profile.offsets)
        means = segment_means(profile.values, profile.weights, bounds)
        segments = Segments(bounds, means, levels[bounds[:-1]])
        if isinstance(caller, Caller):
            return _called(caller, sample, segments)
        zeros = np.zeros(len(segments))
        baseline = Baseline(0.0, zeros, zeros)
        return Fit(sample.name, profile, segments, baseline, calls[bounds[:-1]].astype(np.int8))


def _called(caller: Caller, sample: Sample, segments: Segments) -> Fit:
    pipeline = replace(UNSPLIT, estimators=estimators_for(()), caller=caller)
    draft = pipeline.start(sample)
    draft.segments = segments
    return pipeline.run(draft, first=Stage.ESTIMATE).fit(pipeline.declared)


def in_short_gaps(uncovered: Mask) -> Mask:
    """The uncovered probes that a tool left out because it had no value for them."""
    edges = np.flatnonzero(np.diff(uncovered, prepend=False, append=False))
    sizes = edges[1::2] - edges[::2]
    short = uncovered.copy()
    short[uncovered] = (sizes <= MAX_MISSING_RUN).repeat(sizes)
    return short
