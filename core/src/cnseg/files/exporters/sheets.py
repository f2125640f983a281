"""Tables for people: genes by samples, arm-level calls, and segments with their bands."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from cnseg.files.band_names import BandNames, read_arms
from cnseg.files.exporters.coordinates import export_columns
from cnseg.files.exporters.rows import Row, rounded, rows_of, write_sheet
from cnseg.files.gene_files import genes_of_track, read_genes
from cnseg.files.regions import Regions
from cnseg.model.chromosomes import genome_order
from cnseg.model.columns import as_declared
from cnseg.model.samples import GENE
from cnseg.model.segment_table import IMPORTED_COLUMNS
from cnseg.plugin import Calls, CnsegError, Columns, Exporter, Fit, Indices, Output, UserPath

MIN_COVERED = 0.2
"""An arm with less of its length under segments, like an acrocentric's p, gets no call."""
_ARM_HEADER = ("sample", "chromosome", "arm", "covered", "gained", "lost", "log2", "call")
_SEGMENT_HEADER = ("sample", "chromosome", "start", "end", "probes", "log2", "level", "call")


class GenesExporter(Exporter):
    """A table of genes by samples."""

    name: ClassVar[str] = "genes"
    packs_as: ClassVar[Sequence[str]] = (".xlsx",)
    uses_tracks: ClassVar[Sequence[str]] = (GENE,)

    genes: UserPath | None = None
    """A BED, GTF or refFlat file; by default, the genes that the bins name."""
    cytobands: UserPath | None = None
    """A cytoband file, as UCSC gives it, to name each gene's band."""
    values: Literal["log2", "call", "copies", "major", "minor"] = "log2"
    """What the table holds."""

    def export(self, fits: Iterable[Fit], output: Output) -> None:
        first = next(fits := iter(fits))
        genes = genes_for(first, read_genes(self.genes) if self.genes else None)
        key = {"log2": "value", "copies": "copy_number"}.get(self.values, self.values)
        about = {"gene": genes.name, "chromosome": genes.chromosome}
        about |= {"start": genes.start, "end": genes.end}
        if self.cytobands:
            bands = BandNames(self.cytobands).of(about | {"standard": genes.standard})
            about["band"] = np.array(bands, dtype=object)

        # The table indexes one list of every segment's value, whose first is "no segment".
        values: list[Any] = [None]
        table = np.zeros((len(genes), output.samples), np.int32)
        samples: list[str] = []
        for fit in chain([first], fits):
            columns = export_columns(fit)
            gene, segment = most_extreme(genes, columns, fit.calls)
            table[gene, len(samples)] = len(values) + segment
            shown = as_declared(
                {key: columns.get(key, np.full(len(fit.calls), np.nan))}, IMPORTED_COLUMNS
            )
            values += map(rounded, shown[key].tolist())
            samples.append(fit.name)
        if values.count(None) == len(values):
            raise CnsegError(
                f"no sample has {self.values}: that takes a tumour's purity and ploidy, and for "
                "major and minor its allele frequencies"
            )
        cells = np.array(values, dtype=object)
        rows = (
            [*gene, *cells[row]] for gene, row in zip(rows_of(about, about), table, strict=True)
        )
        write_sheet(output.file(), [*about, *samples], rows)


def genes_for(fit: Fit, given: Regions | None) -> Regions:
    if not (genes := given or genes_of_track(fit.profile)):
        raise CnsegError(f"the probes of '{fit.name}' name no gene, so it needs --genes FILE")
    return genes


def most_extreme(genes: Regions, columns: Columns, calls: Calls) -> tuple[Indices, Indices]:
    """The genes that meet a segment, and for each the one with the strongest call, then value."""
    gene, segment, _ = genes.nearest(columns)
    order = np.lexsort((np.abs(columns["value"])[segment], np.abs(calls)[segment], gene))
    strongest = order[np.diff(gene[order], append=-1) != 0]
    return gene[strongest], segment[strongest]


class ArmsExporter(Exporter):
    """A table of arm-level calls."""

    name: ClassVar[str] = "arms"
    packs_as: ClassVar[Sequence[str]] = (".xlsx",)

    cytobands: UserPath
    """A cytoband file, as UCSC gives it."""
    arm_share: float = Field(0.8, gt=0.5, le=1)
    """How much of an arm's measured length must be gained, or lost, for a call."""

    def export(self, fits: Iterable[Fit], output: Output) -> None:
        arms = read_arms(self.cytobands)
        rows = chain.from_iterable(_arm_rows(fit, arms, self.arm_share) for fit in fits)
        write_sheet(output.file(), _ARM_HEADER, rows)


def _arm_rows(fit: Fit, arms: Regions, share: float) -> Iterator[Row]:
    columns = export_columns(fit)
    arm, segment, length = arms.overlaps(columns)
    measured = np.bincount(arm, length, len(arms))
    gained, lost, log2 = (
        np.bincount(arm, length * per_segment[segment], len(arms)) / np.maximum(measured, 1)
        for per_segment in (fit.calls > 0, fit.calls < 0, columns["value"])
    )
    covered = measured / (arms.end - arms.start + 1)
    chromosomes = dict(zip(arm.tolist(), columns["chromosome"][segment], strict=True))
    order = genome_order(chromosomes.values())
    for i in sorted(chromosomes, key=lambda i: (order[chromosomes[i]], arms.name[i])):
        call = "gain" if gained[i] >= share else "loss" if lost[i] >= share else "neutral"
        numbers = [rounded(column[i]) for column in (covered, gained, lost, log2)]
        shown = call if covered[i] >= MIN_COVERED else None
        yield fit.name, chromosomes[i], arms.standard[i] + arms.name[i], *numbers, shown


class BandsExporter(Exporter):
    """A table of segments with their band names."""

    name: ClassVar[str] = "bands"
    packs_as: ClassVar[Sequence[str]] = (".xlsx",)

    cytobands: UserPath
    """A cytoband file, as UCSC gives it."""

    def export(self, fits: Iterable[Fit], output: Output) -> None:
        bands = BandNames(self.cytobands)

        def rows() -> Iterator[Row]:
            for columns in map(export_columns, fits):
                names = bands.of(columns)
                for row, name in zip(rows_of(columns, _SEGMENT_HEADER), names, strict=True):
                    yield *map(rounded, row), name

        write_sheet(output.file(), (*_SEGMENT_HEADER, "band"), rows())
