"""Read counts and depths in formats of their own: wig, and BED from mosdepth or QDNAseq."""

import re
from collections.abc import Iterable
from typing import ClassVar

import numpy as np

from cnseg.plugin.reading import Reader
from cnseg.tables.assembly import probe_tables
from cnseg.tables.column_roles import Layout
from cnseg.tables.delimited import TextGrid
from cnseg.tables.probe_table import ProbeTable, ReadOptions
from cnseg.tables.source import Source
from cnseg.tables.text import MAX_POSITION, Header, headers, is_interval, number

_DECLARATION = re.compile(r'^[ \t"]*(fixed|variable)Step\b(.*)', re.MULTILINE | re.IGNORECASE)
_BEFORE_THE_DATA = re.compile(r'^[ \t"]*(#|track\b|browser\b).*', re.MULTILINE)
_PADDING = re.compile(r'"|[,;\t ]+$', re.MULTILINE)


class WigReader(Reader):
    """Wig, as HMMcopy and ichorCNA write it. Whole numbers are read counts, and -1 is unknown."""

    name: ClassVar[str] = "wig"

    def recognises(self, source: Source) -> bool:
        return bool(_DECLARATION.search(source.head.replace("\r", "\n")))

    def read(self, source: Source, options: ReadOptions) -> Iterable[ProbeTable]:
        text = "".join(source.lines()).replace("\r", "\n")
        _, *blocks = _DECLARATION.split(_BEFORE_THE_DATA.sub("", text))
        if not blocks:
            raise source.error("found no line that begins with fixedStep or variableStep")
        parts = [_block(source, *blocks[i : i + 3]) for i in range(0, len(blocks), 3)]
        chromosomes = list(dict.fromkeys(name for name, _ in parts))
        codes = np.repeat(
            [chromosomes.index(name) for name, _ in parts], [p.shape[1] for _, p in parts]
        )
        start, end, values = np.concatenate([part for _, part in parts], axis=1)
        if not len(values) or not ((start >= 1) & (end >= start) & (end < MAX_POSITION)).all():
            raise source.error("it needs values, at positions from 1 and with a positive span")
        known = values[np.isfinite(values) & (values != -1)]
        counted = (known >= 0).all() and (known % 1 == 0).all() and known.any()
        if (known >= 0).all():
            values[values == -1] = np.nan
        name = source.stem.removesuffix(".reads").removesuffix(".readcounts")
        places = start.astype(np.int64), end.astype(np.int64)
        return [
            ProbeTable(
                chromosomes, codes, *places, {name: values}, scale="counts" if counted else None
            )
        ]


def _block(source: Source, kind: str, declared: str, body: str) -> tuple[str, np.ndarray]:
    """Its chromosome, and a row each of starts, ends and values."""
    stated = {key.lower(): value for key, value in re.findall(r'(\w+)=([^\s,;"]+)', declared)}
    words = _PADDING.sub("", body).split()
    try:
        numbers = np.array(words, dtype=np.float64)
    except ValueError:
        parsed = list(map(number, words))
        if None in parsed:
            raise source.error(f"'{words[parsed.index(None)][:40]}' is not a number") from None
        numbers = np.array(parsed, dtype=np.float64)
    try:
        if kind.lower() == "fixed":
            start = float(stated["start"]) + float(stated.get("step", 1)) * np.arange(len(numbers))
        else:
            start, numbers = numbers.reshape(-1, 2).T
        return stated["chrom"], np.array([start, start + float(stated.get("span", 1)) - 1, numbers])
    except (KeyError, ValueError):
        raise source.error(f"the block '{kind}Step{declared[:60]}' is not valid wig") from None


class MosdepthReader(Reader):
    """mosdepth's regions.bed: 0-based bins, perhaps with names, and their mean depths."""

    name: ClassVar[str] = "mosdepth"

    def recognises(self, source: Source) -> bool:
        return source.stem.lower().endswith(".regions") and source.suffix == ".bed"

    def read(self, source: Source, options: ReadOptions) -> Iterable[ProbeTable]:
        first = first_interval(source)
        last = max(i for i, cell in enumerate(first.names) if cell)
        name = re.sub(r"\.regions$", "", source.stem, flags=re.IGNORECASE)
        return bed_tables(
            source, first, Layout(BED_ROLES, {last: name}, zero_based=True, scale="depth")
        )


BED_ROLES = {"chromosome": 0, "start": 1, "end": 2}


def first_interval(source: Source) -> Header:
    for first in headers(source, lambda cells: len(cells) > 3 and is_interval(cells)):
        return first
    raise source.error("found no row of chromosome, start, end and value")


def bed_tables(source: Source, first: Header, layout: Layout) -> Iterable[ProbeTable]:
    """The rows from the `first` on, which have no header."""
    names = [
        *BED_ROLES,
        *["value" if i in layout.values else "" for i in range(3, len(first.names))],
    ]
    return probe_tables(TextGrid(source, Header(first.line - 1, first.separator, names)), layout)
