"""`run.json`: how a result was made, and which files are its own."""

import hashlib
import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from cnseg.model.errors import CnsegError

RECORD = "run.json"
FORMAT = 2
"""The version of a result folder's layout."""


def read_record(path: Path) -> dict[str, Any]:
    """A `run.json`, given itself or its folder. Format 1 has no checksums."""
    if path.is_dir():
        if not (path / RECORD).is_file():
            raise CnsegError(f"{path} is not a finished result folder: it has no {RECORD}")
        path /= RECORD
    try:
        record: dict[str, Any] = json.loads(path.read_bytes())
        newer = record["format"] > FORMAT
        if not newer:
            record["config"]["command"], record.get("inputs", {}).items()
            record.get("versions", {}).items(), record.setdefault("checksums", {}).items()
            for code in record.get("code", {}).values():
                code["checksum"], code["uses"].items(), "distribution" in code and code["version"]
            # Whatever it lists may get replaced, so nothing outside its folder counts.
            names = [Path(name) for name in record["files"]]
            record["files"] = [n.as_posix() for n in names if not (n.anchor or ".." in n.parts)]
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise CnsegError(f"{path} is not a record that cnseg wrote") from None
    if newer:
        raise CnsegError(f"{path} was written by a newer cnseg; upgrade to open it")
    return record


def relocated(record: dict[str, Any], folder: Path) -> dict[str, Any]:
    """With the new paths of inputs that have moved along with its folder, and are unchanged."""
    old, moved = record["config"].get("output"), dict[str, str]()
    for name, recorded in record.get("inputs", {}).items() if isinstance(old, str) else ():
        with suppress(ValueError, OSError):  # on another drive; or gone from there too
            new = os.path.abspath(folder / os.path.relpath(name, old))
            if not os.path.exists(name) and checksum(Path(new)) == recorded:
                moved |= {name: new, os.path.dirname(name): os.path.dirname(new)}

    def renamed(value: Any) -> Any:
        if isinstance(value, dict):
            return {renamed(k): own if k == "output" else renamed(own) for k, own in value.items()}
        if isinstance(value, list):
            return list(map(renamed, value))
        return moved.get(value, value) if isinstance(value, str) else value

    return renamed(record) if moved else record


def checksum(path: Path) -> str:
    """In large blocks, so that another thread can go on meanwhile."""
    digest = hashlib.sha256()
    with path.open("rb") as stream:
        while block := stream.read(1 << 22):
            digest.update(block)
    return f"sha256:{digest.hexdigest()}"


def is_as_written(folder: Path, name: str, record: Mapping[str, Any]) -> bool:
    """As far as the record can tell."""
    return name not in record["checksums"] or record["checksums"][name] == checksum(folder / name)


def changed_files(folder: Path, record: Mapping[str, Any]) -> list[str]:
    """Those that are missing or are not as written, among the tables."""
    tables = (name for name in record["files"] if "/" not in name and not name.endswith(".html"))
    return [n for n in tables if not ((folder / n).is_file() and is_as_written(folder, n, record))]


def is_damaged_part(path: Path) -> bool:
    """Whether it is a result's file, and not as that was written."""
    with suppress(CnsegError, OSError):
        return not is_as_written(path.parent, path.name, read_record(path.parent))
    return False


def damaged(path: Path) -> CnsegError:
    state = "is damaged, or belongs to another result" if path.exists() else "is missing"
    return CnsegError(f"{path} {state}; restore it, or segment the samples again")


def stamp(path: Path) -> tuple[int, ...] | None:
    """What changes whenever a file does; None for what is gone, or was a pipe."""
    status = path.stat() if path.is_file() else None
    return status and (status.st_ino, status.st_size, status.st_mtime_ns)
