"""Tumours with the segment lengths, copy numbers and genome doubling of real ones."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np
from pydantic import Field

from cnseg.harness.suites.layout import MAX_PROBES, TRUE_ALLELES, Positive, Share, Span, draw
from cnseg.harness.suites.wavy import PLATFORMS, platform_errors
from cnseg.model.chromosomes import bare_name
from cnseg.plugin import (
    BAF,
    GENOTYPE,
    Column,
    Floats,
    Probes,
    Replicate,
    Sample,
    Suite,
    UserPath,
    read_table,
)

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
"""For each autosome, where its segments end, and rows of their total and minor copies.

A minor count is NaN where it is yet to be drawn.
"""
LOST_ALLELE = {False: (1, 1, 0.04, 0.08, 0.08), True: (1, 1, 0.75, 0.15, 0.08)}
"""By doubling, the chance that 0, 1, 2, ... copies are all of one allele."""
EVEN_SPLIT = 0.8
"""Otherwise, the chance that the alleles are as near even as they can be."""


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
    adds_columns: ClassVar[Mapping[str, Column]] = {
        **TRUE_ALLELES,
        "cell_fraction": Column("The share of the tumour's cells that have those copies"),
    }

    table: UserPath | None = None
    """Tumours to draw from: `sample`, `chromosome`, `end`, `major`, `minor` and `purity`."""
    probes: int = Field(10_000, ge=1000, le=MAX_PROBES)
    """In the whole genome, about."""
    noise: Span[Positive] = (0.12, 0.25)
    """The range of a sample's noise, which is like that of a SNP array."""
    subclones: Share = 0.125
    """The share of altered segments that only some of the tumour's cells have."""
    alleles: Literal["genotyped", "unknown", "none"] = "genotyped"
    """Whether samples have allele frequencies, and with them the person's genotypes."""
    heterozygous: Share = 0.3
    """The share of probes at which the person has both alleles."""
    depth: Span[Positive] = (50, 150)
    """The range of a sample's reads at a site, which give the frequencies their noise."""
    compression: float = Field(1.0, ge=0.1, le=2)
    """What the platform multiplies log ratios by."""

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
        of_alleles = rng.spawn(1)[0]  # so that the ratios are the same with alleles and without
        firsts = np.cumsum([0, *(len(ends) for ends, _ in karyotype)])
        owner = np.concatenate([at + first for at, first in zip(held, firsts, strict=False)])
        total, minor = np.concatenate([copies for _, copies in karyotype], axis=1)
        usual = max(round(float(np.median(total[owner]))), 1)
        minor = np.where(np.isnan(minor), _drawn_minor(total, usual > 2, of_alleles), minor)
        cells = np.concatenate([self._cell_fractions(len(ends), rng) for ends, _ in karyotype])
        cells[(total == usual) & (minor == usual // 2)] = 1

        copies, stroma = (
            (usual + cells * (total - usual))[owner],
            2 * max(1 - purity, 0.02) / purity,
        )
        truth = self.compression * np.log2((copies + stroma) / (usual + stroma))
        errors = platform_errors(rng, PLATFORMS["snp"], 1, len(truth))
        sample = Sample(f"s{index}", probes, truth + draw(rng, self.noise) * errors)
        strata = {"doubled": "yes" if copies.mean() > 2.7 else "no"}
        facts = {"purity": purity, "ploidy": copies.mean()}
        replicate = Replicate([sample], [truth], strata, tolerance=5, facts=[facts])
        if self.alleles == "none":
            return replicate
        lesser = (usual // 2 + cells * (minor - usual // 2))[owner]
        tracks = self._allele_tracks((lesser + stroma / 2) / (copies + stroma), of_alleles)
        columns = {"major": total - minor, "minor": minor, "cell_fraction": cells}
        return replace(
            replicate,
            samples=[replace(sample, tracks=tracks)],
            columns=[{key: own[owner] for key, own in columns.items()}],
        )

    def _cell_fractions(self, count: int, rng: np.random.Generator) -> Floats:
        return np.where(rng.random(count) < self.subclones, rng.uniform(*SUBCLONE_CELLS, count), 1)

    def _allele_tracks(self, lesser: Floats, rng: np.random.Generator) -> dict[str, Floats]:
        """`lesser` is the share of the DNA that is of the minor allele."""
        is_het, b_is_major = rng.random((2, len(lesser))) < [[self.heterozygous], [0.5]]
        share = np.where(is_het, lesser, 0)
        depth = max(round(draw(rng, self.depth)), 1)
        tracks = {BAF: rng.binomial(depth, np.where(b_is_major, 1 - share, share)) / depth}
        if self.alleles == "genotyped":
            tracks[GENOTYPE] = np.where(is_het, 0.5, b_is_major)
        return tracks


def _drawn_minor(total: Floats, doubled: bool, rng: np.random.Generator) -> Floats:
    chances = np.array(LOST_ALLELE[doubled])
    lost = rng.random(len(total)) < chances[total.astype(int).clip(max=len(chances) - 1)]
    uneven = np.maximum(total // 2 - (rng.random(len(total)) > EVEN_SPLIT), 1)
    return np.where(lost, 0, uneven)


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
        karyotype.append((lengths.cumsum(), np.array([copies[1:], np.full(len(lengths), np.nan)])))
    return karyotype, float(np.interp(rng.random(), _DECILES, PURITIES))


def read_karyotypes(path: Path) -> list[tuple[Karyotype, float]]:
    """An autosome without rows has two copies."""
    table = read_table(
        path, dict.fromkeys(("sample", "chromosome", "end", "major", "minor", "purity"), ())
    )
    ends, purities = table.integers("end"), table.numbers("purity")
    alleles = np.array([table.integers("major"), table.integers("minor")], np.float64)
    copies = np.array([alleles.sum(axis=0), alleles.min(axis=0)])
    for row in np.flatnonzero(~((purities > 0) & (purities <= 1)) | (copies[1] < 0))[:1]:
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
            (1.0 * ends[at], copies[:, at]) if at else (np.ones(1), np.array([[2.0], [1.0]]))
            for at in found
        ]
        tumours.append((karyotype, float(purities[next(iter(own.values()))[0]])))
    return tumours
