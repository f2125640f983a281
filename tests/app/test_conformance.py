"""Every installed method keeps the contract."""

import pandas as pd
import pytest

import cnseg
from cnseg.engine.registry import installed
from cnseg.plugin import Reader
from cnseg.plugin.hooks import KINDS
from cnseg.testing import assert_conforms

METHODS = {
    f"{base.kind}-{name}": installed().find(base, name)
    for base in KINDS
    if base is not Reader  # their tests have the example files
    for name in installed().names(base)
}


def test_every_plugin_loads():
    assert installed().failures == {}


@pytest.fixture(scope="module")
def side_files(tmp_path_factory):
    """For the parameters that have no default."""
    folder = tmp_path_factory.mktemp("side")
    regions = "".join(f"chr{c}\t0\t150000\tp1\nchr{c}\t150000\t900000\tq1\n" for c in "123")
    (folder / "regions.bed").write_text(regions)
    pools = [f"{copies},{copies + i / 50}" for copies in (1, 2, 3) for i in range(-9, 10)]
    (folder / "pools.csv").write_text("\n".join(["region,c", *pools]))
    cnseg.simulate("tumour", replicates=3, output=folder)
    (folder / "labels.csv").write_text(
        "sample,chr,start,end,least,most\ns0,1,1,9999,0,0\ns1,1,1,9999,0,\n"
    )
    names = {
        "labels": "labels.csv",
        "genes": "regions.bed",
        "cytobands": "regions.bed",
        "pools": "pools.csv",
    }
    return {
        k: folder / n
        for k, n in (names | {"profiles": "profiles.tsv", "truth": "truth.tsv"}).items()
    }


@pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)
def test_conforms(method, side_files):
    if not method.available():
        pytest.skip(method.why_unavailable())
    needed = [key for key, field in method.model_fields.items() if field.is_required()]
    assert_conforms(method(**{key: side_files[key] for key in needed}))


def test_a_combination_conforms():
    assert_conforms("cbs+lrs")


ROWS = [(f"{1000 * i}", f"{1000 * i + 50}", f"{(-1) ** i / 10}") for i in range(1, 30)]
EXAMPLES = {
    "table": ("chr\tstart\tend\ts", "1\t{0}\t{1}\t{2}"),
    "agilent": ("FEPARAMS\tx\nFEATURES\tSystematicName\tLogRatio", "DATA\tchr1:{0}-{1}\t{2}"),
    "penncnv": ("Name\tChr\tPosition\ts.Log R Ratio", "rs{1}\t1\t{0}\t{2}"),
    "illumina": (
        "[Header]\n[Data]\nSNP Name,Sample ID,Chr,Position,Log R Ratio",
        "rs{1},s,1,{0},{2}",
    ),
    "cnvkit": ("chromosome\tstart\tend\tgene\tlog2", "1\t{0}\t{1}\t-\t{2}"),
    "gatk": ("@HD\tVN:1.6\nCONTIG\tSTART\tEND\tLOG2_COPY_RATIO", "1\t{0}\t{1}\t{2}"),
    "igv": ("Chromosome\tStart\tEnd\tFeature\ts", "1\t{0}\t{1}\tp\t{2}"),
    "affymetrix": ("ProbeSetName\tChromosome\tPosition\tLog2Ratio", "p{1}\t1\t{0}\t{2}"),
    "mosdepth": ("1\t0\t50\t30.5", "1\t{0}\t{1}\t29.5"),
    "snp-pileup": ("Chromosome,Position,File1R,File1A,File2R,File2A", "1,{0},20,22,{1},30"),
    "wig": ("variableStep chrom=1", "{0} {2}"),
    "bedgraph": ("track type=bedGraph", "chr1\t{0}\t{1}\t{2}"),
}


@pytest.mark.parametrize("name", installed().names(Reader))
def test_a_reader_conforms(cli, tmp_path, name):
    header, row = EXAMPLES.get(name, EXAMPLES["table"])
    (path := tmp_path / ("s.regions.bed" if name == "mosdepth" else "example")).write_text(
        "\n".join([header, *(row.format(*r) for r in ROWS), ""])
    )
    if name == "parquet":
        pd.read_csv(path, sep="\t").to_parquet(path)
    status, output, _ = cli("plugin", "check", name, "--example", path)
    assert (status, output.count("pass")) == (0, 4), output
    assert "give an example" in cli("plugin", "check", name)[2]
