"""For a plugin's own tests: the checks of `cnseg plugin check`."""

from cnseg.authoring.checks import methods_named, run_checks
from cnseg.contracts.method import Method


def assert_conforms(method: str | Method | type[Method]) -> None:
    """Fail, naming each check that the segmenter, merger, caller or evaluator does not pass.

    It is an instance, a class, or an installed method as written on the command line.
    """
    __tracebackhide__ = True  # pytest then points at the caller's line
    if isinstance(method, str):
        methods = methods_named(method)
    else:
        methods = [method() if isinstance(method, type) else method]
    faults = [
        f"{each.kind} '{each.label}' fails '{check}': {fault}"
        for each in methods
        for check, fault in run_checks(each)
        if fault is not None
    ]
    if faults:
        raise AssertionError("\n".join(faults))
