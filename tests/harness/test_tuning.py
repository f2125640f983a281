"""A tuned row is never scored on a replicate that chose its setting."""

from typing import ClassVar

import numpy as np
import pytest

import cnseg
from cnseg.app.terminal import Terminal
from cnseg.engine.registry import installed
from cnseg.engine.specs import grid_tables, on_its_grid
from cnseg.plugin import Probes, Replicate, Sample, Segmenter, Suite
from harness_support import QUIET, Blind, Jumps, calls, score


class Steps(Suite):
    """Replicate i has a step at the i-th of `places`, and there are no more than those."""

    name: ClassVar[str] = "steps"
    places: tuple[int, ...]

    def count(self, asked):
        return min(asked or len(self.places), len(self.places))

    def simulate(self, index, rng):
        truth = 1.0 * (np.arange(100) >= self.places[index])
        return Replicate([Sample("s", Probes.spaced([100]), rng.normal(truth, 0.01))], [truth])


class Fixed(Segmenter):
    name: ClassVar[str] = "fixed"
    shares_levels: ClassVar[bool] = True
    tuning_grid: ClassVar = {"at": (20, 30, 40, 50)}
    at: int = 10

    def segment(self, profile, context):
        return [self.at]


def test_further_replicates_choose():
    suite = Steps(places=(20, 20, 30, 30))
    result = cnseg.benchmark(suite, Fixed(), replicates=2, tune=True, **QUIET)
    tuned = score(result, "fixed (tuned)", "errors")
    assert (tuned["note"], tuned["value"]) == ("fixed:at=30", 2)


def test_a_suite_with_no_more_is_cross_validated():
    alone = cnseg.benchmark(Steps(places=(20, 30, 40, 50)), Fixed(), tune=True, **QUIET)
    assert score(alone, "fixed (tuned)", "errors")["value"] == 2  # the best on all would get 1.5
    alike = cnseg.benchmark(Steps(places=(40,) * 7), Fixed(), tune=True, **QUIET)
    assert list(alike.leaderboard().iloc[0][["method", "errors", "note"]]) == [
        "fixed (tuned)",
        0,
        "fixed:at=40",
    ]
    with pytest.raises(cnseg.CnsegError, match="two replicates"):
        cnseg.benchmark(Steps(places=(20,)), Fixed(), tune=True)


def test_a_sweep_is_optimistic_unless_it_is_tuned(capsys):
    suite, methods = Steps(places=(20,) * 8 + (30,) * 8), [Fixed(at=20), Fixed(at=30), Blind()]
    cnseg.benchmark(suite, methods, replicates=8, **QUIET).show(Terminal())
    shown = capsys.readouterr().out
    assert "best row of fixed is optimistic" in shown
    assert "fixed:at=20 wins (errors: 0), and its lead over blind (1) is significant" in shown
    cnseg.benchmark(suite, methods, replicates=8, tune=True, **QUIET).show(Terminal())
    shown = capsys.readouterr().out
    assert "optimistic" not in shown
    assert "blind wins (errors: 1), and its lead over fixed (tuned) (2)" in shown


@pytest.mark.usefixtures("counting")
def test_only_the_chosen_setting_is_scored_and_nothing_twice(tmp_path):
    options = {"replicates": 3, "tune": True, "output": tmp_path} | QUIET
    result = cnseg.benchmark("tumour:noise=0.08", Jumps(), **options)
    counts, chosen = calls(), score(result, "jumps (tuned)", "errors")["note"]
    assert (counts.pop("jumps"), counts.pop(chosen), list(counts.values())) == (6, 6, [3, 3, 3])
    cnseg.benchmark("tumour:noise=0.08", Jumps(), **options)
    assert calls() == {}


def test_stated_parameters_stay():
    assert on_its_grid(Fixed(at=33)) == [Fixed(at=33)]


@pytest.mark.parametrize("name", installed().names(Segmenter))
def test_every_segmenter_has_a_valid_grid(name):
    method = installed().find(Segmenter, name)
    assert grid_tables(method)
    assert 4 <= len(on_its_grid(method())) <= 15


def test_settings_that_fail_are_told_of(capsys):
    class Brittle(Fixed):
        def segment(self, profile, context):
            return [self.at // (self.at < 40)]

    cnseg.benchmark(Steps(places=(40, 40)), Brittle(), tune=True).show(Terminal())
    shown = capsys.readouterr().out
    assert "2 of its settings failed" in shown
    assert "passed over 'fixed:at=40', 'fixed:at=50', which failed: segmenter" in shown
