"""What a user can state about a sample: by option for all, or for each in a sample sheet."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, ValidationError

from cnseg.contracts.method import Settings
from cnseg.errors import CnsegError, explain

_SEXES = {"f": "female", "xx": "female", "m": "male", "xy": "male"}
_OTHER_SPELLINGS = {
    "sex": ("gender",),
    "reference_sex": ("refsex", "referencegender"),
    "purity": ("cellularity",),
    "ploidy": (),
    "centre": ("center",),
}


def _spelt_out(sex: Any) -> Any:
    return _SEXES.get(sex.lower(), sex.lower()) if isinstance(sex, str) else sex


Sex = Annotated[Literal["female", "male"], BeforeValidator(_spelt_out)]


class SampleFacts(Settings):
    sex: Sex | None = None
    """The samples' sex; by default it is inferred for each."""
    reference_sex: Sex | None = None
    """The sex of the reference that they were measured against."""
    centre: float | None = Field(None, ge=-100, le=100)
    """The log2 ratio of unaltered autosomes; by default it is found from each sample's levels."""
    purity: float | None = Field(None, ge=0.01, le=1)
    """The share of tumour cells. With the ploidy, it adds a column of whole copy numbers."""
    ploidy: float | None = Field(None, ge=1, le=20)
    """The tumour's copies at the baseline or, if it is no whole number, their genome-wide mean."""

    def checked(self, whose: str) -> "SampleFacts":
        if (self.purity is None) != (self.ploidy is None):
            given, lacking = ("purity", "ploidy") if self.purity else ("ploidy", "purity")
            raise CnsegError(f"{whose}{given} is given, but copy numbers need the {lacking} too")
        return self


def read_sample_sheet(path: Path, defaults: SampleFacts) -> dict[str, SampleFacts]:
    """Each sample's facts, with `defaults` for its empty cells."""
    from cnseg.readers.text import SAMPLE, is_missing, read_table

    table = read_table(path, {"sample": (*SAMPLE, "id", "name")}, _OTHER_SPELLINGS)
    columns: dict[str, Any] = {
        role: table.text(role) if role.endswith("sex") else table.numbers(role).tolist()
        for role in _OTHER_SPELLINGS
        if role in table
    }
    if not columns:
        raise CnsegError(f"{path}: it has none of the columns {', '.join(_OTHER_SPELLINGS)}")
    sheet: dict[str, SampleFacts] = {}
    for row, name in enumerate(table.text("sample")):
        if not name:
            raise table.error(row, "the row names no sample")
        cells = {role: column[row] for role, column in columns.items()}
        stated = {
            role: cell
            for role, cell in cells.items()
            if not is_missing(str(cell)) and str(cell).lower() not in ("u", "unknown")
        }
        try:
            facts = SampleFacts.model_validate(defaults.model_dump() | stated)
        except ValidationError as error:
            raise table.error(row, explain(error, SampleFacts.model_fields)) from None
        if sheet.setdefault(name, facts.checked(f"{table.error(row, 'the')} ")) != facts:
            raise table.error(row, f"sample '{name}' is listed twice, with different facts")
    return sheet
