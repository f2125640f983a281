"""A user's own profiles, with a table of their truth."""

from functools import cached_property
from pathlib import Path
from typing import ClassVar

import numpy as np

from cnseg.files.inputs import read
from cnseg.model.errors import suggestion
from cnseg.plugin import (
    CnsegError,
    Field,
    Floats,
    Replicate,
    Sample,
    Suite,
    UserPath,
    find_probes,
)


class FilesSuite(Suite):
    """Your own profiles and their truth. Each sample is one replicate."""

    name: ClassVar[str] = "files"

    profiles: UserPath
    """Log ratios, in any format that `cnseg segment` reads."""
    truth: UserPath
    """The same probes and samples, with noise-free log2 ratios or -1, 0 and 1; 0 is unaltered."""
    tolerance: int = Field(2, ge=0, le=10**6)
    """How many probes a breakpoint may be off, and still not count as an error."""

    @cached_property
    def _pairs(self) -> list[tuple[Sample, Floats]]:
        return read_with_truth(self.profiles, self.truth)

    def count(self, asked: int | None) -> int:
        return min(asked or len(self._pairs), len(self._pairs))

    def simulate(self, index: int, rng: np.random.Generator) -> Replicate:
        sample, truth = self._pairs[index]
        return Replicate([sample], [truth], tolerance=self.tolerance)


def read_truth(path: Path) -> dict[str, Sample]:
    return {sample.name: sample for sample in read(path, scale="log2")}


def read_with_truth(profiles: Path, truth: Path) -> list[tuple[Sample, Floats]]:
    """Each sample, with the truth at its probes: NaN where the table gives none."""
    truths = read_truth(truth)
    pairs = []
    for sample in read(profiles):
        if (known := truths.get(sample.name)) is None:
            hint = suggestion(sample.name, truths)
            raise CnsegError(f"{truth} has no sample '{sample.name}'. {hint}")
        at = find_probes(sample.probes, known.probes)
        values = np.where(at < 0, np.nan, known.values[at])
        if not np.isfinite(values + sample.values).any():
            raise CnsegError(f"{truth} has none of the probes of '{sample.name}' in {profiles}")
        pairs.append((sample, values))
    return pairs
