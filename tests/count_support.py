"""A small simulated laboratory: bins with biases that its samples share."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

import cnseg

NAMES = [*map(str, range(1, 9)), "X", "Y"]
EACH = 300


@dataclass
class Lab:
    width: int = 50_000
    step: int = 50_000
    depth: float = 300
    seed: int = 0

    def __post_init__(self):
        self.rng = rng = np.random.default_rng(self.seed)
        start = np.tile(1 + self.step * np.arange(EACH), len(NAMES))
        self.bins = pd.DataFrame(
            {"chromosome": np.repeat(NAMES, EACH), "start": start, "end": start + self.width - 1}
        )
        self.size = size = len(start)
        self.level = rng.normal(0, 0.4, size)
        self.waves = np.array(
            [np.convolve(rng.normal(0, w**-0.5, size), np.ones(w), "same") for w in (1, 8, 40)]
        )

    def span(self, name, first=0, stop=EACH):
        return slice(NAMES.index(name) * EACH + first, NAMES.index(name) * EACH + stop)

    def counts(self, *changes, male=False, noise=0.0):
        """Each change is a span and a height in log2."""
        log2 = (
            self.level
            + self.rng.normal(0, 0.12, 3) @ self.waves
            + self.rng.normal(0, noise, self.size)
        )
        log2[self.span("X")] -= male
        log2[self.span("Y")] -= 1 if male else 7
        for span, height in changes:
            log2[span] += height
        return self.rng.poisson(self.depth * 2**log2)

    def cohort(self, **columns):
        return cnseg.read(self.bins.assign(**columns))

    def normals(self, count=12, **others):
        return self.cohort(**{f"n{i}": self.counts(male=i % 2) for i in range(count)} | others)


def called(result, autosomes_only=True):
    """As (chromosome, call) for each altered segment."""
    rows = result.segments.query("call != 'neutral'")
    rows = rows[rows.chromosome.str.isdecimal()] if autosomes_only else rows
    return list(zip(rows.chromosome, rows.call, strict=True))
