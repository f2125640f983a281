"""The power of tests of association, as in Fig. 4 of Willenbrock and Fridlyand (2005)."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np
from pydantic import Field

from cnseg.builtin.paper_callers import CITATION
from cnseg.cohort import adjust, regional, ttest
from cnseg.harness.evaluators.calls import FPR_GRID
from cnseg.model.arrays import Floats, Mask
from cnseg.plugin.evaluation import Evaluator, Metric, Replicate, Trial

_TESTS = {"segments": "t-tests on segmented values", "statistic": "segmented t statistics"}
_MEASURES = {
    "auc": "The area under the ROC curve",
    "roc": "The share of differential probes beyond a threshold",
    "sensitivity": "The share of differential probes that maxT finds",
    "specificity": "The share of other probes that maxT passes over",
    "gfwer_sensitivity": "The share of differential probes that gFWER(k) finds",
    "gfwer_specificity": "The share of other probes that gFWER(k) passes over",
}


class AssociationEvaluator(Evaluator):
    """Finding the probes at which two classes differ: ROC curves, and the maxT cut-off."""

    name: ClassVar[str] = "association"
    citation: ClassVar[str] = CITATION
    reads_calls: ClassVar[bool] = False
    metrics: ClassVar[Mapping[str, Metric]] = {
        f"{test}_{measure}": Metric(f"{meaning}, by {how}", "higher")
        for test, how in _TESTS.items()
        for measure, meaning in _MEASURES.items()
    }

    permutations: int = Field(100, ge=1, le=100_000)
    """For each data set. The method segments the statistics of every one."""
    alpha: float = Field(0.05, gt=0, lt=1)
    """The cut-off on adjusted p-values."""
    k: int = Field(10, ge=0)
    """The number of false probes that gFWER tolerates."""

    def evaluate(self, trial: Trial) -> Mapping[str, float]:
        replicate = trial.replicate
        if "differential" not in replicate.extras:
            return {}
        cases, labellings = self._labellings(replicate, trial.rng)
        differential = replicate.extras["differential"]
        smoothed = np.array([fit.smoothed for fit in trial.fits])
        scores = self._scores(
            "segments", *_probe_by_probe(smoothed, cases, labellings), differential
        )

        values = _raw_values(replicate)
        segmenter = regional.StatisticSegmenter(
            replicate.samples[0].probes, lambda statistics: trial.refit(statistics).segments
        )
        segmented = segmenter.per_probe(ttest.t_statistics(values, cases)[0])
        permuted = segmenter(ttest.t_statistics(values, labellings))
        maxima, _ = regional.null_distribution(segmented, permuted)
        return scores | self._scores("statistic", segmented, maxima, differential)

    def unsegmented(self, replicate: Replicate, rng: np.random.Generator) -> Mapping[str, float]:
        if "differential" not in replicate.extras:
            return {}
        tested = _probe_by_probe(_raw_values(replicate), *self._labellings(replicate, rng))
        parts = (self._scores(test, *tested, replicate.extras["differential"]) for test in _TESTS)
        return {name: value for part in parts for name, value in part.items()}

    def _labellings(self, replicate: Replicate, rng: np.random.Generator) -> tuple[Mask, Mask]:
        """The true one, and its permutations."""
        cases = replicate.extras["class"] == 1
        return cases[None], ttest.shuffles(cases, self.permutations, rng)

    def _scores(
        self, test: str, statistics: Floats, maxima: Floats, differential: Mask
    ) -> dict[str, float]:
        if differential.all() or not differential.any():
            return {f"{test}_{measure}": np.nan for measure in _MEASURES if measure != "roc"}
        area, curve = _roc(np.nan_to_num(np.abs(statistics)), differential)
        scores = {"auc": area}
        p_values = adjust.max_t(statistics, maxima)
        for prefix, k in (("", 0), ("gfwer_", self.k)):
            found = adjust.augmented(statistics, p_values, k) <= self.alpha
            scores[f"{prefix}sensitivity"] = found[differential].mean()
            scores[f"{prefix}specificity"] = 1 - found[~differential].mean()
        for rate, height in zip(FPR_GRID, curve, strict=True):
            scores[f"roc@fpr={rate:g}"] = height
        return {f"{test}_{name}": float(value) for name, value in scores.items()}


def _raw_values(replicate: Replicate) -> Floats:
    return np.array([sample.values for sample in replicate.samples])


def _probe_by_probe(values: Floats, cases: Mask, labellings: Mask) -> tuple[Floats, Floats]:
    return ttest.t_statistics(values, cases)[0], ttest.largest_statistics(values, labellings)


def _roc(sizes: Floats, differential: Mask) -> tuple[float, Floats]:
    """The area under the curve, and its height at each of `FPR_GRID`."""
    from cnseg.harness.evaluators.counting_kernels import roc

    positives = differential.astype(np.float64)
    return roc(sizes, sizes.argsort(), positives, 1 - positives, FPR_GRID)
