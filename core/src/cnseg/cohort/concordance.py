"""`cnseg concordance`."""

from typing import TYPE_CHECKING, Annotated, Any, ClassVar

from cnseg.cohort.agreement import ConcordanceOptions
from cnseg.engine.job import Display, Job, Positional
from cnseg.files.result_folder import result_folder
from cnseg.files.run_record import RECORD
from cnseg.files.sample_sheet import SheetLike
from cnseg.model.settings import OneOrMore, UserPath, validated

if TYPE_CHECKING:
    from cnseg.cohort.comparison import Concordance, Results


def concordance(
    results: "Results",
    replicates: "SheetLike | None" = None,
    **options: Any,
) -> "Concordance":
    """Compare the calls of results, or of their folders, between methods and between replicates.

    A mapping gives the results their names. `replicates` gives each sample's individual, in any
    form that `associate` takes phenotypes in.
    """
    from cnseg.cohort.comparison import find_concordance

    settings = validated(ConcordanceOptions, options)
    return find_concordance(results, replicates, settings, Display())


class ConcordanceJob(ConcordanceOptions, Job):
    """Compare calls between methods and between replicates, before and after the filter."""

    command: ClassVar[str] = "concordance"

    inputs: Annotated[list[UserPath], OneOrMore, Positional("DIR...")]
    """Folders that `cnseg segment` wrote, usually one for each method."""
    replicates: UserPath | None = None
    """A table that gives each sample's individual. Samples of one individual are replicates."""
    output: UserPath | None = None
    """The folder to write. Without it, only the summary is printed."""
    report: bool = True
    """Write report.html."""

    def run(self, display: Display) -> "Concordance":
        from cnseg.cohort.analysis import columns_of
        from cnseg.cohort.comparison import find_concordance

        found = find_concordance(self.inputs, self.replicates, self, display)
        if self.output:
            files = [*(folder / RECORD for folder in self.inputs), *filter(None, [self.replicates])]
            with result_folder(self.output, self.config, found.files, files, self.report) as folder:
                found.write(folder)
        for title, table in (
            ("Mean and median concordance", found.summary),
            ("Mean calls on a self-self hybridisation", found.false_calls),
        ):
            if len(table):
                display.say(f"{title}, before and after the filter:")
                display.table(columns_of(table))
        return found
