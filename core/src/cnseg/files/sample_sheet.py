"""What a user says about each sample, from a file or from Python, matched to samples by name."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from cnseg.model.columns import Declared
from cnseg.model.errors import CnsegError, explain, listed
from cnseg.model.facts import SampleFacts, name_finder
from cnseg.model.settings import validated
from cnseg.tables.text import (
    SAMPLE,
    TOTAL,
    TextTable,
    find_column,
    find_roles,
    is_missing,
    number,
    read_table,
)

if TYPE_CHECKING:
    import pandas as pd

from typing import TypeAlias

from pydantic import TypeAdapter

SheetLike: TypeAlias = "str | PathLike[str] | pd.DataFrame | pd.Series[Any] | Mapping[Any, Any]"
"""A table with a row for each sample, or one value for each sample name."""

_IDENTIFIER = (*SAMPLE, "id", "name", "patient", "patientid", "tumorsamplebarcode")
_NORMAL = ("normal", "matchednormal", "normalsample", "normalid", "matchednormsamplebarcode")
_OF_THE_TUMOUR = ("", "tumor", "tumour", "estimated")
_SPELLINGS = {
    "sex": ("sex", "gender", "samplesex"),
    "reference_sex": ("referencesex", "refsex", "referencegender", "refgender"),
    "purity": (
        *(lead + word for word in ("purity", "cellularity") for lead in _OF_THE_TUMOUR),
        *(f"tumo{u}r{word}" for word in ("fraction", "content", "cellfraction") for u in ("", "u")),
    ),
    "ploidy": tuple(lead + "ploidy" for lead in _OF_THE_TUMOUR),
    "centre": ("centre", "center"),
}

logger = logging.getLogger(__name__)


Class = str | float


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
        find = name_finder(samples)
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

    def classes(self, samples: Sequence[str]) -> tuple[dict[str, Class], dict[Class, str]]:
        """The class of each sample that has one, and each class's name."""
        # "none" is a real class, as of a treatment; so is "-" beside "+".
        meant = {"none", "-"} if any(cell[:1] == "+" for cell in self.cells) else {"none"}
        spelled = {class_of(cell): cell for cell in sorted(self.cells, key=lambda c: (-len(c), c))}
        found = self.by_sample(
            samples, lambda c: None if is_missing(c) and c.lower() not in meant else class_of(c)
        )
        return found, {own: spelled[own].removesuffix(".0") for own in set(found.values())}


def class_of(cell: str) -> Class:
    """Equal for `1` and `1.0`, and for `Mutant` and `mutant`."""
    value = number(cell)
    return " ".join(cell.casefold().split()) if value is None or value != value else value


def read_sheet(
    source: SheetLike, column: str | None, samples: Sequence[str], encoding: str | None = None
) -> Sheet:
    """`samples` tell which column holds the names, where none is headed `sample`."""
    if isinstance(source, str | PathLike):
        if column is None:
            raise CnsegError(f"{source}: name the column to use")
        table = _table_of_trait(Path(source), column, encoding)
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


def read_facts(
    path: Path, defaults: SampleFacts, declared: Declared, encoding: str | None = None
) -> dict[str, dict[str, Any]]:
    """Each sample's facts, with `defaults` for its empty cells. `declared` are further ones."""
    table = _table_with(
        path, dict.fromkeys(declared, ()) | _SPELLINGS | {"normal": _NORMAL}, encoding
    )
    kinds: dict[str, Any] = {k: c.kind for k, c in declared.items()} | {
        "normal": str,
        "sex": str,
        "reference_sex": str,
    }
    columns: dict[str, Any] = {
        fact: table.text(fact) if kinds.get(fact) in (str, bool) else table.numbers(fact).tolist()
        for fact in table.roles.keys() - {"sample"}
    }
    if "purity" in columns and "%" in table.header[table.index("purity")]:
        columns["purity"] = [percent / 100 for percent in columns["purity"]]
    if len(codes := {c for c in columns.get("centre", ()) if c == c}) > 1 and all(
        c % 1 == 0 < c for c in codes
    ):
        raise CnsegError(f"{path}: the centres must be log2 ratios; rename a column of sites")
    known = ", ".join(_SPELLINGS | kinds)
    if not columns:
        raise CnsegError(f"{path}: it has none of the columns {known}")
    if unused := [
        name for i, name in enumerate(table.header) if name and i not in table.roles.values()
    ]:
        logger.warning("%s: not used: %s. Its columns may be %s", path, listed(unused), known)
    sheet: dict[str, dict[str, Any]] = {}
    for row, name in enumerate(table.text("sample")):
        if not name:
            raise table.error(row, "the row names no sample")
        stated = {
            fact: column[row]
            for fact, column in columns.items()
            if not is_missing(cell := str(column[row])) and cell.lower() not in ("u", "unknown")
        }
        try:
            own = {fact: stated.pop(fact) for fact in _SPELLINGS if fact in stated}
            facts = validated(SampleFacts, defaults.model_dump() | own).model_dump(
                exclude_none=True
            )
            facts |= {
                k: TypeAdapter(kinds[k]).validate_python(v) for k, v in sorted(stated.items())
            }
        except (CnsegError, ValidationError) as error:
            if name.lower() == TOTAL and row == len(table) - 1:
                break  # a row of sums
            cause = explain(error, ()) if isinstance(error, ValidationError) else str(error)
            raise table.error(row, cause) from None
        if sheet.setdefault(name, facts) != facts:
            raise table.error(row, f"sample '{name}' is listed twice, with different facts")
    return sheet


def _table_with(
    path: Path, optional: Mapping[str, Iterable[str]], encoding: str | None = None
) -> TextTable:
    """A last row `Total` stays, since rows count only where a sample has their name."""
    # Asking for two columns first passes over a title that mentions one of them.
    for column, spellings in optional.items():
        with suppress(CnsegError):
            return read_table(
                path,
                {"sample": _IDENTIFIER, column: spellings},
                optional,
                totals=True,
                encoding=encoding,
            )
    return read_table(path, {"sample": _IDENTIFIER}, totals=True, encoding=encoding)


def _table_of_trait(path: Path, column: str, encoding: str | None) -> TextTable:
    """The names may be under any header. Failing the trait's, the message offers the nearest."""
    with suppress(CnsegError):
        if column in (table := _table_with(path, {column: ()}, encoding)):
            return table
    try:
        return read_table(path, {column: ()}, totals=True, encoding=encoding)
    except CnsegError:
        with suppress(CnsegError):
            return _table_with(path, {}, encoding)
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
    find = name_finder(samples)
    named = [len(set(map(find, cells)) - {None}) for cells in columns]
    best = columns[named.index(max(named))]
    for cells, count in zip(columns, named, strict=True):
        if 2 * count > max(named) and cells != best:
            raise complaint("several columns could hold the samples' names; head one 'sample'")
    return best
