"""Work in a process of its own, so that a plugin that crashes or hangs takes nothing else along."""

import logging
import multiprocessing
import os
import re
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import cloudpickle
import loky
from loky.process_executor import TerminatedWorkerError

from cnseg.engine import isolated_worker
from cnseg.engine.isolated_worker import COMPILING, Marker
from cnseg.engine.registry import installed
from cnseg.plugin.hooks import PROJECT
from cnseg.plugin.method import Method
from cnseg.plugin.processes import SCRATCH_VARIABLE

Answer = TypeVar("Answer")

_IDLE_SECONDS = 60
"""A process waits so long for the next run, since starting one takes about a second."""
_LOOK_EVERY = 0.2
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")

logger = logging.getLogger(__name__)
_lock = threading.Lock()
_processes: list["_Process"] = []
_cancelled: set[str] = set()
_told_of_compiling: set[str] = set()


class LostProcessError(Exception):
    def __init__(self, how: str, row: int, method: str) -> None:
        self.how, self.row, self.method = how, row, method
        """What happened; and the row and method that were at work, or -1 and nothing."""


@dataclass(frozen=True)
class Isolation:
    """For one run. It holds no process, so it can travel to a cluster's workers."""

    run: str
    timeout: float
    packages: Mapping[str, str]
    """Their checksums. A process that has imported another state of one cannot serve."""

    def call(self, work: Callable[[Any], Answer], item: Any) -> Answer:
        process = self._take()
        try:
            return process.call(work, item, self)
        except LostProcessError:
            process.end()
            raise
        finally:
            process.busy = False

    def _take(self) -> "_Process":
        with _lock:
            if self.run in _cancelled:
                raise KeyboardInterrupt
            for process in [p for p in _processes if not p.busy]:
                agrees = all(
                    process.packages.get(n, own) == own for n, own in self.packages.items()
                )
                if process.path == sys.path and agrees:
                    break
                process.end()
            else:
                _processes.append(process := _Process())
            process.busy, process.run = True, self.run
            process.packages |= self.packages
            return process

    @contextmanager
    def running(self) -> Iterator[None]:
        """An interruption ends the run's processes. Otherwise only their programs end."""
        try:
            yield
        except BaseException:
            with _lock:
                _cancelled.add(self.run)
            for process in [p for p in _processes if p.run == self.run or not p.busy]:
                process.end()
            raise
        for process in [p for p in _processes if p.run == self.run]:
            with suppress(TerminatedWorkerError):
                process.executor.submit(isolated_worker.finish_run)


class _Process:
    """A pool of one, since the loss of a process fails all that its pool has in hand."""

    def __init__(self) -> None:
        self.busy, self.run, self.path, self.packages = False, "", list(sys.path), dict[str, str]()
        self._scratch = tempfile.TemporaryDirectory(prefix="cnseg-", ignore_cleanup_errors=True)
        self._marker = Marker.create(marker := Path(self._scratch.name, "marker"))
        # A cluster's workers are daemons, which may have no child. Ours ends with its parent.
        multiprocessing.current_process().daemon = False
        self.executor = loky.ProcessPoolExecutor(
            1,
            timeout=_IDLE_SECONDS,
            initializer=isolated_worker.start,
            initargs=(marker, os.getpid()),
            env=_ONE_THREAD,
        )

    def call(self, work: Callable[[Any], Answer], item: Any, isolation: Isolation) -> Answer:
        environment = {**_ONE_THREAD, **os.environ, SCRATCH_VARIABLE: self._scratch.name}
        surroundings = os.getcwd(), environment, logging.getLogger("cnseg").getEffectiveLevel()
        self._marker.clear()
        try:
            packed = cloudpickle.dumps((work, item), protocol=5)  # keeps arrays read-only
            future = self.executor.submit(isolated_worker.call, packed, *surroundings)
            self._watch(future, isolation)
            answer, notices = future.result()
        except TerminatedWorkerError as error:
            raise LostProcessError(_cause_of(error), *self._marker.read()[1:]) from None
        for level, text in notices:
            logger.log(level, "%s", text)
        return answer

    def _watch(self, future: Future[Any], isolation: Isolation) -> None:
        while not wait([future], _LOOK_EVERY).done:
            since, row, method = self._marker.read()
            if isolation.run in _cancelled:
                raise KeyboardInterrupt
            if since == COMPILING and isolation.run not in _told_of_compiling:
                _told_of_compiling.add(isolation.run)
                logger.info("compiling the methods for this machine; later runs skip this")
            if time.monotonic() - since > isolation.timeout:
                how = f"took over {isolation.timeout:g} s for a sample (--timeout)"
                raise LostProcessError(how, row, method)

    def end(self) -> None:
        try:
            _processes.remove(self)
        except ValueError:  # another thread was first
            return
        if (group := self._marker.pid) and hasattr(os, "killpg"):
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(group, signal.SIGKILL)  # with the programs that it started
        self.executor.shutdown(kill_workers=not (group and hasattr(os, "killpg")))
        self._scratch.cleanup()


def _cause_of(error: TerminatedWorkerError) -> str:
    ending = re.search(r"exit codes of the workers are \{(\w+)\((-?\d+)\)", str(error))
    if not ending:
        return "ended its process"
    if ending[1] == "SIGKILL":
        return "was killed (SIGKILL), as happens when memory runs out"
    return f"crashed ({ending[1]})" if int(ending[2]) < 0 else f"exited with status {ending[2]}"


def pack(value: Any, classes: Iterable[type]) -> bytes:
    """`value` for another process. A class of no plugin takes its code and its globals along."""
    names = {base.__module__ for own in classes for base in own.__mro__ if issubclass(base, Method)}
    known = {PROJECT, "__main__", *installed().packages()}
    hidden = [
        sys.modules[n] for n in names & sys.modules.keys() if n.partition(".")[0] not in known
    ]
    with _lock:
        hidden = [
            m for m in hidden if m.__name__ not in cloudpickle.list_registry_pickle_by_value()
        ]
        try:
            for module in hidden:
                cloudpickle.register_pickle_by_value(module)
            return cloudpickle.dumps(value, protocol=5)
        finally:
            for module in hidden:
                cloudpickle.unregister_pickle_by_value(module)
