"""Each sample keeps its own probes, whatever it is called and however its file was put together."""

import os
import subprocess
import sys
import unicodedata

import numpy as np
import pandas as pd
import pytest

import cnseg
from support import sample_of, steps

MUELLER = unicodedata.normalize("NFC", "Müller")


def text(name="log2", level=0.0, seed=0, rows=slice(None), header=True):
    values = steps([0, level, 0], [80, 40, 80], seed=seed).round(3)
    table = pd.DataFrame({"chr": "1", "pos": range(1, 201), name: values})
    return table[rows].to_csv(index=False, header=header)


def read(tmp_path, content, **options):
    (tmp_path / "t.csv").write_text(content, encoding="utf-8")
    return cnseg.read(tmp_path / "t.csv", **options)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (text(level=0.6) + text(level=-0.6, seed=1), "line 202 repeats the header"),
        (text() + text(seed=1), "line 202 repeats the header"),
        (text(level=0.3) + text(level=-0.3, seed=1, header=False), "disagree, as near 1:"),
        (text() + text(level=1, seed=1, header=False) + text(seed=2, header=False), "disagree"),
    ],
    ids=["opposite", "both flat", "one header", "the middle one"],
)
def test_joined_files_are_not_averaged_unasked(tmp_path, content, message):
    with pytest.raises(cnseg.CnsegError, match=f"{message}.*--average-repeats"):
        read(tmp_path, content)
    assert len(read(tmp_path, content, average_repeats=True)[0].values) == 200


@pytest.mark.parametrize(
    "content",
    [
        text(rows=slice(90)) + text(rows=slice(90, None)),
        text(level=1) + text(level=1, seed=1, header=False),
    ],
    ids=["pages", "duplicate spots"],
)
def test_one_samples_pages_and_repeats_are_still_read(tmp_path, content):
    assert len(read(tmp_path, content)[0].values) == 200


def long(*samples):
    rows = (f"{name},1,{at},{(-1) ** at / 10}" for name, positions in samples for at in positions)
    return "\n".join(["sample,chr,pos,log2", *rows, ""])


@pytest.mark.parametrize(
    "slip", ["müller", "Müller\u200b", "MÜLLER", unicodedata.normalize("NFD", MUELLER)]
)
def test_another_spelling_of_a_name_is_the_same_sample(tmp_path, slip):
    cohort = read(tmp_path, long((slip, [1]), (MUELLER, range(2, 21))))
    assert [(sample.name, len(sample.values)) for sample in cohort] == [(MUELLER, 20)]


def test_whole_samples_stay_apart_unless_their_names_look_the_same(tmp_path):
    assert read(tmp_path, long(("a", range(1, 21)), ("A", range(1, 21)))).names == ["a", "A"]
    twins = ((unicodedata.normalize(form, MUELLER), range(1, 21)) for form in ("NFC", "NFD"))
    with pytest.raises(cnseg.CnsegError, match="different Unicode forms"):
        read(tmp_path, long(*twins))


@pytest.mark.parametrize("odd", ["", "# a remark, with a comma\n"])
def test_a_sample_named_total_keeps_every_probe(tmp_path, odd):
    header, rows = long(("a", range(1, 21)), ("Total", range(1, 21))).split("\n", 1)
    assert [len(s.values) for s in read(tmp_path, f"{header}\n{odd}{rows}")] == [20, 20]
    assert read(tmp_path, long(("a", range(1, 21))) + odd + "Total,20,210,0\n").names == ["a"]


def test_a_results_own_probes_can_be_read(tmp_path):
    weights = np.linspace(0.5, 1.5, 50)
    samples = [
        sample_of(steps([0], [50]), name="NA"),
        sample_of(steps([0.2], [50]), name="w", weights=weights),
    ]
    cnseg.segment(samples, "fpop").save(tmp_path, report=False)
    plain, weighted = cnseg.read(tmp_path / "probes.parquet")
    assert (plain.name, plain.weights) == ("NA", None)
    assert plain.values == pytest.approx(samples[0].values, abs=1e-6)
    assert weighted.weights == pytest.approx(weights)


def facts(tmp_path, sheet, *names):
    (tmp_path / "sheet.csv").write_text(sheet)
    samples = [sample_of(steps([0], [50]), name=name) for name in names]
    return [
        fit.facts
        for fit in cnseg.segment(samples, "fpop", sample_sheet=tmp_path / "sheet.csv").fits
    ]


@pytest.mark.parametrize(
    "column", ["tumor_purity", "Tumour Purity", "TumorFraction", "cellularity"]
)
def test_a_sheets_purity_is_found_under_its_usual_names(tmp_path, column):
    assert facts(tmp_path, f"sample,{column},ploidy\nS,0.6,2\n", "s")[0]["purity"] == 0.6


def test_a_sheets_other_columns_are_named(tmp_path, caplog):
    facts(tmp_path, "sample,sex,purity_abs\ns,F,0.6\n", "s")
    assert "not used: 'purity_abs'" in caplog.text


def test_a_sheets_last_row_may_be_a_sample_named_total_or_a_sum(tmp_path):
    assert (
        facts(tmp_path, "sample,purity,ploidy\ns,0.6,2\nTotal,0.7,2\n", "Total")[0]["purity"] == 0.7
    )
    assert (
        facts(tmp_path, "sample,purity,ploidy\ns,0.6,2\nt,0.7,2\nTotal,1.3,4\n", "t")[0]["purity"]
        == 0.7
    )


def test_one_row_never_serves_two_samples(tmp_path):
    with pytest.raises(cnseg.CnsegError, match="could mean the sample 'a' or 'A'"):
        facts(tmp_path, "sample,sex\na,F\n", "a", "A")


def test_any_name_gets_a_cns_file_even_where_file_names_are_ascii(tmp_path):
    names = ["é" * 300, "é" * 301, MUELLER, "nul"]
    cnseg.segment([sample_of(steps([0], [9]), name=n) for n in names], "fpop").save(
        tmp_path / "r", report=False
    )
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    for folder, variables in (("plain", {}), ("ascii", ascii_only)):
        command = [sys.executable, "-m", "cnseg", "export", "r", "--to=cns", "-o", folder]
        subprocess.run(command, cwd=tmp_path, env=os.environ | variables, check=True)
        assert len(list((tmp_path / folder).glob("*.cns"))) == 4
        assert (tmp_path / folder / "%6Eul.cns").exists()
