"""Every installed method, found through the entry points in the group `cnseg`."""

import logging
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from inspect import isabstract
from typing import Any, TypeVar, cast, get_args, get_origin

import pluggy
from pydantic import ValidationError

from cnseg.contracts import hooks
from cnseg.contracts.method import Method
from cnseg.errors import CnsegError, explain, suggestion

Kind = TypeVar("Kind", bound=Method)

logger = logging.getLogger(__name__)
_VALID_NAME = re.compile(r"[a-z][a-z0-9_-]*")
_RESERVED_NAMES = ("none", "auto")
# A comma starts a parameter only where a key follows, so that a value may be a list.
_NEXT_PARAMETER = re.compile(r",(?=\s*[\w-]+\s*=)")


@dataclass(frozen=True)
class Entry:
    method: type[Method]
    distribution: str
    version: str


@dataclass
class Registry:
    entries: dict[tuple[str, str], Entry] = field(default_factory=dict)
    """By kind and name."""
    failures: dict[str, str] = field(default_factory=dict)
    """Why a plugin did not load, by its entry point's name."""

    def add(self, plugin: object, distribution: str, version: str) -> None:
        """Register all that a module's hooks return, or nothing if any of it is faulty."""
        manager = pluggy.PluginManager(hooks.PROJECT)
        manager.add_hookspecs(hooks)
        manager.register(plugin)
        manager.check_pending()
        found = {}
        for base in hooks.KINDS:
            for methods in getattr(manager.hook, f"cnseg_{base.kind}s")():
                for method in methods:
                    self._check_newcomer(method, base)
                    found[base.kind, method.name] = Entry(method, distribution, version)
        self.entries.update(found)

    def _check_newcomer(self, method: Any, base: type[Method]) -> None:
        if not (isinstance(method, type) and issubclass(method, base)) or isabstract(method):
            raise TypeError(f"{method!r} is not a complete subclass of {base.__name__}")
        name = getattr(method, "name", "")
        if not _VALID_NAME.fullmatch(name) or name in _RESERVED_NAMES:
            raise ValueError(f"{method.__name__}.name must be a lower-case word, not {name!r}")
        if first := self.entries.get((base.kind, name)):
            raise ValueError(
                f"{base.kind} '{name}' is already provided by {first.distribution}. Install the "
                "full cnseg, or the core plus chosen plugins, but not both"
            )

    def names(self, base: type[Method]) -> list[str]:
        return sorted(name for kind, name in self.entries if kind == base.kind)

    def find(self, base: type[Kind], name: str) -> type[Kind]:
        if entry := self.entries.get((base.kind, name.lower())):
            return cast(type[Kind], entry.method)
        if name in self.failures:
            raise CnsegError(f"plugin '{name}' failed to load: {self.failures[name]}")
        raise CnsegError(f"unknown {base.kind} '{name}'. {suggestion(name, self.names(base))}")

    def create(self, base: type[Kind], spec: str | Kind, context: Any = None) -> Kind:
        """The method written as `NAME` or `NAME:key=value,key=value`; or `spec`, if it is one."""
        if not isinstance(spec, str):
            return spec
        name, parameters = parse_spec(spec)
        return self.build(base, name, parameters, context)

    def build(
        self, base: type[Kind], name: str, parameters: Mapping[str, Any], context: Any = None
    ) -> Kind:
        """The named method with validated parameters. `context` reaches its validators."""
        method = self.find(base, name)
        typed = {key: _from_text(method, key, value) for key, value in parameters.items()}
        try:
            return method.model_validate(typed, context=context)
        except ValidationError as error:
            complaint = explain(error, method.model_fields)
            raise CnsegError(f"{base.kind} '{name}': {complaint}") from None

    def versions(self) -> dict[str, str]:
        """The version of each distribution that provides a method."""
        return dict(sorted((e.distribution, e.version) for e in self.entries.values()))


def parse_spec(spec: str) -> tuple[str, dict[str, str]]:
    """`NAME:key=value,key=value` as its name and its parameters."""
    name, _, rest = spec.partition(":")
    parameters = {}
    for pair in _NEXT_PARAMETER.split(rest) if rest.strip() else ():
        key, equals, value = (part.strip() for part in pair.partition("="))
        key = key.replace("-", "_")
        if not equals:
            raise CnsegError(f"in '{spec}', write '{pair}' as key=value")
        if key in parameters:
            raise CnsegError(f"in '{spec}', '{key}' is given twice")
        parameters[key] = value
    return name.strip(), parameters


def _from_text(method: type[Method], key: str, value: Any) -> Any:
    """Lists and `none`, which pydantic does not read from text by itself."""
    if not isinstance(value, str) or key not in method.model_fields:
        return value
    annotation = method.model_fields[key].annotation
    options = (annotation, *get_args(annotation))
    if value.lower() == "none" and type(None) in options:
        return None
    if any(get_origin(option) in (tuple, list) for option in options):
        return [item.strip() for item in value.split(",")]
    return value


@cache
def installed() -> Registry:
    """The registry of this environment. A plugin that fails is reported, and the rest work."""
    registry = Registry()
    points = [(*_origin(point), point) for point in entry_points(group=hooks.PROJECT)]
    # "cnseg" sorts before "cnseg-NAME", so that of two claims to a name the core's stands.
    points.sort(key=lambda found: (found[0] != hooks.PROJECT, found[0], found[2].name))
    for distribution, version, point in points:
        try:
            registry.add(point.load(), distribution, version)
        except (Exception, SystemExit) as error:
            registry.failures[point.name] = reason = f"{type(error).__name__}: {error}"
            logger.warning("plugin '%s' (%s) failed to load: %s", point.name, distribution, reason)
    return registry


def _origin(point: EntryPoint) -> tuple[str, str]:
    return _name_and_version(point.dist) if point.dist else (point.name, "unknown")


@cache
def _name_and_version(distribution: Any) -> tuple[str, str]:
    metadata = distribution.metadata  # parsed anew at each access
    return metadata["Name"], metadata["Version"]
