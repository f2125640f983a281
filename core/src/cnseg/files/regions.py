"""Named stretches of a genome (genes, arms), and the segments that overlap them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cnseg.model.chromosomes import bare_name, standard_names
from cnseg.plugin import CnsegError, Columns, Indices
from cnseg.tables.text import MAX_POSITION

REACH, WIDEST_GAP = 1_000_000, 5_000_000
"""A gene between the two probes at a breakpoint goes with the nearer, if they lie so near."""


def widened(intervals: Columns) -> Columns:
    """Each reaches halfway to its neighbours on the chromosome. They must be in order."""
    start, end, names = intervals["start"], intervals["end"], intervals["chromosome"]
    gaps = start[1:] - end[:-1] - 1
    halves = (gaps / 2).clip(0, REACH) * ((names[1:] == names[:-1]) & (gaps < WIDEST_GAP))
    before, after = np.append(0, np.floor(halves)), np.append(np.ceil(halves), 0)
    return {**intervals, "start": start - before.astype(int), "end": end + after.astype(int)}


class Overlaps(NamedTuple):
    """Every pair of a region and a segment that share a base, ordered by region."""

    region: Indices
    segment: Indices
    length: Indices


@dataclass(frozen=True, eq=False)
class Regions:
    """In genome order, 1-based and inclusive. They may overlap each other."""

    path: Path | str
    """Where they come from, for messages."""
    name: NDArray[Any]
    chromosome: NDArray[Any]
    start: Indices
    end: Indices

    @classmethod
    def of(cls, path: Path | str, rows: Iterable[tuple[str, str, int, int]]) -> "Regions":
        name, chromosome, start, end = zip(*rows, strict=True)
        names = np.array(name, dtype=object), np.array(chromosome, dtype=object)
        return cls(path, *names, np.array(start), np.array(end))

    def __len__(self) -> int:
        return len(self.name)

    @cached_property
    def standard(self) -> NDArray[Any]:
        distinct = tuple(dict.fromkeys(self.chromosome))
        standard = dict(zip(distinct, standard_names(distinct), strict=True))
        return np.array([standard[name] for name in self.chromosome], dtype=object)

    @cached_property
    def _origins(self) -> Mapping[str, int]:
        """Where each chromosome begins on one axis for the whole genome."""
        return {name: 2 * MAX_POSITION * i for i, name in enumerate(dict.fromkeys(self.standard))}

    @cached_property
    def _placed(self) -> tuple[Indices, Indices]:
        origin = np.array([self._origins[name] for name in self.standard])
        return origin + self.start, origin + self.end

    def _origins_of(self, segments: Columns) -> Indices:
        """-1 for a segment on a chromosome that has no region."""
        origins = self._origins
        names = zip(segments["standard"], segments["chromosome"], strict=True)
        # The file may number as 23 a chromosome that only the sample can tell is X.
        return np.array([origins.get(a, origins.get(bare_name(b), -1)) for a, b in names])

    def meets(self, segments: Columns) -> bool:
        """Whether it has any of their chromosomes."""
        return bool((self._origins_of(segments) >= 0).any())

    def overlaps(self, segments: Columns) -> Overlaps:
        """With one sample's segments, which do not overlap each other."""
        origin = self._origins_of(segments)
        order = np.flatnonzero(origin >= 0)
        if not len(order):
            raise CnsegError(
                f"{self.path} has none of the chromosomes of the probes: it "
                f"names '{self.chromosome[0]}', and they '{segments['chromosome'][0]}'"
            )
        order = order[(origin + segments["start"])[order].argsort()]
        starts, ends = (origin + segments["start"])[order], (origin + segments["end"])[order]
        low, high = self._placed
        first = ends.searchsorted(low)
        counts = starts.searchsorted(high, side="right") - first
        region = np.arange(len(self)).repeat(counts)
        at = np.arange(len(region)) + (first - (counts.cumsum() - counts))[region]
        length = np.minimum(ends[at], high[region]) - np.maximum(starts[at], low[region]) + 1
        return Overlaps(region, order[at], length)

    def nearest(self, segments: Columns) -> Overlaps:
        """As `overlaps`, and a region that lies between two segments goes with the nearer."""
        direct, near = self.overlaps(segments), self.overlaps(widened(segments))
        between = ~np.isin(near.region, direct.region)
        pairs = [np.append(own, more[between]) for own, more in zip(direct, near, strict=True)]
        order = pairs[0].argsort(kind="stable")
        return Overlaps(*(own[order] for own in pairs))

    def names_within(self, segments: Columns, whole: bool = True) -> list[list[str]]:
        """For each segment, its regions. Only a `whole` sample's segments have neighbours."""
        found: list[list[str]] = [[] for _ in segments["start"]]
        pairs = self.nearest(segments) if whole else self.overlaps(segments)
        for segment, name in zip(pairs.segment.tolist(), self.name[pairs.region], strict=True):
            found[segment].append(name)
        return found
