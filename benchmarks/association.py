"""`cnseg associate`: its speed and agreement beside multtest, its memory, and its error rate.

python benchmarks/association.py multtest COHORT PHENOTYPES [--trait T] [--permutations N]
python benchmarks/association.py memory [--samples N] [--probes N] [--method M] [--on MODE]...
python benchmarks/association.py error [--studies N] [--method M] [--on MODE]...

The first needs Rscript with multtest, and a cohort without missing values.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd

import cnseg
from cnseg.cohort.association_suite import AssociationSuite

MODES = ("probes", "segments", "statistic")
MULTTEST = """
suppressMessages(library(multtest))
given <- commandArgs(trailingOnly = TRUE)
table <- as.matrix(read.table(given[1]))
values <- table[-1, ]
seconds <- system.time(
  found <- mt.maxT(values, table[1, ], test = "t.equalvar", B = as.integer(given[2]))
)[["elapsed"]]
found <- found[order(found$index), ]
write.table(cbind(found$teststat, found$adjp, seconds), given[3], row.names = F, col.names = F)
"""


def multtest(options, folder):
    """Both sides start from values in memory, and end with adjusted p-values."""
    cohort, seconds = cnseg.read(options.cohort), []
    for _ in range(options.repeats):
        started = time.perf_counter()
        ours = cnseg.associate(
            cohort, options.phenotypes, options.trait, permutations=options.permutations
        )
        seconds.append(time.perf_counter() - started)
    np.savetxt(folder / "in", np.vstack((ours.study.groups.cases, ours.study.raw_values().T)))
    (folder / "maxt.R").write_text(MULTTEST)
    command = ["Rscript", "maxt.R", "in", str(options.permutations), "out"]
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    t, p, (theirs, *_) = np.loadtxt(folder / "out").T

    median, top = statistics.median(seconds), np.abs(t).argmax()
    error = np.sqrt((2 * p * (1 - p) + 1 / options.permutations) / options.permutations)
    print(f"seconds: cnseg {median:.3f}, multtest {theirs:.2f}; {theirs / median:.0f} times faster")
    print(f"largest difference in t: {np.abs(ours.statistics - t).max():.1e}")
    print(f"p of the top probe: cnseg {ours.p_adjusted[top]:.4f}, multtest {p[top]:.4f}")
    print(f"probes at p <= 0.05: cnseg {ours.significant.sum()}, multtest {(p <= 0.05).sum()}")
    print(
        f"ours less theirs: {(ours.p_adjusted - p).min():.4f} to {(ours.p_adjusted - p).max():.4f}"
    )
    print(
        f"the lowest, in Monte Carlo standard errors: {((ours.p_adjusted - p) / error).min():.1f}"
    )


def write_cohort(folder, samples, probes):
    suite = AssociationSuite(samples=samples, chromosomes=20, probes=probes // 20)
    replicate = suite.simulate(0, np.random.default_rng(0))
    grid = replicate.samples[0].probes
    table = {"chromosome": grid.chromosome_names(np.arange(len(grid))), "position": grid.start}
    values = {sample.name: sample.values.round(4) for sample in replicate.samples}
    pd.DataFrame(table | values, copy=False).to_parquet(folder / "cohort.parquet", compression=None)
    classes = pd.DataFrame({"sample": list(values), "class": replicate.extras["class"]})
    classes.to_csv(folder / "phenotypes.csv", index=False)


def memory(options, folder):
    """The whole command's peak, from reading the file to writing the report."""
    # A child's peak starts from its parent's, so this process must stay small.
    writer = get_context("spawn").Process(
        target=write_cohort, args=(folder, options.samples, options.probes)
    )
    writer.start()
    writer.join()
    study = ["cohort.parquet", "--phenotypes", "phenotypes.csv", "--trait", "class"]
    runs = {on: ["associate", "--on", on, f"--permutations={options.permutations}"] for on in MODES}
    print("run\tpeak_gb\tseconds")
    for name in options.on or (*MODES, "classify"):
        arguments = [*runs.get(name, [name]), *study, "--method", options.method, "-o", name]
        started = time.perf_counter()
        command = [sys.executable, "-m", "cnseg", *arguments]
        child = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        if status:
            sys.exit(f"{name} failed")
        print(f"{name}\t{usage.ru_maxrss * 1024 / 1e9:.2f}\t{time.perf_counter() - started:.1f}")


def error(options, folder):
    """How often a study finds anything, when its classes are drawn without regard to the data."""
    print("on\tadjust\tstudies\twith_a_hit\tstandard_error")
    for on in options.on or MODES:
        hits = 0
        for seed in range(options.studies):
            rng = np.random.default_rng(seed)
            samples = AssociationSuite().simulate(seed, rng).samples
            classes = {samples[i].name: rank < 7 for rank, i in enumerate(rng.permutation(20))}
            settings = {"method": options.method, "merge": "none", "adjust": options.adjust}
            found = cnseg.associate(
                samples, classes, on=on, permutations=options.permutations, seed=seed, **settings
            )
            hits += found.significant.any()
        share = hits / options.studies
        spread = np.sqrt(share * (1 - share) / options.studies)
        print(f"{on}\t{options.adjust}\t{options.studies}\t{share:.3f}\t{spread:.3f}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    sub = {}
    for run, permutations in ((multtest, 10_000), (memory, 1000), (error, 39)):
        sub[run] = commands.add_parser(run.__name__, description=run.__doc__)
        sub[run].add_argument("--permutations", type=int, default=permutations)
        sub[run].set_defaults(run=run)
    sub[multtest].add_argument("cohort", type=Path)
    sub[multtest].add_argument("phenotypes", type=Path)
    sub[multtest].add_argument("--trait", default="TP53_mut")
    sub[multtest].add_argument("--repeats", type=int, default=7)
    sub[memory].add_argument("--samples", type=int, default=500)
    sub[memory].add_argument("--probes", type=int, default=244_000)
    sub[error].add_argument("--studies", type=int, default=1000)
    sub[error].add_argument("--adjust", default="maxt")
    for run in (memory, error):
        sub[run].add_argument("--method", default="cbs")
        sub[run].add_argument("--on", action="append")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        options.run(options, Path(folder))


if __name__ == "__main__":
    main()
