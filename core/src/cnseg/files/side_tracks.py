"""What other files say of the samples' bins: GC content, mappability, and what to leave out."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from cnseg.files.readers.browser_tracks import BedGraphReader
from cnseg.files.readers.coverage import WigReader
from cnseg.model.arrays import Floats, Indices, read_only
from cnseg.model.chromosomes import bare_name, standard_names
from cnseg.model.errors import CnsegError
from cnseg.model.samples import Probes, Sample
from cnseg.tables.assembly import NoTableError, probe_tables, table_grid
from cnseg.tables.column_roles import Layout, named_roles
from cnseg.tables.opening import sources
from cnseg.tables.probe_table import ProbeTable, ReadOptions
from cnseg.tables.text import CHROMOSOME, END, START, find_roles, read_table

_LEAST_COVERED, _MOST_GC = 0.5, 0.8
_SPELLINGS = {"gc": (), "mappability": ("map", "mapability", "mappable", "score", "value")}


@dataclass(frozen=True)
class _Intervals:
    start: Indices
    end: Indices
    values: Floats

    def within(self, start: Indices, end: Indices) -> tuple[Floats, Floats]:
        """For each bin, the bases that these cover, and the sum of their values over those."""
        order = self.start.argsort(kind="stable")
        reach = np.maximum.accumulate(self.end[order])
        # Where they overlap, the earlier one stands.
        first = np.minimum(np.maximum(self.start[order] - 1, np.append(0, reach[:-1])), reach)
        edges, sizes = np.column_stack((first, reach)).ravel(), reach - first

        def total(density: Floats) -> Floats:
            after = (density * sizes).cumsum()
            sums = np.column_stack((after - density * sizes, after)).ravel()
            return np.interp(end, edges, sums) - np.interp(start - 1, edges, sums)

        return total(np.ones(len(order))), total(self.values[order])


class SideTracks:
    """Reads its files once, and works out each set of probes once."""

    def __init__(self, options: ReadOptions) -> None:
        files = {"gc": options.gc, "mappability": options.mappability}
        self._files = {
            name: (path, _read_track(path, name, options)) for name, path in files.items() if path
        }
        self._files |= {str(path): (path, _read_regions(path, options)) for path in options.exclude}
        self._last: tuple[Probes, dict[str, Floats]] | None = None

    def added_to(self, sample: Sample) -> Sample:
        if not self._files:
            return sample
        if self._last is None or self._last[0] is not sample.probes:
            self._last = (
                sample.probes,
                {k: _on(sample.probes, k, *own) for k, own in self._files.items()},
            )
        tracks, values = dict(sample.tracks), sample.values
        for name, track in self._last[1].items():
            if name in _SPELLINGS:
                tracks[name] = track
            else:
                values = read_only(np.where(np.isnan(track), values, np.nan))
        return replace(sample, values=values, tracks=tracks)


def _on(probes: Probes, name: str, path: Path, known: Mapping[str, _Intervals]) -> Floats:
    """The mean over each bin, and NaN for a bin that none of them touches."""
    means, shared = np.full(len(probes), np.nan), False
    for i, (spelled, standard) in enumerate(
        zip(probes.chromosomes, probes.standard_names, strict=True)
    ):
        if intervals := known.get(bare_name(spelled)) or known.get(standard):
            own, shared = slice(*probes.offsets[i : i + 2]), True
            bases, sums = intervals.within(probes.start[own], probes.end[own])
            means[own] = sums / np.where(bases > 0.5, bases, np.nan)
    if name in _SPELLINGS and np.isfinite(means).mean() < _LEAST_COVERED:
        raise CnsegError(
            f"{path} has a value for only {np.isfinite(means).mean():.0%} of the samples' bins; is "
            "it of this genome?"
        )
    if not shared and len(probes.chromosomes) > 1:
        raise CnsegError(
            f"{path} has none of the samples' chromosomes, such as '{probes.chromosomes[0]}'"
        )
    return read_only(means)


def _read_regions(path: Path, options: ReadOptions) -> dict[str, _Intervals]:
    roles = {"chromosome": CHROMOSOME, "start": START, "end": END}
    table = read_table(path, roles, headerless=tuple(roles), encoding=options.encoding)
    start, end = table.integers("start") + 1, table.integers("end")
    for row in np.flatnonzero(end < start - 1):
        raise table.error(int(row), "the region ends before it starts")
    return _by_chromosome(np.array(table.text("chromosome")), start, end, np.ones(len(start)))


def _read_track(path: Path, name: str, options: ReadOptions) -> dict[str, _Intervals]:
    table = _table_in(path, name, ReadOptions(encoding=options.encoding))
    (values,) = table.values.values()
    if not (known := values >= 0).any() or values[known].max() > 100:
        raise CnsegError(f"{path} must hold shares from 0 to 1, or percentages, and -1 for unknown")
    values = values / (100 if values[known].max() > 1 else 1)
    if name == "gc" and (usual := np.median(values[known])) > _MOST_GC:
        raise CnsegError(f"{path} has values around {usual:.2f}, which is no GC content")
    names = np.array(table.chromosomes)[table.chromosome]
    return _by_chromosome(names[known], table.start[known], table.end[known], values[known])


def _table_in(path: Path, name: str, options: ReadOptions) -> ProbeTable:
    source = next(sources(path, options.encoding))
    for reader in (WigReader(), BedGraphReader()):
        if reader.recognises(source):
            return next(iter(reader.read(source, options)))
    try:
        grid = table_grid(source, options)
    except NoTableError:
        raise source.error(
            f"it is no wig or bedGraph, nor a table of chromosome, start, end and {name}"
        ) from None
    roles = find_roles(grid.header, {name: _SPELLINGS[name]}) | named_roles(grid.header, options)
    if name not in roles:
        raise source.error(f"it has no column '{name}'")
    places: dict[str, int] = {
        role: roles[role] for role in ("chromosome", "start", "end") if role in roles
    }
    table = next(probe_tables(grid, Layout(places, {roles[name]: name})))
    zero_based = "end" in places and (table.start[1:] == table.end[:-1]).any()
    return replace(table, start=np.minimum(table.start + zero_based, table.end))


def _by_chromosome(
    names: np.ndarray, start: Indices, end: Indices, values: Floats
) -> dict[str, _Intervals]:
    spellings, codes = np.unique(names, return_inverse=True)
    bare, code_of = np.unique(list(map(bare_name, spellings.tolist())), return_inverse=True)
    codes = code_of[codes]
    groups = np.split(codes.argsort(kind="stable"), np.bincount(codes).cumsum()[:-1])
    intervals = [_Intervals(start[own], end[own], values[own]) for own in groups]
    aliases = standard_names(tuple(bare.tolist()))
    return dict(zip([*aliases, *bare.tolist()], intervals * 2, strict=True))
