"""Readers: from a file of one format to tables of probes."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BeforeValidator

from cnseg.contracts.method import Method, Settings, UserPath
from cnseg.contracts.results import InvalidResultError
from cnseg.contracts.source import Source
from cnseg.model.arrays import Floats, Indices

Scale = Literal["log2", "log10", "ln", "ratio", "copies"]
Names = Annotated[list[str], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]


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
    scale: Scale | None = None
    """What the format says the values are. With None, they must look like log2 ratios."""


class Reader(Method):
    """One file format."""

    kind: ClassVar[str] = "reader"
    generic: ClassVar[bool] = False
    """Whether it is asked only when no specific reader recognises a file."""

    @abstractmethod
    def recognises(self, source: Source) -> bool:
        """Whether the content is of this format. Usually `source.head` is enough to tell."""

    @abstractmethod
    def read(self, source: Source, options: ReadOptions) -> Iterable[ProbeTable]:
        """One table for each set of samples that share their probes."""


def checked_table(table: ProbeTable) -> ProbeTable:
    """A reader's result, with arrays of the types that the rest of cnseg expects."""
    if not isinstance(table, ProbeTable):
        raise InvalidResultError(f"expected a ProbeTable, not {type(table).__name__}")
    rows = len(table.start)
    if not rows:
        raise InvalidResultError("a table must have rows")

    def column(values: Any, dtype: type | None) -> Any:
        array = np.asarray(values, dtype)
        if array.shape != (rows,):
            raise InvalidResultError(f"expected columns of {rows} rows, not of shape {array.shape}")
        return array

    codes = column(table.chromosome, None)
    if codes.dtype.kind not in "iu" or codes.min() < 0 or codes.max() >= len(table.chromosomes):
        raise InvalidResultError("chromosome must hold indices into chromosomes")
    return ProbeTable(
        table.chromosomes,
        codes,
        column(table.start, np.int64),
        column(table.end, np.int64),
        {name: column(values, np.float64) for name, values in table.values.items()},
        table.weights and {name: column(w, np.float64) for name, w in table.weights.items()},
        None if table.gc is None else column(table.gc, np.float64),
        table.scale,
    )
