import numpy as np
import pytest
from scipy.stats import norm

import cnseg
from cnseg.plugin import noise_sd, read_only
from cnseg_flasso.lowess import lowess
from cnseg_flasso.path import fusion_path, segments_at, sparse_solution
from support import fit_of, read_segments, steps


def solve(values, sparsity, fusion):
    values = read_only(values)
    bounds, levels, _ = segments_at(values, fusion_path(values, 0.0, fusion * 0.9)[0], fusion)
    bounds, levels = sparse_solution(bounds, levels, sparsity)
    return levels.repeat(np.diff(bounds))


def is_optimal(values, fitted, sparsity, fusion):
    """Whether subgradients exist with β − y + λ1·s[i] + λ2·(t[i − 1] − t[i]) = 0 at each probe."""

    def subgradients(x, scale):
        return (-scale, scale) if x == 0 else (scale * np.sign(x),) * 2

    low = high = 0.0  # the range open to λ2·t[i]
    for i in range(len(values)):
        least, most = subgradients(fitted[i], sparsity)
        floor, ceiling = (
            subgradients(fitted[i + 1] - fitted[i], fusion) if i + 1 < len(values) else (0, 0)
        )
        low = max(low + fitted[i] - values[i] + least, floor)
        high = min(high + fitted[i] - values[i] + most, ceiling)
        if low > high + 1e-8:
            return False
    return True


@pytest.mark.parametrize("decimals", [0, 1, 9])
@pytest.mark.parametrize("seed", range(10))
def test_solutions_meet_the_optimality_conditions(seed, decimals):
    rng = np.random.default_rng(seed)
    values = steps(rng.normal(0, 1, 5), rng.integers(1, 50, 5), 0.5, seed).round(decimals)
    for sparsity in (0.0, 0.2):
        for fusion in (0.0, 0.05, 0.25, 0.5, 1.0, 3.0, 500.0):
            assert is_optimal(values, solve(values, sparsity, fusion), sparsity, fusion)
    assert not is_optimal(values, solve(values, 0.2, 0.51), 0.2, 0.5)


@pytest.mark.parametrize("seed", range(5))
def test_bic_takes_the_best_point_on_the_path_and_then_the_best_sparsity(seed):
    values = steps([0, 0.5, 0, -0.3], [40, 20, 40, 30], seed=seed)
    noise = noise_sd(values)

    def bic(fitted):
        segments = np.count_nonzero(fitted[np.append(True, np.diff(fitted) != 0)])
        return ((values - fitted) ** 2).sum() / noise**2 + segments * np.log(len(values))

    knots = fusion_path(read_only(values), 0.0, 0.0)[0][1:]
    fusion = min([*knots, *np.linspace(0, 3, 100)], key=lambda f: bic(solve(values, 0.0, f)))
    best = min((solve(values, s, fusion) for s in np.linspace(0, noise, 51)), key=bic)
    assert fit_of("flasso", values).fitted == pytest.approx(best)


def slow_lowess(values, window):
    x, trust = np.arange(len(values)), np.ones(len(values))
    for _ in range(4):
        smooth = []
        for at in x:
            distances = abs(x - at) / np.sort(abs(x - at))[window - 1]
            weights = trust * np.clip(1 - distances**3, 0, None) ** 3
            smooth.append(np.polyfit(x - at, values, 1, w=np.sqrt(weights))[1])
        residuals = abs(values - smooth)
        trust = np.clip(1 - (residuals / (6 * np.median(residuals))) ** 2, 0, None) ** 2
    return smooth


@pytest.mark.parametrize(("window", "tolerance"), [(11, 1e-9), (50, 1e-9), (150, 1e-3)])
def test_lowess_agrees_with_a_regression_at_every_probe(window, tolerance):
    values = steps([0, 0.3], [110, 90])
    values[30] = 3
    expected = slow_lowess(values, window)
    assert lowess(read_only(values), window) == pytest.approx(expected, abs=tolerance)


def test_the_threshold_zeroes_low_levels_and_joins_them():
    values = steps([0, 0.3, 0, 1, 0], [100] * 5)
    plain = fit_of("flasso:tuning=smoothing", values).fitted
    cut = fit_of("flasso:tuning=smoothing,threshold=0.5", values)
    assert cut.fitted == pytest.approx(np.where(abs(plain) >= 0.5, plain, 0))
    assert cut.breakpoints[[0, -1]].tolist() == [300, 400]


def test_fdr_zeroes_the_levels_that_chance_explains():
    values = steps([0, 0.15, 0, 1, 0], [100] * 5)
    plain = fit_of("flasso:tuning=smoothing", values).segments
    noise = (values - plain.per_probe(plain.means)).std()
    p = plain.per_probe(norm.sf(abs(plain.levels) * np.sqrt(plain.sizes) / noise))
    significant = np.array([own / (p <= own).mean() < 0.01 for own in p])
    fitted = fit_of("flasso:tuning=smoothing,fdr=0.01", values).fitted
    assert fitted == pytest.approx(plain.per_probe(plain.levels) * significant)
    assert fitted[300:400].all()
    assert np.count_nonzero(fitted) < np.count_nonzero(plain.per_probe(plain.levels))


@pytest.mark.parametrize("data", ["chin", "coriell", "simulated/tumour"])
def test_smoothing_gives_the_fitted_values_of_cghflasso(shared, data):
    cohort = cnseg.read(shared / f"data/{data}.tsv.gz")
    fits = cnseg.segment(cohort, "flasso:tuning=smoothing", merge="none").fits
    reference = read_segments(shared / f"reference/{data.split('/')[-1]}.flasso.tsv.gz")
    theirs = reference["log2"].repeat(reference["probes"]).to_numpy()
    assert np.corrcoef(np.concatenate([fit.fitted for fit in fits]), theirs)[0, 1] > 0.9999
