"""VCF 4.4: a `<DEL>` or `<DUP>` record for each altered segment, and a column for each sample."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain
from typing import ClassVar

import numpy as np

from cnseg.files.exporters.coordinates import merged_columns, total_copies
from cnseg.files.exporters.rows import Row, write_lines
from cnseg.model import __version__
from cnseg.model.chromosomes import in_genome_order
from cnseg.plugin import CnsegError, Columns, Exporter, Fit, Indices, Output
from cnseg.tables.writing import cell

_DEFINITIONS = """\
##ALT=<ID=DEL,Description="Fewer copies than the baseline">
##ALT=<ID=DUP,Description="More copies than the baseline">
##INFO=<ID=IMPRECISE,Number=0,Type=Flag,Description="The ends are those of the outermost probes">
##INFO=<ID=END,Number=1,Type=Integer,Description="Last base of the segment">
##INFO=<ID=SVLEN,Number=A,Type=Integer,Description="Length of the segment">
##INFO=<ID=SVCLAIM,Number=A,Type=String,Description="D: the evidence is DNA abundance alone">
##INFO=<ID=CIPOS,Number=.,Type=Integer,Description="Confidence interval around POS">
##INFO=<ID=CIEND,Number=.,Type=Integer,Description="Confidence interval around END">
##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype; ./1 marks a carrier">
##FORMAT=<ID=CN,Number=1,Type=Float,Description="Total copy number">
##FORMAT=<ID=LOG2,Number=1,Type=Float,Description="Mean log2 ratio, centred">
##FORMAT=<ID=PROBES,Number=1,Type=Integer,Description="Probes in the segment">
##FORMAT=<ID=CALL,Number=1,Type=String,Description="deletion, loss, gain or amplification">"""
_COLUMNS = ("#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO", "FORMAT")
_FORMAT = "GT:CN:LOG2:PROBES:CALL"
_CONTIG = re.compile(r"(?![*=])[0-9A-Za-z!#$%&*+./:;=?@^_|~-]+")


@dataclass(slots=True)
class Record:
    carriers: dict[int, str] = field(default_factory=dict)
    """Each one's entry, by its sample's index."""
    reaches: list[list[int]] = field(default_factory=list)
    """For each carrier that has them, the least and greatest POS, then END."""


Records = dict[tuple[int, int, str], Record]
"""One chromosome's, by POS, END and ALT."""


class VcfExporter(Exporter):
    """VCF 4.4, with a record for each gain and loss."""

    name: ClassVar[str] = "vcf"

    def export(self, fits: Iterable[Fit], output: Output) -> None:
        samples: list[str] = []
        contigs: dict[str, Records] = {}
        for fit, columns in merged_columns(fits):
            for name in dict.fromkeys(columns["chromosome"]):
                if not _CONTIG.fullmatch(name):
                    raise CnsegError(f"VCF does not allow a chromosome named '{name}'")
                contigs.setdefault(name, defaultdict(Record))
            _add_sample(contigs, fit, columns, len(samples))
            samples.append(fit.name)
        contigs = {name: contigs[name] for name in in_genome_order(contigs)}
        meta = [
            "##fileformat=VCFv4.4",
            f"##source=cnseg {__version__}",
            *(f"##contig=<ID={name}>" for name in contigs),
            *_DEFINITIONS.splitlines(),
        ]
        rows = chain(
            ([line] for line in meta), [(*_COLUMNS, *samples)], _rows(contigs, len(samples))
        )
        write_lines(output.file(), rows)


def _add_sample(contigs: Mapping[str, Records], fit: Fit, columns: Columns, sample: int) -> None:
    copies = total_copies(fit, columns)
    reaches = _reaches(fit) if "earliest" in fit.segments.evidence else None
    for i in np.flatnonzero(fit.calls):
        allele = "<DUP>" if fit.calls[i] > 0 else "<DEL>"
        # The specification allows POS 0, but tabix complains of it and no base is there.
        start = max(int(columns["start0"][i]), 1)
        key = start, max(int(columns["end0"][i]), start + 1), allele
        record = contigs[columns["chromosome"][i]][key]
        numbers = cell(copies[i]), cell(columns["value"][i]), columns["probes"][i]
        record.carriers[sample] = ":".join(map(str, ("./1", *numbers, columns["call"][i])))
        if reaches is not None:
            record.reaches.append(reaches[i].tolist())


def _reaches(fit: Fit) -> Indices:
    """For each segment, the least and greatest base after which it may open, then close.

    A change lies anywhere in the gap before its probe. Nothing is known past a chromosome's probes.
    """
    probes, segments = fit.profile.probes, fit.segments
    first, last = segments.bounds[:-1], segments.bounds[1:] - 1
    block = probes.chromosome_of(first)
    lowest, highest = probes.offsets[block], probes.offsets[block + 1] - 1
    earliest, latest = (
        np.fmin(np.where(np.isnan(index), first, index), highest).astype(np.int64)
        for index in (segments.evidence["earliest"], segments.evidence["latest"])
    )
    opens = np.column_stack(
        (probes.end[np.maximum(earliest - 1, lowest)], probes.start[latest] - 1)
    )
    closes = np.where(
        (last == highest)[:, None], probes.end[last, None], np.roll(opens, -1, axis=0)
    )
    opens = np.where((first == lowest)[:, None], probes.start[first, None] - 1, opens)
    return np.maximum(np.hstack((opens, closes)), 1)


def _rows(contigs: Mapping[str, Records], samples: int) -> Iterator[Row]:
    for name, records in contigs.items():
        for (start, end, allele), record in sorted(records.items(), key=lambda item: item[0]):
            info = f"IMPRECISE;END={end};SVLEN={end - start};SVCLAIM=D"
            if record.reaches:  # CIEND always comes too: a missing one would mean "as CIPOS"
                least_start, most_start, least_end, most_end = zip(*record.reaches, strict=True)
                info += f";CIPOS={_around(start, least_start + most_start)}"
                info += f";CIEND={_around(end, least_end + most_end)}"
            entries = ["."] * samples
            for sample, entry in record.carriers.items():
                entries[sample] = entry
            yield name, start, ".", "N", allele, ".", "PASS", info, _FORMAT, *entries


def _around(position: int, others: tuple[int, ...]) -> str:
    """The offsets of the narrowest interval that holds them all, and so spans 0."""
    return f"{min(position, *others) - position},{max(position, *others) - position}"
