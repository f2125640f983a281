import numpy as np
import pandas as pd
import pytest

import cnseg
from cnseg.cohort.agreement import concordance_of
from cnseg.plugin import Segmenter
from support import sample_of

REPLICATES = {"a1": "A", "a2": "A", "blank": "R"}


class Steps(Segmenter):
    """Cuts at every large step."""

    name = "steps"
    least: float = 0.3

    def segment(self, profile, context):
        return np.flatnonzero(np.abs(np.diff(profile.values)) > self.least) + 1


def array(name, *events):
    values = np.random.default_rng(len(name)).normal(0, 0.02, 300)
    for start, end, height in events:
        values[start:end] += height
    return sample_of(values, name=name)


@pytest.fixture(scope="module")
def cohort():
    return [
        array("a1", (10, 50, 1), (100, 102, 1), (200, 210, -0.5)),
        array("a2", (20, 50, 1), (200, 210, 0.5)),
        array("blank", (70, 71, 1)),
    ]


@pytest.fixture(scope="module")
def results(cohort):
    return [cnseg.segment(cohort, Steps(least=least), merge="none") for least in (0.3, 0.8)]


def test_the_measure_at_its_edges():
    none, some = np.zeros(4, np.int8), np.array([1, -2, 0, 0], np.int8)
    assert (concordance_of(some, some), concordance_of(some, none)) == (1, 0)
    assert np.isnan(concordance_of(none, none))


def test_methods_and_replicates_before_and_after_the_filter(results):
    found = cnseg.concordance({"fine": results[0], "coarse": results[1]}, REPLICATES, self_self="R")
    summary = found.summary.set_index(["method_a", "method_b"])[["before", "after"]]
    assert summary.loc["fine", "fine"].tolist() == pytest.approx(40 / np.sqrt([52 * 40, 50 * 40]))
    on_a1, on_a2 = np.sqrt([42 / 52, 40 / 50]), np.sqrt(30 / 40)
    assert summary.loc["fine", "coarse"].tolist() == pytest.approx((on_a1 + on_a2) / 2)
    assert found.pairs.query("method_b == 'fine'")["opposite"].tolist() == [10, 10]
    assert found.false_calls.to_numpy().tolist() == [["fine", 1, 0], ["coarse", 1, 0]]
    calls = found.calls.query("method == 'fine' and sample == 'a1'")
    assert calls[["probes", "kept"]].to_numpy().tolist() == [[40, True], [2, False], [10, True]]


def test_letter_case_does_not_part_an_individual(results):
    found = cnseg.concordance(results, REPLICATES | {"a2": "a"})
    assert found.pairs.equals(cnseg.concordance(results, REPLICATES).pairs)


def test_only_probes_that_both_measured_count():
    first, second = array("a1", (10, 50, 1)), array("a2", (10, 50, 1))
    second.values[20:40] = np.nan
    result = cnseg.segment([first, second], Steps(), merge="none")
    pair = cnseg.concordance(result, REPLICATES).pairs.iloc[0]
    assert pair[["probes", "called_a", "concordance"]].tolist() == [280, 20, 1]


def test_a_filtered_result_has_no_figure_before_the_filter(cohort, results):
    filtered = cnseg.segment(cohort, Steps(least=0.3), merge="none", filter=True)
    row = cnseg.concordance([results[0], filtered]).summary.iloc[0]
    assert (row["method_b"], row["after"]) == ("steps:least=0.3 (2)", 1)
    assert np.isnan(row["before"])


def test_faults_are_named(results):
    with pytest.raises(cnseg.CnsegError, match="nothing to compare"):
        cnseg.concordance(results[0])
    with pytest.raises(cnseg.CnsegError, match="Did you mean 'blank'"):
        cnseg.concordance(results, self_self="blnk")


def test_a_report_needs_no_calls(tmp_path):
    flat = cnseg.segment([array("a1"), array("a2")], Steps(), merge="none")
    cnseg.concordance([flat, flat], REPLICATES).save(tmp_path)
    assert "Between replicates" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_the_command_prints_and_writes(cli, results, tmp_path):
    folders = [tmp_path / "fine", tmp_path / "coarse"]
    for result, folder in zip(results, folders, strict=True):
        result.save(folder, report=False)
    status, output, _ = cli("concordance", *folders)
    assert status == 0
    assert "steps:least=0.8" in output

    (tmp_path / "sheet.csv").write_text("Sample,Individual\na1,A\na2,A\n")
    options = ("--replicates", tmp_path / "sheet.csv", "--self-self", "blank")
    assert cli("concordance", *folders, *options, "-o", tmp_path / "out")[0] == 0
    expected = cnseg.concordance(results, REPLICATES, self_self="blank").summary
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "out/summary.tsv", sep="\t"), expected)
    page = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert page.count("<img") == 5
    assert "before the filter, the median of" in page
