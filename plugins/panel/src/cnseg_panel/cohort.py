"""The noise that tumours share, learned from their residuals."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from cnseg.plugin import CnsegError, Learned, Profile, side_by_side
from cnseg_panel.against_panel import laid_out, places_in
from cnseg_panel.noise import spread
from cnseg_panel.patterns import Patterns, leading, signature_of
from cnseg_panel.pieces import pieces
from cnseg_panel.sexes import bins_of

FEWEST_SAMPLES = 3
CLIP = 3.0
"""In SDs, so that a change too narrow to be found as a piece hardly enters the patterns."""


def learn_cohort(profiles: Iterable[Profile], components: int) -> Learned:
    probes, values = side_by_side(profiles, np.float32)
    if len(values) < FEWEST_SAMPLES:
        raise CnsegError(f"the normaliser 'cohort' needs {FEWEST_SAMPLES} samples or more")
    signatures, used = signature_of(values), ~bins_of(probes, "Y")
    for row in values:
        known = np.isfinite(row) & used
        row -= pieces(row, 1.0 * known, probes.offsets)[1]
        row[:] = np.where(known, row / spread(row[known].astype(np.float64)), 0).clip(-CLIP, CLIP)
    loadings = leading(values, used.astype(np.float64), components)
    overall: dict[str, np.ndarray] = {
        "signatures": signatures,
        "loadings": loadings,
        "groups": np.zeros(len(loadings), int),
    }
    return Learned(probes, {"patterns": loadings.astype(np.float32) @ values}, overall)


def against_cohort(profile: Profile, learned: Learned) -> Profile:
    assert learned.probes
    probes, patterns, at = learned.probes, Patterns.of(learned), places_in(learned, profile)
    given = laid_out(profile.values, at, len(probes))
    weights = np.nan_to_num(laid_out(profile.kernel_weights, at, len(probes))) * ~bins_of(
        probes, "Y"
    )
    everything = [np.ones(len(probes), dtype=bool)]
    values = patterns.removed_from(
        given, weights, everything, probes.offsets, patterns.mixtures_without(given)
    )
    cleaned = profile.with_values(np.where(at < 0, profile.values, values[at]))
    if not (y := bins_of(profile.probes, "Y")).any():
        return cleaned
    # Y keeps the noise that the rest has lost, and must not be judged by theirs.
    kept = min(cleaned.noise / profile.noise, 1) ** 2
    return replace(cleaned, weights=profile.kernel_weights * np.where(y, kept, 1))
