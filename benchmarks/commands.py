"""Everything that users call, as a whole process and from Python, on a small and a large input.

python benchmarks/commands.py [bars] [first] [commands] [readers] [alleles]

`bars` needs Rscript with data.table and DNAcopy.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import cnseg
from cnseg.engine.registry import installed
from cnseg.plugin import Segmenter
from timing import CNSEG, header, row, run, seconds, tumours, with_environment, write_samples

IN_R = """
table <- data.table::fread(commandArgs(TRUE)[1])
found <- DNAcopy::segment(DNAcopy::CNA(table[[3]], table[[1]], table[[2]]), verbose = 0)
data.table::fwrite(found$output, commandArgs(TRUE)[2])
"""
ONE_KERNEL = """
import pandas, numba
@numba.njit(cache=True)
def double(x):
    return 2 * x
double(1)
"""
SIZES = {"small": (2_000, 20, 25), "large": (244_000, 20, 150)}
"""Probes, samples and changes."""


def took(*command, repeats=9, **options):
    return seconds(lambda: run(*command, **options), repeats)


def bars(folder):
    small = write_samples(folder / "small.tsv", tumours(2_000, changes=25))
    large = write_samples(folder / "large.tsv", tumours(1_800_000))
    (folder / "kernel.py").write_text(ONE_KERNEL)
    out = ("-o", folder / "out")
    header("Whole process", "s", "Against", "s", "Ratio")
    pandas = "`import pandas`", took(sys.executable, "-c", "import pandas")
    kernel = "pandas, numba, one cached kernel", took(sys.executable, folder / "kernel.py")
    r = "R: data.table, DNAcopy", took("Rscript", "-e", IN_R, large, folder / "r.csv", repeats=0)
    for name, arguments, (peer, theirs) in (
        ("`--help`", ["--help"], pandas),
        ("`methods`", ["methods"], pandas),
        ("`segment`, 2,000 probes", ["segment", small, *out], kernel),
        ("the same, `--method cbs`", ["segment", small, "--method=cbs", *out], kernel),
        (
            "1.8 million, `--method cbs --no-report`",
            ["segment", large, "--method=cbs", "--no-report", *out],
            r,
        ),
        ("1.8 million, defaults", ["segment", large, *out], r),
    ):
        ours = took(*CNSEG, *arguments)
        row(name, ours, peer, theirs, ours / theirs)


def first(folder):
    small = write_samples(folder / "small.tsv", tumours(2_000, changes=25))
    header("First run of", "s")
    for method in installed().usual(Segmenter):
        empty = with_environment(NUMBA_CACHE_DIR=folder / method)
        arguments = ("segment", small, "--method", method, "-o", folder / "out")
        row(method, took(*CNSEG, *arguments, repeats=0, env=empty))


def write_genes(path, probes, every=12):
    rows = np.arange(0, len(probes), every)
    start = probes.start[rows]
    genes = {"chromosome": probes.chromosome_names(rows), "start": start, "end": start + 5000}
    pd.DataFrame(genes | {"name": [f"G{row}" for row in rows]}).to_csv(
        path, sep="\t", header=False, index=False
    )
    return path


def tasks(home):
    """By name: the command's arguments, and the same work from Python."""
    table, traits, result = home / "cohort.tsv", home / "traits.csv", home / "result"
    cohort, truth = cnseg.read(table), home / "truth.tsv"
    found, other = cnseg.segment(cohort), cnseg.segment(cohort, "cbs")
    found.save(result, report=False), other.save(home / "other", report=False)
    write_samples(truth, (cnseg.Sample(f.name, f.profile.probes, f.fitted) for f in other.fits))
    study = (table, "--phenotypes", traits, "--trait", "class")

    def associate(on, count):
        arguments = ["associate", *study, "--on", on, "--permutations", count]
        return arguments, lambda: cnseg.associate(
            cohort, traits, "class", on=on, permutations=count
        )

    yield "segment", ["segment", table, "--no-report"], lambda: cnseg.segment(cohort).segments
    yield "segment, with report", ["segment", table], lambda: cnseg.segment(cohort).save(home / "a")
    yield "associate, 1,000 permutations", *associate("probes", 1000)
    yield "the same, on segments", *associate("segments", 1000)
    yield "on the statistic, 100", *associate("statistic", 100)
    yield "classify", ["classify", *study], lambda: cnseg.classify(cohort, traits, "class")
    yield (
        "concordance",
        ["concordance", result, home / "other"],
        lambda: cnseg.concordance([found, other]),
    )
    yield "score", ["score", truth, result], lambda: cnseg.score(truth, result)
    for to in ("seg", "gistic", "cbioportal", "bed", "vcf", "cns"):
        yield (
            f"export {to}",
            ["export", result, "--to", to],
            lambda to=to: cnseg.export(found, to, home / to),
        )
    genes, segments = write_genes(home / "genes.bed", cohort[0].probes), result / "segments.tsv"
    for to in ("genes", "gene-means"):
        yield (
            f"export {to}",
            ["export", result, "--to", to, "--genes", genes],
            lambda to=to: cnseg.export(found, to, home / to, genes=genes),
        )
    yield (
        "import",
        ["import", home / "seg"],
        lambda: cnseg.import_segments(home / "seg", home / "i"),
    )
    yield (
        "import, with probes",
        ["import", segments],
        lambda: cnseg.import_segments(segments, home / "i"),
    )
    for view in ("profile", "cohort", "levels"):
        options = {"view": view} | ({} if view == "cohort" else {"sample": cohort.names[0]})
        arguments = ["plot", result, *(f"--{key}={value}" for key, value in options.items())]
        yield f"plot {view}", arguments, lambda o=options: found.plot(home / "view.png", **o)
    count = len(cohort[0].values) // 100
    yield (
        "simulate",
        ["simulate", "tumour", "--replicates", count],
        lambda: cnseg.simulate("tumour", replicates=count),
    )
    few = ("--suite=tumour", "--method=joint", "--method=cbs", f"--replicates={count // 4}")
    yield (
        "benchmark, 2 segmenters",
        ["benchmark", *few],
        lambda: cnseg.benchmark("tumour", ["joint", "cbs"], replicates=count // 4),
    )


def commands(folder):
    times = {}
    for size, (probes, samples, changes) in SIZES.items():
        (home := folder / size).mkdir()
        cohort = list(tumours(probes, samples, changes))
        write_samples(home / "cohort.tsv", cohort)
        traits = {"sample": [sample.name for sample in cohort], "class": np.arange(samples) % 2}
        pd.DataFrame(traits).to_csv(home / "traits.csv", index=False)
        for number, (name, arguments, call) in enumerate(tasks(home)):
            # A benchmark would find its scores in a folder that it has already written.
            ending = ".png" if name.startswith("plot") else ""
            run(*CNSEG, *arguments, "-o", home / f"warm-{number}{ending}")
            output = home / f"{number}{ending}"
            pair = took(*CNSEG, *arguments, "-o", output, repeats=0), seconds(call, 1)
            times.setdefault(name, []).extend(pair)
    header("Seconds", "Command, small", "Python, small", "Command, large", "Python, large")
    for name, figures in times.items():
        row(name, *figures)


def formats(probes):
    """By name: the text above the header, the table, and how it is saved."""
    (sample,) = tumours(probes)
    chromosome = sample.probes.chromosome_names(np.arange(probes))
    start, log2 = sample.probes.start, sample.values
    plain = pd.DataFrame({"chromosome": chromosome, "position": start, "s": log2})
    names, bins = "p" + plain.index.astype(str), {"start": start, "end": start + 60}
    place = (
        "chr"
        + plain.chromosome
        + ":"
        + plain.position.astype(str)
        + "-"
        + (plain.position + 60).astype(str)
    )
    snp = {"Name": names, "Chr": chromosome, "Position": start}
    yield "table.tsv", "", plain, {}
    yield "table.tsv.gz", "", plain, {}
    yield "table.parquet", "", plain, {}
    yield "table.xlsx", "", plain[:200_000], {}
    yield "semicolons.csv", "A title\n\n", plain.sample(frac=1), {"sep": ";", "decimal": ","}
    yield (
        "long.tsv",
        "",
        plain.melt(["chromosome", "position"], var_name="sample", value_name="log2"),
        {},
    )
    cnr = {"chromosome": chromosome, **bins, "gene": "-", "log2": log2, "depth": 9.5, "weight": 0.9}
    yield "cnvkit.cnr", "", pd.DataFrame(cnr), {}
    gatk = {"CONTIG": chromosome, "START": start, "END": start + 60, "LOG2_COPY_RATIO": log2}
    yield "gatk.tsv", "@HD\tVN:1.6\n@RG\tID:GATKCopyNumber\tSM:s\n", pd.DataFrame(gatk), {}
    yield "penncnv.txt", "", pd.DataFrame(snp | {"s.Log R Ratio": log2, "s.B Allele Freq": 0.5}), {}
    report = {
        "SNP Name": names,
        "Sample ID": "s",
        "Chr": chromosome,
        "Position": start,
        "Log R Ratio": log2,
    }
    yield "illumina.txt", "[Header]\nGSGT Version\t1.9.4\n[Data]\n", pd.DataFrame(report), {}
    features = {
        "FEATURES": "DATA",
        "ControlType": 0,
        "SystematicName": place,
        "LogRatio": log2,
        "LogRatioError": 0.1,
    }
    yield (
        "agilent.txt",
        "TYPE\ttext\nFEPARAMS\tProtocol_Name\nDATA\tCGH\n*\nTYPE\ttext\n",
        pd.DataFrame(features),
        {},
    )
    reads = np.random.default_rng(0).poisson(200 * 2**log2)
    counts = {"CONTIG": chromosome, "START": start, "END": start + 999, "COUNT": reads}
    yield "counts.tsv", "@HD\tVN:1.6\n@RG\tID:GATKCopyNumber\tSM:s\n", pd.DataFrame(counts), {}
    steps = "fixedStep chrom=1 start=1 step=100 span=100\n"
    yield "reads.wig", steps, pd.DataFrame({"reads": reads}), {"header": False}
    pileup = {"Chromosome": chromosome, "Position": start, "File1R": 50, "File1A": 50}
    pileup |= {"File2R": reads // 2, "File2A": reads // 3}
    yield "pileup.csv", "", pd.DataFrame(pileup), {"sep": ","}
    yield (
        "track.bedgraph",
        "track type=bedGraph name=s\n",
        pd.DataFrame({"c": chromosome, **bins, "v": log2}),
        {"header": False},
    )


def readers(folder):
    times = {}
    for probes in (2_000, 2_000_000):
        for name, preamble, table, options in formats(probes):
            path = folder / name
            if path.suffix in (".parquet", ".xlsx"):
                (table.to_parquet if path.suffix == ".parquet" else table.to_excel)(
                    path, index=False
                )
            else:
                path.write_text(preamble)
                table.to_csv(path, mode="a", index=False, **({"sep": "\t"} | options))
            times.setdefault(name, []).append(
                round(1e3 * seconds(lambda p=path: cnseg.read(p), 3), 1)
            )
    header("`cnseg.read`, ms", "2,000 probes", "2 million (xlsx: 200,000)")
    for name, figures in times.items():
        row(name, *map(str, figures))


def allele_files(probes):
    """By name: the text above the header, and a table with a site for each probe."""
    rng, size = np.random.default_rng(0), len(probes)
    other = rng.binomial(60, rng.choice([0.01, 0.5, 0.99], size))
    chromosome = probes.chromosome_names(np.arange(size))
    yield "baf.tsv", "", {"chromosome": chromosome, "position": probes.start, "baf": other / 60}
    counts = {"REF_COUNT": 60 - other, "ALT_COUNT": other}
    yield "counts.tsv", "", {"CONTIG": chromosome, "POSITION": probes.start, **counts}
    fixed = {"ID": ".", "REF": "A", "ALT": "C", "QUAL": ".", "FILTER": "PASS", "INFO": "."}
    depths = {"FORMAT": "GT:AD", "s": [f"0/1:{60 - reads},{reads}" for reads in other]}
    records = {"#CHROM": chromosome, "POS": probes.start, **fixed, **depths}
    yield "sites.vcf", "##fileformat=VCFv4.2\n", records


def alleles(folder):
    times = {}
    for probes in (2_000, 2_000_000):
        (sample,) = tumours(probes)
        ratios = write_samples(folder / "ratios.tsv", [sample])
        for name, preamble, table in allele_files(sample.probes):
            (path := folder / name).write_text(preamble)
            pd.DataFrame(table).to_csv(path, sep="\t", mode="a", index=False)
            taken = seconds(lambda r=ratios, p=path: cnseg.read(r, baf=p), 3)
            times.setdefault(name, []).append(round(1e3 * taken, 1))
    header("`cnseg.read` with `baf`, ms", "2,000 sites", "2 million")
    for name, figures in times.items():
        row(name, *map(str, figures))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (bars, first, commands, readers, alleles)}
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](Path(scratch))
