"""What a method's results depend on: its parameters, its files, and the libraries that it uses."""

import hashlib
import platform
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any

from cnseg.engine.blame import blaming
from cnseg.engine.code_files import files_named_by, own_packages, reached_by, sources
from cnseg.engine.combined import parts_of
from cnseg.engine.registry import installed
from cnseg.engine.specs import files_of
from cnseg.plugin.hooks import PROJECT
from cnseg.plugin.method import Method

_NUMERICAL = ("numba", "numpy", "scipy")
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
        self._loose: dict[type, str] = {}

    def with_files_read_again(self) -> "Provenance":
        fresh = Provenance()
        fresh._versions, fresh._loose = self._versions, self._loose
        return fresh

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
        providers, parts = installed().packages(), list[Any]()
        for name in dict.fromkeys(base.__module__.partition(".")[0] for base in classes):
            ours = name == PROJECT or providers.get(name) == PROJECT
            parts += map(
                self._package, [name] if ours else own_packages(name, providers.get(name), PROJECT)
            )
        for base in classes:
            if base not in self._loose and base.__module__.partition(".")[0] not in {
                PROJECT,
                *providers,
            }:
                self._loose[base] = digest(list(reached_by(base, base.__module__, set())))
            parts += [base.__qualname__, self._loose.get(base)]
        return digest(parts, [self._file(path) for path in files_named_by(classes)])

    def _package(self, name: str) -> str:
        if name not in self.packages:
            self.packages[name] = digest([(p.name, self._file(p)) for p in sources(name)])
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
