"""Which files and values make up a method's code."""

import os
import re
import sys
import sysconfig
import uuid
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

_PROGRAMS = (".py", ".r", ".sh", ".jl", ".pl", ".m", ".jar", ".so", ".dll", ".dylib")
_NO_SOURCE = (".log", ".tmp", ".pyc", "~")
_IMPORT = re.compile(rb"^\s*(?:from|import)\s+([A-Za-z_]\w*)", re.MULTILINE)
_INSTALLED = tuple(map(sysconfig.get_path, ("stdlib", "platstdlib", "purelib", "platlib")))


def sources(name: str) -> list[Path]:
    """All of a package's files; or a lone module, with the programs beside it that it mentions."""
    homes, file = _place_of(name)
    if homes:
        return [path for home in homes for path in _files_under(home)]
    if not (home := Path(file or "")).is_file():
        return []
    found = [home]
    beside = [path for path in sorted(home.parent.iterdir()) if _is_program(path)]
    if str(home).startswith(_INSTALLED):  # where the modules beside it are other people's
        beside = [path for path in beside if path.suffix != ".py"]
    for source in found:  # which grows meanwhile
        words = set(re.findall(rb"[\w-]+", source.read_bytes()))
        found += [p for p in beside if os.fsencode(p.stem) in words and p not in found]
    return found


def _place_of(name: str) -> tuple[Iterable[str], str | None]:
    if module := sys.modules.get(name):
        return getattr(module, "__path__", ()), getattr(module, "__file__", None)
    spec = find_spec(name)
    return (spec.submodule_search_locations or (), spec.origin) if spec else ((), None)


def own_packages(name: str, distribution: str | None, but: str) -> list[str]:
    """A package, and those that it imports from its own distribution or from a working copy."""
    shipped = {
        file.parts[0].removesuffix(".py")
        for file in (distribution and metadata.files(distribution)) or ()
    }
    found = [name]
    for package in found:  # which grows meanwhile
        texts = (path.read_bytes() for path in sources(package) if path.suffix == ".py")
        for other in sorted({word.decode() for text in texts for word in _IMPORT.findall(text)}):
            if other not in (*found, but, *sys.stdlib_module_names):
                file = _place_of(other)[1]
                found += [other] * bool(other in shipped or (file and not _is_installed(file)))
    return found


def _is_installed(file: str) -> bool:
    return file.startswith(_INSTALLED) or "-packages" in file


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


def files_named_by(classes: Iterable[type]) -> list[Path]:
    """In class attributes, such as a command's script, wherever they lie."""
    named: list[Any] = []
    for value in (v for base in classes for key, v in vars(base).items() if key[0] != "_"):
        named += value if isinstance(value, list | tuple) else [value] * isinstance(value, Path)
    return [Path(word) for word in named if isinstance(word, str | Path) and os.path.isfile(word)]


def reached_by(value: Any, module: str, seen: set[int]) -> Iterator[Any]:
    """What a class of a script or notebook is now: its code, and the values that this reads."""
    if isinstance(value, int | float | str | bytes | Path | None):
        yield value
    elif isinstance(value, dict | list | tuple | set | frozenset):
        items = sorted(value, key=repr) if isinstance(value, set | frozenset) else value
        if id(value) not in seen:
            for item in [*items, *value.values()] if isinstance(value, dict) else items:
                yield from reached_by(item, module, seen | {id(value)})
    elif isinstance(value, CodeType):
        yield from reached_by((value.co_code, value.co_names, value.co_consts), module, seen)
    elif isinstance(value, property):
        yield from reached_by(value.fget, module, seen)
    elif hasattr(value, "__wrapped__") and not isinstance(value, ModuleType):  # as a kernel has
        yield from reached_by(value.__wrapped__, module, seen)
    elif isinstance(value, FunctionType | type | ModuleType):
        yield value.__name__
        if getattr(value, "__module__", None) == module and id(value) not in seen:
            seen.add(id(value))
            yield from reached_by(_parts_of(value), module, seen)
    else:
        yield _pickled(value)


def _parts_of(value: Any) -> list[Any]:
    if isinstance(value, type):
        hidden = ("__", "_abc", "model_")  # of Python's and pydantic's making
        return [part for key, part in vars(value).items() if not key.startswith(hidden)]
    parts = [
        value.__code__,
        value.__defaults__,
        *map(value.__globals__.get, _names_in(value.__code__)),
    ]
    for cell in value.__closure__ or ():
        with suppress(ValueError):  # it is empty
            parts.append(cell.cell_contents)
    return parts


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        yield from _names_in(inner) if isinstance(inner, CodeType) else ()


def _pickled(value: Any) -> Any:
    import cloudpickle

    try:
        return cloudpickle.dumps(value)
    except Exception:  # then nothing shows it to be the same as before
        return uuid.uuid4().hex
