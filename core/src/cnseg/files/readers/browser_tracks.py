"""Genome browser tracks: IGV's .cn and .igv, and bedGraph."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import ClassVar

import numpy as np

from cnseg.files.readers.coverage import BED_ROLES, bed_tables, first_interval
from cnseg.files.scale import linear_centre
from cnseg.plugin.reading import Reader
from cnseg.tables.assembly import probe_tables, table_grid
from cnseg.tables.column_roles import Layout, find_layout
from cnseg.tables.probe_table import ProbeTable, ReadOptions
from cnseg.tables.source import Source

_CN_HEADER = re.compile(r"snp\W+chromosome\W+physical\W*position")
_IGV_HEADER = re.compile(r"chromosome\W+start\W+end\W+(feature|probe)\b")
_BEDGRAPH_ROW = re.compile(
    r'\s*"?[\w.]+"?([\t,; |]+"?\d+"?){2}[\t,; |]+"?[-+\d.,eENAa]+\W*?(\n|\r|$)'
)
_TRACK_NAME = re.compile(
    r"""^"?track\b.*\bname=(?:"+([^"]+)"|'([^']+)'|([^\s,;]+))""", re.MULTILINE
)
_NEARER_TWO_THAN_ONE, _MOST_COPIES = 2**0.5, 3.5
"""In bins, values around more may as well be read counts or their logarithms."""
_SCORED_BED_ROW = re.compile(r"^\S+(\s+\d+){2}\s+\S+\s+[-+\w.]+\s+[-+.]\s*$", re.MULTILINE)
_OF_RESULTS = re.compile(r'^"?track\b.*description=\W*(segments|calls)\b', re.MULTILINE)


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
            most = _MOST_COPIES if "end" in layout.roles else np.inf
            copies = min(centres) > 0 and _NEARER_TWO_THAN_ONE < np.median(centres) < most
            yield replace(table, scale="copies") if copies else table


class BedGraphReader(Reader):
    """bedGraph, and QDNAseq's BED with the value as its score: 0-based, with no header."""

    name: ClassVar[str] = "bedgraph"

    def recognises(self, source: Source) -> bool:
        if source.suffix in (".bedgraph", ".bdg", ".bg") or "type=bedgraph" in source.head.lower():
            return True
        is_scored = _TRACK_NAME.search(source.head) and _SCORED_BED_ROW.search(source.head)
        return bool(is_scored or _BEDGRAPH_ROW.match(source.head))

    def read(self, source: Source, options: ReadOptions) -> Iterable[ProbeTable]:
        if _OF_RESULTS.search(source.head):
            raise source.error("it holds QDNAseq's segments or calls, and not its bins' values")
        first, track = first_interval(source), _TRACK_NAME.search(source.head)
        sample = "".join(track.groups("")) if track else source.stem
        column = 4 if first.names[5:6] in (["+"], ["-"], ["."]) else 3
        return bed_tables(source, first, Layout(BED_ROLES, {column: sample}, zero_based=True))
