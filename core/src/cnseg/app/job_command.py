"""A command made from a job's fields, so that no option is stated twice."""

import inspect
from itertools import takewhile
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import click
from click.core import ParameterSource
from pydantic.fields import FieldInfo

from cnseg.app.terminal import Terminal
from cnseg.engine.job import Job, Positional
from cnseg.model.errors import CnsegError
from cnseg.model.settings import spell, types_within, validated

_SHORT_FLAGS = {"output": ["-o"], "jobs": ["-j"]}
_LISTED_FIRST = ("output", "method", "merge", "call")


class JobCommand(click.Command):
    def __init__(self, job: type[Job]) -> None:
        self.job = job
        fields = sorted(job.model_fields.items(), key=lambda item: item[0] not in _LISTED_FIRST)
        parameters = [_parameter(name, field) for name, field in fields]
        super().__init__(job.command, params=parameters, help=job.__doc__)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        _refuse_stray_normals(args)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> None:
        given = {
            key: value
            for key, value in ctx.params.items()
            if ctx.get_parameter_source(key) is ParameterSource.COMMANDLINE
        }
        spelling = {parameter.name: parameter.opts[-1] for parameter in self.params}
        validated(self.job, given, spell=lambda key: spelling.get(key, key)).run(Terminal())

    def format_help(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        self.help, descriptions = inspect.cleandoc(self.job.__doc__ or ""), self.job.descriptions()
        for parameter in self.params:
            name = str(parameter.name)
            if isinstance(parameter, click.Option):
                parameter.help = descriptions[name] + _default(self.job.model_fields[name])
            else:
                self.help += f"\n\n{parameter.metavar}: {descriptions[name]}"
        super().format_help(ctx, formatter)


def _refuse_stray_normals(args: list[str]) -> None:
    """After `--normals a`, a further path may be a normal, as from a shell's *, or a sample."""
    for at, word in enumerate(args):
        first = at + 1 if word == "--normals" else at if word.startswith("--normals=") else None
        following = [] if first is None else args[first + 1 : first + 3]
        stray = list(takewhile(lambda own: not own.startswith("-"), following))
        if len(stray) > 1 or (stray and not args[0].startswith("-")):
            raise CnsegError(
                f"'{stray[0]}' could be a normal or a sample. Put the samples before --normals, "
                "and give it a folder, or repeat it for each file"
            )


def _default(field: FieldInfo) -> str:
    default = None if field.is_required() else field.get_default(call_default_factory=True)
    return "" if default in (None, [], ()) else f"  [default: {spell(default)}]"


def _parameter(name: str, field: FieldInfo) -> click.Parameter:
    """Values stay text: the job validates them, as it does a config's."""
    types, required = types_within(field.annotation), field.is_required()
    many = list in types
    for marker in field.metadata:
        if isinstance(marker, Positional):
            return click.Argument([name], required, nargs=-1 if many else 1, metavar=marker.metavar)
    flag = name.replace("_", "-")
    if field.annotation is bool:
        return click.Option([f"--{flag}/--no-{flag}"])
    flags = [*_SHORT_FLAGS.get(name, []), f"--{flag}"]
    return click.Option(flags, multiple=many, required=required, metavar=_metavar(types))


def _metavar(types: list[Any]) -> str:
    if choices := [
        c for option in types if get_origin(option) is Literal for c in get_args(option)
    ]:
        return "|".join(map(str, choices))
    names = {Path: "PATH", str: "TEXT", float: "NUMBER", int: "N"}
    return next((name for kind, name in names.items() if kind in types), "TEXT")
