"""`cnseg classify`."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, ClassVar

from cnseg.cohort.trait_job import TraitJob, study_of
from cnseg.cohort.trait_options import ClassificationOptions
from cnseg.engine.job import Display
from cnseg.files.sample_sheet import SheetLike
from cnseg.model.samples import Sample
from cnseg.segmenting.result import Result

if TYPE_CHECKING:
    from cnseg.cohort.classification import Classification


def classify(
    cohort: Iterable[Sample] | Result,
    phenotypes: SheetLike,
    trait: str | None = None,
    **options: Any,
) -> "Classification":
    """Measure how well copy number predicts a sample's class. Arguments are as for `associate`."""
    from cnseg.cohort.classification import cross_validate

    return cross_validate(
        *study_of(ClassificationOptions, cohort, phenotypes, options | {"trait": trait})
    )


class ClassifyJob(TraitJob, ClassificationOptions):
    """Measure how well copy number predicts a sample's class, by leave-one-out DLDA."""

    command: ClassVar[str] = "classify"

    def run(self, display: Display) -> "Classification":
        from cnseg.cohort.analysis import columns_of
        from cnseg.cohort.classification import Classification, cross_validate

        classification = self.analyse(cross_validate, Classification.files, display)
        display.table(columns_of(classification.error_curves))
        display.say(f"{classification.finding}. See {self.output}")
        return classification
