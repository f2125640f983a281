"""Whether the right probes are called gained or lost."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from cnseg.builtin.paper_callers import CITATION, ThresholdCaller
from cnseg.harness.evaluators.per_sample import SampleEvaluator, averaged, ratio
from cnseg.plugin import Fit, Floats, Indices, Metric, Replicate, TrueSegments, noise_sd, read_only

FPR_GRID = read_only(np.array([0, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 0.75]))
_ROC_POINTS = tuple(f"roc@fpr={rate:g}" for rate in FPR_GRID)


class CallEvaluator(SampleEvaluator):
    """The probes that are called gained, lost or neutral, against those that are."""

    name: ClassVar[str] = "calls"
    citation: ClassVar[str] = CITATION
    metrics: ClassVar[Mapping[str, Metric]] = {
        "miscalled": Metric("Probes wrongly called gained, lost or neutral", "lower", "mean"),
        "accuracy": Metric("Share of probes rightly called altered or unaltered", "higher"),
        "call_sensitivity": Metric("Share of altered probes that are called", "higher"),
        "call_fpr": Metric("Share of unaltered probes that are called", "lower"),
    }

    def score(self, fit: Fit, truth: TrueSegments, replicate: Replicate) -> Mapping[str, float]:
        return _call_scores(fit.segments.bounds, fit.calls.astype(np.float64), truth)

    def unsegmented(self, replicate: Replicate, rng: np.random.Generator) -> Mapping[str, float]:
        """Each probe against the paper's threshold."""
        scores = []
        for sample, truth in zip(replicate.samples, replicate.true_segments, strict=True):
            values = sample.values
            beyond = np.abs(values) > ThresholdCaller().mads * noise_sd(values)
            scores.append(_call_scores(np.arange(len(values) + 1), values * beyond, truth))
        return averaged(scores)


def _call_scores(bounds: Indices, calls: Floats, truth: TrueSegments) -> Mapping[str, float]:
    from cnseg.harness.evaluators.counting_kernels import call_counts

    altered, hits, false, reversed_ = call_counts(
        read_only(bounds), calls, truth.bounds, truth.levels
    )
    probes, wrong = int(bounds[-1]), altered - hits + false
    return {
        "miscalled": wrong + reversed_,
        "accuracy": 1 - wrong / probes,
        "call_sensitivity": ratio(hits, altered),
        "call_fpr": ratio(false, probes - altered),
    }


class RocEvaluator(SampleEvaluator):
    """The ROC curve of calling the probes whose level lies beyond a threshold."""

    name: ClassVar[str] = "roc"
    citation: ClassVar[str] = CITATION
    reads_calls: ClassVar[bool] = False
    metrics: ClassVar[Mapping[str, Metric]] = {
        "roc_area": Metric("Area under the ROC curve of gains and losses", "higher"),
        "roc": Metric("Share of altered probes beyond the threshold", "higher"),
    }

    def score(self, fit: Fit, truth: TrueSegments, replicate: Replicate) -> Mapping[str, float]:
        return _roc_scores(fit.segments.bounds, fit.segments.levels, truth)

    def unsegmented(self, replicate: Replicate, rng: np.random.Generator) -> Mapping[str, float]:
        pairs = zip(replicate.samples, replicate.true_segments, strict=True)
        return averaged([_roc_scores(np.arange(len(s.values) + 1), s.values, t) for s, t in pairs])


def _roc_scores(bounds: Indices, levels: Floats, truth: TrueSegments) -> Mapping[str, float]:
    from cnseg.harness.evaluators.counting_kernels import altered_probes, roc

    heights = np.abs(levels)
    altered = altered_probes(read_only(bounds), truth.bounds, truth.levels)
    area, curve = roc(
        heights, heights.argsort(), altered, bounds[1:] - bounds[:-1] - altered, FPR_GRID
    )
    return {"roc_area": area, **dict(zip(_ROC_POINTS, curve.tolist(), strict=True))}
