"""One set of probes for samples that need not share theirs."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from cnseg.model.arrays import Floats, Indices
from cnseg.model.chromosomes import in_genome_order
from cnseg.model.errors import CnsegError
from cnseg.model.samples import Probes, Profile

MOST_PROBES_FOR_EACH_MEASURED = 20
"""Samples whose joint probes outnumber the largest sample's by more have too little in common."""

_POSITION_BITS = 42


class ProbeKeys:
    """A number for each probe, equal where chromosome and start are, however spelled."""

    def __init__(self) -> None:
        self._codes: dict[str, int] = {}
        self._spellings: dict[str, int] = {}

    def __call__(self, probes: Probes) -> Indices:
        # A spelling keeps its code: 23 stays X in a sample that has lost all of 22.
        for spelled, name in zip(probes.chromosomes, probes.standard_names, strict=True):
            if spelled not in self._spellings:
                self._spellings[spelled] = self._codes.setdefault(name, len(self._codes))
        codes = [self._spellings[spelled] for spelled in probes.chromosomes]
        return (np.array(codes) << _POSITION_BITS).repeat(np.diff(probes.offsets)) + probes.start

    def probes(self, keys: Indices, ends: Indices) -> tuple[Probes, Indices]:
        """The probes of increasing `keys` in genome order, and each key's index among them."""
        in_order = [self._codes[name] for name in in_genome_order(self._codes)]
        codes, starts = np.divmod(keys, 2**_POSITION_BITS)
        order = np.argsort(in_order)[codes].argsort(kind="stable")
        offsets = np.append(0, np.bincount(codes)[in_order].cumsum())
        first_spelling = {code: spelled for spelled, code in reversed(self._spellings.items())}
        names = tuple(first_spelling[code] for code in in_order)
        return Probes(names, offsets, starts[order], ends[order]), order.argsort()


@dataclass(frozen=True, eq=False)
class ProbeGrid:
    probes: Probes
    """Every probe that any sample has."""
    _key_of: ProbeKeys
    _keys: Indices
    _columns: Indices

    @classmethod
    def covering(cls, probe_sets: Iterable[Probes], must_share: bool = True) -> "ProbeGrid":
        key_of, previous, largest = ProbeKeys(), None, 0
        keys = ends = np.zeros(0, dtype=np.int64)
        for probes in probe_sets:
            if probes is previous:
                continue
            previous, largest = probes, max(largest, len(probes))
            keys, ends = np.append(keys, key_of(probes)), np.append(ends, probes.end)
            order = keys.argsort(kind="stable")  # which merges sorted runs in linear time
            first = order[np.diff(keys[order], prepend=-1) > 0]
            keys, ends = keys[first], ends[first]
            if must_share and len(keys) > MOST_PROBES_FOR_EACH_MEASURED * largest:
                raise CnsegError(
                    f"the samples share too few probes to compare: they have over {len(keys):,} "
                    f"positions between them, but at most {largest:,} each"
                )
        probes, columns = key_of.probes(keys, ends)
        return cls(probes, key_of, keys, columns)

    def columns(self, probes: Probes) -> Indices | slice:
        """Where some of the covered probes lie among all."""
        whole_chromosomes = tuple(dict.fromkeys(probes.chromosomes))
        if len(probes) == len(self.probes) and whole_chromosomes == self.probes.chromosomes:
            return slice(None)
        return self._columns[self._keys.searchsorted(self._key_of(probes))]

    def matrix(self, rows: Iterable[tuple[Probes, Floats]], count: int) -> Floats:
        """Samples × probes, from each sample's values on its own probes; NaN for the others."""
        values = np.full((count, len(self.probes)), np.nan)
        for row, (probes, given) in enumerate(rows):
            values[row, self.columns(probes)] = given
        return values


def side_by_side(profiles: Iterable[Profile], dtype: type = np.float64) -> tuple[Probes, Any]:
    """Every probe that any profile has, and a row of values for each, with NaN for the others.

    It goes through them once, and keeps nothing of a profile but that row.
    """
    grid, last, at = None, None, np.zeros(0, dtype=np.int64)
    rows: deque[tuple[Probes, Any]] = deque()
    for profile in profiles:
        if profile.probes is not last:
            last = profile.probes
            if grid is None or (at := find_probes(last, grid.probes)).min() < 0:
                grid = ProbeGrid.covering([grid.probes, last] if grid else [last])
                at = find_probes(last, grid.probes)
        assert grid
        row: Any = np.full(len(grid.probes), np.nan, dtype)
        rows.append((grid.probes, row))
        row[at] = profile.values
    if grid is None:
        raise CnsegError("there is no sample to learn from")
    values: Any = np.empty((len(rows), len(grid.probes)), dtype)
    for own in values:
        probes, row = rows.popleft()
        own[:] = np.nan
        own[grid.columns(probes)] = row
    return grid.probes, values


def find_probes(wanted: Probes, among: Probes) -> Indices:
    """For each wanted probe, the index of the one at its chromosome and start, or -1."""
    key_of = ProbeKeys()
    theirs, ours = key_of(among), key_of(wanted)
    at = theirs.searchsorted(ours).clip(max=len(theirs) - 1)
    return np.where(theirs[at] == ours, at, -1)
