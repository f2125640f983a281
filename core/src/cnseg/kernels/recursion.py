"""Keeps a recursive search for intervals near-linear, whatever order its events come in."""

from cnseg.kernels.intervals import best_interval
from cnseg.kernels.jit import inline
from cnseg.model.arrays import Floats

LOPSIDED_DEPTH = 48
"""Events in random order rarely nest this deep; events of equal or rising height do."""
WORTH_BALANCING = 2048


@inline
def next_interval(
    sums: Floats,
    weights: Floats,
    centre: float,
    circular: bool,
    min_width: int,
    floor: float,
    depth: int,
) -> tuple[float, int, int]:
    """`best_interval`, unless the recursion is so deep that it must be peeling events off an end.

    That would take quadratic time, so there an event well inside the middle half goes first.
    """
    n = len(sums) - 1
    whole = depth < LOPSIDED_DEPTH or n < WORTH_BALANCING
    while True:
        low, high = (0, n) if whole else (n // 4, n - n // 4)
        score, start, end = best_interval(
            sums[low : high + 1],
            weights[low : high + 1],
            centre,
            circular and whole,
            min_width,
            floor,
        )
        width = end - start
        if whole or 0 < width < min(start, high - low - end):
            return score, low + start, low + end
        whole = True
