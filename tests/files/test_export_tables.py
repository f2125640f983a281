import gzip

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cnseg
from cnseg.files.exporters.coordinates import export_columns
from cnseg.files.gene_files import read_genes
from cnseg.files.regions import Regions
from export_support import ODD_NAMES, fit, lines, result, table, tumour

BED = """\
track name=genes
1\t649\t660\tSEPT9
1\t150\t350\tSPANS
1\t749\t800\tBEYOND
1\t619\t630\tSEPT9
2\t200\t210\t=A1
7\t0\t100\tELSEWHERE
"""
GTF = """\
#!genome-build none
1\tt\texon\t650\t660\t.\t+\t.\tgene_id "G1"; gene_name "SEPT9";
1\tt\tgene\t151\t350\t.\t-\t.\tgene_id "SPANS";
1\tt\tgene\t750\t800\t.\t+\t.\tother_gene_name "no"; gene_id "G3"; gene_name "BEYOND";
1\tt\tCDS\t620\t630\t.\t+\t0\tgene_id "G1"; gene_name "SEPT9";
2\tt\tgene\t201\t210\t.\t+\t.\tgene_id "G4"; gene_name "=A1";
7\tt\tgene\t1\t100\t.\t+\t.\tgene_id "G5"; gene_name "ELSEWHERE";
"""
CYTOBANDS = """\
chr1\t0\t150\tp12\tgneg
chr1\t150\t350\tp11\tacen
chr1\t350\t5000\tq11\tacen
chr2\t0\t500\tp11\tacen
chr2\t500\t1000\tq11\tacen
"""


@pytest.fixture
def genes(tmp_path):
    (tmp_path / "genes.bed").write_text(BED)
    return tmp_path / "genes.bed"


@pytest.fixture
def cytobands(tmp_path):
    (tmp_path / "bands.txt").write_text(CYTOBANDS)
    return tmp_path / "bands.txt"


@pytest.mark.parametrize(
    "text", [BED, GTF, "Genes\n\nChr;Start;End;Symbol\n" + BED.split("\n", 1)[1].replace("\t", ";")]
)
def test_genes_by_samples(tmp_path, text):
    (tmp_path / "genes.gz").write_bytes(gzip.compress(text.replace("\n", "\r\n").encode()))
    samples = result(tumour("gene", shift=0.25), fit("b", ("1", [1, 1000], [0, 0])))
    (path,) = cnseg.export(samples, "genes", tmp_path / "g.tsv", genes=tmp_path / "genes.gz")
    assert table(path) == [
        ["gene", "chromosome", "start", "end", "gene", "b"],
        ["SPANS", "1", "151", "350", "0.5", "0.0"],
        ["SEPT9", "1", "620", "660", "0.5", "0.0"],
        ["BEYOND", "1", "750", "800", "", "0.0"],
        ["=A1", "2", "201", "210", "1.0", ""],
        ["ELSEWHERE", "7", "1", "100", "", ""],
    ]


def test_a_workbook_keeps_names_as_text(tmp_path, genes, cytobands):
    options = {"genes": genes, "cytobands": cytobands, "values": "call"}
    (path,) = cnseg.export(result(*map(tumour, ODD_NAMES)), "genes", tmp_path / "g.xlsx", **options)
    sheet = openpyxl.load_workbook(path).active
    header, spans, *_ = sheet.values
    assert list(header[5:]) == ODD_NAMES
    assert spans[:6] == ("SPANS", "1", 151, 350, "1p11", "gain")
    assert {cell.data_type for row in sheet for cell in row if cell.value} == {"s", "n"}


def test_distant_copies_of_a_gene_stay_apart(tmp_path):
    (tmp_path / "g.bed").write_text("1\t0\t10\tU6\n1\t9000000\t9000010\tU6\n1\t20\t30\n")
    assert read_genes(tmp_path / "g.bed").name.tolist() == ["U6", "1:21-30", "U6"]


def test_chromosome_23_matches_x_and_23(tmp_path):
    sample = result(fit("s", ("22", [1, 9], [0, 0]), ("23", [1, 9], [1, 1])))
    for name in ("chrX", "23"):
        (tmp_path / "g.bed").write_text(f"{name}\t2\t5\tAR\n")
        (path,) = cnseg.export(sample, "genes", tmp_path / "g.tsv", genes=tmp_path / "g.bed")
        assert table(path)[1] == ["AR", name, "3", "5", "1.0"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("scaffold_1\t0\t10\tA\n", "none of the chromosomes of the probes"),
        ("1\t0\t10\tA\n1\t20\t10\tB\n", "line 2: 20 to 10"),
        (GTF + "1\tt\tgene\tx\n", "line 8: this is not a row"),
        ("1\tt\tgene\t1\t9\t.\t+\t.\tID=a\n", "no row has a gene_id"),
    ],
)
def test_a_bad_gene_file_is_named(tmp_path, text, message):
    (tmp_path / "bad").write_text(text)
    with pytest.raises(cnseg.CnsegError, match=f"bad.*{message}"):
        cnseg.export(result(tumour()), "genes", tmp_path / "g.tsv", genes=tmp_path / "bad")


@given(st.lists(st.tuples(st.sampled_from("X213"), *[st.integers(0, 600)] * 2), max_size=8))
def test_overlaps_agree_with_a_loop_over_all_pairs(spans):
    spans = [(name, start, start + length) for name, start, length in [("1", 1, 0), *spans]]
    columns = export_columns(tumour())
    segments = list(zip(columns["standard"], columns["start"], columns["end"], strict=True))
    expected = [
        (i, j, min(b, end) - max(a, start) + 1)
        for i, (name, a, b) in enumerate(spans)
        for j, (other, start, end) in enumerate(segments)
        if name == other and a <= end and start <= b
    ]
    found = Regions.of(None, [("g", *span) for span in spans]).overlaps(columns)
    assert list(zip(*found, strict=True)) == expected


def test_cns_lists_each_segments_genes(tmp_path, genes):
    (path,) = cnseg.export(result(tumour()), "cns", tmp_path / "s.cns", genes=genes)
    assert [row[3] for row in table(path)[1:6]] == ["-", "SPANS", "SPANS", "-", "SEPT9"]


def test_band_names(tmp_path, cytobands):
    expected = ["1p12", "1p12-p11", "1p11-q11", "1q11", "1q11", "2p11", "2p11", "2q11", ""]
    (path,) = cnseg.export(result(tumour()), "bands", tmp_path / "b.tsv", cytobands=cytobands)
    assert [row[-1] for row in table(path)] == ["band", *expected]
    (path,) = cnseg.export(result(tumour()), "bed", tmp_path / "b.bed", cytobands=cytobands)
    assert [row[-1] for row in lines(path)] == [name or "." for name in expected]


@pytest.mark.parametrize("to", ["bands", "arms"])
def test_cytobands_of_another_genome_are_refused(tmp_path, cytobands, to):
    with pytest.raises(cnseg.CnsegError, match="none of the chromosomes"):
        cnseg.export(result(fit("s", ("2L", [1], [0]))), to, tmp_path / "x", cytobands=cytobands)


def test_arm_calls(tmp_path, cytobands):
    bases = np.arange(1, 1001)
    one = ("1", bases[:400], np.repeat([0.5], 400))  # barely reaches into q
    two = ("2", bases, np.repeat([-1, 0, 1], [450, 250, 300]))
    sample = result(fit("s", one, two, shift=0.25))
    (path,) = cnseg.export(sample, "arms", tmp_path / "a.tsv", cytobands=cytobands)
    assert [" ".join(row) for row in table(path)] == [
        "sample chromosome arm covered gained lost log2 call",
        "s 1 1p 1.0 1.0 0.0 0.5 gain",
        "s 1 1q 0.0107527 1.0 0.0 0.5 ",
        "s 2 2p 1.0 0.0 0.9 -0.9 loss",
        "s 2 2q 1.0 0.6 0.0 0.6 neutral",
    ]
    cnseg.export(sample, "arms", path, cytobands=cytobands, arm_share=0.6)
    assert table(path)[-1][-1] == "gain"
