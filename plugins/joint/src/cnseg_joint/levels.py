"""Learning the levels: where they lie, how often each is entered, and how long each lasts.

Levels that hold probes move to those probes' mean. The lanes that are left are spread over the
gaps, so that any new level can be found.
"""

import math

import numpy as np

from cnseg.plugin import Floats, inline, lanes
from cnseg_joint import constants
from cnseg_joint import model as m


@inline
def update_levels(
    chain: lanes.Rows, seen: Floats, low: float, high: float, sd: float, min_step: float
) -> lanes.Rows:
    """The next chain, from the last one and its `Evidence.levels`."""
    levels, seen, count = _in_use(chain, seen, min_step)
    centre = levels[0]
    _add_spare_levels(levels, count, low, high, constants.FINE_GRID * sd, min_step)
    order = np.empty(lanes.WIDTH, np.int64)
    for k in range(lanes.WIDTH):
        rank = 0
        for other in range(lanes.WIDTH):
            rank += levels[other] < levels[k] or (levels[other] == levels[k] and other < k)
        order[rank] = k

    probes = squares = other_exits = popularity = 0.0
    liking = np.empty(lanes.WIDTH)
    for k in range(lanes.WIDTH):
        probes, squares = probes + seen[m.PROBES, k], squares + seen[m.SQUARES, k]
        visits = seen[m.ENTRIES, k] + seen[m.STARTS, k]
        liking[k] = max(visits - constants.DISCOUNT, 0.0) + constants.NOVELTY / lanes.WIDTH
        if k:
            other_exits, popularity = other_exits + seen[m.EXITS, k], popularity + liking[k]
    returns = min((seen[m.ENTRIES, 0] + 1.4) / (other_exits + 2), constants.MOST_RETURNS)

    updated = np.empty((m.CHAIN_ROWS, lanes.WIDTH), np.float32)
    for lane in range(lanes.WIDTH):
        k = order[lane]
        held, height = seen[m.PROBES, k], abs(levels[k] - centre)
        enter = (1 - returns) * liking[k] / popularity if k else returns
        length = (
            max(constants.EVENT_EVIDENCE * (sd / height) ** 2, constants.SHORTEST_EVENT)
            if k
            else 0.0
        )
        exits = min(
            (seen[m.EXITS, k] + 1) / (held + length),
            constants.MOST_EXITS,
        )
        gap = (levels[order[min(lane + 1, lanes.WIDTH - 1)]] - levels[order[max(lane - 1, 0)]]) / 2
        expected = 1 + (constants.FAR_SCATTER * max(height - constants.FAR_LEVEL, 0.0) / sd) ** 2
        # Relative to all levels: what they have in common is the scale of the noise itself.
        own = max(seen[m.SQUARES, k], 0.0) * probes / max(squares, probes / 2)
        variance = (own + constants.SCALE_PROBES * expected) / (held + constants.SCALE_PROBES)
        if k:  # a level that holds little is not yet in its place
            variance += (gap / sd) ** 2 / 12 / (1 + held)
        updated[m.LEVEL, lane] = levels[k]
        updated[m.PRECISION, lane] = 1 / variance
        updated[m.LEAVE, lane] = leave = exits / (1 - enter)
        updated[m.STAY, lane] = 1 - leave
        updated[m.ENTER, lane] = enter
        updated[m.START, lane] = 0.8 * held / probes + 0.2 * enter
    return updated


@inline
def _in_use(chain: lanes.Rows, seen: Floats, min_step: float) -> tuple[Floats, Floats, int]:
    """The levels in use with their evidence, commonest first. Each absorbs those too near it."""
    levels, kept, count = np.empty(lanes.WIDTH), np.zeros((m.EVIDENCE_ROWS, lanes.WIDTH)), 0
    done = np.zeros(lanes.WIDTH, np.bool_)
    for _ in range(lanes.WIDTH):
        k, most = 0, -1.0
        for other in range(lanes.WIDTH):
            if not done[other] and seen[m.PROBES, other] > most:
                k, most = other, seen[m.PROBES, other]
        done[k] = True
        if count and (most < constants.IN_USE or seen[m.WEIGHT, k] <= 0):
            continue
        shift = seen[m.SHIFT, k] / seen[m.WEIGHT, k] if seen[m.WEIGHT, k] > 0 else 0.0
        level = chain[m.LEVEL, k] + shift
        home, distance = count, min_step
        for other in range(count):
            if abs(levels[other] - level) < distance:
                home, distance = other, abs(levels[other] - level)
        if home == constants.MOST_IN_USE:
            continue
        if home == count:
            levels[home] = level
            count += 1
        else:
            share = seen[m.WEIGHT, k] / (seen[m.WEIGHT, k] + kept[m.WEIGHT, home])
            levels[home] += share * (level - levels[home])
        for row in range(m.EVIDENCE_ROWS):
            kept[row, home] += seen[row, k]
        kept[m.SQUARES, home] -= shift * seen[m.SHIFT, k]
    return levels, kept, count


@inline
def _add_spare_levels(
    levels: Floats, count: int, low: float, high: float, fine: float, min_step: float
) -> None:
    """Fill the lanes from `count` on, each with the level that is farthest from the others."""
    centre = levels[0]
    # Positions on a scale that is even near the centre and logarithmic far from it, in order.
    places = np.empty(lanes.WIDTH)
    for k in range(lanes.WIDTH):
        if k >= count:
            lowest, highest = (
                centre + fine * math.sinh(places[0]),
                centre + fine * math.sinh(places[k - 1]),
            )
            # With no room left, a level beyond the data does no harm.
            levels[k], widest = highest + min_step if k % 2 else lowest - min_step, 0.0
            for edge, nearest, room in ((low, 0, lowest - low), (high, k - 1, high - highest)):
                width = 2 * abs(math.asinh((edge - centre) / fine) - places[nearest])
                if room >= min_step and width > widest:
                    levels[k], widest = edge, width
            for left in range(k - 1):
                width = places[left + 1] - places[left]
                if width > widest:
                    middle = places[left] + width / 2
                    if fine * math.cosh(middle) * width >= 2 * min_step:
                        levels[k], widest = centre + fine * math.sinh(middle), width
        place, slot = math.asinh((levels[k] - centre) / fine), k
        while slot and places[slot - 1] > place:
            places[slot] = places[slot - 1]
            slot -= 1
        places[slot] = place
