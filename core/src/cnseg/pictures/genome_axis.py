"""The horizontal axis of every picture: chromosomes end to end."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from cnseg.model.arrays import Indices
from cnseg.model.chromosomes import bare_name, human_names, in_genome_order
from cnseg.model.errors import CnsegError, suggestion
from cnseg.model.samples import Probes

_POSITION = r"(\d[\d,]{0,20}(?:\.\d+)?)\s*([kmg]?)b?"
_RANGE = re.compile(rf"\s*{_POSITION}\s*(?:-|–|\.\.)\s*{_POSITION}\s*", re.IGNORECASE)
_UNITS = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9}


@dataclass(frozen=True)
class Region:
    """Part of one chromosome, 1-based and inclusive."""

    chromosome: str
    start: int
    end: int


def extents(probes: Probes) -> list[Region]:
    """What each chromosome or arm of a probe set covers, under its standard name."""
    firsts = probes.offsets[:-1]
    starts, ends = probes.start[firsts].tolist(), np.maximum.reduceat(probes.end, firsts).tolist()
    return list(map(Region, probes.standard_names, starts, ends))


@dataclass(frozen=True, eq=False)
class GenomeAxis:
    """Each chromosome from its first probe to its last. Base `p` covers `p + shift` to one more."""

    regions: tuple[Region, ...]

    @classmethod
    def covering(cls, regions: Iterable[Region]) -> "GenomeAxis":
        spans: dict[str, tuple[int, int]] = {}
        for region in regions:
            start, end = spans.get(region.chromosome, (region.start, region.end))
            spans[region.chromosome] = min(start, region.start), max(end, region.end)
        return cls(tuple(Region(name, *spans[name]) for name in in_genome_order(spans)))

    @classmethod
    def of(cls, *probe_sets: Probes) -> "GenomeAxis":
        return cls.covering(region for probes in probe_sets for region in extents(probes))

    @cached_property
    def names(self) -> list[str]:
        return [region.chromosome for region in self.regions]

    @cached_property
    def edges(self) -> Indices:
        """Chromosome `i` lies between `edges[i]` and `edges[i + 1]`."""
        return np.cumsum([0, *(region.end - region.start + 1 for region in self.regions)])

    @cached_property
    def shifts(self) -> dict[str, int]:
        """By standard name, what to add to a position to place it on the axis."""
        lefts = self.edges[:-1].tolist()
        return {r.chromosome: left - r.start for r, left in zip(self.regions, lefts, strict=True)}

    def name_of(self, chromosome: str) -> str:
        """The axis's name for a chromosome however it is spelled, with 23 for X and 24 for Y."""
        name = bare_name(chromosome)
        return name if name in self.shifts else human_names([name])[0]

    def place(self, chromosomes: Sequence[str], positions: ArrayLike) -> Indices:
        """Where positions, each with its chromosome's name, lie on the axis."""
        shift = {name: self.shifts[self.name_of(name)] for name in set(chromosomes)}
        return np.array([shift[name] for name in chromosomes], np.int64) + np.asarray(positions)

    def place_probes(self, probes: Probes) -> Indices:
        """Where the middle of each probe lies on the axis."""
        shifts = np.array([self.shifts[name] for name in probes.standard_names])
        return shifts.repeat(np.diff(probes.offsets)) + (probes.start + probes.end) // 2

    def find(self, text: str) -> Region:
        """`chr8`, `chr8:1-2,000,000` or `8:1.5M-2M`, cut to what the chromosome's probes span."""
        name, limits = text, None
        if ":" in text and self.name_of(text) not in self.shifts:
            name, limits = text.rsplit(":", 1)
        if self.name_of(name) not in self.shifts:
            hint = suggestion("", self.names)  # a near miss among numbers is no help
            raise CnsegError(f"region '{text}': no probe lies on chromosome '{name}'. {hint}")
        whole = self.regions[self.names.index(self.name_of(name))]
        if limits is None:
            return whole
        if not (found := _RANGE.fullmatch(limits)):
            raise CnsegError(f"region '{text}' is not written like chr8 or chr8:1-2000000")
        start, end = _bases(found[1], found[2]), _bases(found[3], found[4])
        if start > end:
            raise CnsegError(f"region '{text}' ends before it starts")
        if start > whole.end or end < whole.start:
            span = f"{whole.start:,}-{whole.end:,}"
            raise CnsegError(f"region '{text}' lies outside the probes, which span {span}")
        return Region(whole.chromosome, max(start, whole.start), min(end, whole.end))

    def window(self, region: Region | None) -> tuple[int, int]:
        """The stretch of the axis that shows a region, or the whole genome."""
        if region is None:
            return 0, int(self.edges[-1])
        shift = self.shifts[region.chromosome]
        return region.start + shift, region.end + shift + 1


def _bases(number: str, unit: str) -> int:
    return round(float(number.replace(",", "")) * _UNITS[unit.lower()])
