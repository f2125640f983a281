"""VCF: a record for each altered segment, and a column for each sample."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import BeforeValidator

from cnseg.files.exporters.coordinates import merged_columns, total_copies
from cnseg.files.exporters.rows import Row, write_lines
from cnseg.model import __version__
from cnseg.model.chromosomes import in_genome_order
from cnseg.plugin import Call, CnsegError, Columns, Exporter, Fit, Indices, Output
from cnseg.tables.writing import cell

_DEFINITIONS = """\
##ALT=<ID=DEL,Description="Fewer copies than the baseline">
##ALT=<ID=DUP,Description="More copies than the baseline">
##ALT=<ID=CNV,Description="As many copies as the baseline, but all of one allele">
##INFO=<ID=SVTYPE,Number=1,Type=String,Description="DEL, DUP or CNV, as in ALT">
##INFO=<ID=IMPRECISE,Number=0,Type=Flag,Description="The ends are those of the outermost probes">
##INFO=<ID=END,Number=1,Type=Integer,Description="Last base of the segment">
##INFO=<ID=SVLEN,Number=A,Type=Integer,Description="Length of the segment">
##INFO=<ID=SVCLAIM,Number=A,Type=String,Description="D: the evidence is DNA abundance alone">
##INFO=<ID=CIPOS,Number=.,Type=Integer,Description="Confidence interval around POS">
##INFO=<ID=CIEND,Number=.,Type=Integer,Description="Confidence interval around END">
##FORMAT=<ID=GT,Number=1,Type=String,Description="0/1 for a carrier, and 1/1 if no copy is left">
##FORMAT=<ID=CN,Number=1,Type=Float,Description="Total copy number">
##FORMAT=<ID=LOG2,Number=1,Type=Float,Description="Mean log2 ratio, centred">
##FORMAT=<ID=PROBES,Number=1,Type=Integer,Description="Probes in the segment">
##FORMAT=<ID=CALL,Number=1,Type=String,Description="deletion, loss, gain, amplification or loh">
##FORMAT=<ID=MAJOR,Number=1,Type=Integer,Description="Copies of the commoner allele">
##FORMAT=<ID=MINOR,Number=1,Type=Integer,Description="Copies of the rarer allele">
##FORMAT=<ID=CF,Number=1,Type=Float,Description="Share of the tumour's cells with these copies">"""
_IN_4_2 = {
    "SVLEN,Number=A": "SVLEN,Number=.",
    "SVCLAIM,Number=A": "SVCLAIM,Number=.",
    "CIPOS,Number=.": "CIPOS,Number=2",
    "CIEND,Number=.": "CIEND,Number=2",
    "CN,Number=1,Type=Float": "CN,Number=1,Type=Integer",
}
_ALLELES = {"MAJOR": "major", "MINOR": "minor", "CF": "cell_fraction"}
_COLUMNS = ("#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO", "FORMAT")
_FORMAT = "GT:CN:LOG2:PROBES:CALL"
_CONTIG = re.compile(r"(?![*=])[0-9A-Za-z!#$%&*+./:;=?@^_|~-]+")


@dataclass(slots=True)
class Record:
    carriers: dict[int, str] = field(default_factory=dict)
    """Each one's entry, by its sample's index."""
    reaches: list[list[int]] = field(default_factory=list)
    """For each carrier that has them, the least and greatest POS, then END."""
    has_alleles: bool = False


Records = dict[tuple[int, int, str], Record]
"""One chromosome's, by POS, END and ALT."""


class VcfExporter(Exporter):
    """VCF, with a record for each gain, loss and copy-neutral loss of heterozygosity."""

    name: ClassVar[str] = "vcf"

    vcf_version: Annotated[Literal["4.4", "4.2"], BeforeValidator(str)] = "4.4"
    """4.2 is for older readers, such as htsjdk before 4.1."""

    def export(self, fits: Iterable[Fit], output: Output) -> None:
        samples, is_old = list[str](), self.vcf_version == "4.2"
        contigs: dict[str, Records] = {}
        for fit, columns in merged_columns(fits):
            for name in dict.fromkeys(columns["chromosome"]):
                if not _CONTIG.fullmatch(name):
                    raise CnsegError(f"VCF does not allow a chromosome named '{name}'")
                contigs.setdefault(name, defaultdict(Record))
            _add_sample(contigs, fit, columns, len(samples), is_old)
            samples.append(fit.name)
        contigs = {name: contigs[name] for name in in_genome_order(contigs)}
        definitions = _DEFINITIONS
        for new, old in _IN_4_2.items() if is_old else ():
            definitions = definitions.replace(new, old)
        meta = [
            f"##fileformat=VCFv{self.vcf_version}",
            f"##source=cnseg {__version__}",
            *(f"##contig=<ID={name}>" for name in contigs),
            *definitions.splitlines(),
        ]
        rows = chain(
            ([line] for line in meta), [(*_COLUMNS, *samples)], _rows(contigs, len(samples), is_old)
        )
        write_lines(output.file(), rows)


def _add_sample(
    contigs: Mapping[str, Records], fit: Fit, columns: Columns, sample: int, is_old: bool
) -> None:
    copies = total_copies(fit, columns).round(0 if is_old else 12)
    alleles = [columns.get(key, np.full(len(copies), np.nan)) for key in _ALLELES.values()]
    reaches = _reaches(fit) if "earliest" in fit.segments.evidence else None
    for i in np.flatnonzero((fit.calls != 0) | (columns.get("loh", 0) == 1)):
        allele = ("<CNV>", "<DUP>", "<DEL>")[np.sign(fit.calls[i])]
        # The specification allows POS 0, but tabix complains of it and no base is there.
        start = max(int(columns["start0"][i]), 1)
        key = start, max(int(columns["end0"][i]), start + 1), allele
        record = contigs[columns["chromosome"][i]][key]
        numbers = cell(copies[i]), cell(columns["value"][i]), columns["probes"][i]
        genotype = "1/1" if fit.calls[i] == Call.DELETION else "0/1"
        fields = [genotype, *numbers, columns["call"][i] if fit.calls[i] else "loh"]
        if any(known := [cell(own[i]) for own in alleles]):  # other carriers may leave them out
            fields, record.has_alleles = fields + [own or "." for own in known], True
        record.carriers[sample] = ":".join(map(str, fields))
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


def _rows(contigs: Mapping[str, Records], samples: int, is_old: bool) -> Iterator[Row]:
    for name, records in contigs.items():
        for (start, end, allele), record in sorted(records.items(), key=lambda item: item[0]):
            length = (end - start) * (-1 if is_old and allele == "<DEL>" else 1)
            info = f"IMPRECISE;END={end};SVLEN={length};SVCLAIM=D;SVTYPE={allele[1:-1]}"
            if record.reaches:  # CIEND always comes too: a missing one would mean "as CIPOS"
                least_start, most_start, least_end, most_end = zip(*record.reaches, strict=True)
                info += f";CIPOS={_around(start, least_start + most_start)}"
                info += f";CIEND={_around(end, least_end + most_end)}"
            entries = ["."] * samples
            for sample, entry in record.carriers.items():
                entries[sample] = entry
            layout = ":".join([_FORMAT, *_ALLELES]) if record.has_alleles else _FORMAT
            yield name, start, ".", "N", allele, ".", "PASS", info, layout, *entries


def _around(position: int, others: tuple[int, ...]) -> str:
    """The offsets of the narrowest interval that holds them all, and so spans 0."""
    return f"{min(position, *others) - position},{max(position, *others) - position}"
