"""New kinds of method work through every door, with no edit to the core."""

import json
from pathlib import Path
from typing import ClassVar

import numpy as np
import pandas as pd
import pytest

import cnseg
from cnseg.plugin import Column, Estimate, Estimator
from support import read_segments, sample_of, steps

PYPROJECT = """
[project]
name = "cnseg-toys"
version = "1"
entry-points.cnseg.toys = "cnseg_toys"
"""
TOYS = ("--method=imbalance", "--normalise=shared", "--estimate=summary")
NORMALS = "--normals=data/normals.tsv"


@pytest.fixture(autouse=True)
def _toys(install, cli, tmp_path, monkeypatch):
    install(PYPROJECT, Path(__file__).parent / "toys")
    monkeypatch.chdir(tmp_path)
    assert cli("simulate", "neutral", "--replicates=2", "-o", "data")[0] == 0


@pytest.fixture
def out(cli):
    assert cli("segment", "data/profiles.tsv", *TOYS, NORMALS, "-o", "out")[0] == 0
    return Path("out")


def test_a_second_track_makes_breakpoints_that_survive_merging(out):
    for segments in (read_segments(out / "segments.tsv"), cnseg.open_result(out).segments):
        first = segments.query("sample == 's0'")
        assert first.probes.tolist() == [30, 30, 40, 99, 100]
        assert first.loh.tolist() == [False, True, False, False, False]
        assert first.side.fillna("").tolist() == [""] * 4 + ["above"]
        assert first.call.tolist() == ["neutral"] * 4 + ["gain"]


def test_a_learned_correction_removes_the_wave_and_masks_what_it_never_saw(out):
    for qc in (read_segments(out / "qc.tsv"), cnseg.open_result(out).qc):
        assert qc["mad"].max() < 0.08
        assert (qc.masked.tolist(), qc.loh_probes.tolist()) == ([1, 1], [30, 30])


def test_what_was_learned_stands_in_for_the_normals(cli, out):
    saved = "--normals=out/learned-shared.npz"
    assert cli("segment", "data/profiles.tsv", *TOYS, saved, "-o", "again")[0] == 0
    assert Path("again/segments.tsv").read_text() == (out / "segments.tsv").read_text()


def test_an_exporter_gets_columns_tracks_and_its_parameters(cli, out):
    assert cli("export", out, "--to", "jsonl:column=side", "--sample=s1", "-o", "x.jsonl")[0] == 0
    assert json.loads(Path("x.jsonl").read_text()) == ["s1", [""] * 4 + ["above"], ["baf"]]
    stored, read = cnseg.open_result(out)["s1"], cnseg.read("data/profiles.tsv")["s1"]
    np.testing.assert_array_equal(stored.profile.tracks["baf"], np.delete(read.tracks["baf"], 150))


def test_the_library_gives_the_same_and_its_folder_repeats(out):
    cohort, normals = (
        cnseg.read(cnseg.simulate("neutral", replicates=2).profiles),
        cnseg.read("data/normals.tsv"),
    )
    found = cnseg.segment(
        cohort, "imbalance", normalise="shared", normals=normals, estimate="summary"
    )
    pd.testing.assert_frame_equal(found.segments, cnseg.open_result(out).segments, atol=1e-4)
    found.save("saved")
    for output in ("again", None, None):
        pd.testing.assert_frame_equal(cnseg.run("saved", output).segments, found.segments)


def test_columns_and_facts_of_truth_and_fit_reach_an_evaluator():
    common = {"normalise": "shared", "estimate": "summary", "merge": "none", "call": "baseline"}
    scores = cnseg.benchmark(
        "neutral", ["imbalance", "fpop"], replicates=2, output="b", **common
    ).replicates
    options = "--merge none --normalise shared --estimate summary"
    wrong = scores.groupby("method")[["wrong_loh", "wrong_count"]].mean()
    assert wrong.loc[f"imbalance {options}"].tolist() == [0, 0]
    assert wrong.loc[f"fpop {options}"].tolist() == [30, 30]
    assert cnseg.run("b", "again").replicates.wrong_loh.equals(scores.wrong_loh)
    assert read_segments("data/truth-loh.tsv").s0.sum() == 30


def test_a_normaliser_may_learn_from_the_runs_own_files(cli):
    for sample in cnseg.read("data/normals.tsv"):
        table = {"chr": "1", "pos": range(1, 301), sample.name: sample.values}
        pd.DataFrame(table).to_csv(f"{sample.name}.csv")
    assert cli("segment", *Path().glob("n?.csv"), "--normalise=peers", "-o", "out")[0] == 0
    assert read_segments("out/qc.tsv").segments.tolist() == [1] * 5


def test_a_cohort_analysis_runs_the_same_stages():
    drawn = cnseg.simulate("neutral", replicates=4)
    classes = dict(zip(drawn.cohort.names, "aabb", strict=True))
    found = cnseg.associate(
        drawn.cohort,
        classes,
        method="fpop",
        normalise="shared",
        normals=drawn.replicates[0].normals,
    )
    assert found.samples.breakpoints.tolist() == [0] * 4


def test_what_the_user_states_wins_over_an_estimator(cli):
    Path("sheet.csv").write_text("sample,LOH probes\ns1,7\ns0,\n")
    assert (
        cli(
            "segment", "data/profiles.tsv", *TOYS, NORMALS, "--sample-sheet=sheet.csv", "-o", "out"
        )[0]
        == 0
    )
    assert read_segments("out/qc.tsv").loh_probes.tolist() == [30, 7]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["data/normals.tsv", "--method=imbalance"], "'n0' lacks the track 'baf', which segmenter"),
        (["data/profiles.tsv", "--normalise=shared"], "'shared' needs --normals"),
        (["data/profiles.tsv", "--normalise=panel"], "'panel' needs --normals"),
        (["data/profiles.tsv", "--track=baf=BAF2"], "no column is named 'BAF2'"),
        (["data/profiles.tsv", "--normalise=shared", "--normals=other.csv"], "shares no probe"),
    ],
)
def test_a_missing_ingredient_is_named(cli, arguments, message):
    Path("other.csv").write_text("chr,pos,n\n9,5,0.1\n9,6,-0.1\n")
    status, _, error = cli("segment", *arguments, "-o", "out")
    assert (status, message in error) == (2, True), error


@pytest.mark.parametrize("name", ["imbalance", "shared", "peers", "summary", "neutral"])
def test_the_toys_pass_their_checks(cli, name):
    status, output, _ = cli("plugin", "check", name)
    assert status == 0, output


class Shifted(Estimator):
    name = "shifted"
    adds_facts: ClassVar = dict.fromkeys(("centre", "purity", "ploidy"), Column())
    purity: float = 0.5

    def estimate(self, profile, segments, baseline, facts):
        return Estimate({"centre": baseline.level + 0.5, "purity": self.purity, "ploidy": 3})


def test_an_estimator_sees_what_the_defaults_would_say_and_still_wins():
    sample = sample_of(steps([0.2], [300]), steps([0.7], [100]))
    found = cnseg.segment([sample], "fpop", estimate=Shifted())
    assert found.qc.baseline[0] == pytest.approx(0.7, abs=0.02)
    assert found.segments[["call", "copy_number"]].to_numpy().tolist() == [
        ["loss", 2],
        ["neutral", 3],
    ]
    with pytest.raises(cnseg.PluginError, match=r"'shifted'.*'purity' cannot be 60"):
        cnseg.segment([sample], "fpop", estimate=Shifted(purity=60))
    found.save("saved", report=False)
    with pytest.raises(cnseg.CnsegError, match="made with Shifted, which no plugin provides"):
        cnseg.run("saved")
