"""Every installed method, found through the entry points in the group `cnseg`."""

import logging
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from inspect import isfunction
from itertools import chain
from typing import Any, TypeVar, cast

import pluggy
from pydantic import ValidationError

from cnseg.engine.blame import described
from cnseg.model.errors import CnsegError, explain, listed, suggestion
from cnseg.model.settings import types_within
from cnseg.plugin.hooks import API_VERSION, HOOKS, PROJECT
from cnseg.plugin.method import Method
from cnseg.plugin.normalisation import Normaliser
from cnseg.plugin.programs import ProgramSegmenter
from cnseg.plugin.r_functions import RSegmenter
from cnseg.plugin.reading import Reader

Kind = TypeVar("Kind", bound=Method)

logger = logging.getLogger(__name__)
_VALID_NAME = re.compile(r"[a-z][a-z0-9_-]*")
_RESERVED_NAMES = ("none", "auto")
_THIS_API = f"this cnseg has plugin API {API_VERSION}"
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
    """Why a plugin, or a part of it, did not load, by its entry point's name."""

    def add(self, plugin: object, distribution: str, version: str) -> list[str]:
        """Register all that a module's hooks return, or nothing if any of it is faulty.

        Returns what is wrong with the hooks that had to be passed over.
        """
        if (needed := getattr(plugin, "CNSEG_API_VERSION", 1)) > API_VERSION:
            raise CnsegError(f"it needs plugin API {needed}, but {_THIS_API}; upgrade cnseg")
        manager, found, faults = pluggy.PluginManager(PROJECT), dict[tuple[str, str], Entry](), []
        manager.register(plugin)
        marked = {hook.name: hook for hook in manager.get_hookcallers(plugin) or ()}
        for name in dict.fromkeys([*marked, *dir(plugin)]):
            if name in marked and name not in HOOKS:
                faults.append(f"{_THIS_API}, with no hook '{name}'. {suggestion(name, HOOKS)}")
            elif name in HOOKS and name not in marked:
                faults.append(f"its function {name} lacks the decorator @hookimpl")
            elif name in HOOKS:
                returned = marked[name]()
                if not returned or isinstance(returned[0], type):
                    faults.append(f"its function {name} returns no list of classes")
                    continue
                for method in chain.from_iterable(returned):
                    self._admit(method, HOOKS[name], found)
                    found[method.kind, method.name] = Entry(method, distribution, version)
        self.entries.update(found)
        return faults if faults or marked else ["it has no function that is marked @hookimpl"]

    def _admit(self, method: Any, base: type[Method], own: Mapping[Any, Entry]) -> None:
        check_class(method, base)
        key = base.kind, method.name
        if key in own and (twin := own[key].method) is not method:
            raise CnsegError(f"{twin.__name__} and {method.__name__} are both named '{key[1]}'")
        if first := self.entries.get(key):
            raise CnsegError(
                f"{base.kind} '{key[1]}' is already provided by {first.distribution}. Rename it "
                "or, if it is that method, install the full cnseg or its parts, but not both"
            )

    def names(self, base: type[Method]) -> list[str]:
        return sorted(name for kind, name in self.entries if kind == base.kind)

    def usual(self, base: type[Method]) -> list[str]:
        """The names that take part in a benchmark unless others are named."""
        usual = []
        for name in self.names(base):
            if (method := self.find(base, name)).only_when_named:
                continue
            if reason := why_unavailable(method):
                logger.warning("%s '%s' is left out: %s", base.kind, name, reason)
            else:
                usual.append(name)
        return usual

    def find(self, base: type[Kind], name: str) -> type[Kind]:
        if entry := self.entries.get((base.kind, name.lower())):
            return cast(type[Kind], entry.method)
        raise self._unknown(base.kind, name, self.names(base))

    def named(self, name: str) -> list[Entry]:
        """Every method of this name: two kinds may share one."""
        if found := [entry for (_, own), entry in self.entries.items() if own == name.lower()]:
            return found
        raise self._unknown("method", name, {own for _, own in self.entries})

    def _unknown(self, kind: str, name: str, known: Iterable[str]) -> CnsegError:
        if name in self.failures:
            return CnsegError(f"plugin '{name}' failed to load: {self.failures[name]}")
        return CnsegError(f"unknown {kind} '{name}'. {suggestion(name, known)}")

    def tracks(self) -> list[str]:
        """Those that any method can use."""
        methods = [entry.method for entry in self.entries.values()]
        return sorted({track for m in methods for track in (*m.needs_tracks, *m.uses_tracks)})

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
        if reason := why_unavailable(method):
            raise CnsegError(f"{base.kind} '{name}' cannot run here: {reason}")
        typed = {key: _from_text(method, key, value) for key, value in parameters.items()}
        try:
            return method.model_validate(typed, context=context)
        except ValidationError as error:
            complaint = explain(error, method.model_fields)
            raise CnsegError(f"{base.kind} '{name}': {complaint}") from None

    def packages(self) -> dict[str, str]:
        """The distribution of each package that provides a method."""
        return {
            e.method.__module__.partition(".")[0]: e.distribution for e in self.entries.values()
        }

    def versions(self) -> dict[str, str]:
        """The version of each distribution that provides a method."""
        return dict(sorted((e.distribution, e.version) for e in self.entries.values()))


def why_unavailable(method: type[Method]) -> str | None:
    """A plugin may give the reason, or only override `available`."""
    try:
        if method.available():
            return None
        return method.why_unavailable() or "it says that it is not available"
    except Exception as error:
        return described(error, method.__module__)


def check_class(method: Any, base: type[Method]) -> None:
    if not (isinstance(method, type) and issubclass(method, base)):
        raise CnsegError(f"{method!r} is not a subclass of {base.__name__}")
    for operation in sorted(method.__abstractmethods__):
        own = [name for name, value in vars(method).items() if isfunction(value) and name[0] != "_"]
        hint = f"; it has {listed(own)}" if own else ""
        raise CnsegError(f"{method.__name__} lacks the operation '{operation}'{hint}")
    if "name" in method.model_fields:
        raise CnsegError(f"{method.__name__}.name is no parameter, so drop its annotation")
    name = getattr(method, "name", "")
    if not _VALID_NAME.fullmatch(name) or name in _RESERVED_NAMES:
        raise CnsegError(f"{method.__name__}.name must be a lower-case word, not {name!r}")
    if issubclass(method, Reader) and any(f.is_required() for f in method.model_fields.values()):
        raise CnsegError(f"{method.__name__} is asked about every file, so it needs defaults")
    check_declarations(method)


@cache
def check_declarations(method: Any) -> None:
    of_programs = ("command", "packages") if issubclass(method, ProgramSegmenter) else ()
    for key in ("needs_tracks", "uses_tracks", "uses_facts", *of_programs):
        if isinstance(getattr(method, key, ()), str):
            raise CnsegError(f"{method.__name__}.{key} must be a list of words")
    for key in ("adds_columns", "adds_facts"):
        if not isinstance(getattr(method, key), Mapping):
            raise CnsegError(f"{method.__name__}.{key} must give a Column for each name")
    if issubclass(method, ProgramSegmenter):
        key = "function" if issubclass(method, RSegmenter) else "command"
        if not hasattr(method, key):
            raise CnsegError(f"{method.__name__} needs the class attribute '{key}'")
    if issubclass(method, Normaliser):
        learns = method.learn is not Normaliser.learn
        if method.learns_from not in (("normals", "samples") if learns else (None,)):
            both = "both the operation 'learn' and learns_from, as 'normals' or 'samples'"
            raise CnsegError(f"{method.__name__} needs {both}, or neither")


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
    types = types_within(method.model_fields[key].annotation)
    if value.lower() == "none" and type(None) in types:
        return None
    if tuple in types or list in types:
        return [item.strip() for item in value.split(",")]
    return value


@cache
def installed(*only: str) -> Registry:
    """The registry of this environment. A plugin that fails is reported, and the rest work.

    With `only` some of the core's entry points it loads sooner, and their names stand anyway.
    """
    registry = Registry()
    points = [(*_origin(p), p) for p in entry_points(group=PROJECT) if not only or p.name in only]
    # "cnseg" sorts before "cnseg-NAME", so that of two claims to a name the core's stands.
    points.sort(key=lambda found: (found[0] != PROJECT, found[0], found[2].name))
    for distribution, version, point in points:
        try:
            faults = registry.add(point.load(), distribution, version)
        except CnsegError as error:
            faults = [str(error)]
        except (Exception, SystemExit) as error:
            faults = [described(error, point.module)]
            if isinstance(error, ImportError) and error.name == "cnseg.plugin":
                faults.append(f"{_THIS_API}, and the plugin may need a newer one")
        if faults:
            registry.failures[point.name] = reason = "; ".join(faults)
            logger.warning("plugin '%s' (%s) failed to load: %s", point.name, distribution, reason)
    return registry


def _origin(point: EntryPoint) -> tuple[str, str]:
    return _name_and_version(point.dist) if point.dist else (point.name, "unknown")


@cache
def _name_and_version(distribution: Any) -> tuple[str, str]:
    metadata = distribution.metadata  # parsed anew at each access
    return metadata["Name"], metadata["Version"]
