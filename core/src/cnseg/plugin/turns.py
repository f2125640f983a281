"""One thread at a time runs the Python around small samples, while the others run kernels.

Two threads that are both in Python hand the interpreter's lock back and forth at every numpy call,
and that costs more than the calls do.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

_turn = threading.Lock()
_this_thread = threading.local()


@contextmanager
def in_turn() -> Iterator[None]:
    with _turn:
        _this_thread.has_turn = True
        try:
            yield
        finally:
            _this_thread.has_turn = False


@contextmanager
def alongside() -> Iterator[None]:
    """Around a kernel that takes a while: another thread may have the turn meanwhile."""
    if not getattr(_this_thread, "has_turn", False):
        yield
        return
    _this_thread.has_turn = False
    _turn.release()
    try:
        yield
    finally:
        _turn.acquire()
        _this_thread.has_turn = True
