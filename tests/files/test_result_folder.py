"""No run loses a user's work: their own files, an earlier result, or the one that it just made."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest

import cnseg
from cnseg.engine.pipeline import Pipeline
from cnseg.files import parquet
from cnseg.files.result_folder import result_folder
from cnseg.plugin import Segmentation, Segmenter
from support import read_segments, sample_of, steps

SEGMENT = ("segment", "t.csv", "--method=fpop", "-o", "out")
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals")


@pytest.fixture(autouse=True)
def _table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    values = {f"s{i}": steps([0, i % 2], [60, 40], seed=i) for i in range(6)}
    pd.DataFrame({"chr": "1", "pos": range(1, 101), **values}).to_csv("t.csv", index=False)
    Path("traits.csv").write_text("sample,c\n" + "".join(f"s{i},{i % 2}\n" for i in range(6)))


@pytest.fixture
def earlier(cli):
    assert cli(*SEGMENT, "--value-column=s1")[0] == 0
    return contents()


def contents(folder="out"):
    return {str(path): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


class Everywhere(Segmenter):
    name = "everywhere"

    def segment(self, profile, context):
        cuts = np.arange(1, len(profile))
        return Segmentation(cuts, p_values=1 / cuts) if profile.values[0] > 0 else cuts


def test_segments_lie_in_a_table_and_not_in_a_footer(monkeypatch, caplog):
    monkeypatch.setattr("cnseg.segmenting.result.MOST_SEGMENTS_IN_A_REPORT", 30_000)
    samples = [sample_of(steps([i - 2.5], [9000], seed=i), name=f"s{i}") for i in range(5)]
    found = cnseg.segment(samples, Everywhere(), merge="none")
    found.save("out")
    assert "no report" in caplog.text
    for name in ("probes", "segments"):
        assert parquet.StoredTable(Path(f"out/{name}.parquet")).metadata.serialized_size < 20_000
    opened = cnseg.open_result("out")
    pd.testing.assert_frame_equal(opened.segments, found.segments, check_exact=True)
    assert read_segments("out/segments.tsv").start_p_value.count() == 2 * 8999
    for name in ("s4", "s0", "s3"):
        np.testing.assert_array_equal(opened[name].segments.means, found[name].segments.means)


@pytest.mark.parametrize(
    ("command", "table"),
    [
        (SEGMENT, "segments.tsv"),
        (
            ("benchmark", "--suite=tumour", "--method=fpop", "--replicates=1", "-o", "out"),
            "scores.tsv",
        ),
        (
            (
                "associate",
                "t.csv",
                "--phenotypes=traits.csv",
                "--trait=c",
                "--method=fpop",
                "-o",
                "out",
            ),
            "probes.tsv",
        ),
    ],
)
@pytest.mark.parametrize(("error", "status"), [(MemoryError, 2), (KeyboardInterrupt, 130)])
def test_a_failed_report_costs_no_table(cli, monkeypatch, command, table, error, status):
    def render(*arguments, **context):
        raise error

    monkeypatch.setattr("cnseg.pictures.page.render", render)
    assert cli(*command)[0] == status
    files = json.loads(Path("out/run.json").read_text())["files"]
    assert table in files
    assert {path.name for path in Path("out").glob("[!.]*")} == {*files, "run.json"}


@pytest.mark.parametrize("name", ["qc.tsv", "report.html", "samples.json", "run.json"])
def test_a_users_own_file_is_refused_before_any_work(cli, monkeypatch, name):
    monkeypatch.setattr(Pipeline, "start", None)
    Path("out").mkdir()
    Path("out", name).write_text("mine")
    status, _, error = cli(*SEGMENT)
    assert (status, f"out/{name} is not" in error) == (2, True)
    assert contents() == {f"out/{name}": b"mine"}


def test_an_edited_table_is_not_replaced(cli, earlier):
    Path("out/segments.tsv").write_text("curated")
    assert "segments.tsv is not as cnseg wrote it" in cli(*SEGMENT)[2]
    assert contents() == earlier | {"out/segments.tsv": b"curated"}


def test_a_file_that_appears_during_the_run_costs_neither_side(cli, monkeypatch):
    start = Pipeline.start
    monkeypatch.setattr(
        Pipeline, "start", lambda *a: Path("out/qc.tsv").write_text("mine") and start(*a)
    )
    status, _, error = cli(*SEGMENT)
    assert (status, Path("out/qc.tsv").read_text()) == (2, "mine")
    assert len(cnseg.open_result(error.split()[-1]).names) == 6


@pytest.mark.parametrize("name", ["probes.parquet", "run.json", "segments.seg"])
def test_an_export_replaces_no_part_of_another_result(cli, earlier, name):
    cnseg.segment(cnseg.read("t.csv"), "fpop").save("other", report=False)
    assert "part of a result" in cli("export", "other", "--to=seg", "-o", f"out/{name}")[2]
    assert contents() == earlier


def test_an_export_replaces_its_own_side_files_alone(cli, earlier):
    Path("cns").mkdir()
    assert [cli("export", "out", "--to=cns", "-o", "cns")[0] for _ in range(2)] == [0, 0]
    Path("cns/s1.cns").write_text("CNVkit's\n")
    assert "s1.cns is not cnseg's" in cli("export", "out", "--to=cns", "-o", "cns")[2]
    assert contents("cns") == {"cns/s1.cns": b"CNVkit's\n"}


SIGNALLED = """
import os, pathlib, sys
from cnseg.app.command_line import main
number, left, move = int(sys.argv.pop(1)), [int(sys.argv.pop(1))], pathlib.Path.replace
def replace(source, target):
    left[0] -= 1
    if not left[0]:
        os.kill(os.getpid(), number)
    return move(source, target)
pathlib.Path.replace = replace
main()
"""


@posix
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
@pytest.mark.parametrize("move", [3, 11])
def test_a_signal_during_the_swap_leaves_a_whole_result(cli, earlier, name, move):
    command = [
        sys.executable,
        "-c",
        SIGNALLED,
        str(getattr(signal, name).value),
        str(move),
        *SEGMENT,
    ]
    assert subprocess.run(command).returncode in (130, -9)
    assert len(cnseg.open_result("out").names) == 6
    assert not list(Path("out").glob(".*"))
    assert cli(*SEGMENT)[0] == 0


@pytest.mark.parametrize("move", [1, 5, 12, 15])
def test_a_refused_move_keeps_the_old_result_and_the_new(cli, earlier, monkeypatch, move):
    moves, replace = iter(range(1, 99)), Path.replace

    def refusing(source, target):
        if next(moves) == move:
            raise PermissionError("in use by a spreadsheet")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", refusing)
    status, _, error = cli(*SEGMENT)
    assert status == 2
    assert earlier.items() <= contents().items()
    assert len(cnseg.open_result(error.split()[-1]).names) == 6


def test_a_second_run_into_a_folder_is_refused_at_once(cli):
    with result_folder(Path("out"), {"command": "segment"}, ()) as first:
        (first.staging / "work.tsv").write_text("so far")
        other = subprocess.run([sys.executable, "-m", "cnseg", *SEGMENT], capture_output=True)
        assert b"another run is writing" in other.stderr
        assert "another run is writing" in cli(*SEGMENT)[2]
    assert sorted(os.listdir("out")) == ["run.json", "work.tsv"]


@pytest.mark.parametrize("held", [0, 1 << 25])
def test_no_file_is_moved_or_replaced_while_it_is_open(cli, monkeypatch, held):
    replace, moved = Path.replace, []

    def as_on_windows(source, target):
        in_use = {file.path for file in psutil.Process().open_files()}
        assert in_use.isdisjoint(map(os.path.abspath, (source, target)))
        moved.append(target.name)
        return replace(source, target)

    monkeypatch.setattr(parquet, "_HELD_BYTES", held)
    monkeypatch.setattr(Path, "replace", as_on_windows)
    assert cli(*SEGMENT)[0] == 0
    opened = cnseg.open_result("out")
    opened.save("out")
    assert cli(*SEGMENT)[0] == 0
    Path("genes.bed").write_text("1\t0\t50\tA\n")
    for export in ("gistic -o g.seg", "cns -o cns", "genes --genes genes.bed -o g.xlsx"):
        assert cli("export", "out", "--to", *export.split())[0] == 0
    assert {"probes.parquet", "g.markers.txt", "s5.cns", "g.xlsx"} < set(moved)
    if held:
        assert len(opened["s1"].segments) == 2
    else:
        with pytest.raises(cnseg.CnsegError, match="open the result again"):
            opened["s1"]


@pytest.mark.parametrize("name", ["probes.parquet", "segments.parquet", "samples.json"])
@pytest.mark.parametrize("fault", ["flipped", "foreign", "gone"])
def test_a_store_that_is_not_as_written_is_refused(cli, earlier, name, fault):
    path = Path("out", name)
    content = bytearray(path.read_bytes())
    content[len(content) // 3] ^= 1
    path.write_bytes(content)
    if fault == "foreign":
        cnseg.segment(cnseg.read("t.csv", value_column="s3"), "fpop").save("other", report=False)
        shutil.copy(Path("other", name), path)
    elif fault == "gone":
        path.unlink()
    status, _, error = cli("export", "out", "--to=seg", "-o", "x.seg")
    assert (status, f"{name} is {'missing' if fault == 'gone' else 'damaged'}" in error) == (
        2,
        True,
    )


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda t: t.assign(call="neutral"), "line 3: this row is not the stored one"),
        (lambda t: t.assign(end=t.end - 1), "line 2: this row is not the stored one"),
        (lambda t: t[:1], "lacks 1 of the stored segments"),
        (lambda t: t[::-1].assign(note="seen"), ""),
    ],
)
def test_an_edit_of_the_segments_is_never_passed_over(cli, earlier, edit, message):
    edit(read_segments("out/segments.tsv")).to_csv(
        "out/segments.tsv", index=False, lineterminator="\r\n"
    )
    status, _, error = cli("export", "out", "--to=bed", "-o", "x.bed")
    assert (status, message in error) == (2 if message else 0, True)


@pytest.mark.parametrize("source", ["file", "changed file", "frame"])
def test_a_saved_result_repeats(source):
    table = pd.read_csv("t.csv").assign(
        s0=lambda t: t.s0.mask(t.pos < 5), gc=0.4, weight=range(1, 101)
    )
    table.to_csv("t.csv", index=False)
    found = cnseg.segment(
        cnseg.read(table if source == "frame" else "t.csv", flip=True), "cbs:alpha=0.05"
    )
    if source == "changed file":
        table[:50].to_csv("t.csv", index=False)
    for _ in range(2):
        found.save("out", report=False)
    assert Path("out/inputs").exists() == (source != "file")
    cnseg.open_result("out").save("copy", report=False)
    Path("out").rename("moved")
    for folder, output in (("moved", "again"), ("moved", None), ("moved", None), ("copy", None)):
        again = cnseg.run(folder, output)
        pd.testing.assert_frame_equal(again.segments, found.segments, check_exact=True)
        pd.testing.assert_frame_equal(again.qc, found.qc, check_exact=True)
    assert cnseg.run(Path("moved").rename("moved again")).segments.equals(found.segments)


def test_a_repeat_notices_a_changed_sheet_or_kept_input():
    Path("sheet.csv").write_text("sample,sex\ns0,F\n")
    found = cnseg.segment(cnseg.read(pd.read_csv("t.csv")), "fpop", sample_sheet="sheet.csv")
    Path("sheet.csv").write_text("sample,sex\ns0,M\n")
    found.save("out", report=False)
    with pytest.raises(cnseg.CnsegError, match=r"sheet\.csv has changed"):
        cnseg.run("out")
    shutil.copy("out/probes.parquet", "out/inputs/samples.parquet")
    with pytest.raises(cnseg.CnsegError, match=r"samples\.parquet is damaged"):
        cnseg.run("out", "again")


@pytest.mark.parametrize("segmented", [False, True])
@pytest.mark.parametrize("analysis", ["associate", "classify", "concordance"])
def test_a_saved_analysis_repeats(analysis, segmented):
    cohort, classes = cnseg.read(pd.read_csv("t.csv")), {f"s{i}": "ab"[i % 2] for i in range(6)}
    result = cnseg.segment(cohort, "fpop")
    if analysis == "concordance":
        result.save("stored", report=False)
        found = cnseg.concordance([result, "stored"] if segmented else [result], classes)
    else:
        found = getattr(cnseg, analysis)(result if segmented else cohort, classes, method="fpop")
    found.save("out", report=False)
    for output in ("again", None):
        cnseg.run("out", output)
    for name in found.files:
        pd.testing.assert_frame_equal(read_segments(f"again/{name}"), read_segments(f"out/{name}"))
    first = found.files[0].removesuffix(".tsv")
    pd.testing.assert_frame_equal(
        getattr(cnseg.run("out", "third"), first), getattr(found, first), atol=1e-4
    )
