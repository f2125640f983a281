"""Readers: from a file of one format to tables of probes."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from cnseg.contracts.method import Method, Settings
from cnseg.model.arrays import Floats, Indices


class ReadOptions(Settings):
    """What a user can say about their files where the files do not."""


@dataclass(frozen=True, eq=False)
class ProbeTable:
    """Rows as a file has them: in any order, with repeats and missing values."""

    chromosomes: Sequence[str]
    """The distinct names."""
    chromosome: Indices
    """For each row, an index into `chromosomes`."""
    start: Indices
    end: Indices
    """1-based and inclusive, like `start`."""
    values: Mapping[str, Floats]
    """Log2 ratios by sample name."""
    weights: Mapping[str, Floats] | None = None
    """Inverse variances, on any scale, by sample name."""
    gc: Floats | None = None


class Reader(Method):
    """One file format."""

    kind: ClassVar[str] = "reader"

    @abstractmethod
    def recognises(self, path: Path) -> bool:
        """Whether the content is of this format."""

    @abstractmethod
    def read(self, path: Path, options: ReadOptions) -> Iterable[ProbeTable]:
        """One table for each set of samples that share their probes."""
