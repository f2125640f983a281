"""What `cnseg associate` and `cnseg classify` share: files in, and a result folder out."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Self, TypeVar

from cnseg.cohort.options import TraitOptions
from cnseg.contracts.method import UserPath
from cnseg.contracts.reading import ReadOptions
from cnseg.jobs.base import Display, Inputs, Job

if TYPE_CHECKING:
    from cnseg.cohort.analysis import Analysis
    from cnseg.cohort.study import Study

Outcome = TypeVar("Outcome", bound="Analysis")


class TraitJob(ReadOptions, TraitOptions, Job):
    inputs: Inputs
    """Files of log ratios or folders of them; or one folder that `cnseg segment` wrote."""
    phenotypes: UserPath
    """A table with a row for each sample, which is matched by its name."""
    trait: str
    """The column of the phenotypes that divides the samples."""
    output: UserPath
    """The folder to write."""
    report: bool = True
    """Write report.html."""

    def analyse(self, analysis: "Callable[[Study, Self], Outcome]", display: Display) -> Outcome:
        from cnseg.cohort.study import Study
        from cnseg.readers.api import input_files, read_samples
        from cnseg.result import open_result
        from cnseg.results.folder import RECORD, earlier_files, result_folder
        from cnseg.results.store import STORE

        result = None
        side_files = [self.phenotypes, *self.side_files, *filter(None, [self.snp_map])]
        if len(self.inputs) == 1 and (self.inputs[0] / STORE).is_file():
            result = open_result(self.inputs[0])
            job = self.following(result.config)
            files = [self.inputs[0] / n for n in (RECORD, STORE)]
        else:
            self.pipeline()  # a misspelt method should not wait for the files to be read
            replaced = [self.output / name for name in earlier_files(self.output, self.command)]
            job, files = self, input_files(self.inputs, [*side_files, *replaced])
        with result_folder(self.output, job.config, [*files, *side_files]) as staging:
            source = result or read_samples(files, job)
            study = Study.of(source, self.phenotypes, job, {}, display)
            outcome = analysis(study, job)
            outcome.write(staging, self.report)
        display.say(study.groups.summary)
        return outcome
