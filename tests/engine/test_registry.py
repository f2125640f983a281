from importlib.metadata import EntryPoint
from types import SimpleNamespace
from typing import ClassVar

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cnseg import CnsegError
from cnseg.engine import registry
from cnseg.engine.pipeline import create_segmenter
from cnseg.engine.registry import Registry, installed
from cnseg.plugin import Segmenter, hookimpl


class Flat(Segmenter):
    name: ClassVar[str] = "flat"

    def segment(self, profile, context):
        return []


def plugin(*methods):
    class Plugin:
        @hookimpl
        def cnseg_segmenters(self):
            return methods

    return Plugin()


def test_a_label_reads_back_as_the_same_method():
    method = create_segmenter("CBS: alpha=1e-3, min-width=3,smooth=true")
    assert method.label == "cbs:alpha=0.001,min_width=3,smooth=true"
    assert create_segmenter(method.label) == method
    assert create_segmenter("cbs:permutations=1000+fpop").label == "cbs:permutations=1000+fpop"


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("cbz", "unknown segmenter 'cbz'. Did you mean 'cbs'"),
        ("cbs:alpah=0.1", "Did you mean 'alpha'"),
        ("cbs:alpha=2", "'alpha' cannot be '2'.*less than 1"),
        ("cbs:alpha=nan", "'alpha' cannot be 'nan'"),
        ("cbs:alpha", "as key=value"),
        ("cbs:alpha=0.1,alpha=0.2", "given twice"),
    ],
)
def test_a_bad_method_gets_one_message(spec, message):
    with pytest.raises(CnsegError, match=message):
        create_segmenter(spec)


PIECES = ["cbs", "sara", "alpha", "bandwidths", "none", "0.1", "1e999", "-1", *":=,+ "]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=9).map("".join))
def test_any_text_is_a_method_or_a_message(spec):
    try:
        method = create_segmenter(spec)
    except CnsegError:
        return
    assert create_segmenter(method.label) == method


def test_a_doubled_method_is_reported_and_the_first_stands():
    methods = Registry()
    methods.add(plugin(Flat), "first", "1")
    with pytest.raises(CnsegError, match="already provided by first"):
        methods.add(plugin(Flat), "second", "1")
    assert methods.versions() == {"first": "1"}


@pytest.mark.parametrize("method", [Segmenter, int, Flat()])
def test_only_complete_classes_register(method):
    with pytest.raises(CnsegError, match=r"not a subclass|lacks the operation"):
        Registry().add(plugin(method), "d", "1")


def test_a_plugin_that_fails_to_import_is_named_and_the_rest_work(monkeypatch, caplog):
    points = [EntryPoint(name, f"cnseg_{name}", "cnseg") for name in ("absent", "cbs")]
    monkeypatch.setattr(registry, "entry_points", lambda group: points)
    methods = installed.__wrapped__()
    assert methods.names(Segmenter) == ["cbs"]
    assert "plugin 'absent'" in caplog.text
    with pytest.raises(CnsegError, match=r"failed to load.*cnseg_absent"):
        methods.create(Segmenter, "absent")


def test_a_missing_default_says_what_is_installed(monkeypatch):
    only = SimpleNamespace(names=lambda base: ["cbs"], failures={})
    monkeypatch.setattr("cnseg.engine.pipeline.installed", lambda: only)
    with pytest.raises(CnsegError, match=r"default method 'joint' is not installed.*cbs"):
        create_segmenter("joint")


def test_two_classes_with_one_name_are_an_error():
    class Twin(Flat):
        pass

    with pytest.raises(CnsegError, match="Flat and Twin are both named 'flat'"):
        Registry().add(plugin(Flat, Twin), "d", "1")
