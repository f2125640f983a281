"""`cnseg.read` on a clean table, beside pyarrow's CSV reader alone. The bar is 1.5 times."""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from pyarrow import csv

import cnseg

SHAPES = [(2_000, 1), (2_000, 100), (2_000_000, 1), (2_000_000, 4)]
BAR = 1.5


def write_table(path, probes, samples):
    rng = np.random.default_rng(0)
    table = {
        "chromosome": np.arange(probes) * 22 // probes + 1,
        "position": rng.integers(1, 200, probes).cumsum(),
        **{f"s{i}": rng.normal(0, 0.2, probes).round(5) for i in range(samples)},
    }
    pd.DataFrame(table).to_csv(path, sep="\t", index=False)


def with_pyarrow(path):
    return csv.read_csv(path, parse_options=csv.ParseOptions(delimiter="\t"))


def median_seconds(path, repeats):
    """For pyarrow and for cnseg, which take turns so that both meet the same machine."""
    seconds = {with_pyarrow: [], cnseg.read: []}
    for _ in range(repeats + 1):
        for read, times in seconds.items():
            began = time.perf_counter()
            read(path)
            times.append(time.perf_counter() - began)
    return [statistics.median(times[1:]) for times in seconds.values()]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="only check that the script runs")
    quick = parser.parse_args().quick
    print("probes\tsamples\tpyarrow_ms\tcnseg_ms\tratio\twithin_bar")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.tsv"
        for probes, samples in SHAPES[:1] if quick else SHAPES:
            write_table(path, probes, samples)
            theirs, ours = median_seconds(path, 1 if quick else 200 if probes < 100_000 else 9)
            figures = f"{theirs * 1e3:.2f}\t{ours * 1e3:.2f}\t{ours / theirs:.2f}"
            print(f"{probes}\t{samples}\t{figures}\t{ours <= BAR * theirs}")


if __name__ == "__main__":
    main()
