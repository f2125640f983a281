"""Inside an isolated process. It shows who is at work, so that its parent knows whom to blame."""

import atexit
import faulthandler
import gc
import logging
import mmap
import os
import pickle
import shutil
import signal
import struct
import sys
import threading
import time
from contextlib import suppress
from math import inf
from pathlib import Path
from typing import Any

from cnseg.engine import blame
from cnseg.plugin.method import Method
from cnseg.plugin.processes import stop_programs

COMPILING = 1e18
"""In place of the time at which a method began: compiling does not count towards its limit."""
_PID, _STATE = struct.Struct("q"), struct.Struct("dq200p")
_OBJECTS_BETWEEN_COLLECTIONS = 200_000


class Marker:
    """A few bytes that both processes have mapped, and which outlast the one that writes them."""

    def __init__(self, path: Path) -> None:
        with path.open("r+b") as file:
            self._bytes = mmap.mmap(file.fileno(), 0)

    @classmethod
    def create(cls, path: Path) -> "Marker":
        path.write_bytes(bytes(_PID.size + _STATE.size))
        return cls(path)

    @property
    def pid(self) -> int:
        return int(_PID.unpack_from(self._bytes)[0])

    @pid.setter
    def pid(self, pid: int) -> None:
        _PID.pack_into(self._bytes, 0, pid)

    def write(self, since: float, row: int, method: str) -> None:
        # Not `pack_into`, which first writes zeros that the parent might read.
        self._bytes[_PID.size :] = _STATE.pack(since, row, method.encode())

    def clear(self) -> None:
        self.write(inf, -1, "")

    def read(self) -> tuple[float, int, str]:
        since, row, method = _STATE.unpack(self._bytes[_PID.size :])
        return since, row, method.decode(errors="replace")


class _Watcher(blame.Watcher):
    def __init__(self, marker: Marker) -> None:
        self._marker, self._row, self._compiling = marker, -1, 0
        self._methods = [""]

    def at_row(self, row: int) -> None:
        self._row = row

    def enter(self, method: Method | type[Method]) -> None:
        self._methods.append(f"{method.kind} '{method.name}'")
        self._show()

    def leave(self) -> None:
        self._methods.pop()
        self._show()

    def notify(self, event: Any) -> None:
        """From numba, as it begins or ends a compilation."""
        self._compiling += 1 if event.is_start else -1
        self._show()

    def _show(self) -> None:
        since = COMPILING if self._compiling else time.monotonic() if self._methods[-1] else inf
        self._marker.write(since, self._row, self._methods[-1])


class _Notices(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.kept: list[tuple[int, str]] = []

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno != logging.INFO:  # the parent tells of compiling, and in time
            self.kept.append((record.levelno, self.format(record)))


def start(path: Path, parent: int) -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    marker = Marker(path)
    atexit.register(gc.freeze)
    atexit.register(setattr, marker, "pid", 0)  # or the parent might kill the number's next owner
    if hasattr(os, "setsid"):
        os.setsid()  # Ctrl-C is the parent's to handle, and one signal then ends all that we start
        threading.Thread(target=_end_with, args=(parent, path.parent), daemon=True).start()
    marker.pid = os.getpid()
    with suppress(OSError):  # when memory runs out, Linux is to choose this before the parent
        Path("/proc/self/oom_score_adj").write_text("1000")

    from numba.core import event

    blame.watcher = watcher = _Watcher(marker)
    event.Listener.register(_Watcher)
    event.register("numba:compile", watcher)


def _end_with(parent: int, scratch: Path) -> None:
    while os.getppid() == parent:
        time.sleep(1)
    shutil.rmtree(scratch, ignore_errors=True)
    os.killpg(0, signal.SIGKILL)


def call(
    packed: bytes, folder: str, environment: dict[str, str], log_level: int
) -> tuple[Any, list[tuple[int, str]]]:
    """In the parent's present folder and environment. Returns the answer and what was logged."""
    os.chdir(folder)
    for name in os.environ.keys() - environment.keys():
        del os.environ[name]
    os.environ.update({k: v for k, v in environment.items() if os.environ.get(k) != v})
    (faulthandler.enable if log_level == logging.DEBUG else faulthandler.disable)()
    logger, notices = logging.getLogger("cnseg"), _Notices()
    logger.setLevel(log_level)
    logger.addHandler(notices)
    try:
        work, item = pickle.loads(packed)
        return work(item), notices.kept
    finally:
        logger.removeHandler(notices)
        sys.stdout.flush()


def finish_run() -> None:
    stop_programs()
