"""Exporters: from a result to files."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from cnseg.model.segments import Fit
from cnseg.plugin.method import Method


@dataclass(frozen=True)
class Output:
    path: Path
    """What the user named. Write to `file()`, never here."""
    samples: int
    stage: Callable[[Path], Path]

    def file(self, path: Path | str | None = None) -> Path:
        """Where to write what is to have `path`, by default the user's. Close it before returning.

        An export's files appear together, once all are whole.
        """
        return self.stage(Path(path or self.path))


class Exporter(Method):
    """One format for other tools, or for people."""

    kind: ClassVar[str] = "exporter"
    packs_as: ClassVar[Sequence[str]] = ()
    """The endings that it writes other than plain text for, such as `.gz` or `.xlsx`."""

    @abstractmethod
    def export(self, fits: Iterable[Fit], output: Output) -> None:
        """`fits` are read once, one at a time. Keep their segments if need be, but no probes."""
