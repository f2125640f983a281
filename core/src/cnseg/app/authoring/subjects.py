"""How each kind of method is run by the checks, and what counts as a good answer from it."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, fields, is_dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Generic, TypeVar

import numpy as np

from cnseg.app.authoring import cases
from cnseg.engine import stages
from cnseg.engine.blame import blaming
from cnseg.engine.pipeline import Pipeline, estimators_for
from cnseg.engine.registry import installed
from cnseg.engine.stages import Draft, segments_by
from cnseg.harness.controls import fits_of_truth
from cnseg.model.arrays import Calls, Floats, median
from cnseg.model.errors import CnsegError, InvalidResultError
from cnseg.model.probe_grid import find_probes
from cnseg.model.samples import Profile, Sample
from cnseg.model.segments import Baseline, Fit, Segments
from cnseg.plugin.estimation import Estimator
from cnseg.plugin.evaluation import Evaluator, Replicate, Suite, Trial
from cnseg.plugin.exporting import Exporter
from cnseg.plugin.method import Method
from cnseg.plugin.normalisation import Learned, Normaliser
from cnseg.plugin.segmentation import Caller, Context, Merger, Segmenter
from cnseg.plugin.validation import checked_calls, checked_numbers, checked_segments
from cnseg.results.export import export
from cnseg.segmenting.result import Result

Kind = TypeVar("Kind", bound=Method)

# Loose enough for every published method: the leaderboard, not a check, tells good from better.
STEP_OFFSET = 4  # ranks blur even a high step
SHIFTED_SHARE = 0.7
PROBES_PER_FALSE_BREAKPOINT = 75  # an HMM chosen by AIC sometimes splits noise into states
MISCALLED_SHARE = 0.05
OTHERS = 12
STATED = {"purity": 0.8, "ploidy": 2.0, "reference_sex": "female"}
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

    def truth(self, case: Replicate) -> Fit:
        return cases.true_fit(cases.with_tracks(case, self.method), case.truths[0])

    def typical_cases(self) -> list[Replicate]:
        return [cases.tumour(), cases.tumour(weighted=True)]

    def apply(self, inputs: tuple[Any, ...]) -> Any:
        with blaming(self.method):
            return self.operation(*inputs)

    def run(self, case: Replicate) -> Any:
        return self.apply(self.inputs(case))


class SegmenterSubject(Subject[Segmenter]):
    def inputs(self, case: Replicate) -> tuple[Profile, Context]:
        return self.truth(case).profile, Context()

    def operation(self, profile: Profile, context: Context) -> Segments:
        return segments_by(self.method, profile, context)

    def expect_steps(self, case: Replicate) -> None:
        truth = self.truth(case)
        found = self.run(case).breakpoints(truth.profile)
        for step in truth.breakpoints:
            near = np.abs(found - step) <= STEP_OFFSET
            require(near.any(), f"no breakpoint within {STEP_OFFSET} probes of a step of ten SDs")
        self._expect_no_shift(cases.many_steps())

    def _expect_no_shift(self, case: Replicate) -> None:
        truth = self.truth(case)
        offsets = self.run(case).breakpoints(truth.profile)[:, None] - truth.breakpoints
        nearest = [min(own[np.abs(own) <= STEP_OFFSET], key=abs, default=0) for own in offsets.T]
        for side, word in ((-1, "early"), (1, "late")):
            require(
                np.mean(np.sign(nearest) == side) < SHIFTED_SHARE,
                f"its breakpoints lie {abs(np.median(nearest)):g} probe(s) too {word}. Each "
                "must be the index, from 0, of the first probe after a change",
            )

    def expect_no_change(self, case: Replicate, strictly: bool) -> None:
        profile = self.truth(case).profile
        count = len(self.run(case).breakpoints(profile))
        most = 0 if strictly else len(profile) // PROBES_PER_FALSE_BREAKPOINT
        require(count <= most, f"{count} breakpoints in {len(profile)} probes; {most} may pass")


class MergerSubject(Subject[Merger]):
    def inputs(self, case: Replicate) -> tuple[Profile, Segments]:
        truth = self.truth(case)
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
        truth = self.truth(case)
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
        if case.facts or case.columns:
            fits = list(fits_of_truth(case))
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
        yield from (cases.tumour(), cases.labelled())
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


class NormaliserSubject(Subject[Normaliser]):
    def inputs(self, case: Replicate) -> tuple[Profile, list[Profile]]:
        """With others to learn from, which are unaltered and in noise of their own."""
        profile, rng = self.truth(case).profile, np.random.default_rng(3)
        noise = np.std(profile.values - case.truths[0])
        return profile, [
            profile.with_values(rng.normal(0, noise, len(profile))) for _ in range(OTHERS)
        ]

    def operation(self, profile: Profile, others: list[Profile]) -> Profile:
        others = [profile, *others] if self.method.learns_from == "samples" else others
        learned = stages.learn(self.method, others) if self.method.learns_from else Learned()
        draft = Draft(Sample("check", profile.probes, profile.values), profile, {})
        stages.normalise(draft, self.method, learned)
        return draft.profile

    def _errors(self, case: Replicate) -> tuple[Floats, Floats]:
        """The truth at the remaining probes, and their distance from it but for a constant."""
        profile, sample = self.run(case), case.samples[0]
        require(len(profile) > len(sample.values) / 2, "it masks most of a sound sample's probes")
        truth = case.truths[0][find_probes(profile.probes, sample.probes)]
        return truth, profile.values - truth - median(profile.values - truth)

    def expect_steps(self, case: Replicate) -> None:
        truth, errors = self._errors(case)
        worst = max(abs(errors[truth == level].mean()) for level in set(truth))
        require(worst < 0.25, f"it moves a level by {worst:.2f}, where steps are 1 high")

    def expect_no_change(self, case: Replicate, strictly: bool) -> None:
        before, after = case.samples[0].values.std(), self._errors(case)[1].std()
        require(
            after <= 1.5 * before + 1e-6, f"it raises the noise from {before:.2f} to {after:.2f}"
        )


class EstimatorSubject(Subject[Estimator]):
    def inputs(self, case: Replicate) -> tuple[Profile, Segments]:
        truth = self.truth(case)
        return truth.profile, truth.segments

    def operation(self, profile: Profile, segments: Segments) -> Fit:
        stated = {fact: STATED[fact] for fact in self.method.uses_facts if fact in STATED}
        stated = {fact: stated[fact] for fact in stated if fact not in self.method.adds_facts}
        pipeline = Pipeline(estimators=estimators_for([self.method]))
        draft = Draft(Sample("check", profile.probes, profile.values), profile, stated)
        draft.segments, draft.calls = segments, np.zeros(0, np.int8)
        return pipeline.run(draft).fit(pipeline.declared)

    def expect_steps(self, case: Replicate) -> None:
        """What its other facts should be, only its author knows."""
        off = np.abs(self.run(case).baseline.neutral).max()
        require(off < 0.25, f"the baseline lies {off:.2f} from the level of most of the genome")

    def expect_no_change(self, case: Replicate, strictly: bool) -> None:
        self.expect_steps(case)


class ExporterSubject(Subject[Exporter]):
    def inputs(self, case: Replicate) -> tuple[Fit, ...]:
        return self.truth(case), replace(self.truth(case), name="Müller 2")

    def operation(self, *fits: Fit) -> list[bytes]:
        with TemporaryDirectory() as folder:
            files = export(Result(fits, {}), self.method, Path(folder, "export"))
            return [path.read_bytes() for path in files]

    def expect_steps(self, case: Replicate) -> None:
        blind = [
            replace(cases.blind_fit(cases.with_tracks(case, self.method)), name=fit.name)
            for fit in self.inputs(case)
        ]
        require(
            self.apply(tuple(blind)) != self.run(case), "it writes the same with and without steps"
        )

    def expect_no_change(self, case: Replicate, strictly: bool) -> None:
        self.run(case)


SUBJECTS: dict[type[Method], type[Subject[Any]]] = {
    Normaliser: NormaliserSubject,
    Estimator: EstimatorSubject,
    Exporter: ExporterSubject,
    Segmenter: SegmenterSubject,
    Merger: MergerSubject,
    Caller: CallerSubject,
    Evaluator: EvaluatorSubject,
}


def snapshot(value: Any) -> Any:
    """The content of nested records and arrays, as a copy that compares with `==`."""
    if is_dataclass(value):
        return [snapshot(getattr(value, field.name)) for field in fields(value)]
    if isinstance(value, Mapping):
        return {key: snapshot(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(snapshot, value))
    if isinstance(value, np.ndarray) and value.dtype == object:
        return value.tolist()
    return np.asarray(value).tobytes() if isinstance(value, np.ndarray | float) else value
