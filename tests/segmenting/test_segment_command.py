"""`cnseg segment` writes a whole result or leaves the earlier one alone."""

import errno
import os
import signal
import subprocess
import sys

import pandas as pd
import pytest

import cnseg
from cnseg.tables.writing import TableWriter
from support import steps

NAMES = ["007", "NA", "a-b", "O'Neil", "Müller", "=1+1", 'a "b"']
QUICK = ("--method", "cbs", "--no-report")


@pytest.fixture
def table(tmp_path):
    values = {name: steps([0, 1], [60, 40], seed=i) for i, name in enumerate(NAMES)}
    frame = pd.DataFrame({"chromosome": "chr1", "position": range(100_000, 10_100_000, 100_000)})
    frame.assign(**values).to_csv(tmp_path / "t.csv", index=False)
    return tmp_path / "t.csv"


@pytest.fixture
def earlier(cli, table, tmp_path):
    assert cli("segment", table, *QUICK, "-o", tmp_path / "out")[0] == 0
    return tmp_path / "out"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name[0] != "."}


def test_files_hold_the_names_as_read_and_what_the_library_gives(earlier, table):
    def read(name):
        return pd.read_csv(earlier / name, sep="\t", dtype=str, keep_default_na=False)

    ours = cnseg.segment(cnseg.read(table), "cbs").segments
    assert read("qc.tsv")["sample"].tolist() == NAMES
    assert read("segments.tsv").columns.tolist() == ours.columns.tolist()
    assert read("segments.seg").ID.tolist() == ours["sample"].tolist()
    assert read("segments.seg")["loc.start"].tolist() == ours.start.astype(str).tolist()
    assert read("segments.seg")["seg.mean"].astype(float).tolist() == pytest.approx(ours.log2, 1e-5)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.csv"], "absent.csv: no such file"),
        (["words.csv"], "words.csv: found no column of log ratios"),
        (["copy.csv", "absent.csv"], "absent.csv: no such file"),
        (["empty.csv", "words.csv"], "nothing was segmented"),
        (["t.csv", "copy.csv"], "two samples are named '007', in {0}/t.csv and {0}/copy.csv"),
        (["t.csv", "--method", "cbss"], "Did you mean 'cbs'?"),
        (["t.csv", "--method", "cbs:alhpa=0.1"], "Did you mean 'alpha'?"),
        (["t.csv", "--format", "agilnt"], "Did you mean 'agilent'?"),
        (["t.csv", "--gap", "wide"], "--gap cannot be 'wide'"),
        (["t.csv", "--sample-sheet", "words.csv"], "no header with the columns 'sample'"),
    ],
)
def test_bad_input_gets_one_message_and_changes_nothing(
    cli, earlier, table, monkeypatch, arguments, message
):
    monkeypatch.chdir(table.parent)
    table.with_name("words.csv").write_text("chr,pos,gene\n1,5,TP53\n")
    table.with_name("empty.csv").touch()
    table.with_name("copy.csv").write_bytes(table.read_bytes())
    before = contents(earlier)
    status, _, error = cli("segment", *QUICK, *arguments, "-o", earlier)
    assert (status, error.count("cnseg: error")) == (2, 1)
    assert message.format(table.parent) in error
    assert contents(earlier) == before


def test_a_rerun_into_the_inputs_folder_does_not_read_its_own_result(cli, table):
    for _ in range(2):
        assert cli("segment", table.parent, *QUICK, "-o", table.parent)[0] == 0
    assert cnseg.open_result(table.parent).names == NAMES


def test_a_folder_that_cannot_be_made_is_named(cli, table):
    status, _, error = cli("segment", table, *QUICK, "-o", table / "out")
    assert (status, "t.csv/out: it cannot be written to" in error) == (2, True)


@pytest.mark.skipif(sys.platform != "linux", reason="needs file names of any bytes")
def test_a_result_may_lie_in_a_folder_whose_name_is_not_utf8(table, tmp_path):
    folder = tmp_path / os.fsdecode(b"r\xe9sultat")
    cnseg.segment(cnseg.read(table), "cbs").save(folder, report=False)
    assert cnseg.open_result(folder).names == NAMES


def test_a_full_disk_leaves_the_earlier_result(cli, earlier, table, monkeypatch):
    def write(self, columns):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(TableWriter, "write", write)
    before = contents(earlier)
    status, _, error = cli("segment", table, *QUICK, "-o", earlier)
    assert (status, "No space left" in error) == (2, True)
    assert contents(earlier) == before
    assert len(list(earlier.iterdir())) == len(before)


KILLED_WHILE_WRITING = """
import os, signal
from cnseg.app.command_line import main
from cnseg.tables.writing import TableWriter
TableWriter.write = lambda self, columns: os.kill(os.getpid(), signal.SIGKILL)
main()
"""


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs SIGKILL")
def test_a_killed_run_leaves_the_earlier_result(earlier, table):
    before = contents(earlier)
    command = [sys.executable, "-c", KILLED_WHILE_WRITING, "segment", table, *QUICK, "-o", earlier]
    assert subprocess.run(command).returncode == -signal.SIGKILL
    assert contents(earlier) == before
