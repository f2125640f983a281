"""Genome browser tracks: IGV's .cn and .igv, and bedGraph."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import ClassVar

import numpy as np

from cnseg.files.scale import linear_centre
from cnseg.plugin.reading import Reader
from cnseg.tables.assembly import probe_tables, table_grid
from cnseg.tables.column_roles import Layout, find_layout
from cnseg.tables.delimited import TextGrid
from cnseg.tables.probe_table import ProbeTable, ReadOptions
from cnseg.tables.source import Source
from cnseg.tables.text import Header, headers, is_interval

_CN_HEADER = re.compile(r"snp\W+chromosome\W+physical\W*position")
_IGV_HEADER = re.compile(r"chromosome\W+start\W+end\W+(feature|probe)\b")
_BEDGRAPH_ROW = re.compile(
    r'\s*"?[\w.]+"?([\t,; |]+"?\d+"?){2}[\t,; |]+"?[-+\d.,eENAa]+\W*?(\n|\r|$)'
)
_TRACK_NAME = re.compile(
    r"""^"?track\b.*\bname=(?:"+([^"]+)"|'([^']+)'|([^\s,;]+))""", re.MULTILINE
)
_NEARER_TWO_THAN_ONE = 2**0.5


class IgvReader(Reader):
    """IGV's .cn and .igv, which hold log2 ratios or, with no negative value, copy numbers."""

    name: ClassVar[str] = "igv"

    def recognises(self, source: Source) -> bool:
        head = source.head.lower()
        return (
            source.suffix in (".cn", ".igv")
            or "#type=copy_number" in head
            or ("snp" in head and bool(_CN_HEADER.search(head)))
            or ("end" in head and bool(_IGV_HEADER.search(head)))
        )

    def read(self, source: Source, options: ReadOptions) -> Iterator[ProbeTable]:
        grid = table_grid(source, options)
        layout = find_layout(grid, options)
        # The header alone is also that of many a plain table, whose starts are 1-based.
        is_track = source.suffix == ".igv" or "#type=" in source.head
        zero_based = is_track and "end" in layout.roles and "coords=1" not in source.head
        for table in probe_tables(grid, replace(layout, zero_based=zero_based)):
            measured = [values for values in table.values.values() if not np.isnan(values).all()]
            centres = [linear_centre(values) or 0.0 for values in measured] or [0.0]
            copies = min(centres) > 0 and np.median(centres) > _NEARER_TWO_THAN_ONE
            yield replace(table, scale="copies") if copies else table


class BedGraphReader(Reader):
    """bedGraph: chromosome, 0-based start, end and value, with no header."""

    name: ClassVar[str] = "bedgraph"

    def recognises(self, source: Source) -> bool:
        if source.suffix in (".bedgraph", ".bdg", ".bg") or "type=bedgraph" in source.head.lower():
            return True
        return bool(_BEDGRAPH_ROW.match(source.head))

    def read(self, source: Source, options: ReadOptions) -> Iterable[ProbeTable]:
        first = next(headers(source, lambda cells: len(cells) > 3 and is_interval(cells)), None)
        if first is None:
            raise source.error("found no row of chromosome, start, end and value")
        names = ["chromosome", "start", "end", "value"]
        grid = TextGrid(source, Header(first.line - 1, first.separator, names))
        track = _TRACK_NAME.search(source.head)
        sample = "".join(track.groups("")) if track else source.stem
        roles = {"chromosome": 0, "start": 1, "end": 2}
        return probe_tables(grid, Layout(roles, {3: sample}, zero_based=True))
