"""What array scanners and their software write: Affymetrix, Agilent, Illumina and PennCNV."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from itertools import compress
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from cnseg.model.chromosomes import bare_name
from cnseg.model.errors import CnsegError
from cnseg.plugin.reading import Reader
from cnseg.tables.assembly import Loaded, assemble, load, read_probe_table
from cnseg.tables.column_grid import Grid, Kind, Labels
from cnseg.tables.column_roles import (
    PROBE_NAME,
    Layout,
    find_layout,
    has_positions,
    is_log_r_ratio,
    named_roles,
)
from cnseg.tables.delimited import find_grid
from cnseg.tables.opening import sources
from cnseg.tables.probe_table import ProbeTable, ReadOptions
from cnseg.tables.source import Source
from cnseg.tables.text import find_column, find_roles, key, number

_LOCUS = re.compile(r"([^:]+):(\d{1,12})-(\d{1,12})")
_AGILENT_FAULTS = {
    "controltype",
    "ismanualflag",
    *(dye + flag for dye in "gr" for flag in ("issaturated", "isfeatnonunifol")),
}
_UNPLACED = ("0",)
_MOST_WORDS = 0.1
_AFFYMETRIX_NUMBERS = {"24": "X", "25": "Y", "26": "MT"}


class AgilentReader(Reader):
    """Agilent Feature Extraction: log10 ratios, weighted by their errors, without controls."""

    name: ClassVar[str] = "agilent"

    def recognises(self, source: Source) -> bool:
        head = source.head.lower()
        return "feparams" in head or ("systematicname" in head and "logratio" in head)

    def read(self, source: Source, options: ReadOptions) -> Iterable[ProbeTable]:
        grid = find_grid(source, lambda names: "systematicname" in map(key, names))
        if grid is None:
            raise source.error("found no FEATURES block with a column 'SystematicName'")
        where, ratio = (
            find_column(grid.header, name, grid.error) for name in ("SystematicName", "LogRatio")
        )
        keys = list(map(key, grid.header))
        errors = [i for i, name in enumerate(keys) if name == "logratioerror"]
        faults = {i: name for i, name in enumerate(keys) if name in _AGILENT_FAULTS}
        numbers = dict.fromkeys([ratio, *errors, *faults], Kind.NUMBER)
        loaded = grid.load({where: Kind.LABEL} | numbers)

        values, is_probe = loaded[ratio], np.ones(len(loaded[ratio]), dtype=bool)
        for i, name in faults.items():
            flagged = np.abs(loaded[i]) > 0
            values = np.where(flagged, np.nan, values)
            if name == "controltype":
                is_probe = ~flagged
        columns: Loaded = {**_loci(loaded[where]), ratio: values}
        for i in errors:
            with np.errstate(divide="ignore", over="ignore"):
                columns["weight"] = loaded[i] ** -2.0
        columns = {role: column[is_probe] for role, column in columns.items()}
        return assemble(grid, Layout({}, {ratio: source.stem}, scale="log10"), columns)


def _loci(names: Labels) -> Loaded:
    """From `chr7:033127370-033127429`. Any other name has no chromosome."""
    chromosomes, start, end = _parsed_loci(tuple(names.names))
    rows = names.codes
    return {"chromosome": chromosomes[rows], "start": start[rows], "end": end[rows]}


@lru_cache(maxsize=1)  # the files of a batch are mostly of one design
def _parsed_loci(names: tuple[str, ...]) -> tuple[Labels, Any, Any]:
    loci = [found.groups() if (found := _LOCUS.fullmatch(n)) else ("", 0, 0) for n in names]
    ends = np.array([(int(a), int(b)) for _, a, b in loci], dtype=np.int64).reshape(-1, 2)
    return Labels.of(str(name) for name, _, _ in loci), ends.min(axis=1), ends.max(axis=1)


class PennCnvReader(Reader):
    """PennCNV signal files and GenomeStudio tables: a column SAMPLE.Log R Ratio for each sample."""

    name: ClassVar[str] = "penncnv"

    def recognises(self, source: Source) -> bool:
        head = source.head.lower()
        return ("log r ratio" in head or "log.r.ratio" in head) and "[header]" not in head

    def read(self, source: Source, options: ReadOptions) -> Iterable[ProbeTable]:
        def is_header(names: list[str]) -> bool:
            has_values = options.value_column or any(map(is_log_r_ratio, names))
            has_names = find_roles(names, {"name": PROBE_NAME})
            return bool(has_values and has_names) or has_positions(names, options)

        grid = find_grid(source, is_header)
        if grid is None:
            raise source.error("found no header with SNP names or positions, and 'Log R Ratio'")
        layout = replace(find_layout(grid, options, needs_positions=False), maybe_samples=[])
        if has_positions(grid.header, options):
            columns = _with_localised_gaps(grid, layout)
        else:
            columns = _placed_by_name(grid, layout, options.snp_map)
        return assemble(grid, replace(layout, scale="log2"), columns, _UNPLACED)


class IlluminaReader(PennCnvReader):
    """Illumina final reports in long form, with positions of their own or from a SNP map."""

    name: ClassVar[str] = "illumina"

    def recognises(self, source: Source) -> bool:
        return "[header]" in source.head.lower()


def _with_localised_gaps(grid: Grid, layout: Layout) -> Loaded:
    """GenomeStudio writes NaN in the language of its machine, so a rare word is a missing value."""
    try:
        return load(grid, layout)
    except CnsegError:
        as_text = replace(
            layout, values={}, tracks={}, maybe_samples=[*layout.values, *layout.tracks]
        )
        columns = load(grid, as_text)
        for i in as_text.maybe_samples:
            cells, codes = columns[i].names, columns[i].codes
            values = list(map(number, cells))
            words = np.array([value is None for value in values])
            if i in layout.tracks and words[codes].mean() > _MOST_WORDS:
                continue  # a track of text
            if words[codes].mean() > _MOST_WORDS:
                raise
            for cell in filter(re.compile(r"\d").search, compress(cells, words)):
                raise grid.error(
                    f"'{cell[:40]}' in column '{grid.header[i]}' is not a number"
                ) from None
            columns[i] = np.array(values, dtype=np.float64)[codes]
        return columns


class AffymetrixReader(Reader):
    """Affymetrix CNCHP and OncoScan text, in which X and Y may be numbered 24 and 25."""

    name: ClassVar[str] = "affymetrix"

    def recognises(self, source: Source) -> bool:
        head = source.head.lower()
        return head.lstrip('\ufeff"').startswith("#%") or (
            "probesetname" in head and "log2ratio" in head
        )

    def read(self, source: Source, options: ReadOptions) -> Iterable[ProbeTable]:
        for table in read_probe_table(source, options):
            names = list(table.chromosomes)
            if not {"23", "X"} & set(map(bare_name, names)):
                names = [_AFFYMETRIX_NUMBERS.get(name, name) for name in names]
            yield replace(table, chromosomes=names)


def _placed_by_name(grid: Grid, layout: Layout, snp_map: Path | None) -> Loaded:
    if snp_map is None:
        raise grid.error("it gives SNP names but no positions; give those with --snp-map")
    roles = layout.roles | find_roles(grid.header, {"name": PROBE_NAME})
    columns = _with_localised_gaps(grid, replace(layout, roles=roles))
    names = columns.pop("name")
    changed = snp_map.stat().st_mtime_ns if snp_map.exists() else 0
    row_of, chromosome, start = _read_snp_map(snp_map, changed)
    rows = np.array([row_of.get(name, -1) for name in names.names], dtype=np.int64)[names.codes]
    if (rows < 0).mean() > 0.5:
        example = names.names[names.codes[rows.argmin()]]
        raise grid.error(f"most of its SNPs, such as '{example}', are not in {snp_map}")
    if "sample" not in columns and len(rows) >= 2 * len(names.names):
        raise grid.error("SNPs repeat, but no column names their samples; see --sample-column")
    return columns | {"chromosome": chromosome[rows], "start": np.where(rows < 0, -1, start[rows])}


@lru_cache(maxsize=1)
def _read_snp_map(path: Path, changed: int) -> tuple[dict[str, int], Labels, Any]:
    """Each name's row, and the rows' places. `changed` keeps the cache true."""

    def roles(names: list[str]) -> dict[str, int]:
        return named_roles(names, ReadOptions()) | find_roles(names, {"name": PROBE_NAME})

    kinds = {"name": Kind.LABEL, "chromosome": Kind.LABEL, "start": Kind.POSITION}
    source = next(sources(path))
    grid = find_grid(source, lambda names: kinds.keys() <= roles(names).keys())
    if grid is None:
        raise source.error("a SNP map needs the columns 'Name', 'Chr' and 'Position'")
    at = roles(grid.header)
    names, chromosome, start = grid.load({at[role]: kind for role, kind in kinds.items()}).values()
    row_of = {names.names[code]: row for row, code in enumerate(names.codes.tolist())}
    return row_of, chromosome, start
