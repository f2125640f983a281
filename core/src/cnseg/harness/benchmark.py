"""`cnseg benchmark`."""

import logging
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

from pydantic import Field, ValidationInfo, field_validator

from cnseg.engine.job import Display, Job, RunOptions
from cnseg.engine.pipeline import DEFAULT_CALLER
from cnseg.engine.registry import installed
from cnseg.engine.specs import Spec, expand, labels
from cnseg.files.result_folder import result_folder
from cnseg.harness.replicates import count_replicates, draw_replicate
from cnseg.harness.rows import KIND_OF_KEY, as_written, contenders, expanded, from_recipe
from cnseg.harness.study import MAX_TRIALS, Contest, StudyRecord, evaluators_for
from cnseg.model.errors import CnsegError, suggestion
from cnseg.model.settings import OneOrMore, UserPath, validated
from cnseg.plugin.evaluation import Evaluator, Suite
from cnseg.plugin.segmentation import Caller, Merger, Segmenter

if TYPE_CHECKING:
    from cnseg.harness.benchmark_result import Benchmark
    from cnseg.harness.joining import Study

Specs = Annotated[list[Spec], OneOrMore]
Given = Mapping[str, Sequence[Any]]
"""For each option that takes methods, their specs or instances."""

DEFAULT_SUITES = {"tumour": 200, "wavy": 200, "wavy:platform=snp": 160, "germline": 300}
DEFAULT_SUITES |= {"karyotypes:alleles=none": 80, "subclonal": 120}
"""With the replicates of each."""

logger = logging.getLogger(__name__)


def benchmark(
    suite: Any = (), method: Any = (), *, output: str | PathLike[str] | None = None, **options: Any
) -> "Benchmark":
    """Rank methods on suites. `options` are those of `cnseg benchmark`, such as `replicates`.

    Each of `suite`, `method`, `merge`, `call`, `evaluator`, `normalise` and `estimate` is one item
    or a list. An item is written as on the command line or in a config, or is an instance,
    registered or not. With `output`, the scores join those in that folder.
    """
    options |= {"suite": suite, "method": method}
    lists = {key: _one_or_more(options.pop(key, ())) for key in KIND_OF_KEY}
    folder = None if output is None else Path(output).expanduser().absolute()
    return validated(BenchmarkOptions, options).carry_out(lists, folder, Display())


def _one_or_more(items: Any) -> list[Any]:
    listed = items if isinstance(items, list | tuple) else [items]
    return ["none" if item is None else item for item in listed]


def resolved(specs: list[Spec], info: ValidationInfo) -> list[Spec]:
    """Checked, with sweeps written out and paths made absolute."""
    return as_written(expanded(info.field_name or "", specs, info.context))


class BenchmarkOptions(RunOptions):
    suite: Specs = Field(default_factory=list)
    """A suite, as NAME or NAME:key=value; may be repeated. By default six simulated ones,
    or with --method those that the folder holds."""
    method: Specs = Field(default_factory=list)
    """A segmenter; may be repeated, and key=a,b,c is a sweep. By default all that are installed."""
    merge: Specs = Field(default_factory=list)
    """A merger, none or auto; may be repeated. By default auto, as in `cnseg segment`."""
    call: Specs = Field(default_factory=list)
    """A caller; may be repeated. By default that of `cnseg segment`."""
    cross: bool = False
    """Score each segmenter with every installed merger and caller, unless some are named."""
    tune: bool = False
    """Add a row for each segmenter at its best setting, which is chosen on other replicates."""
    timeout: float = Field(600, gt=0)
    """The seconds that a method may take for one sample, before it fails on that replicate."""
    normalise: Specs = Field(default_factory=list)
    """A normaliser, or auto for the defaults alone; each that is given has its own rows."""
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

    _repeated: StudyRecord | None = None
    """What a repeat runs in place of the options, since several runs may have made its folder."""

    def carry_out(self, given: Given, output: Path | None, display: Display) -> "Benchmark":
        from cnseg.harness.benchmark_folder import read_study, result_of, write_study
        from cnseg.harness.benchmark_result import SCORE_FILES
        from cnseg.harness.cells import JOURNAL, STORE, Store
        from cnseg.harness.study_runner import compute

        config = {"command": BenchmarkJob.command, **self.model_dump(mode="json")}

        def prepare() -> None:
            if output and self.report:
                import_module("cnseg.harness.benchmark_page")

        opened = output and result_folder(output, config, (*SCORE_FILES, STORE), (), self.report)
        with opened or nullcontext() as folder:
            store = Store(output and output / JOURNAL)
            study = read_study(output, store)
            self._add_to(study, given)
            if folder:
                folder.inputs += study.inputs
                folder.check_room(SCORE_FILES)
            if store.resume():
                logger.info("resuming an interrupted run")
            for label in (
                study.contests if given["method"] or "timeout" in self.model_fields_set else ()
            ):
                keys = {key for row in study.contenders for key in study.rows[row].keys}
                store.forget_failures(study.suites[label].key, keys)
            study.complete(store)
            study.check_size()
            with study.watched(store):
                compute(study, store, display, self.timeout, self.jobs, self.cluster, prepare)
            config |= _took_part(study) | {"output": output and str(output)}
            config["evaluator"] = as_written(expanded("evaluator", given["evaluator"]))
            for key in ("normalise", "estimate"):
                config[key] = as_written(expanded(key, given[key]))
            result = result_of(study, store, config)
            if folder:
                folder.config |= config
                write_study(folder, study, store)
                result.write(folder, store.discard_journal)
        return result

    def _add_to(self, study: "Study", given: Given) -> None:
        from cnseg.harness.joining import contest_from

        if self._repeated:
            for row in self._repeated.rows.values():
                study.enter(from_recipe(row.stages, row.recipe))
            for label, suite in self._repeated.suites.items():
                study.hold(contest_from(label, suite), suite.rows)
            return
        usual = installed().usual
        if not (segmenters := given["method"] or usual(Segmenter)):
            raise CnsegError("no segmenter is installed; install a plugin such as cnseg-cbs")
        merges = given["merge"] or (["none", *usual(Merger)] if self.cross else ["auto"])
        callers = given["call"] or [DEFAULT_CALLER, *(usual(Caller) if self.cross else ())]
        chosen = {**given, "method": segmenters, "merge": merges, "call": callers}
        for contender in contenders(chosen, self.filter, self.tune):
            study.enter(contender)
        contests = self._contests(study, given)
        _check_strata(contests, self.by)
        for contest in contests:
            study.hold(contest, list(study.contenders))
            if self.tune and contest.replicates < 2 and not study.suites[contest.label].training:
                raise CnsegError(f"--tune needs two replicates or more of {contest.label}")

    def _contests(self, study: "Study", given: Given) -> list[Contest]:
        """A suite that the folder holds keeps its seed and its replicates, unless given."""
        evaluators = expand(Evaluator, given["evaluator"])
        if given["method"] and not given["suite"] and study.suites:
            contests = [study.contest(label, evaluators) for label in study.suites]
        else:
            suites, contests = expand(Suite, given["suite"] or DEFAULT_SUITES), []
            for suite, label in zip(suites, labels(suites), strict=True):
                usual = self.replicates or suite.count(
                    None if given["suite"] else DEFAULT_SUITES[label]
                )
                own = evaluators_for(evaluators, suite.evaluators)
                contests.append(
                    Contest(study.label_for(label, suite), suite, usual, own, self.seed)
                )
        for place, contest in enumerate(contests):
            count, seed = self.replicates or contest.replicates, self.seed
            if earlier := study.suites.get(contest.label):
                count = self.replicates or max(count, earlier.replicates)
                seed = seed if "seed" in self.model_fields_set else earlier.seed
            contests[place] = replace(
                contest, replicates=count_replicates(contest.suite, count), seed=seed
            )
        return contests


def _check_strata(contests: Sequence[Contest], by: Sequence[str]) -> None:
    if by:
        known = {key for c in contests for key in draw_replicate(c.suite, 0, c.seed).strata}
        for factor in sorted(set(by) - known):
            raise CnsegError(
                f"no suite here has the stratum '{factor}'. {suggestion(factor, known)}"
            )


def _took_part(study: "Study") -> dict[str, Any]:
    rows = [row for row in study.rows.values() if not row.stages.tuned]
    lists = {key: [row.recipe[key][0] for row in rows] for key in ("method", "merge", "call")}
    if all(row.stages.merger == row.stages.usual_merger for row in rows):
        lists["merge"] = ["auto"]
    seeds = {suite.seed for suite in study.suites.values()}
    lists["suite"] = [suite.suite for suite in study.suites.values()]
    once = {key: list({repr(spec): spec for spec in own}.values()) for key, own in lists.items()}
    return once | {"seed": seeds.pop()} if len(seeds) == 1 else once


class BenchmarkJob(BenchmarkOptions, Job):
    """Rank methods on profiles whose truth is known.

    Every method runs on the same replicates. A run into a folder that holds a benchmark computes
    only what is new or changed, and keeps the other rows. So an interrupted run resumes.
    """

    command: ClassVar[str] = "benchmark"

    output: UserPath
    """The folder to write, or to add to."""

    def repeating(self, record: Mapping[str, Any], settings: Mapping[str, Any], path: Path) -> None:
        from cnseg.harness.benchmark_folder import asked_by, study_in

        if "study" in record and (study := study_in(record, path)).asked == asked_by(settings):
            self._repeated = study

    def run(self, display: Display) -> "Benchmark":
        given = {key: getattr(self, key) for key in KIND_OF_KEY}
        result = self.carry_out(given, self.output, display)
        result.show(display)
        display.say(f"\nScores are in {self.output}")
        return result
