"""A table of probes as a file has it, and what a user can say about the file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from numpy.typing import NDArray
from pydantic import AfterValidator

from cnseg.model.arrays import Floats, Indices
from cnseg.model.samples import Tracks
from cnseg.model.settings import OneOrMore, Settings, UserPath
from cnseg.tables.opening import input_files

Scale = Literal["log2", "log10", "ln", "ratio", "copies", "counts", "depth", "log2-counts"]
Names = Annotated[list[str], OneOrMore]


def _text_codec(name: str) -> str:
    try:
        "a".encode(name)
    except LookupError:
        raise ValueError("that is no encoding of text; Windows' Latin is cp1252") from None
    return name


class ReadOptions(Settings):
    """What a user can say about their files where the files do not."""

    format: str | None = None
    """The reader to use; by default each file's content decides."""
    scale: Scale | None = None
    """What the values are: ratio has 1 as normal and copies 2; counts are reads in a bin, and
    depth is their mean coverage. By default, what the format says."""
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
    encoding: Annotated[str, AfterValidator(_text_codec)] | None = None
    """Of text that is not UTF-8 or UTF-16, such as cp1252 for Windows' Latin."""
    gc: UserPath | None = None
    """Each bin's GC content: a wig, a bedGraph, or a table with a column gc."""
    mappability: UserPath | None = None
    """Each bin's mappability, in the same forms. It is used for read counts."""
    exclude: Annotated[list[UserPath], OneOrMore] = []  # noqa: RUF012
    """A BED file of regions. Every probe that overlaps one is masked. May be repeated."""
    baf: Annotated[list[UserPath], OneOrMore] = []  # noqa: RUF012
    """The samples' alleles, as a VCF, allele counts or a table of frequencies; or a folder."""
    normal_baf: Annotated[list[UserPath], OneOrMore] = []  # noqa: RUF012
    """Their matched normals' alleles, in the same forms."""

    @property
    def reading_files(self) -> list[Path]:
        """Those that these options name."""
        tracks = [*filter(None, (self.snp_map, self.gc, self.mappability)), *self.exclude]
        return tracks + [path for own in self.allele_files for path in own]

    @property
    def allele_files(self) -> tuple[list[Path], list[Path]]:
        """The samples', and their normals'."""
        own, theirs = (input_files(own) if own else [] for own in (self.baf, self.normal_baf))
        return own, theirs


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
