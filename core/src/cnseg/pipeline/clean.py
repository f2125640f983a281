"""Cleaning, done once for every method: order, repeated positions and missing values."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cnseg.contracts.reading import ProbeTable
from cnseg.errors import CnsegError
from cnseg.model.arrays import Floats, Indices, Mask, read_only
from cnseg.model.chromosomes import bare_name, natural_order
from cnseg.model.samples import Probes, Profile, Sample


class UnusableSampleError(CnsegError):
    """Nothing can be made of one sample. A batch goes on without it."""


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


class Tidier:
    """Tidies one table after another. Neighbours with the same rows share their `Probes`."""

    def __init__(self) -> None:
        self._last: tuple[ProbeTable, _Arrangement] | None = None

    def tidy(self, table: ProbeTable) -> list[Sample]:
        """The table's samples in genome order, with rows at one position averaged into one."""
        if self._last is None or not _same_rows(self._last[0], table):
            self._last = replace(table, values={}, weights=None), _arranged(table)
        arrangement, weights = self._last[1], table.weights or {}
        return [
            Sample(name, arrangement.probes, *arrangement.apply(values, weights.get(name)))
            for name, values in table.values.items()
        ]


def _same_rows(a: ProbeTable, b: ProbeTable) -> bool:
    if list(a.chromosomes) != list(b.chromosomes) or (a.gc is None) != (b.gc is None):
        return False
    pairs: list[Any] = [(a.start, b.start), (a.end, b.end), (a.chromosome, b.chromosome)]
    return all(np.array_equal(*pair) for pair in pairs) and (
        a.gc is None or b.gc is None or np.array_equal(a.gc, b.gc, equal_nan=True)
    )


def _arranged(table: ProbeTable) -> _Arrangement:
    names, ranks = _in_natural_order(tuple(table.chromosomes))
    codes, start, end = table.chromosome, table.start, table.end
    changes = codes[1:] != codes[:-1]
    offsets = np.concatenate(([0], changes.nonzero()[0] + 1, [len(codes)]))
    runs = ranks[codes[offsets[:-1]]]
    if (runs[1:] > runs[:-1]).all() and (changes | (start[1:] > start[:-1])).all():
        return _Arrangement(_probes(names, runs, offsets, start, end, table.gc))

    chromosome = ranks[codes]
    order = np.lexsort((start, chromosome))
    chromosome, start, end = chromosome[order], start[order], end[order]
    opens_probe = np.append(True, (chromosome[1:] != chromosome[:-1]) | (start[1:] != start[:-1]))
    firsts = None if opens_probe.all() else np.flatnonzero(opens_probe)
    gc = None if table.gc is None else table.gc[order]
    if firsts is not None:
        chromosome, start, end = chromosome[firsts], start[firsts], np.maximum.reduceat(end, firsts)
        gc = None if gc is None else _averaged(gc, None, firsts)[0]
    offsets = np.concatenate(([0], np.flatnonzero(np.diff(chromosome)) + 1, [len(start)]))
    probes = _probes(names, chromosome[offsets[:-1]], offsets, start, end, gc)
    return _Arrangement(probes, order, firsts)


def _probes(
    names: Sequence[str],
    ranks: NDArray[Any],
    offsets: Indices,
    start: Indices,
    end: Indices,
    gc: Floats | None,
) -> Probes:
    chromosomes = tuple([names[rank] for rank in ranks.tolist()])
    return Probes(chromosomes, offsets, read_only(start), read_only(end), gc)


@lru_cache(maxsize=16)
def _in_natural_order(chromosomes: tuple[str, ...]) -> tuple[list[str], NDArray[np.int32]]:
    """The chromosomes, one spelling of each, and each given name's index into them."""
    spelling = {bare_name(name): name for name in sorted(chromosomes)}
    names = sorted(spelling.values(), key=lambda name: (natural_order(name), name))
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


def usable_probes(values: Floats, weights: Floats | None) -> Mask:
    usable = np.isfinite(values)
    if weights is not None:
        usable &= np.isfinite(weights) & (weights > 0)
    return usable


def to_profile(sample: Sample) -> Profile:
    """The sample without its masked probes."""
    probes, values, weights = sample.probes, sample.values, sample.weights
    usable = usable_probes(values, weights)
    count = np.count_nonzero(usable)
    if not count:
        raise UnusableSampleError(f"sample '{sample.name}' has no usable value")
    if count < len(values):
        probes, values = probes.select(usable), values[usable]
        weights = None if weights is None else weights[usable]
    if weights is not None:
        weights = weights / weights.max()  # so that their sum cannot overflow
        weights = None if weights.min() == 1 else read_only(_floored(weights / weights.mean()))
    return Profile(probes, read_only(values.astype(np.float64, copy=False)), weights)


def _floored(weights: Floats) -> Floats:
    """A smaller weight would vanish in a running sum, and a kernel would divide by zero."""
    return np.maximum(weights, 1e-6)
