"""Tables for people: genes by samples, arm-level calls, and segments with their bands."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np

from cnseg.exports.bands import BandNames, read_arms
from cnseg.exports.columns import export_columns
from cnseg.exports.files import Request, Row, rounded, rows_of, write_sheet
from cnseg.exports.genes import read_genes
from cnseg.exports.regions import Regions
from cnseg.model.arrays import Calls, Columns, Indices
from cnseg.model.chromosomes import natural_order
from cnseg.model.segments import Fit

MIN_COVERED = 0.2
"""An arm with less of its length under segments, like an acrocentric's p, gets no call."""
_ARM_HEADER = ("sample", "chromosome", "arm", "covered", "gained", "lost", "log2", "call")
_SEGMENT_HEADER = ("sample", "chromosome", "start", "end", "probes", "log2", "level", "call")


def write_genes(request: Request) -> None:
    options = request.options
    assert options.genes
    genes = read_genes(options.genes)
    about = {"gene": genes.name, "chromosome": genes.chromosome}
    about |= {"start": genes.start, "end": genes.end}
    if options.cytobands:
        bands = BandNames(options.cytobands).of(about | {"standard": genes.standard})
        about["band"] = np.array(bands, dtype=object)

    # The table holds indices into one list of every segment's value, whose first is "no segment".
    values: list[Any] = [None]
    table = np.zeros((len(genes), request.count), np.int32)
    samples: list[str] = []
    for fit in request.fits:
        columns = export_columns(fit)
        gene, segment = _most_extreme(genes, columns, fit.calls)
        table[gene, len(samples)] = len(values) + segment
        values += map(rounded, columns["call" if options.values == "call" else "value"].tolist())
        samples.append(fit.name)
    cells = np.array(values, dtype=object)
    rows = ([*gene, *cells[row]] for gene, row in zip(rows_of(about, about), table, strict=True))
    write_sheet(request.stage(options.output), [*about, *samples], rows)


def _most_extreme(genes: Regions, columns: Columns, calls: Calls) -> tuple[Indices, Indices]:
    """The genes that meet a segment, and for each the one with the strongest call, then value."""
    gene, segment, _ = genes.overlaps(columns)
    order = np.lexsort((np.abs(columns["value"])[segment], np.abs(calls)[segment], gene))
    strongest = order[np.diff(gene[order], append=-1) != 0]
    return gene[strongest], segment[strongest]


def write_arms(request: Request) -> None:
    options = request.options
    assert options.cytobands
    arms = read_arms(options.cytobands)
    rows = chain.from_iterable(_arm_rows(fit, arms, options.arm_share) for fit in request.fits)
    write_sheet(request.stage(options.output), _ARM_HEADER, rows)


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
    for i in sorted(chromosomes, key=lambda i: (natural_order(chromosomes[i]), arms.name[i])):
        call = "gain" if gained[i] >= share else "loss" if lost[i] >= share else "neutral"
        numbers = [rounded(column[i]) for column in (covered, gained, lost, log2)]
        shown = call if covered[i] >= MIN_COVERED else None
        yield fit.name, chromosomes[i], arms.standard[i] + arms.name[i], *numbers, shown


def write_bands(request: Request) -> None:
    assert request.options.cytobands
    bands = BandNames(request.options.cytobands)

    def rows() -> Iterator[Row]:
        for columns in map(export_columns, request.fits):
            names = bands.of(columns)
            for row, name in zip(rows_of(columns, _SEGMENT_HEADER), names, strict=True):
                yield *map(rounded, row), name

    write_sheet(request.stage(request.options.output), (*_SEGMENT_HEADER, "band"), rows())
