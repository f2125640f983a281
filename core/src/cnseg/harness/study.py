"""What a benchmark compares, and on what."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np

from cnseg.engine.arms import Arms
from cnseg.engine.blame import blaming
from cnseg.engine.call_filter import Filter
from cnseg.engine.pipeline import DEFAULT_CALLER, Pipeline, Stage
from cnseg.engine.registry import installed
from cnseg.engine.specs import expand, labels
from cnseg.engine.stages import Draft
from cnseg.model.errors import CnsegError
from cnseg.model.probe_grid import find_probes
from cnseg.model.samples import usable_probes
from cnseg.plugin.evaluation import Evaluator, Replicate, Suite, checked_replicate
from cnseg.plugin.segmentation import Caller, Context, Merger, Segmenter

MAX_CONTENDERS = 2000
MAX_TRIALS = 3_000_000
UNSEGMENTED = "unsegmented"
"""The row of the raw values."""
UNSPLIT = Pipeline(context=Context(), arms=Arms(gap=0))
"""A replicate is in arms already. It gets no threads, so that one clock sees all of the work."""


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


Contenders = dict[Stages, Pipeline]


def contenders(
    segmenters: Sequence[Segmenter],
    mergers: Sequence[Merger | None],
    callers: Sequence[Caller],
    filtered: bool,
    common: Pipeline,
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
        Stages(first, second, third, bool(last)): replace(
            common, segmenter=segmenter, merger=merger, caller=caller, filter=last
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
        return checked_replicate(suite.simulate(index, rng), suite)


def known_probes(replicate: Replicate) -> Replicate:
    """Without the probes that have no usable value or no truth, and split into arms.

    The truth is then split where the segments must be, and no centromere counts as a breakpoint.
    """
    pairs = zip(replicate.samples, replicate.truths, strict=True)
    keep = [usable_probes(sample.values + truth, sample.weights) for sample, truth in pairs]
    if not all(mask.all() for mask in keep):
        replicate = replicate.select(keep)
    samples = [replace(sample, probes=Arms().split(sample.probes)) for sample in replicate.samples]
    return replace(replicate, samples=samples)


def normalised(pipeline: Pipeline, replicate: Replicate) -> tuple[Replicate, list[Draft]]:
    """Its samples, ready to segment; and itself without the probes that a normaliser masked."""
    taught = pipeline.having_learned(replicate.samples, replicate.normals)
    drafts = [taught.through(Stage.NORMALISE, sample) for sample in replicate.samples]
    if any(len(draft.profile) < draft.measured for draft in drafts):
        pairs = zip(replicate.samples, drafts, strict=True)
        keep = [find_probes(sample.probes, draft.profile.probes) >= 0 for sample, draft in pairs]
        replicate = replicate.select(keep)
    return replicate, drafts
