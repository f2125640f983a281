"""The breakpoints that alleles show, judged together with the ratios."""

import numpy as np

from cnseg.plugin import Floats, Indices, Mask, Profile, Segmentation, Segments, segment_means
from cnseg_alleles.imbalance import Runs, lack_heterozygotes
from cnseg_alleles.kernels import changes, summed
from cnseg_alleles.sites import UNITS_IN_A_NAT, Sites, sites_of
from cnseg_alleles.steps import STEP, STEPS

PROPOSAL, MARGIN = 0.55, 4.0
"""With n probes, a change is proposed at a penalty of 0.55 ln n, and must gain ln n + 4."""
MOST_FROM_RATIOS = 6.0
"""Of that gain. The segmenter saw no change there, and it knows the ratios' waves."""
WAVE = 0.03
LEAST_STEP, LEAST_STEP_IN_NOISE = 0.025, 0.6
"""Two imbalances differ by the first, and their squares by this share of a site's variance."""
OWN_LEVEL, OWN_LEVEL_Z = 0.04, 3.0
"""A new segment keeps the level that it had, unless its mean is so far from that."""


def with_allelic_breakpoints(profile: Profile, segments: Segments) -> Segmentation | None:
    if (sites := sites_of(profile)) is None:
        return None
    scale = np.log(len(profile))
    penalty = round(PROPOSAL * scale * UNITS_IN_A_NAT)
    proposed = changes(sites.codes, sites.table, segments.bounds.copy(), penalty)
    bounds = _Pruner(profile, sites, proposed, segments.bounds).kept(scale + MARGIN)
    means = segment_means(profile.values, profile.weights, bounds)
    source = segments.containing((bounds[:-1] + bounds[1:]) // 2)
    levels, masses = segments.levels[source], np.add.reduceat(profile.kernel_weights, bounds[:-1])
    least = np.maximum(OWN_LEVEL, OWN_LEVEL_Z * profile.weighted_noise / np.sqrt(masses))
    departs = np.abs(means - segments.means[source]) > least
    return Segmentation(bounds[1:-1], np.where(departs, means, levels))


class _Pruner:
    """Deletes the weakest bounds until all are strong enough."""

    def __init__(self, profile: Profile, sites: Sites, proposed: Indices, given: Indices) -> None:
        self._bounds, self._sites, self._runs = proposed, sites, Runs(profile)
        self._is_given = np.isin(proposed, given)
        self._is_end = np.isin(proposed, profile.offsets)
        self._noise = profile.weighted_noise
        masses = np.add.reduceat(profile.kernel_weights, proposed[:-1])
        sums = masses * segment_means(profile.values, profile.weights, proposed)
        curves = summed(sites.codes, sites.table, proposed) / UNITS_IN_A_NAT
        self._totals = np.zeros((len(proposed), 2 + curves.shape[1]))
        np.column_stack((masses, sums, curves)).cumsum(axis=0, out=self._totals[1:])

    def kept(self, threshold: float) -> Indices:
        live = np.arange(len(self._bounds))
        while len(live) > 2:
            margins = np.pad(self._margins(live, threshold), 1, constant_values=np.inf)
            inner = margins[1:-1]
            weakest = (inner < 0) & (inner < margins[:-2]) & (inner <= margins[2:])
            if not weakest.any():
                break
            live = live[~np.pad(weakest, 1)]
        return self._bounds[live]

    def _margins(self, live: Indices, threshold: float) -> Floats:
        """For each inner bound, by how much it is strong enough."""
        parts = np.diff(self._totals[live], axis=0)
        masses, means, curves = parts[:, 0], parts[:, 1] / parts[:, 0], parts[:, 2:]
        variances = self._noise**2 * (1 / masses[1:] + 1 / masses[:-1]) + WAVE**2
        of_ratios = np.diff(means) ** 2 / (2 * variances)
        best = curves.max(axis=1)
        of_alleles = best[1:] + best[:-1] - (curves[1:] + curves[:-1]).max(axis=1)
        margins = of_alleles + np.minimum(of_ratios, MOST_FROM_RATIOS) - threshold
        margins = np.where(self._differ(curves, live), margins, np.minimum(margins, 0) - threshold)

        # A given bound goes only where an added one close by places the same change better.
        given = self._is_given[live]
        beside_added = np.where(masses[1:] < masses[:-1], ~given[2:], ~given[:-2])
        moved = np.where(beside_added, of_alleles + of_ratios - threshold / 3, np.inf)
        margins = np.where(given[1:-1], moved, margins)
        return np.where(self._is_end[live[1:-1]], np.inf, margins)

    def _differ(self, curves: Floats, live: Indices) -> Mask:
        """Whether neighbours differ by more than uneven noise and common runs can explain."""
        is_long = self._runs.are_long(self._bounds[live])
        homozygous = lack_heterozygotes(curves, self._sites, is_long)
        common_run = homozygous & ~is_long
        found = STEP * np.where(homozygous, STEPS, curves[:, :STEPS].argmax(axis=1))
        least = LEAST_STEP_IN_NOISE * self._sites.noise**2 + LEAST_STEP * (found[1:] + found[:-1])
        apart = np.abs(np.diff(found**2)) > least
        apart |= (homozygous[1:] != homozygous[:-1]) & self._sites.genotyped
        return apart & ~common_run[1:] & ~common_run[:-1]
