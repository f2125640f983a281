"""BED and CNVkit's `.cns`, both 0-based and half-open."""

import re
from collections.abc import Callable
from pathlib import Path

import numpy as np

from cnseg.errors import CnsegError
from cnseg.exports.bands import BandNames
from cnseg.exports.columns import export_columns, merged_columns, total_copies
from cnseg.exports.files import Request, Row, rows_of, write_lines
from cnseg.exports.genes import read_genes
from cnseg.model.chromosomes import natural_order
from cnseg.results.tables import write_table

# What some file system bans, what would hide a file or read as an option, and our own two marks.
_UNSAFE_IN_FILE_NAME = re.compile(r'[\x00-\x1f/\\:*?"<>|%~]|^[.-]')


def write_bed(request: Request) -> None:
    """BED6 with the sample as the name, then call, log2, probes and any bands; sorted."""
    cytobands = request.options.cytobands
    bands = BandNames(cytobands) if cytobands else None
    keys = ["chromosome", "start0", "end0", "sample", "score", "strand", "call", "log2", "probes"]
    by_chromosome: dict[str, list[Row]] = {}
    for _, columns in merged_columns(request.fits):
        count = len(columns["start"])
        columns |= {"score": np.zeros(count, int), "strand": np.full(count, ".")}
        if bands:
            columns["band"] = np.array([name or "." for name in bands.of(columns)])
        for row in rows_of(columns, [*keys, "band"] if bands else keys):
            by_chromosome.setdefault(row[0], []).append(row)
    rows = (
        row
        for name in sorted(by_chromosome, key=natural_order)
        for row in sorted(by_chromosome[name], key=lambda row: (row[1], row[2]))
    )
    write_lines(request.stage(request.options.output), rows)


def write_cns(request: Request) -> None:
    """A file for each sample, since the format has no column for it."""
    path_for = _cns_paths(request)
    genes = read_genes(request.options.genes) if request.options.genes else None
    for fit in request.fits:
        columns = export_columns(fit)
        within = genes.names_within(columns) if genes else [[]] * len(fit.segments)
        table = {
            "chromosome": columns["chromosome"],
            "start": columns["start0"],
            "end": columns["end0"],
            "gene": [",".join(dict.fromkeys(names)) or "-" for names in within],
            "log2": columns["value"],
            "probes": columns["probes"],
            "weight": np.add.reduceat(fit.profile.kernel_weights, fit.segments.bounds[:-1]),
        }
        if fit.copy_number is not None:
            table["cn"] = total_copies(fit, columns).round()  # CNVkit takes no missing value
        write_table(request.stage(path_for(fit.name)), table)


def _cns_paths(request: Request) -> Callable[[str], Path]:
    output = request.options.output
    if not output.is_dir():
        if request.count == 1:
            return lambda _: output
        if output.suffix.lower() == ".cns" or output.exists():
            raise CnsegError(
                f"a .cns file holds one sample, and there are {request.count}. Choose one with "
                f"--sample, or give a folder in place of {output.name} to get a file for each"
            )
    taken: dict[str, int] = {}

    def path_for(sample: str) -> Path:
        stem = _UNSAFE_IN_FILE_NAME.sub(lambda found: f"%{ord(found[0]):02X}", sample)
        # Many file systems ignore case.
        taken[stem.casefold()] = nth = taken.get(stem.casefold(), 0) + 1
        return output / (f"{stem}.cns" if nth == 1 else f"{stem}~{nth}.cns")

    return path_for
