"""What a user says about each sample, from a file or from Python, matched to samples by name."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from cnseg.errors import CnsegError
from cnseg.readers.text import SAMPLE, TextTable, find_column, find_roles, read_table

if TYPE_CHECKING:
    import pandas as pd

SheetLike: TypeAlias = "str | PathLike[str] | pd.DataFrame | pd.Series[Any] | Mapping[Any, Any]"
"""A table with a row for each sample, or one value for each sample name."""

_IDENTIFIER = (*SAMPLE, "id", "name", "patient", "patientid")


@dataclass(frozen=True)
class Sheet:
    """One column of such a table, as text."""

    origin: str
    column: str
    names: Sequence[str]
    cells: Sequence[str]
    error: Callable[[int, str], CnsegError]
    """An error about a row."""

    def by_sample(self, samples: Sequence[str], read: Callable[[str], Any] = str) -> dict[str, Any]:
        """`read(cell)` for each sample that has a row, unless that is None."""
        find = _finder(samples)
        if not any(map(find, self.names)):
            raise CnsegError(
                f"{self.origin} names none of the samples: it has {listed(self.names, 3)}, "
                f"and they are {listed(samples, 3)}"
            )
        found: dict[str, Any] = {}
        for row, (name, cell) in enumerate(zip(self.names, self.cells, strict=True)):
            sample, value = find(name), read(cell)
            if sample and value is not None and found.setdefault(sample, value) != value:
                raise self.error(row, f"sample '{name}' appears again, with another {self.column}")
        return found


def listed(names: Sequence[str], most: int = 10) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(f"'{name}'" for name in names[:most]) + more


def read_sheet(source: SheetLike, column: str | None, samples: Sequence[str]) -> Sheet:
    """`samples` tell which column holds the names, where none is headed `sample`."""
    if isinstance(source, str | PathLike):
        if column is None:
            raise CnsegError(f"{source}: name the column to use")
        table = _table_with(Path(source), column)
        origin, header, error = str(source), table.header, table.error
        columns = [table.text(at) for at in range(len(header))]
    else:
        origin, (header, columns) = "the table of samples", _as_text(source, column)

        def error(row: int, cause: str) -> CnsegError:
            return CnsegError(f"{origin}, row {row + 1}: {cause}")

    def complaint(cause: str) -> CnsegError:
        return CnsegError(f"{origin}: {cause}")

    if column is None and len(header) > 2:
        raise complaint(f"name the column to use, of {listed(header[1:])}")
    at = 1 if column is None else find_column(header, column, complaint)
    others = [other for other in range(len(header)) if other != at]
    headed = find_roles([header[other] for other in others], {"sample": SAMPLE})
    candidates = [others[headed["sample"]]] if headed else others
    names = _naming_the_samples([columns[other] for other in candidates], samples, complaint)
    return Sheet(origin, header[at], names, columns[at], error)


def _table_with(path: Path, column: str) -> TextTable:
    # Asking for both columns first passes over a title that mentions one of them.
    with suppress(CnsegError):
        return read_table(path, {"sample": _IDENTIFIER, column: ()})
    try:
        return read_table(path, {column: ()})
    except CnsegError:
        with suppress(CnsegError):  # its header lets the message offer the nearest column
            return read_table(path, {"sample": _IDENTIFIER})
        raise


def _as_text(source: Any, column: str | None) -> tuple[list[str], list[list[str]]]:
    """The header and columns of a DataFrame, Series or mapping. The index comes first."""
    import pandas as pd

    if isinstance(source, Mapping):
        source = pd.Series(dict(source), dtype=object).rename_axis("sample")
    if isinstance(source, pd.Series):
        source = source.to_frame(column or source.name or "trait")
    if not isinstance(source, pd.DataFrame):
        raise CnsegError(
            "samples are matched by name, never by order: give a file, DataFrame, Series or "
            f"mapping, not a {type(source).__name__}"
        )
    if source.index.name or not pd.api.types.is_integer_dtype(source.index):  # not row numbers
        source = source.reset_index(allow_duplicates=True)
    if source.shape[1] < 2:
        raise CnsegError(
            "samples are matched by name, never by order: index the values by the names, as text"
        )
    cells = source.astype(object).where(source.notna(), "").to_numpy().T
    return list(map(str, source.columns)), [[str(cell).strip() for cell in c] for c in cells]


def _naming_the_samples(
    columns: list[list[str]], samples: Sequence[str], complaint: Callable[[str], CnsegError]
) -> list[str]:
    find = _finder(samples)
    named = [len(set(map(find, cells)) - {None}) for cells in columns]
    best = columns[named.index(max(named))]
    for cells, count in zip(columns, named, strict=True):
        if 2 * count > max(named) and cells != best:
            raise complaint("several columns could hold the samples' names; head one 'sample'")
    return best


def _finder(samples: Sequence[str]) -> Callable[[str], str | None]:
    """The sample of exactly this name, or else the only one that has it but for letter case."""
    exact, spellings = set(samples), Counter(sample.casefold() for sample in samples)
    folded = {sample.casefold(): sample for sample in samples if spellings[sample.casefold()] == 1}
    return lambda name: name if name in exact else folded.get(name.casefold())
