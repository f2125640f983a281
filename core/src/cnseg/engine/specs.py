"""Methods and suites as users write them, as text or as a table, with sweeps over parameters."""

from collections.abc import Iterable, Mapping
from itertools import islice, product
from math import prod
from pathlib import Path
from typing import Any

from cnseg.engine.pipeline import create_segmenter
from cnseg.engine.registry import Kind, installed, parse_spec
from cnseg.model.errors import CnsegError
from cnseg.model.settings import spell, types_within, validated
from cnseg.plugin.method import Method
from cnseg.plugin.segmentation import Segmenter

MAX_SWEEP = 1000

Spec = str | dict[str, Any]
"""`NAME:key=value`, or a table with `name` and the parameters."""


def expand(base: type[Kind], specs: Iterable[Spec | Kind], context: Any = None) -> list[Kind]:
    """The methods that `specs` stand for, each once. A list for one value is a sweep over it."""
    methods: list[Any] = []
    for spec in specs:
        if isinstance(spec, base):
            methods.append(spec)
        elif not isinstance(spec, str | Mapping):
            raise CnsegError(f"{spec!r} is neither a {base.kind} nor the name of one")
        elif base is Segmenter and isinstance(spec, str) and "+" in spec:
            methods.append(create_segmenter(spec))
        else:
            methods += _sweep(base, spec, MAX_SWEEP - len(methods), context)
    return list({(type(method), repr(written(method))): method for method in methods}.values())


def _sweep(base: type[Kind], spec: str | Mapping[str, Any], room: int, context: Any) -> list[Kind]:
    parameters: dict[str, Any]
    if isinstance(spec, str):
        name, parameters = parse_spec(spec)
    else:
        parameters = dict(spec)
        name = parameters.pop("name", None)
        if not isinstance(name, str):
            raise CnsegError(f"a {base.kind} that is given as a table needs the key 'name'")
    method = installed().find(base, name)
    choices = {key: _choices(method, key, value) for key, value in parameters.items()}
    size = prod(map(len, choices.values()))
    if not size:
        empty = next(key for key, values in choices.items() if not values)
        raise CnsegError(f"{base.kind} '{name}': '{empty}' is an empty list")
    if size > room:
        raise CnsegError(
            f"{base.kind} '{name}': this sweep has {size:,} settings, and a study may have "
            f"{MAX_SWEEP:,} {base.kind}s in all"
        )
    return [
        installed().build(base, name, dict(zip(choices, values, strict=True)), context)
        for values in product(*choices.values())
    ]


def _choices(method: type[Method], key: str, value: Any) -> list[Any]:
    field = method.model_fields.get(key)
    types = types_within(field.annotation) if field else [str]
    if tuple in types or list in types:  # it takes a list, so its sweep is a list of lists
        nested = isinstance(value, list | tuple) and any(isinstance(v, list | tuple) for v in value)
        return list(value) if nested else [value]
    if isinstance(value, str) and Path not in types and str not in types:
        return [item.strip() for item in value.split(",")]
    return list(value) if isinstance(value, list | tuple) else [value]


def grid_tables(method: type[Method]) -> list[Mapping[str, Any]]:
    grid = getattr(method, "tuning_grid", ())
    return [table for table in ([grid] if isinstance(grid, Mapping) else grid) if table]


def on_its_grid(method: Segmenter) -> list[Segmenter]:
    """Itself, and then each other setting of its grid. The parameters that it was given stay."""
    stated = {key: value for key, value in method if key in method.model_fields_set}
    settings = {repr(list(method)): method}
    try:
        for table in grid_tables(type(method)):
            free = {key: values for key, values in table.items() if key not in stated}
            for values in islice(product(*free.values()), MAX_SWEEP):
                other = validated(type(method), stated | dict(zip(free, values, strict=True)))
                settings.setdefault(repr(list(other)), other)
    except (CnsegError, TypeError, AttributeError) as error:
        raise CnsegError(f"the tuning_grid of '{method.label}' is faulty: {error}") from None
    return list(settings.values())


def written(method: Method) -> Spec:
    """What gives the same method again: its label, unless that has free text in it."""
    stated = {key: value for key, value in method if key in method.model_fields_set}
    if any(isinstance(v, Path) or (isinstance(v, str) and "=" in v) for v in stated.values()):
        return {"name": method.name, **method.model_dump(mode="json", include=set(stated))}
    return method.label


def files_of(method: Method) -> list[Path]:
    """The files that its parameters name, and those in the folders that they name."""
    paths = [value for _, value in method if isinstance(value, Path)]
    return [
        file for path in paths for file in (sorted(path.iterdir()) if path.is_dir() else [path])
    ]


def labels(methods: Iterable[Method]) -> list[str]:
    """A distinct label for each, which shows no folder."""
    short = []
    for method in methods:
        label = method.label
        for _, value in method:
            label = label.replace(spell(value), value.name) if isinstance(value, Path) else label
        short.append(label)
    return distinct(short)


def distinct(names: Iterable[str]) -> list[str]:
    counts: dict[str, int] = {}
    result = []
    for name in names:
        counts[name] = counts.get(name, 0) + 1
        result.append(name if counts[name] == 1 else f"{name} ({counts[name]})")
    return result
