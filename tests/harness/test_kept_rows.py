"""Work is done once, and no row mixes two versions of a method."""

import json
import shutil
import sys

import pandas as pd
import pytest

import cnseg
from cnseg.engine.registry import installed
from harness_support import Blind, Jumps, calls, score, untimed

SUITE = "tumour:chromosomes=2"
pytestmark = pytest.mark.usefixtures("counting")

PLUGIN = """
from pathlib import Path
from cnseg.plugin import Evaluator, Segmenter, hookimpl
from harness_support import note_call

class Scripted(Segmenter):
    name = "scripted"

    def segment(self, profile, context):
        note_call(self, profile)
        return [int(Path(__file__).with_name("cut.R").read_text())]

class Count(Evaluator):
    name = "count"

    def evaluate(self, trial):
        return {"segments": len(trial.fits[0].segments)}

@hookimpl
def cnseg_segmenters():
    return [Scripted]

@hookimpl
def cnseg_evaluators():
    return [Count] if Path(__file__).with_name("counts").exists() else []
"""
PROJECT = """[project]
name = "cnseg-scripted"
version = "0.1.0"
entry-points.cnseg.scripted = "cnseg_jump"
"""


@pytest.fixture(params=["cnseg_jump/__init__.py", "cnseg_jump.py"], ids=["package", "module"])
def script(request, tmp_path, install):
    (source := tmp_path / "source" / request.param).parent.mkdir(parents=True)
    source.write_text(PLUGIN)
    source.with_name("cut.R").write_text("10")
    install(PROJECT, tmp_path / "source")
    return source.with_name("cut.R")


@pytest.fixture
def run(tmp_path):
    def run(method, suite=SUITE, **options):
        usual = {"output": tmp_path / "out", "report": False, "jobs": 1}
        return cnseg.benchmark(suite, method, **usual | options)

    return run


def methods(result, suite=None):
    return set(result.leaderboard(suite)["method"]) - {"truth", "no breakpoints"}


def test_only_what_is_new_is_computed(run, tmp_path):
    first = run(Jumps(), replicates=4, seed=3)
    assert calls() == {"jumps": 4}
    both = run(Blind(), suite=())  # on the folder's suite, replicates and seed
    assert (calls(), methods(both)) == ({"blind": 4}, {"jumps", "blind"})
    assert score(both, "jumps", "seconds")["value"] == score(first, "jumps", "seconds")["value"]
    more = run([Jumps(), Blind()], replicates=6, seed=3)
    assert calls() == {"jumps": 2, "blind": 2}
    fresh = run([Jumps(), Blind()], replicates=6, seed=3, output=None)
    pd.testing.assert_frame_equal(untimed(more.scores), untimed(fresh.scores))
    pd.testing.assert_frame_equal(cnseg.open_result(tmp_path / "out").scores, more.scores)

    calls()
    other = run(Blind(), suite="markov", replicates=2)
    assert calls() == {"blind": 2}
    assert (methods(other, SUITE), methods(other, "markov")) == ({"jumps", "blind"}, {"blind"})


def test_a_row_that_cannot_run_again_is_not_lost(run, tmp_path):
    run(Jumps(), replicates=2)
    before = {path.name: path.read_bytes() for path in (tmp_path / "out").iterdir()}
    with pytest.raises(cnseg.CnsegError, match=r"holds 'jumps' on tumour.* Nothing was changed"):
        run(Blind(), replicates=2, seed=1)
    assert {path.name: path.read_bytes() for path in (tmp_path / "out").iterdir()} == before


def test_an_edited_script_runs_again_on_every_suite(run, script, tmp_path):
    run(["scripted", Jumps()], suite=[SUITE, "markov"], replicates=2)
    calls()
    run("scripted", replicates=2)
    assert calls() == {}
    script.write_text("20")
    run("scripted", replicates=2)
    assert calls() == {"scripted": 4}


@pytest.mark.parametrize("command", ["benchmark", "segment"])
def test_a_repeat_does_not_replace_what_other_code_made(run, script, tmp_path, command):
    if command == "segment":
        cohort = cnseg.simulate(SUITE, replicates=1).cohort
        cnseg.segment(cohort, "scripted").save(tmp_path / "out", report=False)
    else:
        run("scripted", replicates=1)
    assert "numba" in json.loads((tmp_path / "out/run.json").read_text())["libraries"]
    cnseg.run(tmp_path / "out")
    script.write_text("20")
    with pytest.raises(cnseg.CnsegError, match=r"code of 'scripted' \(cnseg-scripted\) has"):
        cnseg.run(tmp_path / "out")


@pytest.mark.parametrize("script", ["cnseg_jump.py"], indirect=True)
def test_a_folder_of_several_runs_repeats_with_no_newcomer(run, script, tmp_path):
    run("scripted", replicates=2, seed=5, tune=False)
    first = run("scripted", suite="markov", replicates=3, merge="none")
    script.with_name("counts").touch()
    installed.cache_clear()
    again = cnseg.run(tmp_path / "out", tmp_path / "again")
    pd.testing.assert_frame_equal(untimed(first.scores), untimed(again.scores))
    assert "segments" in run("scripted", replicates=1, output=None).replicates


@pytest.mark.parametrize("script", ["cnseg_jump.py"], indirect=True)
def test_a_colleagues_row_needs_no_plugin(run, script, tmp_path):
    run("scripted", replicates=3)
    shutil.rmtree(tmp_path / "site")
    del sys.modules["cnseg_jump"]
    installed.cache_clear()
    result = run(Jumps(), suite=())
    assert methods(result) == {"scripted", "jumps"}
    assert result.plot(view="losses", method=["jumps", "scripted"]).axes
    with pytest.raises(cnseg.CnsegError, match=r"Install cnseg-scripted 0\.1\.0"):
        cnseg.run(tmp_path / "out", tmp_path / "again")


def interrupt(monkeypatch, work):
    """Stops it after six replicates."""

    def track(self, items, total, doing):
        for count, item in enumerate(items):
            if count == 6:
                raise KeyboardInterrupt
            yield item

    with monkeypatch.context() as patch:
        patch.setattr("cnseg.engine.job.Display.track", track)
        with pytest.raises(KeyboardInterrupt):
            work()
    calls()


def test_an_interrupted_run_resumes(run, tmp_path, monkeypatch):
    interrupt(monkeypatch, lambda: run(Jumps(), replicates=10))
    (journal,) = (tmp_path / "out").iterdir()
    journal.write_text(journal.read_text() + '\n["cut short", 6, {')
    resumed = run(Jumps(), replicates=10)
    assert calls() == {"jumps": 4}
    assert not list((tmp_path / "out").glob(".*"))
    fresh = run(Jumps(), replicates=10, output=None)
    pd.testing.assert_frame_equal(untimed(resumed.scores), untimed(fresh.scores))


@pytest.mark.parametrize("script", ["cnseg_jump/__init__.py"], indirect=True)
@pytest.mark.parametrize("seed", [0, 1])
def test_a_resumed_run_mixes_nothing(run, script, monkeypatch, seed):
    interrupt(monkeypatch, lambda: run("scripted", replicates=10))
    script.write_text("10" if seed else "20")
    run("scripted", replicates=10, seed=seed)
    assert calls() == {"scripted": 10}


def test_a_damaged_store_is_refused(run, tmp_path):
    run(Jumps(), replicates=1)
    (tmp_path / "out/trials.jsonl.gz").write_bytes(b"no")
    with pytest.raises(cnseg.CnsegError, match="missing or damaged"):
        cnseg.open_result(tmp_path / "out")


SETTINGS = {"cuts": [10]}


def cuts():
    return list(SETTINGS["cuts"])


class Configured(Blind):
    def segment(self, profile, context):
        return cuts()


def test_a_loose_class_is_scored_with_its_globals_as_they_are(run, monkeypatch):
    before = score(run(Configured(), replicates=1), "blind", "false_w0")["value"]
    monkeypatch.setitem(SETTINGS, "cuts", [10, 11, 12])
    assert score(run(Configured(), replicates=1), "blind", "false_w0")["value"] > before


@pytest.mark.parametrize("script", ["cnseg_jump/__init__.py"], indirect=True)
def test_a_package_that_a_plugin_imports_is_its_code(run, script):
    source = script.with_name("__init__.py")
    source.write_text(source.read_text() + "\ndef later():\n    import beside\n")
    (library := script.parents[1] / "beside.py").write_text("K = 1")
    run("scripted", replicates=2)
    library.write_text("K = 2")
    calls()
    run("scripted", replicates=2)
    assert calls() == {"scripted": 2}


@pytest.mark.parametrize("script", ["cnseg_jump/__init__.py"], indirect=True)
def test_an_edit_during_a_run_drops_that_methods_scores(run, script, monkeypatch):
    def track(self, items, total, doing):
        for item in items:
            script.write_text("20")
            yield item

    with monkeypatch.context() as patch:
        patch.setattr("cnseg.engine.job.Display.track", track)
        with pytest.raises(cnseg.CnsegError, match="'scripted' changed during the run"):
            run(["scripted", Jumps()], replicates=3)
    script.write_text("10")
    calls()
    run(["scripted", Jumps()], replicates=3)
    assert calls() == {"scripted": 3}


def test_files_of_one_name_are_two_suites_and_may_move_with_the_folder(tmp_path):
    pytest.importorskip("cnseg_fpop")
    for seed in (1, 2):
        cnseg.simulate(SUITE, replicates=2, seed=seed, output=tmp_path / f"a/{seed}")
        files = {name: tmp_path / f"a/{seed}/{name}.tsv" for name in ("profiles", "truth")}
        first = cnseg.benchmark(
            {"name": "files", **files}, "fpop", output=tmp_path / "a/out", report=False
        )
    assert len(first.suites) == 2
    (tmp_path / "a").rename(tmp_path / "b")
    again = cnseg.run(tmp_path / "b/out", tmp_path / "again")
    pd.testing.assert_frame_equal(untimed(first.scores), untimed(again.scores))
    added = cnseg.benchmark(method=Jumps(), output=tmp_path / "b/out", report=False)
    assert [len(scores.entered) for scores in added.suites] == [2, 2]


def test_a_named_suite_keeps_the_folders_seed(run):
    run(Jumps(), replicates=2, seed=4)
    assert run(Blind(), replicates=2).suites[0].seed == 4
