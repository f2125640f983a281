import numpy as np
import pandas as pd
import pytest

from cnseg import CnsegError
from cnseg.cohort.groups import find_groups
from cnseg.files.sample_sheet import read_sheet

SAMPLES = ["007", "NA", "a-b", "Müller", "extra"]
ROWS = "007\t1\nNA\t0\na-b\t1\nMüller\t0\n"


def cases_of(source, trait="TP53", contrast=None, samples=SAMPLES, smallest=2):
    groups = find_groups(read_sheet(source, trait, samples), samples, contrast, smallest)
    return [name for name, case in zip(groups.samples, groups.cases, strict=True) if case], groups


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "p.txt").write_text(text, encoding="utf-8")
        return tmp_path / "p.txt"

    return save


@pytest.mark.parametrize(
    "text",
    [
        "sample\tTP53\n" + ROWS,
        "Sample ID;tp53\n\nMüller;0,0\n007;1,0\n;\nNA;0\na-b;1\nextra;n/a\nunknown;2\n",
        "TP53 status\n\nID,TP53\n" + ROWS.replace("\t", ","),
        "TP53\ttumour\n1\t007\n0\tNA\n1\tA-B\n0\tMüller\n",
        "\tTP53\n" + ROWS + "007\t1\n",
        "sample\tTP53\n007\tMutant\nNA\twildtype\na-b\tmutant\nMüller\tWildtype\n",
        "sample\tTP53\n007\t+\nNA\t-\na-b\t+\nMüller\t-\n",
        "sample\tTP53\n007\tmissense\nNA\tnone\na-b\tmissense\nMüller\tnone\n",
    ],
)
def test_files_as_people_save_them(saved, text):
    cases, groups = cases_of(saved(text))
    assert cases == ["007", "a-b"]
    assert groups.left_out == {"extra": "no phenotype"}


def test_python_objects_are_matched_by_name():
    series = pd.Series({"Müller": 0, "a-b": 1, "extra": np.nan, "NA": 0, "007": 1}, name="TP53")
    frame = series.rename_axis("sample").reset_index()
    for source in (series, series.to_dict(), series.to_frame(), frame, frame[::-1], frame.dropna()):
        assert cases_of(source)[0] == cases_of(source, None)[0] == ["007", "a-b"]
    for source in ([1, 0, 1, 0, 1], frame["TP53"]):
        with pytest.raises(CnsegError, match="never by order"):
            cases_of(source)


def test_row_numbers_are_never_taken_for_names():
    frame = pd.DataFrame({"age": [50, 60, 70, 80, 90], "TP53": [1, 0, 1, 0, 1]})
    for source in (frame, frame.iloc[[0, 1, 2, 4]]):
        with pytest.raises(CnsegError, match="names none of the samples"):
            cases_of(source, samples=list("01234"))


def test_a_contrast_names_two_classes_or_one_against_the_rest():
    grades = {"007": "II, III", "NA": "I", "a-b": "IV", "Müller": "I"}
    cases, groups = cases_of(grades, contrast="ii, iii,I", smallest=1)
    assert (cases, groups.left_out["a-b"]) == (["007"], "TP53 is IV")
    cases, groups = cases_of(grades, contrast="I")
    assert (cases, groups.control) == (["Müller", "NA"], "not I")
    with pytest.raises(CnsegError, match="the contrast cannot be 'I,V'"):
        cases_of(grades, contrast="I,V")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sample\tTP53\n" + ROWS.replace("\t0", "\t1"), "only one class, '1'"),
        ("sample\tTP53\n" + ROWS + "extra\t2\n", "3 classes.*--contrast"),
        ("sample\tTP53\n007\t1\nNA\t0\na-b\t0\n", "is '1' in only 1 of the samples"),
        ("sample\tTP53\n" + ROWS + "007\t0\n", "line 6.*'007' appears again"),
        ("sample\tTP53_mut\n" + ROWS, "no column is named 'TP53'.*TP53_mut"),
        ("sample\tTP53\n7\t1\n8\t0\n", "names none of the samples"),
        ("a\tb\tTP53\n007\tNA\t1\nNA\t007\t0\n", "several columns"),
        ("sample\tTP53\n007\t1\t2\nNA\t0\n", "line 2.*3 cells"),
    ],
)
def test_faults_are_named(saved, text, message):
    with pytest.raises(CnsegError, match=f"p.txt.*{message}"):
        cases_of(saved(text))
