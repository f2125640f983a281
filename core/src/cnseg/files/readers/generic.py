"""Plain tables, as text or as Parquet."""

from collections.abc import Iterable
from typing import ClassVar

from cnseg.plugin.reading import Reader
from cnseg.tables.assembly import probe_tables, read_probe_table
from cnseg.tables.column_roles import find_layout
from cnseg.tables.frames import ArrowGrid
from cnseg.tables.probe_table import ProbeTable, ReadOptions
from cnseg.tables.source import Source

MAX_CELLS = 1_000_000_000


class TableReader(Reader):
    """Chromosome and position, then a column for each sample, or a sample and a value column."""

    name: ClassVar[str] = "table"
    generic: ClassVar[bool] = True

    def recognises(self, source: Source) -> bool:
        return True

    def read(self, source: Source, options: ReadOptions) -> Iterable[ProbeTable]:
        return read_probe_table(source, options)


class ParquetReader(Reader):
    """A wide or long table in Parquet."""

    name: ClassVar[str] = "parquet"

    def recognises(self, source: Source) -> bool:
        return source.magic.startswith(b"PAR1")

    def read(self, source: Source, options: ReadOptions) -> Iterable[ProbeTable]:
        import pyarrow as pa
        import pyarrow.parquet as pq

        try:
            file = pq.ParquetFile(pa.BufferReader(source.whole(text=False)))
            if file.metadata.num_rows * file.metadata.num_columns > MAX_CELLS:
                raise source.error(f"it is over the limit of {MAX_CELLS:,} cells")
            grid = ArrowGrid(file.read(), source.stem, source.error)
        except (pa.ArrowException, OSError, UnicodeError) as error:
            raise source.error(f"the Parquet file is damaged: {error}") from None
        return probe_tables(grid, find_layout(grid, options))
