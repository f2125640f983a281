"""Genes from a BED, GTF or refFlat file, or from bins. A gene's parts are joined into its span."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cnseg.files.regions import Regions
from cnseg.model.chromosomes import genome_order
from cnseg.model.samples import GENE, Profile, Sample
from cnseg.plugin import Source, read_table
from cnseg.tables.opening import sources
from cnseg.tables.text import CHROMOSOME, END, MAX_POSITION, START, rows

MAX_INTRON = 2_000_000
"""Rows of one name that lie further apart are two copies of the gene."""

_NAME = ("genename", "genesymbol", "symbol", "hugosymbol", "gene", "name2", "name", "geneid")
_NO_GENE = ("", "-", ".", "antitarget", "background", "cgh")
_GTF_COLUMNS = 9
_BED_COLUMNS = ("chromosome", "start", "end", "name")
_FLAT_COLUMNS = ("name", "transcript", "chromosome", "strand", "start", "end")
_FLAT_ROW = re.compile(r'^(?:[^\t,; \n]+[\t,; ]){3}"?[+-]"?[\t,; ]"?\d', re.MULTILINE)
"""UCSC's refFlat has the strand where a BED file has the name."""
_BED_ROW = re.compile(r'^[^\t,; \n]+[\t,; ]"?\d+"?[\t,; ]"?\d+"?[\t,; ]', re.MULTILINE)
_GTF_ID, _GTF_NAME = (
    re.compile(rf'(?:^|;)\s*{key}[ =]+"?([^";]+)') for key in ("gene_id", "gene_name")
)


class Part(NamedTuple):
    chromosome: str
    identity: str
    start: int
    end: int
    name: str


def read_genes(path: Path) -> Regions:
    source = next(sources(path))
    # A title or track line may come first.
    first = [cells for _, cells in islice(rows(source, "\t", quoted=False), 10)]
    if any(map(_is_gtf, first)):
        genes = _joined(_gtf_parts(source))
    else:
        is_flat = _FLAT_ROW.search(source.head) and not _BED_ROW.search(source.head)
        genes = _joined(_table_parts(path, _FLAT_COLUMNS if is_flat else _BED_COLUMNS))
    if not genes:
        raise source.error("no row has a gene_id, as the rows of a GTF file do")
    return _in_order(path, genes)


def genes_of_track(profile: Profile | Sample) -> Regions | None:
    track, probes = profile.tracks.get(GENE), profile.probes
    if track is None or track.dtype != object:
        return None
    firsts = np.union1d(np.flatnonzero(track[1:] != track[:-1]) + 1, probes.offsets[:-1])
    places = probes.start[firsts].tolist(), np.maximum.reduceat(probes.end, firsts).tolist()
    runs = zip(probes.chromosome_names(firsts), *places, track[firsts], strict=True)
    parts = [Part(c, name, a, b, name) for c, a, b, cell in runs for name in names_in(cell)]
    return _in_order("the bins' genes", _joined(parts)) if parts else None


def names_in(cell: str) -> list[str]:
    """Without CNVkit's words for a bin of no gene."""
    return [name for name in map(str.strip, cell.split(",")) if name.lower() not in _NO_GENE]


def _in_order(path: Path | str, genes: list[Part]) -> Regions:
    order = genome_order(gene.chromosome for gene in genes)
    genes.sort(key=lambda gene: (order[gene.chromosome], gene.start, gene.end, gene.name))
    return Regions.of(path, ((g.name, g.chromosome, g.start, g.end) for g in genes))


def _is_gtf(cells: list[str]) -> bool:
    return (
        len(cells) >= _GTF_COLUMNS
        and cells[3].isdecimal()
        and cells[4].isdecimal()
        and cells[7] in (".", "0", "1", "2")
        and not cells[1].isdecimal()
    )


def _gtf_parts(source: Source) -> Iterator[Part]:
    for line, cells in rows(source, "\t", quoted=False):
        if len(cells) < _GTF_COLUMNS and cells[0].startswith(("track", "browser")):
            continue
        if not (_is_gtf(cells) and len(cells[3] + cells[4]) < 30):
            raise source.error("this is not a row of a GTF file", line)
        start, end = int(cells[3]), int(cells[4])
        if not start <= end < MAX_POSITION:
            raise source.error(f"{start} to {end} cannot be a feature's span", line)
        if identity := _GTF_ID.search(cells[8]):
            name = _GTF_NAME.search(cells[8]) or identity
            yield Part(cells[0], identity[1], start, end, name[1])


def _table_parts(path: Path, without_header: tuple[str, ...]) -> Iterator[Part]:
    required = {"chromosome": CHROMOSOME, "start": (*START, "txstart"), "end": (*END, "txend")}
    table = read_table(path, required, {"name": _NAME}, without_header)
    starts, ends = table.integers("start"), table.integers("end")
    for row in np.flatnonzero((ends < starts) | (starts < 0)):
        raise table.error(int(row), f"{starts[row]} to {ends[row]} cannot be a gene's span")
    names = table.text("name") if "name" in table else [""] * len(table)
    spans = table.text("chromosome"), (starts + 1).tolist(), ends.tolist(), names
    for chromosome, start, end, name in zip(*spans, strict=True):
        name = f"{chromosome}:{start}-{end}" if name in ("", ".", "-") else name
        yield Part(chromosome, name, start, max(start, end), name)


def _joined(parts: Iterable[Part]) -> list[Part]:
    # Joining neighbours in the file first keeps a GTF's millions of rows out of memory.
    return list(_join_neighbours(sorted(_join_neighbours(parts))))


def _join_neighbours(parts: Iterable[Part]) -> Iterator[Part]:
    gene = None
    for part in parts:
        if gene and gene[:2] == part[:2] and _gap(gene, part) <= MAX_INTRON:
            if part.start < gene.start or part.end > gene.end:
                gene = gene._replace(start=min(gene.start, part.start), end=max(gene.end, part.end))
            continue
        if gene:
            yield gene
        gene = part
    if gene:
        yield gene


def _gap(one: Part, other: Part) -> int:
    return max(one.start, other.start) - min(one.end, other.end)
