"""Breakpoints against regions in which people have counted them."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from cnseg.harness.suites.labels import CITATION
from cnseg.model.chromosomes import bare_name
from cnseg.plugin import Evaluator, Metric, Trial


class LabelEvaluator(Evaluator):
    """Labelled regions that hold too few or too many changes of level."""

    name: ClassVar[str] = "labels"
    citation: ClassVar[str] = CITATION
    reads_calls: ClassVar[bool] = False
    metrics: ClassVar[Mapping[str, Metric]] = {
        "wrong_labels": Metric("Regions with too few or too many changes", "lower", "mean"),
        "too_few": Metric("Regions with too few changes", "lower", "mean"),
        "too_many": Metric("Regions with too many changes", "lower", "mean"),
    }

    def evaluate(self, trial: Trial) -> Mapping[str, float]:
        labels, fit = trial.replicate.extras, trial.fits[0]
        if "most" not in labels:
            return {}
        # A change lies halfway between two probes. One level across a centromere is none.
        probes, after = fit.profile.probes, fit.segments.bounds[1:-1]
        names = np.array(list(map(bare_name, probes.chromosomes)))
        here, before = names[probes.chromosome_of(after)], names[probes.chromosome_of(after - 1)]
        changes = (here == before) & (np.diff(fit.segments.levels) != 0)
        places = (probes.start[after - 1] + probes.start[after]) / 2
        counts = np.zeros(len(labels["most"]))
        for name in set(labels["chromosome"]):
            own, found = labels["chromosome"] == name, places[changes & (here == name)]
            counts[own] = found.searchsorted(labels["end"][own], "right") - found.searchsorted(
                labels["start"][own]
            )
        few, many = (counts < labels["least"]).sum(), (counts > labels["most"]).sum()
        return {"wrong_labels": few + many, "too_few": few, "too_many": many}
