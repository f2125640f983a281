"""Genes and bands, from the input or from files, in tables and figures."""

import numpy as np
import pandas as pd
import pytest

import cnseg
from cnseg.files.gene_files import read_genes
from export_support import fit, result, table
from picture_support import known_fit, result_of
from support import steps

FLAT = "MYC\tNM_1\tchr1\t+\t1010000\t1030000\t0\t0\t1\t0,\t0,\n"
FLAT += "MYC\tNM_2\tchr1\t+\t1020000\t1040000\t0\t0\t1\t0,\t0,\n"
FLAT += "FAR\tNM_3\tchr2\t-\t1000000\t1100000\t0\t0\t1\t0,\t0,\n"
BANDS = "".join(
    f"chr{c}\t0\t2000000\tqA1\tgpos100\nchr{c}\t2000000\t4000000\tqB\tgneg\n" for c in "123"
)


@pytest.fixture
def files(tmp_path):
    (tmp_path / "refFlat.txt").write_text(FLAT)
    (tmp_path / "bands.txt").write_text(BANDS)
    return {"genes": tmp_path / "refFlat.txt", "cytobands": tmp_path / "bands.txt"}


def frame(height=1.5, seed=0):
    index = np.arange(1200)
    values = steps([0, height, 0, -0.6, 0], [100, 10, 290, 400, 400], seed=seed)
    start = 1 + 10_000 * (index % 400)
    return pd.DataFrame(
        {"chromosome": 1 + index // 400, "start": start, "end": start + 9000, "t": values}
    )


def texts(figure):
    return [text.get_text() for axes in figure.axes for text in axes.texts]


def test_a_result_keeps_its_genes_and_bands(files, tmp_path):
    cnseg.segment(cnseg.read(frame()), "fpop", **files).save(out := tmp_path / "out")
    for path in files.values():
        path.unlink()
    called = cnseg.open_result(out).segments.query("call != 'neutral'")
    assert called[["extent", "bands", "genes"]].to_numpy().tolist() == [
        ["focal", "1qA1", "MYC"],
        ["broad", "2qA1-qB", ""],
    ]
    assert texts(cnseg.plot(out, region="myc")) == ["MYC", "qA1"]
    assert texts(cnseg.plot(out, label="FAR"))[0] == "FAR"
    with pytest.raises(cnseg.CnsegError, match="no chromosome or gene is named 'MYCC'"):
        cnseg.plot(out, region="MYCC")
    rows = table(cnseg.export(out, "genes", tmp_path / "g.tsv", values="call")[0])
    assert rows[1] == ["MYC", "chr1", "1010001", "1040000", "amplification"]


def test_a_panels_own_names_are_kept_and_each_gene_gets_its_mean(tmp_path):
    bins = frame().rename(columns={"t": "log2"})
    names = np.where(bins.index % 5 == 2, "Antitarget", "G" + (bins.index // 5).astype(str))
    bins.insert(3, "gene", names)
    bins.loc[bins.gene == "G200", "log2"] += 0.25  # too few bins for a segment
    bins.assign(weight=1).to_csv(path := tmp_path / "t.cnr", sep="\t", index=False)
    found = cnseg.segment(cnseg.read(path), "fpop")
    assert found.segments.genes[1] == "G20,G21"
    assert "G21" in texts(found.plot(region="G21", label="G21"))
    (path,) = cnseg.export(found, "gene-means", tmp_path / "means.tsv")
    means = pd.read_csv(path, sep="\t", index_col="gene")
    assert set(means.bins) == {4}
    assert means.log2["G200"] == pytest.approx(bins.log2[bins.gene == "G200"].mean(), abs=1e-5)
    assert (means.call["G200"], means.low["G200"] > 0) == ("neutral", True)
    covered = (means.low < means.segment_log2) & (means.segment_log2 < means.high)
    assert 0.9 < covered.mean() < 0.99


def test_a_gain_that_an_amplicon_interrupts_is_broad_on_both_sides():
    levels = np.repeat([0, 0.5, 2, 0.5, 0, -1, 0], [10, 4, 2, 30, 20, 5, 29])
    found = known_fit(sizes=(100,), events=[(i, 1, v) for i, v in enumerate(levels)])
    extents = result_of(found).segments.extent.tolist()
    assert extents == ["", "broad", "focal", "broad", "", "focal", ""]


def test_association_names_its_regions_and_gives_their_effects(files):
    columns = {f"s{i}": frame(0.8 * (i % 2), seed=i).t for i in range(16)}
    wide, classes = (
        frame().drop(columns="t").assign(**columns),
        {n: int(n[1:]) % 2 for n in columns},
    )
    for source in (cnseg.read(wide), cnseg.segment(cnseg.read(wide))):
        best = cnseg.associate(source, classes, **files).regions.iloc[0]
        assert (best.bands, best.genes) == ("1qA1", "MYC")
    peak = wide.query("chromosome == 1 and start == @best.peak").iloc[0, 3:].to_numpy(float)
    from scipy.stats import ttest_ind

    interval = ttest_ind(peak[1::2], peak[::2]).confidence_interval()
    assert (best.difference_low, best.difference_high) == pytest.approx(interval)
    assert best.cohens_d == pytest.approx(best.statistic / 2)

    # A panel's few genes may all lie on other chromosomes than the hits.
    files["genes"].write_text(FLAT.splitlines()[-1])
    assert set(cnseg.associate(source, classes, **files).regions.genes) == {""}
    files["genes"].write_text(FLAT.replace("chr", "scaffold"))
    with pytest.raises(cnseg.CnsegError, match="none of the chromosomes"):
        cnseg.associate(source, classes, **files)


def test_a_heatmap_is_grouped_by_a_trait_and_ordered_by_the_region(tmp_path):
    fits = [
        known_fit(n, events=[(50, 20, h)]) for n, h in zip("abcde", (0, -1, 2, 0.5, 0), strict=True)
    ]
    (sheet := tmp_path / "p.csv").write_text("sample,ER\na,pos\nb,neg\nc,POS\nd,neg\n")

    def rows(**options):
        axes = result_of(*fits).plot(view="heatmap", **options).axes[0]
        return "".join(tick.get_text() for tick in axes.get_yticklabels()), texts(axes.figure)

    assert rows(region="chr1")[0] == "cdaeb"
    order, groups = rows(region="chr1", phenotypes=sheet, trait="ER")
    assert (order, [g.lower() for g in groups]) == (
        "dbcae",
        ["er neg (2)", "er pos (2)", "unknown (1)"],
    )


@pytest.mark.parametrize("to", ["seg", "gistic"])
@pytest.mark.parametrize("shift", [0, 0.03, 0.3])
def test_a_seg_with_only_a_gain_has_a_negative_value(tmp_path, to, shift):
    gained = fit("s", ("1", [1, 2, 3, 4, 5], [0, 0, 0, 0.5, 0.5]), shift=shift)
    result(gained).save(tmp_path / "out", report=False)
    for path in (
        cnseg.export(result(gained), to, tmp_path / "x.seg")[0],
        tmp_path / "out/segments.seg",
    ):
        neutral, gain = (float(row[-1]) for row in table(path)[1:])
        assert (-1e-5 < neutral < 0, gain) == (True, pytest.approx(0.5))


def test_illuminas_xy_is_part_of_x_in_a_vcf(tmp_path):
    both = fit("s", ("chrX", [900, 1000], [0, 1]), ("chrXY", [100, 200], [-1, -1]))
    text = cnseg.export(result(both), "vcf", tmp_path / "x.vcf")[0].read_text()
    assert "XY" not in text
    assert [line.split("\t")[:2] for line in text.splitlines()[-2:]] == [
        ["chrX", "99"],
        ["chrX", "999"],
    ]


@pytest.mark.parametrize(
    "text",
    [
        FLAT.replace(",", "").replace("\t", ";"),
        "#geneName\tname\tchrom\tstrand\ttxStart\ttxEnd\ta\tb\tc\td\te\n" + FLAT,
        "".join('"' + row.replace("\t", '","') + '"\n' for row in FLAT.splitlines()),
    ],
)
def test_a_refflat_file_as_people_save_it(text, tmp_path):
    (path := tmp_path / "refFlat.txt").write_text(text)
    genes = read_genes(path)
    assert (genes.name.tolist(), genes.start[0], genes.end[0]) == (["MYC", "FAR"], 1010001, 1040000)


@pytest.mark.parametrize("gap", [None, 0])
def test_illuminas_xy_is_two_stretches_and_its_0_is_none(gap):
    tips = np.append(100_000 * np.arange(1, 21), 155_000_000 + 10_000 * np.arange(20))
    places = {"1": 2_000_000 * np.arange(1, 100), "XY": tips, "0": np.arange(1, 9)}
    rows = pd.concat(pd.DataFrame({"chr": c, "position": own}) for c, own in places.items())
    rows["t"] = 0.5 * (rows.chr != "1") + np.random.default_rng(0).normal(0, 0.05, len(rows))
    found = cnseg.segment(cnseg.read(rows), "fpop", gap=gap).segments
    assert found.chromosome.tolist() == ["1", "XY", "XY"]


def test_a_gene_between_two_probes_goes_with_the_nearer(tmp_path):
    """The amplicon's last probe ends at 1,099,001, and the next begins at 1,100,001."""
    (genes := tmp_path / "g.bed").write_text("1\t1099100\t1099300\tIN\n1\t1099700\t1099900\tOUT\n")
    found = cnseg.segment(cnseg.read(frame()), "fpop", genes=genes)
    rows = table(cnseg.export(found, "genes", tmp_path / "g.tsv", values="call")[0])
    assert [row[-1] for row in rows[1:]] == ["amplification", "neutral"]
    assert found.segments.genes[1] == "IN"
    wide = frame().assign(**{f"s{i}": frame(i % 2, seed=i).t for i in range(16)})
    classes = {f"s{i}": i % 2 for i in range(16)}
    assert cnseg.associate(cnseg.read(wide), classes, genes=genes).regions.genes[0] == "IN"


def test_a_level_off_the_scale_has_its_value_beside_it():
    found = cnseg.segment(cnseg.read(frame(3)), "fpop")
    assert texts(found.plot(limit=1)) == [f"{found.segments.level[1]:.2f}"]
