"""Every documented parameter, on the command line and in a config."""

import json
import tomllib
from contextlib import suppress

import pytest

from cnseg.engine.registry import installed
from cnseg.engine.specs import expand
from cnseg.model.settings import spell, types_within
from cnseg.plugin.hooks import KINDS

CASES = {
    f"{base.kind}-{name}-{key}": (base, method, key)
    for base in KINDS
    for name in installed().names(base)
    if (method := installed().find(base, name)).available()
    for key in method.model_fields
}


def example(method, key):
    """Its default; or for one with none, the first of some usual values that it takes."""
    field, others = method.model_fields[key], required(method)
    several = tuple in types_within(field.annotation)
    for value in (field.default, *([(0.1, 0.2), (20, 30)] if several else [0.5, 30, "/a/b.tsv"])):
        with suppress(ValueError):
            if value is not None:
                return method(**others | {key: value})
    raise AssertionError(f"nothing suits {key}")


def required(method):
    return {key: "/a/b.tsv" for key, field in method.model_fields.items() if field.is_required()}


@pytest.mark.parametrize(("base", "method", "key"), CASES.values(), ids=CASES)
def test_both_doors_give_the_same_method(base, method, key):
    wanted = example(method, key)
    stated = wanted.model_dump(mode="json", include=wanted.model_fields_set)
    text = f"{method.name}:" + ",".join(f"{k}={spell(v)}" for k, v in stated.items())
    table = tomllib.loads("\n".join(f"{k} = {json.dumps(v)}" for k, v in stated.items()))
    assert installed().create(base, text) == wanted
    # A config's table is written out as text before it runs.
    for spec in (text, {"name": method.name, **table}, wanted.label):
        assert expand(base, [spec]) == [wanted]
