"""Files appear together and whole, or not at all, and what was there stays until they do."""

import os
import shutil
import signal
import tempfile
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from cnseg.model.errors import CnsegError


@contextmanager
def writable(folder: Path) -> Iterator[None]:
    """Makes the folder, and removes it again if nothing is left in it."""
    created = [] if folder.is_dir() else [p for p in (folder, *folder.parents) if not p.exists()]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if not os.access(folder, os.W_OK):
            raise OSError(None, "Permission denied")
    except OSError as error:
        raise CnsegError(f"{folder}: it cannot be written to: {error.strerror}") from None
    try:
        yield
    finally:
        for path in created:
            with suppress(OSError):  # not empty: the run succeeded
                path.rmdir()


@contextmanager
def hidden_folder(parent: Path, prefix: str) -> Iterator[Path]:
    """Inside `parent`, where a rename cannot cross file systems."""
    with writable(parent):
        staging = Path(tempfile.mkdtemp(prefix=prefix, dir=parent))
        try:
            yield staging
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def move_together(moves: Iterable[tuple[Path, Path]]) -> None:
    """Every move or, if one fails, none. Only the last target may exist, and no file be open."""
    with _uninterrupted(), ExitStack() as undo:
        for source, target in moves:
            if not target.parent.is_dir():
                target.parent.mkdir(parents=True)
            source.replace(target)
            undo.callback(target.replace, source)
        undo.pop_all()


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Ctrl-C and SIGTERM take effect after the block. They reach the main thread alone."""
    caught: list[int] = []
    try:
        with ExitStack() as restore:
            for number in (signal.SIGINT, signal.SIGTERM):
                if threading.current_thread() is threading.main_thread():
                    usual = signal.signal(number, lambda sent, _: caught.append(sent))
                    restore.callback(signal.signal, number, usual or signal.SIG_DFL)
            yield
    finally:
        for sent in caught[:1]:
            signal.raise_signal(sent)
