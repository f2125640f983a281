"""The benchmark itself, with toy methods, so that no plugin need be installed."""

from typing import ClassVar

import numpy as np
import pandas as pd
import pytest

import cnseg
from cnseg.app.terminal import Terminal
from cnseg.engine.registry import installed
from cnseg.harness import study_runner
from cnseg.harness.suites.tumour import TumourSuite
from cnseg.plugin import Caller, Evaluator, Merger, Segmenter
from cnseg.plugin.evaluation import Metric
from harness_support import CLEAN, QUIET, Jumps, score, untimed

ALONE = QUIET | {"call": "baseline"}


class Broken(Segmenter):
    name: ClassVar[str] = "broken"
    shares_levels: ClassVar[bool] = True
    how: str

    def segment(self, profile, context):
        if self.how == "sometimes" and profile.values[0] > 0:
            raise ZeroDivisionError("<b>no</b>")
        return [-5] if self.how == "nonsense" else []


class Rounding(Merger):
    name: ClassVar[str] = "rounding"

    def merge(self, profile, segments):
        return segments.levels.round(1)


def test_a_perfect_method_scores_perfectly_and_beats_a_blind_one():
    result = cnseg.benchmark(CLEAN, [Jumps(height=9), Jumps()], replicates=20, **ALONE)
    assert list(result.leaderboard()["method"]) == [
        "jumps",
        "jumps:height=9",
        "no breakpoints",
        "truth",
    ]
    assert [score(result, "jumps", m)["value"] for m in ("sensitivity_w0", "fdr_w0")] == [1, 0]
    blind = score(result, "jumps:height=9", "errors")
    assert blind["low"] < blind["value"] < blind["high"]
    assert blind["p_vs_best"] == result.compare("jumps", "jumps:height=9")["p_value"] < 0.001
    assert result.comparisons["p_value"].tolist() == [blind["p_vs_best"]]
    (pair,) = result.comparisons[["difference", "low", "high"]].to_numpy()
    assert list(pair) == pytest.approx(list(blind[["value", "low", "high"]]))


@pytest.mark.parametrize("suite", ["wavy", "germline:probes=1000", "karyotypes", "subclonal"])
def test_the_controls_bound_the_scores(suite):
    result = cnseg.benchmark(suite, [Jumps(height=9), Jumps(height=0.6)], replicates=3, **ALONE)
    (scores,) = result.suites
    truth, nothing, blind = map(scores.row, ("truth", "no breakpoints", "jumps:height=9"))
    for key, metric in scores.metrics.items():
        if metric.better and key != "seconds":
            badness = scores.sign(key) * scores.value(key)
            assert badness[truth] <= np.nanmin(badness) + 1e-9, key
    assert scores.value("errors")[nothing] == scores.value("errors")[blind] > 0


def test_sensitivity_and_fdr_follow_the_suites_tolerance():
    class Late(Jumps):
        def segment(self, profile, context):
            return super().segment(profile, context) + 4

    result = cnseg.benchmark("germline:probes=1000,snr=100", Late(height=9), replicates=2, **ALONE)
    metrics = "mean_sensitivity", "mean_fdr", "sensitivity_w2"
    assert [score(result, "jumps:height=9", m)["value"] for m in metrics] == [1, 0, 0]


def test_unbalanced_cells_are_told_of(caplog):
    cnseg.simulate("germline:snr=1,2", replicates=12)
    assert not caplog.text
    cnseg.benchmark("germline:probes=500,600,700", Jumps(height=9), replicates=40, **ALONE)
    assert "30 kinds of replicate in turn, so 40 do not hold them equally; 60 would" in caplog.text


def test_a_small_p_value_is_not_shown_as_zero(capsys):
    result = cnseg.benchmark(CLEAN, [Jumps(height=9), Jumps()], replicates=20, **ALONE)
    result.show(Terminal())
    assert f"{result.leaderboard()['p_vs_best'][1]:.2g}" in capsys.readouterr().out


def test_a_centromere_is_no_breakpoint(tmp_path):
    # Of two wide gaps, the pipeline splits at the wider alone.
    position = 1000 * np.arange(1, 301) + np.repeat([0, 10**7, 3 * 10**7], 100)
    truth = pd.DataFrame({"chromosome": "1", "position": position, "a": 0.0})
    truth.loc[20:39, "a"] = 1.0
    files = {"truth": tmp_path / "truth.tsv", "profiles": tmp_path / "profiles.tsv"}
    truth.to_csv(files["truth"], sep="\t", index=False)
    truth.assign(a=truth["a"] + position / 1e10).to_csv(files["profiles"], sep="\t", index=False)
    result = cnseg.benchmark({"name": "files", **files}, Jumps(), **ALONE)
    assert score(result, "jumps", "errors")["value"] == 0

    segmented = cnseg.segment(cnseg.read(files["profiles"]), Jumps(), merge="none")
    segmented.save(tmp_path / "out", report=False)
    assert len(segmented.segments) == 4
    assert score(cnseg.score(files["truth"], tmp_path / "out"), "out", "errors")["value"] == 0


def test_the_command_ranks_everything_installed(cli, tmp_path):
    segmenters, mergers, callers = map(installed().usual, (Segmenter, Merger, Caller))
    if not segmenters:
        pytest.skip("needs a segmenter")
    arguments = ["--suite", "tumour:chromosomes=3", "--replicates", "3", "--no-report"]
    assert cli("benchmark", *arguments, "-o", tmp_path)[0] == 0
    assert set(cnseg.open_result(tmp_path).leaderboard()["method"][:-2]) == set(segmenters)
    status, output, _ = cli("benchmark", *arguments, "--cross", "-o", tmp_path)
    scores = pd.read_csv(tmp_path / "scores.tsv", sep="\t")
    assert status == 0
    assert list(scores.columns[:4]) == ["suite", "method", "metric", "value"]
    assert "failed" not in set(scores["metric"])
    methods = set(scores["method"]) - {"unsegmented", "truth", "no breakpoints"}
    assert len(methods) == len(segmenters) * (1 + len(mergers)) * len(callers)
    assert {*segmenters, f"{segmenters[0]} --merge none --call level"} <= methods
    assert all(name in output for name in segmenters)
    first = scores[scores["metric"] != "roc"].groupby(["method", "metric"]).head(1)
    assert first["stratum"].isna().all()


def test_a_row_is_what_segment_gives(tmp_path):
    suite, method = "tumour:noise=0.02", Jumps(height=0.07)
    simulation = cnseg.simulate(suite, replicates=4, output=tmp_path / "in")
    cnseg.segment(simulation.cohort, method, merge=Rounding(), call="level").save(
        tmp_path / "out", report=False
    )
    outside = cnseg.score(tmp_path / "in" / "truth.tsv", tmp_path / "out").replicates
    inside = cnseg.benchmark(suite, method, merge=Rounding(), call="level", replicates=4).replicates
    inside = inside[inside["method"] == "jumps:height=0.07 --merge rounding --call level"]
    for metric in ("errors", "miscalled", "discordant", "ssq"):
        assert list(outside[metric]) == pytest.approx(list(inside[metric]), rel=1e-3)


def test_scores_depend_on_neither_threads_nor_company():
    alone = cnseg.benchmark("wavy", Jumps(height=0.4), replicates=8, jobs=1, **ALONE).scores
    both = cnseg.benchmark(
        ["markov", "wavy"], [Jumps(height=0.3), Jumps(height=0.4)], replicates=8, jobs=3, **ALONE
    ).scores
    both = both[(both["suite"] == "wavy") & (both["method"] != "jumps:height=0.3")]
    pd.testing.assert_frame_equal(
        *(untimed(t).drop(columns=["p_vs_best", "p_holm"]) for t in (alone, both))
    )


def test_a_rows_name_is_what_a_user_types(cli, tmp_path):
    pytest.importorskip("cnseg_fpop")
    cnseg.simulate("wavy", replicates=2, output=tmp_path / "in")
    result = cnseg.benchmark("wavy", "fpop", merge=["auto", "none"], filter=True, replicates=2)
    errors = result.leaderboard().set_index("method")["errors"][:-2]
    assert set(errors.index) == {
        "fpop",
        "fpop --filter",
        "fpop --merge none",
        "fpop --merge none --filter",
    }
    assert errors["fpop"] != errors["fpop --merge none"]
    for label, expected in errors.items():
        out = tmp_path / "out"
        cli(
            "segment",
            tmp_path / "in/profiles.tsv",
            "--no-report",
            "-o",
            out,
            "--method",
            *label.split(),
        )
        assert cnseg.score(tmp_path / "in/truth.tsv", out).replicates["errors"].mean() == expected


def test_strata_are_split_and_crossed():
    suite = "germline:probes=1000,snr=50,0.01"
    scores = cnseg.benchmark(suite, Jumps(height=5), replicates=8, by=["noise", "snr"], **ALONE)
    power = scores.scores.query("metric == 'power' and method == 'jumps:height=5'").set_index(
        "stratum"
    )["value"]
    assert (power[""], power["width=3"], power["noise=t8,snr=0.01"]) == (0.5, 0.5, 0)
    assert power["noise=gaussian,snr=50,width=1"] == 1
    with pytest.raises(cnseg.CnsegError, match="Did you mean 'snr'"):
        cnseg.benchmark(suite, Jumps(), by="sn", **ALONE)


def test_a_failing_method_is_a_row_with_its_reason():
    methods = [Broken(how="sometimes"), Broken(how="nonsense"), Jumps()]
    result = cnseg.benchmark(CLEAN, methods, replicates=12, **ALONE)
    raised = score(result, "broken:how=sometimes", "failed")
    assert 0 < raised["value"] < 12
    assert "segmenter 'broken' failed with ZeroDivisionError" in raised["note"]
    assert "invalid result" in score(result, "broken:how=nonsense", "failed")["note"]
    assert score(result, "broken:how=sometimes", "errors")["replicates"] == 12 - raised["value"]
    notes = ["", f"failed on {raised['value']:g} of 12", "failed on 12 of 12"]
    assert list(result.leaderboard()["note"][:3]) == notes


@pytest.mark.parametrize(
    "answer", [None, {"x": "text"}, {"x": np.inf}, {"errors": 0.0}, {3: 1.0}, {"method": 1.0}]
)
def test_a_failing_evaluator_costs_only_its_own_metrics(answer):
    class Faulty(Evaluator):
        name: ClassVar[str] = "faulty"

        def evaluate(self, trial):
            return answer

    evaluators = ["breakpoints", Faulty()]
    result = cnseg.benchmark(CLEAN, Jumps(), evaluator=evaluators, replicates=2, **ALONE)
    assert "evaluator 'faulty'" in score(result, "jumps", "failed")["note"]
    assert score(result, "jumps", "sensitivity_w0")["value"] == 1


def test_a_failing_suite_leaves_the_others(tmp_path):
    class Faulty(TumourSuite):
        name: ClassVar[str] = "faulty"

        def simulate(self, index, rng):
            raise KeyError(index)

    options = ALONE | {"report": True, "evaluator": "time", "output": tmp_path}
    result = cnseg.benchmark([Faulty(), CLEAN], Jumps(), replicates=2, **options)
    assert "suite 'faulty' failed" in score(result, "jumps", "failed")["note"]
    assert score(result, "jumps", "seconds")["suite"] == "tumour:chromosomes=4,noise=0.001"


def test_a_third_party_metric_can_rank():
    class Fewest(Evaluator):
        name: ClassVar[str] = "fewest"
        metrics: ClassVar = {"segments": Metric("Segments", "lower", "mean")}

        def evaluate(self, trial):
            return {"segments": len(trial.fits[0].segments)}

    methods = [Jumps(), Jumps(height=9)]
    result = cnseg.benchmark(CLEAN, methods, evaluator=Fewest(), replicates=3, **ALONE)
    assert list(result.leaderboard().iloc[0][["method", "segments"]]) == ["jumps:height=9", 4]


def test_a_first_call_is_not_timed(monkeypatch):
    calls = []

    class Compiling(Jumps):
        def segment(self, profile, context):
            calls.append(profile)
            return []

    monkeypatch.setattr(study_runner, "pack", lambda plan, classes: plan)  # so it runs here
    monkeypatch.setattr("cnseg.engine.shared_steps.perf_counter", lambda: 100.0 * bool(calls))
    result = cnseg.benchmark(CLEAN, Compiling(), replicates=1, **ALONE)
    assert (len(calls), score(result, "jumps", "seconds")["value"]) == (2, 0)
