from typing import TYPE_CHECKING, Annotated, ClassVar

from pydantic import Field, field_validator

from cnseg.contracts.evaluation import Evaluator
from cnseg.contracts.method import UserPath
from cnseg.contracts.segmentation import DEFAULT_SEED, Caller
from cnseg.errors import CnsegError
from cnseg.harness.specs import expand
from cnseg.harness.study import evaluators_for
from cnseg.jobs.base import Display, Job, OneOrMore, Positional
from cnseg.jobs.benchmark import Specs, resolved
from cnseg.registry import installed

if TYPE_CHECKING:
    from cnseg.harness.result import Benchmark


class ScoreJob(Job):
    """Score any tool's segments with the benchmark's evaluators."""

    command: ClassVar[str] = "score"

    truth: Annotated[UserPath, Positional("TRUTH")]
    """A table of noise-free log2 ratios, as `cnseg simulate` writes, or of -1, 0 and 1."""
    segments: Annotated[list[UserPath], OneOrMore, Positional("SEGMENTS...")] = Field(min_length=1)
    """A SEG file or a result folder for each tool."""
    profiles: UserPath | None = None
    """The log ratios that were segmented. They show which probes had no value."""
    threshold: float = Field(0.2, ge=0)
    """In a file without calls, a level further than this from zero is a gain or loss."""
    call: str | None = None
    """A caller to use instead of the file's calls or the threshold. It needs the profiles."""
    tolerance: int = Field(2, ge=0, le=10**6)
    """How many probes a breakpoint may be off, and still not count as an error."""
    evaluator: Specs = Field(default_factory=list)
    """An evaluator; may be repeated. By default all that apply."""
    seed: int = Field(DEFAULT_SEED, ge=0, lt=2**31)
    """Seeds the bootstrap."""
    output: UserPath | None = None
    """A folder for the tables and the report. Without it, the scores are only shown."""
    report: bool = True
    """Write report.html."""

    _resolved = field_validator("evaluator")(resolved)

    def run(self, display: Display) -> "Benchmark":
        from cnseg.harness.result import Benchmark
        from cnseg.harness.score import score_files, segment_table
        from cnseg.harness.tables import metric_table
        from cnseg.results.folder import result_folder

        if self.call and not self.profiles:
            raise CnsegError("a caller needs the log ratios: give the profiles as well")
        caller = installed().create(Caller, self.call) if self.call else self.threshold
        evaluators = evaluators_for(expand(Evaluator, self.evaluator))
        scores = score_files(
            self.truth, self.segments, self.profiles, caller, evaluators, self.tolerance, self.seed
        )
        result = Benchmark([scores], self.config)
        if self.output:
            inputs = [
                self.truth,
                *map(segment_table, self.segments),
                *filter(None, [self.profiles]),
            ]
            with result_folder(self.output, self.config, inputs) as staging:
                result.write(staging, self.report)
        display.say(f"{len(scores.values)} samples against {scores.label}\n")
        display.table(metric_table(scores))
        result.show_failures(display)
        return result
