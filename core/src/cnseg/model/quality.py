"""The row of `qc.tsv`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from cnseg.model.arrays import Columns, Floats, mad
from cnseg.model.columns import stacked
from cnseg.model.samples import spread_of_ties
from cnseg.model.segments import MARKERS, Fit

POOR_DLRS = 0.3
POOR_MISSING = 0.25
PROBES_IN_A_WAVE = 20
_IQR_TO_SD = 1 / 1.349
_LEAST_WINDOWS = 10
QC_MEANINGS = {
    "probes": "The probes that have a usable value",
    "masked": "Those that have none",
    "missing": "Their share of all the probes",
    "dlrs": "The noise from one probe to the next, in log2. Under 0.2 is excellent",
    "mad": "The scatter of the probes around their segments' levels, in log2",
    "waviness": f"How far runs of {PROBES_IN_A_WAVE} probes drift together, in log2. Strong waves "
    "hide short, shallow changes",
    "segments": "The stretches of one level",
    "breakpoints": "The changes of level within a chromosome or arm",
    "altered": "The share of the genome's length that is gained or lost",
    "baseline": "The log2 ratio of the unaltered autosomes",
    "sex": "As it was stated, or else as X and Y show it",
    "quality": f"poor if dlrs is over {POOR_DLRS}, or missing is over {POOR_MISSING}",
}
QC_HEADER = ("sample", *QC_MEANINGS)


def qc_row(fit: Fit) -> dict[str, Any]:
    profile, segments = fit.profile, fit.segments
    spread = dlrs(np.delete(np.diff(profile.values), profile.offsets[1:-1] - 1))
    residuals = segments.residuals(profile)
    missing = fit.masked / (fit.masked + len(profile))
    first, last = segments.bounds[:-1], segments.bounds[1:] - 1
    lengths = profile.probes.end[last] - profile.probes.start[first] + 1
    row = {
        "sample": fit.name,
        "probes": len(profile),
        "masked": fit.masked,
        "missing": missing,
        "dlrs": spread,
        "mad": mad(residuals),
        "waviness": waviness(residuals, spread),
        "segments": len(segments),
        "breakpoints": len(segments) - len(profile.probes.chromosomes),
        "altered": float(lengths[fit.calls != 0].sum() / lengths.sum()),
        "baseline": fit.baseline.level,
        "sex": fit.baseline.sex,
        "quality": "poor" if spread > POOR_DLRS or missing > POOR_MISSING else "ok",
        **{k: v for k, v in fit.facts.items() if k in fit.declared and k not in ("centre", "sex")},
    }
    if not fit.has_probes:
        row |= dict.fromkeys(("missing", "dlrs", "mad", "waviness"), np.nan)
        row |= {"probes": int(segments.columns[MARKERS].sum()), "masked": 0, "quality": "unknown"}
    return row


def qc_columns(rows: Sequence[Mapping[str, Any]]) -> Columns:
    """`qc.tsv`, in which a fact that only some samples have is None for the others."""
    keys = dict.fromkeys(key for row in rows for key in row)
    return {key: [row.get(key) for row in rows] for key in keys}


def fits_table(samples: Iterable[tuple[str, Mapping[str, Columns]]]) -> Columns:
    """`fits.tsv`, from each sample's name and tables. It is empty if none has a fit."""
    parts = []
    for name, tables in samples:
        if fits := tables.get("fits"):
            count = len(fits["purity"])
            own = {"sample": np.full(count, name, object), "rank": np.arange(1, count + 1)}
            parts.append(own | {key: np.array(column) for key, column in fits.items()})
    return stacked(parts)


def dlrs(differences: Floats) -> float:
    """The derivative log ratio spread, from the differences between neighbouring probes."""
    if not len(differences):
        return np.nan
    if (tied := spread_of_ties(differences)) is not None:
        return tied / 2**0.5
    low, high = np.quantile(differences, (0.25, 0.75))
    return float(high - low) * _IQR_TO_SD / 2**0.5


def waviness(residuals: Floats, noise: float) -> float:
    """The SD of the residuals' means in windows, beyond what independent `noise` gives them."""
    windows = len(residuals) // PROBES_IN_A_WAVE
    if windows < _LEAST_WINDOWS:
        return np.nan
    means = residuals[: windows * PROBES_IN_A_WAVE].reshape(windows, -1).mean(axis=1)
    return float(np.sqrt(np.maximum(mad(means) ** 2 - noise**2 / PROBES_IN_A_WAVE, 0)))
