"""Bioconductor's DNAcopy."""

from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar, Literal

from cnseg.plugin import Field, RSegmenter, TuningGrid


class Dnacopy(RSegmenter):
    """The R package DNAcopy itself: circular binary segmentation."""

    name: ClassVar[str] = "dnacopy"
    citation: ClassVar[str] = "Venkatraman ES, Olshen AB (2007). Bioinformatics 23:657-663."
    only_when_named: ClassVar[bool] = True
    tuning_grid: ClassVar[TuningGrid] = (
        {"alpha": (0.0001, 0.001, 0.01, 0.05), "smooth": (False, True)},
        {"smooth": (True,), "undo": ("sd",), "undo_sd": (1, 2, 3)},
    )
    function: ClassVar[Path] = Path(__file__).with_name("dnacopy.R")
    packages: ClassVar[Sequence[str]] = ("DNAcopy",)
    installation: ClassVar[str] = (
        "Install R with DNAcopy: `apt install r-bioc-dnacopy`, or in R "
        '`BiocManager::install("DNAcopy")`.'
    )

    alpha: float = Field(0.01, gt=0, lt=1)
    """The significance level of each split."""
    permutations: int = Field(10_000, ge=100, le=10_000_000)
    """DNAcopy's `nperm`."""
    min_width: int = Field(2, ge=2, le=5)
    """The fewest probes in a changed segment."""
    weighted: bool = True
    """Use the probes' weights, where the input has them."""
    smooth: bool = False
    """First pull lone outliers in, with `smooth.CNA`."""
    undo: Literal["none", "sd", "prune"] = "none"
    """DNAcopy's `undo.splits`, where sd stands for `sdundo`."""
    undo_sd: float = Field(3.0, gt=0)
    """With undo=sd, the least step, in noise SDs."""
    undo_prune: float = Field(0.05, gt=0)
    """With undo=prune, the share by which a chromosome's sum of squares may grow."""
