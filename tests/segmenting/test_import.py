"""`cnseg import`."""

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
        (SEG.replace("1.6", "NA"), "line 3: a segment needs a value"),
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
