"""Wide and long tables, which most other formats are too, with a few facts added."""

import logging
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from cnseg.model.arrays import Columns, Indices, Mask
from cnseg.model.chromosomes import plain_name
from cnseg.model.columns import gap_in
from cnseg.model.errors import CnsegError
from cnseg.model.facts import folded
from cnseg.model.samples import BAF
from cnseg.tables.column_grid import Grid, Kind, Labels
from cnseg.tables.column_roles import (
    Layout,
    find_layout,
    has_positions,
    holds_text,
    named_roles,
    no_positions,
)
from cnseg.tables.delimited import TextGrid, find_grid
from cnseg.tables.probe_table import ProbeTable, ReadOptions, Scale
from cnseg.tables.source import Source
from cnseg.tables.text import MAX_POSITION, headers, is_missing

logger = logging.getLogger(__name__)

Loaded = dict[str | int, Any]
"""Columns by role, and the others by index."""

_KINDS = {"chromosome": Kind.LABEL, "sample": Kind.LABEL, "start": Kind.POSITION}
_KINDS |= {"end": Kind.POSITION, "name": Kind.LABEL}
_THOUSANDS_OR_DECIMALS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_THREE_DIGITS = re.compile(r"\d[.,]\d\dE\+\d\d")
_LEAST_MIDPOINT = 10_000
_REPEATS_OF_A_LONG_TABLE = 1.5
_NO = ("false", "f", "0", "no", "falsch", "faux")
_MOST_RESIDUAL = 4.0
_LONGEST_CHROMOSOME = 10**10
_MOSTLY = 0.5
_STRAY = 0.01
"""So few rows are a slip in a name, even at positions that the sample has already."""
JOINED_FILES = (
    "If files of several samples were joined, give them apart or add a column 'sample'; to average "
    "one sample's repeats, give --average-repeats"
)


class NoTableError(CnsegError):
    """No header with chromosomes and positions was found."""


def read_probe_table(
    source: Source, options: ReadOptions, *, zero_based: bool = False, scale: Scale | None = None
) -> Iterator[ProbeTable]:
    """A wide or long table of probes, given what its format says and its header cannot."""
    grid = table_grid(source, options)
    layout = find_layout(grid, options)
    return probe_tables(grid, replace(layout, zero_based=zero_based, scale=scale or layout.scale))


def table_grid(source: Source, options: ReadOptions) -> TextGrid:
    if grid := find_grid(source, lambda names: has_positions(names, options)):
        return grid
    near_misses: list[Callable[[list[str]], bool]] = [
        lambda names: len(names) > 2 and bool(named_roles(names, options)),
        lambda names: len(names) > 1,
    ]
    for accepts in near_misses:
        for header in headers(source, accepts):
            raise NoTableError(source.error(no_positions(header.names, options), header.line))
    raise NoTableError(source.error("it is no table, nor of another format that cnseg reads"))


def probe_tables(grid: Grid, layout: Layout) -> Iterator[ProbeTable]:
    return assemble(grid, layout, load(grid, layout))


def load(grid: Grid, layout: Layout) -> Loaded:
    kinds = {i: _KINDS.get(role, Kind.NUMBER) for role, i in layout.roles.items()}
    kinds |= dict.fromkeys(layout.values, Kind.NUMBER)
    kinds |= {i: Kind.LABEL for i in layout.maybe_samples if i not in kinds}
    kinds |= {i: Kind.LABEL if holds_text(grid, i) else Kind.NUMBER for i in layout.tracks}
    kinds |= {i: Kind.LABEL if name == "use" else Kind.NUMBER for name, i in layout.filters.items()}
    columns = grid.load(kinds)
    if layout.filters:
        usable = _usable_bins({name: columns[i] for name, i in layout.filters.items()})
        columns |= {i: np.where(usable, columns[i], np.nan) for i in layout.values}
    loaded: Loaded = {role: columns.pop(i) for role, i in layout.roles.items()}
    loaded.update(columns.items())
    return loaded


def _usable_bins(filters: Mapping[str, Any]) -> Mask:
    """As QDNAseq's default filters: in use, off the blacklist, and well behaved in its normals."""
    usable: Any = ~(filters["blacklist"] > 0) if "blacklist" in filters else True
    if "use" in filters:
        refused = [name.lower() in _NO for name in filters["use"].names]
        usable &= ~np.array(refused)[filters["use"].codes]
    if "residual" in filters and (known := np.isfinite(residual := filters["residual"])).any():
        usable &= np.abs(residual) <= _MOST_RESIDUAL * residual[known].std()
    return usable


def assemble(
    grid: Grid, layout: Layout, columns: Loaded, unplaced: tuple[str, ...] = ()
) -> Iterator[ProbeTable]:
    """Loaded columns as tables, without the rows that have no place in the genome."""
    chromosome = columns["chromosome"]
    if grid.headers_again and "sample" not in columns and not layout.average_repeats:
        _refuse_if_joined(grid, columns)
    names = _plain_names(tuple(chromosome.names), unplaced)
    columns = _placed(grid, layout, columns | {"chromosome": Labels(names, chromosome.codes)})
    if (
        layout.unit > 1
        and not layout.unit_is_stated
        and columns["start"].max() > _LONGEST_CHROMOSOME / layout.unit
    ):
        name = grid.header[layout.roles["start"]]
        logger.warning("%s", grid.error(f"'{name}' is too large for its unit, so it is read as bp"))
        layout = replace(layout, unit=1)
    if layout.unit == 1 and columns["start"].dtype.kind == "f" and "start" in layout.roles:
        _refuse_if_thousands(grid, layout.roles["start"], columns["start"])
        _refuse_if_rounded(grid, layout.roles["start"], columns)
    start = columns["start"] = _whole(grid, columns["start"], layout.unit, layout.zero_based)
    columns["end"] = _ends(grid, layout, columns) if "end" in columns else start
    for suspect in layout.maybe_samples:
        _refuse_if_long(grid, columns, suspect)

    def table(rows: Indices | slice, names: dict[int, str]) -> ProbeTable:
        chromosome, own_start = columns["chromosome"], start[rows]
        weights: Any = columns["weight"][rows] if "weight" in columns else np.nan
        return ProbeTable(
            chromosome.names,
            chromosome.codes[rows],
            own_start,
            own_start if columns["end"] is start else columns["end"][rows],
            {name: columns[i][rows] for i, name in names.items()},
            None if np.isnan(weights).all() else dict.fromkeys(names.values(), weights),
            scale=layout.scale,
            tracks=_tracks(layout, columns, rows, names.values()),
        )

    if "sample" not in columns:
        yield table(slice(None), layout.values)
        return
    for name, rows in _groups(_respelled(grid, columns)):
        if not name:
            raise grid.error(f"the row at {_place(columns, rows[0])} has no sample name")
        yield table(rows, dict.fromkeys(layout.values, name))


def _tracks(
    layout: Layout, columns: Loaded, rows: Indices | slice, samples: Iterable[str]
) -> dict[str, Columns]:
    by_owner: dict[str, Columns] = {"": {"gc": columns["gc"][rows]} if "gc" in columns else {}}
    for i, (name, owner) in layout.tracks.items():
        track = columns[i][rows]
        if isinstance(track, Labels):
            track = Labels(["" if is_missing(n) else n for n in track.names], track.codes).text()
        gaps = track == gap_in(track) if track.dtype == object else np.isnan(track)
        if name == BAF or not gaps.all():  # the user is to hear that no allele could be used
            by_owner.setdefault(owner, {})[name] = track
    return {sample: by_owner[""] | by_owner.get(sample, {}) for sample in samples}


def _shared(columns: Loaded, first: Any, second: Any) -> float:
    """The share of the fewer rows whose positions the others have too."""
    chromosome, start = columns["chromosome"], columns["start"]
    ours, theirs = sorted(
        (start[rows] * len(chromosome.names) + chromosome.codes[rows] for rows in (first, second)),
        key=len,
    )
    return float(np.isin(ours, theirs).mean()) if len(ours) else 0.0


def _refuse_if_joined(grid: Grid, columns: Loaded) -> None:
    """A header may repeat on each page of one table, but then the positions go on."""
    cuts = [0, *grid.headers_again, len(columns["start"])]
    for first, cut, stop in zip(cuts, cuts[1:], cuts[2:], strict=False):
        if _shared(columns, slice(first, cut), slice(cut, stop)) > _MOSTLY:
            raise grid.error(
                f"line {grid.headers_again[cut]} repeats the header, and the rows below repeat the "
                f"positions above. {JOINED_FILES}"
            )
    if len(cuts) > 2 and 0 < cuts[1] < cuts[-1]:
        notice = f"the rows below the repeated header in line {grid.headers_again[cuts[1]]}"
        logger.warning("%s", grid.error(f"{notice} are read as more of the same samples"))


def _respelled(grid: Grid, columns: Loaded) -> Labels:
    """A name in another letter case or Unicode form is that sample's, if it fills its gaps."""
    samples = columns["sample"]
    if len(set(map(folded, samples.names))) == len(samples.names):
        return samples
    commonest: dict[str, int] = {}
    codes, counts = samples.codes.copy(), np.bincount(samples.codes)
    for code in (-counts).argsort(kind="stable").tolist():
        name = samples.names[code]
        if (other := commonest.setdefault(folded(name), code)) == code:
            continue
        stray = counts[code] < _STRAY * counts[other]
        if stray or _shared(columns, codes == code, codes == other) <= _MOSTLY:
            codes[codes == code] = other
            notice = f"'{name}' is read as the sample '{samples.names[other]}'"
            logger.warning("%s", grid.error(notice))
        elif len({unicodedata.normalize("NFC", n) for n in (name, samples.names[other])}) == 1:
            raise grid.error(f"two samples are named '{name}', in different Unicode forms")
    return Labels(samples.names, codes)


@lru_cache(maxsize=16)
def _plain_names(chromosomes: tuple[str, ...], unplaced: tuple[str, ...]) -> list[str]:
    """Empty for those that name no chromosome."""
    names = list(map(plain_name, chromosomes))
    unplaced += ("0",) * ("XY" in names)  # as Illumina numbers them
    return ["" if is_missing(n) or n[0] == "#" or n in unplaced else n for n in names]


def _refuse_if_thousands(grid: Grid, column: int, start: Any) -> None:
    doubtful = [cell for cell in grid.first_cells(column) if _THOUSANDS_OR_DECIMALS.fullmatch(cell)]
    if doubtful and start.max() < 1000:
        raise grid.error(
            f"the position {doubtful[0]} may have decimals or a thousands separator; remove the "
            "separator, or say that positions are in kb or Mb with --position-unit"
        )


def _refuse_if_rounded(grid: Grid, column: int, columns: Loaded) -> None:
    """A spreadsheet saves what it shows, and probes whose positions then agree would become one."""
    cells = grid.first_cells(column)
    if all(map(_THREE_DIGITS.fullmatch, cells)) and not np.diff(columns["start"]).all():
        raise grid.error(
            f"positions such as {cells[0]} are rounded to three digits; format the column as whole "
            "numbers and save it again"
        )


def _groups(samples: Labels) -> Iterator[tuple[str, Indices]]:
    """Each sample's rows, in order of first appearance."""
    narrow = samples.codes.astype(np.min_scalar_type(len(samples.names)))  # sorts by radix
    order = narrow.argsort(kind="stable")
    groups = np.split(order, np.bincount(narrow).cumsum()[:-1])
    for rows in sorted(filter(len, groups), key=lambda rows: rows[0]):
        yield samples.names[samples.codes[rows[0]]], rows


def _placed(grid: Grid, layout: Layout, columns: Loaded) -> Loaded:
    chromosome, start = columns["chromosome"], columns["start"]
    if not len(start):
        raise grid.error("it has no rows")
    if all(chromosome.names) and start.min() >= 0:
        return columns
    keep: Mask = np.array(list(map(bool, chromosome.names)))[chromosome.codes] & (start >= 0)
    if not keep.any():
        raise grid.error("no row has both a chromosome and a position")
    lost = np.any([np.isfinite(columns[i][~keep]) for i in layout.values], axis=0).sum()
    if (~keep & (start > 0)).mean() > 0.5:
        raise grid.error(
            "most rows have a position but no chromosome; if cells are merged, or a chromosome is "
            "named only once, fill it in on every row"
        )
    if lost:
        logger.warning("%s", grid.error(f"left out {lost:,} rows with no chromosome or position"))
    return {role: column[keep] for role, column in columns.items()}


def _whole(grid: Grid, positions: Any, unit: int, add_one: bool = False) -> Indices:
    if not (highest := positions.max()) < MAX_POSITION / unit:
        raise grid.error(f"the position {highest:g} is over the limit of {MAX_POSITION:,}")
    if unit > 1:
        positions = np.rint(positions * unit)
    elif positions.dtype.kind == "f":
        midpoints = (positions % 1 == 0.5) & (highest >= _LEAST_MIDPOINT)
        for position in positions[(positions % 1 > 0) & ~midpoints][:1]:
            raise grid.error(
                f"the position {position} is not a whole number; if positions are in kb or Mb, "
                "say so with --position-unit"
            )
    positions = positions.astype(np.int64, copy=False)
    return positions + 1 if add_one else positions


def _ends(grid: Grid, layout: Layout, columns: Loaded) -> Indices:
    start, end = columns["start"], columns["end"]
    known = end >= 0
    end = _whole(grid, end if known.all() else np.where(known, end, 0), layout.unit)
    if (end >= start).all():
        return end
    for row in np.flatnonzero(known & (end < start - layout.zero_based))[:1]:
        raise grid.error(f"the probe at {_place(columns, row)} ends before that, at {end[row]}")
    return np.maximum(start, end)


def _refuse_if_long(grid: Grid, columns: Loaded, suspect: int) -> None:
    """Averaging the rows at one position would otherwise blend samples unnoticed."""
    labels, start = columns[suspect], columns["start"]
    if not 1 < len(labels.names) <= len(start) / 2:
        return
    _, place = np.unique(
        start * len(columns["chromosome"].names) + columns["chromosome"].codes, return_inverse=True
    )
    places = place.max() + 1
    cells = len(np.unique(place * len(labels.names) + labels.codes))
    if cells >= _REPEATS_OF_A_LONG_TABLE * places and len(labels.names) < cells / 2:
        raise grid.error(
            f"positions repeat for each '{grid.header[suspect]}'. If that column names samples, "
            "give it as --sample-column; to average the repeats, give --value-column"
        )


def _place(columns: Loaded, row: Any) -> str:
    chromosome = columns["chromosome"]
    return f"{chromosome.names[chromosome.codes[row]]}:{columns['start'][row]}"
