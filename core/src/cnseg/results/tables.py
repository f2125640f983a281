"""Writing tab-separated tables."""

import csv
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from cnseg.model.arrays import Columns

_FLOAT = "{:.6g}"


class TableWriter:
    """Writes a header and then rows, a batch at a time."""

    def __init__(self, stream: TextIO) -> None:
        self._writer = csv.writer(stream, delimiter="\t", lineterminator="\n")
        self._header: list[str] = []

    def write(self, columns: Columns) -> None:
        if not self._header:
            self._header = list(columns)
            self._writer.writerow(self._header)
        self._writer.writerows(zip(*(_cells(columns[key]) for key in self._header), strict=True))


def open_text(path: Path) -> TextIO:
    return path.open("w", encoding="utf-8", newline="")


def write_table(path: Path, columns: Columns) -> None:
    with open_text(path) as stream:
        TableWriter(stream).write(columns)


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
