"""A segmented cohort, as the library returns it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cnseg.errors import CnsegError, suggestion
from cnseg.model.segments import Fit
from cnseg.results.folder import read_record, result_folder
from cnseg.results.qc import qc_row
from cnseg.results.segments import segment_columns, stacked

if TYPE_CHECKING:
    import pandas as pd

    from cnseg.report.style import Picture


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    fits: Sequence[Fit]
    """One for each sample. In a result opened from a folder, each is read when asked for."""
    config: Mapping[str, Any]
    """The settings that made it."""

    @cached_property
    def segments(self) -> "pd.DataFrame":
        """The table of `segments.tsv`."""
        import pandas as pd

        table = pd.DataFrame(stacked(map(segment_columns, self.fits)))
        whole = table.columns.intersection(["copy_number", "start_earliest", "start_latest"])
        return table.astype(dict.fromkeys(whole, "Int64")) if len(whole) else table

    @cached_property
    def qc(self) -> "pd.DataFrame":
        """The table of `qc.tsv`."""
        import pandas as pd

        return pd.DataFrame([qc_row(fit) for fit in self.fits])

    @cached_property
    def names(self) -> list[str]:
        """The samples' names. Stored fits give them without being read."""
        return getattr(self.fits, "names", None) or [fit.name for fit in self.fits]

    def index(self, sample: str) -> int:
        """A sample's place in `fits`."""
        if sample not in self.names:
            raise CnsegError(f"no sample is named '{sample}'. {suggestion(sample, self.names)}")
        return self.names.index(sample)

    def __getitem__(self, sample: str) -> Fit:
        return self.fits[self.index(sample)]

    def save(self, folder: str | PathLike[str], report: bool = True) -> None:
        """Write the folder that `cnseg segment` writes."""
        from cnseg.report.segment_page import write_segment_report
        from cnseg.results.write import write_fits

        with result_folder(Path(folder), self.config) as staging:
            write_fits(staging, self.fits)
            if report:
                write_segment_report(staging / "report.html", self.fits, self.config)

    def plot(self, output: str | PathLike[str] | None = None, **options: Any) -> "Picture":
        """A matplotlib figure, which a notebook shows; `options` are those of `cnseg plot`."""
        from cnseg.report.api import plot

        return plot(self, output, **options)

    def _repr_html_(self) -> str:
        from cnseg.report.notebook import result_html

        return result_html(self)

    def __repr__(self) -> str:
        return f"<Result: {len(self.fits)} samples by {self.config.get('method')}>"


def open_result(folder: str | PathLike[str]) -> Result:
    """The result that `cnseg segment` or `Result.save` wrote."""
    from cnseg.results.store import STORE, StoredFits

    folder = Path(folder)
    if not folder.is_dir():
        raise CnsegError(f"{folder} is not a result folder")
    config = read_record(folder)["config"]
    if config["command"] != "segment":
        raise CnsegError(f"{folder} holds the result of `cnseg {config['command']}`, not segments")
    return Result(StoredFits(folder / STORE), config)
