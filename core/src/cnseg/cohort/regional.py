"""Segmenting the statistic itself (the 2005 paper, section 3.3), in every permutation anew."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from cnseg.cohort.ttest import t_statistics
from cnseg.model.arrays import Floats, Indices, Mask
from cnseg.model.samples import Probes, Sample
from cnseg.model.segments import Segments

AS_LOG_RATIO = 1 / 8
"""Segmenters have defaults in log2 units, so t is given the noise of a typical array."""
LARGEST_T = 100.0
"""t is cut off here, because it is infinite where neither group varies."""

_TIE = 1 + 1e-9
_CELLS_IN_BATCH = 2**24
_CELLS_IN_TASK = 2**16

Steps = tuple[Floats, Indices]
"""Segments of a statistic: their levels, and their numbers of probes."""


@dataclass(frozen=True)
class StatisticSegmenter:
    probes: Probes
    segment: Callable[[Sample], Segments]

    def steps(self, statistics: Floats) -> Steps:
        if np.isnan(statistics).all():
            return np.zeros(0), np.zeros(0, dtype=np.int64)
        scaled = statistics.clip(-LARGEST_T, LARGEST_T) * AS_LOG_RATIO
        segments = self.segment(Sample("t statistic", self.probes, scaled))
        return segments.levels / AS_LOG_RATIO, segments.sizes

    def per_probe(self, statistics: Floats) -> Floats:
        """Each tested probe's statistic, replaced by its segment's."""
        segmented = statistics.copy()
        segmented[~np.isnan(statistics)] = np.repeat(*self.steps(statistics))
        return segmented

    def __call__(self, permuted: Floats) -> list[Steps]:
        return [self.steps(statistics) for statistics in permuted]


def permuted_statistics(values: Floats, labellings: Mask) -> Iterator[Floats]:
    """The labellings' statistics, a task's worth of rows at a time."""
    batch, task = (max(cells // values.shape[1], 1) for cells in (_CELLS_IN_BATCH, _CELLS_IN_TASK))
    for first in range(0, len(labellings), batch):
        statistics = t_statistics(values, labellings[first : first + batch])
        yield from np.split(statistics, range(task, len(statistics), task))


def null_distribution(segmented: Floats, permutations: Iterable[Steps]) -> tuple[Floats, Floats]:
    """Each permutation's largest |level|; and each probe's p-value among all their probes."""
    tested = ~np.isnan(segmented)
    observed, probe_rank, probes = np.unique(
        np.abs(segmented[tested]), return_inverse=True, return_counts=True
    )
    # reaching[i] counts the probes whose level reaches exactly i of the observed levels.
    reaching = np.append(0, probes)
    maxima = []
    for levels, sizes in permutations:
        heights = np.abs(levels) * _TIE
        maxima.append(heights.max(initial=0))
        np.add.at(reaching, observed.searchsorted(heights, side="right"), sizes)
    as_large = reaching[::-1].cumsum()[::-1]
    p_values = np.full(len(segmented), np.nan)
    p_values[tested] = as_large[1:][probe_rank] / as_large[0]
    return np.array(maxima), p_values
