"""Agglomerative clustering on a line."""

import numpy as np

from cnseg.plugin import Floats, inline, kernel, new_tournament, set_key, winner


@kernel
def cluster_levels(levels: Floats, precisions: Floats, step: float) -> Floats:
    """Each of the increasing levels as its cluster's weighted mean. Overwrites both arrays.

    Two clusters join while their squared distance is below step² + 1/precision of each.
    """
    count = len(levels)
    # A cluster is a run of levels, kept at its first. Key k is for joining k to the cluster before.
    before, after = np.arange(count) - 1, np.arange(count) + 1
    distances = np.empty(count)
    distances[0] = np.inf
    for k in range(1, count):
        distances[k] = _distance(levels, precisions, step, k - 1, k)
    nearest = new_tournament(distances)
    while winner(nearest)[1] < 1:
        right = winner(nearest)[0]
        left, following = before[right], after[right]
        precisions[left] += precisions[right]
        levels[left] += (levels[right] - levels[left]) * precisions[right] / precisions[left]
        after[left] = following
        set_key(nearest, right, np.inf)
        if left > 0:
            set_key(nearest, left, _distance(levels, precisions, step, before[left], left))
        if following < count:
            before[following] = left
            set_key(nearest, following, _distance(levels, precisions, step, left, following))
    first = 0
    for k in range(count):
        first = k if k == after[first] else first
        levels[k] = levels[first]
    return levels


@inline
def _distance(levels: Floats, precisions: Floats, step: float, a: int, b: int) -> float:
    return (levels[b] - levels[a]) ** 2 / (step * step + 1 / precisions[a] + 1 / precisions[b])
