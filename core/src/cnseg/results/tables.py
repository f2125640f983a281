"""Writing tab-separated tables."""

import csv
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from cnseg.model.arrays import Columns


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
        return f"{value + 0.0:.6g}" if value == value else ""
    return "" if value is None else value


def _cells(column: Any) -> list[Any]:
    if isinstance(column, np.ndarray) and column.dtype.kind in "iu":
        return column.tolist()  # type: ignore[no-any-return]
    return list(map(cell, column.tolist() if hasattr(column, "tolist") else column))
