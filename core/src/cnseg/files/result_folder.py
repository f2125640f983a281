"""A command's result folder. One run writes it at a time, and replaces only what cnseg wrote."""

import json
import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cnseg.engine.provenance import Provenance, libraries_in
from cnseg.engine.registry import installed
from cnseg.files.learned_file import LEARNED_SUFFIX
from cnseg.files.run_record import FORMAT, RECORD, checksum, is_as_written, read_record
from cnseg.files.staging import hidden_folder, move_together, writable
from cnseg.model.errors import CnsegError
from cnseg.plugin.method import Method

REPORT = "report.html"
KEPT_INPUTS = "inputs"
"""The subfolder for inputs that were in no file."""
_LOCK = ".cnseg-lock"
_STAGING = ".cnseg-unfinished-"
_REPLACED = ".replaced"
"""In the staging folder. It is there from when the new files begin to move in."""
_NEVER_EDITED = (".parquet", "samples.json", LEARNED_SUFFIX)


@dataclass
class ResultFolder:
    path: Path
    staging: Path
    """Where to write."""
    config: dict[str, Any]
    inputs: list[Path]
    details: dict[str, Any]
    """Further keys of `run.json`."""
    earlier: list[str]
    """The earlier result's files that may be replaced."""
    report: bool
    _record: dict[str, Any] = field(default_factory=dict)

    def record_code(self, methods: Iterable[Method]) -> None:
        """So that a repeat can tell whether they are still what they were."""
        code = Provenance().of_all(methods)
        self.details |= {"libraries": libraries_in(code), "code": code}

    def add_report(self, write: Callable[[Path], None]) -> None:
        """The tables move in first, so that nothing that befalls a report can cost them."""
        if not self.report:
            return
        self.commit()
        try:
            write(self.staging / REPORT)
        except Exception as error:
            (self.staging / REPORT).unlink(missing_ok=True)
            cause = error if isinstance(error, CnsegError) else f"{type(error).__name__}: {error}"
            raise CnsegError(
                f"the tables are in {self.path}, but the report failed: {cause}"
            ) from error

    def commit(self) -> None:
        """Moves in what is staged. `run.json` leaves first and returns last."""
        if not (new := _staged(self.staging)):
            return
        record = self._record or self._first_record()
        record["checksums"] |= {name: checksum(self.staging / name) for name in new}
        record["files"] = sorted(record["checksums"])
        text = json.dumps(record, indent=2, ensure_ascii=False, default=str)
        (self.staging / RECORD).write_text(text + "\n", encoding="utf-8", errors="backslashreplace")
        old = [name for name in (RECORD, *self.earlier) if (self.path / name).is_file()]
        aside = self.staging / _REPLACED
        try:
            self.check_room(new)
            aside.mkdir()
            move_together(
                [(self.path / name, aside / name) for name in old]
                + [(self.staging / name, self.path / name) for name in (*new, RECORD)]
            )
        except (CnsegError, OSError) as error:
            rescued = self.staging.replace(self.path / self.staging.name.replace(_STAGING, "new-"))
            raise CnsegError(f"{error}. The new files are in {rescued}") from error
        shutil.rmtree(aside, ignore_errors=True)
        self._record, self.earlier = record, []

    def check_room(self, names: Iterable[str]) -> None:
        inputs = {path.resolve() for path in self.inputs}
        for name in dict.fromkeys((*names, *self.earlier)):
            if (path := self.path / name).resolve() in inputs:
                raise CnsegError(f"{path} is an input, and the result would replace it")
            if os.path.lexists(path) and name not in self.earlier:
                raise CnsegError(
                    f"{path} is not as cnseg wrote it, and the result would replace it; move it "
                    "away, or choose another folder"
                )

    def _first_record(self) -> dict[str, Any]:
        """Inputs that lie in the folder are named from there, so that it can be moved."""
        kept = {os.path.abspath(self.path / name): name for name in self.details["checksums"]}
        kept |= {
            os.path.dirname(path): os.path.dirname(name)
            for path, name in kept.items()
            if "/" in name
        }

        def named(value: Any) -> Any:
            return (
                list(map(named, value)) if isinstance(value, list) else kept.get(str(value), value)
            )

        inputs = {str(p): checksum(p) for p in self.inputs if p.is_file() and str(p) not in kept}
        return {
            "format": FORMAT,
            "config": {key: named(value) for key, value in self.config.items()},
            "versions": installed().versions(),
            **self.details,
            "inputs": inputs | self.details.get("inputs", {}),
        }


@contextmanager
def result_folder(
    path: Path,
    config: Mapping[str, Any],
    names: Iterable[str],
    inputs: Iterable[Path] = (),
    report: bool = False,
) -> Iterator[ResultFolder]:
    """What the block stages replaces the earlier result if it succeeds.

    `names` are the files that it is sure to write, so that a clash is found before the work.
    """
    if path.exists() and not path.is_dir():
        raise CnsegError(f"{path} is a file, and the result needs a folder")
    inputs = list(inputs)
    with writable(path), _locked(path), hidden_folder(path, _STAGING) as staging:
        earlier, kept = _earlier_files(path, config["command"], inputs)
        details = {"checksums": {name: checksum(path / name) for name in kept}}
        config = {**config, "output": os.path.abspath(path)}
        folder = ResultFolder(path, staging, config, inputs, details, earlier, report)
        folder.check_room([*names, *[REPORT] * report])
        yield folder
        folder.commit()


def own_files(folder: Path) -> list[Path]:
    """Those of the result in a folder, if it holds one, but for the inputs that it keeps."""
    names = [RECORD, *read_record(folder)["files"]] if (folder / RECORD).is_file() else []
    return [folder / name for name in names if not name.startswith(f"{KEPT_INPUTS}/")]


def is_for_repeats(name: str) -> bool:
    return name.startswith(f"{KEPT_INPUTS}/") or name.endswith(LEARNED_SUFFIX)


def finish_killed_run(folder: Path) -> None:
    """If one was killed there while its files were moving in."""
    if not (folder / RECORD).exists() and any(folder.glob(f"{_STAGING}*/{_REPLACED}")):
        with _locked(folder):
            pass


def _earlier_files(
    folder: Path, command: str, inputs: Sequence[Path]
) -> tuple[list[str], list[str]]:
    """Those that a run may replace; and those that stay, since a repeat in place reads them."""
    if not (folder / RECORD).exists():
        return [], []
    record = read_record(folder)
    if (other := record["config"]["command"]) != command:
        raise CnsegError(f"{folder} holds the result of `cnseg {other}`; choose another folder")
    present = [name for name in record["files"] if (folder / name).is_file()]
    ours = [n for n in present if n.endswith(_NEVER_EDITED) or is_as_written(folder, n, record)]
    read = {path.resolve() for path in inputs}
    for_repeats = list(filter(is_for_repeats, ours))
    kept = for_repeats if any((folder / name).resolve() in read for name in for_repeats) else []
    return [name for name in ours if name not in kept], kept


def _staged(staging: Path) -> list[str]:
    names = (path.relative_to(staging).as_posix() for path in staging.rglob("*") if path.is_file())
    return sorted(name for name in names if name != RECORD and not name.startswith(_REPLACED))


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """The system drops the lock of a run that dies, whose leavings are then cleared up."""
    from filelock import FileLock, Timeout

    try:
        held = FileLock(folder / _LOCK).acquire(blocking=False)
    except Timeout:
        raise CnsegError(f"another run is writing to {folder}; wait, or choose another") from None
    with held:
        try:
            for staging in folder.glob(f"{_STAGING}*"):
                if (staging / _REPLACED).exists() and not (folder / RECORD).exists():
                    _finish_moving(staging, folder)
                shutil.rmtree(staging, ignore_errors=True)
            yield
        finally:
            with suppress(OSError):  # Windows, where releasing it does this
                (folder / _LOCK).unlink()


def _finish_moving(staging: Path, folder: Path) -> None:
    if (staging / _REPLACED / RECORD).exists():
        earlier, current = read_record(staging / _REPLACED), read_record(staging)
        for name in set(earlier["files"]) - set(current["files"]):
            if (folder / name).is_file() and is_as_written(folder, name, earlier):
                (folder / name).unlink()
    for name in (*_staged(staging), RECORD):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (staging / name).replace(folder / name)
