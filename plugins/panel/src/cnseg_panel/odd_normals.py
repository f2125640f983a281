"""What is peculiar to one normal: its own variants, or that it is no good normal at all."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from cnseg.plugin import Floats, Indices, Mask, Probes
from cnseg_panel.noise import spread
from cnseg_panel.patterns import Matrix, blocks, gram_of
from cnseg_panel.pieces import pieces

VARIANT_HEIGHT, VARIANT_Z = 0.3, 6.0
WAVE_Z, WAVE_BINS, FEWEST_BLOCKS = 4.0, 40, 20
"""A change must stand out from the normal's waves too, which are to stay in the patterns."""
SHORTEST_VARIANT = 5
"""In bins. A shorter one is as likely an artefact that samples share, and only costs weight."""
PRIVATE_SHARE = 0.05
"""Where more of the normals have a change, it is an artefact or common, and worth learning."""
NOISIEST = 3.0
ALTERED_HEIGHT, MOST_ALTERED = 0.2, 0.05
"""A normal is left out if it is so many times as noisy as the others, or this much is altered."""
RIDGE = 0.2

Variants = tuple[Indices, Floats]
"""Bins, and their heights in SDs."""


def variants_in(residuals: NDArray[np.floating], weights: Floats, offsets: Indices) -> Floats:
    """At each bin the height of a clear change, or 0."""
    weights = weights * np.isfinite(residuals)
    bounds, levels = pieces(residuals, weights, offsets)
    noise = spread(((residuals - levels) * np.sqrt(weights))[weights > 0])
    masses = np.add.reduceat(weights, bounds[:-1]).repeat(np.diff(bounds))
    least = np.maximum(
        VARIANT_Z * noise / np.sqrt(masses + 1e-300), WAVE_Z * _waves(residuals[weights > 0])
    )
    return levels * (np.abs(levels) > least)


def _waves(residuals: NDArray[np.floating]) -> float:
    """Their SD, from the steps between blocks, which a few real changes hardly affect."""
    if (count := len(residuals) // WAVE_BINS) < FEWEST_BLOCKS:
        return 0.0
    means = residuals[: count * WAVE_BINS].reshape(count, -1).mean(axis=1, dtype=np.float64)
    return spread(np.diff(means)) / 2**0.5


def peculiarities(
    values: Matrix, noise: Floats, kinds: list[Mask], probes: Probes
) -> tuple[list[Variants], dict[int, str]]:
    """Each normal's own variants; and the normals to leave out, with the reason."""
    found, altered, tallest = [], [], np.zeros(len(probes))
    used, kind_of = np.any(kinds, axis=0), np.argmax(kinds, axis=0)
    for i, left in enumerate(_unexplained(values, kinds)):
        scales = noise[i][kind_of]
        heights = _joined(variants_in(left * scales, used / scales**2, probes.offsets))
        sizes = np.abs(heights) * used * (run_lengths(heights) >= SHORTEST_VARIANT)
        bins = np.flatnonzero(sizes > VARIANT_HEIGHT)
        found.append((bins, heights[bins] / scales[bins]))
        taller = bins[sizes[bins] > np.abs(tallest[bins])]
        tallest[taller] = heights[taller]
        altered.append(float(np.mean(sizes[used] > ALTERED_HEIGHT)) if used.any() else 0.0)
    # A variant is echoed, reversed, in the normals that its carrier helps to explain.
    sides = [heights * tallest[bins] > 0 for bins, heights in found]
    found = [(bins[own], heights[own]) for (bins, heights), own in zip(found, sides, strict=True)]
    carriers = np.bincount(np.concatenate([bins for bins, _ in found]), minlength=len(probes))
    rare = carriers <= max(PRIVATE_SHARE * len(values), 1)
    private = [(bins[rare[bins]], heights[rare[bins]]) for bins, heights in found]
    return private, _outliers(noise, altered)


def _joined(heights: Floats) -> Floats:
    """Waves cut one long variant into short pieces, so neighbours on one side get their mean."""
    sides = np.sign(heights) * (np.abs(heights) > ALTERED_HEIGHT)
    runs = np.cumsum(np.diff(sides, prepend=sides[0]) != 0)
    means = (np.bincount(runs, heights) / np.bincount(runs))[runs]
    return np.where((sides != 0) & (np.abs(heights - means) < VARIANT_HEIGHT), means, heights)


def run_lengths(heights: Floats) -> Indices:
    runs = np.cumsum(np.diff(heights, prepend=0) != 0)
    return np.bincount(runs)[runs]


def _unexplained(values: Matrix, kinds: list[Mask]) -> Iterator[Matrix]:
    """What a ridge regression on all the other normals leaves of each."""
    mixtures = []
    for kind in kinds:
        gram = gram_of(values, kind.astype(np.float64))
        inverse = np.linalg.inv(gram + (RIDGE * np.diag(gram).mean() + 1) * np.eye(len(gram)))
        mixtures.append((inverse / np.diag(inverse)[:, None]).astype(np.float32))
    for rows in blocks(values.shape[1] // 4, len(values)):
        yield from np.sum(
            [(own[rows] @ values) * kind for own, kind in zip(mixtures, kinds, strict=True)], axis=0
        )


def _outliers(noise: Floats, altered: list[float]) -> dict[int, str]:
    """Among fewer than three, none can be told from the others."""
    found, times = {}, (noise / np.median(noise, axis=0)).min(axis=1)
    for i in range(len(noise)) if len(noise) > 2 else ():
        if altered[i] > max(MOST_ALTERED, 2 * np.median(altered)):
            found[i] = f"{altered[i]:.0%} of its genome is altered"
        elif times[i] > NOISIEST and len(noise) > 3:  # of three, one is the median at many bins
            found[i] = f"it is {times[i]:.1f} times as noisy as the others"
    return found
