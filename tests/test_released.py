"""What users wrote for the release, or stored with it, still works. It made all of `released/`."""

import json
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

import cnseg
from support import read_segments

RELEASED = Path(__file__).parent / "released"
PAGES = dict(
    re.findall(
        r"^## (.*?)\n(.*?)(?=^## |\Z)", (RELEASED / "examples.md").read_text("utf-8"), re.M | re.S
    )
)


@pytest.fixture(autouse=True)
def _in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(RELEASED, tmp_path / "study"))


@pytest.mark.parametrize("page", PAGES)
def test_its_examples_run(page):
    namespace = {"__name__": "example"}
    for block in re.findall(r"^```python\n(.*?)^```$", PAGES[page], re.M | re.S):
        exec(compile(block, page, "exec"), namespace)


def test_its_scaffold_runs(cli, install):
    install(Path("cnseg-old/pyproject.toml").read_text(), Path("cnseg-old/src").absolute())
    assert cli("plugin", "check", "old")[0] == 0
    assert "gain" in cnseg.segment(cnseg.read("cohort.tsv"), "old").segments.call.tolist()


def test_format_1_opens_whole_and_saves_as_format_2(cli):
    old = cnseg.open_result("result")
    old.save("new")
    assert json.loads(Path("new/run.json").read_text())["format"] == 2
    assert Path("new/segments.seg").read_bytes() == Path("result/segments.seg").read_bytes()
    ours = [
        line.rpartition("\t")[0]
        for line in Path("new/segments.tsv").read_text("utf-8").splitlines()
    ]
    assert ours == Path("result/segments.tsv").read_text("utf-8").splitlines()
    pd.testing.assert_frame_equal(
        read_segments("new/qc.tsv"), read_segments("result/qc.tsv"), atol=1e-5
    )
    pd.testing.assert_frame_equal(
        pd.read_parquet("new/probes.parquet"), pd.read_parquet("result/probes.parquet")
    )
    for folder in ("result", "new"):
        assert cli("export", folder, "--to=vcf", "-o", "again.vcf")[0] == 0
        assert vcf_records("again.vcf") == vcf_records("calls.vcf")


def vcf_records(name):
    """But for the genotypes and SVTYPE, which the changelog tells of."""
    text = re.sub(r";SVTYPE=\w+|[.01]/1:", "", Path(name).read_text("utf-8"))
    return [line for line in text.splitlines() if not line.startswith("##")]


def test_a_benchmark_of_format_1_opens_with_todays_names(cli):
    old, opened = pd.read_csv("benchmark/scores.tsv", sep="\t"), cnseg.open_result("benchmark")
    names = {"cbs": "cbs --merge none", "cbs --merge cluster": "cbs"}
    same = ["method", "metric", "value", "low", "high", "replicates"]
    pd.testing.assert_frame_equal(opened.scores[same], old.replace(names)[same], rtol=1e-5)
    assert cli("export", "benchmark", "--to=latex", "-o", "table.tex")[0] == 0
    assert cli("plot", "benchmark", "-o", "board.svg")[0] == 0
    assert cli("run", "benchmark", "-o", "again")[0] == 0

    rows = set(opened.leaderboard()["method"])
    assert cli("benchmark", "--method=fpop", "--no-report", "-o", "benchmark")[0] == 0
    assert set(cnseg.open_result("benchmark").leaderboard()["method"][:-2]) == {"fpop", *rows}


def test_an_edited_table_of_format_1_is_not_replaced(cli):
    table = Path("result/segments.tsv")
    table.write_bytes(edited := table.read_bytes().replace(b"gain", b"neutral"))
    assert cli("segment", "cohort.tsv", "-o", "result")[0] == 2
    assert table.read_bytes() == edited


def test_its_record_repeats_and_its_folder_can_be_replaced(cli):
    record = Path("result/run.json")
    record.write_text(record.read_text("utf-8").replace("/study", Path.cwd().as_posix()), "utf-8")
    assert cli("run", record, "-o", "result")[0] == 0
    assert json.loads(record.read_text("utf-8"))["format"] == 2
    now, then = (read_segments(home / "result/segments.tsv") for home in (Path(), RELEASED))
    same = ["sample", "chromosome", "start", "end", "log2", "probes", "copy_number"]
    pd.testing.assert_frame_equal(now[same], then[same])


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("probes.parquet", lambda b: b[:600] + bytes(400) + b[1000:], "probes.parquet is damaged"),
        ("probes.parquet", lambda b: b[:-50], "probes.parquet is damaged"),
        ("segments.tsv", lambda b: b.replace(b"gain", b"neutral", 1), "line 3: this row is not"),
    ],
)
def test_format_1_is_checked_though_it_has_no_checksums(name, change, message):
    path = Path("result", name)
    path.write_bytes(change(path.read_bytes()))
    with pytest.raises(cnseg.CnsegError, match=message):
        cnseg.open_result("result")
