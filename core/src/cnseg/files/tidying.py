"""From a file's rows to samples: in genome order, and with one probe to a position."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cnseg.model.arrays import Floats, Indices, median, read_only
from cnseg.model.chromosomes import bare_name, in_genome_order
from cnseg.model.errors import CnsegError
from cnseg.model.samples import Probes, Sample, noise_sd, usable_probes
from cnseg.tables.assembly import JOINED_FILES
from cnseg.tables.probe_table import ProbeTable

_RUNS = (10, 40, 160)
"""The numbers of neighbouring probes over which repeats are compared."""
_DISAGREEMENT = 8.0
"""In standard errors, which leaves room for the waves of two arrays."""
_STRAY = 4.0
"""A difference is cut off at this many SDs, so that a few bad spots are no disagreement."""


@dataclass(frozen=True, eq=False)
class _Arrangement:
    """How a table's rows become probes."""

    probes: Probes
    order: Indices | None = None
    """The rows in genome order, unless they are in it."""
    firsts: Indices | None = None
    """In that order, the first row of each probe, unless each has one."""

    def apply(self, values: Floats, weights: Floats | None = None) -> tuple[Floats, Floats | None]:
        if self.order is not None:
            values, weights = values[self.order], None if weights is None else weights[self.order]
        if weights is not None:
            values = np.where(usable_probes(values, weights), values, np.nan)
        return (values, weights) if self.firsts is None else _averaged(values, weights, self.firsts)

    def track(self, entries: NDArray[Any]) -> NDArray[Any]:
        """Numbers are averaged as values are. Of several texts, the last in the alphabet stands."""
        if entries.dtype != object:
            return self.apply(entries)[0]
        entries = entries if self.order is None else entries[self.order]
        return entries if self.firsts is None else np.maximum.reduceat(entries, self.firsts)

    def disagreement(self, values: Floats) -> str | None:
        """Where most probes' further rows differ from their first as no one sample's would."""
        if self.order is None or self.firsts is None:
            return None
        counts = np.diff(self.firsts, append=len(values))
        for nth in range(1, int(np.sort(counts)[len(counts) // 2])):
            repeated = np.flatnonzero(counts > nth)
            rows = self.firsts[repeated]
            gaps = values[self.order[rows]] - values[self.order[rows + nth]]
            if place := self._largest_gap(gaps[np.isfinite(gaps)], repeated[np.isfinite(gaps)]):
                return place
        return None

    def _largest_gap(self, gaps: Floats, repeated: Indices) -> str | None:
        gaps = gaps - median(gaps)
        noise = noise_sd(gaps)
        sums = np.append(0, gaps.clip(-_STRAY * noise, _STRAY * noise).cumsum())
        for run in [run for run in _RUNS if run < len(gaps)]:
            scores = np.abs(sums[run:] - sums[:-run]) / (noise * run**0.5)
            if scores.max() > _DISAGREEMENT:
                at = repeated[scores.argmax() : scores.argmax() + 1]
                return f"{self.probes.chromosome_names(at)[0]}:{self.probes.start[at[0]]}"
        return None


class Tidier:
    """Tidies one table after another. Neighbours with the same rows share their `Probes`."""

    def __init__(self, average_repeats: bool = True) -> None:
        self._average_repeats = average_repeats
        self._last: tuple[ProbeTable, _Arrangement] | None = None

    def tidy(
        self, table: ProbeTable, error: Callable[[str], CnsegError] = CnsegError
    ) -> list[Sample]:
        """The table's samples in genome order, with rows at one position averaged into one."""
        if self._last is None or not _same_rows(self._last[0], table):
            self._last = replace(table, values={}, weights=None, tracks=None), _arranged(table)
        arrangement, weights, tracks = self._last[1], table.weights or {}, table.tracks or {}
        distinct = {id(track): track for own in tracks.values() for track in own.values()}
        arranged = {key: arrangement.track(track) for key, track in distinct.items()}
        samples = []
        for name, values in table.values.items():
            if not self._average_repeats and (place := arrangement.disagreement(values)):
                raise error(
                    f"the positions of '{name}' repeat with values that disagree, as near {place}. "
                    f"{JOINED_FILES}"
                )
            own = {key: arranged[id(track)] for key, track in tracks.get(name, {}).items()}
            means, totals = arrangement.apply(values, weights.get(name))
            samples.append(Sample(name, arrangement.probes, read_only(means), totals, own))
        return samples


def joined(parts: Sequence[ProbeTable], error: Callable[[str], CnsegError]) -> ProbeTable:
    """The rows of one sample's files, one under the other, with the tracks that they share."""
    (name, *others) = {name for part in parts for name in part.values}
    if others or any(part.weights for part in parts):
        raise error("its name makes it a part of a sample, but the parts do not belong together")
    names = list(dict.fromkeys(own for part in parts for own in part.chromosomes))
    codes = [np.array(list(map(names.index, p.chromosomes)))[p.chromosome] for p in parts]
    tracks = [(part.tracks or {}).get(name, {}) for part in parts]
    shared = [key for key in tracks[0] if all(key in own for own in tracks)]
    return ProbeTable(
        names,
        np.concatenate(codes),
        np.concatenate([part.start for part in parts]),
        np.concatenate([part.end for part in parts]),
        {name: np.concatenate([part.values[name] for part in parts])},
        scale="log2",
        tracks={name: {key: np.concatenate([own[key] for own in tracks]) for key in shared}},
    )


def _same_rows(a: ProbeTable, b: ProbeTable) -> bool:
    pairs: list[Any] = [(a.start, b.start), (a.end, b.end), (a.chromosome, b.chromosome)]
    return list(a.chromosomes) == list(b.chromosomes) and all(np.array_equal(*p) for p in pairs)


def _arranged(table: ProbeTable) -> _Arrangement:
    names, ranks = _in_natural_order(tuple(table.chromosomes))
    codes, start, end = table.chromosome, table.start, table.end
    changes = codes[1:] != codes[:-1]
    offsets = np.concatenate(([0], changes.nonzero()[0] + 1, [len(codes)]))
    runs = ranks[codes[offsets[:-1]]]
    if (runs[1:] > runs[:-1]).all() and (changes | (start[1:] > start[:-1])).all():
        return _Arrangement(_probes(names, runs, offsets, start, end))

    chromosome = ranks[codes]
    order = np.lexsort((start, chromosome))
    chromosome, start, end = chromosome[order], start[order], end[order]
    opens_probe = np.append(True, (chromosome[1:] != chromosome[:-1]) | (start[1:] != start[:-1]))
    firsts = None if opens_probe.all() else np.flatnonzero(opens_probe)
    if firsts is not None:
        chromosome, start, end = chromosome[firsts], start[firsts], np.maximum.reduceat(end, firsts)
    offsets = np.concatenate(([0], np.flatnonzero(np.diff(chromosome)) + 1, [len(start)]))
    probes = _probes(names, chromosome[offsets[:-1]], offsets, start, end)
    return _Arrangement(probes, order, firsts)


def _probes(
    names: Sequence[str], ranks: NDArray[Any], offsets: Indices, start: Indices, end: Indices
) -> Probes:
    chromosomes = tuple([names[rank] for rank in ranks.tolist()])
    return Probes(chromosomes, offsets, read_only(start), read_only(end))


@lru_cache(maxsize=16)
def _in_natural_order(chromosomes: tuple[str, ...]) -> tuple[list[str], NDArray[np.int32]]:
    """The chromosomes, one spelling of each, and each given name's index into them."""
    spelling = {bare_name(name): name for name in sorted(chromosomes)}
    names = in_genome_order(spelling.values())
    rank = {bare_name(name): i for i, name in enumerate(names)}
    return names, np.array([rank[bare_name(name)] for name in chromosomes], dtype=np.int32)


def _averaged(
    values: Floats, weights: Floats | None, firsts: Indices
) -> tuple[Floats, Floats | None]:
    """The mean of the usable values in each run that `firsts` opens."""
    sizes = np.diff(firsts, append=len(values))
    # Three or more floats add up differently in another order, and row order must not matter.
    if len(rows := np.flatnonzero((sizes > 2).repeat(sizes))):
        order = np.arange(len(values))
        ties = () if weights is None else (weights[rows],)
        order[rows] = rows[np.lexsort((*ties, values[rows], firsts.repeat(sizes)[rows]))]
        values, weights = values[order], None if weights is None else weights[order]
    usable = usable_probes(values, weights)
    counted = np.where(usable, 1.0 if weights is None else weights, 0.0)
    with np.errstate(invalid="ignore", over="ignore"):
        totals = np.add.reduceat(counted, firsts)
        means = np.add.reduceat(np.where(usable, values, 0.0) * counted, firsts) / totals
    return means, None if weights is None else totals
