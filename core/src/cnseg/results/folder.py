"""Result folders: written whole or not at all, and described by their `run.json`."""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from cnseg.errors import CnsegError
from cnseg.registry import installed

RECORD = "run.json"
FORMAT = 1
"""The version of the folder's layout."""
_STAGING_PREFIX = ".cnseg-unfinished-"


@contextmanager
def result_folder(
    folder: Path, config: Mapping[str, Any], inputs: Iterable[Path] = (), **details: Any
) -> Iterator[Path]:
    """A staging folder whose files replace `folder`'s earlier result if the block succeeds.

    `run.json` goes first and returns last, so a folder that has one is whole. It holds `config`,
    versions, the inputs' checksums, and `details` as they stand when the block ends.
    """
    inputs = list(inputs)
    earlier = earlier_files(folder, config["command"])
    prefix = f"{_STAGING_PREFIX}{config['command']}-"
    with _staging(folder, prefix) as staging:
        yield staging
        files = sorted(path.name for path in staging.iterdir())
        refuse_to_replace(inputs, [folder / name for name in (*files, *earlier)])
        record = {
            "format": FORMAT,
            "config": config,
            **details,
            "versions": installed().versions(),
            "inputs": {str(path): checksum(path) for path in inputs if path.is_file()},
            "files": files,
        }
        text = json.dumps(record, indent=2, ensure_ascii=False, default=str)
        (staging / RECORD).write_text(text + "\n", encoding="utf-8", errors="backslashreplace")
        for name in earlier:
            (folder / name).unlink(missing_ok=True)
        for name in (*files, RECORD):
            (staging / name).replace(folder / name)
        for left_by_a_killed_run in folder.glob(f"{prefix}*"):
            shutil.rmtree(left_by_a_killed_run, ignore_errors=True)


@contextmanager
def result_file(path: Path, inputs: Iterable[Path] = ()) -> Iterator[Path]:
    """A staging path that replaces `path` if the block succeeds."""
    refuse_to_replace(inputs, [path])
    with _staging(path.parent) as staging:
        yield staging / path.name
        (staging / path.name).replace(path)


def read_record(path: Path) -> dict[str, Any]:
    """A `run.json`, given itself or its folder."""
    if path.is_dir():
        if not (path / RECORD).is_file():
            raise CnsegError(f"{path} is not a finished result folder: it has no {RECORD}")
        path /= RECORD
    try:
        record: dict[str, Any] = json.loads(path.read_bytes())
        newer = record["format"] > FORMAT
        record["config"]["command"], list(record["files"])
    except (ValueError, TypeError, KeyError, RecursionError):
        raise CnsegError(f"{path} is not a record that cnseg wrote") from None
    if newer:
        raise CnsegError(f"{path} was written by a newer cnseg; upgrade to open it")
    return record


def checksum(path: Path) -> str:
    with path.open("rb") as stream:
        return "sha256:" + hashlib.file_digest(stream, "sha256").hexdigest()


def refuse_to_replace(inputs: Iterable[Path], outputs: Iterable[Path]) -> None:
    for path in {path.resolve() for path in inputs} & {path.resolve() for path in outputs}:
        raise CnsegError(f"{path} is an input, and the result would replace it; write elsewhere")


def earlier_files(folder: Path, command: str) -> list[str]:
    """The files of the result that this run replaces, `run.json` first."""
    if folder.exists() and not folder.is_dir():
        raise CnsegError(f"{folder} is a file, and the result needs a folder")
    if not (folder / RECORD).exists():
        return []
    record = read_record(folder)
    if (other := record["config"]["command"]) != command:
        raise CnsegError(f"{folder} holds the result of `cnseg {other}`; choose another folder")
    return [RECORD, *(Path(str(name)).name for name in record["files"])]


@contextmanager
def _staging(folder: Path, prefix: str = _STAGING_PREFIX) -> Iterator[Path]:
    """A hidden folder inside `folder`, where a rename cannot cross file systems."""
    created = [path for path in (folder, *folder.parents) if not path.exists()]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        staging = Path(tempfile.mkdtemp(prefix=prefix, dir=folder))
    except OSError as error:
        raise CnsegError(f"{folder}: it cannot be written to: {error.strerror}") from None
    try:
        yield staging
    finally:
        shutil.rmtree(staging, ignore_errors=True)
        for path in created:
            with suppress(OSError):  # not empty: the run succeeded
                path.rmdir()
