"""Whether a tumour's purity, ploidy and allelic copies are right."""

from collections.abc import Mapping
from math import nan
from typing import Any, ClassVar

import numpy as np

from cnseg.harness.evaluators.per_sample import averaged, ratio
from cnseg.plugin import Evaluator, Field, Fit, Metric, Trial

CONFIDENT = 0.9


class FitEvaluator(Evaluator):
    """Purity and ploidy against the truth. A sample with no fit counts as wrong."""

    name: ClassVar[str] = "fits"
    reads_calls: ClassVar[bool] = False
    metrics: ClassVar[Mapping[str, Metric]] = {
        "wrong_fits": Metric("Share of samples with a wrong fit, or none", "lower", "mean"),
        "purity_error": Metric("Distance of the purity from the truth", "lower"),
        "ploidy_error": Metric("Distance of the ploidy from the truth", "lower"),
        "confident_fits": Metric("Share with a fit of probability 0.9 or more", None, "mean"),
        "wrong_confident_fits": Metric("Share of those that are wrong", "lower", "mean"),
    }

    purity_within: float = Field(0.05, gt=0)
    """How far a purity may be off."""
    ploidy_within: float = Field(0.3, gt=0)
    """How far a ploidy may be off."""

    def evaluate(self, trial: Trial) -> Mapping[str, float]:
        pairs = zip(trial.fits, trial.replicate.facts, strict=False)
        scores = [
            self._score(f.facts, true) for f, true in pairs if {*true} >= {"purity", "ploidy"}
        ]
        return averaged(scores) if scores else {}

    def _score(self, found: Mapping[str, Any], true: Mapping[str, Any]) -> Mapping[str, float]:
        purity, ploidy = (abs(found.get(key, nan) - true[key]) for key in ("purity", "ploidy"))
        wrong = not (purity <= self.purity_within + 1e-9 and ploidy <= self.ploidy_within)
        confident = found.get("fit_probability", 0) >= CONFIDENT
        scores = wrong, purity, ploidy, confident, wrong if confident else nan
        return dict(zip(self.metrics, map(float, scores), strict=True))


class AllelicCopiesEvaluator(Evaluator):
    """Major and minor copies against the truth, where all of the tumour's cells have them."""

    name: ClassVar[str] = "allelic"
    reads_calls: ClassVar[bool] = False
    metrics: ClassVar[Mapping[str, Metric]] = {
        "wrong_copies": Metric(
            "Share of clonal probes with a wrong count, or none", "lower", "mean"
        ),
        "loh_found": Metric(
            "Share of those with one allele left that are so found", "higher", "mean"
        ),
        "false_loh": Metric("Share of those with both that are said to have one", "lower", "mean"),
    }

    def evaluate(self, trial: Trial) -> Mapping[str, float]:
        pairs = zip(trial.fits, trial.replicate.columns, strict=False)
        scores = [self._score(fit, true) for fit, true in pairs if {*true} >= {"major", "minor"}]
        return averaged(scores) if scores else {}

    def _score(self, fit: Fit, true: Mapping[str, Any]) -> Mapping[str, float]:
        segments = fit.segments
        major, minor, loh = (
            segments.per_probe(segments.columns.get(key, np.full(len(segments), nan)))
            for key in ("major", "minor", "loh")
        )
        clonal = np.isfinite(true["minor"]) & (true.get("cell_fraction", 1) == 1)
        wrong = (major != true["major"]) | (minor != true["minor"])
        said, lost = (loh == 1) | (minor == 0), true["minor"] == 0
        shares = (wrong, clonal), (said, clonal & lost), (said, clonal & ~lost)
        scores = (ratio(np.sum(own & among), np.sum(among)) for own, among in shares)
        return dict(zip(self.metrics, scores, strict=True))
