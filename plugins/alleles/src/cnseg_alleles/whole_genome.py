"""A sample's autosomal segments, as a fit sees them."""

from dataclasses import dataclass

import numpy as np

from cnseg.plugin import Floats, Profile, Segments
from cnseg_alleles.imbalance import Imbalances
from cnseg_alleles.lattice import Measured, Points
from cnseg_alleles.steps import STEPS

SCATTER, SCATTER_PER_LOG2 = 0.018, 0.025
"""The SD of a segment's mean beyond its standard error: waves, and an uneven response."""
PIECES = 45.0
"""A genome is worth this many independent pieces, and no segment is worth more than one."""
MOST_SEGMENTS = 150
SAME_LEVEL = 0.025
LEAST_ALTERED, SHORTEST = 0.02, 0.005
"""As shares of the genome. With less clearly altered, in longer segments, there is no purity."""
LEAST_BASES, LEAST_OF_A_REGION = 15e6, 0.1
"""A few regions need so many bases altered, or this share of theirs. Less may be inherited."""
LEAST_HEIGHT, LEAST_BALANCED_HEIGHT, LEAST_Z, LEAST_IMBALANCE = 0.08, 0.2, 5.0, 0.035
DOUBLED_FROM = 2.7
"""Below this ploidy the baseline is two copies, if enough of the genome has them."""


def errors_of(profile: Profile, segments: Segments, heights: Floats) -> Floats:
    masses = np.add.reduceat(profile.kernel_weights, segments.bounds[:-1])
    scatter = SCATTER + SCATTER_PER_LOG2 * np.abs(heights)
    return np.hypot(profile.weighted_noise / np.sqrt(masses), scatter)


@dataclass(frozen=True, eq=False)
class Genome:
    """Its arrays run from the longest segment to the shortest."""

    level: float
    """The commonest."""
    heights: Floats
    shares: Floats
    measured: Measured
    is_tumour: bool

    @classmethod
    def of(
        cls, profile: Profile, segments: Segments, imbalances: Imbalances | None
    ) -> "Genome | None":
        autosomal = profile.probes.autosomal[profile.probes.chromosome_of(segments.bounds[:-1])]
        if not len(own := np.flatnonzero(autosomal)):
            return None
        own = own[np.argsort(-segments.sizes[own], kind="stable")]
        shares, used = segments.sizes[own] / segments.sizes[own].sum(), own[:MOST_SEGMENTS]
        level = _commonest(segments.means[used], shares[: len(used)])
        heights = (segments.means - level).clip(-8, 8)
        errors = errors_of(profile, segments, heights)
        alleles = imbalances.likelihoods[used] if imbalances else np.ones((len(used), STEPS))
        says = np.minimum(PIECES * shares[: len(used)], 1)

        standard_errors = profile.weighted_noise / np.sqrt(segments.sizes)
        least = LEAST_BALANCED_HEIGHT if imbalances else LEAST_HEIGHT
        altered = np.abs(heights) > np.maximum(least, LEAST_Z * standard_errors)
        if imbalances:  # a run of homozygosity is no sign of a tumour
            altered |= (imbalances.estimates > LEAST_IMBALANCE) & ~imbalances.homozygous
        altered, bounds = altered[own] & (shares > SHORTEST), segments.bounds
        bases = (profile.probes.end[bounds[1:] - 1] - profile.probes.start[bounds[:-1]])[own]
        is_long = bases @ altered >= min(LEAST_BASES, LEAST_OF_A_REGION * bases.sum())
        is_tumour = bool(shares @ altered >= LEAST_ALTERED and is_long)
        measured = Measured(heights[used], errors[used], says, alleles)
        return cls(level, heights[own], shares, measured, is_tumour)

    def ploidies(self, points: Points) -> Floats:
        compressions, which = np.unique(points.compression, return_inverse=True)
        mean_ratios = np.exp2((self.heights / compressions[:, None]).clip(max=6)) @ self.shares
        mean_ratios = mean_ratios[which] * np.exp2(-points.shift / points.compression)
        return (points.copies + points.stroma) * mean_ratios - points.stroma

    def baselines(self, points: Points, ploidies: Floats) -> Floats:
        """For each point, the level of a common copy number near two, or near the ploidy."""
        found = []
        for copies, stroma, compression, ploidy in zip(
            points.copies, points.stroma, points.compression, ploidies, strict=True
        ):
            exact = (copies + stroma) * np.exp2((self.heights / compression).clip(max=6)) - stroma
            whole = np.rint(exact).clip(0).astype(np.int64)
            filled = np.bincount(whole, self.shares, minlength=2)
            wanted = 2 if ploidy < DOUBLED_FROM else ploidy
            nearness = np.exp(-2 * np.abs(np.arange(len(filled)) - wanted))
            own = np.flatnonzero(whole == (filled * nearness)[1:].argmax() + 1)[:MOST_SEGMENTS]
            found.append(_commonest(self.heights[own], self.shares[own]) if len(own) else 0.0)
        return self.level + np.array(found)


def _commonest(levels: Floats, shares: Floats) -> float:
    """The highest peak of their density."""
    gaps = (levels[:, None] - levels) / SAME_LEVEL
    weights = np.exp(-0.5 * np.minimum(gaps * gaps, 100)) * shares
    around = weights[weights.sum(axis=1).argmax()] ** 0.5 * shares**0.5
    return float(around @ levels / around.sum())
