"""Binned read depth: CNVkit and GATK."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import takewhile
from typing import ClassVar

import numpy as np

from cnseg.plugin.reading import Reader
from cnseg.tables.assembly import assemble, load, table_grid
from cnseg.tables.column_roles import find_layout
from cnseg.tables.probe_table import ProbeTable, ReadOptions
from cnseg.tables.source import Source
from cnseg.tables.text import find_roles

EMPTY_BIN = -15.0
"""Both tools give a bin without reads a stand-in near −20 or lower, which measures nothing."""

_CNVKIT_HEADER = re.compile(r"chromosome\W+start\W+end\W+gene\W.*\blog2\b")
_READ_GROUP_SAMPLE = re.compile(r'^"?@RG\b.*?[\t,;|]"?SM:([^\t,;|"\r\n]+)')


class CnvkitReader(Reader):
    """CNVkit's .cnr: 0-based bins with weights, of which the empty ones are masked."""

    name: ClassVar[str] = "cnvkit"

    def recognises(self, source: Source) -> bool:
        head = source.head.lower()
        if "log2" not in head:
            return False
        has_its_columns = all(name in head for name in ("chromosome", "gene", "depth", "weight"))
        return has_its_columns or bool(_CNVKIT_HEADER.search(head))

    def read(self, source: Source, options: ReadOptions) -> Iterable[ProbeTable]:
        grid = table_grid(source, options)
        layout = find_layout(grid, options)
        roles = layout.roles | find_roles(grid.header, {"depth": ()})
        roles = {role: i for role, i in roles.items() if i not in layout.values}
        layout = replace(layout, roles=roles, zero_based=True, scale="log2", maybe_samples=[])
        columns = load(grid, layout)
        no_reads = columns.get("depth", 1) == 0
        for i in layout.values:
            columns[i] = np.where(no_reads | (columns[i] <= EMPTY_BIN), np.nan, columns[i])
        return assemble(grid, layout, columns)


class GatkReader(Reader):
    """GATK's denoised copy ratios, with the sample named in the SAM header."""

    name: ClassVar[str] = "gatk"

    def recognises(self, source: Source) -> bool:
        return "@HD" in source.head and "VN:" in source.head

    def read(self, source: Source, options: ReadOptions) -> Iterable[ProbeTable]:
        grid = table_grid(source, options)
        layout = find_layout(grid, options)
        above = takewhile(lambda line: "contig" not in line[:8].lower(), source.lines())
        names = [found[1].strip() for line in above if (found := _READ_GROUP_SAMPLE.match(line))]
        if names and len(layout.values) == 1:
            layout = replace(layout, values=dict.fromkeys(layout.values, names[0]))
        columns = load(grid, layout)
        for i in layout.values:
            columns[i] = np.where(columns[i] <= EMPTY_BIN, np.nan, columns[i])
        return assemble(grid, layout, columns)
