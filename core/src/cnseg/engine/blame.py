"""Puts a plugin's name, file and line on whatever goes wrong inside it."""

import errno
import logging
import traceback
from pathlib import Path

from cnseg.model.errors import CnsegError, InvalidResultError, PluginError
from cnseg.plugin.method import Method

_LONGEST_MESSAGE = 2000

logger = logging.getLogger(__name__)


class Watcher:
    """Is told who is at work. An isolated process has one that tells its parent."""

    def at_row(self, row: int) -> None:
        pass

    def enter(self, method: Method | type[Method]) -> None:
        pass

    def leave(self) -> None:
        pass


watcher = Watcher()


class blaming:  # noqa: N801  # a class, since a generator is several times slower
    def __init__(self, method: Method | type[Method]) -> None:
        self._method = method

    def __enter__(self) -> None:
        watcher.enter(self._method)

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        watcher.leave()
        if kind and isinstance(error, Exception | SystemExit) and not isinstance(error, CnsegError):
            raise blamed(self._method, error) from error


def blamed(method: Method | type[Method], error: BaseException) -> CnsegError:
    who = f"{method.kind} '{method.name}'"
    if isinstance(error, CnsegError):
        return error
    if isinstance(error, InvalidResultError):
        return PluginError(f"{who} gave an invalid result: {error}")
    if isinstance(error, OSError) and error.errno == errno.ENOSPC:
        return CnsegError(error.strerror)
    return PluginError(f"{who} failed with {described(error, method.__module__)}")


def described(error: BaseException, module: str) -> str:
    """The exception, and the last line that it came through in the package of `module`."""
    logger.debug("in %s:", module, exc_info=error)
    package, place = module.partition(".")[0], ""
    for frame, line in traceback.walk_tb(error.__traceback__):
        parts = frame.f_globals.get("__name__", "").split(".")
        if parts[0] == package:
            path = Path(frame.f_code.co_filename)  # from its package on, as reports get shared
            inside = path.parts[-len(parts) - (path.stem == "__init__") :]
            place = f" ({'/'.join(inside)}, line {line})"
    return f"{type(error).__name__}: {str(error)[:_LONGEST_MESSAGE]}{place}"
