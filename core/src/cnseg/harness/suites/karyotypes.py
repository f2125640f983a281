"""Tumours with the segment lengths, copy numbers and genome doubling of real ones."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import numpy as np
from pydantic import Field

from cnseg.harness.suites.layout import MAX_PROBES, Positive, Share, Span, draw
from cnseg.harness.suites.wavy import PLATFORMS, platform_errors
from cnseg.model.chromosomes import bare_name
from cnseg.plugin import Column, Floats, Probes, Replicate, Sample, Suite, UserPath, read_table

MEGABASES = (
    249,
    243,
    198,
    191,
    181,
    171,
    159,
    146,
    141,
    136,
    135,
    134,
    115,
    107,
    102,
    90,
    81,
    78,
    59,
    63,
    48,
    51,
)
"""The human autosomes."""
FOCAL = 3e6
SUBCLONE_CELLS = (0.3, 0.8)
_DECILES = np.linspace(0, 1, 11)

Karyotype = list[tuple[Floats, Floats]]
"""For each autosome, where its segments end and their total copies."""


class Genomes(NamedTuple):
    breakpoints: tuple[float, ...]
    """Deciles of a tumour's number."""
    broad: tuple[float, ...]
    focal: tuple[float, ...]
    """The shares of 0, 1, 2, ... copies, in segments longer and shorter than `FOCAL`."""


# Fitted to ASCAT's copy numbers for 1,500 tumours of The Cancer Genome Atlas.
DOUBLED_SHARE = 0.47
PURITIES = (0.2, 0.34, 0.42, 0.49, 0.55, 0.6, 0.66, 0.72, 0.76, 0.82, 1.0)
LOG10_LENGTHS = (4.5, 5.4, 5.8, 6.0, 6.3, 6.6, 6.9, 7.2, 7.4, 7.7, 8.2)
# fmt: off
UNDOUBLED = Genomes(
    (0, 3, 8, 13, 19, 26, 35, 45, 64, 92, 200),
    (0, 0.115, 0.795, 0.072, 0.012, 0.003, 0.001, 0.001),
    (0.05, 0.257, 0.196, 0.24, 0.084, 0.047, 0.031, 0.02, 0.014, 0.009, 0.008, 0.005, 0.041),
)
DOUBLED = Genomes(
    (0, 11, 24, 37, 51, 68, 85, 112, 136, 196, 350),
    (0, 0.013, 0.205, 0.244, 0.385, 0.065, 0.054, 0.014, 0.008),
    (0.027, 0.065, 0.141, 0.14, 0.153, 0.11, 0.099, 0.057, 0.041, 0.029, 0.022, 0.018, 0.098),
)
# fmt: on


class KaryotypesSuite(Suite):
    """Whole tumour genomes, doubled or not, with subclones. The median copy number is zero."""

    name: ClassVar[str] = "karyotypes"
    citation: ClassVar[str] = "Van Loo P et al. (2010). PNAS 107:16910-16915."
    default_replicates: ClassVar[int] = 40
    adds_facts: ClassVar[Mapping[str, Column]] = {
        "purity": Column("The share of tumour cells"),
        "ploidy": Column("Their mean copy number"),
    }

    table: UserPath | None = None
    """Tumours to draw from: `sample`, `chromosome`, `end`, `major`, `minor` and `purity`."""
    probes: int = Field(10_000, ge=1000, le=MAX_PROBES)
    """In the whole genome, about."""
    noise: Span[Positive] = (0.12, 0.25)
    """The range of a sample's noise, which is like that of a SNP array."""
    subclones: Share = 0.125
    """The share of altered segments that only some of the tumour's cells have."""

    @cached_property
    def _tumours(self) -> list[tuple[Karyotype, float]]:
        return read_karyotypes(self.table) if self.table else []

    def count(self, asked: int | None) -> int:
        _ = self._tumours  # a faulty table is refused before any work
        return super().count(asked)

    def simulate(self, index: int, rng: np.random.Generator) -> Replicate:
        tumours = self._tumours
        karyotype, purity = tumours[rng.integers(len(tumours))] if tumours else _drawn(rng)
        spacing = round(1e6 * sum(MEGABASES) / self.probes)
        probes = Probes.spaced([round(1e6 * size / spacing) for size in MEGABASES], spacing)
        starts = np.split(probes.start, probes.offsets[1:-1])
        held = [e[:-1].searchsorted(s) for (e, _), s in zip(karyotype, starts, strict=True)]
        clonal = np.concatenate([c[at] for (_, c), at in zip(karyotype, held, strict=True)])
        usual = max(round(float(np.median(clonal))), 1)
        parts = []
        for (_, copies), at in zip(karyotype, held, strict=True):
            is_subclonal, cells = (
                rng.random(len(copies)) < self.subclones,
                rng.uniform(*SUBCLONE_CELLS, len(copies)),
            )
            parts.append(np.where(is_subclonal, usual + cells * (copies - usual), copies)[at])
        copies, stroma = np.concatenate(parts), 2 * max(1 - purity, 0.02) / purity
        truth = np.log2((copies + stroma) / (usual + stroma))
        errors = platform_errors(rng, PLATFORMS["snp"], 1, len(truth))
        sample = Sample(f"s{index}", probes, truth + draw(rng, self.noise) * errors)
        strata = {"doubled": "yes" if copies.mean() > 2.7 else "no"}
        facts = {"purity": purity, "ploidy": copies.mean()}
        return Replicate([sample], [truth], strata, tolerance=5, facts=[facts])


def _drawn(rng: np.random.Generator) -> tuple[Karyotype, float]:
    kind = DOUBLED if rng.random() < DOUBLED_SHARE else UNDOUBLED
    total = round(np.interp(rng.random(), _DECILES, kind.breakpoints))
    # Breakpoints cluster on a few chromosomes.
    counts = rng.multinomial(total, rng.dirichlet(0.5 * np.array(MEGABASES) / np.mean(MEGABASES)))
    karyotype = []
    for size, count in zip(1e6 * np.array(MEGABASES), counts, strict=True):
        lengths = 10 ** np.interp(rng.random(count), _DECILES, LOG10_LENGTHS)
        lengths *= min(0.9 * size / max(lengths.sum(), 1), 1)
        lengths = rng.permutation(np.append(lengths, size - lengths.sum()))
        copies = [-1]
        for length in lengths:
            shares = np.array(kind.focal if length < FOCAL else kind.broad)
            shares *= np.arange(len(shares)) != copies[-1]
            copies.append(rng.choice(len(shares), p=shares / shares.sum()))
        karyotype.append((lengths.cumsum(), np.array(copies[1:], dtype=np.float64)))
    return karyotype, float(np.interp(rng.random(), _DECILES, PURITIES))


def read_karyotypes(path: Path) -> list[tuple[Karyotype, float]]:
    """An autosome without rows has two copies."""
    table = read_table(
        path, dict.fromkeys(("sample", "chromosome", "end", "major", "minor", "purity"), ())
    )
    ends, purities = table.integers("end"), table.numbers("purity")
    copies = (table.integers("major") + table.integers("minor")).astype(np.float64)
    for row in np.flatnonzero(~((purities > 0) & (purities <= 1)) | (copies < 0))[:1]:
        raise table.error(
            int(row), "a purity lies above 0 and up to 1, and copies are not negative"
        )
    samples, chromosomes = table.text("sample"), list(map(bare_name, table.text("chromosome")))
    rows: dict[str, dict[str, list[int]]] = {}
    for row in ends.argsort(kind="stable").tolist():
        rows.setdefault(samples[row], {}).setdefault(chromosomes[row], []).append(row)
    tumours: list[tuple[Any, float]] = []
    for _, own in sorted(rows.items()):
        found = [own.get(str(number + 1)) for number in range(len(MEGABASES))]
        if not any(found):
            raise table.error(
                next(iter(own.values()))[0], "this sample has none of the chromosomes 1 to 22"
            )
        karyotype = [
            (1.0 * ends[at], copies[at]) if at else (np.ones(1), np.full(1, 2.0)) for at in found
        ]
        tumours.append((karyotype, float(purities[next(iter(own.values()))[0]])))
    return tumours
