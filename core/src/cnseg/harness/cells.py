"""Each method's scores on each replicate, kept by all that they depend on."""

import gzip
import json
from base64 import b64decode, b64encode
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cnseg.model.arrays import Floats, Indices

STORE = "trials.jsonl.gz"
JOURNAL = ".cnseg-resume"
"""The same lines, added as they arrive, until the run's files are in place."""
MOST_IN_AN_OUTLINE = 5000
"""Segments. A fit with more is scored, but cannot be drawn."""


class Cell(NamedTuple):
    """One row on one replicate."""

    metrics: tuple[str, ...] = ()
    values: bytes = b""
    """Doubles, one for each metric."""
    outline: bytes = b""
    """The first sample's segments."""
    failure: str | None = None
    fatal: bool = False
    """Whether the failure cost a process."""


def outline_of(starts: Indices, levels: Floats) -> bytes:
    if len(starts) > MOST_IN_AN_OUTLINE:
        return b""
    return starts.astype("<u4").tobytes() + levels.astype("<f4").tobytes()


def starts_and_levels(outline: bytes) -> tuple[Indices, Floats]:
    half = len(outline) // 2
    return np.frombuffer(outline[:half], "<u4"), np.frombuffer(outline[half:], "<f4")


@dataclass
class Scored:
    """One replicate."""

    strata: Mapping[str, str] = field(default_factory=dict)
    probes: int = 0
    """In its first sample; 0 if it could not be drawn."""
    signature: float = 0.0
    """Of its values, to show that another machine draws the same."""
    cells: dict[str, Cell] = field(default_factory=dict)
    """By the row's key."""


class Store:
    def __init__(self, journal: Path | None = None) -> None:
        self._scored: dict[tuple[str, int], Scored] = {}
        self._journal = journal
        self._metrics: dict[tuple[str, ...], tuple[str, ...]] = {}

    def at(self, suite: str, index: int) -> Scored:
        return self._scored.get((suite, index)) or Scored()

    def add(self, suite: str, index: int, new: Scored) -> None:
        self.keep(suite, index, new)
        if self._journal:
            with self._journal.open("ab") as file:
                file.write(b"\n" + _line(suite, index, new, new.cells))

    def keep(self, suite: str, index: int, new: Scored) -> None:
        known = self._scored.setdefault((suite, index), Scored())
        if new.probes or not known.cells:
            known.strata, known.probes, known.signature = new.strata, new.probes, new.signature
        for key, cell in new.cells.items():
            known.cells[key] = Cell(self._metrics.setdefault(cell[0], cell[0]), *cell[1:])

    def forget_failures(self, suite: str, keys: Collection[str]) -> None:
        for (own, _), scored in self._scored.items():
            for key in keys if own == suite else ():
                if key in scored.cells and scored.cells[key].failure:
                    del scored.cells[key]

    def revoke(self, keys: Collection[str]) -> None:
        """Drops these rows' cells, for a run that resumes too."""
        self._drop(keys)
        if self._journal and self._journal.exists():
            with self._journal.open("ab") as file:
                file.write(b"\n" + json.dumps({"revoked": list(keys)}).encode())

    def _drop(self, keys: Collection[str]) -> None:
        for scored in self._scored.values():
            scored.cells = {key: cell for key, cell in scored.cells.items() if key not in keys}

    def read(self, path: Path) -> None:
        with gzip.open(path) as lines:
            self._read(lines)

    def resume(self) -> bool:
        """Whether an interrupted run has left anything."""
        if found := bool(self._journal and self._journal.is_file()):
            with self._journal.open("rb") as lines:  # type: ignore[union-attr]
                self._read(lines)
        return found

    def discard_journal(self) -> None:
        if self._journal:
            self._journal.unlink(missing_ok=True)

    def _read(self, lines: Iterable[bytes]) -> None:
        for line in lines:
            with suppress(ValueError, TypeError):  # the line that an interruption cut short
                if isinstance(entry := json.loads(line), dict):
                    self._drop(entry.get("revoked", ()))
                    continue
                suite, index, strata, probes, signature, lists, written = entry
                metrics = list(map(tuple, lists))
                cells = {
                    key: Cell(metrics[which], b64decode(values), b64decode(outline), *failure)
                    for key, (which, values, outline, *failure) in written.items()
                }
                self.keep(suite, index, Scored(strata, probes, signature, cells))

    def write(self, path: Path, wanted: Mapping[str, Collection[str]]) -> None:
        """For each of these suites, the cells with these keys."""
        with path.open("wb") as raw, gzip.GzipFile("", "wb", 1, raw, mtime=0) as file:
            for (suite, index), scored in self._scored.items():
                if keys := [key for key in scored.cells if key in wanted.get(suite, ())]:
                    file.write(_line(suite, index, scored, keys) + b"\n")


def _line(suite: str, index: int, scored: Scored, keys: Iterable[str]) -> bytes:
    lists: dict[tuple[str, ...], int] = {}
    cells = {}
    for key in keys:
        metrics, values, outline, *failure = scored.cells[key]
        which = lists.setdefault(metrics, len(lists))
        cells[key] = which, b64encode(values).decode(), b64encode(outline).decode(), *failure
    drawn = scored.strata, scored.probes, scored.signature
    return json.dumps([suite, index, *drawn, list(lists), cells], separators=(",", ":")).encode()
