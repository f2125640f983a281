"""What the timing scripts share: inputs that nothing was tuned to, clocks, and tables."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv

from cnseg.model.samples import Probes, Sample

sys.path.append(str(Path(__file__).parent.parent / "tests"))  # for `support`, the shared scores

CNSEG = [sys.executable, "-m", "cnseg"]
HUMAN_MB = [248, 242, 198, 190, 181, 171, 159, 145, 138, 134, 135, 133, 114, 107, 102, 90, 83, 80]
HUMAN_MB += [59, 64, 47, 51]


def tumours(probes, samples=1, changes=150, noise=0.2, seed=1):
    """Genomes of 22 chromosomes, each with about `changes` breakpoints."""
    rng = np.random.default_rng(seed)
    offsets = np.append(0, np.cumsum(HUMAN_MB) * probes // sum(HUMAN_MB))
    start = 1000 * (np.arange(probes) - offsets[:-1].repeat(np.diff(offsets)) + 1)
    layout = Probes(tuple(str(i + 1) for i in range(len(HUMAN_MB))), offsets, start, start)
    for i in range(samples):
        bounds = np.union1d(rng.integers(1, probes, changes), [0, probes])
        levels = rng.choice([-0.5, 0, 0.35, 0.7], len(bounds) - 1, p=[0.2, 0.55, 0.2, 0.05])
        values = levels.repeat(np.diff(bounds)) + rng.normal(0, noise, probes)
        yield Sample(f"t{seed}-{i}", layout, values.round(4))


def write_samples(path, samples):
    samples = list(samples)
    probes = samples[0].probes
    columns = {
        "chromosome": probes.chromosome_names(np.arange(len(probes))),
        "position": probes.start,
    }
    columns |= {sample.name: sample.values for sample in samples}
    csv.write_csv(pa.table(columns), path, csv.WriteOptions(delimiter="\t"))
    return path


def seconds(work, repeats=5):
    """The median of `repeats` runs, after one that is not counted."""
    times = []
    for _ in range(repeats + 1):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return statistics.median(times[1:] or times)


def run(*command, **options):
    """Runs a program; returns its output."""
    words = [str(word) for word in command]
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def peak_gb(*command, **options):
    """The most memory that a program held. A child starts from its parent's peak, so a small
    Python stands between."""
    report = "import resource as r; print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
    script = f"import subprocess, sys; subprocess.run(sys.argv[1:], check=True); {report}"
    return int(run(sys.executable, "-c", script, *command, **options).split()[-1]) * 1024 / 1e9


def row(*cells):
    """One row of a Markdown table."""
    shown = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("|", " | ".join(shown), "|", flush=True)


def header(*names):
    print()
    row(*names)
    row(*["---"] * len(names))


def with_environment(**variables):
    return os.environ | {key: str(value) for key, value in variables.items()}
