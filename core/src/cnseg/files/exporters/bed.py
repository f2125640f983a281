"""BED and CNVkit's `.cns`, both 0-based and half-open."""

import os
import re
import string
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import ClassVar
from urllib.parse import quote

import numpy as np

from cnseg.files.band_names import BandNames
from cnseg.files.exporters.coordinates import export_columns, merged_columns, total_copies
from cnseg.files.exporters.rows import Row, rows_of, write_lines
from cnseg.files.gene_files import genes_of_track, read_genes
from cnseg.model.chromosomes import in_genome_order
from cnseg.model.facts import folded
from cnseg.plugin import CnsegError, Exporter, Fit, Output, UserPath, write_table

_DEVICE = r"|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))."
# What some file system bans, what would hide a file or read as an option, and our own two marks.
_UNSAFE_IN_FILE_NAME = re.compile(r'[\x00-\x1f/\\:*?"<>|%~]|^[.-]' + _DEVICE, re.IGNORECASE)
_ALLELES = {"baf": "baf", "major": "cn1", "minor": "cn2"}
_LONGEST_STEM = 200
"""In bytes, of the 255 that a file's name may have."""


class BedExporter(Exporter):
    """Sorted BED6 with the sample as the name, then call, log2, probes and any bands."""

    name: ClassVar[str] = "bed"

    cytobands: UserPath | None = None
    """A cytoband file, as UCSC gives it, to name each segment's bands."""

    def export(self, fits: Iterable[Fit], output: Output) -> None:
        bands = BandNames(self.cytobands) if self.cytobands else None
        keys = [
            "chromosome",
            "start0",
            "end0",
            "sample",
            "score",
            "strand",
            "call",
            "log2",
            "probes",
        ]
        by_chromosome: dict[str, list[Row]] = {}
        for _, columns in merged_columns(fits):
            count = len(columns["start"])
            columns |= {"score": np.zeros(count, int), "strand": np.full(count, ".")}
            if bands:
                columns["band"] = np.array([name or "." for name in bands.of(columns)])
            for row in rows_of(columns, [*keys, "band"] if bands else keys):
                by_chromosome.setdefault(row[0], []).append(row)
        rows = (
            row
            for name in in_genome_order(by_chromosome)
            for row in sorted(by_chromosome[name], key=lambda row: (row[1], row[2]))
        )
        write_lines(output.file(), rows)


class CnsExporter(Exporter):
    """CNVkit's .cns: a file for each sample, since the format has no column for it."""

    name: ClassVar[str] = "cns"

    genes: UserPath | None = None
    """A BED, GTF or refFlat file, to name each segment's genes; by default, the bins' own."""

    def export(self, fits: Iterable[Fit], output: Output) -> None:
        path_for = _cns_paths(output.path, output.samples)
        genes = read_genes(self.genes) if self.genes else None
        for fit in fits:
            columns = export_columns(fit)
            known = genes or genes_of_track(fit.profile)
            within = known.names_within(columns) if known else [[]] * len(fit.segments)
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
            table |= {theirs: columns[ours] for ours, theirs in _ALLELES.items() if ours in columns}
            write_table(output.file(path_for(fit.name)), table)


def _cns_paths(output: Path, count: int) -> Callable[[str], Path]:
    if not output.is_dir():
        if count == 1:
            return lambda _: output
        if output.suffix.lower() == ".cns" or output.exists():
            raise CnsegError(
                f"a .cns file holds one sample, and there are {count}. Choose one with "
                f"--sample, or give a folder in place of {output.name} to get a file for each"
            )
    taken: dict[str, int] = {}

    def path_for(sample: str) -> Path:
        stem = _UNSAFE_IN_FILE_NAME.sub(lambda found: f"%{ord(found[0]):02X}", sample)
        try:
            os.fsencode(stem)
        except UnicodeError:  # file names here are not UTF-8
            stem = quote(stem, safe=string.printable)
        stem = stem.encode()[:_LONGEST_STEM].decode(errors="ignore")
        # Many file systems ignore case, and some the Unicode form.
        taken[folded(stem)] = nth = taken.get(folded(stem), 0) + 1
        return output / (f"{stem}.cns" if nth == 1 else f"{stem}~{nth}.cns")

    return path_for
