"""Toy methods for the harness. They run in other processes, so they note their calls in a file."""

import os
from contextlib import suppress
from pathlib import Path
from typing import ClassVar

import numpy as np

from cnseg.plugin import Segmenter

CLEAN = "tumour:noise=0.001,chromosomes=4"
QUIET = {"merge": "none", "report": False}


class Jumps(Segmenter):
    name: ClassVar[str] = "jumps"
    shares_levels: ClassVar[bool] = True
    tuning_grid: ClassVar = {"height": (0.3, 0.5, 0.7, 9)}
    height: float = 0.05

    def segment(self, profile, context):
        note_call(self, profile)
        return np.flatnonzero(np.abs(np.diff(profile.values)) > self.height) + 1


class Blind(Segmenter):
    name: ClassVar[str] = "blind"
    shares_levels: ClassVar[bool] = True

    def segment(self, profile, context):
        note_call(self, profile)
        return []


def note_call(method, profile):
    with suppress(KeyError), open(os.environ["TOY_CALLS"], "a") as file:
        print(method.label, profile.values[0], file=file)


def calls():
    """On how many profiles each method has run since this was last asked."""
    path = Path(os.environ["TOY_CALLS"])
    labels = [line.split()[0] for line in set(path.read_text().splitlines())]
    path.write_text("")
    return {label: labels.count(label) for label in labels}


def score(result, method, metric):
    rows = result.scores
    return rows[(rows["method"] == method) & (rows["metric"] == metric)].iloc[0]


def untimed(table):
    return table[table["metric"] != "seconds"].reset_index(drop=True)
