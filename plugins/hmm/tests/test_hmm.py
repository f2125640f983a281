import numpy as np
import pytest
from scipy.special import logsumexp, softmax
from scipy.stats import norm

import cnseg
from cnseg.plugin import read_only
from cnseg_hmm.em import fit
from support import breakpoint_f1, fit_of, read_segments, steps


def plain_em(values, means, like_acgh, iterations):
    """EM in logarithms, with no scaling and no floor. Returns what `fit` does, and the means."""
    k, n = len(means), len(values)
    start, sd, best = np.full(k, -np.log(k)), 0.1, -np.inf
    moves = np.log(np.where(np.eye(k), 0.99, 0.01 / (k - 1)))
    for _ in range(iterations):
        emission = norm.logpdf(values[:, None], means, sd)
        forward, backward = np.zeros((n, k)), np.zeros((n, k))
        forward[0] = start + emission[0]
        for t in range(1, n):
            forward[t] = np.logaddexp.reduce(forward[t - 1][:, None] + moves) + emission[t]
        if logsumexp(forward[-1]) <= best + 0.01:
            break
        best = logsumexp(forward[-1])
        for t in range(n - 1, 0, -1):
            emitted = emission[t][:, None] if like_acgh else emission[t][None, :]
            backward[t - 1] = np.logaddexp.reduce(moves + emitted + backward[t], axis=1)
        posterior = softmax(forward + backward, axis=1)
        pairs = forward[:-1, :, None] + moves + (emission + backward)[1:, None, :]
        counts = logsumexp(pairs - logsumexp(pairs, axis=(1, 2), keepdims=True), axis=0)
        moves = counts - logsumexp(counts, axis=1, keepdims=True)
        start = posterior[0] if like_acgh else np.log(posterior[0] + 1e-300)
        sd = np.sqrt((posterior * (values[:, None] - means) ** 2).sum() / n)
        means = values @ posterior / posterior.sum(axis=0)
    return best, posterior.T, means


@pytest.mark.parametrize("like_acgh", [True, False])
@pytest.mark.parametrize("k", [2, 3, 4, 5])
def test_em_equals_a_plain_one(k, like_acgh):
    values = read_only(steps([0, 0.4, -0.3, 0.1], [60, 25, 40, 75], noise=0.15, seed=k))
    means = np.quantile(values, (np.arange(k) + 0.5) / k)
    expected = plain_em(values, means, like_acgh, 12)
    likelihood, posterior = fit(values, means, 1e-6, (like_acgh, 12, 0.01))
    assert likelihood == pytest.approx(expected[0], abs=1e-4)
    np.testing.assert_allclose(posterior, expected[1], atol=1e-4)
    np.testing.assert_allclose(means, expected[2], atol=1e-5)


def test_segments_of_one_state_share_its_median():
    values = steps([0, 1, 0], [40, 20, 40])
    result = fit_of("hmm:recursion=textbook,criterion=bic", values)
    assert result.breakpoints.tolist() == [40, 60]
    normal, gained = np.median(np.r_[values[:40], values[60:]]), np.median(values[40:60])
    assert result.segments.levels.tolist() == [normal, gained, normal]


def test_a_doubtful_probe_is_smoothed_to_between_the_states():
    values = steps([0, 1], [50, 50])
    values[50] = 0.5
    smoothed = fit_of("hmm:recursion=textbook,max_states=2", values).smoothed
    assert 0.1 < smoothed[50] < 0.9
    np.testing.assert_allclose(smoothed[[10, 90]], [0, 1], atol=0.05)


def test_bic_finds_nothing_in_noise_and_never_more_states_than_aic():
    assert not len(fit_of("hmm:criterion=bic", steps([0], [300])).breakpoints)
    weak = [steps([0, 0.12], [50, 50], seed=seed) for seed in range(20)]
    aic, bic = (
        np.array([len(set(fit_of(method, values).fitted)) for values in weak])
        for method in ("hmm", "hmm:criterion=bic")
    )
    assert (bic <= aic).all()
    assert (bic < aic).any()


def test_max_states_bounds_the_levels():
    values = steps([0, 1, 2, 3, 4], [40] * 5)
    for k in range(1, 6):
        assert len(set(fit_of(f"hmm:max_states={k}", values).fitted)) == k


@pytest.mark.parametrize("method", ["hmm", "hmm:recursion=textbook"])
def test_awkward_chromosomes(method):
    assert not len(fit_of(method, [1], [0, 5], [0, 5, 1], np.full(50, 0.3)).breakpoints)
    assert fit_of(method, steps([0, 1], [30, 30], noise=0)).breakpoints == pytest.approx(30, abs=1)
    for outlier in (50, 1e6, -1e30):
        values = steps([0], [100])
        values[40] = outlier
        assert np.abs(np.delete(fit_of(method, values).fitted, [39, 40])).max() < 0.1


def test_rounded_values_do_not_each_become_a_state():
    values = np.round(steps([0, 2], [200, 200], noise=0.5))
    assert fit_of("hmm", values).breakpoints == pytest.approx([200], abs=2)


def test_a_long_chromosome_does_not_underflow():
    values = steps([0, 0.5, 0], [10_000, 300, 10_000], noise=0.15)
    result = fit_of("hmm:criterion=bic,iterations=20", values)
    assert result.breakpoints == pytest.approx([10_000, 10_300], abs=2)


@pytest.mark.parametrize("data", ["chin", "coriell", "simulated/tumour"])
def test_agrees_with_acgh(shared, data):
    result = cnseg.segment(cnseg.read(shared / f"data/{data}.tsv.gz"), "hmm", merge="none")
    reference = read_segments(shared / f"reference/{data.split('/')[-1]}.hmm.tsv.gz")
    assert breakpoint_f1(result.segments, reference, within=1) >= 0.85
