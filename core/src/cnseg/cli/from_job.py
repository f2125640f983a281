"""A command made from a job's fields, so that no option is stated twice."""

import inspect
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import click
from click.core import ParameterSource
from pydantic.fields import FieldInfo

from cnseg.cli.terminal import Terminal
from cnseg.contracts.method import spell
from cnseg.jobs.base import Job, Positional
from cnseg.jobs.options import validated

_SHORT_FLAGS = {"output": ["-o"], "jobs": ["-j"]}
_LISTED_FIRST = ("output", "method", "merge", "call")


def command_for(job: type[Job]) -> click.Command:
    fields = sorted(job.model_fields.items(), key=lambda item: item[0] not in _LISTED_FIRST)
    parameters = [_parameter(name, field) for name, field in fields]
    spelling = {parameter.name: parameter.opts[-1] for parameter in parameters}

    def run(**values: Any) -> None:
        source = click.get_current_context().get_parameter_source
        given = {k: v for k, v in values.items() if source(k) is ParameterSource.COMMANDLINE}
        validated(job, given, spell=lambda key: spelling.get(key, key)).run(Terminal())

    arguments = [
        f"{marker.metavar}: {field.description}"
        for _, field in fields
        if (marker := _positional(field))
    ]
    text = "\n\n".join([inspect.cleandoc(job.__doc__ or ""), *arguments])
    return click.Command(job.command, callback=run, params=parameters, help=text)


def _positional(field: FieldInfo) -> Positional | None:
    return next((marker for marker in field.metadata if isinstance(marker, Positional)), None)


def _parameter(name: str, field: FieldInfo) -> click.Parameter:
    """Values stay text: the job validates them, as it does a config's."""
    types = _types_within(field.annotation)
    many = any(get_origin(option) is list for option in types)
    if marker := _positional(field):
        required = field.is_required()
        return click.Argument([name], required, nargs=-1 if many else 1, metavar=marker.metavar)
    flag = name.replace("_", "-")
    default = None if field.is_required() else field.get_default(call_default_factory=True)
    shown = spell(default) if default not in (None, [], ()) else None
    text = f"{field.description}  [default: {shown}]" if shown else field.description
    if field.annotation is bool:
        return click.Option([f"--{flag}/--no-{flag}"], help=text)
    flags = [*_SHORT_FLAGS.get(name, []), f"--{flag}"]
    return click.Option(
        flags, multiple=many, required=field.is_required(), metavar=_metavar(types), help=text
    )


def _types_within(annotation: Any) -> list[Any]:
    return [annotation, *(inner for arg in get_args(annotation) for inner in _types_within(arg))]


def _metavar(types: list[Any]) -> str:
    if choices := [
        c for option in types if get_origin(option) is Literal for c in get_args(option)
    ]:
        return "|".join(map(str, choices))
    names = {Path: "PATH", str: "TEXT", float: "NUMBER", int: "N"}
    return next((name for kind, name in names.items() if kind in types), "TEXT")
