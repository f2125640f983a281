"""A header with columns under it, whether they come from text, Parquet or a DataFrame."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cnseg.model.errors import CnsegError

FIRST_ROWS = 16


class Kind(Enum):
    LABEL = auto()
    """Loads as `Labels`."""
    POSITION = auto()
    """Loads as int64; or as float64, where some are missing or not written as integers."""
    NUMBER = auto()
    """Loads as float64, with NaN for missing."""


@dataclass(frozen=True, eq=False)
class Labels:
    """A column of text."""

    names: list[str]
    codes: NDArray[np.int32]
    """For each row, an index into `names`."""

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Labels":
        names: dict[str, int] = {}
        codes = [names.setdefault(text, len(names)) for text in texts]
        return cls(list(names), np.array(codes, dtype=np.int32))

    def __getitem__(self, rows: Any) -> "Labels":
        return Labels(self.names, self.codes[rows])

    def text(self) -> NDArray[Any]:
        return np.array(self.names, dtype=object)[self.codes]


class Grid(ABC):
    header: list[str]
    first_rows: Sequence[Sequence[str]]
    """As text, to tell samples from annotations by."""
    stem: str
    """The name of a sample that the header does not name."""
    headers_again: Mapping[int, int] = {}
    """Once loaded: by the number of rows above it, the line of each repeat of the header."""

    @abstractmethod
    def load(self, kinds: Mapping[int, Kind]) -> dict[int, Any]:
        """The columns with these indices, whole."""

    @abstractmethod
    def error(self, cause: str) -> CnsegError:
        """An error that names where the columns come from."""

    def first_cells(self, column: int) -> list[str]:
        return [row[column] for row in self.first_rows if column < len(row)]


def from_arrow(column: Any, kind: Kind) -> Any:
    """A chunked dictionary, int64 or float64 column, as its kind loads.

    This reads the buffers because `to_numpy` imports pandas, which takes longer than a small run.
    """
    array = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    if kind is Kind.LABEL:
        names = list(map(str.strip, _strings(array.dictionary)))
        codes = _values(array.indices, np.int32, missing=len(names))
        names += [""] * bool(array.null_count)
        if len(set(names)) == len(names):
            return Labels(names, codes)
        distinct, recoded = np.unique(np.array(names, dtype=object), return_inverse=True)
        return Labels(distinct.tolist(), recoded.astype(np.int32)[codes])
    whole = kind is Kind.POSITION and array.type == "int64"
    return _values(array, np.int64 if whole else np.float64, missing=np.nan)


def _strings(array: Any) -> list[str]:
    """As `to_pylist`, without making an Arrow scalar of each."""
    if not len(array):
        return []
    _, offsets, content = array.buffers()
    bounds = np.frombuffer(offsets, np.int32, len(array) + 1, 4 * array.offset).tolist()
    text = content.to_pybytes() if content else b""
    return [text[first:stop].decode() for first, stop in pairwise(bounds)]


def _values(array: Any, dtype: type, missing: float) -> NDArray[Any]:
    if not len(array):
        return np.empty(0, dtype)
    valid, content = array.buffers()
    rows = slice(array.offset, array.offset + len(array))
    values: NDArray[Any] = np.frombuffer(content, dtype, rows.stop)[rows]
    if not array.null_count:
        return values
    bits = np.unpackbits(np.frombuffer(valid, np.uint8), bitorder="little")
    return np.where(bits[rows].view(bool), values, missing)
