"""How time grows with probes and samples, what a second thread gains, and peak memory.

python benchmarks/scaling.py [time] [memory]
"""

import shutil
import sys
import tempfile
from pathlib import Path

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
    for part in sys.argv[1:] or ("time", "memory"):
        {"time": time, "memory": memory}[part]()
