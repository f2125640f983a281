from typing import TYPE_CHECKING, ClassVar

from cnseg.contracts.method import UserPath
from cnseg.contracts.reading import ReadOptions
from cnseg.jobs.base import Display, Inputs, Job
from cnseg.jobs.options import PipelineOptions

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
        from cnseg.readers.api import input_files, read_samples
        from cnseg.report.segment_page import write_segment_report
        from cnseg.result import open_result
        from cnseg.results.folder import result_folder
        from cnseg.results.store import STORE, StoredFits
        from cnseg.results.write import write_fits
        from cnseg.workers import start_workers

        pipeline = self.pipeline()
        files = input_files(self.inputs)
        parameters = {m.kind: {"name": m.name, **m.model_dump()} for m in pipeline.methods}
        with (
            result_folder(self.output, self.config, files, methods=parameters) as staging,
            start_workers(self.jobs, self.cluster) as workers,
        ):
            fits = workers.map(pipeline.fit, read_samples(files, self))
            write_fits(staging, display.track(fits, None, "segmenting"))
            if self.report:
                write_segment_report(
                    staging / "report.html", StoredFits(staging / STORE), self.config
                )
        result = open_result(self.output)
        display.say(f"Segmented {len(result.fits)} samples into {self.output}")
        return result
