"""What `cnseg associate` and `cnseg classify` share: how they get at their samples."""

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, Self, TypeVar

from cnseg.cohort.trait_options import TraitOptions
from cnseg.cohort.trait_study import TraitStudy
from cnseg.engine.job import Display, Inputs, Job
from cnseg.files.inputs import read_samples
from cnseg.files.result_folder import own_files, result_folder
from cnseg.files.run_record import RECORD
from cnseg.files.sample_sheet import SheetLike
from cnseg.model.samples import Sample
from cnseg.model.settings import UserPath
from cnseg.segmenting.result import Result, holds_segments, open_segments
from cnseg.tables.opening import input_files
from cnseg.tables.probe_table import ReadOptions

if TYPE_CHECKING:
    from cnseg.cohort.analysis import TraitAnalysis

Options = TypeVar("Options", bound=TraitOptions)
Outcome = TypeVar("Outcome", bound="TraitAnalysis")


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

    def analyse(
        self,
        analysis: Callable[[TraitStudy, Self], Outcome],
        files: Sequence[str],
        display: Display,
    ) -> Outcome:
        result, job = None, self
        side_files = [self.phenotypes, *self.side_files, *self.reading_files]
        if len(self.inputs) == 1 and holds_segments(self.inputs[0]):
            result = open_segments(self.inputs[0])
            job, inputs = self.following(result.config), [self.inputs[0] / RECORD]
        else:
            self.pipeline()  # a misspelt method should not wait for the files to be read
            inputs = input_files(self.inputs, [*side_files, *own_files(self.output)])
        with result_folder(
            self.output, job.config, files, inputs + side_files, self.report
        ) as folder:
            source = result or read_samples(inputs, job)
            study = TraitStudy.of(source, self.phenotypes, job, {}, display)
            folder.record_code(() if result else study.pipeline.methods)
            outcome = analysis(study, job)
            outcome.write(folder)
        display.say(study.groups.summary)
        return outcome


def study_of(
    model: type[Options],
    cohort: Iterable[Sample] | Result,
    phenotypes: SheetLike,
    options: dict[str, Any],
) -> tuple[TraitStudy, Options]:
    """For a call from Python."""
    settings, objects = model.from_python(options)
    if isinstance(cohort, Result):
        settings = settings.following(cohort.config)
    return TraitStudy.of(cohort, phenotypes, settings, objects, Display()), settings
