"""The Van Loo group's ASCAT."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import ClassVar

import numpy as np

from cnseg.plugin import (
    BAF,
    GENOTYPE,
    NORMAL_BAF,
    Column,
    Field,
    Indices,
    Profile,
    RSegmenter,
    Segmentation,
    TuningGrid,
)


class Ascat(RSegmenter):
    """The R package ASCAT itself: segments, purity, ploidy and allelic copies."""

    name: ClassVar[str] = "ascat"
    citation: ClassVar[str] = "Van Loo P et al. (2010). PNAS 107:16910-16915."
    only_when_named: ClassVar[bool] = True
    shares_levels: ClassVar[bool] = True
    needs_tracks: ClassVar[Sequence[str]] = (BAF,)
    uses_tracks: ClassVar[Sequence[str]] = (GENOTYPE, NORMAL_BAF)
    adds_columns: ClassVar[Mapping[str, Column]] = {
        "copy_number": Column("Copies in the tumour's cells", int),
        "major": Column("The copies of the commoner allele", int),
        "minor": Column("The copies of the rarer allele", int),
    }
    adds_facts: ClassVar[Mapping[str, Column]] = {
        "purity": Column("The share of tumour cells"),
        "ploidy": Column("Their mean copy number"),
    }
    tuning_grid: ClassVar[TuningGrid] = {"penalty": (25, 50, 70, 100, 150)}
    function: ClassVar[Path] = Path(__file__).with_name("ascat.R")
    packages: ClassVar[Sequence[str]] = ("ASCAT",)
    installation: ClassVar[str] = "Install R with ASCAT: `apt install r-other-ascat`."

    compression: float = Field(1.0, gt=0, le=2)
    """ASCAT's `gamma`. Its authors advise 1 for sequencing, and 0.55 for SNP arrays."""
    penalty: float = Field(70, gt=0)
    """The cost of a breakpoint."""

    def read_output(self, folder: Path, profile: Profile, breakpoints: Indices) -> Segmentation:
        numbers = np.fromfile(folder / "ascat.bin", "<f8")
        (purity, ploidy), firsts = numbers[:2], np.union1d(breakpoints, profile.offsets[:-1])
        major, minor = numbers[2:].reshape(2, -1)[:, firsts]
        columns = {"copy_number": major + minor, "major": major, "minor": minor}
        facts = {"purity": np.minimum(purity, 1), "ploidy": np.clip(ploidy, 1, 20)}
        return Segmentation(breakpoints, columns=columns, facts=facts)
