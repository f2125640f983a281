"""A table of probes as a file has it, and what a user can say about the file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from numpy.typing import NDArray

from cnseg.model.arrays import Floats, Indices
from cnseg.model.samples import Tracks
from cnseg.model.settings import OneOrMore, Settings, UserPath

Scale = Literal["log2", "log10", "ln", "ratio", "copies"]
Names = Annotated[list[str], OneOrMore]


class ReadOptions(Settings):
    """What a user can say about their files where the files do not."""

    format: str | None = None
    """The reader to use; by default each file's content decides."""
    scale: Scale | None = None
    """What the values are: ratio has 1 as normal, copies 2. By default, what the format says."""
    flip: bool = False
    """Swap sample and reference, as for a dye swap."""
    chromosome_column: str | None = None
    """The column of chromosomes, where its name does not say so."""
    start_column: str | None = None
    """The column of positions, or of starts."""
    end_column: str | None = None
    """The column of ends."""
    sample_column: str | None = None
    """In a long table, the column of sample names."""
    value_column: Names = []  # noqa: RUF012
    """A column of values; repeat it for several. By default, all that hold log ratios."""
    weight_column: str | None = None
    """The column of weights, which are inverse variances."""
    gc_column: str | None = None
    """The column of GC content."""
    track: Names = []  # noqa: RUF012
    """A further column to keep for methods, as NAME or NAME=COLUMN. Installed ones get theirs."""
    average_repeats: bool = False
    """Average the rows at each position even where they look like those of different samples."""
    position_unit: Literal["bp", "kb", "mb"] | None = None
    """The unit of positions; by default bp, unless the column's name gives another."""
    snp_map: UserPath | None = None
    """A table of name, chromosome and position, for SNP-array files that have only names."""


@dataclass(frozen=True, eq=False)
class ProbeTable:
    """Rows as a file has them: in any order, with repeats and missing values."""

    chromosomes: Sequence[str]
    """The distinct names."""
    chromosome: NDArray[Any]
    """For each row, an index into `chromosomes`."""
    start: Indices
    end: Indices
    """1-based and inclusive, like `start`."""
    values: Mapping[str, Floats]
    """By sample name."""
    weights: Mapping[str, Floats] | None = None
    """Inverse variances, on any scale, by sample name."""
    gc: Floats | None = None
    """The track `gc` of every sample."""
    scale: Scale | None = None
    """What the format says the values are. With None, they must look like log2 ratios."""
    tracks: Mapping[str, Tracks] | None = None
    """By sample name."""
