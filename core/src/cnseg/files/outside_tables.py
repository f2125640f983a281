"""Tables of segments from any tool: SEG, CNVkit's `.cns`, GATK's, and cnseg's own."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from cnseg.files.readers.sequencing import sam_sample
from cnseg.model.arrays import Columns, Floats, Indices
from cnseg.model.chromosomes import bare_name
from cnseg.model.probe_grid import ProbeKeys
from cnseg.model.samples import Probes
from cnseg.model.segments import Call
from cnseg.tables import text

_VALUES = (
    *("segmean", "segmentmean", "log2", "log2ratio", "meanlog2copyratio"),
    *("log2copyratioposterior50", "segmedianlogr", "mean", "value"),
)
_COUNTS = ("nummark", "numprobes", "numpointscopyratio", "markers", "nprobes")
_KEPT = {
    "copy_number": ("cn",),
    "major": ("cn1",),
    "minor": ("cn2",),
    "baf": (),
    "cell_fraction": (),
}
_FLAGS = ("loh", "roh")
_TRUTH = {"true": 1.0, "false": 0.0, "1": 1.0, "0": 0.0}
_CALLS = {call.name.lower(): call.value for call in Call} | {"+": 1, "-": -1, "0": 0}
_NO_CHROMOSOME = -(2**62)


@dataclass(frozen=True, eq=False)
class SegmentTable:
    table: text.TextTable
    rows: dict[str, Indices]
    """By sample."""
    chromosome: list[str]
    start: Indices
    end: Indices
    """1-based and inclusive, like `start`."""
    level: Floats
    """NaN where a row has no value."""
    calls: Floats
    """Where a row has one in cnseg's words or GATK's signs; otherwise NaN."""

    @classmethod
    def read(cls, path: Path, encoding: str | None = None) -> Self:
        required = {"chromosome": text.CHROMOSOME, "start": text.START, "end": text.END}
        optional = {"sample": (*text.SAMPLE, "id"), "probes": _COUNTS, "log2": _VALUES, **_KEPT}
        optional |= dict.fromkeys(("call", "centred", *_FLAGS), ()) | {"gene": ("genes",)}
        table = text.read_table(
            path, {**required, "level": ("level", *_VALUES)}, optional, encoding=encoding
        )
        if "sample" not in table and _opens_with_samples(table):
            table = replace(table, roles={**table.roles, "sample": 0})
        is_cns = "sample" not in table and "gene" in table
        start, end = table.integers("start") + is_cns, table.integers("end")
        level = table.ratios("level")
        level[np.isinf(level)] = np.nan
        for row in np.flatnonzero(end < start - is_cns).tolist():
            raise table.error(row, "a segment must not end before its start")
        own = sam_sample(table.source) or table.source.stem.removesuffix(".call")
        rows: dict[str, list[int]] = {}
        for row, name in enumerate(table.text("sample") if "sample" in table else [own] * len(end)):
            if not name:
                raise table.error(row, "this segment has no sample")
            rows.setdefault(name, []).append(row)
        by_sample = {name: np.array(members) for name, members in rows.items()}
        places = table.text("chromosome"), start, np.maximum(start, end)
        return cls(table, by_sample, *places, level, _calls_in(table))

    def further_columns(self) -> Columns:
        """The copies and alleles that it has."""
        table = self.table
        columns = {key: table.ratios(key) for key in _KEPT if key in table}
        for key in columns.keys() & {"copy_number", "major", "minor"}:
            columns[key] = columns[key].round()
        for key in filter(table.__contains__, _FLAGS):
            columns[key] = np.array([_TRUTH.get(cell.lower(), np.nan) for cell in table.text(key)])
        return columns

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
            cause = f"no segment of '{sample}' holds one of its probes; compare their coordinates"
            raise self.table.error(int(rows[0]), cause)
        found, reached = np.full(len(probes), -1), 0
        for i in np.lexsort((last, first)).tolist():
            # Neighbours may share one position: half-open ends, or probes that repeat.
            if first[i] + 1 < reached and first[i] < last[i]:
                raise self.table.error(int(rows[i]), "this segment overlaps another")
            found[first[i] : last[i]] = rows[i]
            reached = max(reached, last[i])
        return found


def _opens_with_samples(table: text.TextTable) -> bool:
    """SEG has them before the chromosome, under any name. Row numbers would never repeat."""
    return table.roles["chromosome"] == 1 and len(set(table.text(0))) < len(table)


def _calls_in(table: text.TextTable) -> Floats:
    """Another tool's words are left aside, but a slip among our own is an error."""
    words = [word.lower() for word in table.text("call")] if "call" in table else []
    unknown = [row for row, word in enumerate(words) if word and word not in _CALLS]
    if unknown and "centred" in table:
        known = ", ".join(call.name.lower() for call in Call)
        raise table.error(unknown[0], f"'{words[unknown[0]][:40]}' is none of the calls {known}")
    if unknown or not words:
        return np.full(len(table), np.nan)
    return np.array([_CALLS.get(word, np.nan) for word in words], np.float64)
