"""How far a sample's weights can be trusted."""

from typing import ClassVar

import numpy as np

from cnseg.plugin import Learned, Normaliser, Profile, median

GROUPS, FEWEST_PAIRS, MOST_PAIRS = 5, 200, 50_000
LOG_VARIANCE_ERROR = 2.4
"""Over √n, the standard error of the logarithm of a median of n squared differences."""
CLEARLY = 3.0


class WeightsNormaliser(Normaliser):
    """Flattens the weights where the noise does not follow them, by a power between 0 and 1."""

    name: ClassVar[str] = "weights"
    takes_turns: ClassVar[bool] = True
    citation: ClassVar[str] = "cnseg's own method."

    def normalise(self, profile: Profile, learned: Learned) -> Profile:
        values, weights = profile.values, profile.weights
        if weights is None or len(values) <= FEWEST_PAIRS:
            return profile
        left = np.arange(0, len(values) - 1, 1 + len(values) // MOST_PAIRS)
        squares, inverse = (
            (values[left + 1] - values[left]) ** 2,
            (1 / weights[left], 1 / weights[left + 1]),
        )
        groups = np.array_split((inverse[0] + inverse[1]).argsort(kind="stable"), GROUPS)
        claimed = np.log([median(inverse[0][group] + inverse[1][group]) for group in groups])
        seen = np.array([median(squares[group]) for group in groups])
        claimed -= claimed.mean()
        if not (seen.all() and claimed @ claimed > 1e-9):
            return profile
        # If the weights are inverse variances, the one rises as the other with a slope of 1.
        slope = claimed @ np.log(seen) / (claimed @ claimed)
        error = LOG_VARIANCE_ERROR / np.sqrt(len(groups[0]) * (claimed @ claimed))
        if slope + CLEARLY * error >= 1:
            return profile
        return profile.with_values(values, weights ** max(slope, 0.0))
