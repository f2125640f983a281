"""Binned read depth: CNVkit and GATK."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import ClassVar

import numpy as np

from cnseg.files.scale import LEAST_RATIO, READ_LENGTH
from cnseg.model.arrays import Floats, Mask, median
from cnseg.plugin.reading import Reader
from cnseg.tables.assembly import Loaded, assemble, load, table_grid
from cnseg.tables.column_roles import find_layout
from cnseg.tables.probe_table import ProbeTable, ReadOptions
from cnseg.tables.source import Source
from cnseg.tables.text import find_roles

EMPTY_BIN = -15.0
"""Both tools give a bin without reads a stand-in near −20 or lower, which measures nothing."""
WIDEST_TARGET, FEWEST_BINS = 5000, 20
LEAST_TARGET_DEPTH = 2.0
"""In log2. No sample's ratios lie around it."""
MOSTLY = 0.9
ENOUGH_READS = 20
"""Where a typical bin of its size has this many, none at all is no chance."""
WELL_COVERED = 0.7
"""A bin with this share of the typical weight is one that the normals cover."""

_CNVKIT_HEADER = re.compile(r"chromosome\W+start\W+end\W+gene\W.*\blog2\b")
_COVERAGE_FILE = re.compile(r"(.+)\.(?:anti)?targetcoverage(?:\.\w+){1,2}", re.IGNORECASE)
_READ_GROUP_SAMPLE = re.compile(r'^"?@RG\b.*?[\t,;|]"?SM:([^\t,;|"\r\n]+)')


class CnvkitReader(Reader):
    """CNVkit's ratios (.cnr) and coverages (.cnn), in 0-based bins."""

    name: ClassVar[str] = "cnvkit"

    def recognises(self, source: Source) -> bool:
        head = source.head.lower()
        if "log2" not in head:
            return False
        has_its_columns = all(name in head for name in ("chromosome", "gene", "depth", "weight"))
        return has_its_columns or bool(_CNVKIT_HEADER.search(head))

    def whole_of(self, path: Path) -> str | None:
        found = _COVERAGE_FILE.fullmatch(path.name)
        return found[1] if found else None

    def read(self, source: Source, options: ReadOptions) -> Iterable[ProbeTable]:
        grid, sample = table_grid(source, options), self.whole_of(source.path)
        if find_roles(grid.header, {"spread": ()}):
            raise source.error(
                "it is a CNVkit reference, and no sample. Give the normals' own coverage files; "
                "--gc takes the GC content from this one"
            )
        if sample and not grid.first_rows:  # amplicon panels have no antitargets
            return []
        layout = find_layout(grid, options)
        roles = layout.roles | find_roles(grid.header, {"depth": ()})
        roles = {role: i for role, i in roles.items() if i not in layout.values}
        layout = replace(layout, roles=roles, zero_based=True, scale="log2", maybe_samples=[])
        columns, (first, *_) = load(grid, layout), layout.values
        if sample or source.suffix == ".cnn" or _is_depth(columns, columns[first]):
            columns[first] = np.where(
                columns[first] <= EMPTY_BIN, 0, np.exp2(columns[first].clip(max=-EMPTY_BIN * 3))
            )
            return assemble(
                grid, replace(layout, values={first: sample or source.stem}, scale="depth"), columns
            )
        for i in layout.values:
            empty = (columns.get("depth", 1) == 0) | (columns[i] <= EMPTY_BIN)
            columns[i] = np.where(empty, np.nan, columns[i])
            if empty.any() and {"depth", "weight", "end"} <= columns.keys():
                columns[i][_deleted(empty, columns)] = np.log2(LEAST_RATIO)
        return assemble(grid, layout, columns)


def _is_depth(columns: Loaded, log2: Floats) -> bool:
    """A coverage file under another name."""
    if "weight" in columns or not (covered := log2 > EMPTY_BIN).any():
        return False
    if "depth" in columns:  # both are rounded, and each by itself
        depths = np.exp2(log2[covered].clip(max=100))
        if np.isclose(depths, columns["depth"][covered], 0.02, 0.001).mean() > MOSTLY:
            return True
    return median(log2[covered]) > LEAST_TARGET_DEPTH


def _deleted(empty: Mask, columns: Loaded) -> Mask:
    """The empty bins that should have had reads, and have a like neighbour to bear them out."""
    start, weight, codes = columns["start"], columns["weight"], columns["chromosome"].codes
    width = np.maximum(columns["end"] - start, 1)
    expected = np.zeros(len(empty), dtype=bool)
    for alike in (width < WIDEST_TARGET, width >= WIDEST_TARGET):  # each kind has its own depth
        if (
            covered := alike & ~empty & np.isfinite(columns["depth"] + weight)
        ).sum() >= FEWEST_BINS:
            reads = median(columns["depth"][covered]) * width / READ_LENGTH
            expected |= (
                alike & (reads >= ENOUGH_READS) & (weight >= WELL_COVERED * median(weight[covered]))
            )
    order = np.lexsort((start, codes))
    sure, codes = (empty & expected)[order], codes[order]
    pairs = sure[1:] & sure[:-1] & (codes[1:] == codes[:-1])
    expected[order] = np.append(pairs, False) | np.append(False, pairs)
    return expected


def sam_sample(source: Source) -> str | None:
    """The sample that a SAM header above a table names."""
    above = takewhile(lambda line: "contig" not in line[:8].lower(), source.lines())
    found = map(_READ_GROUP_SAMPLE.match, above) if "@HD" in source.head else ()
    return next((own[1].strip() for own in found if own), None)


class GatkReader(Reader):
    """GATK's read counts or denoised copy ratios, with the sample named in the SAM header."""

    name: ClassVar[str] = "gatk"

    def recognises(self, source: Source) -> bool:
        return "@HD" in source.head and "VN:" in source.head

    def read(self, source: Source, options: ReadOptions) -> Iterable[ProbeTable]:
        grid = table_grid(source, options)
        layout = find_layout(grid, options)
        if (name := sam_sample(source)) and len(layout.values) == 1:
            layout = replace(layout, values=dict.fromkeys(layout.values, name))
        columns = load(grid, layout)
        for i in layout.values:
            columns[i] = np.where(columns[i] <= EMPTY_BIN, np.nan, columns[i])
        return assemble(grid, layout, columns)
