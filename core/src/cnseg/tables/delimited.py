"""Columns of a text file: by pyarrow where the file is regular, else cell by cell."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np

from cnseg.model.errors import CnsegError
from cnseg.tables.column_grid import FIRST_ROWS, Grid, Kind, Labels, from_arrow
from cnseg.tables.source import Source
from cnseg.tables.text import TOTAL, Header, Row, TextTable, aligned, headers, number, rows

_CELLS_AT_ONCE = 500_000
_TAIL_BYTES = 1 << 14
_TOTAL_ROW = re.compile(rf'[\r\n]"?{TOTAL}"?[\t,;| ][^\r\n]*\W*\Z'.encode())
_BEGINS_WITH_TOTAL = re.compile(rf'[\r\n]"?{TOTAL}"?[\t,;| ]'.encode(), re.IGNORECASE)
_BLOCK_BYTES = 1 << 20
_LINES_IN_A_BLOCK = 500
"""At least: pyarrow pays for each column of each block, and a line must fit in one."""


class TextGrid(Grid):
    """The rows under `header.line`, which is 0 for a format that has no header."""

    def __init__(self, source: Source, header: Header) -> None:
        self._source, self._header = source, header
        first = list(islice(rows(source, header.separator, header.line), FIRST_ROWS))
        self.header = aligned(header.names, first)
        self.first_rows = [cells for _, cells in first]
        self.stem = source.stem

    def error(self, cause: str) -> CnsegError:
        return self._source.error(cause)

    def load(self, kinds: Mapping[int, Kind]) -> dict[int, Any]:
        import pyarrow as pa

        if not self.first_rows:
            raise self._source.error("there are no rows under the header", self._header.line)
        content = _without_total(self._source.whole())
        for position_type in (pa.int64(), pa.float64()):  # R writes 100000 as 1e+05
            with suppress(pa.ArrowInvalid):
                return self._load_regular(content, kinds, position_type)
        return self._load_irregular(kinds)

    def _load_regular(
        self, content: Any, kinds: Mapping[int, Kind], position_type: Any
    ) -> dict[int, Any]:
        import pyarrow as pa
        from pyarrow import csv

        label_type, number_type = pa.dictionary(pa.int32(), pa.string()), pa.float64()
        types = {Kind.LABEL: label_type, Kind.POSITION: position_type, Kind.NUMBER: number_type}
        numeric = [i for i, kind in kinds.items() if kind is Kind.NUMBER][:FIRST_ROWS]
        has_commas = any("," in "".join(self.first_cells(i)) for i in numeric)
        block = max(_BLOCK_BYTES, _LINES_IN_A_BLOCK * sum(map(len, self.first_rows[0])))
        table = csv.read_csv(
            pa.BufferReader(content),
            csv.ReadOptions(
                use_threads=content.size > block,
                block_size=min(block, 1 << 28),
                skip_rows=self._header.line,
                column_names=list(map(str, range(len(self.header)))),
            ),
            csv.ParseOptions(delimiter=self._header.separator),
            csv.ConvertOptions(
                column_types={str(i): types[kind] for i, kind in kinds.items()},
                include_columns=list(map(str, kinds)),
                decimal_point="," if has_commas else ".",
            ),
        )
        columns = zip(kinds.items(), table.columns, strict=True)
        return {i: from_arrow(column, kind) for (i, kind), column in columns}

    def _load_irregular(self, kinds: Mapping[int, Kind]) -> dict[int, Any]:
        """Reads what is odd but clear, and names the line of what is not."""
        separator = self._header.separator
        body = self._body()
        parts: dict[int, list[Any]] = {i: [] for i in kinds}
        codes: dict[int, dict[str, int]] = {i: {} for i in kinds if kinds[i] is Kind.LABEL}
        while batch := list(islice(body, max(_CELLS_AT_ONCE // len(self.header), 100))):
            table = TextTable(self._source, separator, self.header, batch)
            for i, kind in kinds.items():
                if kind is Kind.LABEL:
                    coded = [codes[i].setdefault(cell, len(codes[i])) for cell in table.text(i)]
                    parts[i].append(np.array(coded, dtype=np.int32))
                else:
                    parts[i].append(
                        table.positions(i) if kind is Kind.POSITION else table.ratios(i)
                    )
        if not all(parts.values()):
            raise self._source.error("there are no rows under the header", self._header.line)
        joined = {i: np.concatenate(parts.pop(i)) for i in kinds}
        return joined | {i: Labels(list(names), joined[i]) for i, names in codes.items()}

    def _body(self) -> Iterator[Row]:
        self.headers_again = again = dict[int, int]()
        count = 0
        for row in rows(self._source, self._header.separator, self._header.line):
            if row[1] == self._header.names:
                again[count] = row[0]
            else:
                count += 1
                yield self._checked(row)

    def _checked(self, row: Row) -> Row:
        line, cells = row
        named = len(self.header)
        while not self.header[named - 1]:  # a spreadsheet's empty columns
            named -= 1
        if len(cells) < named or any(cells[len(self.header) :]):
            cut = "; is the file cut short?" if len(cells) < named else ""
            found = f"the header has {named} columns, but this row has {len(cells)}"
            raise self._source.error(found + cut, line)
        return row


def _without_total(content: Any) -> Any:
    """pyarrow would take a last row of sums for a probe. Several such rows are a sample's."""
    tail = content[max(content.size - _TAIL_BYTES, 0) :].to_pybytes().lower()
    found = TOTAL.encode() in tail and _TOTAL_ROW.search(tail)
    if not found:
        return content
    above = content[: content.size - len(tail) + found.start()]
    return content if _BEGINS_WITH_TOTAL.search(memoryview(above)) else above


def find_grid(source: Source, accepts: Callable[[list[str]], bool]) -> TextGrid | None:
    """The grid under the first line that `accepts` takes and that is no mere title."""
    doubtful = None
    for header in islice(headers(source, accepts), FIRST_ROWS):
        grid = TextGrid(source, header)
        below = grid.first_rows[0] if grid.first_rows else []
        numbers = (cell for cell in below if cell and number(cell) is not None)
        needed = 2 if header.separator == " " else 1  # prose has spaces, and a number at times
        if len(list(islice(numbers, needed))) == needed:
            return grid
        doubtful = doubtful or grid
    return doubtful
