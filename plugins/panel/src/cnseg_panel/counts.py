"""Ratios from one sample's read counts, where there are no normals to compare them with."""

import logging

import numpy as np

from cnseg.plugin import (
    COUNTED_READS,
    CnsegError,
    Floats,
    Indices,
    Mask,
    Probes,
    Profile,
    covariate_bias,
    median,
)
from cnseg_panel.noise import counting_noise, local_noise, variances
from cnseg_panel.pieces import pieces

NARROW = 5000
"""In bases. Captured targets are narrower, and the bins between them wider."""
TILED = 0.8
"""The share of a whole genome's narrow bins that begin where the one before ends."""
FEWEST_BINS = 100
ENOUGH_READS = 10
"""Where a bin should have this many, none at all is no chance."""
DEEPEST = -6.0

logger = logging.getLogger("cnseg.panel")


def ratios_of(profile: Profile, min_mappability: float, targeted: bool) -> Profile:
    if not targeted and is_captured(profile.probes):
        raise CnsegError(
            "its values are the coverage of captured targets, which differs more between targets "
            "than between copy numbers. Give normals from the same assay with --normals"
        )
    if "gc" not in profile.tracks:
        logger.warning(
            "these counts come with no GC content, so its bias stays; give --gc or --normals"
        )
    usable = _measurable(profile, min_mappability)
    if not usable.any():
        raise CnsegError("none of its bins has reads and can be measured")
    own = profile.select(usable)
    reads, values = own.tracks[COUNTED_READS], own.values
    by_gc = covariate_bias(own, own.tracks["gc"]) if "gc" in own.tracks else 0.0
    if "mappability" in own.tracks:
        values = values - covariate_bias(own.with_values(values - by_gc), own.tracks["mappability"])

    # The normaliser `gc` comes next. Here its bias only says how many reads a bin should have.
    ratios = values - by_gc
    centre, levels = median(ratios), pieces(ratios, np.ones(len(own)), own.offsets)[1]
    unaltered = (reads + 0.5) * 2 ** (centre - ratios)
    by_depth = counting_noise(unaltered * 2 ** (levels - centre))
    weights = 1 / variances(ratios - levels, by_depth, local_noise(ratios - levels))
    return as_ratios(own, values - centre, weights, unaltered)


def as_ratios(
    profile: Profile, values: Floats, weights: Floats, expected: Floats | None
) -> Profile:
    """A bin with no reads is a deletion only where enough were `expected`."""
    if expected is not None:
        doubtful = (profile.tracks[COUNTED_READS] == 0) & ~(expected >= ENOUGH_READS)
        values = np.where(doubtful, np.nan, np.maximum(values, DEEPEST))
    return profile.with_values(values, weights).as_ratios()


def narrow_bins(start: Indices, end: Indices) -> Mask:
    return end - start < NARROW


def is_captured(probes: Probes) -> bool:
    narrow = np.flatnonzero(
        narrow_bins(probes.start, probes.end)[1:] & (probes.end > probes.start)[1:]
    )
    if len(narrow) < min(FEWEST_BINS, len(probes) / 2):
        return False
    # Long targets are cut into bins too, so what tells is how many bins follow a gap or a wide bin.
    follows_like = narrow_bins(probes.start[narrow], probes.end[narrow])
    touching = probes.start[narrow + 1] - probes.end[narrow] <= 1
    return bool(len(narrow) and np.mean(touching & follows_like) < TILED)


def _measurable(profile: Profile, min_mappability: float) -> Mask:
    empty, tracks = profile.tracks[COUNTED_READS] == 0, profile.tracks
    usable = tracks["gc"] > 0 if "gc" in tracks else np.ones(len(profile), dtype=bool)
    last, widths = profile.offsets[1:] - 1, profile.probes.end - profile.probes.start
    usable[last] &= (widths[last] != widths[last - 1]) | (widths[last] == 0)  # it overhangs the end
    mappability = tracks.get("mappability", np.zeros(len(profile)))
    if (known := ~empty & (mappability > 0)).any():
        return usable & (mappability >= min_mappability * median(mappability[known]))
    # Nothing says that an empty bin could have had reads. Those beside a gap lie partly in it.
    gap = np.convolve(empty, np.ones(3))[1:-1] >= 2
    return usable & ~empty & ~(np.convolve(gap & empty, np.ones(3))[1:-1] > 0)
