"""A cytoband file as arms, and as names for intervals."""

from collections.abc import Iterator
from pathlib import Path

from cnseg.files.cytobands import Bands, read_cytobands
from cnseg.files.regions import Regions
from cnseg.plugin import CnsegError, Columns


def read_arms(path: Path) -> Regions:
    rows = [
        (arm, chromosome, *span)
        for chromosome, bands in read_cytobands(path).items()
        for arm, span in bands.arms.items()
    ]
    if not rows:
        raise CnsegError(f"{path}: no band's name starts with p or q, so it gives no arms")
    return Regions.of(path, rows)


class BandNames:
    def __init__(self, path: Path) -> None:
        self._path = path
        self.bands = read_cytobands(path)

    def tables(self) -> Iterator[Columns]:
        """As a cytoband file has them."""
        for name, own in self.bands.items():
            places = {"chromosome": [name] * len(own.end), "start": own.start - 1, "end": own.end}
            yield places | {"band": own.names, "stain": own.stains}

    def of(self, intervals: Columns) -> list[str]:
        """Such as 8q24.21, or 8q24.13-q24.21; empty for an interval that meets no band."""
        bands = self.bands
        if bands.keys().isdisjoint(intervals["standard"]):
            example = intervals["chromosome"][0]
            raise CnsegError(f"{self._path} has none of the chromosomes, such as '{example}'")
        spans = zip(*(intervals[key] for key in ("standard", "start", "end")), strict=True)
        return [_name(name, bands[name], a, b) if name in bands else "" for name, a, b in spans]


def _name(chromosome: str, bands: Bands, start: int, end: int) -> str:
    first = bands.end.searchsorted(start)
    last = bands.start.searchsorted(max(end, 1), side="right") - 1
    if first > last:
        return ""
    return chromosome + bands.names[first] + (f"-{bands.names[last]}" if last > first else "")
