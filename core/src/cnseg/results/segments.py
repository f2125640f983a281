"""The rows of `segments.tsv` and `segments.seg`."""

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
    # Long probes may overlap, but segments must not.
    overlaps = ~segments.opens_chromosome(fit.profile)[1:] & (end[:-1] >= start[1:])
    end[:-1][overlaps] = start[1:][overlaps] - 1
    columns: Columns = {
        "sample": np.full(len(segments), fit.name, dtype=object),
        "chromosome": probes.chromosome_names(first),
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


def seg_columns(columns: Columns) -> Columns:
    """Segment columns under the six names of the SEG format."""
    return {seg: columns[ours] for ours, seg in SEG_HEADER.items()}


def _positions(start: Indices, probes: Floats) -> np.ndarray:
    """Whole positions for probe indices, and None for NaN."""
    known = ~np.isnan(probes)
    positions = np.full(len(probes), None, dtype=object)
    positions[known] = start[probes[known].astype(np.int64)]
    return positions
