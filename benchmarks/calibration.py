"""Are joint's probabilities right? A breakpoint is true if a real one lies in its interval."""

import numpy as np
import pandas as pd

import cnseg
from cnseg.engine.registry import installed
from cnseg.plugin import Suite

SUITES = {"tumour": 500, "germline:noise=gaussian": 900, "germline:noise=t8": 900, "wavy": 500}
BANDS = [0, 0.5, 0.7, 0.85, 0.95, 1]


def stated_and_true(spec: str, replicates: int) -> pd.DataFrame:
    suite, rows = installed().create(Suite, spec), []
    draws = [suite.simulate(i, np.random.default_rng([2027, i])) for i in range(replicates)]
    result = cnseg.segment([draw.samples[0] for draw in draws], "joint")
    for draw, fit in zip(draws, result.fits, strict=True):
        true = np.flatnonzero(np.diff(draw.truths[0])) + 1
        stated = pd.DataFrame(fit.segments.evidence).dropna()
        holds = true.searchsorted(stated.latest, "right") > true.searchsorted(stated.earliest)
        rows.append(stated.assign(true=holds))
    return pd.concat(rows)


if __name__ == "__main__":
    for spec, replicates in SUITES.items():
        table = stated_and_true(spec, replicates)
        bands = table.groupby(pd.cut(table.probability, BANDS), observed=True)
        summary = bands.agg(
            n=("true", "size"), stated=("probability", "mean"), true=("true", "mean")
        )
        print(spec, summary.round(3), sep="\n", end="\n\n")
