"""Where compiled kernels are kept, and when they go stale.

numba watches only a kernel's own file, though the constants and functions that it takes from other
files are compiled into it. Here they are all part of the key.
"""

import hashlib
import os
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from enum import EnumMeta
from functools import cache
from importlib import import_module
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from filelock import FileLock
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.core.types import Type

_KEYED_BY_VERSION = ("builtins", "llvmlite", "math", "numba", "numpy")


class _Cache(FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any], options: Mapping[str, Any]) -> None:
        super().__init__(function)
        self._reached = function, options

    def load_overload(self, signature: Any, context: Any) -> Any:
        """numba would first import all that compiling needs, which is a quarter of a small run.

        Compiled code needs only the runtime, and the symbols that hashing defines.
        """
        import_module("numba.cpython.hashing")
        rtsys.initialize(context)
        with self._locked(), self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)

    def save_overload(self, *arguments: Any) -> None:
        with self._locked():
            super().save_overload(*arguments)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """numba writes its index before the code, so another process could load the wrong code."""
        with ExitStack() as held:
            with suppress(OSError):  # the folder has been removed, or cannot be locked
                held.enter_context(FileLock(Path(self.cache_path, ".cnseg-kernels.lock"), 10))
            yield

    def _index_key(self, *arguments: Any) -> tuple[Any, ...]:
        text = "\0".join(_contents(self._reached, set()))
        return *super()._index_key(*arguments), hashlib.sha256(text.encode()).hexdigest()


def open_cache(function: Callable[..., Any], options: Mapping[str, Any]) -> _Cache | None:
    """In one of numba's places, or else a private temporary folder; None if none can be written."""
    with suppress(RuntimeError):
        return _Cache(function, options)
    usual = numba.config.CACHE_DIR
    try:
        folder = Path(tempfile.gettempdir(), f"cnseg-kernels-{os.getuid()}")
        folder.mkdir(mode=0o700, exist_ok=True)
        # What lies there gets run, so nobody else may have written it.
        if (status := folder.lstat()).st_uid != os.getuid() or status.st_mode & 0o077:
            return None
        numba.config.CACHE_DIR = str(folder)
        return _Cache(function, options)
    except (AttributeError, OSError, RuntimeError):
        return None
    finally:
        numba.config.CACHE_DIR = usual


def _contents(value: Any, seen: set[Any], names: Sequence[str] = ()) -> Iterator[str]:
    """All that compiling `value` can depend on. Of a module, that is its attributes in `names`."""
    if isinstance(value, ModuleType):
        if value.__name__.partition(".")[0] not in _KEYED_BY_VERSION and (value, names) not in seen:
            seen.add((value, names))
            yield from _contents([vars(value).get(name) for name in names], seen, names)
    elif isinstance(value, np.ndarray):
        yield f"{value.dtype}{value.shape}{hashlib.sha256(value.tobytes()).hexdigest()}"
    elif isinstance(value, int | float | complex | str | bytes | np.generic | np.dtype | Type):
        yield repr(value)
    elif isinstance(value, tuple | list):
        for item in (*getattr(value, "_fields", ()), *value):
            yield from _contents(item, seen, names)
    elif isinstance(value, set | frozenset):
        yield repr(sorted(map(repr, value)))
    elif isinstance(value, Mapping):
        yield from _contents(list(value.items()), seen, names)
    elif isinstance(value, CodeType):
        yield from _contents((value.co_code, value.co_names, value.co_consts), seen)
    elif isinstance(value, EnumMeta):
        yield repr(value.__members__)
    elif isinstance(value, type):
        yield f"{value.__name__}{getattr(value, '_fields', '')}"
    elif callable(value):
        yield getattr(value, "__name__", "")
        yield from _contents(getattr(value, "targetoptions", None), seen)
        function = getattr(value, "__wrapped__", value)  # a dispatcher's or an intrinsic's own
        ours = isinstance(function, FunctionType) and function not in seen
        if ours and str(function.__module__).partition(".")[0] not in _KEYED_BY_VERSION:
            seen.add(function)
            code, cells = function.__code__, function.__closure__ or ()
            used = _names_in(code)
            yield _digest(code.co_filename)  # an @overload beside it is not among its names
            reached = [*map(function.__globals__.get, used), *(c.cell_contents for c in cells)]
            yield from _contents((code, function.__defaults__, reached), seen, used)


@cache
def _digest(file: str) -> str:
    return hashlib.sha256(Path(file).read_bytes()).hexdigest() if os.path.isfile(file) else ""


def _names_in(code: CodeType) -> tuple[str, ...]:
    nested = (name for c in code.co_consts if isinstance(c, CodeType) for name in _names_in(c))
    return tuple(dict.fromkeys((*code.co_names, *nested)))
