"""The likelihood of each probe's allele frequency, for every imbalance that its segment may have.

An imbalance θ puts heterozygous sites at 0.5 − θ and 0.5 + θ, and nothing says at which. So a
site's distance from 0.5 has a folded distribution, whose mean is above zero even in balance.
"""

from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from cnseg.plugin import (
    ALLELE_DEPTH,
    Floats,
    Mask,
    Profile,
    allele_centre,
    frequencies_of,
    genotypes_of,
)
from cnseg_alleles.homozygous import Homozygous
from cnseg_alleles.steps import IMBALANCES, INNER, STEP, STEPS, STRAY

NO_HETEROZYGOTES, STATES = STEPS, 56
"""The state of a run of homozygosity. Copies of it fill the row to whole vector lanes."""
UNITS_IN_A_NAT = 1024
DEPTHS = 8 * 2.0 ** np.arange(8)
"""A site counts as of the nearest of these depths. One with far fewer reads is not used."""
NOISES = np.array([4, 10, 14, 18, 22, 26, 30, 35, 40, 46, 53, 60, 70, 80, 95, 115]) / 1000
"""The SDs to choose from, beside that of counting reads."""
WIDE, WIDER_BY = 0.02, 2.5
"""This share of the sites has so many times the noise."""
FEWEST_SITES, BLOCK_SITES, MOST_BLOCKS = 20, (6, 80), 100
ONLY_HETEROZYGOTES = 0.9
"""Where this share of the sites are, the file holds no others."""
_NOTHING, _HOMOZYGOUS, _FIRST_CODE = range(3)


@dataclass(frozen=True, eq=False)
class Sites:
    codes: NDArray[np.int16]
    """For each probe, its row of `table`. Row 0 is for a probe that tells nothing."""
    table: NDArray[np.int32]
    """Log likelihoods, by code and state."""
    noise: float
    """The SD of a typical site's frequency."""
    genotyped: bool
    band: int
    """The step from which the homozygous sites lie, if they are not known."""
    heterozygous: Mask
    """The probes that are, or look so."""


_known: WeakKeyDictionary[Profile, Sites | None] = WeakKeyDictionary()


def sites_of(profile: Profile) -> Sites | None:
    """None if it has too few that can be used. Several estimators ask, so it is kept."""
    if profile not in _known:
        _known[profile] = _sites_of(profile)
    return _known[profile]


def _sites_of(profile: Profile) -> Sites | None:
    frequencies, classes, depths = frequencies_of(profile), *_depth_classes(profile)
    measured = np.isfinite(frequencies) & (classes >= 0)
    genotypes = genotypes_of(profile)
    if genotypes and np.count_nonzero(genotypes[0] & measured) < FEWEST_SITES:
        genotypes = None
    inner = measured & (np.abs(frequencies - 0.5) < STEP * INNER)
    taken = genotypes[0] & measured if genotypes else inner
    if (count := np.count_nonzero(taken)) < FEWEST_SITES:
        return None
    if not genotypes and count > ONLY_HETEROZYGOTES * np.count_nonzero(measured):
        genotypes, taken = (measured, ~measured), measured

    distances = np.abs(frequencies - allele_centre(frequencies[taken]))
    if not genotypes:  # the bias is that of heterozygous sites, and would split the homozygous ones
        distances = np.where(inner, distances, np.abs(frequencies - 0.5))
    steps = np.fmin(distances / STEP + 0.5, STEPS - 1).astype(np.int16)
    rows = steps + STEPS * classes
    outer = None if genotypes else Homozygous.among(steps[measured])
    noise = _fitted_noise(rows[taken], depths, outer)
    densities = _densities(depths, np.array([noise]), IMBALANCES)[:, :, 0].reshape(-1, STEPS)

    table = np.ones((_FIRST_CODE + len(densities), STATES))
    if outer is None:
        assert genotypes
        homozygous = genotypes[1] & measured
        share = max(count / (count + np.count_nonzero(homozygous)), 0.01)
        table[_HOMOZYGOUS, :STEPS] = max(1 - share, 0.3)
        table[_FIRST_CODE:, :STEPS], table[_FIRST_CODE:, STEPS:] = share * densities, STRAY / STEPS
        codes = np.where(taken, rows + _FIRST_CODE, homozygous)
    else:
        share, others = 1 - outer.share, np.tile(outer.density, len(depths))[:, None]
        table[_FIRST_CODE:, :STEPS] = share * densities + (1 - share) * others
        table[_FIRST_CODE:, STEPS:] = others
        codes = np.where(measured, rows + _FIRST_CODE, _NOTHING)
    scores = np.rint(UNITS_IN_A_NAT * np.log(table / table.max(axis=1, keepdims=True)))
    typical = depths[np.bincount(classes[taken]).argmax()]
    sd = float(np.hypot(noise, 0.5 / np.sqrt(typical)))
    band, taken = (outer.edge, taken & (steps < outer.valley)) if outer else (STEPS, taken)
    return Sites(codes.astype(np.int16), scores.astype(np.int32), sd, not outer, band, taken)


def _depth_classes(profile: Profile) -> tuple[NDArray[np.int16], Floats]:
    """Each probe's index into the depths, or -1. An array has one, which is endless."""
    reads = profile.tracks.get(ALLELE_DEPTH)
    if reads is None or reads.dtype == object:
        return np.zeros(len(profile), np.int16), np.array([np.inf])
    classes = np.rint(np.log2(np.fmax(reads, DEPTHS[0] / 2) / DEPTHS[0]))
    return classes.clip(max=len(DEPTHS) - 1).astype(np.int16), DEPTHS


def _densities(depths: Floats, noises: Floats, imbalances: Floats) -> NDArray[np.float32]:
    """Of a heterozygous site's distance: by depth, distance, noise and imbalance."""
    evenness = 1 - 4 * imbalances**2
    variances = evenness / (4 * depths[:, None, None]) + noises[:, None] ** 2 * (1 + evenness) / 2
    reach = STEP * np.arange(1 - STEPS, STEPS + 20)[:, None, None]
    gaps: Any = (reach - imbalances).astype(np.float32) ** 2
    squares = gaps / (-2 * (variances[:, None] + STEP**2 / 12)).astype(np.float32)
    heights = np.exp(squares.clip(-60)) + WIDE / WIDER_BY * np.exp(
        (squares / WIDER_BY**2).clip(-60)
    )
    folded = heights[:, STEPS - 1 : 2 * STEPS - 1].copy()
    folded[:, 1:] += heights[:, STEPS - 2 :: -1]
    folded[:, -1] += heights[:, 2 * STEPS - 1 :].sum(axis=1)
    return (1 - STRAY) * folded / folded.sum(axis=1, keepdims=True) + STRAY / STEPS


def _fitted_noise(rows: NDArray[Any], depths: Floats, outer: Homozygous | None) -> float:
    """By maximum likelihood, over blocks that each have their own imbalance, or more often none."""
    size = min(max(len(rows) // (MOST_BLOCKS // 2), BLOCK_SITES[0]), BLOCK_SITES[1])
    blocks = rows[: len(rows) // size * size].reshape(-1, size)
    blocks = blocks[:: 1 + len(blocks) // MOST_BLOCKS]
    imbalances, kinds = IMBALANCES[::2], len(depths) * STEPS
    densities = _densities(depths, NOISES, imbalances)
    if outer:
        others = (outer.share * outer.density)[:, None, None]
        densities = ((1 - outer.share) * densities + others).astype(np.float32)
        densities /= densities[:, : INNER + 1].sum(axis=1, keepdims=True)
    cells = (blocks + kinds * np.arange(len(blocks))[:, None]).ravel()
    counts = np.bincount(cells, minlength=kinds * len(blocks)).reshape(-1, kinds)
    scores = counts.astype(np.float32) @ np.log(densities).reshape(kinds, -1)
    scores = scores.reshape(len(blocks), len(NOISES), -1)
    scores[:, :, 0] += np.log(len(imbalances))
    return float(NOISES[scores.max(axis=2).sum(axis=0).argmax()])
