"""What the page and the plots both show of a sample's alleles."""

from typing import Any

import numpy as np

from cnseg.model.alleles import frequencies_of, genotypes_of
from cnseg.model.arrays import Floats, Indices
from cnseg.model.segments import Fit

LOWEST_SCORE = -30.0
"""The log odds at which a landscape's colour ends."""
_FEWEST_COPIES, _MOST_COPIES = 3, 8


def shown_alleles(fit: Fit) -> tuple[Indices, Floats]:
    """The probes that have a frequency, but for those known to be homozygous; and theirs."""
    frequencies, genotypes = frequencies_of(fit.profile), genotypes_of(fit.profile)
    shown = np.isfinite(frequencies)
    if genotypes and genotypes[0].any():
        shown &= genotypes[0]
    return np.flatnonzero(shown), frequencies[shown].clip(0, 1)


def has_alleles(fit: Fit) -> bool:
    return "baf" in fit.segments.columns


def has_copies(fit: Fit) -> bool:
    return "major" in fit.segments.columns or "cell_fraction" in fit.segments.columns


def highest_copies(fit: Fit) -> int:
    """At which the axis ends."""
    columns = fit.segments.columns
    major = columns.get("major", np.nan)
    drawn = np.nan_to_num(np.where(np.isnan(major), columns["copy_number"], major))
    return int(np.clip(drawn.max(), _FEWEST_COPIES, _MOST_COPIES))


def landscape_cells(fit: Fit) -> dict[str, Any]:
    """With the `width` and `height` that they share."""
    cells = fit.tables.get("landscape") or {"purity": [], "ploidy": [], "score": []}
    width, height = (np.diff(np.unique(cells[key])).min(initial=1) for key in ("ploidy", "purity"))
    return {**cells, "width": min(float(width), 0.2), "height": min(float(height), 0.04)}
