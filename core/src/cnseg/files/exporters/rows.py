"""The two ways in which the exporters write rows."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from cnseg.plugin import CnsegError, Columns, write_table
from cnseg.tables.writing import cell, open_text

Row = Sequence[Any]

SHEET_ROWS, SHEET_COLUMNS = 1_048_576, 16_384
_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f]")


def rows_of(columns: Columns, keys: Iterable[str]) -> Iterator[tuple[Any, ...]]:
    return zip(*(columns[key].tolist() for key in keys), strict=True)


def write_lines(path: Path, rows: Iterable[Row]) -> None:
    """Tab-separated, for formats that know no quoting."""
    with open_text(path) as stream:
        for row in rows:
            line = "\t".join([str(cell(value)) for value in row])
            if line.count("\t") >= len(row) or "\n" in line or "\r" in line:
                name = next(v for v in row if isinstance(v, str) and _CONTROL_CHARACTER.search(v))
                raise CnsegError(f"this format cannot hold the tab or line break in {name!r}")
            stream.write(line + "\n")


def rounded(value: Any) -> Any:
    """A float with the digits that `segments.tsv` gives it, None for NaN; all else as it is."""
    if not isinstance(value, float):
        return value
    return float(cell(value)) if value == value else None


def write_sheet(path: Path, header: Row, rows: Iterable[Row]) -> None:
    """A table for people: a workbook if `path` names one, or else tab-separated."""
    if path.suffix.lower() == ".xlsx":
        _write_workbook(path, chain([header], rows))
        return
    with open_text(path) as stream:
        csv.writer(stream, delimiter="\t", lineterminator="\n").writerows(chain([header], rows))


def write_parts(path: Path, header: Sequence[str], parts: Iterable[Columns]) -> None:
    """The same from columns, which are much quicker to write as text."""
    if path.suffix.lower() != ".xlsx":
        write_table(path, ({key: part[key] for key in header} for part in parts))
        return
    rows = chain.from_iterable(rows_of(part, header) for part in parts)
    write_sheet(path, header, ([*map(rounded, row)] for row in rows))


def _write_workbook(path: Path, rows: Iterable[Row]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    def as_text(value: str) -> Any:
        text = WriteOnlyCell(sheet, _CONTROL_CHARACTER.sub(" ", value))
        text.data_type = "s"  # not a formula, even if it starts with =
        return text

    book = Workbook(write_only=True)
    sheet = book.create_sheet("cnseg")
    try:
        for number, row in enumerate(rows, 1):
            if number > SHEET_ROWS or len(row) > SHEET_COLUMNS:
                raise CnsegError(f"{path.name}: the table is too large for a workbook; write .tsv")
            sheet.append([as_text(value) if isinstance(value, str) else value for value in row])
    finally:
        book.save(path)  # also closes the sheet's temporary file
