"""One or two normals have no majority, so the sample has the deciding vote on their variants."""

import logging
from collections.abc import Iterator, Mapping
from itertools import pairwise

import numpy as np

from cnseg.plugin import Floats, Indices, Mask, median
from cnseg_panel.odd_normals import SHORTEST_VARIANT, VARIANT_HEIGHT, run_lengths, variants_in
from cnseg_panel.patterns import Matrix
from cnseg_panel.pieces import pieces

FLANK, SAME_HEIGHT = 50, 0.25
INHERITED = np.array([-1.0, 0.58])
"""The heights of one copy less and one more."""
BROAD, MOST_DIFFERING = 0.005, 0.15
"""As shares of the genome."""
AMOUNTS = np.linspace(-2, 2, 81)
EXPLAINED = 0.25
"""The normals' difference must account for this much of a sample's broad changes to be removed."""
BLOCK = 50

logger = logging.getLogger("cnseg.panel")


def doubts_about_one(level: Floats, even: Mask, offsets: Indices) -> dict[str, Floats]:
    """Steps of a whole copy in its depth. Only `even` bins tell: targets have such steps anyway."""
    heights = _long_enough(variants_in(level, even.astype(np.float64), offsets))
    is_copy = np.abs(heights[:, None] - INHERITED).min(axis=1) < SAME_HEIGHT
    return {"doubt": heights * is_copy}


def doubts_about_two(pair: Matrix, used: Mask, offsets: Indices) -> dict[str, Floats]:
    """Where they differ, as half the difference. The narrow differences leave `pair`."""
    difference, weights = (pair[0] - pair[1]).astype(np.float64), used * np.isfinite(pair.sum(0))
    heights = _long_enough(variants_in(difference, weights.astype(np.float64), offsets))
    if (share := np.mean(heights != 0)) > MOST_DIFFERING:
        logger.warning(
            "the two normals differ over %.0f%% of the genome; is one a tumour?", 100 * share
        )
    narrow = heights / 2 * (run_lengths(heights) < max(BROAD * len(heights), 2 * FLANK))
    pair -= np.array([narrow, -narrow])
    broad = pieces(difference - 2 * narrow, weights.astype(np.float64), offsets)[1] / 2
    return {"doubt": narrow, "broad_doubt": broad * used}


def settle_doubts(values: Floats, doubts: Mapping[str, Floats], autosomes: Mask) -> None:
    """Takes out of a sample what is better put down to one of the normals."""
    of_two = "broad_doubt" in doubts
    if of_two:
        values -= _amount_of(doubts["broad_doubt"], values, autosomes) * doubts["broad_doubt"]
    for own, height, step in steps_at(values, doubts["doubt"] * autosomes):
        if of_two:
            values[own] -= np.clip(step, -abs(height), abs(height))
        elif abs(step + height) < SAME_HEIGHT:
            values[own] -= step


def steps_at(values: Floats, variants: Floats) -> Iterator[tuple[slice, float, float]]:
    """Each variant's bins and height, and how far the values there lie from their flanks."""
    for first, stop in pairwise(np.flatnonzero(np.diff(variants, prepend=0, append=0)).tolist()):
        if height := variants[first]:
            around = np.arange(max(first - FLANK, 0), min(stop + FLANK, len(values)))
            parts = values[first:stop], values[around[variants[around] == 0]]
            inside, outside = (own[np.isfinite(own)] for own in parts)
            step = inside.mean() - median(outside) if len(inside) and len(outside) else height
            yield slice(first, stop), height, step


def _amount_of(broad: Floats, values: Floats, autosomes: Mask) -> float:
    """By least absolute deviations, which the sample's own changes hardly affect."""
    used = autosomes & np.isfinite(values)
    if not (count := np.count_nonzero(used) // BLOCK):
        return 0.0
    ours, theirs = (a[used][: count * BLOCK].reshape(count, -1).mean(1) for a in (values, broad))
    left = ours - AMOUNTS[:, None] * theirs
    costs = np.abs(left - np.median(left, axis=1, keepdims=True)).sum(axis=1)
    return AMOUNTS[costs.argmin()] * (costs.min() < (1 - EXPLAINED) * costs[len(costs) // 2])


def _long_enough(heights: Floats) -> Floats:
    tall = np.abs(heights) > VARIANT_HEIGHT
    return heights * (tall & (run_lengths(heights) >= SHORTEST_VARIANT))
