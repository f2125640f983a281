"""Files that a user names one by one, as for an export or a plot."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path

from cnseg.files.result_folder import KEPT_INPUTS
from cnseg.files.run_record import RECORD, read_record
from cnseg.files.staging import hidden_folder, move_together
from cnseg.model.errors import CnsegError


@contextmanager
def loose_files(named: Path, inputs: Iterable[Path] = ()) -> Iterator[Callable[[Path], Path]]:
    """Gives for each path another to write, which takes its place if the block succeeds.

    The file that the user `named` is replaced, unless it is an input or part of a result. Any
    other is replaced only by one with the same first line, which shows that cnseg wrote it.
    """
    protected, staged = {path.resolve() for path in inputs}, dict[Path, Path]()
    with ExitStack() as stack:

        @cache
        def staging_in(folder: Path) -> Path:
            protected.update(_files_of_results(folder))
            return stack.enter_context(hidden_folder(folder, ".cnseg-writing-"))

        def stage(path: Path) -> Path:
            if path.exists() and not path.is_file():
                raise CnsegError(f"{path} is not a regular file; name a file to write")
            staged[path] = staging_in(path.parent) / path.name
            if path.resolve() in protected:
                raise CnsegError(f"{path} is an input or part of a result; write elsewhere")
            return staged[path]

        yield stage
        old = [path for path in staged if os.path.lexists(path)]
        for path in old:
            if path != named and _first_line(path) != _first_line(staged[path]):
                raise CnsegError(f"{path} is not cnseg's, and would be replaced; move it away")
        # The last goes straight over its old self, so that a single file is never missing.
        last = next(reversed(staged), None)
        aside = [
            (path, staged[path].parent / ".replaced" / path.name) for path in old if path != last
        ]
        move_together(aside + [(new, path) for path, new in staged.items()])


def _files_of_results(folder: Path) -> Iterator[Path]:
    home = folder.parent if folder.name == KEPT_INPUTS else folder
    if (home / RECORD).is_file():
        with suppress(CnsegError, OSError):
            yield from ((home / name).resolve() for name in (RECORD, *read_record(home)["files"]))


def _first_line(path: Path) -> bytes:
    with path.open("rb") as stream:
        return stream.readline(1 << 16)
