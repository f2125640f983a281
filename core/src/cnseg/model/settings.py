"""The base of every set of parameters or options: frozen fields that are stated once."""

import ast
import inspect
import os
import textwrap
from collections.abc import Callable, Mapping
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args, get_origin

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    GetJsonSchemaHandler,
    ValidationError,
    ValidationInfo,
)

from cnseg.model.errors import CnsegError, explain

Model = TypeVar("Model", bound="Settings")


class Settings(BaseModel):
    """Frozen fields, each described by the docstring under it."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        defer_build=True,  # most runs validate few of the models that they import
    )

    @classmethod
    def descriptions(cls) -> dict[str, str]:
        """By field. Read when asked for: pydantic's way reads every class's source at start-up."""
        found: dict[str, str] = {}
        for base in reversed(cls.__mro__):
            if issubclass(base, Settings):
                found |= _attribute_docstrings(base)
        return {key: f.description or found.get(key, "") for key, f in cls.model_fields.items()}

    @classmethod
    def __get_pydantic_json_schema__(cls, core_schema: Any, handler: GetJsonSchemaHandler) -> Any:
        schema = handler(core_schema)
        for key, described in handler.resolve_ref_schema(schema).get("properties", {}).items():
            described["description"] = cls.descriptions()[key]
        return schema


@cache
def _attribute_docstrings(cls: type) -> dict[str, str]:
    try:
        definition: Any = ast.parse(textwrap.dedent(inspect.getsource(cls))).body[0]
    except (OSError, TypeError, SyntaxError):  # typed at a prompt
        return {}
    return {
        ast.unparse(field.target): " ".join(str(after.value.value).split())
        for field, after in pairwise(definition.body)
        if isinstance(field, ast.AnnAssign)
        and isinstance(after, ast.Expr)
        and isinstance(after.value, ast.Constant)
    }


def validated(
    model: type[Model],
    values: Mapping[str, Any],
    context: Any = None,
    spell: Callable[[str], str] = repr,
) -> Model:
    """`model` from `values`, or an error that names the key at fault."""
    try:
        return model.model_validate(values, context=context)
    except ValidationError as error:
        raise CnsegError(explain(error, model.model_fields, spell)) from None


def spell(value: Any) -> str:
    """A parameter's value as it is written in a method's label."""
    if isinstance(value, tuple | list):
        return ",".join(map(spell, value))
    if value is None or isinstance(value, bool):
        return str(value).lower()
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def types_within(annotation: Any) -> list[Any]:
    """An annotation and all that is nested in it; for `list[int]`, also `list` and `int`."""
    inner = (found for argument in get_args(annotation) for found in types_within(argument))
    return [annotation, get_origin(annotation), *inner]


def _absolute(path: Path, info: ValidationInfo) -> Path:
    return Path(
        os.path.abspath(Path((info.context or {}).get("folder", ""), os.path.expanduser(path)))
    )


UserPath = Annotated[Path, AfterValidator(_absolute)]
"""A path that is read from the config's folder, given as the validation context's `folder`."""
OneOrMore = BeforeValidator(lambda v: [v] if isinstance(v, str | Path | dict) else v)
"""Lets a list of one be given as the item alone."""
