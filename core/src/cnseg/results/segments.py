"""The rows of `segments.tsv` and `segments.seg`."""

from collections.abc import Iterable

import numpy as np

from cnseg.model.arrays import Columns, Floats, Indices
from cnseg.model.segments import Fit, call_names

SEG_HEADER = {
    "sample": "ID",
    "chromosome": "chrom",
    "start": "loc.start",
    "end": "loc.end",
    "probes": "num.mark",
    "log2": "seg.mean",
}


def segment_columns(fit: Fit) -> Columns:
    probes, segments = fit.profile.probes, fit.segments
    first, last = segments.bounds[:-1], segments.bounds[1:] - 1
    start, end = probes.start[first], probes.end[last]
    names = probes.chromosome_names(first)
    # Long probes may overlap, even across a split into arms, but segments must not.
    overlaps = (names[1:] == names[:-1]) & (end[:-1] >= start[1:])
    end[:-1][overlaps] = start[1:][overlaps] - 1
    columns: Columns = {
        "sample": np.full(len(segments), fit.name, dtype=object),
        "chromosome": names,
        "start": start,
        "end": end,
        "probes": segments.sizes,
        "log2": segments.means,
        "level": segments.levels,
        "call": call_names(fit.calls),
        "centred": segments.means - fit.baseline.neutral,
    }
    if fit.copy_number is not None:
        columns["copy_number"] = fit.copy_number
    for key, evidence in segments.evidence.items():
        if key in ("earliest", "latest"):
            columns[f"start_{key}"] = _positions(probes.start, evidence)
        else:
            columns[f"start_{key}"] = evidence
    return columns


def stacked(tables: Iterable[Columns]) -> Columns:
    """Samples' segments as one table. A column that only some have is NaN for the others."""
    tables = list(tables)
    keys = dict.fromkeys(key for table in tables for key in table)
    return {
        key: np.concatenate(
            [t[key] if key in t else np.full(len(t["call"]), np.nan) for t in tables]
        )
        for key in sorted(keys, key=lambda key: key.startswith("start_"))
    }


def half_open(columns: Columns) -> tuple[Indices, Indices]:
    """One sample's starts and ends, 0-based.

    Position 0 has no 0-based twin. Leaving room for one base in each earlier segment keeps every
    interval inside the chromosome, not empty, and clear of its neighbours.
    """
    names = columns["chromosome"]
    index = np.arange(len(names))
    continues = np.append(False, names[1:] == names[:-1])
    earlier = index - np.maximum.accumulate(np.where(continues, 0, index))
    return np.maximum(columns["start"] - 1, earlier), np.maximum(columns["end"], earlier + 1)


def seg_columns(columns: Columns) -> Columns:
    """One sample's segments under the six names of the SEG format, whose first base is 1."""
    start, end = half_open(columns)
    columns = columns | {"start": start + 1, "end": end}
    return {seg: columns[ours] for ours, seg in SEG_HEADER.items()}


def _positions(start: Indices, probes: Floats) -> np.ndarray:
    """Whole positions for probe indices, and None for NaN."""
    known = ~np.isnan(probes)
    positions = np.full(len(probes), None, dtype=object)
    positions[known] = start[probes[known].astype(np.int64)]
    return positions
