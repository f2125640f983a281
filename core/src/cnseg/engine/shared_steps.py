"""Many pipelines on the same samples. A step that several share runs once."""

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from operator import is_
from time import perf_counter
from typing import NamedTuple

from cnseg.engine.pipeline import Pipeline, Stage, Step
from cnseg.engine.stages import Draft
from cnseg.model.errors import CnsegError


class Timed(NamedTuple):
    drafts: Sequence[Draft]
    seconds: float
    """By the clock, so that programs count. Each pipeline pays for the steps that it shares."""


def run_together(
    pipelines: Iterable[Pipeline], normalised: Sequence[Draft]
) -> Iterator[Timed | CnsegError]:
    """Each pipeline's outcome. Those that begin alike must lie next to each other."""
    done: list[tuple[Step, Timed | CnsegError]] = []
    for pipeline in pipelines:
        steps = [step for step in pipeline.steps if step.stage > Stage.NORMALISE]
        for place, step in enumerate(steps):
            if place < len(done) and _same(done[place][0], step):
                continue
            before = done[place - 1][1] if place else Timed(list(map(_afresh, normalised)), 0.0)
            done[place:] = [(step, _take(step, before))]
        yield done[len(steps) - 1][1]


def _same(one: Step, other: Step) -> bool:
    alike = one.apply is other.apply and len(one.arguments) == len(other.arguments)
    return alike and all(map(is_, one.arguments, other.arguments))


def _afresh(draft: Draft) -> Draft:
    """Or the first segmenter alone would pay for what a profile caches."""
    fresh = copy(draft)
    fresh.profile = replace(draft.profile)
    return fresh


def _take(step: Step, before: Timed | CnsegError) -> Timed | CnsegError:
    if isinstance(before, CnsegError):
        return before
    drafts, started = list(map(copy, before.drafts)), perf_counter()
    try:
        for draft in drafts:
            step.apply(draft, *step.arguments)
    except CnsegError as error:
        return error
    return Timed(drafts, before.seconds + perf_counter() - started)
