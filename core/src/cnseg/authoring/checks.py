"""The contract of segmenters, mergers, callers and evaluators, as checks that can be run."""

from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from cnseg.authoring import cases
from cnseg.authoring.subjects import SUBJECTS, CheckError, SegmenterSubject, Subject, require
from cnseg.contracts.method import Method
from cnseg.contracts.segmentation import Segmenter
from cnseg.errors import CnsegError
from cnseg.pipeline.run import create_segmenter
from cnseg.registry import installed, parse_spec

REPEATS = 3


def valid_output(subject: Subject[Any]) -> None:
    for case in subject.typical_cases():
        subject.run(case)


def deterministic(subject: Subject[Any]) -> None:
    for case in subject.typical_cases():
        first = _snapshot(subject.run(case))
        for _ in range(REPEATS):
            subject.run(cases.clear_steps())  # nothing may carry over from another sample
            require(_snapshot(subject.run(case)) == first, "the same input gave another result")


def input_unchanged(subject: Subject[Any]) -> None:
    for case in subject.typical_cases():
        inputs = subject.inputs(case)
        before = _snapshot(inputs)
        subject.apply(inputs)
        require(_snapshot(inputs) == before, "it wrote to its input, which other methods share")


def tiny_data(subject: Subject[Any]) -> None:
    for case in cases.tiny():
        subject.run(case)


def constant_data(subject: Subject[Any]) -> None:
    subject.expect_no_change(cases.flat(noise=0), strictly=True)
    subject.run(cases.clear_steps(noise=0))
    # Sums of 0.3 are inexact, which a method with no noise to go by can mistake for steps.
    off_zero = cases.flat(noise=0, level=0.3)
    if isinstance(subject, SegmenterSubject):
        subject.expect_no_change(off_zero, strictly=True)
    else:
        subject.run(off_zero)


def finds_a_clear_step(subject: Subject[Any]) -> None:
    subject.expect_steps(cases.clear_steps())


def quiet_on_noise(subject: Subject[Any]) -> None:
    subject.expect_no_change(cases.flat(), strictly=False)


CHECKS = (
    valid_output,
    deterministic,
    input_unchanged,
    tiny_data,
    constant_data,
    finds_a_clear_step,
    quiet_on_noise,
)


def run_checks(method: Method) -> Iterator[tuple[str, str | None]]:
    """Each check's name, and why the method fails it, or None."""
    kinds = [subject for base, subject in SUBJECTS.items() if isinstance(method, base)]
    if not kinds:
        raise CnsegError(f"{method!r} is not a segmenter, merger, caller or evaluator")
    for check in CHECKS:
        fault = None
        try:
            check(kinds[0](method))
        except (CheckError, CnsegError) as error:
            fault = str(error)
        yield check.__name__.replace("_", " "), fault


def methods_named(spec: str) -> list[Method]:
    """The installed methods that `NAME` or `NAME:key=value` can mean: kinds may share a name."""
    registry = installed()
    name = parse_spec(spec)[0].lower()
    kinds = [base for base in SUBJECTS if name in registry.names(base)]
    if other := [kind for kind, own in registry.entries if own == name and not kinds]:
        raise CnsegError(
            f"'{name}' is a {other[0]}; only a segmenter, merger, caller or evaluator is checked"
        )
    return [
        create_segmenter(spec) if base is Segmenter else registry.create(base, spec)
        for base in kinds or [Segmenter]
    ]


def _snapshot(value: Any) -> Any:
    """The content of nested records and arrays, as a copy that compares with `==`."""
    if is_dataclass(value):
        return [_snapshot(getattr(value, field.name)) for field in fields(value)]
    if isinstance(value, Mapping):
        return {key: _snapshot(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_snapshot, value))
    return np.asarray(value).tobytes() if isinstance(value, np.ndarray | float) else value
