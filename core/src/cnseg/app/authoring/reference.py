"""What the registry knows of each method, as text for a terminal and as a Markdown page."""

import inspect
import textwrap
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from enum import Enum
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin

from pydantic.fields import FieldInfo

from cnseg.engine.registry import Entry, why_unavailable
from cnseg.engine.specs import grid_tables
from cnseg.model.settings import spell
from cnseg.plugin.hooks import KINDS
from cnseg.plugin.method import Method

WIDTH = 100
_TYPE_NAMES = {
    bool: "true or false",
    int: "integer",
    float: "number",
    str: "text",
    Path: "path",
    NoneType: "none",
}
_BOUNDS = {"gt": ">", "ge": ">=", "lt": "<", "le": "<="}
_PAGE_TOP = """\
# Methods and their parameters

Write a method as `NAME` or `NAME:key=value,key=value`. `cnseg methods NAME` shows one entry.
This page is the output of `cnseg methods --markdown`: to change it, change the docstrings."""


class Parameter(NamedTuple):
    name: str
    default: str
    values: str
    meaning: str


def summary(method: type[Method]) -> str:
    """The first paragraph of the method's own docstring."""
    return " ".join(inspect.cleandoc(method.__doc__ or "").partition("\n\n")[0].split())


def parameters(method: type[Method]) -> list[Parameter]:
    return [
        Parameter(
            name,
            "required" if field.is_required() else _default(field),
            _values(field.annotation, field.metadata),
            method.descriptions()[name],
        )
        for name, field in method.model_fields.items()
    ]


def listing(entries: Iterable[Entry]) -> str:
    """One line for each method, by kind."""
    groups = _by_kind(entries)
    width = max((len(e.method.name) for group in groups.values() for e in group), default=0)
    methods = [e.method for group in groups.values() for e in group]
    with ThreadPoolExecutor() as pool:  # some must start a program to know
        notes = dict(zip(methods, pool.map(_if_unavailable, methods), strict=True))
    blocks = []
    for heading, group in groups.items():
        lines = []
        for e in group:
            lines.append(f"  {e.method.name:{width}}  {summary(e.method)} [{e.distribution}]")
            lines += [f"  {'':{width}}  {line}" for line in notes[e.method]]
        blocks.append("\n".join([heading, *lines]))
    return "\n\n".join(blocks)


def details(entry: Entry) -> str:
    """All that is known of one method."""
    method = entry.method
    blocks = [
        f"{method.name}: {method.kind} from {entry.distribution} {entry.version}",
        inspect.cleandoc(method.__doc__ or ""),
        textwrap.fill(f"Cite: {method.citation}", WIDTH) if method.citation else "",
    ]
    blocks.append("\n".join([*_if_unavailable(method), *_declarations(method)]))
    lines = ["Parameters" if method.model_fields else "It has no parameters."]
    for name, default, values, meaning in parameters(method):
        lines.append(f"  {name}={default}  ({values})")
        lines += textwrap.wrap(meaning, WIDTH, initial_indent=" " * 6, subsequent_indent=" " * 6)
    return "\n\n".join(filter(None, [*blocks, "\n".join(lines)]))


def markdown(entries: Iterable[Entry]) -> str:
    blocks = [_PAGE_TOP]
    for heading, group in _by_kind(entries).items():
        blocks.append(f"## {heading}")
        for method in (entry.method for entry in group):
            blocks += [f"### `{method.name}`", inspect.cleandoc(method.__doc__ or "")]
            blocks += [method.citation, *_declarations(method), _parameter_table(method)]
    return "\n\n".join(filter(None, blocks))


def _if_unavailable(method: type[Method]) -> list[str]:
    return [f"Not available: {reason}" for reason in [why_unavailable(method)] if reason]


def _declarations(method: type[Method]) -> list[str]:
    added = {"column": method.adds_columns, "fact": method.adds_facts}
    grids = [
        " × ".join(f"`{key}={spell(values)}`" for key, values in table.items())
        for table in grid_tables(method)
    ]
    return [
        *["A benchmark runs it only when it is named."] * method.only_when_named,
        *[f"`--tune` tries {', and '.join(grids)}."] * bool(grids),
        *(f"It needs the track `{track}`." for track in method.needs_tracks),
        *(
            f"It adds the {what} `{k}`: {c.meaning}."
            for what in added
            for k, c in added[what].items()
        ),
    ]


def _parameter_table(method: type[Method]) -> str:
    rows = [
        (f"`{name}`", default, values, meaning.replace("|", r"\|"))
        for name, default, values, meaning in parameters(method)
    ]
    header = [("Parameter", "Default", "Values", "Meaning"), ("---",) * 4]
    return "\n".join(f"| {' | '.join(row)} |" for row in header + rows) if rows else ""


def _by_kind(entries: Iterable[Entry]) -> dict[str, list[Entry]]:
    ordered = sorted(entries, key=lambda entry: entry.method.name)
    groups = {base.kind: [e for e in ordered if e.method.kind == base.kind] for base in KINDS}
    return {f"{kind.title()}s": group for kind, group in groups.items() if group}


def _default(field: FieldInfo) -> str:
    value = field.get_default(call_default_factory=True)
    return spell(value.value if isinstance(value, Enum) else value)


def _values(annotation: Any, constraints: Iterable[Any] = ()) -> str:
    """A type and its bounds, in words."""
    origin, inner = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        nested = [c for extra in inner[1:] for c in getattr(extra, "metadata", [extra])]
        return _values(inner[0], [*constraints, *nested])
    if origin in (Union, UnionType):
        return " or ".join(_values(option, constraints) for option in inner)
    if origin is Literal:
        return " or ".join(map(spell, inner))
    if origin in (tuple, list):
        return f"list of {_values(inner[0])}"
    if isinstance(annotation, type) and issubclass(annotation, Enum):
        return " or ".join(spell(member.value) for member in annotation)
    bounds = [
        f"{sign} {spell(getattr(constraint, key))}"
        for key, sign in _BOUNDS.items()
        for constraint in constraints
        if annotation in (int, float) and getattr(constraint, key, None) is not None
    ]
    name = _TYPE_NAMES.get(annotation) or getattr(annotation, "__name__", str(annotation))
    return f"{name} {', '.join(bounds)}".rstrip()
