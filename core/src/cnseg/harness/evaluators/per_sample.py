"""The base of the evaluators that score each sample by itself."""

from abc import abstractmethod
from collections.abc import Mapping
from math import nan
from typing import ClassVar

from cnseg.plugin import Evaluator, Fit, Replicate, Trial, TrueSegments


class SampleEvaluator(Evaluator):
    needs_truth: ClassVar[bool] = True

    @abstractmethod
    def score(self, fit: Fit, truth: TrueSegments, replicate: Replicate) -> Mapping[str, float]:
        """One sample's metrics."""

    def evaluate(self, trial: Trial) -> Mapping[str, float]:
        pairs = zip(trial.fits, trial.replicate.true_segments, strict=True)
        return averaged([self.score(fit, truth, trial.replicate) for fit, truth in pairs])


def averaged(samples: list[Mapping[str, float]]) -> Mapping[str, float]:
    """Each metric's mean over the samples that define it."""
    if len(samples) == 1:
        return samples[0]
    defined = {key: [s[key] for s in samples if s[key] == s[key]] for key in samples[0]}
    return {key: ratio(sum(values), len(values)) for key, values in defined.items()}


def ratio(part: float, whole: float) -> float:
    return part / whole if whole else nan
