"""The baseline, the default merger and the callers."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import cnseg
from cnseg.model.samples import Probes
from cnseg.model.segments import call_names
from support import fit_of, sample_of, steps


def genome(levels, noise=0.1, shift=0.0):
    return [steps([level + shift], [100], noise, seed) for seed, level in enumerate(levels)]


def calls(levels, method, **options):
    fit = fit_of(method, *genome(levels, **options), merge="auto")
    return fit.probe_calls[50::100].tolist(), fit.baseline.level


@pytest.mark.parametrize("method", ["cbs", "joint"])
class TestDefaults:
    @pytest.mark.parametrize("shift", [0, 0.45, -0.3])
    def test_five_calls_whatever_the_shift(self, method, shift):
        found, baseline = calls([0] * 10 + [-2.5, -0.6, 0.4, 1.6], method, shift=shift)
        assert found == [0] * 10 + [-2, -1, 1, 2]
        assert baseline == pytest.approx(shift, abs=0.02)

    @pytest.mark.parametrize("lost", [9, 10, 11])
    @pytest.mark.parametrize("shift", [0, 0.25, 0.5], ids=["true", "between", "on the loss"])
    def test_half_a_genome_lost(self, method, lost, shift):
        found, _ = calls([-0.5] * lost + [0] * (20 - lost), method, shift=shift)
        assert found == [-1] * lost + [0] * (20 - lost)

    def test_a_common_gain_is_not_the_baseline(self, method):
        found, _ = calls([-0.5] * 4 + [0] * 7 + [0.35] * 9, method)
        assert found == [-1] * 4 + [0] * 7 + [1] * 9

    def test_nothing_is_called_in_a_quiet_genome(self, method):
        assert not fit_of(method, *genome([0] * 20), merge="auto").calls.any()

    @pytest.mark.parametrize(
        ("data", "most"),
        [("coriell", {"cbs": 15, "joint": 8}), ("simulated/tumour", {"cbs": 2500, "joint": 1500})],
    )
    def test_miscalled_probes(self, method, shared, data, most):
        cohort, truths = (cnseg.read(shared / f"data/{data}{end}.tsv.gz") for end in ("", "-truth"))
        wrong = 0
        for sample, truth, fit in zip(
            cohort, truths, cnseg.segment(cohort, method).fits, strict=True
        ):
            expected = np.sign(truth.values[np.isfinite(sample.values)])
            wrong += np.count_nonzero(np.sign(fit.probe_calls) != expected)
        assert wrong <= most[method]


def test_the_merger_shares_levels_and_keeps_a_narrow_amplification():
    chromosomes = [*genome([0] * 8 + [0.4] * 3), steps([0, 3, 0], [50, 4, 50])]
    fit = fit_of("cbs", *chromosomes, merge="cluster")
    np.testing.assert_allclose(np.unique(fit.segments.levels), [0, 0.4, 3], atol=0.1)
    assert "amplification" in call_names(fit.calls)


def test_clustering_equals_joining_the_nearest_pair_each_time():
    from cnseg.builtin.cluster_kernel import cluster_levels

    rng = np.random.default_rng(0)
    levels, precisions = np.sort(rng.normal(0, 0.5, 80)), rng.uniform(20, 3000, 80)
    clusters = [[i] for i in range(80)]

    def mean(cluster):
        return np.average(levels[cluster], weights=precisions[cluster])

    def distance(k):
        a, b = clusters[k : k + 2]
        return (mean(a) - mean(b)) ** 2 / (0.01 + 1 / precisions[a].sum() + 1 / precisions[b].sum())

    while distance(k := min(range(len(clusters) - 1), key=distance)) < 1:
        clusters[k] += clusters.pop(k + 1)
    expected = [mean(cluster) for cluster in clusters for _ in cluster]
    assert 3 < len(clusters) < 40
    np.testing.assert_allclose(cluster_levels(levels.copy(), precisions.copy(), 0.1), expected)


def test_the_level_rule_calls_every_level_but_the_nearest_to_zero():
    fit = fit_of("fpop", *genome([0.02, 0.1, -0.06], noise=0.01), call="level")
    assert fit.calls.tolist() == [0, 1, -1]


def test_the_threshold_rule_on_segments_and_on_probes():
    chromosomes = genome([0, 0.2, -0.5])
    assert fit_of("fpop", *chromosomes, call="threshold").calls.tolist() == [0, 0, -1]
    assert fit_of("fpop", *chromosomes, call="threshold:mads=1.5").calls.tolist() == [0, 1, -1]
    by_probe = fit_of("fpop", *chromosomes, call="threshold:on=probes")
    values = np.concatenate(chromosomes)
    assert np.abs(values[by_probe.probe_calls != 0]).min() > 0.25
    assert np.abs(values[by_probe.probe_calls == 0]).max() < 0.35


def human(names, levels, long_23=True):
    """A genome whose chromosome 23 is three times as long as the others, or no longer."""
    sample = sample_of(*genome(levels))
    start = sample.probes.start.copy()
    start[2200:2300] *= 3 if long_23 else 1
    return replace(sample, probes=Probes(tuple(names), sample.probes.offsets, start, start))


@pytest.mark.parametrize(
    ("spelling", "long_23", "called"),
    [("{}", True, False), ("NC_0000{:02}.11", True, False), ("{}", False, True)],
    ids=["PLINK", "RefSeq", "another species"],
)
def test_a_numbered_x_is_known_for_what_it_is(spelling, long_23, called):
    sample = human(map(spelling.format, range(1, 27)), [0] * 22 + [-0.6, 0.9, 0, 0], long_23)
    assert cnseg.segment([sample]).fits[0].calls.any() == called


def test_a_second_x_in_a_male_is_a_gain():
    sample = human([*map(str, range(1, 23)), "X"], [0] * 23)
    fit = cnseg.segment([sample], sex="male", reference_sex="female").fits[0]
    assert call_names(fit.calls)[-1] == "gain"


def called(fit):
    """By chromosome, the commonest call, where that is not neutral."""
    parts = np.split(fit.probe_calls, fit.profile.offsets[1:-1])
    calls = [int(np.median(part)) for part in parts]
    return {
        name: call for name, call in zip(fit.profile.probes.chromosomes, calls, strict=True) if call
    }


def named(levels, noise=0.1, **options):
    sample = sample_of(*genome(levels.values(), noise))
    sample = replace(sample, probes=replace(sample.probes, chromosomes=tuple(levels)))
    return cnseg.segment([sample], **options).fits[0]


FLAT = dict.fromkeys(map(str, range(1, 23)), 0.0)
TUMOUR = FLAT | dict.fromkeys(("5", "13", "17"), -0.4)
ROMAN = ["I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI"]


@pytest.mark.parametrize(
    ("levels", "options", "calls", "sex"),
    [
        (TUMOUR | {"X": -0.4}, {}, {"5": -1, "13": -1, "17": -1, "X": -1}, "unknown"),
        (TUMOUR | {"X": -0.9}, {}, {"5": -1, "13": -1, "17": -1}, "male"),
        (TUMOUR | {"X": -0.4, "Y": 1.5}, {}, {"5": -1, "13": -1, "17": -1}, "male"),
        (FLAT | {"X": -1, "Y": -6}, {"reference_sex": "female"}, {"X": -1}, "female"),
        (FLAT | {"M": 5}, {}, {}, "unknown"),
        (dict.fromkeys(ROMAN, 0) | {"X": 0.6}, {}, {"X": 1}, "unknown"),
        (dict.fromkeys(ROMAN[:5], 0) | {"X": -0.9}, {}, {}, "male"),
    ],
    ids=["a lost X", "a deeper X", "a Y", "45,X", "mitochondrion", "yeast", "worm"],
)
def test_x_is_weighed_against_the_samples_losses_and_its_y(levels, options, calls, sex):
    fit = named(levels, **options)
    assert (called(fit), fit.baseline.sex) == (calls, sex)


@pytest.mark.parametrize(("losses", "x_call"), [(1, 0), (3, -1)])
def test_several_short_losses_at_the_level_of_x_show_that_it_is_lost(losses, x_call):
    partly_lost = [steps([-0.45, 0], [25, 75], seed=seed) for seed in range(losses)]
    sample = sample_of(*partly_lost, *genome([0] * (22 - losses) + [-0.45]))
    sample = replace(sample, probes=replace(sample.probes, chromosomes=(*FLAT, "X")))
    assert cnseg.segment([sample]).fits[0].calls[-1] == x_call


def test_roman_numerals_sort_as_numbers():
    table = pd.DataFrame({"chr": sorted(f"chr{name}" for name in ROMAN), "pos": 1, "s": 0.1})
    assert cnseg.read(table)[0].probes.chromosomes == tuple(f"chr{name}" for name in ROMAN)


def test_a_faint_trisomy_is_called_only_where_the_other_chromosomes_are_quiet():
    assert called(named(FLAT | {"21": 0.08}, noise=0.04)) == {"21": 1}
    uneven = dict(zip(FLAT, np.tile([-0.03, 0, 0.03], 8), strict=False))
    assert called(named(uneven | {"21": 0.08}, noise=0.04)) == {}


@pytest.mark.parametrize("shift", [0.05, -0.4, 3])
def test_a_constant_changes_no_call(shift):
    cohort = cnseg.simulate("karyotypes:probes=2000", replicates=12).cohort
    moved = [replace(sample, values=sample.values + shift) for sample in cohort]
    for fit, other in zip(cnseg.segment(cohort).fits, cnseg.segment(moved).fits, strict=True):
        np.testing.assert_array_equal(fit.probe_calls, other.probe_calls)


def test_a_triploid_genome_is_read_from_its_middle():
    fit = fit_of("joint", *genome([-0.35] * 9 + [0.1] * 4 + [0.4] * 8))
    assert fit.baseline.level == pytest.approx(0.1, abs=0.02)


def test_a_close_baseline_is_told_with_the_other_reading(cli, tmp_path):
    levels = np.repeat([0, 0.25] * 10, 100)
    table = {
        "chr": np.arange(2000) // 100 + 1,
        "pos": np.arange(2000),
        "<s>": steps(levels, 1, 0.05),
    }
    pd.DataFrame(table).to_csv(tmp_path / "t.csv", index=False)
    output = cli("segment", tmp_path / "t.csv", "-o", tmp_path / "out")[1]
    (row,) = cnseg.open_result(tmp_path / "out").qc.itertuples()
    assert 0.5 <= row.baseline_probability < 0.8
    assert sorted((row.baseline, row.other_centre)) == pytest.approx([0, 0.25], abs=0.01)
    assert f"--centre {row.other_centre:z.2f}" in output
    assert "&lt;s&gt;&#39; is a close call" in (tmp_path / "out/report.html").read_text("utf-8")


@pytest.mark.parametrize("method", ["joint", "cbs"])
def test_a_row_agrees_with_itself(method):
    cohort = cnseg.simulate("karyotypes:probes=3000", replicates=10).cohort
    rows = cnseg.segment(cohort, method).segments
    assert ((rows.call == "amplification") == (rows.centred >= 0.9))[rows.call != "neutral"].all()
    assert rows.query("call == 'neutral' and probes > 3").centred.abs().max() < 0.5
    rows = cnseg.segment(cohort, method, purity=0.6, ploidy=2).segments
    by_copies = rows.copy_number.clip(upper=3).map(
        dict(enumerate(["deletion", "loss", "neutral", "gain"]))
    )
    assert rows.call.replace("amplification", "gain").tolist() == by_copies.tolist()


def test_one_stray_probe_does_not_make_a_lost_arm_neutral():
    lost = steps([-0.3], [14], 0.05)
    lost[7] = 3.5
    assert fit_of("joint", *genome([0] * 9 + [-0.3], 0.05), lost).probe_calls[-3] == -1


@pytest.mark.parametrize("method", ["joint", "cbs"])
def test_rounded_values_have_noise_and_no_calls(method):
    found = cnseg.segment([sample_of(*steps([0], [10_000], 0.03).round(1).reshape(20, -1))], method)
    assert found.qc.dlrs[0] == pytest.approx(0.031, abs=0.003)
    assert set(found.segments.call) == {"neutral"}


@pytest.mark.parametrize("power", [0, 0.5, 1])
def test_weights_are_trusted_as_far_as_the_noise_follows_them(power):
    weights = np.random.default_rng(1).lognormal(0, 1.5, 10_000)
    fit = fit_of("joint", steps([0], [10_000]) / np.sqrt(weights**power), weights=weights)
    learned = np.polyfit(np.log(weights), np.log(fit.profile.kernel_weights), 1)[0]
    assert learned == pytest.approx(power, abs=0.08)
    assert len(fit.segments) == 1


@pytest.mark.parametrize(
    ("depth", "weight", "bins", "deleted"),
    [(200, 0.9, 8, True), (200, 0.2, 8, False), (1, 0.9, 8, False), (200, 0.9, 1, False)],
)
def test_bins_without_reads_are_deleted_where_reads_were_expected(
    tmp_path, depth, weight, bins, deleted
):
    start = 2000 * np.arange(400)
    table = pd.DataFrame({"chromosome": "9", "start": start, "end": start + 200, "gene": "G"})
    table = table.assign(depth=float(depth), log2=steps([0], [400]), weight=0.9)
    table.loc[100 : 99 + bins, ["depth", "log2", "weight"]] = 0, -27.5, weight
    table.to_csv(tmp_path / "s.cnr", sep="\t", index=False)
    (fit,) = cnseg.segment(cnseg.read(tmp_path / "s.cnr")).fits
    assert (np.count_nonzero(fit.probe_calls == -2), fit.masked) == (
        (bins, 0) if deleted else (0, bins)
    )


def test_qdnaseqs_code_for_no_reads_is_a_deletion():
    table = pd.DataFrame({"chr": 1, "pos": range(300), "s": steps([0, -1022, 0], [99, 6, 195])})
    assert cnseg.segment(cnseg.read(table)).segments.call.tolist() == [
        "neutral",
        "deletion",
        "neutral",
    ]
