"""A segmented cohort, as the library returns it and a folder holds it."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cnseg.files.annotation import KEPT, Annotation
from cnseg.files.result_folder import (
    KEPT_INPUTS,
    ResultFolder,
    finish_killed_run,
    result_folder,
)
from cnseg.files.run_record import RECORD, changed_files, read_record
from cnseg.model.arrays import Columns
from cnseg.model.columns import Declared, stacked
from cnseg.model.errors import CnsegError, suggestion
from cnseg.model.quality import fits_table, qc_columns, qc_row
from cnseg.model.segment_table import BREAKPOINT_COLUMNS, segments_table
from cnseg.model.segments import Fit
from cnseg.model.settings import validated
from cnseg.pictures.plot_options import PlotOptions
from cnseg.segmenting.origins import Origin, Stored

if TYPE_CHECKING:
    import pandas as pd

    from cnseg.pictures.style import Picture

MOST_SEGMENTS_IN_A_REPORT = 2_000_000
_OF_SEGMENTS = ("segment", "import")
_NULLABLE = {int: "Int64", bool: "boolean"}

logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    fits: Sequence[Fit]
    """One for each sample. In a result opened from a folder, each is read when asked for."""
    config: Mapping[str, Any]
    """The settings that made it."""
    origin: "Origin | None" = None
    given_annotation: Annotation | None = None

    @cached_property
    def annotation_files(self) -> dict[str, Path]:
        """Those of its genes and cytobands: the folder's copies, or else the originals."""
        if isinstance(self.origin, Stored):
            kept = {key: name for key, name in KEPT.items() if name in self.origin.record["files"]}
            found = {key: self.origin.folder / name for key, name in kept.items()}
        else:
            found = {key: Path(self.config[key]) for key in KEPT if self.config.get(key)}
        return {key: path for key, path in found.items() if path.is_file()}

    @cached_property
    def annotation(self) -> Annotation:
        return self.given_annotation or Annotation.read(*map(self.annotation_files.get, KEPT))

    @cached_property
    def segments(self) -> "pd.DataFrame":
        """The table of `segments.tsv`."""
        stored = getattr(self.fits, "segment_tables", None)
        return self._frame(stacked(stored()) if stored else segments_table(self.fits))

    @cached_property
    def qc(self) -> "pd.DataFrame":
        """The table of `qc.tsv`."""
        return self._frame(qc_columns(self.qc_rows))

    @cached_property
    def candidate_fits(self) -> "pd.DataFrame":
        """The table of `fits.tsv`."""
        stored = getattr(self.fits, "candidate_fits", None)
        return self._frame(
            stored() if stored else fits_table((f.name, f.tables) for f in self.fits)
        )

    @cached_property
    def names(self) -> list[str]:
        stored = getattr(self.fits, "qc", None)
        return [row["sample"] for row in stored] if stored else [fit.name for fit in self.fits]

    @cached_property
    def declared(self) -> Declared:
        """What its methods say of the columns and facts that they add."""
        stored = getattr(self.fits, "declared", None)
        return (
            {k: c for fit in self.fits for k, c in fit.declared.items()}
            if stored is None
            else stored
        )

    @cached_property
    def qc_rows(self) -> Sequence[Mapping[str, Any]]:
        return getattr(self.fits, "qc", None) or list(map(qc_row, self.fits))

    def _frame(self, columns: Columns) -> "pd.DataFrame":
        import pandas as pd

        kinds = {
            k: c.kind for k, c in {**self.declared, **BREAKPOINT_COLUMNS}.items() if k in columns
        }
        nullable = {key: _NULLABLE[kind] for key, kind in kinds.items() if kind in _NULLABLE}
        return pd.DataFrame(columns).astype(nullable) if nullable else pd.DataFrame(columns)

    def index(self, sample: str) -> int:
        """A sample's place in `fits`."""
        if sample not in self.names:
            raise CnsegError(f"no sample is named '{sample}'. {suggestion(sample, self.names)}")
        return self.names.index(sample)

    def __getitem__(self, sample: str) -> Fit:
        return self.fits[self.index(sample)]

    def save(self, folder: str | PathLike[str], report: bool = True) -> None:
        """Write the folder that `cnseg segment` writes."""
        from cnseg.files.segment_files import write_fits

        with segment_folder(Path(folder), self.config, (), report) as written:
            write_fits(written.staging, self.fits, self.declared)
            self.annotation.save(written.staging)
            if self.origin:
                self.origin.record_in(written)
            finish(written)

    def plot(self, output: str | PathLike[str] | None = None, **options: Any) -> "Picture":
        """A matplotlib figure, which a notebook shows; `options` are those of `cnseg plot`."""
        from cnseg.pictures.figures import draw, saved

        settings = validated(PlotOptions, options)
        fits = [self[name] for name in settings.sample] or self.fits
        annotation = Annotation.read(settings.genes, settings.cytobands).or_else(self.annotation)
        return saved(lambda: draw(fits, settings, annotation), settings, output)

    def _repr_html_(self) -> str:
        from cnseg.segmenting.segment_page import notebook_html

        picture = self.plot(view="profile" if len(self.fits) == 1 else "frequency")
        return notebook_html(self.qc_rows, self.config, picture)

    def __repr__(self) -> str:
        return f"<Result: {len(self.fits)} samples by {self.config.get('method', 'import')}>"


def segment_folder(
    path: Path, config: Mapping[str, Any], inputs: Iterable[Path], report: bool
) -> AbstractContextManager[ResultFolder]:
    from cnseg.files.segment_files import SEGMENT_FILES, EditedTableError

    if holds_segments(path) and read_record(path)["format"] == 1:  # no checksum shows an edit there
        try:
            open_segments(path)
        except CnsegError as error:
            if isinstance(error, EditedTableError):
                raise
    return result_folder(path, {**config, "report": report}, SEGMENT_FILES, inputs, report)


def holds_segments(folder: Path) -> bool:
    finish_killed_run(folder)
    return (folder / RECORD).is_file() and read_record(folder)["config"]["command"] in _OF_SEGMENTS


def finish(folder: ResultFolder) -> Result:
    """Puts the staged tables in place, and then adds any report."""
    from cnseg.files.fit_store import StoredFits

    def write_report(path: Path) -> None:
        from cnseg.segmenting.segment_page import write_segment_report

        kept = (folder.path / name if name in written else None for name in KEPT.values())
        failures = folder.details.get("failures", ())
        write_segment_report(path, fits, fits.qc, folder.config, failures, Annotation.read(*kept))

    folder.commit()
    written = read_record(folder.path)["files"]
    fits = StoredFits.open(folder.path)
    if folder.report and sum(row["segments"] for row in fits.qc) > MOST_SEGMENTS_IN_A_REPORT:
        limit = f"{MOST_SEGMENTS_IN_A_REPORT:,}"
        logger.warning("no report, as a page holds at most %s segments; use `cnseg plot`", limit)
    else:
        folder.add_report(write_report)
    return Result(fits, folder.config, Stored(folder.path.absolute(), read_record(folder.path)))


def open_segments(folder: str | PathLike[str], edited: bool = False) -> Result:
    """The result that `cnseg segment` or `Result.save` wrote. Its table may be `edited`."""
    folder = Path(folder)
    if not folder.is_dir():
        raise CnsegError(f"{folder} is not a result folder")
    finish_killed_run(folder)
    record = read_record(folder)
    if (command := record["config"]["command"]) not in _OF_SEGMENTS:
        raise CnsegError(f"{folder} holds the result of `cnseg {command}`, not segments")
    with ThreadPoolExecutor(1) as meanwhile:  # the checksums take about as long as the import
        changed = meanwhile.submit(changed_files, folder, record)
        from cnseg.files.segment_files import open_fits

    fits = open_fits(folder, record, changed.result(), edited)
    return Result(fits, record["config"], Stored(folder.absolute(), record))


def as_result(given: Any) -> Result:
    if not isinstance(given, Result | str | PathLike):
        raise CnsegError("expected a result from cnseg.segment(), or the folder of one")
    return given if isinstance(given, Result) else open_segments(given)


def keep_results(folder: ResultFolder, results: Sequence[Result]) -> None:
    """Makes them the inputs of an analysis that is being saved: their folders, or else copies."""
    stored = [
        r.origin.folder for r in results if isinstance(r.origin, Stored) and r.origin.is_there
    ]
    if len(stored) == len(results):
        folder.config["inputs"] = list(map(str, stored))
        folder.inputs += [path / RECORD for path in stored]
        return
    folder.config["inputs"] = names = [f"{KEPT_INPUTS}/{i + 1}" for i in range(len(results))]
    for name, result in zip(names, results, strict=True):
        result.save(folder.staging / name, report=False)
