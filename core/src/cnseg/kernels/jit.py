"""The decorator for kernels: compiled on first use, cached on disk, and free of the GIL."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast, overload

import numba
from numba.core import event

from cnseg.kernels.cache import open_cache

Function = TypeVar("Function", bound=Callable[..., Any])

logger = logging.getLogger(__name__)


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
    options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, **options}
    dispatcher = numba.njit(function, **options)
    dispatcher.is_cnseg_kernel = True
    if cache := open_cache(function, options):
        dispatcher._cache = cache
    return dispatcher


def inline(function: Function) -> Function:
    """For a step that only kernels call. It compiles faster, and is cached with its caller."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "error_model": "numpy"}
    return cast(Function, numba.extending.register_jitable(**options)(function))


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Tells the user, once, why a run is slow."""

    told = False

    def on_start(self, event: Any) -> None:
        if self.told or not hasattr(event.data["dispatcher"], "is_cnseg_kernel"):
            return
        self.told = True
        if event.data["dispatcher"].stats.cache_path:
            logger.info("compiling the methods for this machine; later runs skip this")
        else:
            logger.warning("compiling, as every run will: set NUMBA_CACHE_DIR to a writable folder")

    def on_end(self, event: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
