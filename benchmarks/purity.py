"""The estimator `purity` on tumours simulated from real karyotypes, and the fit of its prior.

    python benchmarks/purity.py prior|score KARYOTYPES

The prior is fitted to every second tumour of the table, and scored on the others.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import cnseg
from timing import header, row

KINDS, MOST_COPIES, PIECES = 6, 8, 12


def half(path, which):
    table = pd.read_csv(path, sep="\t")
    return table[table["sample"].isin(table["sample"].unique()[which::2])]


def prior(path):
    """A mixture of kinds of genome, each with its shares of 0, 1, 2, ... copies."""
    table = half(path, 0)
    table = table.assign(
        copies=(table.major + table.minor).clip(upper=MOST_COPIES), size=table.end - table.start
    )
    shares = table.pivot_table("size", "sample", "copies", "sum", fill_value=0).to_numpy()
    shares = shares / shares.sum(axis=1, keepdims=True)
    ploidy = shares @ np.arange(MOST_COPIES + 1)
    belongs = np.eye(KINDS)[np.digitize(ploidy, [1.85, 2.15, 2.7, 3.4, 4.2])]
    for _ in range(50):
        kinds = belongs.T @ shares / belongs.sum(axis=0)[:, None] + 1e-3
        belongs = belongs.mean(axis=0) * np.exp(PIECES * shares @ np.log(kinds).T)
        belongs /= belongs.sum(axis=1, keepdims=True)
    print(kinds.round(3).tolist(), belongs.mean(axis=0).round(3).tolist(), sep="\n")
    print(np.quantile(table.groupby("sample").purity.first(), [0.05, 0.25, 0.5, 0.75, 0.95]))


def score(path, which=1):
    with tempfile.TemporaryDirectory() as folder:
        half(path, int(which)).to_csv(own := Path(folder, "k.csv"))
        drawn = cnseg.simulate(
            {"name": "karyotypes", "table": own, "probes": 30_000}, replicates=400, seed=2027
        )
    found, true = cnseg.segment(drawn.cohort, estimate="purity").qc, drawn.phenotypes
    right = ((found.purity - true.purity).abs() <= 0.05) & (
        (found.ploidy - true.ploidy).abs() <= 0.3
    )
    header("Stated probability", "Tumours", "Wrong, or no fit")
    row("Any", len(found), float(1 - right.mean()))
    row("No fit", found.purity.isna().sum(), "")
    for low, high in ((0, 0.5), (0.5, 0.7), (0.7, 0.9), (0.9, 1.01)):
        own = (low <= found.fit_probability) & (found.fit_probability < high)
        row(f"{low} to {min(high, 1)}", own.sum(), float(1 - right[own].mean()))


if __name__ == "__main__":
    {"prior": prior, "score": score}[sys.argv[1]](*sys.argv[2:])
