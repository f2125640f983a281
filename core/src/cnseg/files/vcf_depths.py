"""The allele depths (`AD`) of a VCF's substitutions."""

import re
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

import numpy as np

from cnseg.files.readers.pileup import frequencies
from cnseg.model.arrays import Floats
from cnseg.model.samples import ALLELE_DEPTH
from cnseg.tables.column_grid import Kind, from_arrow
from cnseg.tables.probe_table import ProbeTable
from cnseg.tables.source import Source

_FIXED = ("CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO", "FORMAT")
_NORMAL = re.compile(r"##normal_sample=(.*)")
_ONE_BASE = r"^[ACGTacgt](,<(NON_REF|\*)>)?$"
_BLOCK_BYTES = 1 << 24


def is_vcf(source: Source) -> bool:
    return source.head.lstrip("\ufeff").startswith("##fileformat=VCF")


@dataclass(frozen=True)
class VcfHeader:
    lines: int
    samples: list[str]
    normals: list[str]
    """Those that it says are."""
    passes_somatic: bool
    """Whether it is a somatic caller's, whose passed records are no inherited sites."""

    @classmethod
    def of(cls, source: Source) -> "VcfHeader":
        every = (line.rstrip("\r\n") for line in source.lines())
        lines = list(takewhile(lambda line: line[:1] in "#", every))
        names = next((line.split("\t") for line in lines if line.startswith("#CHROM")), [])
        if len(names) <= len(_FIXED):
            raise source.error("this VCF has no sample, and so no allele depths")
        normals = [found[1] for line in lines if (found := _NORMAL.match(line))]
        somatic = any(line.startswith("##source=FilterMutectCalls") for line in lines)
        return cls(len(lines), names[len(_FIXED) :], normals, somatic)


def read_vcf(source: Source) -> ProbeTable:
    """Its values are allele frequencies."""
    import pyarrow as pa
    import pyarrow.compute as pc
    from pyarrow import csv

    header = VcfHeader.of(source)
    own = [f"sample {i}" for i in range(len(header.samples))]
    wanted = [*(name for name in _FIXED if name not in ("ID", "QUAL")), *own]
    try:
        records = csv.read_csv(
            pa.BufferReader(source.whole()),
            csv.ReadOptions(
                skip_rows=header.lines, column_names=[*_FIXED, *own], block_size=_BLOCK_BYTES
            ),
            csv.ParseOptions(delimiter="\t", quote_char=False),
            csv.ConvertOptions(
                column_types=dict.fromkeys(wanted, pa.string()) | {"POS": pa.int64()},
                include_columns=wanted,
            ),
        )
    except pa.ArrowInvalid as error:
        raise source.error(f"it is no whole VCF: {str(error)[:200]}") from None
    passed = "germline" if header.passes_somatic else r"^(PASS|\.)$|germline"
    for column, pattern, keep in (
        ("REF", _ONE_BASE, True),
        ("ALT", _ONE_BASE, True),
        ("FILTER", passed, True),
        ("FORMAT", r"(^|:)AD(:|$)", True),
        ("INFO", r"(^|;)SOMATIC(;|$)", False),
    ):
        matches = pc.match_substring_regex(records[column], pattern)
        records = records.filter(matches if keep else pc.invert(matches))
    records = records.filter(pc.is_valid(records["POS"]))
    if not len(records):
        raise source.error("it has no substitution that passed its filters and has depths in AD")
    layouts = from_arrow(records["FORMAT"].dictionary_encode(), Kind.LABEL)
    place = np.array([layout.split(":").index("AD") for layout in layouts.names])[layouts.codes]
    chromosomes = from_arrow(records["CHROM"].dictionary_encode(), Kind.LABEL)
    start, values, tracks = from_arrow(records["POS"], Kind.POSITION), {}, {}
    for name, column in zip(header.samples, own, strict=True):
        reference, other = _depths(records[column], place)
        reads, values[name] = frequencies(reference, other, source)
        tracks[name] = {ALLELE_DEPTH: reads}
    return ProbeTable(chromosomes.names, chromosomes.codes, start, start, values, tracks=tracks)


def _depths(entries: Any, place: Any) -> Floats:
    """Those of the reference and of the other allele. `place` is that of AD among the fields."""
    import pyarrow as pa
    import pyarrow.compute as pc

    depths = np.full((2, len(place)), np.nan)
    for before in np.unique(place).tolist():
        rows = place == before
        pattern = rf"^(?:[^:]*:){{{before}}}(?P<reference>\d{{1,9}}),(?P<other>\d{{1,9}})"
        found = pc.extract_regex(entries.filter(pa.array(rows)), pattern)
        for own, field in zip(depths, found.flatten(), strict=True):
            own[rows] = from_arrow(field.cast(pa.float64()), Kind.NUMBER)
    return depths
