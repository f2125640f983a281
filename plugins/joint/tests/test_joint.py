from dataclasses import replace

import numpy as np
import pytest
from scipy import signal, stats

import cnseg
from cnseg.engine.masking import to_profile
from cnseg.plugin import Context, Probes, lanes
from cnseg_joint import constants
from cnseg_joint import model as m
from cnseg_joint.fit import learn
from cnseg_joint.genome import Genome
from cnseg_joint.model import Model, Posterior, empty_evidence
from cnseg_joint.revise import CHAIN, END, revise
from cnseg_joint.scales import OCTAVES, Noise, robust_sums
from cnseg_joint.smoother import smooth_windows
from support import fit_of, matches, sample_of, steps


def learned(*chromosomes, weights=None):
    return learn(
        Genome(to_profile(sample_of(*chromosomes, weights=weights)), Context()), 0.08, True
    )


def wave(size, sd, memory, seed=0):
    shocks = np.random.default_rng(seed).normal(0, sd * np.sqrt(1 - memory**2), size)
    return signal.lfilter([1], [1, -memory], shocks)


def smoothed(values, weights, model):
    profile = to_profile(sample_of(values, weights=weights))
    evidence, posterior = empty_evidence(1), Posterior.empty(len(values))
    window = np.array([[0, 0, len(values), 0, len(values)]])
    args = profile.values, profile.kernel_weights, window, model, evidence, posterior
    return smooth_windows(*args), evidence, posterior


@pytest.mark.parametrize("seed", range(3))
def test_without_a_wave_the_smoother_is_forward_backward(seed):
    values = steps([0, 0.3, 0, -0.4], [60, 12, 50, 30], 0.15, seed)
    weights = np.random.default_rng(seed).uniform(0.5, 2, len(values))
    weights /= weights.mean()
    chain = learned(values).chain
    model = Model(chain, np.array([[0.02, 0, 0, 0, 0]]), 4)
    log_likelihood, evidence, posterior = smoothed(values, weights, model)

    level, precision, stay, leave, enter, start = chain.astype(float)
    transition = np.diag(stay) + np.outer(leave, enter)
    scale = np.sqrt(0.02 / weights[:, None] / precision)
    density = stats.t.pdf(values[:, None], 7, level, scale) + constants.STRAY_DENSITY
    forward, backward = [start * density[0]], [np.ones(lanes.WIDTH)]
    for i in range(1, len(values)):
        forward.append(forward[-1] @ transition * density[i])
        backward.insert(0, transition @ (density[-i] * backward[0]))
    forward, backward, likelihood = np.array(forward), np.array(backward), forward[-1].sum()
    pairs = forward[:-1, :, None] * transition * (density * backward)[1:, None, :] / likelihood
    beliefs = forward * backward / likelihood

    assert log_likelihood == pytest.approx(np.log(likelihood), abs=1e-2)
    np.testing.assert_allclose(posterior.mean, beliefs @ level, atol=1e-4)
    np.testing.assert_allclose(posterior.jumps[1, 1:], np.triu(pairs, 1).sum((1, 2)), atol=1e-3)
    np.testing.assert_allclose(posterior.jumps[0, 1:], np.tril(pairs, -1).sum((1, 2)), atol=1e-3)
    np.testing.assert_allclose(evidence.levels[m.PROBES], beliefs.sum(0), atol=1e-2)
    entries = pairs.sum((0, 1)) - np.diag(pairs.sum(0))
    np.testing.assert_allclose(evidence.levels[m.ENTRIES], entries, atol=1e-2)


def test_with_one_level_the_filter_is_a_kalman_filter():
    values = wave(300, 0.05, 0.8) + wave(300, 0.03, 0.99, 1) + steps([0], [300], 0.08, 2)
    chain = np.zeros((m.CHAIN_ROWS, lanes.WIDTH), np.float32)
    chain[[m.PRECISION, m.STAY]], chain[m.START] = 1, 1 / lanes.WIDTH
    model = Model(chain, np.array([[0.08**2, 0.05**2, 0.8, 0.03**2, 0.99]]), 512)
    lags = np.abs(np.subtract.outer(np.arange(300), np.arange(300)))
    covariance = 0.08**2 * np.eye(300) + 0.05**2 * 0.8**lags + 0.03**2 * 0.99**lags
    expected = stats.multivariate_normal(cov=covariance).logpdf(values)
    assert smoothed(values, None, model)[0] == pytest.approx(expected, abs=0.5)


def test_learns_scale_tails_and_waves():
    rng = np.random.default_rng(0)
    plain = learned(rng.normal(0, 0.2, 20_000))
    assert plain.power >= 16
    assert plain.noise[0, m.WHITE] ** 0.5 == pytest.approx(0.2, rel=0.05)
    assert not plain.noise[0, m.FAST_VARIANCE :: 2].any()
    assert learned(0.1 * rng.standard_t(5, 20_000)).power == 3
    wavy = learned(rng.normal(0, 0.1, 20_000) + wave(20_000, 0.06, 0.9))
    assert wavy.noise[0, m.FAST_VARIANCE :: 2].sum() ** 0.5 == pytest.approx(0.06, rel=0.15)


def test_does_not_follow_waves_but_finds_the_step_in_them():
    values = steps([0, 0.5, 0], [930, 40, 1030], 0.07) + wave(2000, 0.05, 0.9, 1)
    assert fit_of("joint", *values.reshape(20, 100)).breakpoints.tolist() == [930, 970]
    assert len(fit_of("cbs", *values.reshape(20, 100)).breakpoints) > 10


def test_levels_are_shared_by_the_chromosomes():
    chromosomes = [steps([0, 0.4], [70, 30], seed=seed) for seed in range(5)]
    levels = np.unique(fit_of("joint", *chromosomes).segments.levels)
    np.testing.assert_allclose(levels, [0, 0.4], atol=0.03)


@pytest.mark.parametrize("place", [0, 500, 1999])
@pytest.mark.parametrize("size", [1, -4, 40])
def test_a_lone_outlier_is_no_segment(place, size):
    values = steps([0], [2000])
    values[place] = size
    assert not len(fit_of("joint", values).breakpoints)


@pytest.mark.parametrize("size", [2000, 200_000])
@pytest.mark.parametrize(
    ("event", "call"), [([2.4, 2.7], 2), ([1.0, 3.1], 2), ([-2.5, -6, -3.3, -4.8, -2, -5.5], -2)]
)
def test_narrow_amplifications_and_deletions_survive(event, call, size):
    values = steps([0], [size])
    values[700 : 700 + len(event)] = event
    found = fit_of("joint", values)
    assert np.flatnonzero(found.probe_calls == call).tolist() == [*range(700, 700 + len(event))]


def test_weights_discount_bad_probes():
    values, weights = steps([0, 0.6, 0], [500, 8, 500]), np.repeat([1, 0.01, 1], [500, 8, 500])
    assert len(fit_of("joint", values).breakpoints) == 2
    assert not len(fit_of("joint", values, weights=weights).breakpoints)


def test_sensitivity_trades_missed_for_false():
    values = steps([0, 0.3] * 8, [1000, 9] * 8, 0.2)
    words = ("lowest", "low", "normal", "high", "highest")
    counts = [len(fit_of(f"joint:sensitivity={word}", values).breakpoints) for word in words]
    assert counts == sorted(counts)
    assert counts[0] < counts[-1]


def test_windows_do_not_show_in_the_result(monkeypatch):
    sizes = [995, 10, 1500, 495, 3000]
    values = steps([0, 0.5, 0, -0.3, 0], sizes)
    whole = fit_of("joint", values)
    monkeypatch.setattr("cnseg_joint.constants.WINDOW", 1000)
    assert fit_of("joint", values).breakpoints.tolist() == whole.breakpoints.tolist()
    assert matches(whole.breakpoints, np.cumsum(sizes)[:-1], 2) == 4


@pytest.mark.parametrize("seed", range(60))
def test_any_genome_gives_a_valid_result(seed):
    rng = np.random.default_rng(seed)
    chromosomes = []
    for _ in range(rng.integers(1, 6)):
        count = rng.integers(1, 30)
        sizes = rng.integers(1, rng.choice([2, 4, 40]), count)
        values = steps(
            rng.standard_t(2, count) * rng.choice([0, 0.2, 1]),
            sizes,
            rng.choice([0, 0.02, 0.3]),
            seed,
        )
        chromosomes.append(values.round(rng.choice([0, 1, 6])))
    found = fit_of("joint", *chromosomes)
    opens = ~found.segments.opens_chromosome(found.profile)
    assert (np.diff(found.segments.levels)[opens[1:]] != 0).all()
    assert found.segments.evidence["probability"][opens].min(initial=1) > 0


def test_a_staircase_has_more_levels_than_the_chain():
    values = steps(0.15 * np.arange(40), [12] * 40, 0.03)
    found = fit_of("joint", values, steps([0], [2000], 0.03, 1))
    assert matches(found.breakpoints, 12 * np.arange(1, 40), 1) == len(found.breakpoints) == 39
    assert found.fitted[:480:12] == pytest.approx(0.15 * np.arange(40), abs=0.05)


def test_faint_changes_in_a_quiet_profile_are_no_wave():
    chromosomes = [steps([0, 0.06 * (-1) ** i, 0], [60, 70, 70], 0.03, i) for i in range(10)]
    assert len(fit_of("joint", *chromosomes).breakpoints) == 20


def test_a_long_change_of_an_eighth_shows_in_waves():
    values = steps([0, -0.125, 0], [3000, 1000, 4000], 0.12) + wave(8000, 0.04, 0.8, 1)
    found = fit_of("joint", *values.reshape(4, -1))
    assert np.mean(found.probe_calls[3000:4000] == -1) > 0.9
    assert np.count_nonzero(found.probe_calls) < 1100


def test_one_level_goes_on_across_a_centromere():
    sample = sample_of(steps([0.3], [400]) + wave(400, 0.05, 0.9, 1), steps([0], [2000], seed=2))
    start = sample.probes.start + 9_000_000 * (np.arange(2400) // 200 == 1)
    found = cnseg.segment([replace(sample, probes=replace(sample.probes, start=start, end=start))])
    levels = found.segments.query("chromosome == '1'")["level"]
    assert (len(levels), levels.nunique()) == (2, 1)


@pytest.mark.parametrize(
    ("width", "strays", "believed"),
    [(1_000_000, 0, True), (1000, 0, False), (1_000_000, 12, False)],
)
def test_a_lone_probe_is_believed_by_its_width_and_the_samples_strays(width, strays, believed):
    values = steps([0], [3000])
    values[[700, *range(1000, 1000 + 100 * strays, 100)]] = 4.5
    start = 1 + width * np.arange(3000)
    sample = cnseg.Sample("s", Probes(("1",), [0, 3000], start, start + width - 1), values)
    called = np.flatnonzero(cnseg.segment([sample]).fits[0].probe_calls == 2)
    assert called.tolist() == [700] * believed


@pytest.mark.parametrize("seed", range(4))
def test_the_place_of_a_step_is_that_of_least_squares_and_its_sums_are_right(seed):
    values = steps([0, 0.8], [37, 23], seed=seed)
    weights = np.random.default_rng(seed).uniform(0.5, 2, 60)
    sums = robust_sums(values, weights, np.arange(61), values, np.array([0, 60]), 0.1)
    np.testing.assert_allclose(sums.totals[1:], np.cumsum(values * weights))
    noise = Noise(0.01, np.ones(OCTAVES), 0.0, 0.0, 60)
    bounds, _ = revise(sums, noise, np.array([0, 20, 60]), np.array([END, CHAIN, END]), 1.0)

    def squares(cut):
        parts = [(values[part], weights[part]) for part in (slice(cut), slice(cut, 60))]
        return sum(w @ (v - np.average(v, weights=w)) ** 2 for v, w in parts)

    assert bounds.tolist() == [0, min(range(1, 60), key=squares), 60]


def test_levels_at_the_tips_of_long_chromosomes_are_found():
    """The first rounds of a large genome see only the middles."""
    levels = [-0.6, 0.35, 0.9, 2.5]
    chromosomes = [steps([level, 0], [40, 25_000], seed=i) for i, level in enumerate(levels)]
    found = fit_of("joint", *chromosomes).segments
    np.testing.assert_allclose(found.sizes[::2], 40, atol=2)
    np.testing.assert_allclose(found.levels[::2], levels, atol=0.06)


def test_labelled_profiles(shared):
    files = {"profiles": "probes.parquet", "labels": "labels.tsv"}
    suite = {"name": "labels"} | {k: shared / "data/labelled" / name for k, name in files.items()}
    scores = cnseg.benchmark(suite, "joint", merge="none", call="baseline").replicates
    wrong = scores.groupby("method").wrong_labels.sum()
    assert wrong["joint"] <= 120
    assert wrong["truth"] == 8  # these lie beyond the last probe of their chromosome
