import numpy as np
import pytest
from scipy import stats

from support import fit_of, steps


def plain_haar(values, weights, fdr):
    size, cuts = len(values), []
    noise = 1.4826 * np.median(np.abs(np.diff(values, prepend=values[0]))) / np.sqrt(2)
    for half in (h for h in (2, 4, 8, 16, 32) if h <= size):
        v, w = (np.pad(array, half, "symmetric") for array in (values, weights))
        means = np.array(
            [np.average(v[i : i + half], weights=w[i : i + half]) for i in range(size + half)]
        )
        c = (means[half:] - means[:size]) * np.sqrt(half / 2)
        peaks = [i for i in range(1, size - 1) if c[i] ** 2 > max(c[i] * c[i - 1], c[i] * c[i + 1])]
        p = stats.false_discovery_control(2 * stats.norm.sf(np.abs(c[peaks]) / noise))
        kept = [i for i, own in zip(peaks, p, strict=True) if own <= fdr]
        cuts += [i for i in kept if all(abs(i - cut) > half // 2 for cut in cuts)]
    return sorted(cuts)


@pytest.mark.parametrize("fdr", [1e-4, 0.2])
@pytest.mark.parametrize("seed", range(10))
def test_agrees_with_the_plain_definition(seed, fdr):
    rng = np.random.default_rng(seed)
    values = steps(rng.normal(0, 0.4, 6), rng.integers(1, 8 + 10 * seed, 6), seed=seed)
    weights = rng.uniform(0.5, 2, len(values)) if seed % 2 else np.ones(len(values))
    found = fit_of(f"haar:fdr={fdr}", values, weights=weights, normalise="none").breakpoints
    assert found.tolist() == plain_haar(values, weights, fdr)


def test_a_flat_top_counts_once():
    values = np.repeat([0.0, 1.0, 0.0], [50, 1, 49])
    assert fit_of("haar:last_level=1", values).breakpoints.tolist() == [49, 51]
