"""A lone probe is a segment only where a change that narrow is likelier than a stray value."""

import numpy as np

from cnseg.plugin import Floats, Indices, kernel
from cnseg_joint import constants
from cnseg_joint.genome import Genome


def believed_probes(genome: Genome, bounds: Indices, levels: Floats) -> Indices:
    profile, weights, sd = genome.profile, genome.weights, genome.sd
    far, heights = _far_probes(profile.values, weights, bounds, levels, sd)
    if not len(far):
        return far
    probes, sizes = profile.probes, np.abs(heights)
    width = probes.end[far] - probes.start[far] + 1
    # A probe of no stated width stands for the gap around it, up to the width of a clone.
    gap = (
        np.abs(
            probes.start[np.minimum(far + 1, len(probes) - 1)]
            - probes.start[np.maximum(far - 1, 0)]
        )
        / 2
    )
    width = np.where(width > 1, width, np.minimum(gap, constants.CLONE_WIDTH))
    real = constants.LONE_CHANGE_DENSITY * width * (sizes < constants.HIGHEST_CHANGE)

    reach = np.maximum(constants.STRAY_REACH, sd / np.sqrt(weights[far]))
    stray = constants.STRAY_DENSITY / reach * np.exp(-sizes / reach)
    stray += np.where(heights > 0, constants.GROSS_GAIN_DENSITY, constants.GROSS_LOSS_DENSITY)
    # The sample's own strays: others on that side that are at least half as far out.
    ordered = np.sort(heights)
    alike = np.where(
        heights > 0,
        len(far) - ordered.searchsorted(heights / 2),
        ordered.searchsorted(heights / 2, "right"),
    )
    stray += np.maximum(alike - constants.LONE_CHANGES, 0) / (len(profile) * sizes)
    return far[real > stray]


@kernel
def _far_probes(
    values: Floats, weights: Floats, bounds: Indices, levels: Floats, sd: float
) -> tuple[Indices, Floats]:
    """Those that lie far beyond their segment's level and both their neighbours, and how far."""
    far, heights = [0][:0], [0.0][:0]
    for s in range(len(levels)):
        for i in range(bounds[s], bounds[s + 1]):
            height = values[i] - levels[s]
            if (
                height * height * weights[i] > (constants.FAR_IN_SDS * sd) ** 2
                and abs(height) > constants.FAR_IN_LOG2
            ):
                before, after = (
                    values[i - 1 if i else 1],
                    values[i + 1 if i + 1 < len(values) else i - 1],
                )
                if min((values[i] - before) / height, (values[i] - after) / height) > 0.5:
                    far.append(i)
                    heights.append(height)
    return np.array(far), np.array(heights)
