"""`cnseg score`."""

from typing import TYPE_CHECKING, Annotated, Any, ClassVar

from pydantic import Field, field_validator

from cnseg.engine.job import Display, Job, Positional
from cnseg.engine.registry import installed
from cnseg.engine.specs import expand
from cnseg.files.inputs import AnyPath
from cnseg.files.result_folder import result_folder
from cnseg.harness.benchmark import Specs, resolved
from cnseg.harness.rows import as_written
from cnseg.harness.study import evaluators_for
from cnseg.model.errors import CnsegError
from cnseg.model.settings import OneOrMore, UserPath, validated
from cnseg.plugin.evaluation import Evaluator
from cnseg.plugin.segmentation import DEFAULT_SEED, Caller

if TYPE_CHECKING:
    from cnseg.harness.benchmark_result import Benchmark


def score(truth: AnyPath, segments: AnyPath | list[AnyPath], **options: Any) -> "Benchmark":
    """Score SEG files or result folders. `options` are those of `cnseg score`."""
    return validated(ScoreJob, options | {"truth": truth, "segments": segments}).run(Display())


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
        from cnseg.harness.benchmark_result import SCORE_FILES, Benchmark
        from cnseg.harness.outside_scores import score_files, segment_table
        from cnseg.harness.score_tables import metric_table

        if self.call and not self.profiles:
            raise CnsegError("a caller needs the log ratios: give the profiles as well")
        caller = installed().create(Caller, self.call) if self.call else self.threshold
        evaluators = evaluators_for(expand(Evaluator, self.evaluator))
        scores = score_files(
            self.truth, self.segments, self.profiles, caller, evaluators, self.tolerance, self.seed
        )
        # A repeat admits no evaluator that was installed since.
        config = self.config | {"evaluator": as_written(evaluators)}
        result = Benchmark([scores], config)
        if self.output:
            inputs = [
                self.truth,
                *map(segment_table, self.segments),
                *filter(None, [self.profiles]),
            ]
            with result_folder(self.output, config, SCORE_FILES, inputs, self.report) as folder:
                folder.record_code(evaluators)
                result.write(folder)
        display.say(f"{len(scores.values)} samples against {scores.label}\n")
        display.table(metric_table(scores))
        result.show_failures(display)
        return result
