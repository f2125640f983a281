from typing import TYPE_CHECKING, Annotated, ClassVar

from cnseg.cohort.options import ConcordanceOptions
from cnseg.contracts.method import UserPath
from cnseg.jobs.base import Display, Job, OneOrMore, Positional

if TYPE_CHECKING:
    from cnseg.cohort.concordance import Concordance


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
        from cnseg.cohort.concordance import find_concordance
        from cnseg.results.folder import result_folder
        from cnseg.results.store import STORE

        found = find_concordance(self.inputs, self.replicates, self, display)
        if self.output:
            files = [*(folder / STORE for folder in self.inputs), *filter(None, [self.replicates])]
            with result_folder(self.output, self.config, files) as staging:
                found.write(staging, self.report)
        for title, table in (
            ("Mean concordance", found.summary),
            ("Mean calls on a self-self hybridisation", found.false_calls),
        ):
            if len(table):
                display.say(f"{title}, before and after the filter:")
                display.table(columns_of(table))
        return found
