"""Results made by hand, so that the tests of exports depend on no method."""

import csv
from dataclasses import replace

import numpy as np

from cnseg.app.authoring.cases import true_fit
from cnseg.model.samples import Probes, Sample
from cnseg.segmenting.result import Result

ODD_NAMES = ["007", "NA", "O'Neil", "Müller", "a b", "../x", "=1+1", 'say "x"']


def fit(name, *blocks, shift=0.0, length=1):
    """Each block is a chromosome's or arm's name, its probes' positions and their true values."""
    names, positions, truths = zip(*blocks, strict=True)
    start, truth = np.concatenate(positions), np.concatenate(truths).astype(float)
    probes = Probes(names, np.cumsum([0, *map(len, positions)]), start, start + length - 1)
    return true_fit(Sample(name, probes, truth + shift), truth)


def tumour(name="s", shift=0.0):
    """A probe at 0, a one-probe loss, two separate gains, and a gain on both arms of chr2."""
    return fit(
        name,
        ("chr1", [0, 100, 200, 300, 400, 500, 600, 700], [-1, 0, 0, 0.5, 0.5, 0, 0.5, 0.5]),
        ("chr2", [100, 200, 300], [0, 1, 1]),
        ("chr2", [900, 1000], [1, 1]),
        ("chrX", [100, 200], [0, 0]),
        shift=shift,
    )


def with_intervals(plain, earliest, latest):
    evidence = {"earliest": np.array(earliest, float), "latest": np.array(latest, float)}
    return replace(plain, segments=replace(plain.segments, evidence=evidence))


def result(*fits):
    return Result(fits, {"command": "segment"})


def lines(path):
    return [line.split("\t") for line in path.read_text(encoding="utf-8").splitlines()]


def table(path):
    with path.open(encoding="utf-8", newline="") as stream:
        return list(csv.reader(stream, delimiter="\t"))
