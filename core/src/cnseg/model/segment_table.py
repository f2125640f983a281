"""The rows of `segments.tsv` and `segments.seg`."""

from collections.abc import Iterable

import numpy as np

from cnseg.model.arrays import Columns, Indices
from cnseg.model.columns import Column
from cnseg.model.segments import Fit, call_names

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
STORED_ONLY = ("neutral", "stated", "opens_arm", "earliest", "latest")
"""What `segments.parquet` has of a fit beyond its rows of `segments.tsv`."""


def in_order(keys: Iterable[str]) -> list[str]:
    """The header for samples that have these columns between them."""
    return sorted(dict.fromkeys(keys), key=BREAKPOINT_COLUMNS.__contains__)


def segment_columns(fit: Fit) -> Columns:
    """A sample's rows of `segments.tsv`, as an array for each column."""
    probes, segments = fit.profile.probes, fit.segments
    first, last = segments.bounds[:-1], segments.bounds[1:] - 1
    start, end = probes.start[first], probes.end[last]
    names = probes.chromosome_names(first)
    # Long probes may overlap, even across a split into arms, but segments must not.
    overlaps = (names[1:] == names[:-1]) & (end[:-1] >= start[1:])
    end[:-1][overlaps] = start[1:][overlaps] - 1
    columns: Columns = {
        "sample": np.array([fit.name], dtype=object).repeat(len(segments)),
        "chromosome": names,
        "start": start,
        "end": end,
        "probes": segments.sizes,
        "log2": segments.means,
        "level": segments.levels,
        "call": call_names(fit.calls),
        "centred": segments.means - fit.baseline.neutral,
    }
    columns |= segments.columns
    for key, evidence in segments.evidence.items():
        if key in ("earliest", "latest"):  # from probes to positions
            positions = probes.start[np.nan_to_num(evidence).astype(np.int64)]
            evidence = np.where(np.isnan(evidence), np.nan, positions)
        columns[f"start_{key}"] = evidence
    return columns


def half_open(columns: Columns) -> tuple[Indices, Indices]:
    """Starts and ends, 0-based.

    Position 0 has no 0-based twin. Leaving room for one base in each earlier segment keeps every
    interval inside the chromosome, not empty, and clear of its neighbours.
    """
    names, samples = columns["chromosome"], columns["sample"]
    index = np.arange(len(names))
    continues = np.append(False, (names[1:] == names[:-1]) & (samples[1:] == samples[:-1]))
    earlier = index - np.maximum.accumulate(np.where(continues, 0, index))
    return np.maximum(columns["start"] - 1, earlier), np.maximum(columns["end"], earlier + 1)


def seg_columns(columns: Columns) -> Columns:
    """Segments under the six names of the SEG format, whose first base is 1."""
    start, end = half_open(columns)
    columns = columns | {"start": start + 1, "end": end}
    return {seg: columns[ours] for ours, seg in SEG_HEADER.items()}
