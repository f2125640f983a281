"""For a plugin's own tests: the checks of `cnseg plugin check`."""

from pathlib import Path

from cnseg.app.authoring.checks import methods_named, run_checks
from cnseg.engine.registry import check_class
from cnseg.plugin.method import Method


def assert_conforms(method: str | Method | type[Method], example: Path | None = None) -> None:
    """Fail, naming each check that the method does not pass. A reader needs an `example` file.

    It is an instance, a class, or an installed method as written on the command line.
    """
    __tracebackhide__ = True  # pytest then points at the caller's line
    if isinstance(method, type):
        check_class(method, Method)
        method = method()
    methods = methods_named(method) if isinstance(method, str) else [method]
    faults = [
        f"{each.kind} '{each.label}' fails '{check}': {fault}"
        for each in methods
        for check, fault in run_checks(each, example)
        if fault is not None
    ]
    if faults:
        raise AssertionError("\n".join(faults))
