"""`cnseg import`."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

import cnseg
from support import read_segments

SEG = """ID	chrom	loc.start	loc.end	num.mark	seg.mean
a	chr2	1	80000000	800	0.01
a	chr1	50000001	50200000	7	1.6
a	chr1	1	50000000	500	0.02
a	chr1	50200001	90000000	400	-0.5
007	chr1	1	90000000	907	0.1
007	chr2	1	80000000	800	0.1
"""
HEADER = "@HD\tVN:1.6\n@SQ\tSN:chr1\tLN:90000000\n@RG\tID:GATKCopyNumber\tSM:a\n"
ROWS = [("chr1", 1, 50_000_000, 500, 0.02), ("chr1", 50_000_001, 90_000_000, 407, -0.5)]
OTHERS = {
    "a.call.cns": "chromosome\tstart\tend\tgene\tlog2\tprobes\n"
    + "".join(f"{c}\t{s - 1}\t{e}\t-\t{v}\t{n}\n" for c, s, e, n, v in ROWS),
    "x.cr.seg": f"{HEADER}CONTIG\tSTART\tEND\tNUM_POINTS_COPY_RATIO\tMEAN_LOG2_COPY_RATIO\n"
    + "".join("\t".join(map(str, row)) + "\n" for row in ROWS),
}


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def imported(tmp_path, name, text, **options):
    (tmp_path / name).write_text(text)
    return cnseg.import_segments(name, "out", **options)


def test_a_seg_file_is_called_plotted_and_exported_as_it_was(tmp_path, cli):
    result = imported(tmp_path, "c.seg", SEG)
    assert result.names == ["a", "007"]
    assert result.segments.call.tolist() == ["neutral", "amplification", "loss"] + ["neutral"] * 3
    assert result.segments.extent.tolist()[:3] == ["", "focal", "broad"]
    assert result.qc.probes.tolist() == [1707, 1707]
    assert result.qc.dlrs.isna().all()
    (again,) = cnseg.export("out", "seg", "again.seg")
    assert sorted(again.read_text().splitlines()) == sorted(SEG.splitlines())
    assert not any(len(line.get_xdata()) for line in result.plot(sample="a").axes[0].lines)
    assert cli("run", "out/run.json", "-o", "repeat")[0] == 0


@pytest.mark.parametrize("name", OTHERS)
def test_cnvkit_and_gatk(tmp_path, name):
    found = imported(tmp_path, name, OTHERS[name]).segments
    assert found.iloc[:, :6].to_numpy().tolist() == [["a", *row] for row in ROWS]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (SEG.replace("50200001", "50100000"), "line 5: this segment overlaps"),
        (SEG.replace("0.1\n", "NA\n"), "line 6: no segment of '007' has a value"),
        (SEG.replace("0.01", "0.6").replace("0.02", "0.4"), "'a' seems to have only its gains"),
        ("ID,chr,start,end,value\n" + "".join(f"a,{i},1,9,2.1\n" for i in range(12)), "no log2"),
    ],
)
def test_bad_segments_are_refused_and_nothing_is_written(tmp_path, text, cause):
    with pytest.raises(cnseg.CnsegError, match=cause):
        imported(tmp_path, "c.seg", text)
    assert not (tmp_path / "out/run.json").exists()


def test_curated_segments_come_back_on_their_probes(tmp_path):
    cohort = cnseg.simulate("tumour", replicates=3).cohort
    (before := cnseg.segment(cohort)).save("first")
    table = read_segments("first/segments.tsv")
    row = table.index[table.call != "neutral"][0]
    table.loc[row, "call"] = "Neutral"
    table.to_csv("first/segments.tsv", sep="\t", index=False)
    with pytest.raises(cnseg.CnsegError, match="cnseg import"):
        cnseg.open_result("first")
    after = cnseg.import_segments("first/segments.tsv", "curated")
    expected = before.segments.iloc[:, :9].copy()
    expected.loc[row, "call"] = "neutral"
    pd.testing.assert_frame_equal(after.segments.iloc[:, :9], expected, atol=1e-5)
    assert after.fits[0].profile.values == pytest.approx(cohort[0].values, abs=1e-6)
    table.loc[row, "call"] = "gian"
    table.to_csv("typo.tsv", sep="\t", index=False)
    with pytest.raises(cnseg.CnsegError, match="'gian' is none of the calls"):
        cnseg.import_segments("typo.tsv", "other", probes="first")


@pytest.mark.parametrize("probes", [[], ["demo/profiles.tsv"]])
def test_an_imported_cohort_can_be_compared(probes):
    study = cnseg.simulate("association", output="demo")
    (ours := cnseg.segment(study.cohort)).save("ours")
    (seg,) = cnseg.export(ours, "seg", "theirs.seg")
    theirs = cnseg.import_segments(seg, "theirs", probes=probes, threshold=0.1)
    assert cnseg.concordance([ours, theirs]).summary.median_before[0] > 0.95
    found, expected = (
        cnseg.associate(own, study.phenotypes, "class", on="segments") for own in (theirs, ours)
    )
    best = [own.probes.statistic.abs().max() for own in (found, expected)]
    assert best[0] == pytest.approx(best[1], rel=0.2)


def test_a_cohort_without_probes_keeps_its_power():
    """Each sample's own breakpoints must not become tests of a few samples."""
    rng, position = np.random.default_rng(0), 100_003 * np.arange(1, 601)
    rows = []
    for i in range(40):
        bounds = np.unique([0, 300, 310, 600, *rng.integers(1, 600, 30)])
        for first, stop in pairwise(bounds):
            level = rng.normal(0, 0.1) + 0.15 * (i % 2) * (300 <= first < 310)
            rows.append((f"s{i}", 1, position[first], position[stop - 1], level))
    pd.DataFrame(rows, columns=["ID", "chrom", "start", "end", "mean"]).to_csv("c.csv", index=False)
    result = cnseg.import_segments("c.csv", "out")
    found = cnseg.associate(result, {f"s{i}": i % 2 for i in range(40)})
    assert set(found.probes.start) <= set(position)
    assert found.regions.start.between(position[300], position[309]).tolist() == [True]
    assert "altered_threshold" not in found.samples


def test_the_first_column_names_the_samples_and_a_row_may_lack_its_value(tmp_path):
    result = imported(tmp_path, "c.seg", SEG.replace("ID", "GDC_Aliquot").replace("1.6", "NaN"))
    assert result.segments["sample"].tolist() == ["a"] * 3 + ["007"] * 2


def test_calls_follow_the_tables_copies_and_focal_events_keep_their_genes(tmp_path):
    rows = ["1,0,9e7,A,0.01,2,1", "2,0,8e7,B,0,2,1", "2,8e7,8.1e7,MYCN,0.17,3,1"]
    rows += ["3,0,5e7,-,-0.25,2,1", "X,0,1e8,-,-0.8,1,0", "X,1e8,1.1e8,-,0,2,1"]
    text = "\n".join(["chromosome,start,end,gene,log2,cn,cn2", *rows])
    result = imported(tmp_path, "s.call.cns", text)
    calls = ["neutral", "neutral", "gain", "neutral", "loss", "neutral"]
    assert (result.segments.call.tolist(), result.qc.sex[0]) == (calls, "female")
    assert result.segments.genes.tolist() == ["", "", "MYCN", "", "", ""]


@pytest.fixture
def tumour():
    """A fitted result, and its table to edit."""
    cohort = cnseg.simulate("karyotypes:probes=6000", replicates=1).cohort
    cohort[0].values.flags.writeable = True
    cohort[0].values[5] = np.nan
    cnseg.segment(cohort).save("first", report=False)
    return pd.read_csv("first/segments.tsv", sep="\t")


def curated(table, **options):
    table.to_csv("edited.tsv", sep="\t", index=False)
    cnseg.import_segments("edited.tsv", "second", report=False, **options)
    return pd.read_csv("second/segments.tsv", sep="\t")


def test_an_unchanged_table_comes_back_whole(tumour):
    pd.testing.assert_frame_equal(curated(tumour, probes="first"), tumour, atol=1e-4)
    before, after = (pd.read_csv(f"{name}/qc.tsv", sep="\t") for name in ("first", "second"))
    pd.testing.assert_frame_equal(after, before, atol=1e-4)
    assert curated(tumour).centred.tolist() == pytest.approx(tumour.centred.tolist(), abs=1e-4)


def test_what_an_edit_outdates_is_found_afresh_or_left_empty(tumour):
    follows = (tumour.chromosome == tumour.chromosome.shift()) & (tumour.log2.diff().abs() > 0.3)
    joined = tumour.index[follows & (tumour.probes > 3 * tumour.probes.shift())][0] - 1
    recalled, blank = tumour.index[(tumour.call == "gain") & (tumour.index > joined + 1)][:2]
    edited = tumour.copy()
    edited.loc[joined, "end"] = tumour.end[joined + 1]
    edited.loc[[recalled, blank], "call"] = "neutral", ""
    found = curated(edited.drop(joined + 1), probes="first")
    assert len(found) == len(tumour) - 1
    assert found.level[joined] == found.log2[joined]
    assert found.copy_number[joined] != tumour.copy_number[joined]
    assert found.call[recalled - 1] == "neutral"
    assert np.isnan(found.copy_number[recalled - 1])
    assert found.call[blank - 1] == "gain"


def test_typed_cells_stand_and_one_edited_row_moves_no_baseline(tumour):
    usual = tumour.copy_number[tumour.centred.abs().idxmin()]
    flat = tumour.index[(tumour.call == "neutral") & (tumour.copy_number == usual)]
    gained = tumour.index[tumour.call == "gain"][0]
    edited = tumour.copy()
    edited.loc[flat[:2], "copy_number"] = usual + 1, usual - 1
    edited.loc[gained, ["call", "copy_number"]] = "amplification", 12
    found = curated(edited, probes="first")
    assert found.call[[*flat[:3], gained]].tolist() == ["gain", "loss", "neutral", "amplification"]
    assert found.loh[flat[:2]].isna().all()

    edited = tumour.copy()
    edited.loc[flat[0], ["log2", "level", "copy_number", "call"]] = -0.9, -0.9, np.nan, ""
    assert curated(edited).call[flat[0]] == "loss"


def test_a_restated_fit_gives_new_copies(tumour):
    purity = cnseg.open_result("first").qc.purity[0]
    found = curated(tumour, probes="first", purity=purity / 2, ploidy=6)
    assert found.copy_number[found.centred.abs().idxmin()] == 6
