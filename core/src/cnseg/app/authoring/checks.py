"""The contract of each kind of method, as checks that can be run."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from cnseg.app.authoring import cases, source_checks
from cnseg.app.authoring.subjects import (
    SUBJECTS,
    CheckError,
    SegmenterSubject,
    Subject,
    require,
    snapshot,
)
from cnseg.engine.pipeline import create_segmenter, declared_by
from cnseg.engine.registry import check_class, installed, parse_spec
from cnseg.model.errors import CnsegError
from cnseg.plugin.evaluation import Suite
from cnseg.plugin.hooks import KINDS
from cnseg.plugin.method import Method
from cnseg.plugin.reading import Reader

REPEATS = 3


def valid_output(subject: Subject[Any]) -> None:
    for case in subject.typical_cases():
        subject.run(case)


def deterministic(subject: Subject[Any]) -> None:
    for case in subject.typical_cases():
        first = snapshot(subject.run(case))
        for _ in range(REPEATS):
            subject.run(cases.clear_steps())  # nothing may carry over from another sample
            require(snapshot(subject.run(case)) == first, "the same input gave another result")


def input_unchanged(subject: Subject[Any]) -> None:
    for case in subject.typical_cases():
        inputs = subject.inputs(case)
        before = snapshot(inputs)
        subject.apply(inputs)
        require(snapshot(inputs) == before, "it wrote to its input, which other methods share")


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


def run_checks(method: Method, example: Path | None = None) -> Iterator[tuple[str, str | None]]:
    """Each check's name, and why the method fails it, or None."""
    if not (kinds := [base for base in KINDS if isinstance(method, base)]):
        raise CnsegError(f"{method!r} is no method of any kind")
    check_class(type(method), kinds[0])
    declared_by([method])
    subject: Any
    checks: Sequence[Any]
    if isinstance(method, Reader):
        if example is None:
            raise CnsegError("a reader is checked on a small file of its format: give an example")
        checks, subject = source_checks.OF_READERS, source_checks.Example(method, Path(example))
    elif isinstance(method, Suite):
        checks, subject = source_checks.OF_SUITES, method
    else:
        checks, subject = CHECKS, SUBJECTS[kinds[0]](method)
    for check in checks:
        fault = None
        try:
            check(subject)
        except (CheckError, CnsegError) as error:
            fault = str(error)
        yield check.__name__.replace("_", " "), fault


def methods_named(spec: str) -> list[Method]:
    """The installed methods that `NAME` or `NAME:key=value` can mean: kinds may share a name."""
    if "+" in spec:
        return [create_segmenter(spec)]
    entries = installed().named(parse_spec(spec)[0])
    return [installed().create(entry.method, spec) for entry in entries]
