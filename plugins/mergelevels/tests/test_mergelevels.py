import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ansari, mannwhitneyu

import cnseg
from cnseg.engine.masking import to_profile
from cnseg.engine.registry import installed
from cnseg.plugin import CnsegError, Merger, Segmentation
from cnseg.plugin.validation import checked_segments
from cnseg_mergelevels import MergeLevels
from cnseg_mergelevels.ranks import ansari_p, merge_sorted, wilcoxon_p
from support import read_segments, sample_of, steps


def plain_wilcoxon(first, second):
    m, n = sorted((len(first), len(second)))
    exact = (n < 50 or (m <= 10 and m + n <= 100)) and len({*first, *second}) == m + n
    return mannwhitneyu(first, second, method="exact" if exact else "asymptotic").pvalue


def plain_merge(values, fitted, threshold):
    fitted = fitted.copy()
    while True:
        levels = np.unique(fitted)
        distances = np.diff(2 * 2**levels)
        for i in distances.argsort(kind="stable"):
            low, high = fitted == levels[i], fitted == levels[i + 1]
            if distances[i] <= 2 * 2**threshold - 2 or (
                min(low.sum(), high.sum()) > 3 and plain_wilcoxon(values[low], values[high]) > 1e-4
            ):
                fitted[low | high] = np.median(values[low | high])
                break
        else:
            return fitted


def plain_mergelevels(values, fitted):
    def rejected(threshold):
        merged = plain_merge(values, fitted, threshold)
        return ansari(values - merged, values - fitted).pvalue < 0.05

    first = next((t for t in range(50, 500, 40) if rejected(t / 1000)), None)
    if first is None:
        return plain_merge(values, fitted, 0.5)
    chosen = next((t for t in range(first, 50, -2) if not rejected(t / 1000)), 50)
    return plain_merge(values, fitted, chosen / 1000)


def merged(values, sizes, **parameters):
    """Each probe's level, before and after."""
    profile = to_profile(sample_of(values))
    segments = checked_segments(np.cumsum(sizes)[:-1], profile)
    levels = MergeLevels(**parameters).merge(profile, segments)
    return segments.per_probe(segments.levels), segments.per_probe(levels)


@given(st.lists(st.integers(-5, 5)), st.lists(st.integers(-5, 5)))
def test_merge_sorted(first, second):
    both = merge_sorted(np.sort(np.array(first, float)), np.sort(np.array(second, float)))
    assert both.tolist() == sorted(first + second)


@pytest.mark.parametrize("digits", [1, 12])
@pytest.mark.parametrize("shift", [0, 1, 3])
@pytest.mark.parametrize(("m", "n"), [(4, 4), (7, 90), (49, 49), (11, 50), (300, 200)])
def test_rank_tests_equal_scipys(m, n, shift, digits):
    rng = np.random.default_rng(m)
    first, second, wider = (
        np.sort(rng.normal(*shape).round(digits))
        for shape in ((0, 1, m), (shift, 1, n), (0, 1 + shift / 10, n + 60))
    )
    assert wilcoxon_p(first, second) == pytest.approx(plain_wilcoxon(first, second), rel=1e-6)
    plain = np.sort(rng.normal(0, 1, n + 60).round(digits))
    assert ansari_p(wider, plain) == pytest.approx(ansari(wider, plain).pvalue, rel=1e-6)


@pytest.mark.parametrize("seed", range(12))
def test_equals_a_plain_mergelevels(seed):
    rng = np.random.default_rng(seed)
    sizes = rng.integers(1, 60, 14)
    values = steps(rng.normal(0, 0.3, 14), sizes, noise=rng.uniform(0.05, 0.3), seed=seed)
    values = values.round(1 if seed % 3 == 0 else 6)  # rounding makes medians coincide
    before, after = merged(values, sizes)
    np.testing.assert_array_equal(after, plain_mergelevels(values, before))


def test_equal_thresholds_fix_the_threshold():
    values = steps([0, 0.3, 1], [100] * 3, noise=0.02)
    for threshold, levels in ((0, 3), (0.4, 2), (2, 1)):
        _, after = merged(values, [100] * 3, min_threshold=threshold, max_threshold=threshold)
        assert len(set(after)) == levels


def test_thresholds_out_of_order_are_refused():
    with pytest.raises(CnsegError, match="must not exceed"):
        installed().create(Merger, "mergelevels:min_threshold=0.6")


def test_thousands_of_levels():
    truth = np.repeat([0, 1, 0, -1], 10_000)
    _, after = merged(truth + steps([0], [40_000]), [10] * 4000)
    assert len(set(after)) < 10
    assert np.abs(after - truth).max() < 0.15


def test_awkward_profiles():
    assert merged([0.3], [1])[1].tolist() == [0.3]
    assert merged([0, 5, 0.01], [1, 1, 1])[1].tolist() == [0.005, 5, 0.005]
    assert set(merged(np.full(60, 0.3), [7, 23, 30])[1]) == {0.3}
    for outlier in (50, 1e6, -1e30):
        values = steps([0], [101])
        values[50] = outlier
        assert set(merged(values, [50, 1, 50])[1]) == {outlier, np.median(np.delete(values, 50))}


@pytest.mark.parametrize("data", ["chin", "coriell", "simulated/tumour"])
def test_gives_acghs_levels(shared, data):
    given, expected = (
        read_segments(shared / f"reference/{data.split('/')[-1]}.{name}.tsv.gz").groupby("sample")
        for name in ("cbs", "cbs-mergelevels")
    )
    for sample in cnseg.read(shared / f"data/{data}.tsv.gz"):
        before, after = given.get_group(sample.name), expected.get_group(sample.name)
        profile = to_profile(sample)
        result = Segmentation(before.probes.cumsum().to_numpy()[:-1], before.log2.to_numpy())
        segments = checked_segments(result, profile)
        fitted = segments.per_probe(MergeLevels().merge(profile, segments))
        np.testing.assert_allclose(fitted, after.log2.repeat(after.probes), atol=1e-5)
