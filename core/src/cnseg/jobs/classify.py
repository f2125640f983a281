from typing import TYPE_CHECKING, ClassVar

from cnseg.cohort.options import ClassificationOptions
from cnseg.jobs.base import Display
from cnseg.jobs.trait import TraitJob

if TYPE_CHECKING:
    from cnseg.cohort.classification import Classification


class ClassifyJob(TraitJob, ClassificationOptions):
    """Measure how well copy number predicts a sample's class, by leave-one-out DLDA."""

    command: ClassVar[str] = "classify"

    def run(self, display: Display) -> "Classification":
        from cnseg.cohort.analysis import columns_of
        from cnseg.cohort.classification import cross_validate

        classification = self.analyse(cross_validate, display)
        display.table(columns_of(classification.error_curves))
        majority = classification.majority_error
        display.say(f"Always naming the larger group errs on {majority:.3f}. See {self.output}")
        return classification
