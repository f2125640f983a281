"""Each check passes a sound method of every kind, and fails one with the fault that it names."""

import itertools
from dataclasses import replace
from typing import ClassVar

import numpy as np
import pytest

from cnseg.app.authoring.checks import CHECKS, run_checks
from cnseg.plugin import (
    Caller,
    ChromosomeSegmenter,
    Column,
    Estimate,
    Estimator,
    Evaluator,
    Exporter,
    Merger,
    Normaliser,
    Probes,
    ProbeTable,
    Reader,
    Replicate,
    Sample,
    Segmenter,
    Suite,
)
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


def normaliser(answer):
    class Test(Normaliser):
        name = "test"

        def normalise(self, profile, learned):
            return profile.with_values(answer(profile, profile.values - 0.1))

    return Test()


def estimator(answer):
    class Test(Estimator):
        name = "test"
        adds_facts: ClassVar = {"centre": Column()}

        def estimate(self, profile, segments, baseline, facts):
            return Estimate({"centre": answer(profile, 0.0)})

    return Test()


def exporter(answer):
    class Test(Exporter):
        name = "test"

        def export(self, fits, output):
            fit = next(iter(fits))
            if (text := answer(fit.profile, str(len(fit.breakpoints)))) is not None:
                output.file().write_text(text)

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
    normaliser: {
        "valid output": lambda p, sound: sound[1:],
        "deterministic": sometimes(lambda sound: sound + 0.01),
        "finds a clear step": lambda p, sound: sound.clip(-0.5, 0.5),
        "quiet on noise": on_noise(lambda sound: 2 * sound),
    },
    estimator: {
        "valid output": lambda p, sound: np.inf,
        "deterministic": sometimes(lambda sound: 0.01),
        "finds a clear step": lambda p, sound: p.values.max(),
        "quiet on noise": on_noise(lambda sound: 0.5),
    },
    exporter: {
        "valid output": lambda p, sound: None,
        "deterministic": sometimes(lambda sound: "today"),
        "finds a clear step": lambda p, sound: "always",
        "quiet on noise": lambda p, sound: str(1 / int(sound)),
    },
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


def suite(fault):
    class Test(Suite):
        name = "test"

        def simulate(self, index, rng):
            rng = {"stale": np.random.default_rng(0), "wild": np.random.default_rng()}.get(
                fault, rng
            )
            probes, truth = Probes.spaced([50, 50]), np.repeat([0.0, 1.0], [70, 30])
            if fault == "unsorted":
                probes = replace(probes, start=probes.start[::-1])
            sample = Sample("s", probes, truth + rng.normal(0, 0.1, 100))
            return Replicate([sample], [truth[::-1] if fault == "reversed" else truth])

    return Test()


@pytest.mark.parametrize(
    ("fault", "titles"),
    [
        (None, []),
        ("unsorted", ["valid replicates"]),
        ("wild", ["repeatable draws"]),
        ("stale", ["distinct replicates"]),
        ("reversed", ["truth fits the values"]),
    ],
)
def test_a_suite_fails_the_check_of_its_fault(fault, titles):
    assert list(failed(suite(fault))) == titles


def reader(fault):
    class Test(Reader):
        name = "test"

        def recognises(self, source):
            return fault == "greedy" or source.head.startswith("BINS")

        def read(self, source, options):
            lines = list(source.lines())
            name = lines[0][5:-1] if fault == "unix" else lines[0][5:].strip()
            try:
                values = np.array([float(line) for line in lines[1:]])
            except ValueError as error:
                raise (error if fault == "raw" else source.error("not a number")) from None
            start = np.arange(len(values) - (fault == "short"))
            yield ProbeTable(["1"], 0 * start, start, start, {name: values})

    return Test()


@pytest.mark.parametrize(
    ("fault", "title"),
    [
        (None, None),
        ("greedy", "recognises its format alone"),
        ("short", "reads the example"),
        ("unix", "any line ending"),
        ("raw", "clear errors"),
    ],
)
def test_a_reader_fails_the_check_of_its_fault(tmp_path, fault, title):
    (tmp_path / "example").write_text("BINS s\n" + "0.25\n-0.5\n" * 9)
    checks = run_checks(reader(fault), tmp_path / "example")
    assert next((title for title, fault in checks if fault), None) == title


@pytest.mark.parametrize(("shift", "word"), [(-1, "early"), (1, "late")])
def test_breakpoints_that_are_all_off_by_one_fail(shift, word):
    class Shifted(ChromosomeSegmenter):
        name = "shifted"

        def segment_chromosome(self, chromosome):
            cuts = np.flatnonzero(np.abs(np.diff(chromosome.values)) > 0.7) + 1 + shift
            return cuts[(cuts > 0) & (cuts < len(chromosome.values))]

    with pytest.raises(AssertionError, match=f"too {word}"):
        assert_conforms(Shifted)
