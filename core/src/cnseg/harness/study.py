"""What a benchmark compares, and on what; and the record of that in its `run.json`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import Field

from cnseg.engine.pipeline import Pipeline
from cnseg.engine.provenance import Provenance, digest
from cnseg.engine.registry import installed
from cnseg.engine.specs import Spec, expand, labels, written
from cnseg.harness.rows import Contender, Stages
from cnseg.model.errors import CnsegError
from cnseg.model.settings import Settings
from cnseg.plugin.evaluation import Evaluator, Metric, Suite

MAX_TRIALS = 3_000_000


@dataclass(frozen=True, eq=False)
class Contest:
    """One suite within a study."""

    label: str
    suite: Suite
    replicates: int
    evaluators: Sequence[Evaluator]
    seed: int

    def __post_init__(self) -> None:
        for evaluator in () if self.suite.knows_truth else self.evaluators:
            if evaluator.needs_truth:
                raise CnsegError(
                    f"the evaluator '{evaluator.name}' needs each probe's true level, which the "
                    f"suite '{self.suite.name}' does not know"
                )


def evaluators_for(named: Sequence[Evaluator], defaults: Sequence[str] = ()) -> list[Evaluator]:
    """Those that the user named, or else the suite's, or else all."""
    chosen = list(named) or expand(Evaluator, defaults or installed().usual(Evaluator))
    if len({evaluator.name for evaluator in chosen}) < len(chosen):
        raise CnsegError("an evaluator can take part with one setting only")
    return chosen


def key_of(pipeline: Pipeline, provenance: Provenance) -> str:
    return digest(list(map(provenance.identity, pipeline.methods)), bool(pipeline.filter))


class RowRecord(Settings):
    stages: Stages
    recipe: dict[str, list[Spec]]
    keys: list[str]
    """Of its cells: one, or for a tuned row one for each setting."""
    settings: list[str] = Field(default_factory=list)
    """A tuned row's, as a user would type them."""
    methods: list[str] = Field(default_factory=list)
    """By kind and name, as in the record's `code`."""

    @classmethod
    def of(cls, row: Contender, provenance: Provenance) -> "RowRecord":
        segmenters: Any = [pipeline.segmenter for pipeline in row.pipelines]
        return cls(
            stages=row.stages,
            recipe=dict(row.recipe),
            keys=[key_of(pipeline, provenance) for pipeline in row.pipelines],
            settings=labels(segmenters) if row.stages.tuned else [],
            methods=list(provenance.of_all(row.pipelines[0].methods)),
        )


class SuiteRecord(Settings):
    suite: Spec
    key: str
    """Of all that its cells depend on, but the row. More replicates leave it as it is."""
    seed: int
    replicates: int
    training: int = 0
    """How many further replicates choose tuned settings. With none, they are cross-validated."""
    evaluators: list[Spec]
    headline: str
    metrics: dict[str, Metric]
    rows: list[str]
    methods: list[str] = Field(default_factory=list)
    inputs: dict[str, str] = Field(default_factory=dict)

    @classmethod
    def of(cls, contest: Contest, provenance: Provenance, **rest: Any) -> "SuiteRecord":
        methods, count = [contest.suite, *contest.evaluators], contest.replicates
        return cls(
            suite=written(contest.suite),
            key=digest(contest.seed, [provenance.identity(m, libraries=False) for m in methods]),
            seed=contest.seed,
            replicates=count,
            training=count if contest.suite.count(2 * count) >= 2 * count else 0,
            evaluators=list(map(written, contest.evaluators)),
            headline=contest.suite.headline,
            metrics=described_by(contest.evaluators),
            methods=list(provenance.of_all(methods)),
            **rest,
        )


class StudyRecord(Settings):
    """Each by its label."""

    suites: dict[str, SuiteRecord] = Field(default_factory=dict)
    rows: dict[str, RowRecord] = Field(default_factory=dict)
    asked: str = ""
    """A digest of the record's `config`, which shows whether someone has changed that since."""


def described_by(evaluators: Sequence[Evaluator]) -> dict[str, Metric]:
    return {name: metric for e in evaluators for name, metric in e.metrics.items()}
