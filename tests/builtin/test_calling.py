"""The baseline, the default merger and the callers."""

from dataclasses import replace

import numpy as np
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
