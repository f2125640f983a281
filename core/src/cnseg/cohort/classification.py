"""How well copy number predicts a trait (Willenbrock and Fridlyand 2005, Fig. 7)."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar

import numpy as np
import pandas as pd

from cnseg.cohort.analysis import TraitAnalysis
from cnseg.cohort.dlda import leave_one_out
from cnseg.cohort.trait_options import ClassificationOptions
from cnseg.cohort.trait_study import TraitStudy
from cnseg.model.arrays import Floats, Mask

Z_95 = 1.96


@dataclass(frozen=True, eq=False, repr=False)
class Classification(TraitAnalysis):
    command: ClassVar[str] = "classify"
    files: ClassVar[Sequence[str]] = ("errors.tsv", "predictions.tsv", "left_out.tsv")

    settings: ClassificationOptions
    called_case: Mapping[tuple[str, int], Mask]
    """By kind of values and number of probes: what each sample was called when left out."""

    @property
    def majority_error(self) -> float:
        """The error of always naming the larger group."""
        share = float(self.study.groups.cases.mean())
        return min(share, 1 - share)

    @cached_property
    def errors(self) -> pd.DataFrame:
        """The table of `errors.tsv`."""
        cases = self.study.groups.cases
        return pd.DataFrame(
            {
                "values": kind,
                "probes": count,
                "error": np.mean(called != cases),
                "case_error": np.mean(~called[cases]),
                "control_error": np.mean(called[~cases]),
                "majority_error": self.majority_error,
                **self.study.groups.names,
            }
            for (kind, count), called in self.called_case.items()
        )

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """The table of `predictions.tsv`."""
        groups = self.study.groups
        known = pd.DataFrame({"sample": groups.samples, "class": groups.classes(groups.cases)})
        parts = [
            known.assign(values=kind, probes=count, predicted=groups.classes(called))
            for (kind, count), called in self.called_case.items()
        ]
        return pd.concat(parts, ignore_index=True)

    @property
    def error_curves(self) -> pd.DataFrame:
        """The errors, with a row for each number of probes and a column for each kind of values."""
        curves = self.errors.pivot(index="probes", columns="values", values="error")
        return curves[self.errors["values"].unique()].rename_axis(columns=None).reset_index()

    @property
    def finding(self) -> str:
        """By the median classifier, since the best one is chosen after seeing the errors."""
        groups, error = self.study.groups, float(self.errors["error"].quantile(0.5, "higher"))
        low, high = _wilson_interval(error, len(groups.samples))
        predicts = "predicts" if high < self.majority_error else "is not shown to predict"
        return (
            f"Copy number {predicts} {groups.trait}. The median of the {len(self.errors)} "
            f"classifiers errs on {error:.0%} of the samples (roughly {low:.0%} to {high:.0%}), "
            f"and always naming the larger group errs on {self.majority_error:.0%}"
        )

    def write_report(self, path: Path) -> None:
        from cnseg.cohort.classification_page import write_classification_report

        write_classification_report(path, self)

    def __repr__(self) -> str:
        groups = self.study.groups
        return f"<Classification of {len(groups.samples)} samples by {groups.trait}>"


def _wilson_interval(share: float, count: int) -> tuple[float, float]:
    extra = Z_95**2 / count
    middle, half = share + extra / 2, (extra * (share * (1 - share) + extra / 4)) ** 0.5
    return max(middle - half, 0) / (1 + extra), (middle + half) / (1 + extra)


def cross_validate(study: TraitStudy, settings: ClassificationOptions) -> Classification:
    counts = sorted({min(count, len(study.grid.probes)) for count in settings.top})
    called_case = {
        (kind, count): called
        for kind, values in _kinds_of_values(study)
        for count, called in zip(
            counts, leave_one_out(values, study.groups.cases, counts).T, strict=True
        )
    }
    return Classification(study, settings, called_case)


def _kinds_of_values(study: TraitStudy) -> Iterator[tuple[str, Floats]]:
    """One matrix, rewritten for each kind. No sample's segments depend on a class or another."""
    # A method that merges as it segments has unmerged values only in its segments' means.
    by_means = study.merges and study.pipeline.merger is None
    steps = [
        [
            (
                stages.segmented.means if by_means else stages.segmented.levels,
                stages.segmented.sizes,
            ),
            (stages.merged.segments.levels, stages.merged.segments.sizes),
        ]
        for stages in study.stages()
    ]
    values = study.raw_values()
    yield "raw", values
    for stage, kind in enumerate(("segmented", "merged")[: 1 + study.merges]):
        for row, of_sample in zip(values, steps, strict=True):
            row[~np.isnan(row)] = np.repeat(*of_sample[stage])
        yield kind, values
