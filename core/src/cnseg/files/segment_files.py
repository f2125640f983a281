"""The files of a `segment` result: written from fits, and checked against each other on opening."""

import logging
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from cnseg.files.fit_store import PROBES, SAMPLES, SEGMENTS, TRACKS, StoredFits, store_fits
from cnseg.files.format_1 import migrated
from cnseg.files.run_record import damaged
from cnseg.model.columns import Column, Declared, as_declared, stacked
from cnseg.model.errors import CnsegError
from cnseg.model.quality import qc_columns
from cnseg.model.segment_table import BREAKPOINT_COLUMNS, SEGMENT_HEADER, seg_table
from cnseg.model.segments import Fit
from cnseg.tables.text import read_table
from cnseg.tables.writing import write_table

SEGMENT_TABLE, SEG_FILE, QC_TABLE = "segments.tsv", "segments.seg", "qc.tsv"
FITS_TABLE = "fits.tsv"
SEGMENT_FILES = (SEGMENT_TABLE, SEG_FILE, QC_TABLE, PROBES, SEGMENTS, SAMPLES)
SAVED_DIGITS = 1e-4
"""What a spreadsheet may round off."""

logger = logging.getLogger(__name__)


class EditedTableError(CnsegError):
    """`segments.tsv` does not say what the store does."""


def write_fits(folder: Path, fits: Iterable[Fit], declared: Declared) -> None:
    store_fits(folder, fits, declared)
    # From the store, since any sample may add a column, such as its breakpoints' evidence.
    stored, kinds = StoredFits.open(folder), {**declared, **BREAKPOINT_COLUMNS}
    write_table(folder / SEGMENT_TABLE, (as_declared(t, kinds) for t in stored.segment_tables()))
    write_table(folder / SEG_FILE, seg_table(stored.segment_tables))
    write_table(folder / QC_TABLE, qc_columns(stored.qc))
    if candidates := stored.candidate_fits():
        write_table(folder / FITS_TABLE, candidates)


def open_fits(
    folder: Path, record: Mapping[str, Any], changed: Collection[str], edited: bool = False
) -> StoredFits:
    """Nothing is used that is not as it was written, and no edit is passed over in silence."""
    for name in {PROBES, SEGMENTS, TRACKS, SAMPLES}.intersection(changed):
        raise damaged(folder / name)
    is_old = record["format"] == 1
    fits = migrated(folder) if is_old else StoredFits.open(folder)
    if edited:
        return fits
    if (is_old or SEGMENT_TABLE in changed) and (folder / SEGMENT_TABLE).is_file():
        _refuse_if_edited(folder / SEGMENT_TABLE, fits)
    for name in (SEG_FILE, QC_TABLE, FITS_TABLE):
        if name in changed and (folder / name).is_file():
            logger.warning("%s has changed since it was written; that is not used", folder / name)
    return fits


def _refuse_if_edited(path: Path, fits: StoredFits) -> None:
    """Sorting the rows, adding columns or saving it in another way is no edit."""
    ours = stacked(fits.segment_tables())
    try:
        table = read_table(
            path, dict.fromkeys(SEGMENT_HEADER, ()), dict.fromkeys(ours, ()), totals=True
        )
        keys = zip(ours["sample"], ours["chromosome"], ours["start"].tolist(), strict=True)
        row_of = {(name.strip(), *place): row for row, (name, *place) in enumerate(keys)}
        theirs = table.text("sample"), table.text("chromosome"), table.integers("start").tolist()
        rows = np.array([row_of.pop(key, -1) for key in zip(*theirs, strict=True)])
        differs = rows < 0
        for key in table.roles.keys() - {"sample"}:
            kept = ours[key][rows]
            if kept.dtype == object:
                differs |= kept != np.array(table.text(key), dtype=object)
            elif fits.declared.get(key, Column()).kind is not bool:
                found = table.ratios(key) if kept.dtype.kind == "f" else table.integers(key)
                slack = SAVED_DIGITS * (kept.dtype.kind == "f")
                differs |= ~np.isclose(found, kept, slack, slack, equal_nan=True)
        if differs.any():
            raise table.error(int(differs.argmax()), "this row is not the stored one")
        if row_of:
            raise CnsegError(f"{path}: it lacks {len(row_of)} of the stored segments")
    except CnsegError as error:
        raise EditedTableError(
            f"{error}. Either the table was edited, or the files are of different results. To use "
            f"the edits, run `cnseg import {path} -o NEW`; to go on without them, move it away"
        ) from None
