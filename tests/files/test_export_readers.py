"""Other projects' programs read the exports as they were meant."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

import cnseg
from export_support import ODD_NAMES, fit, lines, result, tumour, with_intervals


def program(name):
    """Runs it, and returns its output as rows. Unless `chatty`, a warning fails the test."""
    if not shutil.which(name):
        pytest.skip(f"needs {name}")

    def run(*arguments, chatty=False):
        done = subprocess.run([name, *map(str, arguments)], capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        assert chatty or not done.stderr
        return [line.split("\t") for line in done.stdout.splitlines()]

    return run


def test_bcftools_indexes_and_queries_the_vcf(tmp_path):
    bcftools = program("bcftools")
    plain = fit("ci", ("chr1", [100, 200, 350, 450, 550], [0, 0, -1, -1, 0]))
    other = with_intervals(plain, [np.nan, 1, 4], [np.nan, 2, 4])
    (vcf,) = cnseg.export(result(*map(tumour, ODD_NAMES), other), "vcf", tmp_path / "x.vcf")
    packed = tmp_path / "x.vcf.gz"
    bcftools("view", "-Oz", "-o", packed, vcf)
    bcftools("index", "--tbi", packed)
    assert bcftools("query", "-l", packed) == [[name] for name in [*ODD_NAMES, "ci"]]
    assert len(bcftools("view", "-H", packed)) == 6
    fields = r"[%SAMPLE\t%POS\t%END\t%SVLEN\t%CIPOS\t%CN\n]"
    found = bcftools("query", "-r", "chr1:420-420", "-i", 'FMT/CALL="loss"', "-f", fields, packed)
    assert found == [["ci", "349", "450", "101", "-249,0", "1"]]


def test_bcftools_finds_the_carriers(tmp_path):
    (vcf,) = cnseg.export(result(tumour()), "vcf", tmp_path / "x.vcf")
    assert len(program("bcftools")("view", "-H", "-i", 'GT="alt"', vcf)) == 5


READ_WITH_HTSJDK = """class Read { public static void main(String[] given) {
  for (var v : new htsjdk.variant.vcf.VCFFileReader(new java.io.File(given[0]), false))
    System.out.println(v.getStructuralVariantType() + " " + v.getEnd() + " "
      + v.getAttribute("SVLEN") + " " + v.getGenotype(0).getType());
}}"""


def test_htsjdk_reads_version_4_2_with_its_types(tmp_path):
    if not (jar := Path("/usr/share/java/htsjdk.jar")).exists() or not shutil.which("javac"):
        pytest.skip("needs Debian's libhtsjdk-java and a JDK")
    (vcf,) = cnseg.export(result(tumour()), "vcf", tmp_path / "x.vcf", vcf_version=4.2)
    (source := tmp_path / "Read.java").write_text(READ_WITH_HTSJDK)
    rows = program("java")("-cp", jar, source, vcf)
    assert rows[:2] == [["DEL 2 -1 HET"], ["DUP 400 101 HET"]]


def test_bcftools_reads_a_genome_with_no_alteration(tmp_path):
    (vcf,) = cnseg.export(result(fit("s", ("1", [1, 2], [0, 0]))), "vcf", tmp_path / "x.vcf")
    assert program("bcftools")("view", "-H", vcf) == []


def test_bedtools_finds_the_first_and_last_base_and_no_other(tmp_path):
    bedtools = program("bedtools")
    (bed,) = cnseg.export(result(*map(tumour, ODD_NAMES)), "bed", tmp_path / "x.bed")
    assert len(bedtools("merge", "-i", bed)) == 9  # which needs sorted input
    bases = tmp_path / "bases.bed"
    bases.write_text("".join(f"chr1\t{at - 1}\t{at}\n" for at in (299, 300, 400, 401)))
    hits = bedtools("intersect", "-wb", "-a", bases, "-b", bed)
    assert sorted((row[2], row[6], row[9]) for row in hits) == sorted(
        (at, name, "gain") for at in ("300", "400") for name in ODD_NAMES
    )


def test_cnvkit_reads_cns_and_seg_alike(tmp_path):
    cnvkit = program("cnvkit.py")
    sample = fit("s", ("chr1", 100 * np.arange(1, 7), [0, 0, 1, 1, -1, 0]), ("chr2", [0], [0]))
    (cns,) = cnseg.export(result(sample), "cns", tmp_path / "s.cns")
    (seg,) = cnseg.export(result(sample), "seg", tmp_path / "s.seg")
    (tmp_path / "theirs").mkdir()
    cnvkit("import-seg", seg, "-d", tmp_path / "theirs", chatty=True)
    cnvkit("call", cns, "-m", "clonal", "-o", tmp_path / "called.cns", chatty=True)

    def column(path, name):
        header, *rows = lines(path)
        return [row[header.index(name)] for row in rows]

    for name in ("chromosome", "start", "end", "log2", "probes"):
        assert column(tmp_path / "theirs/s.cns", name) == column(cns, name)
    assert column(tmp_path / "called.cns", "cn") == ["2", "4", "1", "2", "2"]
