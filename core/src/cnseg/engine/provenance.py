"""What a method's results depend on: its parameters, its files, and the libraries that it uses."""

import hashlib
import os
import platform
import re
import sys
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from importlib import metadata
from inspect import isfunction
from pathlib import Path
from typing import Any

from cnseg.engine.blame import blaming
from cnseg.engine.combined import parts_of
from cnseg.engine.registry import installed
from cnseg.engine.specs import files_of
from cnseg.plugin.hooks import PROJECT
from cnseg.plugin.method import Method

_NUMERICAL = ("numba", "numpy", "scipy")
_PROGRAMS = (".py", ".r", ".sh", ".jl", ".pl", ".m", ".jar", ".so", ".dll", ".dylib")
_NO_SOURCE = (".log", ".tmp", ".pyc", "~")
_REQUIREMENT = re.compile(r"[\w.-]+")

Code = dict[str, Any]
"""A class's `distribution` and `version` if it has them, its `checksum`, and what it `uses`."""


def digest(*parts: Any) -> str:
    return hashlib.sha256(repr(parts).encode(errors="backslashreplace")).hexdigest()[:24]


class Provenance:
    """Reads each file and version once, so one is made for each run."""

    def __init__(self) -> None:
        self.packages: dict[str, str] = {}
        """The checksum of each that has been read."""
        self._code: dict[type, Code] = {}
        self._files: dict[Path, str] = {}
        self._versions: dict[str, str] = {}

    def of_all(self, methods: Iterable[Method]) -> dict[str, Code]:
        """By kind and name."""
        parts = (part for method in methods for part in parts_of(method))
        return {f"{part.kind} {part.name}": self.of(type(part)) for part in parts}

    def of(self, method: type[Method]) -> Code:
        if method not in self._code:
            entry = installed().entries.get((method.kind, method.name))
            origin, libraries = {}, list(_NUMERICAL)
            if entry and entry.method is method:
                origin = {"distribution": entry.distribution, "version": entry.version}
                libraries += _requirements(entry.distribution)
            uses = {"python": platform.python_version(), **{n: self._version(n) for n in libraries}}
            with blaming(method):
                uses |= {str(name): str(value) for name, value in method.tool_versions().items()}
            self._code[method] = origin | {"checksum": self._checksum(method), "uses": uses}
        return self._code[method]

    def identity(self, method: Method, libraries: bool = True) -> str:
        """The same on another machine: a file counts by its content, and not by its place."""
        parts = []
        for part in parts_of(method):
            code = self.of(type(part))
            plain = [(key, value) for key, value in part if not isinstance(value, Path)]
            if libraries:
                plain += sorted(code["uses"].items())
            files = [self._file(path) for path in files_of(part) if path.is_file()]
            parts.append(
                (part.kind, part.name, code["checksum"], code.get("version"), plain, files)
            )
        return digest(_as_floats(parts))

    def _checksum(self, method: type[Method]) -> str:
        classes = [base for base in method.__mro__ if issubclass(base, Method)]
        parts = [self._package(base.__module__.partition(".")[0]) for base in classes]
        parts += [_definition(base) for base in classes]
        return digest(parts, [self._file(path) for path in _files_named_by(classes)])

    def _package(self, name: str) -> str:
        if name not in self.packages:
            self.packages[name] = digest([(p.name, self._file(p)) for p in _sources(name)])
        return self.packages[name]

    def _file(self, path: Path) -> str:
        if path not in self._files:
            with path.open("rb") as file:
                self._files[path] = hashlib.file_digest(file, "sha256").hexdigest()
        return self._files[path]

    def _version(self, library: str) -> str:
        if library not in self._versions:
            self._versions[library] = "not installed"
            with suppress(metadata.PackageNotFoundError):
                self._versions[library] = metadata.version(library)
        return self._versions[library]


def libraries_in(code: Mapping[str, Code]) -> dict[str, str]:
    return dict(sorted(pair for own in code.values() for pair in own["uses"].items()))


def _as_floats(value: Any) -> Any:
    """A default of 8 is not validated, and is the same setting as a stated 8.0."""
    if isinstance(value, list | tuple):
        return list(map(_as_floats, value))
    return float(value) if type(value) is int and abs(value) < 2**53 else value


def _requirements(distribution: str) -> list[str]:
    needs = [] if distribution == PROJECT else metadata.requires(distribution) or []
    names = (_REQUIREMENT.findall(need)[0] for need in needs if "extra ==" not in need)
    return [name for name in names if name != PROJECT]


def _sources(name: str) -> list[Path]:
    """All of a package's files; or a lone module, with the programs beside it that it mentions."""
    module = sys.modules.get(name)
    if homes := getattr(module, "__path__", None):
        return [path for home in homes for path in _files_under(home)]
    if not (home := Path(getattr(module, "__file__", None) or "")).is_file():
        return []
    found = [home]
    beside = [p for p in sorted(home.parent.iterdir()) if _is_program(p)]
    for source in found:  # which grows meanwhile
        words = set(re.findall(rb"[\w-]+", source.read_bytes()))
        found += [p for p in beside if os.fsencode(p.stem) in words and p not in found]
    return found


def _is_program(path: Path) -> bool:
    return path.is_file() and (
        path.suffix.lower() in _PROGRAMS or (not path.suffix and os.access(path, os.X_OK))
    )


def _files_under(home: str) -> Iterator[Path]:
    for entry in sorted(os.scandir(home), key=lambda entry: entry.name):
        if entry.name.startswith((".", "__pycache__")) or entry.name.endswith(_NO_SOURCE):
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from _files_under(entry.path)
        elif entry.is_file():
            yield Path(entry.path)


def _files_named_by(classes: Iterable[type]) -> list[Path]:
    """In class attributes, such as a command's script, wherever they lie."""
    named: list[Any] = []
    for value in (v for base in classes for key, v in vars(base).items() if key[0] != "_"):
        named += value if isinstance(value, list | tuple) else [value] * isinstance(value, Path)
    return [Path(word) for word in named if isinstance(word, str | Path) and os.path.isfile(word)]


def _definition(method: type) -> str:
    """What its module's file does not show of a class."""
    module = sys.modules.get(method.__module__)
    if "<locals>" in method.__qualname__ or not os.path.isfile(getattr(module, "__file__", "")):
        import cloudpickle

        try:
            return digest(cloudpickle.dumps(method))
        except Exception:  # then nothing shows it to be the same as before
            return uuid.uuid4().hex
    if method.__module__ != "__main__":
        return method.__qualname__
    # A script may set its constants from its arguments.
    names = [n for f in vars(method).values() if isfunction(f) for n in f.__code__.co_names]
    values = [*(vars(module).get(name) for name in names), *vars(method).values()]
    return digest(method.__qualname__, [v for v in values if isinstance(v, int | float | str)])
