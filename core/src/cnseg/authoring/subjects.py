"""How each kind of method is run by the checks, and what counts as a good answer from it."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from cnseg.authoring import cases
from cnseg.contracts.evaluation import Evaluator, Replicate, Suite, Trial
from cnseg.contracts.method import Method
from cnseg.contracts.results import (
    InvalidResultError,
    checked_calls,
    checked_numbers,
    checked_segments,
)
from cnseg.contracts.segmentation import Caller, Context, Merger, Segmenter
from cnseg.errors import CnsegError
from cnseg.model.arrays import Calls, Floats
from cnseg.model.samples import Profile
from cnseg.model.segments import Baseline, Fit, Segments
from cnseg.pipeline.guard import blaming
from cnseg.registry import installed

Kind = TypeVar("Kind", bound=Method)

# Loose enough for every published method: the leaderboard, not a check, tells good from better.
STEP_OFFSET = 4  # ranks blur even a high step
PROBES_PER_FALSE_BREAKPOINT = 75  # an HMM chosen by AIC sometimes splits noise into states
MISCALLED_SHARE = 0.05
PIECE = 50
"""A merger is given the true segments cut into pieces of this many probes."""


class CheckError(Exception):
    """A method ran, and its answer is wrong."""


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise CheckError(complaint)


@dataclass(frozen=True)
class Subject(ABC, Generic[Kind]):
    method: Kind

    @abstractmethod
    def inputs(self, case: Replicate) -> tuple[Any, ...]:
        """The arguments of the method's operation."""

    @abstractmethod
    def operation(self, *inputs: Any) -> Any:
        """Its result, validated as the pipeline does."""

    @abstractmethod
    def expect_steps(self, case: Replicate) -> None: ...

    @abstractmethod
    def expect_no_change(self, case: Replicate, strictly: bool) -> None: ...

    def typical_cases(self) -> list[Replicate]:
        return [cases.tumour(), cases.tumour(weighted=True)]

    def apply(self, inputs: tuple[Any, ...]) -> Any:
        with blaming(self.method):
            return self.operation(*inputs)

    def run(self, case: Replicate) -> Any:
        return self.apply(self.inputs(case))


def _truth(case: Replicate) -> Fit:
    return cases.true_fit(case.samples[0], case.truths[0])


class SegmenterSubject(Subject[Segmenter]):
    def inputs(self, case: Replicate) -> tuple[Profile, Context]:
        return _truth(case).profile, Context()

    def operation(self, profile: Profile, context: Context) -> Segments:
        return checked_segments(self.method.segment(profile, context), profile)

    def expect_steps(self, case: Replicate) -> None:
        truth = _truth(case)
        found = self.run(case).breakpoints(truth.profile)
        for step in truth.breakpoints:
            near = np.abs(found - step) <= STEP_OFFSET
            require(near.any(), f"no breakpoint within {STEP_OFFSET} probes of a step of ten SDs")

    def expect_no_change(self, case: Replicate, strictly: bool) -> None:
        profile = _truth(case).profile
        count = len(self.run(case).breakpoints(profile))
        most = 0 if strictly else len(profile) // PROBES_PER_FALSE_BREAKPOINT
        require(count <= most, f"{count} breakpoints in {len(profile)} probes; {most} may pass")


class MergerSubject(Subject[Merger]):
    def inputs(self, case: Replicate) -> tuple[Profile, Segments]:
        truth = _truth(case)
        cuts = np.union1d(truth.breakpoints, np.arange(PIECE, len(truth.profile), PIECE))
        return truth.profile, checked_segments(cuts, truth.profile)

    def operation(self, profile: Profile, segments: Segments) -> Floats:
        return checked_numbers(self.method.merge(profile, segments), len(segments), "levels")

    def expect_steps(self, case: Replicate) -> None:
        _, pieces = self.inputs(case)
        error = np.abs(pieces.per_probe(self.run(case)) - case.truths[0]).max()
        require(error < 0.25, f"a level lies {error:.2f} from the truth, where steps are 1 high")

    def expect_no_change(self, case: Replicate, strictly: bool) -> None:
        levels = self.run(case)
        count, most = len(np.unique(levels.round(9))), 1 if strictly else len(levels) // 2
        require(count <= most, f"{len(levels)} like segments keep {count} levels; {most} may pass")


class CallerSubject(Subject[Caller]):
    def inputs(self, case: Replicate) -> tuple[Profile, Segments, Baseline]:
        truth = _truth(case)
        return truth.profile, truth.segments, truth.baseline

    def operation(self, profile: Profile, segments: Segments, baseline: Baseline) -> Calls:
        result = self.method.call(profile, segments, baseline)
        calls = checked_calls(result, len(segments), len(profile))
        return segments.per_probe(calls) if len(calls) == len(segments) else calls

    def expect_steps(self, case: Replicate) -> None:
        called, true = np.sign(self.run(case)), np.sign(case.truths[0])
        for side, event in ((1, "gain"), (-1, "loss")):
            missed = np.mean(called[true == side] != side)
            require(missed <= MISCALLED_SHARE, f"{missed:.0%} of a {event} of ten SDs is missed")

    def expect_no_change(self, case: Replicate, strictly: bool) -> None:
        share, most = np.mean(self.run(case) != 0), 0 if strictly else MISCALLED_SHARE
        require(share <= most, f"{share:.0%} of unaltered probes are called; {most:.0%} may be")


class EvaluatorSubject(Subject[Evaluator]):
    def inputs(self, case: Replicate) -> tuple[Trial]:
        fits = list(map(cases.true_fit, case.samples, case.truths))
        return (Trial(case, fits, 1.0, cases.blind_fit, seed=0),)

    def operation(self, trial: Trial) -> dict[str, float]:
        metrics = dict(self.method.evaluate(trial))
        for name, value in metrics.items():
            number = isinstance(value, int | float | np.number)
            if not (isinstance(name, str) and number) or np.isinf(value):
                raise InvalidResultError(
                    f"metrics are named numbers or NaN, not {name!r}: {value!r}"
                )
        return metrics

    def typical_cases(self) -> list[Replicate]:
        """The first case that it scores: an evaluator may apply to one suite alone."""
        for case in self._candidates():
            if self.run(case):
                return [case]
        raise CheckError("it gives no metric for any installed suite")

    def _candidates(self) -> Iterator[Replicate]:
        yield cases.tumour()
        for name in installed().names(Suite):
            with suppress(CnsegError):  # a suite that needs a user's files
                yield installed().create(Suite, name).simulate(0, np.random.default_rng(0))

    def expect_steps(self, case: Replicate) -> None:
        if not self.run(case):
            (case,) = self.typical_cases()
        fits = list(map(cases.blind_fit, case.samples))
        blind = self.apply((Trial(case, fits, 2.0, cases.blind_fit, seed=0),))
        alike = repr(blind) == repr(self.run(case))
        require(not alike, "a method that finds every step scores the same as one that finds none")

    def expect_no_change(self, case: Replicate, strictly: bool) -> None:
        """With nothing to find, most rates are 0/0: a valid result is all that can be asked."""
        self.run(case)


SUBJECTS: dict[type[Method], type[Subject[Any]]] = {
    Segmenter: SegmenterSubject,
    Merger: MergerSubject,
    Caller: CallerSubject,
    Evaluator: EvaluatorSubject,
}
