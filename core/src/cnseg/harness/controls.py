"""The two rows that bound every score: what finding nothing gives, and what the truth gives."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from cnseg.engine.masking import to_profile
from cnseg.model.samples import Sample
from cnseg.model.segments import Baseline, Fit
from cnseg.plugin.evaluation import Replicate
from cnseg.plugin.validation import Segmentation, checked_segments


def fits_of_truth(replicate: Replicate) -> Iterator[Fit]:
    """With the suite's own facts and columns, which are those of each segment's first probe."""
    for i, truth in enumerate(replicate.true_segments):
        found = Segmentation(truth.bounds[1:-1], truth.levels)
        fit = _fit(replicate.samples[i], found, np.sign(truth.levels))
        if replicate.columns:
            columns = {key: own[truth.bounds[:-1]] for key, own in replicate.columns[i].items()}
            fit = replace(fit, segments=replace(fit.segments, columns=columns))
        certain = {"fit_probability": 1.0}
        yield replace(fit, facts={**certain, **replicate.facts[i]}) if replicate.facts else fit


def fit_of_nothing(sample: Sample) -> Fit:
    """Every probe is unaltered."""
    zeros = np.zeros(len(sample.probes.chromosomes))
    return _fit(sample, Segmentation([], zeros), zeros)


def _fit(sample: Sample, segmentation: Segmentation, calls: np.ndarray) -> Fit:
    profile = to_profile(sample)
    segments, zeros = checked_segments(segmentation, profile), np.zeros(len(calls))
    return Fit(sample.name, profile, segments, Baseline(0.0, zeros, zeros), calls.astype(np.int8))
