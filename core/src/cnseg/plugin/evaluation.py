"""Suites, which know the truth, and evaluators, which score against it."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import repeat
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray

from cnseg.model.arrays import Floats, Indices, Mask, read_only
from cnseg.model.errors import InvalidResultError
from cnseg.model.samples import Sample
from cnseg.model.segments import Fit
from cnseg.plugin.method import Method
from cnseg.plugin.validation import checked_columns, checked_facts, checked_tracks


@dataclass(frozen=True, eq=False)
class TrueSegments:
    """A sample's truth as runs of one level, none of which crosses a chromosome's end."""

    bounds: Indices
    """Run `i` is the probes `bounds[i]:bounds[i + 1]`."""
    levels: Floats
    offsets: Indices
    """The chromosomes' bounds."""

    @classmethod
    def of(cls, truth: Floats, offsets: Indices, minor: Floats | None = None) -> "TrueSegments":
        """A change in the `minor` copies opens a run too."""
        opens = np.ones(len(truth) + 1, dtype=bool)
        opens[1:-1] = truth[1:] != truth[:-1]
        if minor is not None:
            opens[1:-1] |= np.abs(np.diff(minor)) > 0
        opens[offsets] = True
        bounds = np.flatnonzero(opens)
        return cls(read_only(bounds), read_only(truth[bounds[:-1]]), read_only(offsets))


@dataclass(frozen=True, eq=False)
class Replicate:
    """One draw from a suite: usually one sample, but a whole data set for cohort studies.

    The harness drops probes with no value or no truth, so evaluators meet neither.
    """

    samples: Sequence[Sample]
    truths: Sequence[Floats]
    """For each sample, every probe's noise-free log2 ratio; 0 is unaltered."""
    strata: Mapping[str, str] = field(default_factory=dict)
    """What scores may be split by, such as the signal to noise."""
    extras: Mapping[str, np.ndarray] = field(default_factory=dict)
    """Further truth for this suite's own evaluators, such as each sample's class."""
    tolerance: int = 2
    """How many probes a breakpoint may be off, and still not count as an error."""
    columns: Sequence[Mapping[str, NDArray[Any]]] = ()
    """For each sample, the suite's `adds_columns`: further truth about each probe."""
    facts: Sequence[Mapping[str, Any]] = ()
    """For each sample, the suite's `adds_facts`, such as its true purity."""
    normals: Sequence[Sample] = ()
    """For a normaliser that learns from normals."""

    def select(self, keep: Sequence[Mask]) -> "Replicate":
        """Each sample's probes in its mask, with all the truth about them."""
        masks = list(enumerate(keep))
        return replace(
            self,
            samples=[self.samples[i].select(mask) for i, mask in masks],
            truths=[self.truths[i][mask] for i, mask in masks],
            columns=[{k: c[keep[i]] for k, c in own.items()} for i, own in enumerate(self.columns)],
        )

    @cached_property
    def true_segments(self) -> list[TrueSegments]:
        each = zip(self.samples, self.truths, self.columns or repeat({}), strict=False)
        return [TrueSegments.of(t, s.probes.offsets, own.get("minor")) for s, t, own in each]


@dataclass(frozen=True, eq=False)
class Trial:
    """What one method made of one replicate."""

    replicate: Replicate
    fits: Sequence[Fit]
    """One for each sample."""
    seconds: float
    """The time that the method took for all of them; NaN for an outside tool."""
    refit: Callable[[Sample], Fit]
    """The same method, for evaluators that segment something further."""
    seed: int

    @cached_property
    def rng(self) -> np.random.Generator:
        """The same stream for every method on this replicate."""
        return np.random.default_rng(self.seed)


@dataclass(frozen=True)
class Metric:
    """How to read one of an evaluator's numbers."""

    meaning: str = ""
    better: Literal["higher", "lower"] | None = None
    """Methods are ranked and tested only on metrics that have a direction."""
    summary: Literal["median", "mean"] = "median"
    """How replicates become one score."""


class Suite(Method):
    """A source of profiles whose truth is known."""

    kind: ClassVar[str] = "suite"
    default_replicates: ClassVar[int] = 100
    evaluators: ClassVar[tuple[str, ...]] = ()
    """The only evaluators that apply by default. Where none is named, every one is asked."""
    headline: ClassVar[str] = "errors"
    """The metric that ranks the leaderboard."""
    knows_truth: ClassVar[bool] = True
    """If not, its `truths` only stand in, and an evaluator that `needs_truth` is refused."""

    @property
    def design_cells(self) -> int:
        """How many kinds of replicate it gives in turn."""
        return 1

    def count(self, asked: int | None) -> int:
        """How many replicates to run. It is called before any work, so it may check input."""
        return asked or self.default_replicates + -self.default_replicates % self.design_cells

    @abstractmethod
    def simulate(self, index: int, rng: np.random.Generator) -> Replicate:
        """Replicate number `index`, drawn from `rng` alone."""


class Evaluator(Method):
    """Scores a method's result against the truth."""

    kind: ClassVar[str] = "evaluator"
    metrics: ClassVar[Mapping[str, Metric]] = {}
    """By name. One that is not listed has no direction, and is summarised by its median."""
    needs_truth: ClassVar[bool] = False
    reads_calls: ClassVar[bool] = True
    """If not, one evaluation serves all the callers that leave the segments as they are."""

    @abstractmethod
    def evaluate(self, trial: Trial) -> Mapping[str, float]:
        """Metrics by name, NaN where one is undefined; none if it does not apply to this trial.

        A name such as `sensitivity@fpr=0.05` is one point on a curve of the metric `sensitivity`.
        """

    def unsegmented(self, replicate: Replicate, rng: np.random.Generator) -> Mapping[str, float]:
        """The same metrics for the raw values, where they make a useful point of reference."""
        return {}


def checked_replicate(result: Replicate, suite: Suite) -> Replicate:
    if not isinstance(result, Replicate):
        raise InvalidResultError(f"expected a Replicate, not {type(result).__name__}")
    sizes = [len(sample.probes) for sample in result.samples]
    for arrays in (result.truths, [sample.values for sample in result.samples]):
        if not sizes or list(map(len, arrays)) != sizes:
            raise InvalidResultError("it needs a sample, and a value and a truth for each probe")
    if {len(result.columns), len(result.facts)} - {0, len(sizes)}:
        raise InvalidResultError("`columns` and `facts` need an entry for each sample")
    return Replicate(
        [
            replace(s, tracks=checked_tracks(s.tracks, len(s.probes))) if s.tracks else s
            for s in result.samples
        ],
        [np.asarray(truth, dtype=np.float64) for truth in result.truths],
        {str(key): str(value) for key, value in result.strata.items()},
        result.extras,
        result.tolerance,
        [
            checked_columns(own, suite.adds_columns, sizes[i])
            for i, own in enumerate(result.columns)
        ],
        [checked_facts(own, suite.adds_facts) for own in result.facts],
        result.normals,
    )
