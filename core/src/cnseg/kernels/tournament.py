"""A tournament tree: the item with the least key, while keys change, in O(log n) a change."""

import numpy as np

from cnseg.kernels.jit import inline
from cnseg.model.arrays import Floats, Indices

Tournament = tuple[Floats, Indices]
"""Each node's least key and whose it is. Node i has children 2i and 2i + 1; items are leaves."""


@inline
def new_tournament(keys: Floats) -> Tournament:
    """Of at least one item. An item leaves when its key is set to infinity."""
    count = len(keys)
    least, owner = np.empty(2 * count), np.empty(2 * count, np.int64)
    for item in range(count):
        least[count + item], owner[count + item] = keys[item], item
    for node in range(count - 1, 0, -1):
        child = 2 * node + (least[2 * node + 1] < least[2 * node])
        least[node], owner[node] = least[child], owner[child]
    return least, owner


@inline
def winner(tournament: Tournament) -> tuple[int, float]:
    """The item with the least key, and that key."""
    least, owner = tournament
    return owner[1], least[1]


@inline
def set_key(tournament: Tournament, item: int, key: float) -> None:
    least, owner = tournament
    node = len(least) // 2 + item
    least[node], leader = key, item
    while node > 1:
        rival_key, rival = least[node ^ 1], owner[node ^ 1]
        leader = rival if rival_key < key else leader
        key = min(key, rival_key)
        node >>= 1
        if (owner[node] == leader) & (leader != item):
            break  # another item still wins here, so nothing changes above
        least[node], owner[node] = key, leader
