"""No plugin sinks a run."""

import ctypes
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import ClassVar

import psutil
import pytest

import cnseg
from cnseg.harness.study_runner import GIVE_UP_AFTER
from cnseg.plugin import Evaluator, Merger
from harness_support import CLEAN, QUIET, Blind, Jumps, score

FIRST_VALUES = [sample.values[0] for sample in cnseg.simulate(CLEAN, replicates=3).cohort]
ENDINGS = {
    "abort": (os.abort, "crashed (SIGABRT)"),
    "segfault": (lambda: ctypes.string_at(0), "crashed (SIGSEGV)"),
    "exit": (lambda: os._exit(3), "exited with status 3"),
    "killed": (lambda: os.kill(os.getpid(), signal.SIGKILL), "memory runs out"),
    "greedy": (lambda: bytearray(2**60), "MemoryError"),
    "hang": (lambda: time.sleep(1000), "took over 2 s"),
}


class Fragile(Jumps):
    """Perfect, but for replicate 1."""

    name: ClassVar[str] = "fragile"
    how: str

    def segment(self, profile, context):
        if profile.values[0] == FIRST_VALUES[1]:
            ENDINGS[self.how][0]()
        return super().segment(profile, context)


@pytest.mark.parametrize("how", ENDINGS)
def test_one_replicate_of_one_method_fails(how):
    methods = [Fragile(how=how), Blind()]
    result = cnseg.benchmark(CLEAN, methods, replicates=3, timeout=2, jobs=1, **QUIET)
    failed = score(result, f"fragile:how={how}", "failed")
    assert failed["value"] == 1
    assert failed["note"].startswith("replicate 1: segmenter 'fragile' ")
    assert ENDINGS[how][1] in failed["note"]
    kept = result.replicates.groupby("method")["replicate"].agg(list)
    assert (kept["blind"], kept[f"fragile:how={how}"]) == ([0, 1, 2], [0, 2])
    # Its score is the better one, but from fewer replicates.
    board = result.leaderboard().set_index("method")[:2]
    assert list(board["note"].items()) == [
        ("blind", ""),
        (f"fragile:how={how}", "failed on 1 of 3"),
    ]
    assert board["errors"].iloc[1] < board["errors"].iloc[0]
    assert "blind wins" in result.verdicts[0]


def test_a_merger_or_an_evaluator_takes_only_its_own_scores_along():
    class Aborting(Merger):
        name: ClassVar[str] = "aborting"

        def merge(self, profile, segments):
            os.abort()

    class Exiting(Evaluator):
        name: ClassVar[str] = "exiting"

        def evaluate(self, trial):
            os._exit(1)

    chosen = {"merge": [Aborting(), "none"], "evaluator": [Exiting(), "breakpoints"]}
    result = cnseg.benchmark(CLEAN, Jumps(), replicates=1, **chosen)
    assert "merger 'aborting'" in score(result, "jumps --merge aborting", "failed")["note"]
    assert "evaluator 'exiting'" in score(result, "jumps", "failed")["note"]
    assert score(result, "jumps", "errors")["value"] == 0


def test_an_evaluator_that_crashes_on_a_control_costs_no_method():
    class Picky(Evaluator):
        name: ClassVar[str] = "picky"

        def evaluate(self, trial):
            return {
                "first": trial.fits[0].breakpoints[0]
                if len(trial.fits[0].breakpoints)
                else os.abort()
            }

    result = cnseg.benchmark(CLEAN, Jumps(), evaluator=Picky(), replicates=1)
    assert set(result.scores["metric"]) == {"first"}


def test_a_method_that_always_crashes_is_given_up(monkeypatch):
    class Hopeless(Blind):
        name: ClassVar[str] = "hopeless"

        def segment(self, profile, context):
            os.abort()

    assert GIVE_UP_AFTER > 2
    monkeypatch.setattr("cnseg.harness.study_runner.GIVE_UP_AFTER", 2)
    result = cnseg.benchmark(CLEAN, [Hopeless(), Jumps()], replicates=40, jobs=1, **QUIET)
    failed = score(result, "hopeless", "failed")
    assert failed["value"] == score(result, "jumps", "errors")["replicates"] == 40
    assert "and 33 more: not tried" in failed["note"]


def test_the_time_of_a_child_process_counts():
    class Waiting(Blind):
        def segment(self, profile, context):
            subprocess.run(["sleep", "0.2"], check=True)
            return []

    result = cnseg.benchmark(CLEAN, Waiting(), replicates=1, **QUIET)
    assert score(result, "blind", "seconds")["value"] >= 0.2


def test_a_method_that_cannot_travel_runs_here(caplog):
    lock = threading.Lock()

    class Locked(Blind):
        def segment(self, profile, context):
            with lock:
                return []

    result = cnseg.benchmark(CLEAN, Locked(), replicates=2, **QUIET)
    assert score(result, "blind", "errors")["replicates"] == 2
    assert "cannot be sent to another process" in caplog.text


SCRIPT = """
import subprocess, sys, cnseg
from cnseg.plugin import Segmenter

class Stuck(Segmenter):
    name = "stuck"

    def segment(self, profile, context):
        print("started", flush=True)
        subprocess.run(["sleep", "1000"])

cnseg.benchmark("tumour", Stuck(), replicates=4, jobs=1)
"""


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_nothing_outlives_a_run(tmp_path, ending):
    """The script has no guard around its work, which a pool that imports it again would need."""
    (script := tmp_path / "script.py").write_text(SCRIPT)
    (scratch := tmp_path / "scratch").mkdir()
    options = {"stdout": subprocess.PIPE, "env": os.environ | {"TMPDIR": str(scratch)}}
    with psutil.Popen([sys.executable, script], stderr=subprocess.DEVNULL, **options) as run:
        assert run.stdout.readline() == b"started\n"
        children = run.children(recursive=True)
        run.send_signal(ending)
        run.wait(60)
    left = psutil.wait_procs(children, timeout=5)[1]
    assert not [child for child in left if child.status() != psutil.STATUS_ZOMBIE]
    assert not [path for path in Path(scratch).iterdir() if "kernels" not in path.name]
