"""What a method costs."""

from collections.abc import Mapping
from typing import ClassVar

from cnseg.plugin import Evaluator, Metric, Trial


class TimeEvaluator(Evaluator):
    """The time to segment, merge and call a sample on one thread, once compiled."""

    name: ClassVar[str] = "time"
    metrics: ClassVar[Mapping[str, Metric]] = {
        "seconds": Metric("Time for one sample, once compiled", "lower")
    }

    def evaluate(self, trial: Trial) -> Mapping[str, float]:
        return {"seconds": trial.seconds / len(trial.fits)}
