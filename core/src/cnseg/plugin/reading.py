"""Readers: from a file of one format to tables of probes."""

from abc import abstractmethod
from collections.abc import Iterable
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from cnseg.model.errors import InvalidResultError
from cnseg.plugin.method import Method
from cnseg.plugin.validation import checked_tracks
from cnseg.tables.probe_table import ProbeTable, ReadOptions
from cnseg.tables.source import Source


class Reader(Method):
    """One file format."""

    kind: ClassVar[str] = "reader"
    generic: ClassVar[bool] = False
    """Whether it is asked only when no specific reader recognises a file."""

    @abstractmethod
    def recognises(self, source: Source) -> bool:
        """Whether the content is of this format. Usually `source.head` is enough to tell."""

    def whole_of(self, path: Path) -> str | None:
        """The sample's name, if the file's name shows it to be one of several parts of a sample."""
        return None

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
    shared = {} if table.gc is None else {"gc": table.gc}
    tracks = {name: {**shared, **(table.tracks or {}).get(name, {})} for name in table.values}
    return ProbeTable(
        list(map(str, table.chromosomes)),
        codes,
        column(table.start, np.int64),
        column(table.end, np.int64),
        {name: column(values, np.float64) for name, values in table.values.items()},
        table.weights and {name: column(w, np.float64) for name, w in table.weights.items()},
        scale=table.scale,
        tracks={name: checked_tracks(own, rows) for name, own in tracks.items()},
    )
