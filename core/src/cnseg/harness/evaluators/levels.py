"""Whether the fitted levels are right: three rows of the 2005 paper's Table 1."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from cnseg.builtin.paper_callers import CITATION
from cnseg.harness.evaluators.per_sample import SampleEvaluator, averaged
from cnseg.plugin import Fit, Metric, Replicate, TrueSegments, median, read_only


class LevelEvaluator(SampleEvaluator):
    """The distance of fitted levels from the true ones, and whether equal copies share a level."""

    name: ClassVar[str] = "levels"
    citation: ClassVar[str] = CITATION
    reads_calls: ClassVar[bool] = False
    metrics: ClassVar[Mapping[str, Metric]] = {
        "ssq": Metric("Sum of squared distances of the probes' levels from the truth", "lower"),
        "mad": Metric("Median distance of a probe's level from the truth", "lower"),
        "discordant": Metric("Share of probe pairs wrongly on one level or on two", "lower"),
    }

    def score(self, fit: Fit, truth: TrueSegments, replicate: Replicate) -> Mapping[str, float]:
        from cnseg.harness.evaluators.counting_kernels import level_errors

        bounds, levels = read_only(fit.segments.bounds), read_only(fit.segments.levels)
        errors = level_errors(bounds, levels, truth.bounds, truth.levels)
        return dict(zip(self.metrics, errors, strict=True))

    def unsegmented(self, replicate: Replicate, rng: np.random.Generator) -> Mapping[str, float]:
        pairs = zip(replicate.samples, replicate.truths, strict=True)
        errors = [np.abs(sample.values - truth) for sample, truth in pairs]
        return averaged([{"ssq": np.square(e).sum(), "mad": median(e)} for e in errors])
