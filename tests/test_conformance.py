"""Every installed segmenter, merger, caller and evaluator keeps the contract."""

import pytest

from cnseg.authoring.subjects import SUBJECTS
from cnseg.registry import installed
from cnseg.testing import assert_conforms

METHODS = {
    f"{base.kind}-{name}": installed().find(base, name)
    for base in SUBJECTS
    for name in installed().names(base)
}


def test_every_plugin_loads():
    assert installed().failures == {}


@pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)
def test_conforms(method):
    assert_conforms(method)


def test_a_combination_conforms():
    assert_conforms("cbs+lrs")
