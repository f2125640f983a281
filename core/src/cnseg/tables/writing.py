"""Writing tab-separated tables."""

import csv
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from cnseg.model.arrays import Columns

_FLOAT = "{:.6g}"
_CELLS_AT_ONCE = 500_000


class TableWriter:
    """Writes a header and then rows, a batch at a time."""

    def __init__(self, stream: TextIO) -> None:
        self._writer = csv.writer(stream, delimiter="\t", lineterminator="\n")
        self._header: list[str] = []

    def write(self, columns: Columns) -> None:
        if not self._header:
            self._header = list(columns)
            self._writer.writerow(self._header)
        step = 1 + _CELLS_AT_ONCE // len(self._header)
        for at in range(0, len(columns[self._header[0]]), step):
            cells = (_cells(columns[key][at : at + step]) for key in self._header)
            self._writer.writerows(zip(*cells, strict=True))


def open_text(path: Path) -> TextIO:
    return path.open("w", encoding="utf-8", newline="")


def write_table(path: Path, table: Columns | Iterable[Columns]) -> None:
    """Tab-separated UTF-8 under a header, from arrays or lists by name, or from parts of them."""
    with open_text(path) as stream:
        writer = TableWriter(stream)
        for part in [table] if isinstance(table, dict) else table:
            writer.write(part)


def cell(value: Any) -> Any:
    """Six significant digits for a float; nothing for a missing value."""
    if isinstance(value, float):
        return _FLOAT.format(value + 0.0) if value == value else ""
    return "" if value is None else value


def _cells(column: Any) -> list[Any]:
    if isinstance(column, np.ndarray) and column.dtype.kind in "iu":
        return column.tolist()
    if isinstance(column, np.ndarray) and column.dtype.kind == "f":
        cells = list(map(_FLOAT.format, (column + 0.0).tolist()))  # adding 0 turns -0 into 0
        for missing in np.flatnonzero(np.isnan(column)).tolist():
            cells[missing] = ""
        return cells
    return list(map(cell, column.tolist() if hasattr(column, "tolist") else column))
