"""Splitting chromosomes into arms, so that no segment bridges a centromere."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from cnseg.model.arrays import Indices, median
from cnseg.model.errors import CnsegError
from cnseg.model.probe_grid import ProbeGrid
from cnseg.model.samples import Probes

LEAST_CENTROMERE = 5_000_000
LEAST_SPACINGS = 100
"""Unasked, we split only at a gap that is both this long and this many median probe spacings."""

BEYOND_ANY_BUILD, LEAST_REACH = 1.15, 0.002
"""As shares of a chromosome's length. Human builds differ by up to a tenth."""

_known: "WeakKeyDictionary[Probes, tuple[Arms, Probes | None]]" = WeakKeyDictionary()
"""The last answer for each set of probes; None, so as not to keep them alive, for no split."""


@dataclass(frozen=True)
class Arms:
    q_arms: Mapping[str, tuple[int, int]] | None = None
    """Where each long arm begins and ends, by standard chromosome name."""
    gap: int | None = None
    """Split at every gap of at least this length; with 0, at none."""

    def split(self, probes: Probes) -> Probes:
        """The same probes, with a chromosome's name repeated for each of its parts."""
        arms, split = _known.get(probes, (None, None))
        if arms != self:
            split = _cut(probes, self._cuts(probes))
            _known[probes] = self, split
        return probes if split is None else split

    def _cuts(self, probes: Probes) -> list[int]:
        if self.q_arms is None and self.gap is None:
            return _widest_gaps(probes) + _between_tips(probes)
        cuts = [] if self.q_arms is None else _centromeres(probes, self.q_arms)
        if self.gap:
            cuts += (np.flatnonzero(_gaps(probes) >= self.gap) + 1).tolist()
        return cuts + _between_tips(probes)


def split_like(grid: ProbeGrid, split: Iterable[Probes]) -> Probes:
    """The grid's probes, with the fewest cuts that part the arms of each of these."""
    spans = set[tuple[int, int]]()
    for probes in split:
        columns, opens = np.arange(len(grid.probes))[grid.columns(probes)], probes.offsets[1:-1]
        spans.update(zip(columns[opens].tolist(), columns[opens - 1].tolist(), strict=True))
    cuts = [0]
    for first, before in sorted(spans):
        if cuts[-1] <= before:
            cuts.append(first)
    return _cut(grid.probes, cuts) or grid.probes


def _gaps(probes: Probes) -> Indices:
    """From each probe's end to the next one's start, and 0 between chromosomes."""
    gaps = probes.start[1:] - probes.end[:-1]
    gaps[probes.offsets[1:-1] - 1] = 0
    return gaps


def _widest_gaps(probes: Probes) -> list[int]:
    gaps = _gaps(probes)
    if gaps.max(initial=0) < LEAST_CENTROMERE:
        return []
    spacing = median((probes.start[1:] - probes.start[:-1]).astype(np.float64))
    wide = np.flatnonzero(gaps >= max(LEAST_CENTROMERE, LEAST_SPACINGS * spacing))
    wide = wide[gaps[wide].argsort(kind="stable")]
    widest = dict(zip(probes.chromosome_of(wide).tolist(), (wide + 1).tolist(), strict=True))
    return list(widest.values())


def _between_tips(probes: Probes) -> list[int]:
    """Illumina's XY is the few stretches of X that Y has too, and nothing between them."""
    if "XY" not in probes.standard_names:
        return []
    wide = np.flatnonzero(_gaps(probes) >= LEAST_CENTROMERE) + 1
    return wide[probes.chromosome_of(wide) == probes.standard_names.index("XY")].tolist()


def _centromeres(probes: Probes, q_arms: Mapping[str, tuple[int, int]]) -> list[int]:
    cuts = [
        int(first + probes.start[first:stop].searchsorted(q_arms[name][0]))
        for name, first, stop in zip(probes.standard_names, probes.offsets, probes.offsets[1:])  # noqa: B905
        if name in q_arms
    ]
    if not cuts:
        raise CnsegError(
            f"the cytobands give a q arm for none of the chromosomes, such as "
            f"'{probes.chromosomes[0]}'; are they of this genome?"
        )
    _check_lengths(probes, {name: end for name, (_, end) in q_arms.items()})
    return cuts


def _check_lengths(probes: Probes, lengths: Mapping[str, int]) -> None:
    lasts = zip(probes.standard_names, probes.start[probes.offsets[1:] - 1].tolist(), strict=True)
    reach = {(name, last): last / lengths[name] for name, last in lasts if name in lengths}
    (name, last), most = max(reach.items(), key=lambda pair: pair[1])
    if most > BEYOND_ANY_BUILD or (most < LEAST_REACH and len(reach) > 2):
        raise CnsegError(
            f"the cytobands end chromosome {name} at {lengths[name]:,}, but the last probe there "
            f"is at {last:,}. They are of another genome, or the positions need --position-unit"
        )


def _cut(probes: Probes, cuts: list[int]) -> Probes | None:
    if not cuts:
        return None
    offsets = np.array(sorted({*probes.offsets.tolist(), *cuts}), dtype=np.int64)
    names = tuple(probes.chromosome_names(offsets[:-1]))
    return replace(probes, chromosomes=names, offsets=offsets)
