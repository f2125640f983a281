"""The base of everything that registers: a name, a citation and frozen parameters."""

import os
from pathlib import Path
from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationInfo


class Settings(BaseModel):
    """Frozen fields, each described by the docstring under it."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        use_attribute_docstrings=True,
        defer_build=True,  # most runs validate few of the models that they import
    )


class Method(Settings):
    """Its fields are its parameters; its docstring's first line describes it."""

    kind: ClassVar[str]
    name: ClassVar[str]
    citation: ClassVar[str] = ""

    @property
    def label(self) -> str:
        """As a user would write it: the name, and the parameters that were set."""
        stated = [f"{key}={spell(value)}" for key, value in self if key in self.model_fields_set]
        return f"{self.name}:{','.join(stated)}" if stated else self.name


def spell(value: Any) -> str:
    """A parameter's value as it is written in a method's label."""
    if isinstance(value, tuple | list):
        return ",".join(map(spell, value))
    if value is None or isinstance(value, bool):
        return str(value).lower()
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _absolute(path: Path, info: ValidationInfo) -> Path:
    return Path(
        os.path.abspath(Path((info.context or {}).get("folder", ""), os.path.expanduser(path)))
    )


UserPath = Annotated[Path, AfterValidator(_absolute)]
"""A path that is read from the config's folder, given as the validation context's `folder`."""
