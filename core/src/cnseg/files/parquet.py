"""Columns to and from Parquet, through buffers: pyarrow's own conversions import pandas."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from cnseg.files.run_record import damaged, stamp
from cnseg.model.arrays import Columns
from cnseg.model.errors import CnsegError
from cnseg.tables.column_grid import Labels

_TEXT = pa.dictionary(pa.int32(), pa.string())
_HELD_BYTES = 1 << 24


@contextmanager
def parquet_writer(path: Path, kinds: Mapping[str, type]) -> Iterator[Callable[[Columns], None]]:
    """Gives a function that writes a row group. A column that it is not given is null."""
    types = {name: _TEXT if k is str else pa.from_numpy_dtype(k) for name, k in kinds.items()}
    schema = pa.schema(types)

    def write(columns: Columns) -> None:
        arrays = {k: _array(c, kinds[k]) for k, c in columns.items() if c is not None}
        size = len(next(iter(arrays.values())))
        whole = [arrays[k] if k in arrays else pa.nulls(size, types[k]) for k in types]
        writer.write_table(pa.Table.from_arrays(whole, schema=schema), row_group_size=size)

    with (
        pa.OSFile(os.fsencode(path), "wb") as file,  # pyarrow takes text to be UTF-8
        pq.ParquetWriter(
            file,
            schema,
            use_dictionary=[name for name, kind in kinds.items() if kind is str],
            column_encoding={k: "DELTA_BINARY_PACKED" for k in kinds if kinds[k] is np.int64},
            write_statistics=False,
            store_schema=False,
        ) as writer,
    ):
        yield write


def _array(column: Any, kind: type) -> Any:
    if kind is not str:
        buffer = pa.py_buffer(np.ascontiguousarray(column, kind))
        return pa.Array.from_buffers(pa.from_numpy_dtype(kind), len(column), [None, buffer])
    labels = column if isinstance(column, Labels) else Labels.of(column)
    encoded = [name.encode() for name in labels.names]
    offsets = pa.py_buffer(np.cumsum([0, *map(len, encoded)], dtype=np.int32))
    names = pa.StringArray.from_buffers(len(encoded), offsets, pa.py_buffer(b"".join(encoded)))
    return pa.DictionaryArray.from_arrays(_array(labels.codes, np.int32), names, safe=False)


class StoredTable:
    """A result's file. It is never left open, since Windows could then not replace it.

    A small one is held in memory, and so outlasts its folder.
    """

    def __init__(self, path: Path) -> None:
        self.path, self._stamp = path, stamp(path)
        with self._explained():
            self._held = path.read_bytes() if path.stat().st_size <= _HELD_BYTES else None
            with self._open() as file:
                self.metadata = pq.read_metadata(file)
        self._texts = [c.name for c in self.metadata.schema if c.physical_type == "BYTE_ARRAY"]

    def read(self, group: int, names: Sequence[str] | None = None) -> Columns:
        """Without the columns that are null. In batches, so that Arrow holds no second copy."""
        columns: Columns = {}
        size, filled = self.metadata.row_group(group).num_rows, 0
        with self._explained(), self._open() as source:
            file = pq.ParquetFile(
                source, metadata=self.metadata, read_dictionary=self._texts, pre_buffer=False
            )
            for batch in file.iter_batches(row_groups=[group], columns=names, use_threads=False):
                for name, array in zip(batch.schema.names, batch.columns, strict=True):
                    if not array.null_count:
                        part = _numpy(array)
                        if not filled:
                            columns[name] = np.empty(
                                size, float if part.dtype == "f4" else part.dtype
                            )
                        columns[name][filled : filled + len(part)] = part
                filled += batch.num_rows
        return columns

    def _open(self) -> Any:
        if self._held is not None:
            return pa.BufferReader(self._held)
        if stamp(self.path) != self._stamp:
            raise CnsegError(f"{self.path} has been replaced or removed; open the result again")
        return pa.OSFile(os.fsencode(self.path))

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (pa.ArrowException, OSError, UnicodeError) as error:
            raise damaged(self.path) from error


def _numpy(array: Any) -> NDArray[Any]:
    if array.type == _TEXT:
        return Labels(array.dictionary.to_pylist(), _numpy(array.indices)).text()
    return np.from_dlpack(array)
