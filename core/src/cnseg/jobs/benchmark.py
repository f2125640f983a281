from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

from pydantic import Field, ValidationInfo, field_validator

from cnseg.contracts.evaluation import Evaluator, Suite
from cnseg.contracts.method import Method, UserPath
from cnseg.contracts.segmentation import Caller, Merger, Segmenter
from cnseg.errors import CnsegError
from cnseg.harness.specs import Spec, expand, labels, written
from cnseg.harness.study import MAX_TRIALS, Contest, Study, contenders, evaluators_for
from cnseg.jobs.base import Display, Job, OneOrMore
from cnseg.jobs.options import RunOptions
from cnseg.pipeline.run import DEFAULT_CALLER
from cnseg.registry import installed

if TYPE_CHECKING:
    from cnseg.harness.result import Benchmark

Specs = Annotated[list[Spec], OneOrMore]

KIND_OF_KEY: dict[str, type[Method]] = {
    "suite": Suite,
    "method": Segmenter,
    "merge": Merger,
    "call": Caller,
    "evaluator": Evaluator,
}
DEFAULT_SUITES = {"tumour": 100, "wavy": 100, "wavy:platform=snp": 80, "germline": 150}
"""With the replicates of each."""


def resolved(specs: list[Spec], info: ValidationInfo) -> list[Spec]:
    """Checked, with sweeps written out and paths made absolute."""
    base = KIND_OF_KEY[info.field_name or ""]
    unmerged: list[Spec] = ["none"] if base is Merger and "none" in specs else []
    methods = expand(base, (spec for spec in specs if spec not in unmerged), info.context)
    return unmerged + [written(method) for method in methods]


class BenchmarkOptions(RunOptions):
    suite: Specs = Field(default_factory=list)
    """A suite, as NAME or NAME:key=value; may be repeated. By default tumour, wavy and germline."""
    method: Specs = Field(default_factory=list)
    """A segmenter; may be repeated, and key=a,b,c is a sweep. By default all that are installed."""
    merge: Specs = Field(default_factory=list)
    """A merger, or none; may be repeated. By default none and all that are installed."""
    call: Specs = Field(default_factory=list)
    """A caller; may be repeated. By default all that are installed."""
    filter: bool = False
    """Score every method after the 2013 paper's filter as well."""
    evaluator: Specs = Field(default_factory=list)
    """An evaluator; may be repeated. By default all that apply to the suite."""
    replicates: int | None = Field(None, ge=1, le=MAX_TRIALS)
    """For each suite. By default the suite's own number."""
    by: Annotated[list[str], OneOrMore] = Field(default_factory=list)
    """A stratum to split the scores by; several are crossed. By default each in turn."""
    report: bool = True
    """Write report.html."""

    _resolved = field_validator(*KIND_OF_KEY)(resolved)

    def study(self, **instances: Sequence[Any]) -> Study:
        """`instances` stand in for the lists of the same names."""
        given = {key: instances.get(key, getattr(self, key)) for key in KIND_OF_KEY}
        names = installed().names
        segmenters = expand(Segmenter, given["method"] or names(Segmenter))
        if not segmenters:
            raise CnsegError("no segmenter is installed; install a plugin such as cnseg-cbs")
        merges = given["merge"] or ["none", *names(Merger)]
        mergers: list[Merger | None] = [None] * ("none" in merges)
        mergers += expand(Merger, (spec for spec in merges if spec != "none"))
        callers = expand(Caller, given["call"] or [DEFAULT_CALLER, *names(Caller)])
        pipelines = contenders(segmenters, mergers, callers, self.filter, self.seed)

        suites = expand(Suite, given["suite"] or DEFAULT_SUITES)
        evaluators = expand(Evaluator, given["evaluator"])
        quick = {} if given["suite"] else DEFAULT_SUITES
        contests = [
            Contest(
                label,
                suite,
                suite.count(self.replicates or quick.get(label)),
                evaluators_for(evaluators, suite.evaluators),
            )
            for suite, label in zip(suites, labels(suites), strict=True)
        ]
        return Study(contests, pipelines, self.seed)

    def record(self, study: Study) -> dict[str, Any]:
        """The settings with the methods that took part, so that a repeat admits no newcomer."""
        pipelines = study.contenders.values()
        took_part: dict[str, dict[int, Method | None]] = {
            "method": {id(p.segmenter): p.segmenter for p in pipelines},
            "merge": {id(p.merger): p.merger for p in pipelines},
            "call": {id(p.caller): p.caller for p in pipelines},
        }
        lists = {
            key: [written(method) if method else "none" for method in methods.values()]
            for key, methods in took_part.items()
        }
        return {"command": BenchmarkJob.command, **self.model_dump(mode="json"), **lists}

    def carry_out(
        self, study: Study, config: dict[str, Any], output: Path | None, display: Display
    ) -> "Benchmark":
        from cnseg.harness.run import run_study

        how = self.model_dump(include={"by", "report", "jobs", "cluster"})
        return run_study(study, config, output, display, **how)


class BenchmarkJob(BenchmarkOptions, Job):
    """Rank methods on profiles whose truth is known.

    Every segmenter runs with every merger and caller, on the same replicates. An interrupted run
    resumes when the same command is given again.
    """

    command: ClassVar[str] = "benchmark"

    output: UserPath
    """The folder to write."""

    def run(self, display: Display) -> "Benchmark":
        study = self.study()
        result = self.carry_out(study, self.record(study), self.output, display)
        result.show(display)
        display.say(f"\nScores are in {self.output}")
        return result
