"""What a method adds to segments, to a sample's facts or to a truth, as it declares it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cnseg.model.arrays import Columns


@dataclass(frozen=True)
class Column:
    """In memory, text is an array of objects with "" for a gap, and all else floats with NaN."""

    meaning: str = ""
    kind: type = float
    """`float`, `int`, `bool` or `str`."""


Declared = Mapping[str, Column]


def gap_in(column: NDArray[Any]) -> Any:
    return "" if column.dtype == object else np.nan


def stacked(tables: Iterable[Columns]) -> Columns:
    """Tables one under another. A column that only some have is a gap in the others."""
    tables = list(tables)
    examples = {key: column for table in tables for key, column in table.items()}
    sizes = [len(next(iter(table.values()))) for table in tables]
    return {
        key: np.concatenate(
            [
                table[key] if key in table else np.full(size, gap_in(example))
                for table, size in zip(tables, sizes, strict=True)
            ]
        )
        for key, example in examples.items()
    }


def as_declared(table: Columns, declared: Declared) -> Columns:
    """For people: whole numbers and truth values as such, with None for a gap."""
    shown = dict(table)
    for key in table.keys() & declared.keys():
        if (kind := declared[key].kind) in (int, bool):
            known = ~np.isnan(numbers := np.asarray(table[key], np.float64))
            shown[key] = np.full(len(known), None)
            shown[key][known] = numbers[known].astype(kind)
    return shown
