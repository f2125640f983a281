"""`cnseg associate`."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, ClassVar

from cnseg.cohort.trait_job import TraitJob, study_of
from cnseg.cohort.trait_options import AssociationOptions
from cnseg.engine.job import Display
from cnseg.files.sample_sheet import SheetLike
from cnseg.model.samples import Sample
from cnseg.segmenting.result import Result

if TYPE_CHECKING:
    from cnseg.cohort.association import Association

_REGIONS_SHOWN = 10
_SHOWN = (
    *("chromosome", "start", "end", "probes", "statistic", "p_adjusted", "peak", "higher_in"),
    *("difference", "bands"),
)


def associate(
    cohort: Iterable[Sample] | Result,
    phenotypes: SheetLike,
    trait: str | None = None,
    **options: Any,
) -> "Association":
    """Find the probes and regions at which two classes of samples differ.

    `cohort` is from `cnseg.read`; or from `cnseg.segment`, whose segments are then used as they
    stand. `phenotypes` is a file or DataFrame with the column `trait`, or a Series or mapping by
    sample name.
    """
    from cnseg.cohort.association import find_association

    return find_association(
        *study_of(AssociationOptions, cohort, phenotypes, options | {"trait": trait})
    )


class AssociateJob(TraitJob, AssociationOptions):
    """Find the regions at which two classes of samples differ in copy number."""

    command: ClassVar[str] = "associate"

    def run(self, display: Display) -> "Association":
        from cnseg.cohort.analysis import columns_of
        from cnseg.cohort.association import Association, find_association

        association = self.analyse(find_association, Association.files, display)
        regions = association.regions
        if len(regions):
            best = regions[:_REGIONS_SHOWN].filter(_SHOWN)
            display.table(
                columns_of(best) | {"p_adjusted": best["p_adjusted"].map("{:.2g}".format)}
            )
        probes = association.significant.sum()
        display.say(f"Significant probes: {probes:,}; regions: {len(regions):,}. See {self.output}")
        return association
