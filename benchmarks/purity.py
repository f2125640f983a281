"""Purity, ploidy and allelic copies beside ASCAT's, on tumours simulated from real karyotypes.

    python benchmarks/purity.py prior|score|speed KARYOTYPES

The prior is fitted to every second tumour of the table, and scored on the others.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import cnseg
from cnseg_alleles.prior import FLOOR, MAJOR, MINOR, MOST_COPIES, TABLE
from timing import header, row

KINDS, PIECES, STARTS = 16, 12, 20
SEED = 2027
FIT_METRICS = ("wrong_fits", "confident_fits", "wrong_confident_fits", "wrong_copies")


def half(path, which):
    table = pd.read_csv(path, sep="\t")
    return table[table["sample"].isin(table["sample"].unique()[which::2])]


def prior(path):
    """A mixture of kinds of genome, each with its shares of the pairs of copies."""
    table = half(path, 0)
    total = (table.major + table.minor).clip(upper=MOST_COPIES)
    minor = np.minimum(table.minor, total // 2)
    table = table.assign(most=total - minor, least=minor, size=table.end - table.start)
    shares = table.pivot_table("size", "sample", ["most", "least"], "sum", fill_value=0)
    shares = shares.reindex(columns=list(zip(MAJOR, MINOR, strict=True)), fill_value=0).to_numpy()
    shares = shares / shares.sum(axis=1, keepdims=True)
    rng = np.random.default_rng(0)
    _, rows = max((_mixture(shares, rng) for _ in range(STARTS)), key=lambda found: found[0])
    states = " ".join(f"{a}+{b}" for a, b in zip(MAJOR, MINOR, strict=True))
    credit = "Fitted by benchmarks/purity.py to ASCAT's copies for 750 tumours of TCGA"
    np.savetxt(TABLE, rows, "%.4f", "\t", header=f"{credit}.\nshare {states}")


def _mixture(shares, rng):
    kinds, weights = shares[rng.choice(len(shares), KINDS, replace=False)] + FLOOR, 1 / KINDS
    for _ in range(100):
        belongs = weights * np.exp(PIECES * shares @ np.log(kinds).T)
        score = np.log(belongs.sum(axis=1)).sum()
        belongs /= belongs.sum(axis=1, keepdims=True)
        weights = (belongs.sum(axis=0) + 1) / (len(shares) + KINDS)
        kinds = belongs.T @ shares / belongs.sum(axis=0)[:, None] + FLOOR
    return score, np.column_stack((weights, kinds))[np.argsort(kinds @ (MAJOR + MINOR))]


def suite(path, folder, **settings):
    half(path, 1).to_csv(own := Path(folder, "karyotypes.csv"))
    return {"name": "karyotypes", "table": own, "probes": 30_000, **settings}


def score(path, replicates=200):
    header("Tumours", "Method", *FIT_METRICS, "Seconds")
    for name, settings, options in (
        ("Genotyped", {}, {"method": ["joint", "ascat:penalty=25,70,150"]}),
        ("Compressed", {"compression": 0.55}, {"method": ["joint", "ascat:compression=0.55"]}),
        ("No genotypes", {"alleles": "unknown"}, {"method": "joint"}),
        ("Ratios alone", {"alleles": "none"}, {"method": "joint", "estimate": "purity"}),
    ):
        with tempfile.TemporaryDirectory() as folder:
            scored = cnseg.benchmark(
                suite=suite(path, folder, **settings),
                replicates=int(replicates),
                seed=SEED,
                evaluator=["fits", "allelic", "time"],
                **options,
            ).replicates
        for method, own in scored[scored.seconds.notna()].groupby("method"):
            means = own.reindex(columns=FIT_METRICS).mean()
            row(name, method, *map(float, means), float(own.seconds.median()))


def speed(path, probes=1_800_000, replicates=3):
    header("Tumour", "cnseg", "ASCAT", "Ratio")
    with tempfile.TemporaryDirectory() as folder:
        drawn = cnseg.simulate(
            suite(path, folder, probes=int(probes)), replicates=int(replicates), seed=SEED
        )
    cnseg.segment([drawn.cohort[0]])
    for sample in drawn.cohort:
        seconds = []
        for method in ("joint", "ascat:compression=1"):
            started = time.perf_counter()
            cnseg.segment([sample], method, jobs=1)
            seconds.append(time.perf_counter() - started)
        row(sample.name, *seconds, seconds[1] / seconds[0])


if __name__ == "__main__":
    {"prior": prior, "score": score, "speed": speed}[sys.argv[1]](*sys.argv[2:])
