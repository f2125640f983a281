import numpy as np
import pandas as pd
import pytest

import cnseg
from cnseg.cohort import dlda
from cohort_support import cohort_of, two_classes, write_study


def plain_leave_one_out(values, cases, count):
    predictions = []
    for i, sample in enumerate(values):
        rest, labels = np.delete(values, i, axis=0), np.delete(cases, i)
        probes = []
        for column, value in zip(rest.T, sample, strict=True):
            a, b = (column[group & ~np.isnan(column)] for group in (labels, ~labels))
            if min(len(a), len(b)) > 1 and np.nanstd(column) > 1e-9:
                variance = (a.var() * len(a) + b.var() * len(b)) / (len(a) + len(b) - 2)
                f = (a.mean() - b.mean()) ** 2 / variance / (1 / len(a) + 1 / len(b))
                probes.append((f, ((value - b.mean()) ** 2 - (value - a.mean()) ** 2) / variance))
        score = np.nansum([nearer for _, nearer in sorted(probes, key=lambda p: -p[0])[:count]])
        predictions.append(score > 0 if score else labels.mean() > 0.5)
    return predictions


@pytest.mark.parametrize("missing", [0, 0.3])
def test_predictions_equal_those_of_refitting_every_fold(missing, monkeypatch):
    monkeypatch.setattr(dlda, "_CELLS_IN_BLOCK", 200)
    values, cases, _ = two_classes(samples=11, probes=60, shift=0.1, missing=missing)
    values[:, 40:50] = 0.3
    values[4, 45] = 2  # varies only in one sample
    values[:, 21:24] = values[:, [20]]
    values[3, 21] = -1  # ties with its neighbours only when that sample is left out
    found = dlda.leave_one_out(values, cases, [1, 3, 10])
    for column, count in zip(found.T, [1, 3, 10], strict=True):
        assert column.tolist() == plain_leave_one_out(values, cases, count)


def test_shuffled_labels_give_chance_error():
    values, cases, _ = two_classes(samples=30, probes=500)
    rng = np.random.default_rng(0)
    errors = [
        np.mean(dlda.leave_one_out(values, shuffled, [20])[:, 0] != shuffled)
        for shuffled in (rng.permutation(cases) for _ in range(40))
    ]
    assert np.mean(errors) == pytest.approx(0.5, abs=0.07)
    assert (dlda.leave_one_out(values, cases, [20])[:, 0] == cases).all()


def test_each_kind_of_values_is_that_of_the_pipeline():
    values, cases, classes = two_classes(samples=15, shift=0.12, missing=0.05)
    cohort = cohort_of(values)
    found = cnseg.classify(cohort, classes, method="cbs", merge="mergelevels", top=[5, 1000])
    for kind, merge in (("segmented", "none"), ("merged", "mergelevels")):
        fitted = values.copy()
        for row, fit in zip(fitted, cnseg.segment(cohort, "cbs", merge=merge).fits, strict=True):
            row[~np.isnan(row)] = fit.fitted
        assert found.called_case[kind, 5].tolist() == plain_leave_one_out(fitted, cases, 5)
    assert found.error_curves["probes"].tolist() == [5, 120]
    assert found.majority_error == 7 / 15


def test_the_command_writes_errors_and_a_report(cli, tmp_path):
    values, _, classes = two_classes()
    study = write_study(tmp_path, values, classes)
    options = ("--method", "cbs", "--top", "2,10", "-o", tmp_path / "out")
    assert cli("classify", *study, *options)[0] == 0
    errors = pd.read_csv(tmp_path / "out/errors.tsv", sep="\t")
    assert errors["values"].unique().tolist() == ["raw", "segmented", "merged"]
    assert errors[["error", "majority_error"]].to_numpy().tolist() == [[0, 0.5]] * 6
    assert "Prediction of status" in (tmp_path / "out/report.html").read_text(encoding="utf-8")
