"""Tumours in the noise of real arrays: slow waves, heavy tails and stray probes."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import ClassVar, Literal

import numpy as np

from cnseg.harness.suites.layout import Positive, Share, Span, draw
from cnseg.harness.suites.tumour import TumourSuite, signal_class
from cnseg.plugin import Field, Floats, Replicate, Sample, mad

OUTLIER_SIZES = (4.0, 9.0)
"""In SDs of the noise."""


@dataclass(frozen=True)
class Platform:
    """Noise as it was measured on unaltered stretches of one kind of array."""

    probes: int
    noise: tuple[float, float]
    waves: tuple[float, ...]
    correlations: tuple[tuple[float, float], ...]
    """The wave is a sum of processes with autocorrelation exp(−lag/reach): (weight, reach)."""
    degrees_of_freedom: float
    outliers: float
    focal: float
    """The share of alterations that span as few probes as on a BAC array."""
    tolerance: int


PLATFORMS = {
    # Eight Coriell cell lines (Snijders et al. 2001). Tumours are noisier, so the range is wider.
    "bac": Platform(
        probes=100,
        noise=(0.06, 0.15),
        waves=(0.12, 0.48),
        correlations=((0.25, 1.2), (0.6, 10), (0.15, 100)),
        degrees_of_freedom=6,
        outliers=0.002,
        focal=0.0,
        tolerance=2,
    ),
    # The autosomes of PennCNV's example trio.
    "snp": Platform(
        probes=1000,
        noise=(0.11, 0.18),
        waves=(0.04, 0.11),
        correlations=((0.3, 1.5), (0.3, 10), (0.4, 400)),
        degrees_of_freedom=8,
        outliers=0.0007,
        focal=0.3,
        tolerance=5,
    ),
}


class WavySuite(TumourSuite):
    """Tumours with the slow waves and outliers of real arrays."""

    name: ClassVar[str] = "wavy"
    citation: ClassVar[str] = ""

    platform: Literal["bac", "snp"] = "bac"
    """Whose noise to imitate: strong, short waves, or weak ones that span hundreds of probes."""
    probes: int | None = Field(None, ge=1)
    """On each chromosome. By default 100 for bac and 1,000 for snp, or as in `cohort`."""
    noise: Span[Positive] | None = None
    """The range of a sample's noise (scaled MAD), waves included. By default the platform's."""
    waves: Span[Share] | None = None
    """The range of the waves' share of the variance. By default the platform's."""
    outliers: float | None = Field(None, ge=0, le=0.5)
    """The share of stray probes. By default the platform's."""

    def simulate(self, index: int, rng: np.random.Generator) -> Replicate:
        platform = PLATFORMS[self.platform]
        typical = self.landscape if self.cohort else platform
        size = self.probes or typical.probes
        probes, truth, purity = self.genome(rng, size, platform.focal)
        noise = draw(rng, self.noise or typical.noise)
        rate = platform.outliers if self.outliers is None else self.outliers
        chosen = replace(platform, waves=self.waves or platform.waves, outliers=rate)
        errors = platform_errors(rng, chosen, self.chromosomes, size)
        sample = Sample(f"s{index}", probes, truth + noise * errors)
        strata = {"snr": signal_class(purity / noise)}
        return Replicate([sample], [truth], strata, tolerance=platform.tolerance)


def platform_errors(
    rng: np.random.Generator, platform: Platform, chromosomes: int, size: int
) -> Floats:
    """Noise whose scaled MAD is 1."""
    share = draw(rng, platform.waves)
    white = rng.standard_normal((chromosomes, 2 * size))
    wave = np.fft.irfft(np.fft.rfft(white) * _amplitudes(platform, size))[:, :size].ravel()
    freedom = platform.degrees_of_freedom
    rough = rng.standard_t(freedom, len(wave)) * np.sqrt(1 - 2 / freedom)
    errors = np.sqrt(share) * wave + np.sqrt(1 - share) * rough
    errors /= mad(errors) or 1.0
    stray = np.flatnonzero(rng.random(len(errors)) < platform.outliers)
    errors[stray] += rng.choice((-1, 1), len(stray)) * rng.uniform(*OUTLIER_SIZES, len(stray))
    return errors


@lru_cache(maxsize=4)
def _amplitudes(platform: Platform, size: int) -> Floats:
    """The filter that gives white noise the wave's autocorrelation, by circulant embedding."""
    lags = size - np.abs(np.arange(2 * size) - size)
    correlation = np.sum([w * np.exp(-lags / reach) for w, reach in platform.correlations], axis=0)
    return np.sqrt(np.fft.rfft(correlation).real.clip(0))
