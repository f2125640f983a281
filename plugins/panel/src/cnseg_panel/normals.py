"""Learning a panel: each bin's level and spread, and the patterns that vary between normals."""

import warnings
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cnseg.plugin import (
    COUNTED_READS,
    CnsegError,
    Floats,
    Indices,
    Learned,
    Mask,
    Probes,
    Profile,
    median,
    side_by_side,
)
from cnseg_panel.counts import FEWEST_BINS, is_captured, narrow_bins
from cnseg_panel.few_normals import doubts_about_one, doubts_about_two
from cnseg_panel.noise import spread
from cnseg_panel.odd_normals import (
    VARIANT_HEIGHT,
    Variants,
    peculiarities,
    variants_in,
)
from cnseg_panel.patterns import Matrix, blocks, leading, signature_of
from cnseg_panel.sexes import align_sexes, bins_of, fill_in_y, sex_by_depth

VERSION = 1
"""Of what is learned, which users save."""
SHARED_BINS = 0.8
"""The least share of a sample's bins that the panel must have."""
LOWEST_LEVEL = -2.5
"""A bin with under a sixth of the typical depth is masked."""
WIDEST_SPREAD, SPREAD_PRIOR = 3.0, 4.0
"""So is one whose spread is this many times the typical one, which counts as so many normals."""
PRIVATE_CLIP, CLIP = 4.0, 6.0
"""In SDs: the most that a normal's own variant adds to a spread, and any value to a pattern."""
EXTRA_COPY = 0.3
FEW_NORMALS = 6
STRONG_PATTERNS = 4
SMOOTHED_PATTERNS, WINDOWS = 5, (5, 25)
"""A pattern holds its normals' own noise, so its waves are offered again with that averaged out."""


def kinds_of(probes: Probes, counted: bool) -> list[Mask]:
    """Targets and then the bins between them, where there are both."""
    narrow = narrow_bins(probes.start, probes.end)
    both = counted and min(narrow.sum(), (~narrow).sum()) >= FEWEST_BINS
    return [narrow, ~narrow] if both else [np.ones(len(probes), dtype=bool)]


def centre(values: NDArray[np.floating], kinds: list[Mask], autosomes: Mask) -> None:
    for kind in kinds:
        if (own := values[kind & autosomes & np.isfinite(values)]).size:
            values[kind] -= median(own.astype(np.float64))


def learn_panel(profiles: Iterable[Profile], components: int) -> Learned:
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # of empty medians
        return _learn(profiles, components)


def _learn(profiles: Iterable[Profile], components: int) -> Learned:
    probes, values, counted = _gathered(profiles)
    signatures, kinds, autosomes = (
        signature_of(values),
        kinds_of(probes, counted),
        bins_of(probes, ""),
    )
    for row in values:
        centre(row, kinds, autosomes)
    both_sexes = align_sexes(values, probes)
    level = _take_out_level(values)
    usable = _covered(level, values, probes, counted)
    doubts = {}
    if len(values) == 2:
        doubts = doubts_about_two(values, usable & autosomes, probes.offsets)
    elif len(values) == 1 and counted and (len(kinds) > 1 or not is_captured(probes)):
        doubts = doubts_about_one(level, kinds[-1] & usable & autosomes, probes.offsets)
    noise = np.array([[_noise(row, kind & usable & autosomes) for kind in kinds] for row in values])
    has_y: Any = np.isfinite(values[:, bins_of(probes, "Y")]).any(axis=1)
    _standardise(values, noise, kinds, probes)
    variants, left_out = peculiarities(
        values, noise, [k & usable & autosomes for k in kinds], probes
    )
    kept = np.setdiff1d(np.arange(len(values)), list(left_out))
    kind_of = np.argmax(kinds, axis=0)
    for carrier in kept:
        _level_without(carrier, variants[carrier], level, values, noise, kind_of)
    for place, row in enumerate(kept):
        values[place] = values[row]
    values, variants = values[: len(kept)], [variants[row] for row in kept]
    if not counted and len(values) == 1:  # a lone normal's variants lie in the level itself
        found = variants_in(level, (usable & autosomes).astype(np.float64), probes.offsets)
        level -= found * (np.abs(found) > VARIANT_HEIGHT) * autosomes

    for row, (bins, heights) in zip(values, variants, strict=True):
        row[bins] -= heights - heights.clip(-PRIVATE_CLIP, PRIVATE_CLIP)
    spreads = np.ones(len(probes))
    for kind in kinds:
        of_all, of_the_rest = _spreads(values, kind & usable)
        spreads[kind] = of_all[kind]
        usable &= ~kind | (of_the_rest < WIDEST_SPREAD)
    for row, (bins, heights) in zip(values, variants, strict=True):
        row[bins] -= heights.clip(-PRIVATE_CLIP, PRIVATE_CLIP)
    fill_in_y(values, probes, has_y[kept])
    patterns = _patterns(values, spreads, [kind & usable for kind in kinds], autosomes, components)
    if counted and len(values) <= FEW_NORMALS:
        bias = level - doubts.get("doubt", 0) * (len(values) == 1)
        patterns += _level_as_patterns(
            bias, [kind & usable & autosomes for kind in kinds], len(kept)
        )
    if len(kinds) > 1:  # the two kinds' medians differ where targets lie in altered DNA
        patterns.append((np.where(kinds[0], 10.0, 0)[None], np.zeros((1, len(kept)))))
    if not counted:  # an array has only some of the level, which holds the normals' noise too
        patterns.append(
            (
                np.where(usable & autosomes, level / spread(level[usable]), 0)[None],
                np.zeros((1, len(kept))),
            )
        )
    per_probe = {"level": np.where(usable, level, np.nan), "spread": spreads, **doubts}
    per_probe["patterns"] = np.concatenate([own for own, _ in patterns])
    one_sex = sex_by_depth(per_probe["level"], probes) if counted else ""
    overall = {
        "reference_sex": np.array("female" if both_sexes else one_sex),
        "version": np.array(VERSION),
        "counted": np.array(counted),
        "signatures": signatures[kept],
        "loadings": np.concatenate([loadings for _, loadings in patterns]),
        "groups": np.arange(len(patterns)).repeat([len(own) for own, _ in patterns]),
    }
    return Learned(probes, per_probe, overall, left_out)


def _gathered(profiles: Iterable[Profile]) -> tuple[Probes, Matrix, bool]:
    counted: set[bool] = set()

    def noted() -> Iterator[Profile]:
        for profile in profiles:
            counted.add(COUNTED_READS in profile.tracks)
            yield profile

    probes, values = side_by_side(noted(), np.float32)
    if len(counted) > 1:
        raise CnsegError("some of the normals hold read counts and others ratios")
    if max(np.isfinite(row).mean() for row in values) < SHARED_BINS:
        raise CnsegError("the normals do not have the same bins; each must come from one assay")
    return probes, values, counted.pop()


def _take_out_level(values: Matrix) -> Floats:
    """Each bin's median. Sorting puts the gaps last, and is quicker than `nanmedian`."""
    level = np.empty(values.shape[1])
    for own in blocks(*values.shape):
        ordered = np.sort(values[:, own].T, axis=1)
        counts, bins = np.isfinite(ordered).sum(axis=1), np.arange(len(ordered))
        level[own] = (ordered[bins, (counts - 1) // 2] + ordered[bins, counts // 2]) / 2
        values[:, own] -= level[own]
    return level


def _covered(level: Floats, values: Matrix, probes: Probes, counted: bool) -> Mask:
    usable, y = level > (LOWEST_LEVEL if counted else -np.inf), bins_of(probes, "Y")
    seen = sum(np.isfinite(row) for row in values)
    usable &= y | (seen > len(values) // 2 - (len(values) == 2))
    if y.any() and usable[y].mean() < 0.5 * usable.mean():
        usable &= ~y  # the few reads that women have there belong elsewhere
    return usable


def _noise(residuals: Matrix, used: Mask) -> float:
    return spread(residuals[used & np.isfinite(residuals)].astype(np.float64))


def _standardise(values: Matrix, noise: Floats, kinds: list[Mask], probes: Probes) -> None:
    """Each normal's residuals in its own SDs, with none where it has no value."""
    others = [own for role in "XYM" if (own := bins_of(probes, role)).any()]
    for row, scales in zip(values, noise, strict=True):
        for own in others:
            if abs(np.nanmedian(row[own])) > EXTRA_COPY:
                centre(row, [own], own)
        for kind, scale in zip(kinds, scales, strict=True):
            row[kind] /= scale
        np.nan_to_num(row, copy=False)


def _level_without(
    carrier: int, variants: Variants, level: Floats, values: Matrix, noise: Floats, kind_of: Indices
) -> None:
    """Among few normals, a variant pulls the median a little its way.

    The carrier still counts, less its variant, so that the level has the same waves as elsewhere.
    """
    bins, heights = variants
    if not len(bins) or len(values) < 2:
        return
    scales = noise[:, kind_of[bins]]
    cells = values[:, bins] * scales
    cells[carrier] -= heights * scales[carrier]
    level[bins] += (pull := np.median(cells, axis=0))
    values[:, bins] -= pull / scales
    run = np.cumsum(np.diff(bins, prepend=bins[0]) > 1)
    values[carrier, bins] += (np.bincount(run, pull) / np.bincount(run))[run] / scales[carrier]


def _spreads(values: Matrix, used: Mask) -> Floats:
    """Of what the strongest patterns leave, against that of the typical bin.

    The second row is without each bin's furthest normal, so that no one normal can mask a bin.
    """
    count = len(values)
    strong = leading(values, 1.0 * used, min(STRONG_PATTERNS, count // 4)).astype(np.float32)
    squares = np.empty((2, values.shape[1]))
    for own in blocks(*values.shape):
        left = values[:, own] - strong.T @ (strong @ values[:, own])
        left *= left
        squares[:, own] = left.sum(axis=0) - [np.zeros(left.shape[1]), left.max(axis=0)]
    if count < 3 or not used.any() or not (typical := median(squares[0, used])):
        return np.ones(squares.shape)
    return np.sqrt((count * squares / typical + SPREAD_PRIOR) / (count + SPREAD_PRIOR))


def _patterns(
    values: Matrix, spreads: Floats, kinds: list[Mask], autosomes: Mask, most: int
) -> list[tuple[Floats, Floats]]:
    """Groups of patterns, each with their loadings. Each is 0 outside its kind of bin."""
    limits = (CLIP * spreads).astype(np.float32)
    for row in values:
        row.clip(-limits, limits, out=row)
    groups = []
    for kind in kinds:
        loadings = leading(values, (kind & autosomes) / spreads**2, min(most, len(values) - 1))
        groups.append(((loadings.astype(np.float32) @ values) * kind.astype(np.float64), loadings))
    widest, loadings = groups[-1]
    strongest = widest[:SMOOTHED_PATTERNS]
    return groups + [(own, loadings[:SMOOTHED_PATTERNS]) for own in _waves_of(strongest, kinds)]


def _waves_of(patterns: Floats, kinds: list[Mask]) -> Iterator[Floats]:
    """The wide bins cover the genome evenly, so their waves serve the targets too."""
    places = np.flatnonzero(kinds[-1])
    for window in WINDOWS if len(places) > 10 * max(WINDOWS) and len(patterns) else ():
        means = (np.convolve(own[places], np.ones(window) / window, "same") for own in patterns)
        waves = np.array([np.interp(np.arange(len(kinds[-1])), places, own) for own in means])
        yield from (waves * kind for kind in kinds)


def _level_as_patterns(level: Floats, kinds: list[Mask], count: int) -> list[tuple[Floats, Floats]]:
    """Few normals show little of how biases vary, but a sample may have more or less of theirs."""
    used = np.any(kinds, axis=0)
    scaled = np.where(used, level, 0)[None] / spread(level[used])
    own = [*(scaled * kind for kind in kinds), *_waves_of(scaled, kinds)]
    return [(pattern, np.zeros((1, count))) for pattern in own]
