from itertools import combinations, pairwise

import numpy as np
import pytest
from scipy.stats import chi2, iqr, norm

import cnseg
from cnseg.plugin import Segmenter, read_only
from cnseg_glad.clustering import cluster_sorted
from cnseg_glad.criterion import noise
from cnseg_glad.regions import find_regions
from cnseg_glad.smoothing import smooth
from support import breakpoint_f1, fit_of, read_segments, steps

CHI_SQUARE, REACH = chi2.ppf(0.999, 1), norm.ppf(0.9995)


def plain_smooth(values):
    """Every pair of probes at every bandwidth."""

    def kernel(u):
        return np.exp(-5 * np.minimum(u, 1)) * (u < 1)

    n, two_lambda = len(values), 20 * noise(values) ** 2 * CHI_SQUARE
    theta, weight, last, h = values.copy(), np.ones(n), np.zeros(n), 1.25
    while h <= 10 * n:
        total, near = np.zeros(n), kernel((np.arange(-n, n) / h) ** 2)
        for i in range(n):
            alike = kernel((theta[i] - theta) ** 2 * (weight[i] + weight) / two_lambda)
            pull = near[n - i : 2 * n - i] * alike
            total[i], weight[i] = pull @ values, pull.sum()
        theta, last = (total + last * theta) / (weight + last), (weight + last) / 2
        weight, h = last.copy(), h * 1.25
    return theta


def inliers(probes):
    distance = np.abs(probes - np.median(probes))
    return probes if len(probes) < 5 else probes[distance <= REACH * 1.4826 * np.median(distance)]


def criterion(groups, sigma, weight):
    x = np.minimum(np.abs(np.diff([group.mean() for group in groups])) / sigma / 6, 1)
    misfit = sum(len(group) * np.log(group.var()) for group in groups)
    return misfit + weight * ((1 - x**3) ** 3).sum()


def plain_removal(values, breakpoints, sigma):
    """Tries every removal, and works out the whole criterion for each."""
    weight = 8 * np.log(sum(len(inliers(part)) for part in np.split(values, breakpoints)))
    while breakpoints:
        parts = [inliers(part) for part in np.split(values, breakpoints)]
        scores = [
            criterion([*parts[:i], np.r_[parts[i], parts[i + 1]], *parts[i + 2 :]], sigma, weight)
            for i in range(len(breakpoints))
        ]
        if min(scores) >= criterion(parts, sigma, weight):
            break
        del breakpoints[np.argmin(scores)]
    return breakpoints


def plain_clusters(groups, sigma, penalty, most):
    """Lance and Williams' centroid update on a full table of distances."""
    n = {(i,): len(group) for i, group in enumerate(groups)}
    distance = {
        frozenset((a, b)): abs(groups[a[0]].mean() - groups[b[0]].mean())
        for a, b in combinations(n, 2)
    }
    weight, cuts = penalty * np.log(sum(n.values())), []
    while True:
        if len(n) <= most:
            pooled = [np.concatenate([groups[i] for i in cluster]) for cluster in sorted(n)]
            cuts.append((criterion(pooled, sigma, weight) + weight * (len(n) == 1), sorted(n)))
        if len(n) == 1:
            return [sorted(cluster) for cluster in min(cuts)[1]]
        a, b = min(combinations(n, 2), key=lambda pair: distance[frozenset(pair)])
        size = n[a] + n[b]
        p, q = n.pop(a) / size, n.pop(b) / size
        for c in n:
            to_a, to_b, apart = (distance[frozenset(pair)] for pair in ((a, c), (b, c), (a, b)))
            distance[frozenset((a + b, c))] = p * to_a + q * to_b - p * q * apart
        n[a + b] = size


def regions_of(values, smoothed):
    return find_regions(read_only(values), smoothed, 0.05, noise(values), 8.0, REACH)[0].tolist()


def test_noise_is_the_scaled_iqr_of_the_steps():
    for n in range(4, 12):
        values = steps([0], [n], seed=n)
        assert noise(values) == pytest.approx(iqr(np.diff(values)) / 1.908)


@pytest.mark.parametrize("third", [1, 11, 21, 40])
def test_smoothing_equals_a_plain_one(third):
    values = read_only(steps([0, 0.6, -0.2], [third] * 3, noise=0.15, seed=third))
    smoothed = smooth(values, noise(values), CHI_SQUARE, 10.0, 0.05)
    np.testing.assert_allclose(smoothed, plain_smooth(values), atol=1e-4)


def test_pooling_changes_little():
    values = steps([0, 0.5, 0, -0.2], [300, 30, 270, 300], noise=0.15)
    values[[100, 700]] = 3, -2
    smoothed = smooth(read_only(values), noise(values), CHI_SQUARE, 10.0, 0.05)
    exact = plain_smooth(values)
    assert len(set(smoothed)) < len(values) / 3
    np.testing.assert_allclose(smoothed, exact, atol=0.005)
    assert regions_of(values, smoothed) == regions_of(values, exact)


@pytest.mark.parametrize("seed", range(10))
def test_removal_equals_a_plain_one(seed):
    rng = np.random.default_rng(seed)
    sizes = rng.integers(4, 25, 14)
    values = np.repeat(rng.choice([0, 0, 0.2, 0.5], 14), sizes) + 0.1 * rng.standard_t(
        4, sum(sizes)
    )
    expected = plain_removal(values, sizes.cumsum()[:-1].tolist(), noise(values))
    assert regions_of(values, np.arange(14.0).repeat(sizes)) == expected


def test_thousands_of_needless_breakpoints_go():
    values = steps([0, 1], [20_000, 20_000])
    sizes = [10] * 1980 + [200, 200] + [10] * 1980
    assert regions_of(values, np.arange(len(sizes), dtype=float).repeat(sizes)) == [20_000]


@pytest.mark.parametrize("smoothed", ["1000011111", "0010011110", "0000211111"])
def test_a_lone_probe_is_no_region(smoothed):
    smoothed = np.array(list(smoothed), dtype=float)
    assert regions_of(smoothed + steps([0], [10], noise=0.01), smoothed) == [5]


@pytest.mark.parametrize("seed", range(10))
def test_clustering_equals_a_plain_one(seed):
    rng = np.random.default_rng(seed)
    groups = [rng.normal(mean, 0.1, rng.integers(2, 60)) for mean in rng.normal(0, 0.4, 15)]
    groups.sort(key=np.mean)
    table = np.array([(len(group), group.mean(), group.var()) for group in groups])
    labels = cluster_sorted(table, 0.1, 8.0, 8)
    found = [np.flatnonzero(labels == label).tolist() for label in np.unique(labels)]
    assert found == plain_clusters(groups, 0.1, 8, 8)


def test_regions_take_their_medians_and_clusters_theirs():
    first, second = steps([0, 1], [50, 30]), steps([1, 0], [20, 60], seed=1)
    parts = [first[:50], first[50:], second[:20], second[20:]]
    assert fit_of("glad", first, second).segments.levels.tolist() == list(map(np.median, parts))
    low, high = np.median(np.r_[parts[0], parts[3]]), np.median(np.r_[parts[1], parts[2]])
    merged = fit_of("glad", first, second, merge="gladmerge")
    assert merged.segments.levels.tolist() == [low, high, high, low]


@pytest.mark.parametrize("width", [1, 10])
def test_gladmerge_follows_any_segmenter(width):
    class Slicer(Segmenter):
        name = "slicer"

        def segment(self, profile, context):
            return np.arange(width, len(profile), width)

    values = steps([0, 2, 0, -2], [5000] * 4)
    fitted = fit_of(Slicer(), values, merge="gladmerge").fitted
    assert len(set(fitted)) <= 8
    for level, (start, end) in zip([0, 2, 0, -2], pairwise(range(0, 20_001, 5000)), strict=True):
        assert np.abs(fitted[start:end] - level).max() < 0.4


@pytest.mark.parametrize("merge", ["none", "gladmerge"])
def test_awkward_chromosomes(merge):
    def breakpoints(*chromosomes):
        return fit_of("glad", *chromosomes, merge=merge).breakpoints.tolist()

    assert breakpoints([1]) == []
    assert breakpoints([1], [0, 5], [0, 5, 1], np.full(500, 0.3)) == []
    assert breakpoints(steps([0, 1], [30, 30], noise=0)) == [30]
    rounded = np.round(steps([0, 2], [200, 200], noise=0.3))
    assert breakpoints(rounded) == pytest.approx([200], abs=1)
    for outlier in (50, 1e6, -1e30):
        values = steps([0, 1], [60, 40])
        values[20] = outlier
        assert breakpoints(values) == [60]


@pytest.mark.parametrize("data", ["chin", "coriell", "simulated/tumour"])
@pytest.mark.parametrize(
    ("merge", "name", "bar"), [("none", "glad", 0.9), ("gladmerge", "glad-gladmerge", 0.85)]
)
def test_agrees_with_the_original(shared, data, merge, name, bar):
    result = cnseg.segment(cnseg.read(shared / f"data/{data}.tsv.gz"), "glad", merge=merge)
    reference = read_segments(shared / f"reference/{data.split('/')[-1]}.{name}.tsv.gz")
    assert breakpoint_f1(result.segments, reference, within=1) >= bar
