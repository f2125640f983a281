"""The decorator for kernels: compiled on first use, cached on disk, and free of the GIL."""

import logging
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast, overload

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

logger = logging.getLogger(__name__)
_SHARED_KERNELS = Path(__file__).parent


@overload
def kernel(function: Function, /) -> Function: ...
@overload
def kernel(**options: Any) -> Callable[[Function], Function]: ...
def kernel(function: Any = None, /, **options: Any) -> Any:
    """`numba.njit(cache=True, nogil=True)`, with a cache that never serves stale code.

    Division follows numpy: by zero it gives infinity or NaN, and raises nothing.
    """
    if function is None:
        return lambda function: kernel(function, **options)
    # numba's cache watches only the function's own file, but is named after the function.
    # Naming it after all that the function can call makes any change there compile afresh.
    home = Path(function.__code__.co_filename).parent
    function.__qualname__ += f"_{_digest(_SHARED_KERNELS) ^ _digest(home) // 2:08x}"
    options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, **options}
    try:
        return numba.njit(function, cache=True, **options)
    except RuntimeError:  # no folder can be written to, or the function has no file
        return numba.njit(function, **options)


def inline(function: Function) -> Function:
    """For a step that only kernels call. It compiles faster, and is cached with its caller."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "error_model": "numpy"}
    return cast(Function, numba.extending.register_jitable(**options)(function))


@cache
def _digest(folder: Path) -> int:
    sources = (path.read_bytes() for path in sorted(folder.glob("*.py")))
    markers = (b"@kernel", b"@inline", b"@intrinsic")
    return zlib.crc32(b"".join(s for s in sources if any(marker in s for marker in markers)))


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Tells the user, once, why a first run is slow."""

    told = False

    def on_start(self, event: Any) -> None:
        if not self.told:
            self.told = True
            logger.info("compiling the methods for this machine; later runs skip this")

    def on_end(self, event: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
