"""Which of a sample's levels is the unaltered one. docs/calling.md states the model."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, ClassVar

import numpy as np

from cnseg.plugin import Baseline, Column, Estimate, Estimator, Floats, Profile, Segments

CHANGES = np.arange(-3, 6)
"""In copies, from the baseline."""
# fmt: off
KINDS = np.array([
    #  -3     -2     -1     0      +1     +2     +3     +4     +5
    [0.000, 0.010, 0.130, 0.720, 0.100, 0.025, 0.008, 0.004, 0.003],  # near diploid
    [0.000, 0.004, 0.440, 0.500, 0.040, 0.010, 0.003, 0.002, 0.001],  # mostly losses
    [0.000, 0.001, 0.020, 0.520, 0.410, 0.035, 0.008, 0.004, 0.002],  # mostly gains
    [0.005, 0.060, 0.280, 0.320, 0.240, 0.060, 0.020, 0.010, 0.005],  # doubled, then rearranged
])
# fmt: on
KIND_SHARES = np.array([0.55, 0.08, 0.07, 0.3])
STEPS = np.linspace(0.04, 0.5, 20)
"""What one copy adds to the ratio: half the purity, less an array's compression."""
USUAL_STEPS = np.array([0.25, 0.27, 0.15, 0.16])
STEP_SPREAD = 0.5
"""Each kind's step is log-normal about its usual one, with this SD."""
SCATTER, SCATTER_PER_LOG2 = 0.035, 0.08
"""The SD of a level around its copy number's, which grows with its height."""
SUBCLONAL, SUBCLONAL_REACH = 0.15, 0.5
"""This share of a genome lies at no whole copy number, on average this far from the baseline."""
ARMS = 12.0
"""A genome holds about as much evidence as this many independent pieces."""
WHOLE_GENOME = 8
"""With fewer further chromosomes the model counts for less, and a level's own share for more."""
RESOLUTION, REACH = 0.01, 300
"""Heights are tabulated in steps of this, and so many to either side."""


class CentreEstimator(Estimator):
    """Takes for the baseline the level around which the genome best fits a kind of tumour."""

    name: ClassVar[str] = "centre"
    takes_turns: ClassVar[bool] = True
    citation: ClassVar[str] = "cnseg's own method."
    uses_facts: ClassVar[Sequence[str]] = ()
    adds_facts: ClassVar[Mapping[str, Column]] = {
        "centre": Column("The unaltered autosomes' level"),
        "baseline_probability": Column("That of the chosen level, against the sample's others"),
        "other_centre": Column(
            "The next likeliest level, where its probability is a tenth or more"
        ),
    }

    def estimate(
        self, profile: Profile, segments: Segments, baseline: Baseline, facts: Mapping[str, Any]
    ) -> Estimate:
        if "centre" in facts:
            return Estimate()
        from cnseg.builtin.centre_kernel import peaks

        autosomal = profile.probes.autosomal[profile.probes.chromosome_of(segments.bounds[:-1])]
        levels, sizes = segments.levels[autosomal], segments.sizes[autosomal]
        if not len(levels):
            return Estimate({"centre": 0.0})
        order = levels.argsort()
        levels, shares = levels[order], sizes[order] / sizes.sum()
        candidates, supports = peaks(levels, shares)
        chances = np.ones(1)
        if len(candidates) > 1:
            wholeness = min((np.count_nonzero(profile.probes.autosomal) - 1) / WHOLE_GENOME, 1.0)
            chances = _probabilities(candidates, supports, levels, shares, wholeness)
        best, *others = (-chances).argsort().tolist()
        other = float(candidates[others[0]]) if others and chances[others[0]] >= 0.1 else None
        found = float(candidates[best]), float(chances[best]), other
        return Estimate(dict(zip(self.adds_facts, found, strict=True)))


def _probabilities(
    candidates: Floats, supports: Floats, levels: Floats, shares: Floats, wholeness: float
) -> Floats:
    from cnseg.builtin.centre_kernel import mean_log_densities

    log_densities, log_priors = _tables()
    fits = mean_log_densities(candidates, levels, shares, log_densities, RESOLUTION)
    if wholeness < 1:
        fits = wholeness * fits + (1 - wholeness) * np.log(supports)[:, None]
    chances = np.exp(ARMS * (fits - fits.max()) + log_priors).sum(axis=1)
    return chances / chances.sum()


@cache
def _tables() -> tuple[Floats, Floats]:
    """For each kind and step: the log density of each height, and the log prior."""
    heights = RESOLUTION * np.arange(-REACH, REACH + 1)[:, None, None]
    ratios = 1 + STEPS[:, None] * CHANGES
    expected = np.log2(np.maximum(ratios, 0.1))
    scatter = SCATTER + SCATTER_PER_LOG2 * np.abs(expected)
    near = np.exp(-0.5 * ((heights - expected) / scatter) ** 2) / (scatter * np.sqrt(2 * np.pi))
    anywhere = np.exp(-np.abs(heights) / SUBCLONAL_REACH) / (2 * SUBCLONAL_REACH)
    densities = (1 - SUBCLONAL) * (near * (ratios >= 0)) @ KINDS.T + SUBCLONAL * anywhere
    priors = (
        np.exp(-0.5 * (np.log(STEPS[:, None] / USUAL_STEPS) / STEP_SPREAD) ** 2) / STEPS[:, None]
    )
    priors *= KIND_SHARES / priors.sum(axis=0)
    return np.log(densities).reshape(len(heights), -1), np.log(priors).ravel()
