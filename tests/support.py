"""Small builders and scores that many tests and the benchmarks share."""

import numpy as np
import pandas as pd

import cnseg
from cnseg.model.samples import Probes, Sample


def sample_of(*chromosomes, name="s", weights=None):
    """A sample whose chromosomes 1, 2, ... hold these values, 1 kb apart."""
    sizes = [len(values) for values in chromosomes]
    start = np.concatenate([1000 * np.arange(1, size + 1) for size in sizes])
    names = tuple(str(i + 1) for i in range(len(sizes)))
    probes = Probes(names, np.cumsum([0, *sizes]), start, start)
    return Sample(name, probes, np.concatenate(chromosomes).astype(float), weights)


def fit_of(method, *chromosomes, weights=None, merge="none", **options):
    sample = sample_of(*chromosomes, weights=weights)
    return cnseg.segment([sample], method, merge=merge, **options).fits[0]


def steps(levels, sizes, noise=0.1, seed=0):
    signal = np.repeat(np.asarray(levels, dtype=float), sizes)
    return signal + np.random.default_rng(seed).normal(0, noise, len(signal))


def read_segments(path):
    return pd.read_csv(path, sep="\t", dtype={"sample": str, "chromosome": str})


def table_breakpoints(segments):
    """Breakpoints by sample and chromosome, from a table with those columns and `probes`."""
    groups = segments.groupby(["sample", "chromosome"], sort=False)["probes"]
    return {key: np.cumsum(sizes.to_numpy())[:-1] for key, sizes in groups}


def matches(found, true, within):
    """How many pairs, one to one, lie within `within` probes of each other."""
    count = i = j = 0
    while i < len(found) and j < len(true):
        if abs(found[i] - true[j]) <= within:
            count, i, j = count + 1, i + 1, j + 1
        elif found[i] < true[j]:
            i += 1
        else:
            j += 1
    return count


def breakpoint_f1(segments, reference, within=0):
    ours, theirs = table_breakpoints(segments), table_breakpoints(reference)
    agreed = sum(matches(ours[key], theirs[key], within) for key in theirs)
    return 2 * agreed / sum(map(len, [*ours.values(), *theirs.values()]))
