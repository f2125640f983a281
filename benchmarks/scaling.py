"""How time grows with probes and samples, what a second thread gains, and peak memory.

python benchmarks/scaling.py [time] [hard] [memory]
"""

import shutil
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

import cnseg
from cnseg.engine.registry import installed
from cnseg.plugin import Segmenter
from timing import CNSEG, header, peak_gb, row, seconds, tumours, write_samples


def took(samples, method, jobs=None):
    return seconds(lambda: cnseg.segment(samples, method, merge="none", jobs=jobs).segments, 3)


def time():
    short, long = list(tumours(500_000)), list(tumours(5_000_000))
    many, dense = list(tumours(2_000, 500, changes=25)), list(tumours(244_000, 8))
    header(
        "Method", "10× probes", "10× samples", "2 threads, 8 × 244,000", "2 threads, 500 × 2,000"
    )
    for method in installed().usual(Segmenter):
        cohort = took(many, method, 2)
        row(
            method,
            took(long, method) / took(short, method),
            cohort / took(many[:50], method, 2),
            took(dense, method, 1) / took(dense, method, 2),
            took(many, method, 1) / cohort,
        )


def with_focal_events(probes, events=150):
    """A tumour in the noise of Student's t with 8 degrees of freedom."""
    (sample,), rng = tumours(probes, noise=0), np.random.default_rng(2)
    values = sample.values + 0.2 * rng.standard_t(8, probes)
    for start in rng.integers(0, probes, events):
        values[start : start + rng.integers(3, 60)] += rng.choice([-1, 0.6, 1.5])
    return [replace(sample, values=values)]


def classifying(samples):
    cohort = list(tumours(2_000, samples, changes=25))
    classes = {sample.name: i % 2 for i, sample in enumerate(cohort)}
    return seconds(lambda: cnseg.classify(cohort, classes, "class"), 1)


def hard():
    header("Ten times the work", "Factor on the time")
    short, long = (took(with_focal_events(size), "hmm") for size in (500_000, 5_000_000))
    row("hmm, 0.5 to 5 million probes with heavy tails and focal events", long / short)
    row("classify, 500 to 5,000 samples", classifying(5_000) / classifying(500))


def memory():
    header("cnseg segment on", "Peak, GB")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        table = write_samples(folder / "long.tsv", tumours(10_000_000))
        row("10 million probes", peak_gb(*CNSEG, "segment", table, "-o", folder / "out"))
        (files := folder / "files").mkdir()
        for count, sample in enumerate(tumours(244_000, 1000), 1):
            write_samples(files / f"{count}.tsv", [sample])
            if count in (100, 1000):
                shutil.rmtree(folder / "out")
                row(
                    f"{count} files of 244,000",
                    peak_gb(*CNSEG, "segment", files, "-o", folder / "out"),
                )


if __name__ == "__main__":
    for part in sys.argv[1:] or ("time", "hard", "memory"):
        {"time": time, "hard": hard, "memory": memory}[part]()
