"""Allele frequencies, from every kind of file that has them."""

import gzip

import numpy as np
import pandas as pd
import pytest

import cnseg
from allele_support import DIPLOID, segmented, tumour_table
from export_support import lines, table

T = tumour_table(DIPLOID, 0.6)
B, NORMAL_B = (T.baf * 100).round().astype(int), (T.genotype * 100).astype(int)
PLACES = T[["chromosome", "position"]]


def saved(path, frame, above="", **options):
    path.write_text(above + frame.to_csv(**({"sep": "\t", "index": False} | options)))
    return path


def vcf(path, above="", **samples):
    fixed = {"#CHROM": "chr" + T.chromosome.astype(str), "POS": T.position, "ID": "."}
    fixed |= {"REF": "A", "ALT": "C", "QUAL": ".", "FILTER": "PASS", "INFO": "."}
    odd = T.index % 2 == 1
    depths = {name: (100 - b).astype(str) + "," + b.astype(str) for name, b in samples.items()}
    entries = {name: "0/1:" + own.where(odd, "9:" + own) for name, own in depths.items()}
    frame = pd.DataFrame(fixed | {"FORMAT": np.where(odd, "GT:AD", "GT:GQ:AD")} | entries)
    return saved(path, frame, f"##fileformat=VCFv4.2\n{above}")


def counts(path, name, b):
    frame = pd.DataFrame({"CONTIG": T.chromosome, "POSITION": T.position})
    above = f"@HD\tVN:1.6\n@RG\tID:GATKCopyNumber\tSM:{name}\n"
    return saved(path, frame.assign(REF_COUNT=100 - b, ALT_COUNT=b, REF_NUCLEOTIDE="A"), above)


def tracks(*arguments, **options):
    (sample,) = cnseg.read(*arguments, **options)
    return sample.tracks


@pytest.mark.parametrize(
    ("ratio", "frequency"),
    [
        ("log2", "BAF"),
        ("t", "t.baf"),
        ("t_logR", "t_BAF"),
        ("t.Log R Ratio", "t.B Allele Freq"),
        ("Log R Ratio", "B Allele Freq"),
    ],
)
def test_a_column_goes_with_its_sample(tmp_path, ratio, frequency):
    path = saved(tmp_path / "t.txt", PLACES.assign(**{ratio: T.t, frequency: T.baf}))
    assert tracks(path)["baf"] == pytest.approx(T.baf)


def test_one_column_is_not_given_to_several_samples(caplog):
    assert not any(s.tracks for s in cnseg.read(PLACES.assign(a=T.t, b=-T.t, baf=T.baf)))
    assert "'baf' is not used" in caplog.text


@pytest.mark.parametrize(
    "changes",
    [
        {"baf": T.baf * 100},
        {"baf": 0.5 + (T.baf - 0.5).abs()},
        {"genotype": T.genotype * 2},
        {"genotype": T.genotype.map({0: "AA", 0.5: "AB", 1: "BB"})},
        {"genotype": T.genotype.map({0: "0/0", 0.5: "1|0", 1: "1/1"})},
    ],
)
def test_other_ways_to_write_them_give_the_same_copies(changes):
    found = segmented(T.assign(**changes)).segments
    assert list(zip(found.major, found.minor, strict=True)) == DIPLOID


def test_affymetrix_differences_serve_as_frequencies():
    total = np.repeat(0.6 * np.sum(DIPLOID, axis=1) + 0.8, len(T) // len(DIPLOID))
    frame = PLACES.assign(Log2Ratio=T.t, **{"Allele.Difference": (0.5 - T.baf) * total})
    assert segmented(frame).qc.purity[0] == pytest.approx(0.6, abs=0.03)


def test_a_vcf_with_its_normal(tmp_path):
    ratios = saved(tmp_path / "t.tsv", PLACES.assign(t=T.t))
    path = vcf(tmp_path / "x.vcf", "##normal_sample=b1\n", b1=NORMAL_B, T=B)
    (packed := tmp_path / "x.vcf.gz").write_bytes(gzip.compress(path.read_bytes()))
    for found in (tracks([ratios, packed]), tracks(ratios, baf=path)):
        assert found["baf"] == pytest.approx(T.baf)
        assert found["normal_baf"] == pytest.approx(T.genotype)
        assert set(found["allele_depth"]) == {100}
    with pytest.raises(cnseg.CnsegError, match="give it with --baf"):
        cnseg.read(path)


def test_another_persons_normal_is_refused(tmp_path):
    ratios, own = saved(tmp_path / "t.tsv", PLACES.assign(t=T.t)), counts(tmp_path / "1", "t", B)
    with pytest.raises(cnseg.CnsegError, match="'t' and the normal 'n' are not of one person"):
        tracks(ratios, baf=own, normal_baf=counts(tmp_path / "2", "n", np.roll(NORMAL_B, 1)))
    with pytest.raises(cnseg.CnsegError, match="'t' and its normal are not of one person"):
        segmented(T.drop(columns="genotype").assign(normal_baf=np.roll(T.genotype, 1)))


def test_gatk_counts_are_matched_by_name_and_placed_on_bins(tmp_path, caplog):
    bins = (
        PLACES[::5]
        .assign(end=T.position + 499_999, a=T.t, b=T.t)
        .rename(columns={"position": "start"})
    )
    options = {"baf": counts(tmp_path / "1.tsv", "b", B)}
    options["normal_baf"] = counts(tmp_path / "b.n.tsv", "other", NORMAL_B)
    a, b = cnseg.read(saved(tmp_path / "r.tsv", bins), **options)
    assert not a.tracks
    assert "no file of alleles is of 'a'" in caplog.text
    has_one = (T.genotype.to_numpy().reshape(-1, 5) == 0.5).any(axis=1)
    assert ((b.tracks["normal_baf"] == 0.5) == has_one).all()
    assert (T.baf.to_numpy().reshape(-1, 5) == b.tracks["baf"][:, None].round(2)).any(axis=1).all()
    with pytest.raises(cnseg.CnsegError, match="no file of alleles is of 'c', 'd'"):
        cnseg.read(PLACES.assign(c=T.t, d=T.t), baf=options["baf"])


def test_ascats_four_tables_in_a_folder(tmp_path):
    columns = {
        "Tumor_LogR": T.t,
        "Tumor_BAF": T.baf,
        "Germline_LogR": T.t,
        "Germline_BAF": T.genotype,
    }
    for name, values in columns.items():
        frame = pd.DataFrame({"chrs": T.chromosome, "pos": T.position, "S1": values, "S2": values})
        saved(tmp_path / f"{name}.txt", frame.rename("SNP{}".format), index=True)
    cohort = cnseg.read(tmp_path)
    assert cohort.names == ["S1", "S2"]
    assert cohort[1].tracks["baf"] == pytest.approx(T.baf)
    assert cohort[1].tracks["normal_baf"] == pytest.approx(T.genotype)


def test_snp_pileup_gives_ratios_and_alleles(tmp_path):
    reads = (200 * 2**T.t).round()
    frame = PLACES.assign(File1R=100 - NORMAL_B, File1A=NORMAL_B, File1E=0, File1D=0)
    frame = frame.assign(File2R=(reads * (1 - T.baf)).round(), File2A=(reads * T.baf).round())
    twins = frame.assign(position=frame.position + 1, File1R=100, File1A=0)  # in the same reads
    result = cnseg.segment(
        cnseg.read(saved(tmp_path / "p.csv", pd.concat([frame, twins]), sep=","))
    )
    assert (result.names, result.qc.probes[0]) == (["p"], len(T))
    assert result.qc.purity[0] == pytest.approx(0.6, abs=0.03)


def test_the_command_writes_fits_and_the_exports_carry_the_copies(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    saved(tmp_path / "t.tsv", T)
    (tmp_path / "g.bed").write_text("6\t1000000\t2000000\tA\n10\t1000000\t2000000\tB\n")
    assert "'t' has purity 0.6" in cli("segment", "t.tsv", "--genes", "g.bed", "-o", "out")[1]
    assert table(tmp_path / "out/fits.tsv")[0][:4] == ["sample", "rank", "purity", "ploidy"]
    assert cnseg.open_result("out").fits[0].tables == segmented(T).fits[0].tables
    (path,) = cnseg.export("out", "vcf", "x.vcf")
    (neutral,) = [row for row in lines(path) if row[0] == "6"]
    assert (neutral[4], neutral[9].split(":")[-4:]) == ("<CNV>", ["loh", "2", "0", "1"])
    cns = pd.read_csv(cnseg.export("out", "cns", "x.cns")[0], sep="\t")
    assert list(zip(cns.cn1, cns.cn2, strict=True)) == DIPLOID
    for values, expected in {"copies": ["2", "4"], "minor": ["0", "1"]}.items():
        (path,) = cnseg.export("out", "genes", "g.tsv", values=values)
        assert [row[-1] for row in table(path)[1:]] == expected
    assert [a.get_ylabel()[:6] for a in cnseg.plot("out").axes] == ["log₂ r", "Allele", "Copies"]
    assert cnseg.plot("out", view="fits").axes[0].texts[0].get_text() == "1"
    assert cli("segment", "t.tsv", "--no-alleles", "-o", "out")[0] == 0
    assert not (tmp_path / "out/fits.tsv").exists()


def test_reads_with_a_thousands_separator_are_refused(tmp_path):
    rows = [f"1;{1000 * i};50;50;{'1.046' if i == 7 else 900};40" for i in range(1, 40)]
    header = "Chromosome;Position;File1R;File1A;File2R;File2A"
    (path := tmp_path / "p.csv").write_text("\n".join([header, *rows]))
    with pytest.raises(cnseg.CnsegError, match="thousands"):
        cnseg.read(path)
