import json
import pickle
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import cnseg
from cnseg.cohort import adjust, regional, ttest
from cnseg.cohort.rank_sum import rank_sum_p
from cnseg.engine.registry import installed
from cnseg.engine.workers import Workers
from cnseg.plugin import Segmenter
from cohort_support import cohort_of, two_classes, write_study
from support import fit_of, sample_of

MODES = ("probes", "segments", "statistic")


def scipy_t(values, cases):
    """NaN where a group has fewer than two values."""
    statistics = []
    for column in values.T:
        a, b = (column[group & ~np.isnan(column)] for group in (cases, ~cases))
        enough = min(len(a), len(b)) > 1
        summaries = [x for v in (a, b) for x in (v.mean(), v.std(ddof=1), len(v))] if enough else []
        statistics.append(stats.ttest_ind_from_stats(*summaries)[0] if enough else np.nan)
    return np.array(statistics)


def test_statistics_equal_scipys_whatever_the_offset():
    values, cases, classes = two_classes(probes=1200)
    values += 1000
    found = cnseg.associate(cohort_of(values), classes, on="probes").probes["statistic"]
    np.testing.assert_allclose(found, stats.ttest_ind(values[cases], values[~cases])[0], atol=1e-9)


def test_missing_values_are_left_out_probe_by_probe():
    values, cases, classes = two_classes(samples=10, missing=0.4)
    found = cnseg.associate(cohort_of(values + 3), classes, on="probes").probes
    expected = scipy_t(values, cases)
    assert 0 < np.isnan(expected).sum() < len(expected)
    np.testing.assert_allclose(found["statistic"], expected, atol=1e-9)
    assert (found["p_adjusted"][np.isnan(expected)] == 1).all()


@pytest.mark.parametrize("missing", [0, 0.25])
def test_null_maxima_are_those_of_each_permutations_statistics(missing):
    values, cases, _ = two_classes(probes=700, missing=missing)
    values[:, 100:150] = values[:, [100]]
    labellings = ttest.shuffles(cases, 600, np.random.default_rng(1))
    exact = np.nanmax(np.abs(ttest.t_statistics(values, labellings)), axis=1)
    found = ttest.largest_statistics(values, labellings)
    assert (found >= exact).all()
    np.testing.assert_allclose(found, exact, rtol=5e-3)


def test_p_values_agree_with_a_test_of_every_labelling():
    values, cases, classes = two_classes(samples=10, probes=60, shift=0.35)
    every = [np.isin(range(10), chosen) for chosen in combinations(range(10), 5)]
    maxima = np.array([np.abs(stats.ttest_ind(values[c], values[~c])[0]).max() for c in every])
    exact = (maxima[:, None] >= np.abs(scipy_t(values, cases)) - 1e-9).mean(axis=0)
    found = cnseg.associate(cohort_of(values), classes, on="probes", permutations=40_000).p_adjusted
    np.testing.assert_allclose(found, exact, atol=0.01)
    assert found.min() == pytest.approx(exact.min(), rel=0.25)  # ties count against the top probe


def test_the_segmented_statistic_is_segmented_again_in_every_permutation():
    values, cases, classes = two_classes(shift=0.12)

    def segmented(labelling):
        t = stats.ttest_ind(values[labelling], values[~labelling])[0]
        return fit_of("sara", *np.split(t, 2)).fitted

    labellings = ttest.shuffles(cases, 50, np.random.default_rng(0))
    null, observed = np.abs([segmented(row) for row in labellings]), segmented(cases)
    options = {"on": "statistic", "method": "sara", "permutations": 50}
    found = cnseg.associate(cohort_of(values), classes, **options)
    np.testing.assert_allclose(found.statistics, observed)
    as_large = (null.max(axis=1)[:, None] >= np.abs(observed)).sum(axis=0)
    np.testing.assert_allclose(found.p_adjusted, (1 + as_large) / 51)

    pooled = np.append(null, np.abs(observed))
    expected = stats.false_discovery_control((pooled[:, None] >= np.abs(observed)).mean(axis=0))
    found = cnseg.associate(cohort_of(values), classes, adjust="fdr", **options)
    np.testing.assert_allclose(found.p_adjusted, expected)


@pytest.mark.parametrize("method", ["cbs", "hmm"])
def test_segments_are_tested_smoothed_and_unmerged(method):
    values, cases, classes = two_classes()
    fits = cnseg.segment(cohort_of(values), method, merge="none").fits
    found = cnseg.associate(
        cohort_of(values), classes, on="segments", method=method, merge="mergelevels"
    )
    expected = scipy_t(np.array([fit.smoothed for fit in fits]), cases)
    np.testing.assert_allclose(found.statistics, expected, atol=1e-8)


@pytest.mark.parametrize("on", MODES)
def test_with_no_difference_few_studies_find_one(on):
    options = {"on": on, "method": "sara", "merge": "none", "permutations": 19, "jobs": 1}
    false = 0
    for seed in range(100):
        values, _, classes = two_classes(samples=10, probes=50, shift=0, missing=0.03, seed=seed)
        values[np.random.default_rng(seed).random(10) < 0.5, 10:25] += 0.5
        found = cnseg.associate(cohort_of(values, 1), classes, seed=seed, **options)
        false += found.significant.any()
    assert false <= stats.binom.ppf(0.99, 100, 0.05)


@pytest.mark.parametrize("on", MODES)
def test_the_planted_region_is_found_with_its_direction(on):
    values, _, classes = two_classes()
    options = {"on": on, "method": "cbs", "permutations": 100}
    for contrast, direction in ((None, "higher"), ((0, 1), "lower")):
        regions = cnseg.associate(cohort_of(values), classes, contrast=contrast, **options).regions
        where = ["chromosome", "start", "end", "probes", "direction"]
        assert regions[where].to_numpy().tolist() == [["1", 21_000, 40_000, 20, direction]]


@pytest.mark.parametrize("method", installed().usual(Segmenter))
def test_any_segmenter_can_segment_the_statistic(method):
    values, cases, classes = two_classes(probes=400, missing=0.02)
    values[:, 300] = cases  # an infinite t
    found = cnseg.associate(
        cohort_of(values), classes, on="statistic", method=method, permutations=20
    )
    assert np.isfinite(found.statistics).all()
    assert np.median(found.statistics[20:40]) > 4 > np.abs(found.statistics[60:280]).max()


@pytest.mark.parametrize("on", MODES)
def test_probes_without_variance_are_no_hit(on):
    values, _, classes = two_classes(shift=0)
    values[:, 60:] = 0.1
    found = cnseg.associate(cohort_of(values), classes, on=on, method="cbs", permutations=50)
    assert np.isnan(found.statistics[60:]).all()
    assert (found.p_adjusted[60:] == 1).all()
    with pytest.raises(cnseg.CnsegError, match="no probe can be tested"):
        cnseg.associate(cohort_of(values[:, 60:]), classes, on=on, method="cbs")


def test_gfwer_adds_the_next_k_probes_but_splits_no_tie():
    statistics = np.array([9, -8, 3, 3, np.nan, 1.0])
    p_values = np.array([0.01, 0.02, 0.5, 0.5, 1, 0.9])
    assert adjust.augmented(statistics, p_values, 0).tolist() == p_values.tolist()
    assert adjust.augmented(statistics, p_values, 1).tolist() == [0, 0.01, 0.5, 0.5, 1, 0.5]
    assert adjust.augmented(statistics, p_values, 2).tolist() == [0, 0, 0.02, 0.02, 1, 0.5]


def test_fdr_is_benjamini_hochberg_on_students_p():
    values, cases, classes = two_classes(shift=0.2, missing=0.05)
    found = cnseg.associate(cohort_of(values), classes, on="probes", adjust="fdr")
    p_values = stats.ttest_ind(values[cases], values[~cases], nan_policy="omit").pvalue
    np.testing.assert_allclose(found.p_adjusted, stats.false_discovery_control(p_values))


def test_samples_on_other_probes_are_matched_by_position():
    values, _, classes = two_classes(missing=0.1)
    values[0, :60] = np.nan
    whole, parts = cohort_of(values), []
    for sample in whole:
        kept = ~np.isnan(sample.values)
        parts.append(replace(sample, probes=sample.probes.select(kept), values=sample.values[kept]))
    parts[3] = replace(parts[3], probes=replace(parts[3].probes, chromosomes=("chr1", "chr2")))
    for on in MODES:
        options = {"on": on, "method": "cbs", "permutations": 30}
        expected = cnseg.associate(whole, classes, jobs=1, **options)
        found = cnseg.associate(parts[::-1], classes, jobs=3, **options)
        pd.testing.assert_frame_equal(found.probes, expected.probes)
        pd.testing.assert_frame_equal(found.frequencies, expected.frequencies)


def test_samples_with_no_probe_in_common_are_refused():
    values, _, classes = two_classes(samples=30)
    apart = [
        replace(s, probes=replace(s.probes, start=s.probes.start + i))
        for i, s in enumerate(cohort_of(values))
    ]
    with pytest.raises(cnseg.CnsegError, match="share too few probes"):
        cnseg.associate(apart, classes, on="probes")


def test_no_region_bridges_a_centromere():
    values, _, classes = two_classes()
    probes = cohort_of(values)[0].probes
    start = probes.start + 10_000_000 * (np.arange(120) >= 30)
    cohort = [replace(s, probes=replace(probes, start=start, end=start)) for s in cohort_of(values)]
    for on in MODES:
        found = cnseg.associate(cohort, classes, on=on, method="cbs", permutations=50)
        assert found.regions["probes"].tolist() == [10, 10]


@pytest.mark.parametrize("sizes", [(2, 2), (3, 40), (8, 8), (9, 12), (30, 7)])
@pytest.mark.parametrize("digits", [0, 6])
def test_the_rank_sum_test_is_scipys(sizes, digits):
    cases = np.repeat([True, False], sizes)
    values = np.random.default_rng(1).normal(cases, 1).round(digits)
    expected = stats.mannwhitneyu(values[cases], values[~cases]).pvalue
    assert rank_sum_p(values, cases) == pytest.approx(expected)


def test_the_page_leaves_out_the_level_rule(tmp_path):
    values, _, classes = two_classes(shift=1)
    cnseg.associate(cohort_of(values), classes).save(tmp_path)
    assert "altered_level" in (tmp_path / "instability.tsv").read_text()
    assert "level rule" not in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_instability_and_frequencies_compare_the_groups():
    values, cases, classes = two_classes(shift=1)
    values[1, 30] = np.nan
    found = cnseg.associate(cohort_of(values), classes, method="cbs", merge="mergelevels")
    compared = found.instability.set_index("measure")
    assert compared.loc["breakpoints_merged"].tolist()[:2] == [2, 0]
    assert compared.loc["altered_level", "case_median"] == pytest.approx(20 / 120)
    assert compared.loc["altered_threshold", "case_median"] == pytest.approx(20 / 120, abs=0.03)
    counts = found.samples["breakpoints"]
    expected = stats.mannwhitneyu(counts[cases], counts[~cases]).pvalue
    assert compared.loc["breakpoints", "p_value"] == pytest.approx(expected)
    assert expected < 0.01
    assert found.frequencies.iloc[30, 3:].tolist() == [1, 0, 0, 0, "1", "0"]


def test_unmerged_levels_are_not_put_to_the_level_rule():
    values, _, classes = two_classes()
    for merge in ("none", "auto"):
        result = cnseg.segment(cohort_of(values), "cbs", merge=merge)
        for source in (cohort_of(values), result):
            found = cnseg.associate(source, classes, method="cbs", merge=merge)
            assert ("altered_level" in found.samples) == (merge == "auto")


def test_samples_that_the_sample_sheet_lacks_are_named(tmp_path, caplog):
    values, _, classes = two_classes()
    rows = [f"{name},female" for name in classes if name != "s03"]
    (tmp_path / "sheet.csv").write_text("\n".join(["sample,sex", *rows]))
    cnseg.associate(cohort_of(values), classes, method="cbs", sample_sheet=tmp_path / "sheet.csv")
    assert caplog.messages == ["the sample sheet does not list 1 of the samples, such as 's03'"]


def test_a_result_is_used_as_it_stands():
    values, _, classes = two_classes(missing=0.05)
    result = cnseg.segment(cohort_of(values), "cbs", merge="none")
    for on in MODES:
        expected = cnseg.associate(cohort_of(values), classes, on=on, method="cbs", permutations=20)
        found = cnseg.associate(result, classes, on=on, permutations=20)
        pd.testing.assert_frame_equal(found.probes, expected.probes)
    with pytest.raises(cnseg.CnsegError, match="already segmented, with method 'cbs'"):
        cnseg.associate(result, classes, method="hmm")


def test_tasks_can_be_sent_to_a_cluster(monkeypatch):
    def through_pickle(self, task, items):
        return (pickle.loads(pickle.dumps(task))(pickle.loads(pickle.dumps(i))) for i in items)

    values, _, classes = two_classes()
    options = {"on": "statistic", "method": "cbs", "permutations": 20}
    expected = cnseg.associate(cohort_of(values), classes, **options)
    tables = expected.probes, expected.samples
    monkeypatch.setattr(Workers, "map", through_pickle)
    found = cnseg.associate(cohort_of(values), classes, **options)
    assert found.probes.equals(tables[0])
    assert found.samples.equals(tables[1])


def test_a_permutation_that_tests_nothing_has_no_segments():
    segmenter = regional.StatisticSegmenter(sample_of([0, 0]).probes, None)
    maxima, _ = regional.null_distribution(np.ones(2), segmenter(np.full((1, 2), np.nan)))
    assert maxima.tolist() == [0]


def test_the_command_writes_tables_and_a_report(cli, tmp_path):
    values, _, classes = two_classes()
    classes = {name: ("<b>x</b>", "$y$")[case] for name, case in list(classes.items())[1:]}
    study = write_study(tmp_path, values, classes)
    status, output, _ = cli(
        "associate", *study, "--method", "cbs", "--on", "segments", "-o", tmp_path / "out"
    )
    assert status == 0
    assert "1 left out" in output
    probes = pd.read_csv(tmp_path / "out/probes.tsv", sep="\t")
    assert list(probes)[:6] == [
        "chromosome",
        "start",
        "end",
        "statistic",
        "p_adjusted",
        "higher_in",
    ]
    assert np.flatnonzero(probes["p_adjusted"] < 0.05).tolist() == list(range(20, 40))
    assert (tmp_path / "out/left_out.tsv").read_text().splitlines()[1] == "s00\tno phenotype"
    page = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert "<b>x" not in page
    assert "&lt;b&gt;x" in page
    assert "held to 0.05 where the groups differ nowhere" in page
    assert str(study[2]) in json.loads((tmp_path / "out/run.json").read_text())["inputs"]

    segmenting = ("--method", "cbs", "--merge", "none", "--no-report")
    assert cli("segment", study[0], *segmenting, "-o", tmp_path / "segmented")[0] == 0
    again = ("--on", "segments", "--no-report", "-o", tmp_path / "again")
    assert cli("associate", tmp_path / "segmented", *study[1:], *again)[0] == 0
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "again/probes.tsv", sep="\t"), probes)


def test_too_few_permutations_are_refused(cli, tmp_path):
    values, _, classes = two_classes()
    study = write_study(tmp_path, values, classes)
    status, _, error = cli("associate", *study, "--permutations", 10, "-o", tmp_path / "out")
    assert status == 2
    assert "10 permutations cannot give a p-value as small as 0.05" in error


def test_horlings_tumours_give_the_known_regions(shared):
    cohort = cnseg.read(shared / "data/horlings.tsv.gz")
    phenotypes = shared / "data/horlings-phenotypes.tsv"
    options = {"method": "cbs", "merge": "none", "permutations": 10_000}
    for on, fewest, most in (("probes", 12, 18), ("segments", 50, 75)):
        tp53 = cnseg.associate(cohort, phenotypes, "TP53_mut", on=on, **options)
        assert fewest <= tp53.significant.sum() <= most
        assert set(tp53.regions.query("p_adjusted < 0.03")["chromosome"]) == {"3", "4", "6", "15"}
    top = cnseg.associate(cohort, phenotypes, "HER2").regions.iloc[0]
    assert top[["chromosome", "direction", "peak"]].tolist() == ["17", "higher", 37_812_853]


@pytest.mark.parametrize(
    ("case", "control"),
    [
        *(
            ("cases", "controls"),
            ("case", "ctrl"),
            ("affected", "unaffected"),
            ("Disease", "Healthy"),
        ),
        *(("mutated", "unmutated"), ("responder", "non-responder"), ("TP53_mut", "TP53_wt")),
        *(("ER+", "ER-"), ("amplified", "not amplified"), ("high", "low"), ("low dose", "placebo")),
        *(("positive", "negative"), ("yes", "no"), ("cancer", "normal"), ("fused", "unfused")),
        *(("TP53mut", "TP53wt"), ("ER-", "normal"), ("disease", "disease-free"), ("MSI", "MSS")),
        *(("abnormal", "normal"), ("unhealthy", "healthy"), ("case", "HealthyControl")),
    ],
)
def test_the_usual_controls_are_known_and_the_tables_name_the_class(case, control):
    values = np.random.default_rng(0).normal(0, 0.1, (12, 60))
    values[:6, 20:40] += 1
    cohort = cohort_of(values)
    classes = {sample.name: case if i < 6 else control for i, sample in enumerate(cohort)}
    found = cnseg.associate(cohort, classes, permutations=200)
    assert found.regions.iloc[0][["direction", "higher_in"]].tolist() == ["higher", case]
    flipped = cnseg.associate(cohort, classes, permutations=200, contrast=(control, case))
    assert flipped.regions.higher_in[0] == case
    assert flipped.probes.higher_in.equals(found.probes.higher_in)


def test_regions_of_a_result_end_where_its_cytobands_split_it(tmp_path):
    values = np.random.default_rng(0).normal(0, 0.1, (12, 60))
    values[:6, 5:25] += 1
    values[0, 13:18] = np.nan
    cohort, bands = cohort_of(values), tmp_path / "bands.txt"
    cut = cohort[0].probes.start[15] - 1
    bands.write_text(f"1\t0\t{cut}\tp1\n1\t{cut}\t99999999\tq1\n")
    classes = {sample.name: i < 6 for i, sample in enumerate(cohort)}
    direct = cnseg.associate(cohort, classes, cytobands=bands).regions
    cnseg.segment(cohort, "fpop", cytobands=bands).save(tmp_path / "r", report=False)
    bands.unlink()
    stored = cnseg.associate(cnseg.open_result(tmp_path / "r"), classes).regions
    assert stored.probes.tolist() == direct.probes.tolist() == [10, 10]
