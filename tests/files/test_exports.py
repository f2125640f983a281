from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cnseg
from cnseg.files.exporters.coordinates import export_columns
from export_support import ODD_NAMES, fit, lines, result, table, tumour, with_intervals


@pytest.fixture
def folder(tmp_path):
    result(tumour("a"), tumour("b", shift=0.25)).save(tmp_path / "result", report=False)
    return tmp_path / "result"


def exported(tmp_path, to, *fits, **options):
    return lines(cnseg.export(result(*fits), to, tmp_path / f"out.{to}", **options)[0])


def records(rows):
    return [row for row in rows if not row[0].startswith("#")]


def test_seg_is_the_results_own(cli, folder, tmp_path):
    assert cli("export", folder, "--to", "seg", "-o", tmp_path / "x.seg")[0] == 0
    assert (tmp_path / "x.seg").read_bytes() == (folder / "segments.seg").read_bytes()


@pytest.mark.parametrize(("to", "column"), [("gistic", 5), ("cbioportal", 5), ("cns", 4)])
@pytest.mark.parametrize(("shift", "normal"), [(0.25, 0), (-0.25, 0), (0.04, 0.04)])
def test_values_are_centred_unless_they_nearly_are(tmp_path, to, column, shift, normal):
    values = [float(row[column]) for row in exported(tmp_path, to, tumour(shift=shift))[1:4]]
    assert values == pytest.approx(np.array([-1, 0, 0.5]) + normal, abs=1e-6)


def test_seg_starts_at_the_first_base(tmp_path):
    (seg,) = cnseg.export(result(tumour()), "seg", tmp_path / "x.seg")
    assert [row[2:4] for row in lines(seg)[1:3]] == [["1", "1"], ["100", "200"]]


@pytest.mark.parametrize("to", ["vcf", "bed"])
def test_two_spellings_of_a_chromosome_are_one_contig(tmp_path, to):
    fits = [fit(name, (name, [100, 200, 300], [0, 0, 1])) for name in ("chr1", "1")]
    (path,) = cnseg.export(result(*fits), to, tmp_path / "x")
    assert {row[0] for row in lines(path) if row[0][0] != "#"} == {"chr1"}


def test_bed_keeps_names_and_separate_gains(tmp_path):
    assert [" ".join(row) for row in exported(tmp_path, "bed", tumour())] == [
        "chr1 0 1 s 0 . loss -1 1",
        "chr1 99 200 s 0 . neutral 0 2",
        "chr1 299 400 s 0 . gain 0.5 2",
        "chr1 499 500 s 0 . neutral 0 1",
        "chr1 599 700 s 0 . gain 0.5 2",
        "chr2 99 100 s 0 . neutral 0 1",
        "chr2 199 300 s 0 . gain 1 2",
        "chr2 899 1000 s 0 . gain 1 2",
        "chrX 99 200 s 0 . neutral 0 2",
    ]


@given(
    st.lists(st.tuples(st.integers(1, 3), st.integers(0, 1)), min_size=2, max_size=12),
    st.integers(1, 5),
)
def test_half_open_intervals_are_never_empty_negative_or_overlapping(probes, length):
    gaps, values = np.transpose(probes)
    positions, half = gaps.cumsum() - gaps[0], len(gaps) // 2
    arms = ("1", positions[:half], values[:half]), ("1", positions[half:], values[half:])
    columns = export_columns(fit("s", *arms, length=length))
    start, end = columns["start0"], columns["end0"]
    assert start[0] == 0
    assert (start < end).all()
    assert (end[:-1] <= start[1:]).all()


def test_cbioportal_has_no_prefix_and_no_empty_segment(tmp_path):
    header, *rows = exported(tmp_path, "cbioportal", tumour())
    assert header == ["ID", "chrom", "loc.start", "loc.end", "num.mark", "seg.mean"]
    assert {row[1] for row in rows} == {"1", "2", "X"}
    assert len(rows) == 9
    assert all(0 <= int(row[2]) < int(row[3]) for row in rows)


@pytest.mark.parametrize("to", ["gistic", "cbioportal"])
def test_chromosomes_that_the_target_refuses_are_left_out_aloud(tmp_path, caplog, to):
    blocks = [(name, [1, 2], [0, 0]) for name in ("1", "23", "chrM", "GL000220.1")]
    rows = exported(tmp_path, to, fit("s", *blocks))
    assert [row[1] for row in rows[1:]] == ["1", "23"]
    assert "chrM, GL000220.1" in caplog.text
    with pytest.raises(cnseg.CnsegError, match="sample 's' has none"):
        exported(tmp_path, to, fit("s", ("2L", [1], [0])))


def test_gistic_segments_tile_the_markers_despite_missing_probes(tmp_path, caplog):
    rng = np.random.default_rng(0)
    positions, truth = 1000 * np.arange(60), rng.integers(-1, 2, 12).repeat(5)
    masks = rng.random((4, 60)) < 0.8
    fits = [
        fit(str(i), ("chr1", positions[kept], truth[kept]), length=60)
        for i, kept in enumerate(masks)
    ]
    segments, markers = cnseg.export(result(*fits), "gistic", tmp_path / "g.seg")
    assert markers.name == "g.markers.txt"
    at = [int(row[2]) for row in lines(markers)[1:]]
    assert at == positions[masks.any(axis=0)].tolist()
    for own, (_, rows) in zip(fits, groupby(lines(segments)[1:], lambda r: r[0]), strict=True):
        spans = [(at.index(int(r[2])), at.index(int(r[3])), int(r[4])) for r in rows]
        assert len(spans) == len(own.segments)
        assert (spans[0][0], spans[-1][1]) == (0, len(at) - 1)
        assert all(one[1] + 1 == other[0] for one, other in pairwise(spans))
        assert all(count == last - first + 1 for first, last, count in spans)
    assert not caplog.text


def test_gistic_invents_no_values_for_a_missing_arm(tmp_path, caplog):
    p, q = ("1", np.arange(1, 31), np.zeros(30)), ("1", np.arange(101, 131), np.ones(30))
    rows = exported(tmp_path, "gistic", fit("whole", p, q), fit("half", q))
    assert rows[-1][:4] == ["half", "1", "21", "130"]
    assert "20 of 60 markers" in caplog.text


def test_vcf_has_a_record_for_each_altered_segment(tmp_path):
    rows = exported(tmp_path, "vcf", tumour())
    assert rows[0] == ["##fileformat=VCFv4.4"]
    assert [r[0] for r in rows if "contig" in r[0]] == [f"##contig=<ID=chr{n}>" for n in "12X"]
    assert [" ".join((r[0], r[1], r[4], r[7], r[9])) for r in records(rows)] == [
        "chr1 1 <DEL> IMPRECISE;END=2;SVLEN=1;SVCLAIM=D;SVTYPE=DEL 0/1:1:-1:1:loss",
        "chr1 299 <DUP> IMPRECISE;END=400;SVLEN=101;SVCLAIM=D;SVTYPE=DUP 0/1:2.82843:0.5:2:gain",
        "chr1 599 <DUP> IMPRECISE;END=700;SVLEN=101;SVCLAIM=D;SVTYPE=DUP 0/1:2.82843:0.5:2:gain",
        "chr2 199 <DUP> IMPRECISE;END=300;SVLEN=101;SVCLAIM=D;SVTYPE=DUP 0/1:4:1:2:gain",
        "chr2 899 <DUP> IMPRECISE;END=1000;SVLEN=101;SVCLAIM=D;SVTYPE=DUP 0/1:4:1:2:gain",
    ]


def test_vcf_intervals_reach_across_the_gaps_between_probes(tmp_path):
    plain = fit("s", ("1", 100 * np.arange(1, 11), [0, 0, 0, 1, 1, 1, 0, 0, -1, -1]))
    rows = exported(tmp_path, "vcf", with_intervals(plain, [np.nan, 2, 6, 8], [np.nan, 4, 7, 8]))
    gain, loss = records(rows)
    assert gain[1] == "399"
    assert gain[7].endswith("END=600;SVLEN=201;SVCLAIM=D;SVTYPE=DUP;CIPOS=-199,100;CIEND=0,199")
    assert loss[7].endswith("CIPOS=-99,0;CIEND=0,0")


def test_vcf_copies_follow_sex_or_the_fitted_copy_number(tmp_path):
    plain = fit("f", ("1", [1, 2], [0, 0]), ("X", [1, 2], [1, 1]))
    male = replace(plain, name="m", baseline=replace(plain.baseline, sex="male"))
    fitted, unknown = (
        replace(plain, name=name, segments=replace(plain.segments, columns={"copy_number": copies}))
        for name, copies in (("p", np.array([2.0, 7.0])), ("u", np.array([2.0, np.nan])))
    )
    (record,) = records(exported(tmp_path, "vcf", plain, male, fitted, unknown))
    assert [entry.split(":")[1] for entry in record[9:]] == ["4", "2", "7", "4"]
    assert [row[-1] for row in exported(tmp_path, "cns", unknown)] == ["cn", "2", "4"]


def test_cns_holds_one_sample(cli, folder, tmp_path):
    status, _, error = cli("export", folder, "--to", "cns", "-o", tmp_path / "x.cns")
    assert status == 2
    assert "--sample" in error
    assert not (tmp_path / "x.cns").exists()
    assert cli("export", folder, "--to", "cns", "--sample", "b", "-o", tmp_path / "x.cns")[0] == 0
    assert cli("export", folder, "--to", "cns", "-o", tmp_path / "all")[0] == 0
    assert sorted(path.name for path in (tmp_path / "all").iterdir()) == ["a.cns", "b.cns"]
    assert lines(tmp_path / "x.cns") == lines(tmp_path / "all/b.cns")


def test_every_sample_gets_its_own_file_inside_the_folder(tmp_path):
    names = [*ODD_NAMES, "..", "na", "%2E.", "a/b", "a\\b"]
    written = cnseg.export(result(*map(tumour, names)), "cns", tmp_path / "out")
    assert sorted(tmp_path.rglob("*.cns")) == sorted(written)
    assert {path.parent for path in written} == {tmp_path / "out"}
    assert len({path.name.lower() for path in written}) == len(names)
    assert [path.stem for path in written[:5]] == ODD_NAMES[:5]


@pytest.mark.parametrize(("to", "column"), [("gistic", 0), ("cbioportal", 0), ("bed", 3)])
def test_odd_names_survive(tmp_path, to, column):
    rows = exported(tmp_path, to, *map(tumour, ODD_NAMES))
    assert {row[column] for row in rows} - {"ID"} == set(ODD_NAMES)


@pytest.mark.parametrize("to", ["gistic", "cbioportal", "bed", "vcf"])
def test_a_name_that_would_break_the_format_is_refused(tmp_path, to):
    with pytest.raises(cnseg.CnsegError, match=r"'a\\tb'"):
        exported(tmp_path, to, tumour("a\tb"))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--to vcf --sample a --sample c -o x", "no sample is named 'c'"),
        ("--to cns --sample a --sample c -o x", "no sample is named 'c'"),
        ("--to maf -o x", "unknown exporter 'maf'"),
        ("--to genes -o x", "needs --genes"),
        ("--to seg --cytobands bands.txt -o x", "--cytobands is for"),
        ("--to vcf -o x.vcf.gz", "plain text"),
        ("--to gistic -o result/segments.seg", "is an input"),
        ("--to bed -o result", "not a regular file"),
    ],
)
def test_a_refused_export_changes_nothing(cli, folder, monkeypatch, arguments, message):
    def contents():
        return {path: path.is_file() and path.read_bytes() for path in folder.parent.rglob("*")}

    monkeypatch.chdir(folder.parent)
    before = contents()
    status, _, error = cli("export", folder, *arguments.split())
    assert status == 2
    assert message in error
    assert contents() == before


def test_a_result_that_lost_an_input_says_so(cli, tmp_path, caplog):
    (tmp_path / "good.tsv").write_text("chromosome\tposition\ta\n1\t1\t0.1\n1\t2\t-0.1\n")
    (tmp_path / "bad.tsv").write_text("nothing of use")
    inputs, folder = [tmp_path / "good.tsv", tmp_path / "bad.tsv"], tmp_path / "result"
    cli("segment", *inputs, "--method", "fpop", "--merge", "none", "--no-report", "-o", folder)
    cnseg.export(folder, "seg", tmp_path / "x.seg")
    assert "lacks the inputs that failed" in caplog.text
    with pytest.raises(cnseg.CnsegError, match="is an input"):
        cnseg.export(folder, "seg", inputs[0])


def test_an_export_may_join_its_result(folder):
    (path,) = cnseg.export(folder, "cbioportal", folder / "portal.seg", sample="b")
    assert {row[0] for row in table(path)[1:]} == {"b"}
