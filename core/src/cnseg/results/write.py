"""The tables of a `segment` result, written as the fits arrive."""

from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from cnseg.model.segments import Fit
from cnseg.results.qc import qc_row
from cnseg.results.segments import seg_columns, segment_columns, stacked
from cnseg.results.store import STORE, FitWriter
from cnseg.results.tables import TableWriter, open_text, write_table


def write_fits(folder: Path, fits: Iterable[Fit]) -> None:
    """Only segments are kept, so memory does not grow with the cohort's probes."""
    tables = []
    with (
        open_text(folder / "segments.seg") as seg_file,
        open_text(folder / "qc.tsv") as qc_file,
        closing(FitWriter(folder / STORE)) as store,
    ):
        seg, qc = TableWriter(seg_file), TableWriter(qc_file)
        for fit in fits:
            tables.append(segment_columns(fit))
            seg.write(seg_columns(tables[-1]))
            qc.write({key: [value] for key, value in qc_row(fit).items()})
            store.write(fit)
    # Last, since any sample may add a column, such as its breakpoints' evidence.
    write_table(folder / "segments.tsv", stacked(tables))
