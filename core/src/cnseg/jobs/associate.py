from typing import TYPE_CHECKING, ClassVar

from cnseg.cohort.options import AssociationOptions
from cnseg.jobs.base import Display
from cnseg.jobs.trait import TraitJob

if TYPE_CHECKING:
    from cnseg.cohort.association import Association

_REGIONS_SHOWN = 10


class AssociateJob(TraitJob, AssociationOptions):
    """Find the regions at which two classes of samples differ in copy number."""

    command: ClassVar[str] = "associate"

    def run(self, display: Display) -> "Association":
        from cnseg.cohort.analysis import columns_of
        from cnseg.cohort.association import find_association

        association = self.analyse(find_association, display)
        regions = association.regions
        if len(regions):
            best = regions[:_REGIONS_SHOWN]
            display.table(
                columns_of(best) | {"p_adjusted": best["p_adjusted"].map("{:.2g}".format)}
            )
        probes = association.significant.sum()
        display.say(f"Significant probes: {probes:,}; regions: {len(regions):,}. See {self.output}")
        return association
