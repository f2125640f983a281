"""Small tumours with known copies of each allele."""

import numpy as np
import pandas as pd

import cnseg

EACH = 500
DIPLOID = [(1, 1), (1, 0), (1, 1), (2, 1), (1, 1), (2, 0), (1, 1), (1, 1), (1, 0), (3, 1), (1, 1)]
DOUBLED = [(2, 2), (2, 0), (2, 1), (2, 2), (3, 2), (2, 1), (2, 2), (2, 0), (4, 2), (1, 1), (2, 2)]


def tumour_table(copies, purity, compression=1, genotyped=True, depth=100, run=slice(0)):
    """`copies` are for each chromosome, or for each probe. No site in `run` is heterozygous."""
    rng = np.random.default_rng(0)
    copies = np.repeat(copies, EACH, axis=0) if len(copies) < EACH else copies
    major, minor = (purity * copies + 1 - purity).T
    ratios = compression * np.log2(major + minor)
    genotype = rng.choice([0, 0.5, 1], len(major))
    genotype[run] = genotype[run] > 0
    either = np.where(rng.random(len(major)) < 0.5, major, minor) / (major + minor)
    index = np.arange(len(major))
    table = {"chromosome": 1 + index // EACH, "position": 100_000 * (1 + index % EACH)}
    table["t"] = ratios + rng.normal(-ratios.mean(), 0.12, len(major))
    table["baf"] = rng.binomial(depth, np.where(genotype == 0.5, either, genotype)) / depth
    return pd.DataFrame(table | ({"genotype": genotype} if genotyped else {}))


def segmented(table, **options):
    return cnseg.segment(cnseg.read(table), **options)
