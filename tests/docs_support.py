"""Small simulated files under the names that the docs' commands use."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd

import cnseg

CHROMOSOMES, BINS, WIDTH = ["chr1", "chr2", "chr8", "chr17"], 200, 200_000
PLACES = pd.DataFrame(
    {"chromosome": np.repeat(CHROMOSOMES, BINS), "start": np.tile(WIDTH * np.arange(BINS), 4)}
)
SITES = pd.DataFrame({"chromosome": PLACES.chromosome, "position": PLACES.start + 500})
LOST = (PLACES.chromosome == "chr8").to_numpy()
TUMOURS = [f"T{i}" for i in range(11, 19)]
rng = np.random.default_rng(0)


def save(table, name, **options):
    Path(name).parent.mkdir(exist_ok=True)
    table.to_csv(name, sep="\t", index=False, **options)


def ratios(altered=True):
    return -0.5 * LOST * altered + rng.normal(0, 0.1, len(PLACES))


def write_wig(name, values):
    parts = (
        f"fixedStep chrom={chromosome} start=1 step={WIDTH} span={WIDTH}\n"
        + "".join(f"{value}\n" for value in own)
        for chromosome, own in zip(CHROMOSOMES, values.reshape(-1, BINS), strict=True)
    )
    Path(name).write_text("".join(parts))


def write_cohort():
    values = {name: ratios(i % 2) for i, name in enumerate(TUMOURS)}
    for name in ("tumours.tsv", "profiles.tsv", "scans/a.tsv"):
        save(SITES.assign(**values), name)
    save(SITES.assign(**{name: -1 * LOST * (i % 2) for i, name in enumerate(TUMOURS)}), "truth.tsv")
    classes = np.arange(len(TUMOURS)) % 2
    save(pd.DataFrame({"sample": TUMOURS, "TP53_mut": classes, "HER2": classes}), "phenotypes.tsv")
    cnseg.segment(cnseg.read("tumours.tsv")).save("result", report=False)
    shutil.copy("result/segments.seg", "other.seg")


def write_counts():
    bins, gc = PLACES.assign(start=PLACES.start + 1, end=PLACES.start + WIDTH), rng.random(800)
    gc = (0.35 + 0.2 * gc).round(3)

    def reads(altered):
        return rng.poisson(500 * 2 ** (gc - 0.45 - 0.5 * LOST * altered))

    for i in range(3):
        save(bins.assign(**{f"T{i}": reads(True)}), f"tumours/T{i}.tsv")
        save(bins.assign(**{f"N{i}": reads(False)}), f"normals/N{i}.tsv")
    save(bins.assign(gc=gc, mappability=100, LGG=reads(True)), "qdnaseq-counts.tsv")
    write_wig("plasma.reads.wig", reads(True))
    write_wig("gc.wig", gc)
    write_wig("map.wig", np.ones(len(gc)))


def write_alleles():
    genotypes = rng.choice([0, 0.5, 1], len(SITES))
    reads = rng.binomial(80, np.where(LOST & (genotypes == 0.5), 0.3, genotypes))
    save(SITES.assign(T12=ratios()), "Tumor_LogR.txt")
    save(SITES.assign(T12=reads / 80), "Tumor_BAF.txt")
    save(SITES.assign(N12=genotypes), "Germline_BAF.txt")
    genes = [f"G{i // 10}" for i in range(len(PLACES))]
    bins = {"end": PLACES.start + WIDTH, "gene": genes, "log2": ratios(), "depth": 90, "weight": 1}
    save(PLACES.assign(**bins), "T12.cnr")
    fixed = {"ID": ".", "REF": "A", "ALT": "C", "QUAL": ".", "FILTER": "PASS", "INFO": "."}
    records = SITES.set_axis(["#CHROM", "POS"], axis=1).assign(**fixed, FORMAT="AD")
    save(pd.DataFrame(columns=["##fileformat=VCFv4.2"]), "T12.vcf.gz")
    save(records.assign(T12=[f"{80 - own},{own}" for own in reads]), "T12.vcf.gz", mode="a")


def write_annotation():
    name = 'gene_id "1"; gene_name "ERBB2";'
    gene = [["chr17", "x", "gene", 37_844_000, 37_886_000, ".", "+", ".", name]]
    save(pd.DataFrame(gene), "gencode.gtf.gz", header=False, quotechar="'")
    half = BINS * WIDTH // 2
    bands = [
        (chromosome, i * half, (i + 1) * half, f"{arm}11", "gneg")
        for chromosome in CHROMOSOMES
        for i, arm in enumerate("pq")
    ]
    save(pd.DataFrame(bands), "cytoBand.txt.gz", header=False)


def write_sources_of_suites():
    copies = np.repeat([1, 2, 3], 100)
    save(pd.DataFrame({"region": copies, "c": copies + rng.normal(0, 0.1, 300)}), "pools.tsv")
    region = {"chromosome": "chr1", "start": 1, "end": BINS * WIDTH, "least": 0, "most": 0}
    save(pd.DataFrame({"sample": TUMOURS, **region}), "labels.tsv")
    segments = {"chromosome": [1, 2], "end": 10**8, "major": [1, 2], "minor": [0, 1]}
    save(pd.DataFrame({"sample": "k", **segments, "purity": 0.7}), "copies.tsv")


def write_example_files(root):
    """Into the working folder."""
    write_cohort()
    write_counts()
    write_alleles()
    write_annotation()
    write_sources_of_suites()
    shutil.copytree(root / "examples", "examples")
    study = Path("examples/new-method.toml")
    small = study.read_text().replace("replicates = 90", "replicates = 2")
    study.write_text(small.replace("probes=5000", "probes=500"))
    cnseg.benchmark("tumour", "fpop", replicates=2, output="bench")
