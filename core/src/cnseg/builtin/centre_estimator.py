"""Centring: which of a sample's levels is the unaltered one."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from cnseg.plugin import Baseline, Column, Estimate, Estimator, Floats, Profile, Segments

LEVEL_RADIUS = 0.07
"""Segments this close to a level, in log2, belong to it."""
RARE = 0.06
"""Below a one-copy loss lie only homozygous deletions, and never this share of a genome."""
RIVAL = 0.7
"""A level with this share of the commonest one's probes is as good a candidate."""
RIVAL_AT_ZERO = 0.4
"""The same for a level at zero, where the lab's own normalisation put the baseline."""


class CentreEstimator(Estimator):
    """Takes the commonest level of the autosomes for the baseline, unless it looks like a loss."""

    name: ClassVar[str] = "centre"
    citation: ClassVar[str] = "cnseg's own method."
    uses_facts: ClassVar[Sequence[str]] = ()
    adds_facts: ClassVar[Mapping[str, Column]] = {
        "centre": Column("The unaltered autosomes' level")
    }

    def estimate(
        self, profile: Profile, segments: Segments, baseline: Baseline, facts: Mapping[str, Any]
    ) -> Estimate:
        return Estimate(
            None if "centre" in facts else {"centre": unaltered_level(profile, segments)}
        )


def unaltered_level(profile: Profile, segments: Segments) -> float:
    """The commonest level of the autosomes, unless that is better read as a loss or a gain."""
    autosomal = profile.probes.autosomal[profile.probes.chromosome_of(segments.bounds[:-1])]
    if not autosomal.any():
        return 0.0
    order = segments.levels[autosomal].argsort()
    levels = segments.levels[autosomal][order]
    sizes = segments.sizes[autosomal][order]
    shares = np.concatenate(([0.0], sizes.cumsum() / sizes.sum()))

    def share_below(limits: Floats) -> Floats:
        return shares[levels.searchsorted(limits)]

    support = share_below(levels + LEVEL_RADIUS) - share_below(levels - LEVEL_RADIUS)
    could_be_loss = share_below(levels - 2 * LEVEL_RADIUS) < RARE
    at_zero = np.abs(levels) < LEVEL_RADIUS
    commonest = int(support.argmax())
    rivals = support >= np.where(at_zero, RIVAL_AT_ZERO, RIVAL) * support[commonest]
    above = levels > levels[commonest] + 2 * LEVEL_RADIUS
    rivals &= above if could_be_loss[commonest] else at_zero & ~could_be_loss
    chosen = int(np.where(rivals, support, 0).argmax()) if rivals.any() else commonest

    low, high = levels.searchsorted(levels[chosen] + np.array([-LEVEL_RADIUS, LEVEL_RADIUS]))
    return float(levels[shares.searchsorted((shares[low] + shares[high]) / 2) - 1])
