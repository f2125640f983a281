"""Small cohorts with two classes."""

import numpy as np
import pandas as pd

from cnseg.model.samples import Cohort
from support import sample_of


def cohort_of(values, chromosomes=2):
    """Samples s00, s01, ... from the rows of a matrix."""
    return Cohort(
        [
            sample_of(*np.array_split(row, chromosomes), name=f"s{i:02}")
            for i, row in enumerate(values)
        ]
    )


def two_classes(samples=16, probes=120, shift=0.6, missing=0.0, seed=0):
    """Values in which every second sample gains probes 20 to 39; those cases; and by name."""
    rng = np.random.default_rng(seed)
    cases = np.arange(samples) % 2 == 1
    values = rng.normal(0, 0.15, (samples, probes))
    values[cases, 20:40] += shift
    values[rng.random(values.shape) < missing] = np.nan
    return values, cases, {f"s{i:02}": int(case) for i, case in enumerate(cases)}


def write_study(folder, values, classes):
    """The cohort and its phenotypes, with the trait `status`, as files."""
    cohort = cohort_of(values)
    probes = cohort[0].probes
    places = {
        "chromosome": probes.chromosome_names(np.arange(len(probes))),
        "position": probes.start,
    }
    table = pd.DataFrame(places | {sample.name: sample.values for sample in cohort})
    table.to_csv(folder / "cohort.tsv", sep="\t", index=False)
    phenotypes = pd.DataFrame({"sample": list(classes), "status": list(classes.values())})
    phenotypes.to_csv(folder / "phenotypes.tsv", sep="\t", index=False)
    return folder / "cohort.tsv", "--phenotypes", folder / "phenotypes.tsv", "--trait", "status"
