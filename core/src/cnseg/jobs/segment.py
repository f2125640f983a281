import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from cnseg.contracts.method import UserPath
from cnseg.contracts.reading import ReadOptions
from cnseg.errors import CnsegError
from cnseg.jobs.base import Display, Inputs, Job
from cnseg.jobs.options import PipelineOptions
from cnseg.model.samples import Sample
from cnseg.model.segments import Fit
from cnseg.pipeline.run import Pipeline
from cnseg.workers import Workers

if TYPE_CHECKING:
    from cnseg.result import Result


class SegmentJob(ReadOptions, PipelineOptions, Job):
    """Find the copy-number changes in files of log ratios."""

    command: ClassVar[str] = "segment"

    inputs: Inputs
    """Files, or folders of them."""
    output: UserPath
    """The folder to write."""
    report: bool = True
    """Write report.html."""

    def run(self, display: Display) -> "Result":
        from cnseg.readers.files import input_files
        from cnseg.report.segment_page import write_segment_report
        from cnseg.result import open_result
        from cnseg.results.folder import earlier_files, result_folder
        from cnseg.results.store import STORE, StoredFits
        from cnseg.results.write import write_fits
        from cnseg.workers import start_workers

        pipeline = self.pipeline()
        side_files = [*self.side_files, *filter(None, [self.snp_map])]
        replaced = [self.output / name for name in earlier_files(self.output, self.command)]
        files = input_files(self.inputs, [*side_files, *replaced])
        batch = _Batch(self, files)
        recorded = [path for path in (*files, *side_files) if os.access(path, os.R_OK)]
        parameters = {m.kind: {"name": m.name, **m.model_dump()} for m in pipeline.methods}
        with (
            result_folder(
                self.output, self.config, recorded, methods=parameters, failures=batch.failures
            ) as staging,
            start_workers(self.jobs, self.cluster) as workers,
        ):
            write_fits(staging, batch.fits(pipeline, workers, display))
            if self.report:
                fits = StoredFits(staging / STORE)
                write_segment_report(staging / "report.html", fits, self.config, batch.failures)
        result = open_result(self.output)
        count = len(result.fits)
        display.say(f"Segmented {count} sample{'s' * (count != 1)} into {self.output}")
        if batch.failures:
            raise batch.error("the other results are kept, but")
        return result


@dataclass
class _Batch:
    """Goes on past a file or a sample that fails, and keeps the list of them."""

    options: ReadOptions
    files: list[Path]
    failures: list[dict[str, str]] = field(default_factory=list)
    file_of: dict[str, Path] = field(default_factory=dict)

    def fits(self, pipeline: Pipeline, workers: Workers, display: Display) -> Iterator[Fit]:
        from cnseg.pipeline.batch import fit_samples
        from cnseg.readers.api import read_samples

        def read(files: Iterable[Path]) -> Iterator[Sample]:
            return read_samples(files, self.options, self._unreadable, self.file_of)

        fits: Iterable[Fit]
        if len(self.files) == 1:
            samples = list(read(self.files))
            fits = fit_samples(pipeline, samples, workers, self._unusable)
            fits = display.track(fits, len(samples), "segmenting samples")
        else:
            files = display.track(self.files, len(self.files), "segmenting files")
            fits = fit_samples(pipeline, read(files), workers, self._unusable)
        found = False
        for fit in fits:
            found = True
            yield fit
        if len(self.failures) == 1 and not found:
            raise CnsegError(self.failures[0]["error"])
        if not found:
            raise self.error("nothing was segmented, as")

    def error(self, lead: str) -> CnsegError:
        count = len(self.failures)
        lines = "".join(f"\n  {failure['error']}" for failure in self.failures)
        return CnsegError(f"{lead} {count} input{'s' * (count != 1)} failed:{lines}")

    def _unreadable(self, path: Path, error: CnsegError) -> None:
        named = str(error) if str(path) in str(error) else f"{path}: {error}"
        self.failures.append({"file": str(path), "error": named})

    def _unusable(self, sample: str, error: CnsegError) -> None:
        path = self.file_of[sample]
        self.failures.append({"file": str(path), "sample": sample, "error": f"{path}: {error}"})
