"""What its sites say of each segment's imbalance."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cnseg.plugin import Floats, Indices, Mask, Profile, median
from cnseg_alleles.kernels import summed
from cnseg_alleles.sites import NO_HETEROZYGOTES, UNITS_IN_A_NAT, Sites, sites_of
from cnseg_alleles.steps import IMBALANCES, STEP, STEPS

SCATTER, NOISE_SCATTER = 0.008, 0.25
"""A segment's imbalance is off by the first, and its sites' variance by the second share."""
LEAST_RUN, LEAST_RUN_SHARE, LEAST_RUN_PROBES = 3e6, 0.05, 30
"""Everyone has shorter runs of homozygosity, in bases, as a share of a chromosome, in probes."""
LONGEST_GAP = 5e4
"""A gap counts for no more bases than this, unless most gaps are long."""
INHERITED_RUN, SHORT_RUN = 0.02, 0.5
"""How much of its likelihood a segment with no heterozygous site keeps under any imbalance."""
TELLING, CLEAR = 3.0, 10.0
"""In nats."""
NEARLY_ALL, BAND_MARGIN = 42, 3
"""In steps. In a short stretch, stray homozygous sites can feign an imbalance from there on."""


class Runs:
    """Tells which stretches are long enough that a lack of heterozygous sites means something."""

    def __init__(self, profile: Profile) -> None:
        self._probes = profile.probes
        gaps = np.diff(profile.probes.start, prepend=0)
        longest = max(LONGEST_GAP, 4 * median(gaps[:: 1 + len(gaps) // 1000].astype(np.float64)))
        self._covered = gaps.clip(0, int(longest)).cumsum()
        self._lengths = self._covered[profile.offsets[1:] - 1] - self._covered[profile.offsets[:-1]]

    def are_long(self, bounds: Indices) -> Mask:
        lengths = self._covered[bounds[1:] - 1] - self._covered[bounds[:-1]]
        whole = self._lengths[self._probes.chromosome_of(bounds[:-1])]
        enough = np.diff(bounds) >= LEAST_RUN_PROBES
        return enough & (lengths >= np.minimum(LEAST_RUN, LEAST_RUN_SHARE * whole))


def lack_heterozygotes(curves: Floats, sites: Sites, is_long: Mask) -> Mask:
    """Whether each looks more like a run of homozygosity than like sites that can be told apart."""
    is_best = curves[:, NO_HETEROZYGOTES] > curves[:, :STEPS].max(axis=1)
    if sites.genotyped:
        return is_best
    least = np.minimum(np.where(is_long, STEPS, NEARLY_ALL), sites.band - BAND_MARGIN)
    return is_best | (curves[:, :STEPS].argmax(axis=1) >= least)


@dataclass(frozen=True, eq=False)
class Imbalances:
    curves: Floats
    """Log likelihoods, by segment and state."""
    sites: Sites
    is_long: Mask

    @classmethod
    def of(cls, profile: Profile, bounds: Indices) -> "Imbalances | None":
        if (sites := sites_of(profile)) is None:
            return None
        curves = summed(sites.codes, sites.table, bounds.copy()) / UNITS_IN_A_NAT
        return cls(curves, sites, Runs(profile).are_long(bounds))

    @cached_property
    def homozygous(self) -> Mask:
        return lack_heterozygotes(self.curves, self.sites, self.is_long)

    @cached_property
    def is_run(self) -> Mask:
        clear = self.curves[:, NO_HETEROZYGOTES] - self.curves[:, 0] > CLEAR
        return self.homozygous & self.is_long & clear

    @cached_property
    def _chances(self) -> Floats:
        own = self.curves[:, :STEPS].copy()
        if not self.sites.genotyped:
            own[:, -1] = np.maximum(own[:, -1], self.curves[:, NO_HETEROZYGOTES])
        return np.exp(own - own.max(axis=1, keepdims=True))

    @cached_property
    def likelihoods(self) -> Floats:
        """By segment and true imbalance, allowing for what a segment's sites share."""
        sd = NOISE_SCATTER * self.sites.noise**2 + SCATTER * (IMBALANCES + IMBALANCES[:, None])
        z = (IMBALANCES**2 - IMBALANCES[:, None] ** 2) / (sd + 1e-5)
        blur = (1 + z * z / 5) ** -3  # Student's t
        found = self._chances @ (blur / blur.sum(axis=0))
        found /= found.max(axis=1, keepdims=True)
        if not self.sites.genotyped:
            found += (self.homozygous * np.where(self.is_long, INHERITED_RUN, SHORT_RUN))[:, None]
            found[self.homozygous, self.sites.band - 2 * BAND_MARGIN :] = 1  # all would look alike
        return found + 1e-4

    @cached_property
    def estimates(self) -> Floats:
        """0 where balance explains the sites, and NaN where they tell too little."""
        chances = self._chances
        near = np.abs(np.arange(STEPS) - chances.argmax(axis=1)[:, None]) * STEP < 0.1
        found = (chances * near) @ IMBALANCES / (chances * near).sum(axis=1)
        found[self.likelihoods[:, 0] > np.exp(-TELLING)] = 0
        vague = (chances[:, 0] > np.exp(-TELLING)) & (chances[:, -1] > np.exp(-TELLING))
        found[vague | (self.homozygous & ~self.is_run)] = np.nan
        return np.where(self.is_run, 0.5, found)

    @property
    def frequencies(self) -> Floats:
        """Of the minor allele."""
        return (0.5 - self.estimates).round(3)
