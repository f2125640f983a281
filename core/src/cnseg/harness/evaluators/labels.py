"""Breakpoints against regions in which people have counted them."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from cnseg.harness.suites.labels import CITATION
from cnseg.model.chromosomes import bare_name
from cnseg.plugin import Evaluator, Floats, Indices, Metric, Probes, Trial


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
        segments = fit.segments
        counts = changes_in(labels, fit.profile.probes, segments.bounds[:-1], segments.levels)
        few, many = (counts < labels["least"]).sum(), (counts > labels["most"]).sum()
        return {"wrong_labels": few + many, "too_few": few, "too_many": many}


def changes_in(
    labels: Mapping[str, Any], probes: Probes, starts: Indices, levels: Floats
) -> Floats:
    """For each labelled region, how often the level changes between segments with these starts."""
    # A change lies halfway between two probes. One level across a centromere is none.
    after, names = starts[1:], np.array(list(map(bare_name, probes.chromosomes)))
    here, before = names[probes.chromosome_of(after)], names[probes.chromosome_of(after - 1)]
    changes = (here == before) & (np.diff(levels) != 0)
    places = (probes.start[after - 1] + probes.start[after]) / 2
    counts = np.zeros(len(labels["most"]))
    for name in set(labels["chromosome"]):
        own, found = labels["chromosome"] == name, places[changes & (here == name)]
        up_to_end = found.searchsorted(labels["end"][own], "right")
        counts[own] = up_to_end - found.searchsorted(labels["start"][own])
    return counts
