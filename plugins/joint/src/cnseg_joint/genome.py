"""A profile as the smoother passes over it: in windows, which threads share."""

from itertools import groupby, pairwise

import numpy as np

from cnseg.plugin import Context, Floats, Indices, Profile, kernel
from cnseg_joint import constants
from cnseg_joint.model import Evidence, Model, Posterior, empty_evidence
from cnseg_joint.noise import loudness
from cnseg_joint.smoother import smooth_windows

NO_POSTERIOR = Posterior.empty(0)


class Genome:
    def __init__(self, profile: Profile, context: Context) -> None:
        self.profile, self.weights, self._context = profile, profile.kernel_weights, context
        self.sd = max(profile.weighted_noise, constants.LEAST_NOISE)
        self.low, self.high = _supported_range(profile.values)
        spans = list(pairwise(profile.offsets.tolist()))
        self.loudness = loudness(profile.values, self.weights, profile.offsets.copy())
        """Each chromosome's noise variance against the genome's."""
        windows = [window for c, span in enumerate(spans) for window in _windows(c, *span)]
        self._first_windows = np.searchsorted([window[0] for window in windows], range(len(spans)))
        self._batches = [
            np.array([*g]) for _, g in groupby(windows, lambda w: w[3] // constants.WINDOW)
        ]
        share = max(constants.GLANCE_SHARE, constants.LEAST_GLANCE / len(profile))
        self._glances = [_middles(b, share) if share < 1 else b for b in self._batches]
        self.one_batch = self._batches[0] if len(self._batches) == 1 and share >= 1 else None
        """All the windows, of a genome too small to share out or to glance at."""

    def smooth(
        self, model: Model, posterior: Posterior = NO_POSTERIOR, glance: bool = False
    ) -> tuple[float, Evidence]:
        """One pass: the log-likelihood, and the evidence for the next model."""
        values, weights = self.profile.values, self.weights

        def smooth(windows: Indices) -> tuple[float, Evidence]:
            evidence = empty_evidence(len(windows))
            return smooth_windows(values, weights, windows, model, evidence, posterior), evidence

        parts = self._context.map(smooth, self._glances if glance else self._batches, len(values))
        if len(parts) == 1:
            return parts[0]
        log_likelihoods, evidence = zip(*parts, strict=True)
        levels, surprises, waves = zip(*evidence, strict=True)
        by_chromosome = np.add.reduceat(np.concatenate(waves), self._first_windows)
        return sum(log_likelihoods), Evidence(
            np.sum(levels, 0), np.sum(surprises, 0), by_chromosome
        )


def _windows(chromosome: int, low: int, high: int) -> list[tuple[int, int, int, int, int]]:
    """As `smooth_windows` takes them."""
    windows = []
    for first in range(low, high, constants.WINDOW):
        last = min(first + constants.WINDOW, high)
        windows.append(
            (
                chromosome,
                max(first - constants.MARGIN, low),
                min(last + constants.MARGIN, high),
                first,
                last,
            )
        )
    return windows


def _middles(windows: Indices, share: float) -> Indices:
    chromosomes, _, _, first, last = windows.T
    skipped = ((1 - share) * (last - first) / 2).astype(np.int64)
    return np.column_stack((chromosomes, *2 * (first + skipped, last - skipped)))


@kernel
def _supported_range(values: Floats) -> tuple[float, float]:
    """The lowest and the highest value that two neighbours both reach."""
    low, high, before = np.inf, -np.inf, values[len(values) - 1]
    for value in values:
        low, high, before = min(low, max(value, before)), max(high, min(value, before)), value
    return low, high
