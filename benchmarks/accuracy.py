"""Segmenters against known truth, and cbs's false splits on pure noise.

python benchmarks/accuracy.py [TABLE]... [--method M]...

Each table NAME.tsv.gz needs NAME-truth.tsv.gz beside it. With none, the suites are drawn afresh.
"""

import argparse
from pathlib import Path

import numpy as np
from scipy import stats

import cnseg
from cnseg.engine.registry import installed
from cnseg.plugin import Suite
from timing import header, row

SUITES = {
    "tumour": 500,
    "wavy": 500,
    "wavy:platform=snp": 50,
    "germline:probes=10000,noise=gaussian": 1000,
    "germline:probes=10000,noise=t8": 1000,
}
TOLERANCES = {"germline": 8, "resampled": 5, "wavy:platform=snp": 5}


def score(name, samples, truths, method):
    from support import matches

    within = next((w for start, w in TOLERANCES.items() if name.startswith(start)), 2)
    totals = np.zeros(4)
    for sample, truth, fit in zip(
        samples, truths, cnseg.segment(samples, method).fits, strict=True
    ):
        truth = truth[np.isfinite(sample.values)]
        true = np.setdiff1d(np.flatnonzero(np.diff(truth)) + 1, fit.profile.offsets)
        found = fit.breakpoints
        hits, power = matches(found, true, within), np.nan
        if name.startswith("germline"):
            power = (np.abs(true[:, None] - found) <= within).any(1).reshape(-1, 2).all(1).mean()
        miscalled = np.count_nonzero(np.sign(fit.probe_calls) != np.sign(truth))
        totals += len(true) - hits, len(found) - hits, miscalled, power
    row(name, len(samples), method, *(totals / len(samples)).tolist())


def false_splits():
    from support import fit_of

    header("Noise", "Probes", "Chromosomes", "Split by cbs at alpha 0.01")
    for name, law in {
        "Gaussian": stats.norm(),
        "t8": stats.t(8),
        "gamma(3)": stats.gamma(3),
    }.items():
        for size, count in ((50, 20_000), (500, 20_000), (5000, 5000), (100_000, 1000)):
            split = 0
            for seed in range(count // 100):
                fit = fit_of("cbs", *law.rvs((100, size), random_state=seed))
                split += len(np.unique(fit.profile.probes.chromosome_of(fit.breakpoints)))
            row(name, size, count, split / count)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", type=Path)
    parser.add_argument("--method", action="append")
    options = parser.parse_args()
    studies = {}
    for path in options.tables:
        truths = cnseg.read(path.with_name(path.name.replace(".tsv", "-truth.tsv")))
        studies[path.name] = list(cnseg.read(path)), [truth.values for truth in truths]
    for spec, count in {} if studies else SUITES.items():
        suite = installed().create(Suite, spec)
        draws = [suite.simulate(i, np.random.default_rng([2027, i])) for i in range(count)]
        studies[spec] = [draw.samples[0] for draw in draws], [draw.truths[0] for draw in draws]
    header("Data", "Samples", "Method", "Missed", "False", "Miscalled", "Power")
    for name, (samples, truths) in studies.items():
        for method in options.method or ("joint", "cbs"):
            score(name, samples, truths, method)
    if not options.tables:
        false_splits()


if __name__ == "__main__":
    main()
