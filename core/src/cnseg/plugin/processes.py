"""The processes and scratch folders of methods that run a program."""

import atexit
import hashlib
import os
import re
import shutil
import subprocess
import tempfile
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

DONE, FAILED = "cnseg: done", "cnseg: failed"
"""What a long-lived program prints when it is through with a folder."""
SCRATCH_VARIABLE = "CNSEG_SCRATCH"
"""Names the folder for scratch files, which whoever may have to kill this process removes."""
_LINES_QUOTED = 5
_SECONDS_TO_ANSWER, _SECONDS_TO_END = 60, 2
_AS_TEXT: dict[str, Any] = {
    "stdout": subprocess.PIPE,
    "stderr": subprocess.STDOUT,
    "encoding": "utf-8",
    "errors": "replace",
}

_idle: dict[tuple[str, ...], list["subprocess.Popen[str]"]] = {}
"""By command. A thread takes one out while it uses it, so there is at most one for each."""


class ProgramError(Exception):
    """With the last that the program printed."""


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="cnseg-", dir=os.environ.get(SCRATCH_VARIABLE)) as name:
        yield Path(name)


def fill(word: str, known: Mapping[str, str]) -> str:
    """Braces around anything but a known name stay, as in a program for awk."""
    return re.sub(r"\{(\w+)\}", lambda found: known.get(found[1], found[0]), word)


def run_once(command: Sequence[str], folder: Path) -> None:
    ended = subprocess.run(command, stdin=subprocess.DEVNULL, env=_environment(folder), **_AS_TEXT)
    if ended.returncode:
        raise _error(command, f"ended with status {ended.returncode}", ended.stdout.splitlines())


def ask(command: tuple[str, ...], folder: Path) -> None:
    """Sends the folder's path to a process of this command, and waits for its answer."""
    process, printed = _take(command), deque[str](maxlen=_LINES_QUOTED)
    assert process.stdin
    assert process.stdout
    try:
        with suppress(BrokenPipeError):  # what it printed before it ended says why
            process.stdin.write(f"{folder}\n")
            process.stdin.flush()
        while (line := process.stdout.readline()) and not line.rstrip().endswith((DONE, FAILED)):
            printed += filter(None, [line.strip()])
    except BaseException:
        _stop(process)
        raise
    if not line:
        raise _error(command, f"ended with status {_stop(process)}", printed)
    _idle[command].append(process)
    if line.rstrip().endswith(FAILED):
        raise _error(command, "said", printed)


def _take(command: tuple[str, ...]) -> "subprocess.Popen[str]":
    with suppress(IndexError):
        while (process := _idle.setdefault(command, []).pop()).poll() is not None:
            _stop(process)
        return process
    environment = _environment(os.environ.get(SCRATCH_VARIABLE))
    return subprocess.Popen(command, stdin=subprocess.PIPE, env=environment, **_AS_TEXT)


def _environment(scratch: Path | str | None) -> dict[str, str]:
    return {**os.environ, "TMPDIR": str(scratch)} if scratch else dict(os.environ)


def _stop(process: "subprocess.Popen[str]") -> int:
    """The end of its input tells it to end."""
    try:
        process.communicate(timeout=_SECONDS_TO_END)
    except (subprocess.TimeoutExpired, OSError):
        process.kill()
    return process.wait()


@atexit.register
def stop_programs() -> None:
    """Also forgets their versions."""
    for processes in _idle.values():
        while processes:
            _stop(processes.pop())
    output_of.cache_clear()


def _error(command: Sequence[str], what: str, printed: Iterable[str]) -> ProgramError:
    last = " ".join(deque(filter(None, map(str.strip, printed)), _LINES_QUOTED))[-1000:]
    return ProgramError(f"{Path(command[0]).name} {what}: {last or 'no message'}")


@cache
def output_of(*command: str | Path) -> str:
    return subprocess.run(
        command, stdin=subprocess.DEVNULL, timeout=_SECONDS_TO_ANSWER, **_AS_TEXT
    ).stdout


def checksum_of(program: str | Path) -> str:
    with open(shutil.which(program) or program, "rb") as file:
        return f"sha256:{hashlib.file_digest(file, 'sha256').hexdigest()}"
