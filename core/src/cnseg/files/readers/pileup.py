"""FACETS' snp-pileup: the reads of each allele in a normal, and then in one or more tumours."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import ClassVar

import numpy as np

from cnseg.model.arrays import Floats, Indices, median
from cnseg.model.samples import ALLELE_DEPTH, BAF, NORMAL_BAF
from cnseg.plugin.reading import Reader
from cnseg.tables.assembly import probe_tables, table_grid
from cnseg.tables.column_roles import Layout, named_roles
from cnseg.tables.probe_table import ProbeTable, ReadOptions
from cnseg.tables.source import Source
from cnseg.tables.text import key

FEWEST_NORMAL_READS = 15
FRAGMENT = 250
"""In bases. Sites closer than this share their reads, so only one of them is kept."""
LEAST_MINOR = 0.3
OVERDISPERSION = 0.01
"""The variance of a ratio's natural logarithm that no depth removes."""
_COUNTS = re.compile(r"file(\d+)[ra]")


class PileupReader(Reader):
    """snp-pileup's allele counts, as each tumour's ratios and alleles against the first file."""

    name: ClassVar[str] = "snp-pileup"

    def recognises(self, source: Source) -> bool:
        head = source.head.lower()
        return "file1r" in head and "file1a" in head

    def read(self, source: Source, options: ReadOptions) -> Iterable[ProbeTable]:
        table, (normal, *tumours) = read_pileup(source, options)
        if not tumours:
            raise source.error(
                "it has the reads of one sample, and ratios need a normal's before them. To add "
                "its alleles to a file of ratios, give it with --baf"
            )
        rows = _independent_sites(table, *normal)
        if not len(rows):
            raise source.error(f"its normal has under {FEWEST_NORMAL_READS} reads at every site")
        of_normal, normal_baf = (own[rows] for own in normal)
        values, weights, tracks = {}, {}, {}
        for number, (all_reads, baf) in enumerate(tumours, 2):
            name = source.stem if len(tumours) == 1 else f"{source.stem}.File{number}"
            reads = all_reads[rows]
            ratios = np.log2((reads + 0.5) / (of_normal + 0.5))
            level = median(ratios[np.isfinite(ratios)])
            values[name] = ratios - level
            weights[name] = 1 / (OVERDISPERSION + (1 + 2**-level) / of_normal)
            tracks[name] = {BAF: baf[rows], ALLELE_DEPTH: reads, NORMAL_BAF: normal_baf}
        places = table.chromosome[rows], table.start[rows], table.end[rows]
        return [ProbeTable(table.chromosomes, *places, values, weights, None, "log2", tracks)]


def read_pileup(
    source: Source, options: ReadOptions
) -> tuple[ProbeTable, list[tuple[Floats, Floats]]]:
    """The sites, and each file's reads and frequency of the other allele."""
    grid = table_grid(source, options)
    roles = named_roles(grid.header, options)
    columns = {i: key(name) for i, name in enumerate(grid.header) if _COUNTS.fullmatch(key(name))}
    (table,) = probe_tables(grid, Layout({k: roles[k] for k in ("chromosome", "start")}, columns))
    files = []
    for number in range(1, max((len(columns) + 1) // 2, 1) + 1):
        if not (pair := {f"file{number}r", f"file{number}a"}) <= table.values.keys():
            raise source.error(f"it lacks one of the columns File{number}R and File{number}A")
        other, reference = (table.values[name] for name in sorted(pair))
        files.append(frequencies(reference, other, source))
    return replace(table, values={}), files


def frequencies(reference: Floats, other: Floats, source: Source) -> tuple[Floats, Floats]:
    """Each site's reads, and the share of them that have the other allele."""
    if (reference < 0).any() or (other < 0).any():
        raise source.error("a count of reads is negative")
    reads = reference + other
    if (np.floor(reads) < reads).any():
        raise source.error("a count of reads is no whole number; remove any thousands separators")
    return reads, other / np.where(reads > 0, reads, np.nan)


def _independent_sites(table: ProbeTable, reads: Floats, baf: Floats) -> Indices:
    """In each fragment's length, the deepest site that is heterozygous, or else the deepest."""
    rows = np.flatnonzero(reads >= FEWEST_NORMAL_READS)
    window = table.start[rows] // FRAGMENT * len(table.chromosomes) + table.chromosome[rows]
    homozygous = np.abs(baf[rows] - 0.5) > 0.5 - LEAST_MINOR
    order = np.lexsort((table.start[rows], -reads[rows], homozygous, window))
    return np.sort(rows[order[np.diff(window[order], prepend=-1) != 0]])
