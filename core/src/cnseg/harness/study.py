"""What a benchmark compares, and on what."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np

from cnseg.contracts.evaluation import Evaluator, Replicate, Suite
from cnseg.contracts.results import InvalidResultError
from cnseg.contracts.segmentation import Caller, Context, Merger, Segmenter
from cnseg.errors import CnsegError
from cnseg.harness.specs import expand, labels
from cnseg.model.samples import Sample
from cnseg.pipeline.arms import Arms
from cnseg.pipeline.clean import usable_probes
from cnseg.pipeline.filter import Filter
from cnseg.pipeline.guard import blaming
from cnseg.pipeline.run import DEFAULT_CALLER, Pipeline
from cnseg.registry import installed
from cnseg.workers import Item, Output

MAX_CONTENDERS = 2000
MAX_TRIALS = 3_000_000
UNSEGMENTED = "unsegmented"
"""The row of the raw values."""
_ALREADY_SPLIT = Arms(gap=0)


class Stages(NamedTuple):
    """The labels of what makes one row of a leaderboard."""

    segmenter: str
    merger: str = "none"
    caller: str = DEFAULT_CALLER
    filtered: bool = False

    @property
    def label(self) -> str:
        """As it would follow `cnseg segment --method`, but that a bare name is unmerged."""
        later = f" --call {self.caller}" * (self.caller != DEFAULT_CALLER)
        later += " --filter" * self.filtered
        if self.merger == "none" and not later:
            return self.segmenter
        return f"{self.segmenter} --merge {self.merger}{later}"


class _OneThread(Context):
    """Lends no threads, so that the clock of one sees all of a method's work."""

    def map(
        self, task: Callable[[Item], Output], items: Sequence[Item], probes: int
    ) -> list[Output]:
        return list(map(task, items))


Contenders = dict[Stages, Pipeline]


def contenders(
    segmenters: Sequence[Segmenter],
    mergers: Sequence[Merger | None],
    callers: Sequence[Caller],
    filtered: bool,
    seed: int,
) -> Contenders:
    """Every combination, with those that share their first stages next to each other."""
    filters = [None, Filter()] if filtered else [None]
    count = len(segmenters) * len(mergers) * len(callers) * len(filters)
    if count > MAX_CONTENDERS:
        raise CnsegError(
            f"{len(segmenters)} segmenters, {len(mergers)} mergers and {len(callers)} callers make "
            f"{count:,} combinations, and a study may have {MAX_CONTENDERS:,}. Name fewer of them"
        )
    merger_labels = iter(labels(filter(None, mergers)))
    return {
        Stages(first, second, third, bool(last)): Pipeline(
            segmenter, merger, caller, filter=last, context=_OneThread(seed), arms=_ALREADY_SPLIT
        )
        for (segmenter, first), (merger, second), (caller, third), last in product(
            zip(segmenters, labels(segmenters), strict=True),
            [(merger, next(merger_labels) if merger else "none") for merger in mergers],
            zip(callers, labels(callers), strict=True),
            filters,
        )
    }


@dataclass(frozen=True, eq=False)
class Contest:
    """One suite within a study."""

    label: str
    suite: Suite
    replicates: int
    evaluators: Sequence[Evaluator]


@dataclass(frozen=True, eq=False)
class Study:
    contests: Sequence[Contest]
    contenders: Contenders
    seed: int

    def __post_init__(self) -> None:
        if (trials := self.replicates * len(self.contenders)) > MAX_TRIALS:
            raise CnsegError(
                f"{self.replicates:,} replicates of {len(self.contenders)} methods make {trials:,} "
                f"trials, and a study may have {MAX_TRIALS:,}. Ask for fewer of either"
            )

    @property
    def replicates(self) -> int:
        return sum(contest.replicates for contest in self.contests)


def evaluators_for(named: Sequence[Evaluator], defaults: Sequence[str] = ()) -> list[Evaluator]:
    """Those that the user named, or else the suite's, or else all."""
    chosen = list(named) or expand(Evaluator, defaults or installed().names(Evaluator))
    if len({evaluator.name for evaluator in chosen}) < len(chosen):
        raise CnsegError("an evaluator can take part with one setting only")
    return chosen


def draw_replicate(suite: Suite, index: int, seed: int) -> Replicate:
    """The same for a seed, suite name and index, so that a sweep over a suite is paired too."""
    rng = np.random.default_rng([seed, zlib.crc32(suite.name.encode()), index])
    with blaming(suite):
        replicate = suite.simulate(index, rng)
        sizes = [len(sample.probes) for sample in replicate.samples]
        if not sizes or [len(truth) for truth in replicate.truths] != sizes:
            raise InvalidResultError("it needs a sample, and a true value for each probe")
        return replicate


def known_probes(replicate: Replicate) -> Replicate:
    """Without the probes that have no usable value or no truth, and split into arms.

    The truth is then split where the segments must be, and no centromere counts as a breakpoint.
    """
    samples, truths = [], []
    for sample, given in zip(replicate.samples, replicate.truths, strict=True):
        truth, weights = np.asarray(given, dtype=np.float64), sample.weights
        keep = usable_probes(sample.values + truth, weights)
        if not keep.all():
            weights = None if weights is None else weights[keep]
            sample = Sample(sample.name, sample.probes.select(keep), sample.values[keep], weights)
            truth = truth[keep]
        samples.append(replace(sample, probes=Arms().split(sample.probes)))
        truths.append(truth)
    strata = {str(key): str(value) for key, value in replicate.strata.items()}
    return Replicate(samples, truths, strata, replicate.extras, replicate.tolerance)
