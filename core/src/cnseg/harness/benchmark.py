"""`cnseg benchmark`."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

from pydantic import Field, ValidationInfo, field_validator

from cnseg.engine.job import Display, Job, RunOptions
from cnseg.engine.pipeline import DEFAULT_CALLER, estimators_for, normalisers_for
from cnseg.engine.registry import installed
from cnseg.engine.specs import Spec, expand, labels, written
from cnseg.harness.study import MAX_TRIALS, UNSPLIT, Contest, Study, contenders, evaluators_for
from cnseg.model.errors import CnsegError
from cnseg.model.settings import OneOrMore, UserPath, validated
from cnseg.plugin.estimation import Estimator
from cnseg.plugin.evaluation import Evaluator, Suite
from cnseg.plugin.method import Method
from cnseg.plugin.normalisation import Normaliser
from cnseg.plugin.segmentation import Caller, Context, Merger, Segmenter

if TYPE_CHECKING:
    from cnseg.harness.benchmark_result import Benchmark

Specs = Annotated[list[Spec], OneOrMore]

KIND_OF_KEY: dict[str, type[Method]] = {
    "suite": Suite,
    "method": Segmenter,
    "merge": Merger,
    "call": Caller,
    "evaluator": Evaluator,
    "normalise": Normaliser,
    "estimate": Estimator,
}
DEFAULT_SUITES = {"tumour": 100, "wavy": 100, "wavy:platform=snp": 80, "germline": 150}
DEFAULT_SUITES |= {"karyotypes": 40, "subclonal": 60}
"""With the replicates of each."""


def benchmark(
    suite: Any = (), method: Any = (), *, output: str | PathLike[str] | None = None, **options: Any
) -> "Benchmark":
    """Rank methods on suites. `options` are those of `cnseg benchmark`, such as `replicates`.

    Each of `suite`, `method`, `merge`, `call`, `evaluator`, `normalise` and `estimate` is one item
    or a list. An item is written as on the command line or in a config, or is an instance,
    registered or not. With `output`, the result folder is written and an interrupted run resumes.
    """
    options |= {"suite": suite, "method": method}
    lists = {key: _one_or_more(options.pop(key, ())) for key in KIND_OF_KEY}
    settings = validated(BenchmarkOptions, options)
    study = settings.study(**lists)
    config = settings.record(study) | {
        key: _written(_expanded(key, lists[key]))
        for key in ("suite", "evaluator", "normalise", "estimate")
    }
    folder = None if output is None else Path(output).expanduser().absolute()
    config["output"] = folder and str(folder)
    return settings.carry_out(study, config, folder, Display())


def _one_or_more(items: Any) -> list[Any]:
    listed = items if isinstance(items, list | tuple) else [items]
    return ["none" if item is None else item for item in listed]


def resolved(specs: list[Spec], info: ValidationInfo) -> list[Spec]:
    """Checked, with sweeps written out and paths made absolute."""
    return _written(_expanded(info.field_name or "", specs, info.context))


def _expanded(key: str, specs: Sequence[Any], context: Any = None) -> list[Any]:
    none = ["none"] if key in ("merge", "normalise", "estimate") and "none" in specs else []
    return none + expand(KIND_OF_KEY[key], (spec for spec in specs if spec not in none), context)


def _written(methods: Iterable[Method | str]) -> list[Spec]:
    return [written(method) if isinstance(method, Method) else method for method in methods]


class BenchmarkOptions(RunOptions):
    suite: Specs = Field(default_factory=list)
    """A suite, as NAME or NAME:key=value; may be repeated. By default six simulated ones."""
    method: Specs = Field(default_factory=list)
    """A segmenter; may be repeated, and key=a,b,c is a sweep. By default all that are installed."""
    merge: Specs = Field(default_factory=list)
    """A merger, or none; may be repeated. By default none and all that are installed."""
    call: Specs = Field(default_factory=list)
    """A caller; may be repeated. By default all that are installed."""
    normalise: Specs = Field(default_factory=list)
    """A normaliser that comes before every method, as in `cnseg segment`; may be repeated."""
    estimate: Specs = Field(default_factory=list)
    """An estimator that comes before every caller, as in `cnseg segment`; may be repeated."""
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
        merges = _expanded("merge", given["merge"] or ["none", *names(Merger)])
        mergers = [None if merger == "none" else merger for merger in merges]
        callers = expand(Caller, given["call"] or [DEFAULT_CALLER, *names(Caller)])
        common = replace(
            UNSPLIT,
            normalisers=normalisers_for(_expanded("normalise", given["normalise"])),
            estimators=estimators_for(_expanded("estimate", given["estimate"])),
            context=Context(self.seed),
        )
        pipelines = contenders(segmenters, mergers, callers, self.filter, common)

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
        lists = {key: _written(m or "none" for m in own.values()) for key, own in took_part.items()}
        return {"command": BenchmarkJob.command, **self.model_dump(mode="json"), **lists}

    def carry_out(
        self, study: Study, config: dict[str, Any], output: Path | None, display: Display
    ) -> "Benchmark":
        from cnseg.harness.study_runner import run_study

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
