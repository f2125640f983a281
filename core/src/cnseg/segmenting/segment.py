"""`cnseg segment`."""

import logging
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from cnseg.engine.batch import fit_samples
from cnseg.engine.job import Display, Inputs, Job
from cnseg.engine.pipeline import DEFAULT_CALLER, DEFAULT_SEGMENTER, Pipeline
from cnseg.engine.workers import Workers, start_workers
from cnseg.files.inputs import cohort_of, read_samples
from cnseg.files.result_folder import ResultFolder, own_files
from cnseg.model.errors import CnsegError, listed
from cnseg.model.samples import Cohort, Sample
from cnseg.model.segments import Fit
from cnseg.model.settings import UserPath
from cnseg.plugin.segmentation import Caller, Merger, Segmenter
from cnseg.segmenting.findings import findings
from cnseg.segmenting.origins import Computed, record_methods
from cnseg.segmenting.pipeline_options import PipelineOptions
from cnseg.segmenting.result import Result, finish, segment_folder
from cnseg.tables.opening import input_files
from cnseg.tables.probe_table import ReadOptions

logger = logging.getLogger(__name__)


def segment(
    cohort: Cohort | Iterable[Sample],
    method: str | Segmenter = DEFAULT_SEGMENTER,
    *,
    merge: str | Merger | None = "auto",
    call: str | Caller = DEFAULT_CALLER,
    **options: Any,
) -> Result:
    """Segment, merge and call each sample of a cohort from `cnseg.read`.

    A method is written as on the command line, or is an instance, registered or not. `options` are
    those of `cnseg segment`, such as `jobs`, `sex` and `gap`.
    """
    methods = {"method": method, "merge": merge, "call": call}
    settings, objects = PipelineOptions.from_python(methods | options)
    pipeline, cohort = settings.pipeline(objects), cohort_of(cohort)
    annotation = settings.annotation()
    pipeline = settings.taught(pipeline, cohort.samples, objects)
    with start_workers(settings.jobs, settings.cluster) as workers:
        fits = list(map(annotation.added_to, fit_samples(pipeline, cohort, workers)))
    config = {"command": SegmentJob.command, **settings.model_dump(mode="json")}
    return Result(fits, config, Computed.now(cohort, settings, pipeline), annotation)


class SegmentJob(ReadOptions, PipelineOptions, Job):
    """Find the copy-number changes in files of log ratios or read counts."""

    command: ClassVar[str] = "segment"

    inputs: Inputs
    """Files, or folders of them."""
    output: UserPath
    """The folder to write."""
    report: bool = True
    """Write report.html."""

    def run(self, display: Display) -> Result:
        from cnseg.files.segment_files import write_fits

        pipeline, annotation = self.pipeline(), self.annotation()
        side_files = [*self.side_files, *self.reading_files]
        files = input_files(self.inputs, [*side_files, *own_files(self.output)])
        if normals := self.normals_among(self.inputs):
            logger.warning(
                "these are among --normals, so are not segmented: %s", listed(normals, 3)
            )
        recorded = [path for path in (*files, *side_files) if os.access(path, os.R_OK)]
        with segment_folder(self.output, self.config, recorded, self.report) as folder:
            batch = _Batch(files)
            folder.details["failures"] = batch.failures
            with start_workers(self.jobs, self.cluster) as workers:
                fits = self._fits(pipeline, batch, folder, workers, display)
                write_fits(folder.staging, map(annotation.added_to, fits), pipeline.declared)
            annotation.save(folder.staging)
            result = finish(folder)
        count = len(result.fits)
        display.say(f"Segmented {count} sample{'s' * (count != 1)} into {self.output}")
        for line in findings(result.qc_rows):
            display.say(line)
        if batch.failures:
            raise batch.error("the other results are kept, but")
        return result

    def _fits(
        self,
        pipeline: Pipeline,
        batch: "_Batch",
        folder: ResultFolder,
        workers: Workers,
        display: Display,
    ) -> Iterator[Fit]:
        """Files are read as their turn comes, unless a normaliser must first see them all."""
        at_once = len(batch.files) == 1 or pipeline.learns_from("samples")
        shown = Display() if at_once else display
        samples = read_samples(
            batch.files,
            self,
            batch.unreadable,
            batch.file_of,
            lambda own: shown.track(own, len(own), "segmenting files"),
        )
        held = list(samples) if at_once else []
        if held or not at_once:
            taught = self.taught(pipeline, held, {})
            record_methods(folder, taught, taught.learned.keys() - pipeline.learned.keys())
            fits = fit_samples(taught, held or samples, workers, batch.unusable)
            yield from display.track(fits, len(held), "segmenting samples") if held else fits
        if len(batch.file_of) == sum("sample" in failure for failure in batch.failures):
            only = len(batch.failures) == 1
            raise (
                CnsegError(batch.failures[0]["error"])
                if only
                else batch.error("nothing was segmented, as")
            )


@dataclass
class _Batch:
    """Goes on past a file or a sample that fails, and keeps the list of them."""

    files: list[Path]
    failures: list[dict[str, str]] = field(default_factory=list)
    file_of: dict[str, Path] = field(default_factory=dict)

    def error(self, lead: str) -> CnsegError:
        count = len(self.failures)
        lines = "".join(f"\n  {failure['error']}" for failure in self.failures)
        return CnsegError(f"{lead} {count} input{'s' * (count != 1)} failed:{lines}")

    def unreadable(self, path: Path, error: CnsegError) -> None:
        named = str(error) if str(path) in str(error) else f"{path}: {error}"
        self.failures.append({"file": str(path), "error": named})

    def unusable(self, sample: str, error: CnsegError) -> None:
        path = self.file_of[sample]
        self.failures.append({"file": str(path), "sample": sample, "error": f"{path}: {error}"})
