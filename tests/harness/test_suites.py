import numpy as np
import pandas as pd
import pytest

import cnseg
from cnseg.engine.registry import installed
from cnseg.model.arrays import mad
from cnseg.plugin.evaluation import Suite

SELF_CONTAINED = ["association", "germline", "markov", "replicates", "resolution", "tumour", "wavy"]


def draws(suite, count):
    return cnseg.simulate(suite, replicates=count).replicates


def breakpoints(replicate):
    truth = replicate.true_segments[0]
    return len(truth.bounds) - len(truth.offsets)


def residuals(replicate):
    return replicate.samples[0].values - replicate.truths[0]


@pytest.mark.parametrize("suite", SELF_CONTAINED)
def test_files_read_back_as_what_was_drawn(suite, tmp_path):
    drawn = cnseg.simulate(suite, replicates=11 if suite == "germline" else 2, output=tmp_path)
    back = installed().build(
        Suite, "files", {"profiles": tmp_path / "profiles.tsv", "truth": tmp_path / "truth.tsv"}
    )
    truths = [truth for replicate in drawn.replicates for truth in replicate.truths]
    assert back.count(None) == len(truths)
    for index, (sample, truth) in enumerate(zip(drawn.cohort, truths, strict=True)):
        again = back.simulate(index, None)
        present = np.isfinite(again.samples[0].values)
        assert np.allclose(again.samples[0].values[present], sample.values, atol=1e-5)
        assert np.allclose(again.truths[0][present], truth, atol=1e-5)


def test_the_seed_alone_decides_a_replicate():
    first, more = cnseg.simulate("tumour", replicates=2), cnseg.simulate("tumour", replicates=3)
    assert first.profiles.equals(more.profiles.drop(columns="s2"))
    assert not first.profiles.equals(cnseg.simulate("tumour", replicates=2, seed=1).profiles)


def test_a_cohort_study_comes_with_its_classes(tmp_path):
    cnseg.simulate("association", output=tmp_path)
    phenotypes = pd.read_csv(tmp_path / "phenotypes.tsv", sep="\t")
    assert list(phenotypes["sample"]) == cnseg.read(tmp_path / "profiles.tsv").names
    assert (len(phenotypes), set(phenotypes["class"])) == (20, {0, 1})


def test_tumours_follow_the_design():
    replicates = draws("tumour", 200)
    assert np.mean([breakpoints(r) for r in replicates]) == pytest.approx(22, abs=1.5)
    noise = [residuals(r).std() for r in replicates]
    assert (min(noise), max(noise)) == pytest.approx((0.1, 0.2), abs=0.012)
    levels = np.unique([r.truths[0] for r in draws("tumour:purity=0.5", 20)])
    assert levels == pytest.approx(np.log2((np.arange(6) * 0.5 + 1) / 2))


def test_germline_visits_every_cell():
    replicates = draws("germline", 30)
    assert len({tuple(r.strata.values()) for r in replicates}) == 30
    truth = replicates[-1].true_segments[0]
    assert list(np.diff(truth.bounds)[1::2]) == [10, 20, 30, 40, 50]  # ln 20,000 is 9.9
    assert truth.levels[1] == pytest.approx(3 * 0.2)
    assert residuals(replicates[-1]).std() == pytest.approx(0.2 * np.sqrt(8 / 6), rel=0.03)


def test_resolution_and_markov():
    (short,) = draws("resolution:lengths=3", 1)
    assert (breakpoints(short), np.count_nonzero(short.truths[0])) == (40, 60)
    chain = "markov:probes=2000,transitions=0.8,0.2,0,0.05,0.9,0.05,0,0.2,0.8"
    states = np.sign(draws(chain, 1)[0].truths[0])
    assert np.mean(states == 0) == pytest.approx(2 / 3, abs=0.03)
    assert np.mean(states[1:][states[:-1] == 1] == 0) == pytest.approx(0.2, abs=0.02)


def noise_figures(samples, lags):
    """The mean autocorrelation at each lag, and the share beyond 4 MADs."""
    figures = []
    for values, chromosome in samples:
        z = (values - np.median(values)) / mad(values)
        tame = z.clip(-3, 3) - z.clip(-3, 3).mean()
        products = [(tame[k:] * tame[:-k])[chromosome[k:] == chromosome[:-k]] for k in lags]
        figures.append([*(p.mean() / tame.var() for p in products), np.mean(np.abs(z) > 4)])
    return np.mean(figures, axis=0)


@pytest.mark.parametrize(
    ("platform", "data", "within"), [("bac", "coriell", 0.03), ("snp", "trio", 0.012)]
)
def test_wavy_noise_is_like_that_of_real_arrays(shared, platform, data, within):
    table = pd.read_csv(shared / "data" / f"{data}.tsv.gz", sep="\t", dtype={"chromosome": str})
    values = table[table["chromosome"] != "X"].set_index(["chromosome", "position"])
    if data == "coriell":
        truth = pd.read_csv(shared / "data" / "coriell-truth.tsv.gz", sep="\t")
        values = values.where(truth.iloc[:, 2:].to_numpy() == 0)
    columns = [values[name].dropna() for name in values]
    real = [(column.to_numpy(), column.index.codes[0]) for column in columns]
    ours = [
        (residuals(r), r.samples[0].probes.chromosome_of(np.arange(len(r.truths[0]))))
        for r in draws(f"wavy:platform={platform}", 40)
    ]
    expected, found = (noise_figures(samples, (1, 2, 5, 10, 20, 50)) for samples in (real, ours))
    assert found[:-1] == pytest.approx(expected[:-1], abs=within)
    assert found[-1] == pytest.approx(expected[-1], rel=0.35)


@pytest.mark.parametrize("offset", [0, 0.3])
def test_a_refit_takes_on_the_cohort(tmp_path, offset):
    pytest.importorskip("cnseg_cbs")
    table = cnseg.simulate("resolution:lengths=12,noise=0.05,purity=0.5", replicates=4).profiles
    table.iloc[:, 2:] += offset  # arrays that were never centred
    table.to_csv(tmp_path / "profiles.tsv", sep="\t", index=False)
    spec = {"name": "tumour", "cohort": tmp_path / "profiles.tsv", "segmenter": "cbs"}
    replicates = draws(spec, 10)
    truths = [r.true_segments[0] for r in replicates]
    altered = np.concatenate([np.diff(t.bounds)[t.levels != 0] for t in truths])
    assert np.median(altered) == 12
    assert residuals(replicates[0]).std() == pytest.approx(0.05, abs=0.01)


def test_resampling_draws_from_the_pools(tmp_path):
    pools = {"(0,1)": [0.9, 1.1], "(1,1)": [2.0], "(1,2)": [3.0]}
    rows = [f"{region};{c}" for region, values in pools.items() for c in values]
    (tmp_path / "pools.csv").write_text("\n".join(["Region;C", *rows]))
    (replicate,) = draws({"name": "resampled", "pools": tmp_path / "pools.csv"}, 1)
    assert breakpoints(replicate) == 20
    assert np.unique(2 * 2 ** replicate.samples[0].values) == pytest.approx([0.9, 1.1, 2, 3])
    assert (replicate.truths[0][replicate.samples[0].values == 0] == 0).all()


@pytest.mark.parametrize(
    ("suite", "complaint"),
    [
        ("tumor", "Did you mean 'tumour'"),
        ("tumour:purity=0.7,0.3", "lower end comes first"),
        ("tumour:probes=99999999", "may have 20,000,000 probes"),
        ("tumour:probes=150000", "values that one table may have"),
        ("tumour:chromosomes=1,2", "sweep"),
        ("germline:probes=50", "do not fit"),
        ("markov:transitions=1,1,1,1,1,1,1,1,1", "add up to 1"),
        ("resampled", "'pools' is required"),
    ],
)
def test_bad_suites_are_refused(cli, tmp_path, suite, complaint):
    status, _, error = cli("simulate", suite, "-o", tmp_path / "out")
    assert (status, complaint in error) == (2, True), error
    assert not (tmp_path / "out").exists()


def test_labels_count_changes_of_level_between_probes(tmp_path):
    position = np.append(np.arange(1, 151), np.arange(1001, 1051)) * 10_000
    values = np.repeat([0, 1, 0], [50, 50, 100]) + np.random.default_rng(0).normal(0, 0.05, 200)
    pd.DataFrame({"chr": "chr1", "pos": position, "s": values, "t": 0}).to_csv(tmp_path / "p.csv")
    rows = [
        "505000,505000,1,1",
        "510000,990000,1,1",
        "1,1200000,0,1",
        "1,1200000,1,",
        "1100000,10500000,0,0",
    ]
    lines = ["sample,chromosome,start,end,least,most", *(f"s,1,{row}" for row in rows)]
    (tmp_path / "l.csv").write_text("\n".join(lines))
    suite = {"name": "labels", "profiles": tmp_path / "p.csv", "labels": tmp_path / "l.csv"}
    with pytest.raises(cnseg.CnsegError, match="true level"):
        cnseg.benchmark(suite, "fpop", evaluator="calls")
    scores = cnseg.benchmark(suite, "fpop", merge="cluster", call="baseline").replicates
    assert scores.query("method == 'fpop'")[
        ["wrong_labels", "too_few", "too_many"]
    ].to_numpy().tolist() == [[2, 1, 1]]


def test_a_karyotype_of_another_genome_is_refused(tmp_path):
    (tmp_path / "k.csv").write_text("sample,chromosome,end,major,minor,purity\nK,2L,900,2,1,0.5")
    with pytest.raises(cnseg.CnsegError, match=r"line 2.*none of the chromosomes 1 to 22"):
        cnseg.simulate({"name": "karyotypes", "table": tmp_path / "k.csv"})


@pytest.mark.parametrize("spelling", ["{}", "chr{}", "{}.0"])
def test_karyotypes_follow_a_table_and_put_the_median_copy_number_at_zero(tmp_path, spelling):
    rows = [f"K,{spelling.format(c)},999999999,2,2,0.5" for c in range(2, 23)]
    rows += ["K,1,100000000,2,0,0.5", "K,1,249000000,2,2,0.5"]
    (tmp_path / "k.csv").write_text("\n".join(["sample,chromosome,end,major,minor,purity", *rows]))
    suite = {"name": "karyotypes", "table": tmp_path / "k.csv", "subclones": 0}
    truth = cnseg.simulate(suite, replicates=1).truth
    lost = (truth.chromosome == "1") & (truth.position <= 100_000_000)
    assert truth.s0.to_numpy() == pytest.approx(np.where(lost, np.log2(4 / 6), 0))


def test_drawn_karyotypes_are_as_often_doubled_and_as_broken_as_real_ones():
    drawn = cnseg.simulate("karyotypes", replicates=200).replicates
    assert np.mean([r.strata["doubled"] == "yes" for r in drawn]) == pytest.approx(0.47, abs=0.1)
    assert 30 < np.median([len(r.true_segments[0].levels) - 22 for r in drawn]) < 50


def test_subclonal_shapes():
    continuous, stairs, faint = (
        r.true_segments[0].levels for r in cnseg.simulate("subclonal", replicates=3).replicates
    )
    assert len(set(continuous)) == len(continuous) > 80
    assert np.ptp(np.diff(stairs[:10])) < 1e-9 < abs(stairs[1] - stairs[0])
    assert 0.05 <= np.abs(faint).max() <= 0.1
