"""Every segmenter beside DNAcopy, in one run: speed, and for cbs agreement.

    python benchmarks/peers.py TABLE... [--method M]... [--probes N]...

Each table is `chromosome position` and a column for each sample; `--probes` adds a simulated one.
Needs Rscript with DNAcopy. Where skchange and hmmlearn are installed, they are timed too.
"""

import argparse
import tempfile
from copy import copy
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path

import numpy as np

import cnseg
from cnseg.engine.masking import to_profile
from cnseg.engine.pipeline import Pipeline, Stage
from cnseg.engine.registry import installed
from cnseg.plugin import Segmenter
from timing import header, row, run, seconds, tumours, write_samples

DNACOPY = """
table <- read.delim(commandArgs(TRUE)[1], check.names = FALSE)
names <- colnames(table)[-(1:2)]
data <- DNAcopy::CNA(as.matrix(table[names]), table$chromosome, table$position, sampleid = names)
cat(system.time(found <- DNAcopy::segment(data, verbose = 0)$output)[["elapsed"]])
found <- data.frame(sample = names[match(found$ID, make.names(names))], chromosome = found$chrom,
                    probes = found$num.mark)
write.table(found, commandArgs(TRUE)[2], sep = intToUtf8(9), row.names = FALSE)
"""


def chromosomes(profile):
    return [np.array(profile.values[low:high, None]) for low, high in pairwise(profile.offsets)]


def with_skchange(samples):
    """Our fpop's work: from a sample's values to its noise, its penalty and its breakpoints."""
    from skchange.detectors import FPOP

    for profile in map(to_profile, samples):
        penalty = 2 * np.log(len(profile)) * profile.noise**2
        for values in chromosomes(profile):
            FPOP(penalty=penalty).fit(values).predict(values)


def with_hmmlearn(samples):
    """Our hmm's work: 1 to 5 states with one variance, at most 100 iterations, then decoding."""
    from hmmlearn.hmm import GaussianHMM

    for values in (part for sample in samples for part in chromosomes(to_profile(sample))):
        models = [
            GaussianHMM(k, "tied", n_iter=100, random_state=0, implementation="scaling").fit(values)
            for k in range(1, 6)
        ]
        min(models, key=lambda model: model.aic(values)).predict_proba(values)


def compare(path, methods, scratch):
    from support import breakpoint_f1, read_segments

    cohort = cnseg.read(path)
    theirs = float(run("Rscript", "-e", DNACOPY, path, scratch / "dnacopy.tsv"))
    print(f"\n{path.name}: {len(cohort)} × {len(cohort[0].values):,}; DNAcopy {theirs:.2f} s")
    ours = cnseg.segment(cohort, "cbs", merge="none").segments
    print(f"cbs agrees at F1 {breakpoint_f1(ours, read_segments(scratch / 'dnacopy.tsv')):.3f}")
    header("Method", "ms", "× DNAcopy", "one thread, ms", "× DNAcopy")
    times = {}
    for method in methods:
        times[method], alone = (
            seconds(
                lambda m=method, j=jobs: cnseg.segment(cohort, m, merge="none", jobs=j).segments
            )
            for jobs in (None, 1)
        )
        row(
            method,
            round(1e3 * times[method]),
            round(theirs / times[method]),
            round(1e3 * alone),
            round(theirs / alone),
        )

    pipeline = Pipeline.build("cbs", "mergelevels")
    drafts = [pipeline.through(Stage.SEGMENT, sample) for sample in cohort]
    merging = seconds(lambda: [pipeline.run(copy(d), Stage.MERGE, Stage.MERGE) for d in drafts])
    row("mergelevels alone", "", "", round(1e3 * merging), round(theirs / merging))
    peers = ("fpop", "skchange", with_skchange, 5), ("hmm", "hmmlearn", with_hmmlearn, 0)
    for method, package, work, repeats in peers:
        if method in times and find_spec(package):
            peer = seconds(lambda work=work: work(cohort), repeats)
            print(f"{package}: {peer:.3f} s, {peer / times[method]:.1f} times {method}'s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", type=Path)
    parser.add_argument("--method", action="append")
    parser.add_argument("--probes", action="append", type=int, default=[])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        simulated = [write_samples(scratch / f"{n}.tsv", tumours(n)) for n in options.probes]
        for path in (*options.tables, *simulated):
            compare(path, options.method or installed().usual(Segmenter), scratch)


if __name__ == "__main__":
    main()
