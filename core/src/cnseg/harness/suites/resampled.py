"""Profiles drawn from real measurements of known copy number."""

import re
from collections.abc import Mapping
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np

from cnseg.harness.suites.layout import TRUE_ALLELES, even_probes
from cnseg.harness.suites.tumour import NORMAL_COPIES
from cnseg.plugin import (
    BAF,
    GENOTYPE,
    CnsegError,
    Column,
    Field,
    Floats,
    Replicate,
    Sample,
    Suite,
    UserPath,
    read_table,
)

TOLERANCE = 5
_COPIES = re.compile(r"\(?\s*(\d{1,3})(?:\s*[,+;/]\s*(\d{1,3}))?\s*\)?")


class Pool(NamedTuple):
    """The probes of one region."""

    values: Floats
    tracks: dict[str, Floats]
    minor: float


Pools = dict[int, list[Pool]]
"""By total copies, each region that has so many."""


class ResampledSuite(Suite):
    """Random segments, filled with values from your own regions of known copy number."""

    name: ClassVar[str] = "resampled"
    citation: ClassVar[str] = (
        "Pierre-Jean M, Rigaill G, Neuvial P (2015). Briefings in Bioinformatics 16:600-615."
    )
    default_replicates: ClassVar[int] = 30
    adds_columns: ClassVar[Mapping[str, Column]] = TRUE_ALLELES

    pools: UserPath
    """A table: `region` (copies, as 3 or (1,2)), `c` (copy number) or `log2`, any `purity`.
    With `b` (allele frequency) and any `genotype`, the samples have alleles."""
    chromosomes: int = Field(4, ge=1, le=1000)
    """In each profile."""
    probes: int = Field(5000, ge=1)
    """On each chromosome."""
    breakpoints: int = Field(20, ge=0, le=100_000)
    """In each profile."""
    min_length: int = Field(10, ge=1)
    """Breakpoints fall on multiples of this many probes."""

    @cached_property
    def _by_purity(self) -> dict[str, Pools]:
        table = read_table(
            self.pools,
            {"region": ("copies", "state"), "value": ("log2", "c", "copynumber", "cn")},
            {"purity": ("cellularity",), BAF: ("b",), GENOTYPE: ()},
        )
        values = table.numbers("value")
        if table.header[table.index("value")].lower() == "value":
            raise CnsegError(f"{self.pools}: name the values `c` or `log2`, to give their scale")
        if "log" not in table.header[table.index("value")].lower():
            values = np.log2(np.where(values > 0, values, np.nan))
        purities = table.numbers("purity") if "purity" in table else np.ones(len(table))
        tracks = {name: table.numbers(name) for name in (BAF, GENOTYPE) if name in table}
        rows: dict[tuple[float, str], list[int]] = {}
        regions = table.text("region")
        for row in np.flatnonzero(np.isfinite(values + purities)).tolist():
            rows.setdefault((purities[row], regions[row]), []).append(row)
        found: dict[str, Pools] = {}
        for (purity, region), members in sorted(rows.items()):
            if not (copies := _COPIES.fullmatch(region)):
                raise table.error(members[0], f"'{region}' is not a copy number such as 3 or (1,2)")
            total = int(copies[1]) + int(copies[2] or 0)
            minor = min(int(copies[1]), int(copies[2])) if copies[2] else np.nan
            own = {name: track[members] for name, track in tracks.items() if BAF in tracks}
            pool = Pool(values[members], own, minor)
            found.setdefault(f"{purity:g}", {}).setdefault(total, []).append(pool)
        if not found or any(NORMAL_COPIES not in p or len(p) < 2 for p in found.values()):
            raise CnsegError(f"{self.pools}: each purity needs a pool of 2 copies, and another")
        return found

    @property
    def design_cells(self) -> int:
        return len(self._by_purity)

    def simulate(self, index: int, rng: np.random.Generator) -> Replicate:
        purity, pools = list(self._by_purity.items())[index % len(self._by_purity)]
        # Without alleles, one region for each total: two of equal copies differ by no true step.
        chosen = {total: regions[rng.integers(len(regions))] for total, regions in pools.items()}
        normal = chosen[NORMAL_COPIES].values.mean()
        states = list(chosen.items())
        if has_alleles := bool(chosen[NORMAL_COPIES].tracks):
            states = [(total, pool) for total, regions in pools.items() for pool in regions]

        probes = even_probes(self.chromosomes, self.probes)
        inside = np.arange(self.min_length, self.probes - self.min_length + 1, self.min_length)
        places = (probes.offsets[:-1, None] + inside).ravel()
        if len(places) < self.breakpoints:
            raise CnsegError(f"suite 'resampled': there is room for {len(places)} breakpoints")
        bounds = np.union1d(rng.choice(places, self.breakpoints, replace=False), probes.offsets)
        steps = rng.integers(1, len(states), len(bounds) - 1)
        state = ((rng.integers(len(states)) + steps.cumsum()) % len(states)).repeat(np.diff(bounds))
        values, truth, major, minor = np.empty((4, len(probes)))
        tracks = {name: np.empty(len(probes)) for name in chosen[NORMAL_COPIES].tracks}
        for number, (total, pool) in enumerate(states):
            here = state == number
            drawn = rng.choice(len(pool.values), here.sum())
            values[here] = pool.values[drawn] - normal
            truth[here] = chosen[total].values.mean() - normal
            major[here], minor[here] = total - pool.minor, pool.minor
            for name, track in tracks.items():
                track[here] = pool.tracks[name][drawn]
        sample = Sample(f"s{index}", probes, values, tracks=tracks)
        columns = [{"major": major, "minor": minor}] if has_alleles else []
        return Replicate([sample], [truth], {"purity": purity}, {}, TOLERANCE, columns)
