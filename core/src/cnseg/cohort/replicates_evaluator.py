"""How well a method's calls repeat, after Roy and Motsinger-Reif (2013)."""

from collections.abc import Mapping
from itertools import combinations
from typing import ClassVar

import numpy as np

from cnseg.cohort.agreement import concordance_of, filtered_calls
from cnseg.engine.call_filter import Filter
from cnseg.harness.suites.germline import CITATION
from cnseg.plugin.evaluation import Evaluator, Metric, Trial

_METRICS = {
    "concordance": Metric(
        "Probes called on both of two replicates, over the geometric mean of those called on each",
        "higher",
        "mean",
    ),
    "variant_probes_called": Metric("The share of variants' probes that are called", "higher"),
    "self_self_calls": Metric("Calls on an array with no variant", "lower", "mean"),
}


class ReplicatesEvaluator(Evaluator):
    """Concordance of replicates, and calls on self-self arrays, before and after the filter."""

    name: ClassVar[str] = "replicates"
    citation: ClassVar[str] = CITATION
    metrics: ClassVar[Mapping[str, Metric]] = _METRICS | {
        f"{name}_filtered": Metric(f"{metric.meaning}, filtered", metric.better, metric.summary)
        for name, metric in _METRICS.items()
    }

    def evaluate(self, trial: Trial) -> Mapping[str, float]:
        individuals, truths = trial.replicate.extras.get("individual"), trial.replicate.truths
        if individuals is None:
            return {}
        altered = [row for row, truth in enumerate(truths) if truth.any()]
        self_self = [row for row in range(len(truths)) if row not in altered]
        pairs = [(a, b) for a, b in combinations(altered, 2) if individuals[a] == individuals[b]]
        scores: dict[str, float] = {}
        for suffix, calls in (
            ("", [fit.calls for fit in trial.fits]),
            ("_filtered", [filtered_calls(fit, Filter()) for fit in trial.fits]),
        ):
            probes = [fit.segments.per_probe(c) for fit, c in zip(trial.fits, calls, strict=True)]
            measures = {
                # There are variants to find, so two arrays without a call do not agree.
                "concordance": [
                    np.nan_to_num(concordance_of(probes[a], probes[b])) for a, b in pairs
                ],
                "variant_probes_called": [np.mean(probes[r][truths[r] != 0] != 0) for r in altered],
                "self_self_calls": [np.count_nonzero(calls[row]) for row in self_self],
            }
            scores |= {key + suffix: float(np.mean(v)) for key, v in measures.items() if v}
        return scores
