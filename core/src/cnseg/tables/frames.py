"""Columns that already have types: those of a Parquet file or a DataFrame."""

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from cnseg.model.errors import CnsegError
from cnseg.tables.assembly import probe_tables
from cnseg.tables.column_grid import FIRST_ROWS, Grid, Kind, from_arrow
from cnseg.tables.column_roles import find_layout
from cnseg.tables.probe_table import ProbeTable, ReadOptions
from cnseg.tables.text import number

if TYPE_CHECKING:
    import pandas as pd


class ArrowGrid(Grid):
    def __init__(self, table: Any, stem: str, error: Callable[[str], CnsegError]) -> None:
        self._table, self._error, self.stem = table, error, stem
        self.header = [name.strip() for name in table.column_names]
        first = [column.to_pylist() for column in table.slice(0, FIRST_ROWS).columns]
        self.first_rows = [
            ["" if cell is None else str(cell) for cell in row] for row in zip(*first, strict=True)
        ]

    def error(self, cause: str) -> CnsegError:
        return self._error(cause)

    def load(self, kinds: Mapping[int, Kind]) -> dict[int, Any]:
        return {i: from_arrow(self._typed(i, kind), kind) for i, kind in kinds.items()}

    def _typed(self, index: int, kind: Kind) -> Any:
        import pyarrow as pa

        column = self._table.column(index)
        try:
            if kind is Kind.LABEL:
                return column.cast(pa.string()).dictionary_encode()
            if kind is Kind.POSITION and pa.types.is_integer(column.type):
                return column.cast(pa.int64())
            return column.cast(pa.float64())
        except pa.ArrowException:
            cells = ["" if cell is None else str(cell).strip() for cell in column.to_pylist()]
        if kind is Kind.LABEL:
            return pa.chunked_array([cells], pa.string()).dictionary_encode()
        values = list(map(number, cells))
        if None in values:
            row, name = values.index(None), self.header[index]
            raise self.error(f"'{cells[row][:40]}' in row {row + 1} of '{name}' is not a number")
        return pa.chunked_array([values], pa.float64())


def frame_error(cause: str) -> CnsegError:
    return CnsegError(f"the DataFrame: {cause}")


def read_frame(frame: "pd.DataFrame", options: ReadOptions) -> Iterable[ProbeTable]:
    import pyarrow as pa

    if any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)

    def converted(column: "pd.Series[Any]") -> Any:
        try:  # from a copy, so that a later change to the frame changes no sample
            return pa.array(column.copy(), from_pandas=True)
        except (pa.ArrowException, OverflowError):  # of mixed types, as chromosomes 1 and "X" are
            return pa.array(column.astype("string"))

    table = pa.table([converted(c) for _, c in frame.items()], names=list(map(str, frame.columns)))
    grid = ArrowGrid(table, "sample", frame_error)
    return probe_tables(grid, find_layout(grid, options))
