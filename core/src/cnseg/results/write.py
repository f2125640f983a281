"""The tables of a `segment` result, written as the fits arrive."""

from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from cnseg.model.segments import Fit
from cnseg.results.qc import qc_row
from cnseg.results.segments import seg_columns, segment_columns
from cnseg.results.store import STORE, FitWriter
from cnseg.results.tables import TableWriter, open_text


def write_fits(folder: Path, fits: Iterable[Fit]) -> None:
    """No fit is kept, so memory does not grow with the cohort."""
    with (
        open_text(folder / "segments.tsv") as segments_file,
        open_text(folder / "segments.seg") as seg_file,
        open_text(folder / "qc.tsv") as qc_file,
        closing(FitWriter(folder / STORE)) as store,
    ):
        segments, seg, qc = map(TableWriter, (segments_file, seg_file, qc_file))
        header: list[str] = []
        for fit in fits:
            columns = segment_columns(fit)
            # A method may give evidence only for the samples in which it finds a breakpoint.
            header = header or list(columns)
            segments.write({key: columns.get(key, [None] * len(fit.segments)) for key in header})
            seg.write(seg_columns(columns))
            qc.write({key: [value] for key, value in qc_row(fit).items()})
            store.write(fit)
