"""Tables of text as people save them: any separator, a title, empty rows, decimal commas.

`read_table` reads a side table, such as phenotypes or a sample sheet; `rows` streams a large one.
"""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import numpy as np

from cnseg.model.arrays import Floats, Indices
from cnseg.model.errors import CnsegError, suggestion
from cnseg.tables.opening import sources
from cnseg.tables.source import Source

Row = tuple[int, list[str]]
"""A line's number, and its cells."""

SEPARATORS = "\t,;| "
MISSING = frozenset(
    ("", "na", "n/a", "nan", "null", "none", "-", "--", "---", ".", "?", "<na>")
) | {"#n/a", "#num!", "#div/0!", "#value!"}
MAX_TEXT_ABOVE_HEADER = 1 << 18
TOTAL = "total"
"""The first cell of the row of sums that a spreadsheet adds."""
MAX_POSITION = 10**12

SAMPLE = ("sample", "sampleid", "samplename", "samples")
CHROMOSOME = ("chromosome", "chrom", "chr", "contig", "seqnames", "seqname", "chrname", "seqid")
START = ("start", "startpos", "startposition", "chromstart", "chrstart", "locstart", "begin")
END = ("end", "endpos", "endposition", "chromend", "chrend", "locend", "stop", "stoppos")

_NOT_A_WORD = re.compile(r"[\W_]+")
_WHOLE = re.compile(r"\d[\d,.\s'’]*(e\+\d+)?", re.IGNORECASE)
_CHROMOSOME_NAME = re.compile(r"chr\w+|\d+|[XY]", re.IGNORECASE)
_GROUPED = re.compile(r"[1-9]\d{0,2}([,. '’\xa0\u202f])\d{3}(\1\d{3})*")


def key(name: str) -> str:
    """A column's name without case, spaces or punctuation."""
    return name.lower() if name.isalnum() else _NOT_A_WORD.sub("", name).lower()


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING


def number(cell: str) -> float | None:
    """With a decimal point or comma; NaN for a missing value, None for any other text."""
    try:
        return None if "_" in cell else float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        return np.nan if is_missing(cell) else None


def split(line: str, separator: str) -> list[str]:
    """One line's cells, without quotes or the spaces around them."""
    try:
        return _trimmed(next(csv.reader([line], delimiter=separator, skipinitialspace=True)))
    except csv.Error:
        return []


def _trimmed(cells: list[str]) -> list[str]:
    return list(map(str.strip, cells))


def rows(
    source: Source, separator: str, skip: int = 0, quoted: bool = True, totals: bool = False
) -> Iterator[Row]:
    """The rows after the first `skip` lines, but for empty ones, `#` comments and a last total.

    With `totals` that stays too, for a table in which it may be a sample's only row.
    """
    reader = csv.reader(
        islice(source.lines(), skip, None),
        delimiter=separator,
        skipinitialspace=True,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
    )
    line = skip + 1
    total: list[Row] = []  # held back: it is a sample's name unless it comes last, and alone
    try:
        for cells in map(_trimmed, reader):
            if any(cells) and not _is_remark(cells):
                if total:
                    yield total.pop()
                    totals = True
                if not totals and cells[0].lower() == TOTAL:
                    total.append((line, cells))
                else:
                    yield line, cells
            line = skip + reader.line_num + 1
    except csv.Error as error:
        raise source.error(f"a quote is never closed, or a cell is huge ({error})", line) from None


def _is_remark(cells: list[str]) -> bool:
    # A row that begins with # but fills its cells, like that of a sample "#1", is data.
    return cells[0][:1] in ("#", "`") and (not any(cells[1:]) or cells[0][1:2] in " #!")


@dataclass(frozen=True)
class Header:
    line: int
    separator: str
    names: list[str]


def headers(source: Source, accepts: Callable[[list[str]], bool]) -> Iterator[Header]:
    """The lines near the top whose cells, under some separator, `accepts` takes."""
    seen = 0
    for line, text in enumerate(source.lines(), 1):
        if text.startswith("@SQ"):  # a SAM header has one for each contig, however many
            continue
        for separator in SEPARATORS:
            if separator in text and accepts(names := split(text, separator)):
                yield Header(line, separator, names)
        if (seen := seen + len(text)) > MAX_TEXT_ABOVE_HEADER:
            return


def aligned(names: list[str], body: Sequence[Row]) -> list[str]:
    """`names`, with an empty one in front where the rows begin with R's row names."""
    longer = body and all(len(cells) == len(names) + 1 for _, cells in body)
    return ["", *names] if longer and any(cells[-1] for _, cells in body) else names


@dataclass(frozen=True, eq=False)
class TextTable:
    """A column is asked for by its role, by its name in any letter case, or by its index."""

    source: Source
    separator: str
    header: list[str]
    rows: Sequence[Row]
    roles: Mapping[str, int] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.rows)

    def __contains__(self, role: str) -> bool:
        return role in self.roles

    def error(self, row: int, cause: str) -> CnsegError:
        """An error that names the file, and the line of row number `row`."""
        return self.source.error(cause, self.rows[row][0])

    def index(self, column: str | int) -> int:
        if isinstance(column, int):
            return column
        if column in self.roles:
            return self.roles[column]
        return find_column(self.header, column, self.source.error)

    def text(self, column: str | int) -> list[str]:
        at = self.index(column)
        return [cells[at] if at < len(cells) else "" for _, cells in self.rows]

    def numbers(self, column: str | int) -> Floats:
        """NaN where a value is missing."""
        cells = self.text(column)
        commas = [row for row, cell in enumerate(cells) if "," in cell]
        if commas and self.separator != ";" and all(_GROUPED.fullmatch(cells[r]) for r in commas):
            raise self._bad_cell(
                commas[0], column, "may have a decimal comma or a thousands separator; use a point"
            )
        return self._parsed(column, cells)

    def ratios(self, column: str | int) -> Floats:
        """As `numbers`, for values so small that a comma can only be a decimal one."""
        return self._parsed(column, self.text(column))

    def positions(self, column: str | int) -> Floats:
        """As `numbers`, but digits may be grouped in thousands."""
        cells = self.text(column)
        grouped = {row: found for row, c in enumerate(cells) if (found := _GROUPED.fullmatch(c))}
        decimal = "," if self.separator == ";" else "."
        beyond_doubt = any(found[2] for found in grouped.values())
        for row, found in grouped.items():
            if beyond_doubt or found[1] != decimal:
                cells[row] = cells[row].replace(found[1], "")
        return self._parsed(column, cells)

    def integers(self, column: str | int) -> Indices:
        """Positions or counts, of which none is missing. `1e+05` and `100,000` are both read."""
        values = self.positions(column)
        for row in np.flatnonzero(~(np.abs(values) < MAX_POSITION) | (values != values.round())):
            raise self._bad_cell(int(row), column, "is not a whole number of at most 12 digits")
        return values.astype(np.int64)

    def _parsed(self, column: str | int, cells: list[str]) -> Floats:
        values = list(map(number, cells))
        if None in values:
            raise self._bad_cell(values.index(None), column, "is not a number")
        return np.array(values, dtype=np.float64)

    def _bad_cell(self, row: int, column: str | int, cause: str) -> CnsegError:
        at = self.index(column)
        name = f"'{self.header[at]}'" if self.header[at] else at + 1
        return self.error(row, f"'{self.text(at)[row][:40]}' in column {name} {cause}")


def find_column(header: Sequence[str], name: str, error: Callable[[str], CnsegError]) -> int:
    """The index of the column with this name, or failing that with this name but for case."""
    found = [i for i, other in enumerate(header) if other == name]
    found = found or [i for i, other in enumerate(header) if key(other) == key(name)]
    if len(found) > 1:
        raise error(f"{len(found)} columns are named '{name}'")
    if not found:
        raise error(f"no column is named '{name}'. {suggestion(name, filter(None, header))}")
    return found[0]


def find_roles(names: Sequence[str], columns: Mapping[str, Iterable[str]]) -> dict[str, int]:
    """For each role, the column with the first of its spellings that is there."""
    keys = [key(name) for name in names]
    found = {
        role: [keys.index(k) for k in map(key, (*spellings, role)) if k in keys]
        for role, spellings in columns.items()
    }
    return {role: indices[0] for role, indices in found.items() if indices}


def is_interval(cells: list[str]) -> bool:
    """Whether a row begins as BED's do. A faulty row does, so that it is reported."""
    if len(cells) < 3 or cells[0].lower().startswith(("#", "track", "browser")):
        return False
    whole = [bool(_WHOLE.fullmatch(cell)) for cell in cells[1:3]]
    return all(whole) or (any(whole) and bool(_CHROMOSOME_NAME.fullmatch(cells[0])))


def read_table(
    path: Path | Source,
    required: Mapping[str, Iterable[str]],
    optional: Mapping[str, Iterable[str]] | None = None,
    headerless: Sequence[str] = (),
    totals: bool = False,
    encoding: str | None = None,
) -> TextTable:
    """A table of two or more columns, from text or a workbook.

    `required` and `optional` give each role's other spellings. The header is the first line with
    all the required roles. A format that may have none, like BED, lists its roles in order as
    `headerless`; `start` must there lie between the chromosome and the end.
    """
    columns = {**required, **(optional or {})}

    def is_header(names: list[str]) -> bool:
        return len(names) > 1 and len(find_roles(names, required)) == len(required)

    def is_data(cells: list[str]) -> bool:
        if not headerless or len(cells) <= max(map(headerless.index, required)):
            return False
        return is_interval(cells[headerless.index("start") - 1 :])

    for source in [path] if isinstance(path, Source) else sources(Path(path), encoding):
        for header in headers(source, lambda cells: is_header(cells) or is_data(cells)):
            named = is_header(header.names)
            body = list(rows(source, header.separator, header.line - (not named), totals=totals))
            if header.separator == " " and body and len(body[0][1]) < len(required):
                continue  # a title that mentions the columns
            names = aligned(header.names, body) if named else [*headerless][: len(header.names)]
            body = [row for row in body if not named or row[1] != header.names]
            if not body:
                raise source.error("there are no rows under the header", header.line)
            for line, cells in body if named else ():
                if any(cells[len(names) :]):
                    raise source.error(f"{len(cells)} cells, but the header has {len(names)}", line)
            return TextTable(source, header.separator, names, body, find_roles(names, columns))
    wanted = ", ".join(f"'{role}'" for role in required)
    raise CnsegError(f"{getattr(path, 'path', path)}: found no header with the columns {wanted}")
