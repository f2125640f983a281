"""Each vendor's format gives the right values; and no damage to a file gives a traceback."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cnseg
from cnseg import CnsegError, PluginError
from cnseg.files.cytobands import read_cytobands
from cnseg.tables.text import SAMPLE, read_table

FILES = {
    "agilent": """TYPE|text
FEPARAMS|Protocol_Name
DATA|CGH
*
TYPE|integer|text|float|float|boolean
FEATURES|ControlType|SystematicName|LogRatio|LogRatioError|gIsSaturated
DATA|0|chr2:000000500-000000559|1.0e-001|1.0e-001|0
DATA|1|chr2:000000100-000000159|3.0e-001|1.0e-001|0
DATA|-1|NegativeControl|2.0e-001|1.0e-001|0
DATA|0|chr1:000000900-000000959|9.0e-001|1.0e-001|1
DATA|0|chr2:000000500-000000559|6.0e-001|2.0e-001|0
""",
    "cnvkit": """chromosome|start|end|gene|depth|log2|weight
chr1|0|100|A|30.5|0.25|0.5
chr1|100|200|A|0|-4.5|0.5
chr1|200|300|A|0.01|-21.3|0.5
chr1|300|400|-|12|-1|0.25
""",
    "gatk": """@HD|VN:1.6
@SQ|SN:1|LN:1000
@RG|ID:GATKCopyNumber|SM:tumour 7
CONTIG|START|END|LOG2_COPY_RATIO
1|1|100|0.5
1|101|200|-29.9
""",
    "penncnv": """Name|Chr|Position|a.1.GType|a.1.Log R Ratio|a.1.B Allele Freq|b.Log R Ratio
rs1|0|0|AA|0.9|0.1|0.9
rs2|3|70|AB|-0.5|0.5|0.25
""",
    "illumina": """[Header]
Num SNPs|2
[Data]
SNP Name|Sample ID|Chr|Position|GC Score|Log R Ratio
rs1|007|1|50|0.8|0.5
rs2|007|0|0|0.8|0.1
rs1|8|1|50|0.8|-0.5
""",
    "bedgraph": 'track type=bedGraph name="my track"\nchr1|0|100|0.5\nchr1|100|200|-0.5\n',
    "bare": "chr1|0|100|0.5\nchr1|100|200|-0.5\n",
    "igv": "#type=COPY_NUMBER\nChromosome|Start|End|Feature|a\n1|0|100|p1|0.5\n",
    "qdnaseq": "feature|chromosome|start|end|a\n1:1-100|1|1|100|0.5\n",
    "cn": "SNP|Chromosome|PhysicalPosition|a\n" + "".join(f"s|1|{i}|4.0\n" for i in range(1, 13)),
}
FILES = {name: text.replace("|", "\t") for name, text in FILES.items()}


@pytest.mark.parametrize(
    ("format", "names", "start", "end", "values"),
    [
        ("agilent", ["f"], [900, 500], [959, 559], [np.nan, 0.2 * np.log2(10)]),
        ("cnvkit", ["f"], [1, 101, 201, 301], [100, 200, 300, 400], [0.25, np.nan, np.nan, -1]),
        ("gatk", ["tumour 7"], [1, 101], [100, 200], [0.5, np.nan]),
        ("penncnv", ["a.1", "b"], [70], [70], [-0.5]),
        ("illumina", ["007", "8"], [50], [50], [0.5]),
        ("bedgraph", ["my track"], [1, 101], [100, 200], [0.5, -0.5]),
        ("bare", ["f"], [1, 101], [100, 200], [0.5, -0.5]),
        ("igv", ["a"], [1], [100], [0.5]),
        ("qdnaseq", ["a"], [1], [100], [0.5]),
        ("cn", ["a"], [*range(1, 13)], [*range(1, 13)], [1.0] * 12),
    ],
)
def test_a_format_is_recognised_from_its_content(tmp_path, format, names, start, end, values):
    (tmp_path / "f.txt").write_text(FILES[format])
    cohort = cnseg.read(tmp_path / "f.txt")
    assert cohort.names == names
    assert (cohort[0].probes.start.tolist(), cohort[0].probes.end.tolist()) == (start, end)
    np.testing.assert_allclose(cohort[0].values, values)


def test_real_agilent_values_and_weights(shared):
    path = shared / "data/formats/agilent-44k.txt"
    rows = pd.read_csv(path, sep="\t", skiprows=9).query("ControlType == 0")
    loci = rows.SystematicName.str.split("[:-]")
    rows.index = [f"{chromosome}:{min(map(int, ends))}" for chromosome, *ends in loci]
    (sample,) = cnseg.read(path)
    names = sample.probes.chromosome_names(np.arange(len(sample.probes)))
    rows = rows.loc[[f"{c}:{s}" for c, s in zip(names, sample.probes.start, strict=True)]]
    assert len(rows) == len(sample.values) == 1966
    np.testing.assert_allclose(2**sample.values, 10**rows.LogRatio)
    np.testing.assert_allclose(sample.weights, rows.LogRatioError**-2)


def test_real_illumina_report_takes_positions_from_its_map(shared):
    report, snps = (
        shared / f"data/formats/illumina-{n}" for n in ("final-report.txt", "snp-map.csv")
    )
    with pytest.raises(CnsegError, match="--snp-map"):
        cnseg.read(report)
    joined = pd.read_csv(report, skiprows=9).merge(
        pd.read_csv(snps), left_on="SNP Name", right_on="Name"
    )
    expected = joined.groupby(["Chr", "Position"])["Log R Ratio"].mean()
    (sample,) = cnseg.read([report, snps], snp_map=snps)
    np.testing.assert_allclose(sample.values, expected)


@pytest.mark.parametrize(
    ("file", "samples", "name", "start", "value"),
    [
        ("bac-table.txt", 5, "SCC27", 986153, 0.563853965),
        ("cnvkit.cnr", 1, "cnvkit", 676307, -0.296369),
        ("gatk.denoisedCR.tsv", 1, "SM-74P4M-1", 76645, 1.714246),
        ("igv-linear.cn", 4, "MCF7_Hind", 2878109, np.log2(4.087 / 2)),
        ("penncnv-signal.txt", 1, "99HI0700A", 41894, -0.06988316),
    ],
)
def test_the_second_probe_of_a_real_file(shared, file, samples, name, start, value):
    cohort = cnseg.read(shared / "data/formats" / file)
    assert len(cohort) == samples
    assert (cohort[name].probes.start[1], cohort[name].values[1]) == (start, pytest.approx(value))
    assert np.nanmin(cohort[name].values) > -15


def test_a_side_table_is_read_as_people_save_it(tmp_path):
    path = tmp_path / "sheet.csv"
    path.write_text("Our study\n\nSample ID;Age\n007;41,5\n;\n#2;n/a\nNA;x\n", encoding="utf-16")
    table = read_table(path, {"sample": SAMPLE})
    assert table.text("sample") == ["007", "#2", "NA"]
    with pytest.raises(CnsegError, match="line 7: 'x' in column 'Age' is not a number"):
        table.numbers("age")
    path.write_text('sample,dose\na,"1,250"\n')
    with pytest.raises(CnsegError, match="decimal comma or a thousands separator"):
        read_table(path, {"sample": SAMPLE}).numbers("dose")


@pytest.mark.parametrize("header", ["", "#chrom\tchromStart\tchromEnd\tname\tgieStain\n"])
def test_cytobands_give_arms(tmp_path, header):
    rows = "chr1\t90\t200\tq11\tacen\nchr1\t0\t90\tp11\tacen\nchrUn\t0\t9\t\tgneg\n"
    (tmp_path / "bands").write_text(header + rows)
    arms = {name: bands.arms for name, bands in read_cytobands(tmp_path / "bands").items()}
    assert arms == {"1": {"p": (1, 90), "q": (91, 200)}}


TABLES = ["chr,start,end,gc,weight,a,b\n1,5,9,0.4,1,0.1,NA\n", "sample;chr;kb;v\ns;X;1,5;0,1\n"]
PIECES = [*'\t\n\r,;" -#.0', "", "NA", "1e999", "9" * 25, "\0", "é", "chr", "sample", "²", "\ufeff"]
EDITS = st.tuples(st.floats(0, 1), st.integers(0, 12), st.sampled_from(PIECES))


@settings(max_examples=600)
@given(st.sampled_from([*FILES.values(), *TABLES]), st.lists(EDITS, min_size=1, max_size=4))
@pytest.mark.filterwarnings("error")
def test_a_damaged_file_gives_clean_samples_or_a_message(tmp_path_factory, text, edits):
    for where, length, piece in edits:
        at = int(where * len(text))
        text = text[:at] + piece + text[at + length :]
    check_reading(tmp_path_factory.getbasetemp() / "damaged.txt", text.encode())


@given(st.sampled_from([b"", b"PAR1", b"PK\x03\x04", b"\xff\xfe", b"chr,pos,a\n"]), st.binary())
def test_any_bytes_give_clean_samples_or_a_message(tmp_path_factory, magic, rest):
    check_reading(tmp_path_factory.getbasetemp() / "bytes.txt", magic + rest)


def check_reading(path, content):
    path.write_bytes(content)
    try:
        cohort = cnseg.read(path)
    except PluginError:
        raise
    except CnsegError as error:
        if path.name not in str(error):
            raise
        return
    for sample in cohort:
        probes = sample.probes
        assert len(sample.values) == len(probes) == probes.offsets[-1]
        assert set(np.flatnonzero(np.diff(probes.start) <= 0) + 1) <= set(probes.offsets)
        assert (probes.end >= probes.start).all()
        assert not np.isinf(sample.values).any()
