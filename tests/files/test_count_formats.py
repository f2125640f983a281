"""Read counts in each format, other tools' tables, and the files that say more of the bins."""

import numpy as np
import pandas as pd
import pytest

import cnseg
from cnseg.plugin import COUNTED_READS

READS = np.array([0, *np.random.default_rng(0).poisson(90, 59)])
RATIOS = np.random.default_rng(0).normal(0, 0.1, 60).round(4)
STARTS = 10_000 * np.arange(60)


def lines(header, row, values=READS):
    cells = (
        {"s0": s, "s1": s + 1, "e": s + 10_000, "v": v} for s, v in zip(STARTS, values, strict=True)
    )
    return header + "".join(row.format(**own) + "\n" for own in cells)


def read(tmp_path, name, text, **options):
    (tmp_path / name).write_text(text, options.get("encoding") or "utf-8")
    return cnseg.read(tmp_path / name, **options)


with np.errstate(divide="ignore"):
    LOG2_READS, LOG2_DEPTHS = np.log2(READS).round(3).clip(-1022), np.log2(READS / 100).clip(-20)
IGV = "#type=COPY_NUMBER\n#track coords=1\nchromosome\tstart\tend\tfeature\tS\n"
COUNTS = {
    "S.reads.wig": lines("fixedStep chrom=1 start=1 step=10000 span=10000\n", "{v}"),
    "S.wig": lines("track name=x\nvariableStep chrom=1 span=10000\r\n", "{s1}\t{v}\r"),
    "gatk.tsv": lines(
        "@HD\tVN:1.6\n@RG\tID:G\tSM:S\nCONTIG\tSTART\tEND\tCOUNT\n", "1\t{s1}\t{e}\t{v}"
    ),
    "S.regions.bed": lines("", "1\t{s0}\t{e}\t{v}", READS / 100),
    "S.REGIONS.bed": lines("", "1\t{s0}\t{e}\tname\t{v}", READS / 100),
    "S.targetcoverage.cnn": lines(
        "chromosome\tstart\tend\tgene\tlog2\n", "1\t{s0}\t{e}\t-\t{v}", LOG2_DEPTHS
    ),
    "qdnaseq.tsv": lines("chromosome\tstart\tend\tgc\tuse\tS\n", "1\t{s1}\t{e}\t41.5\tTRUE\t{v}"),
    "plain.csv": lines("chr,start,end,S\n", "1,{s1},{e},{v}"),
    "S.csv": lines("chr,start,end,reads\n", "1,{s1},{e},{v}"),
    "counts.igv": lines(IGV, "1\t{s1}\t{e}\tf\t{v}"),
    "log2.igv": lines(IGV, "1\t{s1}\t{e}\tf\t{v}", LOG2_READS),
    "log2.bed": lines(
        'track name="S" description="readcounts"\n', "1\t{s0}\t{e}\tf\t{v}\t+", LOG2_READS
    ),
}


@pytest.mark.parametrize("name", COUNTS)
@pytest.mark.parametrize("scale", [None, "ratio"])
def test_each_format_gives_the_same_counts(tmp_path, name, scale):
    if scale and name.startswith("log2"):
        scale = "log2-counts"
    (sample,) = read(tmp_path, name, COUNTS[name], scale=scale)
    assert sample.name == "S"
    assert (
        (sample.probes.start - 1).tolist()
        == (sample.probes.end - 10_000).tolist()
        == STARTS.tolist()
    )
    assert sample.tracks[COUNTED_READS] == pytest.approx(READS, rel=1e-3)
    assert np.median(sample.values[1:]) == pytest.approx(0)


def test_targets_and_antitargets_are_one_sample_with_a_scale_for_each(tmp_path):
    header = "chromosome\tstart\tend\tgene\tdepth\tlog2\n"
    for name in "AB":
        (tmp_path / f"{name}.targetcoverage.cnn").write_text(
            lines(header, "1\t{s0}\t{s1}00\tG\t256\t8").replace("00\tG", "\tG")
        )
    (tmp_path / "A.antitargetcoverage.cnn").write_text(lines(header, "2\t{s0}\t{e}\t-\t0.25\t-2"))
    (tmp_path / "B.antitargetcoverage.cnn").write_text(header)
    cohort = cnseg.read(tmp_path)
    assert [(s.name, len(s.values), np.abs(s.values).max()) for s in cohort] == [
        ("A", 120, 0),
        ("B", 60, 0),
    ]


def test_qdnaseqs_filters_mask_bins():
    table = pd.DataFrame(
        {"chromosome": "1", "start": STARTS + 1, "end": STARTS + 10_000, "S": READS}
    )
    table = table.assign(
        use=np.arange(60) != 3, blacklist=5.0 * (np.arange(60) == 5), residual=RATIOS
    )
    table.loc[[7, 9], "residual"] = np.nan, 9
    assert np.flatnonzero(np.isnan(cnseg.read(table)[0].values)).tolist() == [3, 5, 7, 9]


RESULTS = {
    "freec": lines(
        "Chromosome\tStart\tRatio\tMedianRatio\tCopyNumber\n", "1\t{s1}\t{v}\t0.99\t2", 2**RATIOS
    ),
    "wisecondorx": lines(
        "chr\tstart\tend\tid\tratio\tzscore\n", "1\t{s1}\t{e}\ta\t{v}\t-0.5", RATIOS
    ),
    "ichor": lines(
        "chr\tstart\tend\tS.copy.number\tS.logR\tS.logR_Copy_Number\n",
        "1\t{s1}\t{e}\t2\t{v}\t1.9",
        RATIOS,
    ),
    "affymetrix": lines(
        "#%File=a\nProbeSetName\tChromosome\tChromosomal.Position\tLog2Ratio\tAllele.Difference\n",
        "p\t1\t{s1}\t{v}\t-0.8",
        RATIOS,
    ),
    "beside a sample": lines("ChrNum\tChrStart\tS\tzscore\n", "1\t{s1}\t{v}\t-0.5", RATIOS),
    "midpoints": lines("ChrNum\tMedian.bp\tS\n", "1\t{s1}\t{v}", RATIOS),
    "qdnaseq bed": lines(
        'track name="S" description="copynumber"\n', "1\t{s0}\t{e}\tf\t{v}\t+", RATIOS
    ),
}


@pytest.mark.parametrize("name", RESULTS)
def test_another_tools_result_is_no_sample(tmp_path, name):
    (sample,) = read(tmp_path, "S.txt", RESULTS[name])
    assert (sample.name, sample.probes.start[1], COUNTED_READS in sample.tracks) == (
        "S",
        10_001,
        False,
    )
    assert sample.values == pytest.approx(RATIOS)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (
            lines(
                "@HD\tVN:1\nCONTIG\tSTART\tEND\tNUM_POINTS_COPY_RATIO\tMEAN_LOG2_COPY_RATIO\n",
                "1\t{s1}\t{e}\t9\t0.1",
            ),
            "holds segments",
        ),
        (lines("chr\tstart\tend\tratio\tzscore\n", "{v}\t1\t{e}000\t0.1\t2.5"), "holds segments"),
        (
            lines(
                "chromosome\tstart\tend\tgene\tlog2\tgc\tspread\n", "1\t{s0}\t{e}\t-\t0.1\t0.4\t0.2"
            ),
            "a CNVkit reference",
        ),
        (
            lines('track name="S" description="calls"\n', "1\t{s0}\t{e}\tf\t0\t+"),
            "segments or calls",
        ),
        (lines(IGV, "1\t{s1}\t{e}\tf\t{v}", RATIOS + 9), "log2-counts"),
        ("fixedStep start=1 step=5\n3\n", "not valid wig"),
        ("fixedStep chrom=1 start=1 step=5\n3\nfour\n", "'four' is not a number"),
        ("fixedStep chrom=1 start=0 step=5\n3\n", "positions from 1"),
    ],
    ids=lambda text: text[:20],
)
def test_what_is_no_profile_is_refused(tmp_path, text, complaint):
    with pytest.raises(cnseg.CnsegError, match=complaint):
        read(tmp_path, "f.txt", text)


def test_affymetrix_numbers_x_as_24(tmp_path):
    text = "ProbeSetName,Chromosome,Position,Log2Ratio\na,1,5,0.1\nb,24,5,0.1\nc,25,5,0.1\n"
    assert read(tmp_path, "a.csv", text)[0].probes.chromosomes == ("1", "X", "Y")


def test_a_localised_nan_is_missing_but_a_damaged_number_is_not(tmp_path):
    header = "[Header]\n[Data]\nSNP Name\tSample ID\tChr\tPosition\tLog R Ratio\n"
    text = lines(header, "rs{s1}\tS\t1\t{s1}\t{v}", ["非数字", "n. def.", *RATIOS[2:]])
    assert read(tmp_path, "a.txt", text)[0].values == pytest.approx(
        [np.nan] * 2 + [*RATIOS[2:]], nan_ok=True
    )
    with pytest.raises(cnseg.CnsegError, match=r"'0\.1x'"):
        read(tmp_path, "a.txt", text.replace("n. def.", "0.1x"))


def test_a_latin_table_needs_its_encoding_named(cli, tmp_path):
    (tmp_path / "a.csv").write_text(lines("chr;pos;Müller\n", "1;{s1};{v}", RATIOS), "cp1252")
    (tmp_path / "sheet.csv").write_text("sample;sex\nMüller;male\n", "cp1252")
    command = "segment", tmp_path / "a.csv", "--no-report", "-o", tmp_path / "out"
    assert "--encoding cp1252" in cli(*command)[2]
    assert "no encoding of text" in cli(*command, "--encoding=zip")[2]
    assert cli(*command, "--encoding=cp1252", "--sample-sheet", tmp_path / "sheet.csv")[0] == 0
    assert cnseg.open_result(tmp_path / "out").qc[["sample", "sex"]].values.tolist() == [
        ["Müller", "male"]
    ]


def test_positions_are_checked_against_their_unit_and_the_cytobands(tmp_path):
    table = pd.DataFrame(
        {
            "chr": np.repeat([1, 2, 3], 20),
            "kb": np.tile(np.arange(1, 21), 3) * 5_000_000,
            "S": RATIOS,
        }
    )
    assert cnseg.read(table)[0].probes.start[0] == 5_000_000
    (bands := tmp_path / "bands.txt").write_text(
        "".join(f"chr{c}\t0\t50000000\tp1\nchr{c}\t50000000\t100000000\tq1\n" for c in "123")
    )
    assert len(cnseg.segment(cnseg.read(table), cytobands=bands).segments) == 6
    for wrong in (
        table.assign(kb=table.kb // 500),
        table.assign(kb=table.kb // 1000).rename(columns={"kb": "pos"}),
    ):
        with pytest.raises(cnseg.CnsegError, match="the cytobands end chromosome"):
            cnseg.segment(cnseg.read(wrong), cytobands=bands)


def test_side_files_are_laid_on_the_bins(tmp_path):
    (gc := tmp_path / "gc.wig").write_text(
        "fixedStep chrom=chr1 start=1 step=5000 span=5000\n" + "40\n50\n" * 59 + "-1\n-1\n"
    )
    (mappability := tmp_path / "map.tsv").write_text("chrom\tstart\tend\tmap\n1\t1\t600000\t0.9\n")
    (bed := tmp_path / "bad.bed").write_text("chr1\t10000\t20001\nchr1\t15000\t16000\nchr9\t0\t5\n")
    (sample,) = read(
        tmp_path, "S.csv", COUNTS["S.csv"], gc=gc, mappability=mappability, exclude=bed
    )
    assert sample.tracks["gc"] == pytest.approx([0.45] * 59 + [np.nan], nan_ok=True)
    assert sample.tracks["mappability"] == pytest.approx([0.9] * 60)
    assert np.flatnonzero(np.isnan(sample.values)).tolist() == [1, 2]
    gc.write_text("fixedStep chrom=2 start=1 step=5000\n0.4\n")
    with pytest.raises(cnseg.CnsegError, match="only 0% of the samples' bins"):
        cnseg.read(tmp_path / "S.csv", gc=gc)


TABLE = "chromosome\tstart\tend\t"


@pytest.mark.parametrize("scale", [None, "counts"])
def test_counts_with_thousands_separators_are_refused(tmp_path, scale):
    text = lines(TABLE + "a\n", "1\t{s1}\t{e}\t{v:,}", 11 * READS + 3)
    with pytest.raises(cnseg.CnsegError, match="thousands separators"):
        read(tmp_path, "t.tsv", text, scale=scale)


def test_whole_copy_numbers_are_no_counts(tmp_path):
    text = lines(TABLE + "a\n", "1\t{s1}\t{e}\t{v}", np.repeat([6, 9, 6, 0], 15))
    (sample,) = read(tmp_path, "t.tsv", text, scale="copies")
    assert COUNTED_READS not in sample.tracks
    with pytest.raises(cnseg.CnsegError, match="Say what they are"):
        read(tmp_path, "t.tsv", text)


def test_a_failed_library_leaves_the_others_counts(tmp_path):
    text = lines(TABLE + "a\tb\n", "1\t{s1}\t{e}\t{v}\t0")
    assert read(tmp_path, "t.tsv", text)[0].tracks[COUNTED_READS].tolist() == READS.tolist()
    with pytest.raises(cnseg.CnsegError, match="no reference for --flip"):
        read(tmp_path, "t.tsv", text, flip=True)


def test_stated_counts_need_no_ends(tmp_path):
    (sample,) = read(tmp_path, "t.tsv", lines("chr\tpos\ta\n", "1\t{s1}\t{v}"), scale="counts")
    assert sample.tracks[COUNTED_READS].tolist() == READS.tolist()


def test_a_track_may_count_from_zero_and_name_chromosomes_by_accession(tmp_path):
    shares = np.where(np.arange(60) == 7, -1, 0.4)
    (gc := tmp_path / "gc.tsv").write_text(
        lines(TABLE + "gc\n", "NC_000001.11\t{s0}\t{e}\t{v}", shares)
    )
    (sample,) = read(tmp_path, "t.tsv", lines(TABLE + "a\n", "1\t{s1}\t{e}\t{v}"), gc=gc)
    assert np.flatnonzero(np.isnan(sample.tracks["gc"])).tolist() == [7]


def test_ratios_left_out_beside_a_logr_column_are_named(tmp_path, caplog):
    read(tmp_path, "t.tsv", lines(TABLE + "a.logR\tb\n", "1\t{s1}\t{e}\t{v}\t{v}", RATIOS))
    assert "not read as samples: 'b'" in caplog.text


def test_values_that_are_never_negative_are_refused():
    depths = np.random.default_rng(0).uniform(0.2, 0.4, 600)
    frame = pd.DataFrame({"chromosome": "1", "position": np.arange(1, 601), "a": depths})
    with pytest.raises(cnseg.CnsegError, match="no value of 'a' is negative"):
        cnseg.read(frame)
    assert cnseg.read(frame, scale="log2")[0].values == pytest.approx(depths)


def test_true_levels_without_a_loss_get_no_notice(caplog):
    levels = np.repeat([0, 0.58, 0], 200)
    cnseg.read(pd.DataFrame({"chromosome": "1", "position": np.arange(1, 601), "a": levels}))
    assert not caplog.text


def test_coverage_under_another_name_is_coverage_though_its_depths_are_rounded(tmp_path):
    depths = np.random.default_rng(0).lognormal(-1, 1.2, 500)
    bins = {"chromosome": "1", "start": 9000 * np.arange(500), "end": 9000 * np.arange(1, 501)}
    bins |= {"gene": "-", "depth": depths.round(3), "log2": np.log2(depths)}
    bins["depth"][0] = 0
    pd.DataFrame(bins).to_csv(path := tmp_path / "resaved.csv", index=False)
    assert "counted_reads" in cnseg.read(path)[0].tracks


def test_mappability_is_not_taken_for_gc_content(tmp_path):
    (path := tmp_path / "map.wig").write_text("fixedStep chrom=1 start=1 step=9\n" + "0.97\n" * 9)
    with pytest.raises(cnseg.CnsegError, match="no GC content"):
        cnseg.read(pd.DataFrame({"chr": [1, 1], "position": [1, 10], "t": [0.1, -0.1]}), gc=path)
