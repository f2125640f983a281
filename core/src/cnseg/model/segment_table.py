"""The rows of `segments.tsv` and `segments.seg`."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cnseg.model.arrays import Calls, Columns, Floats, Indices, Mask
from cnseg.model.columns import Column, stacked
from cnseg.model.segments import MARKERS, Call, Fit, call_names

SEG_HEADER = {
    "sample": "ID",
    "chromosome": "chrom",
    "start": "loc.start",
    "end": "loc.end",
    "probes": "num.mark",
    "log2": "seg.mean",
}
SEGMENT_HEADER = (*SEG_HEADER, "level", "call", "centred")
BREAKPOINT_COLUMNS = {
    "start_p_value": Column("The p-value of the breakpoint that opens the segment"),
    "start_probability": Column("The probability that it is real"),
    "start_earliest": Column("The first position at which it may lie", int),
    "start_latest": Column("The last position at which it may lie", int),
}
DESCRIPTIONS = {
    "extent": Column("Whether a gain or loss is focal or broad", str),
    "bands": Column("The cytobands that it covers", str),
    "genes": Column("The genes of a focal gain or loss", str),
}
CORE_COLUMNS = {**BREAKPOINT_COLUMNS, **DESCRIPTIONS, MARKERS: Column("", int)}
"""Those beyond the header that no method declares."""
IMPORTED_COLUMNS = {
    **dict.fromkeys(("copy_number", "major", "minor"), Column("As imported", int)),
    **dict.fromkeys(("baf", "cell_fraction", "purity", "ploidy"), Column("As imported")),
    **dict.fromkeys(("loh", "roh"), Column("As imported", bool)),
}
FOCAL = 0.1
"""As a share of its chromosome."""
NEARLY_ZERO, JUST_NEGATIVE = 0.01, -1e-6
STORED_ONLY = ("neutral", "stated", "opens_arm", "earliest", "latest")
"""What `segments.parquet` has of a fit beyond its rows of `segments.tsv`."""


def in_order(keys: Iterable[str]) -> list[str]:
    """The header for samples that have these columns between them."""
    last = {key: place for place, key in enumerate(DESCRIPTIONS, 2)}
    return sorted(dict.fromkeys(keys), key=lambda key: last.get(key, key in BREAKPOINT_COLUMNS))


def segment_columns(fit: Fit) -> Columns:
    """A sample's rows of `segments.tsv`, as an array for each column."""
    return segments_table([fit])


def segments_table(fits: Iterable[Fit]) -> Columns:
    """`segments.tsv`. What can be is done once for all, since small samples are many."""
    names, parts = [], []
    for fit in fits:
        names.append(fit.name)
        parts.append(_gathered(fit))
    table = stacked(parts) if len(parts) > 1 else parts[0]
    samples = np.array(names, dtype=object).repeat([len(part["log2"]) for part in parts])
    table = {"sample": samples, **table}
    # Long probes may overlap, even across a split into arms, but segments must not.
    start, end = table["start"], table["end"]
    overlaps = _continues(table)[1:] & (end[:-1] >= start[1:])
    end[:-1][overlaps] = start[1:][overlaps] - 1
    return as_shown(table)


def _gathered(fit: Fit) -> Columns:
    probes, segments = fit.profile.probes, fit.segments
    first, stop = segments.bounds[:-1], segments.bounds[1:]
    columns: Columns = {
        "chromosome": probes.chromosome_names(first),
        "start": probes.start[first],
        "end": probes.end[stop - 1],
        "probes": stop - first,
        "log2": segments.means,
        "level": segments.levels,
        "call": fit.calls,
        "centred": segments.means - fit.baseline.neutral,
        **segments.columns,
    }
    for key, evidence in segments.evidence.items():
        if key in ("earliest", "latest"):  # from probes to positions; a gap stays one
            evidence = probes.start[np.fmax(evidence, 0).astype(np.int64)] + 0 * evidence
        columns[f"start_{key}"] = evidence
    return columns


def as_shown(table: Columns) -> Columns:
    """From whole samples' rows with numbers for calls."""
    calls = table["call"]
    table = table | {"call": call_names(calls), "extent": _extents(table, calls)}
    if MARKERS in table:
        markers = table.pop(MARKERS)
        counts: Any = np.where(markers > 0, markers, table["probes"])
        table["probes"] = counts.astype(np.int64)
    return {key: table[key] for key in in_order(table)}


def _continues(table: Columns) -> Mask:
    """Whether each row is of the sample and the chromosome of the row before."""
    names, samples = table["chromosome"], table["sample"]
    return np.append(False, (names[1:] == names[:-1]) & (samples[1:] == samples[:-1]))


def _extents(table: Columns, calls: Calls) -> NDArray[Any]:
    """A gain that an amplification interrupts is still one, so it is measured with its like."""
    opens, start, end = ~_continues(table), table["start"], table["end"]

    def spans(opens: Mask) -> tuple[Indices, Indices]:
        firsts, run = opens.nonzero()[0], opens.cumsum() - 1
        return start[firsts][run], np.maximum.reduceat(end, firsts)[run]

    is_broad, least = np.zeros(len(calls), np.int64), FOCAL * spans(opens)[1]
    strong = np.abs(calls) == Call.AMPLIFICATION
    for alike, chosen in ((np.sign(calls), ~strong), (calls, strong)):
        first, last = spans(opens | np.append(True, alike[1:] != alike[:-1]))
        is_broad += chosen & (last - first + 1 >= least)
    return np.array(["", "focal", "broad"], dtype=object)[(calls != 0) * (1 + is_broad)]


def half_open(columns: Columns) -> tuple[Indices, Indices]:
    """Starts and ends, 0-based.

    Position 0 has no 0-based twin. Leaving room for one base in each earlier segment keeps every
    interval inside the chromosome, not empty, and clear of its neighbours.
    """
    index, continues = np.arange(len(columns["start"])), _continues(columns)
    earlier = index - np.maximum.accumulate(np.where(continues, 0, index))
    return np.maximum(columns["start"] - 1, earlier), np.maximum(columns["end"], earlier + 1)


def with_a_negative(values: Floats) -> Floats:
    """IGV and GISTIC2 take a file with none for linear copies, so the least goes just below 0."""
    if not 0 <= values.min() < NEARLY_ZERO:
        return values
    return np.where(values == values.min(), JUST_NEGATIVE, values)


def seg_table(parts: Callable[[], Iterable[Columns]]) -> Iterable[Columns]:
    """SEG in parts. Where no mean is negative, they are measured from each sample's baseline."""
    if any(part["log2"].min() < 0 for part in parts()):
        return map(_seg_columns, parts())
    whole = stacked(parts())
    return [_seg_columns(whole | {"log2": with_a_negative(whole["centred"])})]


def _seg_columns(columns: Columns) -> Columns:
    """Segments under the six names of the SEG format, whose first base is 1."""
    start, end = half_open(columns)
    columns = columns | {"start": start + 1, "end": end}
    return {seg: columns[ours] for ours, seg in SEG_HEADER.items()}
