"""The horizontal axis of every picture: chromosomes end to end."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cnseg.files.annotation import Annotation
from cnseg.model.arrays import Indices
from cnseg.model.chromosomes import bare_name, human_names, in_genome_order
from cnseg.model.errors import CnsegError, suggestion
from cnseg.model.samples import Probes

_POSITION = r"(\d[\d,]{0,20}(?:\.\d+)?)\s*([kmg]b?|bp?|)"
_RANGE = re.compile(rf"\s*{_POSITION}\s*(?:(?:-|–|\.\.)\s*{_POSITION}\s*)?", re.IGNORECASE)
_BAND = re.compile(r"(.+?)([pq][\w.]*)", re.IGNORECASE)
FLANK = 500_000
"""What is shown on each side of a single position, and at least of a gene."""
_UNITS = {"": 1, "b": 1, "k": 10**3, "m": 10**6, "g": 10**9}


@dataclass(frozen=True)
class Region:
    """Part of one chromosome, 1-based and inclusive."""

    chromosome: str
    start: int
    end: int


class Gene(NamedTuple):
    name: str
    region: Region


def genes_in(annotation: Annotation) -> list[Gene]:
    if not (genes := annotation.genes):
        return []
    regions = map(Region, genes.standard, genes.start.tolist(), genes.end.tolist())
    return list(map(Gene, genes.name, regions))


def bands_in(annotation: Annotation) -> list[Gene]:
    """Each under a name such as q24.21."""
    each = annotation.bands.bands.items() if annotation.bands else ()
    return [
        Gene(name, Region(chromosome, start, end))
        for chromosome, own in each
        for name, start, end in zip(own.names, own.start.tolist(), own.end.tolist(), strict=True)
    ]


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

    def find(self, text: str, genes: Sequence[Gene] = (), bands: Sequence[Gene] = ()) -> Region:
        """What to show for `chr8`, `8:1-2M`, `8q24`, a position or a gene, cut to the probes."""
        if self.name_of(text) not in self.shifts and (band := self._band(text.strip(), bands)):
            return self._cut(band, text)
        name, limits = text.strip(), None
        if ":" in text and self.name_of(text) not in self.shifts:
            name, limits = text.rsplit(":", 1)
        if limits is None and genes and self.name_of(name) not in self.shifts:
            gene = self.find_gene(name, genes).region
            flank = max(FLANK, gene.end - gene.start + 1)
            return self._cut(Region(gene.chromosome, gene.start - flank, gene.end + flank), text)
        if limits is None:
            return self._whole(
                name, text, "A gene needs --genes FILE, and a band --cytobands FILE. "
            )
        chromosome = self._whole(name, text).chromosome
        if not (found := _RANGE.fullmatch(limits)):
            raise CnsegError(f"region '{text}' is not written like chr8 or chr8:1-2000000")
        if found[3] is None:
            place = _bases(found[1], found[2])
            return self._cut(Region(chromosome, place - FLANK, place + FLANK), text)
        start, end = _ends(*found.groups())
        if start > end:
            raise CnsegError(f"region '{text}' ends before it starts")
        return self._cut(Region(chromosome, start, end), text)

    def _band(self, text: str, bands: Sequence[Gene]) -> Region | None:
        """All those whose names begin so, as those of an arm do."""
        if not (found := _BAND.fullmatch(text)):
            return None
        chromosome, name = self.name_of(found[1]), found[2].lower()
        on_it = (band for band in bands if band.region.chromosome == chromosome)
        own = [band.region for band in on_it if band.name.lower().startswith(name)]
        return Region(chromosome, own[0].start, own[-1].end) if own else None

    def find_gene(self, name: str, genes: Sequence[Gene]) -> Gene:
        """Of several copies, the first on a chromosome that has probes."""
        if not genes:
            raise CnsegError(f"this result knows no gene, so '{name}' needs --genes FILE")
        found = [gene for gene in genes if gene.name.lower() == name.lower()]
        if not found:
            hint = suggestion(name.upper(), [gene.name for gene in genes])
            hint = hint if hint.startswith("Did") else ""
            raise CnsegError(f"no chromosome or gene is named '{name}'. {hint}".strip())
        return max(found, key=lambda gene: gene.region.chromosome in self.shifts)

    def _whole(self, chromosome: str, text: str, advice: str = "") -> Region:
        if self.name_of(chromosome) not in self.shifts:
            hint = advice + suggestion("", self.names)  # a near miss among numbers is no help
            raise CnsegError(f"region '{text}': no probe lies on chromosome '{chromosome}'. {hint}")
        return self.regions[self.names.index(self.name_of(chromosome))]

    def _cut(self, region: Region, text: str) -> Region:
        whole = self._whole(region.chromosome, text)
        if region.start > whole.end or region.end < whole.start:
            span = f"{whole.start:,}-{whole.end:,}"
            raise CnsegError(f"region '{text}' lies outside the probes, which span {span}")
        return Region(whole.chromosome, max(region.start, whole.start), min(region.end, whole.end))

    def window(self, region: Region | None) -> tuple[int, int]:
        """The stretch of the axis that shows a region, or the whole genome."""
        if region is None:
            return 0, int(self.edges[-1])
        shift = self.shifts[region.chromosome]
        return region.start + shift, region.end + shift + 1


def _ends(first: str, first_unit: str, last: str, last_unit: str) -> tuple[int, int]:
    """A unit at one end serves both, as in 34-36M, where the region then runs forwards.

    A start of 1 is the first base, as in 1-50M.
    """
    start, end = _bases(first, first_unit), _bases(last, last_unit)
    if not first_unit and first != "1" and _bases(first, last_unit) <= end:
        start = _bases(first, last_unit)
    return start, _bases(last, first_unit) if not last_unit and end < start else end


def _bases(number: str, unit: str) -> int:
    return round(float(number.replace(",", "")) * _UNITS[unit[:1].lower()])
