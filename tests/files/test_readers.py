"""Tables as people save them give the clean table's samples, or a message with the cause."""

import bz2
import gzip
import io
import subprocess
import sys
from typing import ClassVar

import numpy as np
import pandas as pd
import pytest

import cnseg
from cnseg import CnsegError, PluginError
from cnseg.engine.registry import Entry, installed
from cnseg.files.inputs import read_samples
from cnseg.plugin.reading import Reader
from cnseg.tables import source
from cnseg.tables.probe_table import ProbeTable, ReadOptions

NAMES = ["007", "NA", "Müller"]


def clean():
    values = np.random.default_rng(0).normal(0, 0.2, (60, 3)).round(4)
    values[5, 1] = np.nan
    table = pd.DataFrame(values, columns=NAMES)
    table.insert(0, "chromosome", np.repeat(["2", "10", "X"], 20))
    table.insert(1, "position", np.tile(np.arange(1, 21) * 100_000, 3))
    return table


def text(table=None, sep="\t", **options):
    return (clean() if table is None else table).to_csv(sep=sep, **{"index": False} | options)


def annotated():
    table = clean()
    table.insert(0, "number", np.arange(60) + 1)
    table.insert(3, "Clone", [f"RP11-{i}" for i in range(60)])
    return table.assign(strand="+", mappability=0.9, reads=500, block=3, a_baf=0.5, Band="p11.2")


def long():
    return clean().melt(["chromosome", "position"], var_name="Sample ID", value_name="log2")


def workbook():
    stream = io.BytesIO()
    with pd.ExcelWriter(stream, engine="openpyxl") as book:
        pd.DataFrame({"Notes": ["see the next sheet"]}).to_excel(book, sheet_name="about")
        clean().to_excel(book, sheet_name="data", index=False, startrow=2, startcol=1)
    return stream.getvalue()


SAVED = {
    "plain.tsv": text,
    "commas.csv": lambda: text(sep=","),
    "european.csv": lambda: text(sep=";", decimal=","),
    "quoted-decimal-commas.csv": lambda: text(sep=",", decimal=","),
    "bom.csv": lambda: text(sep=",").encode("utf-8-sig"),
    "utf16.txt": lambda: text(lineterminator="\r\n").encode("utf-16"),
    "old-mac.txt": lambda: text(lineterminator="\r"),
    "title.csv": lambda: "Chromosome, position\nof 3 tumours,,\n\n" + text(sep=","),
    "blank-rows.csv": lambda: text(sep=",").replace("\n10,", "\n\n,,,,\n10,") + ",,,,\n",
    "comments.tsv": lambda: "# made by hand\n#" + text().replace("\nX", "\n# note\nX", 1),
    "r.txt": lambda: text(sep=" ", index=True, index_label=False, quoting=2, na_rep="NA"),
    "r.csv": lambda: text(sep=",", index=True, quoting=2),
    "exponents.tsv": lambda: text().replace("\t100000\t", "\t1e+05\t"),
    "thousands.tsv": lambda: text(clean().assign(position=clean().position.map("{:,}".format))),
    "kb.tsv": lambda: text(
        clean().assign(position=clean().position / 1000).rename(columns={"position": "Pos (kb)"})
    ),
    "float-chromosomes.tsv": lambda: text().replace("\n2\t", "\n2.0\t"),
    "capitals.tsv": lambda: text().replace("chromosome\tposition", "Chr.\tSTART_POS"),
    "padded.csv": lambda: text(sep=",").replace(",", " , "),
    "trailing.csv": lambda: text(sep=",").replace("\n", ",,\n"),
    "shuffled.tsv": lambda: text(clean().sample(frac=1, random_state=1)),
    "joined.tsv": lambda: text(clean()[:30]) + text(clean()[30:]),
    "total.tsv": lambda: text() + "Total\t63000000\t1\t1\t1\n",
    "annotated.tsv": lambda: text(annotated()),
    "long.csv": lambda: text(long(), sep=","),
    "packed.tsv.gz": lambda: gzip.compress(text().encode()),
    "packed.tsv.bz2": lambda: bz2.compress(text().encode("utf-16")),
    "parquet.dat": lambda: clean().to_parquet(),
    "workbook.dat": workbook,
}


def saved(folder, content, name="t.tsv"):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def assert_is_clean(cohort):
    assert cohort.names == NAMES
    for sample in cohort:
        assert sample.probes.chromosomes == ("2", "10", "X")
        assert sample.probes.start.tolist() == clean().position.tolist()
        np.testing.assert_array_equal(sample.values, clean()[sample.name])


@pytest.mark.parametrize("name", SAVED)
def test_a_table_however_saved_gives_the_same_samples(tmp_path, name):
    assert_is_clean(cnseg.read(saved(tmp_path, SAVED[name](), name)))


@pytest.mark.parametrize(
    "frame",
    [
        clean,
        long,
        annotated,
        lambda: clean().set_index(["chromosome", "position"]),
        lambda: clean().astype({"chromosome": "category", "NA": "Float64", "007": str}),
        lambda: clean().assign(chromosome=[2] * 20 + [10] * 20 + ["X"] * 20),
    ],
)
def test_a_dataframe_gives_the_same_samples(frame):
    assert_is_clean(cnseg.read(frame()))


def test_samples_may_have_the_names_of_annotations():
    names = ["SD", "MB", "GC", "sample", "Index", "Weight", "zeros"]
    table = clean()[["chromosome", "position"]].assign(**dict.fromkeys(names, clean()["007"]))
    assert cnseg.read(table.assign(zeros=0)).names == names


def test_initials_that_may_be_an_annotation_get_a_notice(caplog):
    assert cnseg.read(clean().assign(SD=0.25, t_pval=0.5)).names == NAMES
    assert "not read as samples: 'SD';" in caplog.text


def test_a_large_table_is_whole_across_blocks(tmp_path):
    n = 120_000
    values = np.where(np.arange(n) % 7, np.arange(n) % 100 / 100 - 0.5, np.nan)
    table = pd.DataFrame({"chr": np.arange(n) * 22 // n + 1, "pos": np.arange(n), "a": values})
    sample = cnseg.read(saved(tmp_path, text(table)))[0]
    assert sample.probes.chromosome_names(np.arange(n)).tolist() == table.chr.astype(str).tolist()
    np.testing.assert_array_equal(sample.values, values)


ROWS = "".join(f"1\t{i}000\t0.{i}\n" for i in range(1, 30))
HEAD = "chr\tpos\ta\n"
LINEAR = HEAD + ROWS.replace("\t0.", "\t2.0")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "the file is empty"),
        (HEAD, "line 1: there are no rows"),
        ("a\tb\tc\n1\t2\t3\n", "no column of chromosomes among 'a', 'b', 'c'.*--chromosome-column"),
        ("chr\twhere\tc\n1\t2\t3\n", "no column of positions.*--start-column"),
        ("chr\tpos\tgene\n1\t2\tTP53\n", "no column of log ratios"),
        (HEAD + ROWS + "1\t5\toops\n", "line 31: 'oops' in column 'a' is not a number"),
        (HEAD + "1\t5\toops\n" + ROWS, "line 2: 'oops'"),
        (HEAD + ROWS + "1\t5", "line 31: the header has 3 columns, but this row has 2"),
        (HEAD + ROWS + "1\t5\t-999\n", "-999 at 1:5, which is no log ratio"),
        (HEAD + ROWS + "1\t5\t-99\n", "-99 at 1:5, which is no log ratio"),
        (HEAD + "1\t1.23E+08\t0.1\n1\t1.23E+08\t0.2\n", "rounded to three digits"),
        (HEAD + ROWS.replace("\n1\t", "\n\t"), "no chromosome; if cells are merged"),
        (HEAD + "1\t1.25\t0.1\n", "1.25 is not a whole number.*--position-unit"),
        (HEAD + "1\t12.000\t0.1\n", "decimals or a thousands separator"),
        (HEAD + "1\t1e30\t0.1\n", "over the limit"),
        ("chr\tstart\tend\ta\n1\t50\t40\t0.1\n", "the probe at 1:50 ends before"),
        ("chr\tpos\ta\ta\n1\t5\t0.1\t0.2\n", "2 samples are named 'a'"),
        ("chr\tpos\ta\t\n1\t5\t0.1\t0.2\n", "column 4 holds values, but has no name"),
        ("sample\tchr\tpos\ta\tb\ns\t1\t5\t0.1\t0.2\n", "any of 'a', 'b'.*--value-column"),
        ("ID\tchrom\tloc.start\tnum.mark\tseg.mean\ns\t1\t5\t9\t0.2\n", "holds segments"),
        (text(long().rename(columns={"Sample ID": "patient"})), "each 'patient'.*--sample-column"),
        (LINEAR, "around 2.0.*--scale"),
        (text().encode("cp1252"), "not UTF-8"),
        (gzip.compress(text().encode(), mtime=0), r"must end in one of \.gz"),
        (b"PK\x03\x04 and no more", "no readable xlsx"),
        (b"PAR1 and no more", "damaged"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_names_the_file_and_the_cause(tmp_path, content, message):
    with pytest.raises(CnsegError, match=rf"t\.tsv.*{message}"):
        cnseg.read(saved(tmp_path, content))


def test_two_sheets_that_name_no_sample_are_refused(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        for sheet in "ab":
            long().query("`Sample ID` == 'NA'").iloc[:, [0, 1, 3]].to_excel(book, sheet_name=sheet)
    with pytest.raises(CnsegError, match="named 't', in two sheets of"):
        cnseg.read(tmp_path / "t.xlsx")


def test_a_cut_off_archive_is_refused(tmp_path):
    with pytest.raises(CnsegError, match=r"t\.gz: it cannot be read"):
        cnseg.read(saved(tmp_path, gzip.compress(text().encode())[:-40], "t.gz"))


def test_a_missing_file_gets_the_nearest_name(tmp_path):
    saved(tmp_path, text(), "tumours.tsv")
    with pytest.raises(CnsegError, match=r"no such file\. Did you mean 'tumours\.tsv'"):
        cnseg.read(tmp_path / "tumors.tsv")


def test_the_size_limit_counts_uncompressed_bytes(tmp_path, monkeypatch):
    monkeypatch.setattr(source, "MAX_BYTES", 10_000)
    with pytest.raises(CnsegError, match="over the limit"):
        cnseg.read(saved(tmp_path, gzip.compress((HEAD + ROWS * 100).encode()), "t.gz"))


def test_options_name_what_the_header_does_not(tmp_path):
    table = long().set_axis(["lg", "cM", "who", "m"], axis=1).assign(other=0.5)
    path = saved(tmp_path, text(table.assign(cM=table.cM / 1e6)))
    columns = {"chromosome_column": "LG", "start_column": "cM", "sample_column": "who"}
    assert_is_clean(cnseg.read(path, **columns, value_column="m", position_unit="mb"))
    with pytest.raises(CnsegError, match=r"no column is named 'othr'\. Did you mean 'other'"):
        cnseg.read(path, **columns, value_column="othr")


@pytest.mark.parametrize(
    ("scale", "value", "log2"),
    [("ratio", 2, 1), ("copies", 1, -1), ("copies", 0, -6), ("log10", 1, 3.3219), ("log2", 2, 2)],
)
def test_a_stated_scale_becomes_log2(scale, value, log2):
    table = clean()[["chromosome", "position"]].assign(a=float(value))
    assert cnseg.read(table, scale=scale)[0].values == pytest.approx(log2, abs=1e-4)
    assert cnseg.read(table, scale=scale, flip=True)[0].values == pytest.approx(-log2, abs=1e-4)


def test_minus_one_among_linear_values_is_missing():
    table = clean()[["chromosome", "position"]].assign(a=np.tile([1.0, 1.0, -1.0], 20))
    with pytest.raises(CnsegError, match="--scale"):
        cnseg.read(table)
    np.testing.assert_array_equal(cnseg.read(table, scale="ratio")[0].values[:3], [0, 0, np.nan])


def test_rows_without_a_place_are_left_out_with_a_notice(tmp_path, caplog):
    assert_is_clean(cnseg.read(saved(tmp_path, text() + "NA\t5\t1\t1\t1\n2\t\t1\t1\t1\n")))
    assert "left out 2 rows" in caplog.text


def test_a_folder_gives_a_sample_a_file_and_they_share_probes(tmp_path):
    for name in NAMES:
        own = clean()[["chromosome", "position", name]].rename(columns={name: "log2"})
        saved(tmp_path, gzip.compress(text(own).encode()), f"{name}.tsv.gz")
    saved(tmp_path, b"\0\1", ".DS_Store")
    cohort = cnseg.read(tmp_path)
    assert cohort.names == sorted(NAMES)
    assert cohort[0].probes is cohort[2].probes


def test_files_are_read_only_as_samples_are_asked_for(tmp_path):
    samples = read_samples([saved(tmp_path, HEAD + ROWS), tmp_path / "absent"], ReadOptions())
    assert next(samples).name == "a"
    with pytest.raises(CnsegError, match="absent"):
        next(samples)


def test_reading_text_does_not_import_pandas(tmp_path):
    paths = [str(saved(tmp_path, SAVED[name](), name)) for name in ("long.csv", "joined.tsv")]
    code = f"import cnseg, sys; list(map(cnseg.read, {paths})); sys.exit('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


class Tagged(Reader):
    name: ClassVar[str] = "tagged"

    def recognises(self, source):
        return source.head.startswith("TAGGED")

    def read(self, source, options):
        values = [float(word) for word in source.head.split()[1:]]
        return [ProbeTable(["1"], [0, 0], [20, 10], [20, 10], {"t": values}, scale="ratio")]


def test_a_plugin_reader_is_asked_before_the_table_and_blamed_for_its_faults(tmp_path, monkeypatch):
    monkeypatch.setitem(installed().entries, ("reader", "tagged"), Entry(Tagged, "theirs", "1"))
    assert cnseg.read(saved(tmp_path, "TAGGED 2 4"))[0].values.tolist() == [2, 1]
    with pytest.raises(PluginError, match=r"reader 'tagged' gave an invalid result.*2 rows"):
        cnseg.read(saved(tmp_path, "TAGGED 2 4 8"))
