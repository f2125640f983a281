"""Segmenters that run a program."""

import os
import sys
from pathlib import Path
from typing import ClassVar

import numpy as np
import pytest

import cnseg
from cnseg.plugin import ProgramSegmenter, RSegmenter
from cnseg.testing import assert_conforms
from support import fit_of, sample_of, steps

CHROMOSOMES = steps([0, 2, 0], [30, 10, 20]), steps([0], [1]), steps([2, 0], [5, 45])
EXPECTED = [30, 40, 66]
FIND = """
import csv, json, os, sys
def find(path, output, height, shift):
    values = [float(row["value"]) for row in csv.DictReader(open(path), delimiter="\\t")]
    cuts = [i + shift for i in range(1, len(values)) if abs(values[i] - values[i - 1]) > height]
    print(*cuts, len(values) + shift, file=open(output, "w"))
"""
SERVE = """
for line in sys.stdin:
    os.chdir(line.strip())
    height = json.load(open("parameters.json"))["height"]
    print("chatter", end="")
    if height < 0:
        sys.exit(f"gone from {os.getpid()}")
    if height > 9:
        print(f" refused by {os.getpid()}\\ncnseg: failed", flush=True)
        continue
    find("probes.tsv", "breakpoints.txt", height, 0)
    print("cnseg: done", flush=True)
"""
ONCE = "find(*sys.argv[1:3], *map(eval, sys.argv[3:]))"


class Served(ProgramSegmenter):
    name = "served"
    command = (sys.executable, "-c", FIND + SERVE)
    height: float = 1.0


@pytest.mark.parametrize(
    ("which", "first", "added"), [("last", 1, 0), ("last", 0, -1), ("first", 0, 0), ("first", 1, 1)]
)
def test_indices_are_converted(which, first, added):
    class Once(Served):
        command = (sys.executable, "-c", FIND + ONCE, "{input}", "{output}", "{height}", "{shift}")
        reports, counts_from = which, first
        shift: int = added

    assert fit_of(Once(), *CHROMOSOMES).breakpoints.tolist() == EXPECTED


def complaint(method):
    with pytest.raises(cnseg.PluginError) as caught:
        fit_of(method, *CHROMOSOMES)
    return str(caught.value)


def test_one_process_serves_many_samples_and_another_replaces_it(tmp_path, monkeypatch):
    monkeypatch.setenv("CNSEG_SCRATCH", str(tmp_path))
    refusal = complaint(Served(height=10))
    assert "segmenter 'served' failed" in refusal
    assert fit_of(Served(), *CHROMOSOMES).breakpoints.tolist() == EXPECTED
    assert f"gone from {refusal.split()[-1]}" in complaint(Served(height=-1))
    assert complaint(Served(height=10)) != refusal
    assert not list(tmp_path.iterdir())
    assert_conforms(Served(height=0.7))


@pytest.mark.parametrize(
    ("code", "told"),
    [("pass", "wrote no file"), ("open(a, 'w').write('1.5')", "whole"), ("1/0", "ZeroDivision")],
)
def test_a_faulty_program_is_named(code, told):
    class Faulty(Served):
        command = (
            sys.executable,
            "-c",
            f"import sys; a = sys.argv[2]; {code}",
            "{input}",
            "{output}",
        )

    assert told in complaint(Faulty())


def test_a_missing_program_has_a_reason():
    class Absent(Served):
        command = ("no-such-program",)
        installation = "Ask for it."

    assert (Served.available(), Absent.available()) == (True, False)
    assert Absent.why_unavailable() == "the program no-such-program was not found. Ask for it."
    assert list(Served.tool_versions()) == [Path(sys.executable).name]


class InR(RSegmenter):
    name = "in-r"
    function: ClassVar = "function(values, height) which(abs(diff(values)) > height)"
    height: float = 1.0
    text: str = ""


needs_r = pytest.mark.skipif(not InR.available(), reason="needs R")


@needs_r
def test_an_r_function_gets_chromosomes_or_the_genome(tmp_path):
    (script := tmp_path / "find.R").write_text(
        "function(probes) which(abs(diff(probes$value)) > 1)"
    )

    class Whole(InR):
        function = script

    for method in (InR(), Whole()):
        assert fit_of(method, *CHROMOSOMES).breakpoints.tolist() == EXPECTED
    assert_conforms(InR(height=0.7))


@needs_r
def test_r_gets_text_as_text_and_the_seed():
    class Echo(InR):
        function = "function(values, text, height) if (nzchar(text)) stop(text) else sample(9, 1)"

    text = f'"); stop("ran {os.sep} \\n'
    assert text in complaint(Echo(text=text))
    samples = [sample_of(steps([0], [50], seed=i), name=str(i)) for i in range(6)]
    first, second = (
        [f.breakpoints[0] for f in cnseg.segment(samples, Echo(), merge="none").fits] for _ in "12"
    )
    assert first == second
    assert len(np.unique(first)) > 1


@needs_r
def test_a_missing_r_package_is_named():
    class Lacking(InR):
        packages = ("stats", "noSuchPackage")

    assert Lacking.why_unavailable() == "R lacks the package noSuchPackage."
    assert set(Lacking.tool_versions()) == {"R", "stats"}
