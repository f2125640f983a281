"""Stray probes come alone: two neighbours far out on one side are a segment.

The chain often misses them, since a narrow amplicon's probes need not agree on a level.
"""

import numpy as np

from cnseg.plugin import Floats, Indices, inline, kernel, lanes
from cnseg_joint import constants
from cnseg_joint import model as m
from cnseg_joint.model import Posterior


@kernel
def admit_extreme_pairs(
    values: Floats,
    posterior: Posterior,
    offsets: Indices,
    chain: lanes.Rows,
    sd: float,
    weights: Floats,
) -> None:
    """Write each such pair into `posterior`, as a segment that is certain."""
    mean, path, jumps = posterior
    for chromosome in range(len(offsets) - 1):
        low, high = offsets[chromosome], offsets[chromosome + 1]
        for i in range(low, high - 1 if high - low > 2 else low):
            left, right = i - 1 if i > low else i + 2, i + 2 if i + 2 < high else i - 1
            above = min(values[i], values[i + 1]) - max(mean[left], mean[right])
            below = min(mean[left], mean[right]) - max(values[i], values[i + 1])
            height, weight = max(above, below), min(weights[i], weights[i + 1])
            if (
                height < constants.FAR_IN_LOG2
                or height * np.sqrt(weight) < constants.FAR_IN_SDS * sd
            ):
                continue
            rises, middle = int(above > 0), (values[i] + values[i + 1]) / 2
            lowest = max(path[left], path[right]) + 1 if rises else 0
            highest = lanes.WIDTH - 1 if rises else min(path[left], path[right]) - 1
            if lowest <= highest:
                path[i] = path[i + 1] = _nearest_lane(chain, middle, lowest, highest)
                mean[i] = mean[i + 1] = middle
                jumps[rises, i], jumps[rises, i + 1] = 1, 0
                if i + 2 < high:
                    jumps[1 - rises, i + 1], jumps[1 - rises, i + 2] = 0, 1


@inline
def _nearest_lane(chain: lanes.Rows, value: float, lowest: int, highest: int) -> int:
    lane = lowest
    while lane < highest and chain[m.LEVEL, lane] + chain[m.LEVEL, lane + 1] < 2 * value:
        lane += 1
    return lane
