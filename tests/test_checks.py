"""Each check passes a sound method of every kind, and fails one with the fault that it names."""

import itertools

import numpy as np
import pytest

from cnseg.authoring.checks import CHECKS, run_checks
from cnseg.plugin import Caller, Evaluator, Merger, Segmenter
from cnseg.testing import assert_conforms

TITLES = [check.__name__.replace("_", " ") for check in CHECKS]
_calls = itertools.count()


def cut(profile):
    return np.flatnonzero(np.abs(np.diff(profile.values)) > 0.6) + 1


def segmenter(answer):
    class Test(Segmenter):
        name = "test"

        def segment(self, profile, context):
            return answer(profile, cut(profile))

    return Test()


def merger(answer):
    class Test(Merger):
        name = "test"

        def merge(self, profile, segments):
            return answer(profile, segments.means.round())

    return Test()


def caller(answer):
    class Test(Caller):
        name = "test"

        def call(self, profile, segments, baseline):
            return answer(profile, np.sign(segments.levels.round()).astype(int))

    return Test()


def evaluator(answer):
    class Test(Evaluator):
        name = "test"

        def evaluate(self, trial):
            fit = trial.fits[0]
            return answer(fit.profile, {"found": len(fit.breakpoints)})

    return Test()


def scribbles(profile, sound):
    profile.values.flags.writeable = True
    profile.values[0] += 1e-9
    return sound


def needs_two_probes(profile, sound):
    profile.values[1]
    return sound


def divides_by_the_spread(profile, sound):
    if len(profile) > 1:
        1 / float(np.ptp(profile.values))
    return sound


def on_noise(wrong):
    """Answers `wrong(sound)` where the data are noise alone."""
    return lambda p, sound: wrong(sound) if 0.05 < p.values.std() < 0.11 else sound


def sometimes(wrong):
    return lambda p, sound: wrong(sound) if next(_calls) % 3 == 0 else sound


ANY_KIND = {
    "input unchanged": scribbles,
    "tiny data": needs_two_probes,
    "constant data": divides_by_the_spread,
}
FAULTS = {
    segmenter: {
        "valid output": lambda p, sound: sound[::-1],
        "deterministic": sometimes(lambda sound: sound[1:]),
        "finds a clear step": lambda p, sound: sound[sound > 5] - 5,
        "quiet on noise": lambda p, sound: np.union1d(sound, np.arange(30, len(p), 60)),
    },
    merger: {
        "valid output": lambda p, sound: sound[1:],
        "deterministic": sometimes(lambda sound: sound + 0.01),
        "finds a clear step": lambda p, sound: 0 * sound,
        "quiet on noise": on_noise(lambda sound: np.linspace(0, 0.01, len(sound))),
    },
    caller: {
        "valid output": lambda p, sound: 3 * sound,
        "deterministic": sometimes(lambda sound: 2 * sound),
        "finds a clear step": lambda p, sound: np.abs(sound),
        "quiet on noise": on_noise(lambda sound: sound + 1),
    },
    evaluator: {
        "valid output": lambda p, sound: {"found": "many"},
        "deterministic": sometimes(lambda sound: {"found": -1}),
        "finds a clear step": lambda p, sound: {"found": 1},
        "quiet on noise": lambda p, sound: {"per_breakpoint": 1 / sound["found"]},
    },
}


def failed(method):
    return {title: fault for title, fault in run_checks(method) if fault}


@pytest.mark.parametrize("kind", FAULTS)
def test_a_sound_method_passes(kind):
    assert failed(kind(lambda profile, sound: sound)) == {}


@pytest.mark.parametrize("title", TITLES)
@pytest.mark.parametrize("kind", FAULTS)
def test_a_broken_method_fails(kind, title):
    assert title in failed(kind((ANY_KIND | FAULTS[kind])[title]))


def test_cutting_constant_data_fails():
    cuts_once = segmenter(lambda p, sound: np.union1d(sound, np.arange(50, len(p), 10_000)))
    assert list(failed(cuts_once)) == ["constant data"]


def test_an_evaluator_that_never_scores_fails():
    assert "no metric" in failed(evaluator(lambda p, sound: {}))["valid output"]


def test_the_helper_names_the_method_the_check_and_the_cause():
    with pytest.raises(AssertionError, match=r"caller 'test' fails 'tiny data': .*IndexError"):
        assert_conforms(caller(needs_two_probes))
