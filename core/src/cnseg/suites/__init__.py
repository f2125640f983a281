"""The core's suites."""

from cnseg.plugin import Suite, hookimpl
from cnseg.suites.association import AssociationSuite
from cnseg.suites.files import FilesSuite
from cnseg.suites.germline import GermlineSuite
from cnseg.suites.replicates import ReplicatesSuite
from cnseg.suites.resampled import ResampledSuite
from cnseg.suites.side_studies import MarkovSuite, ResolutionSuite
from cnseg.suites.tumour import TumourSuite
from cnseg.suites.wavy import WavySuite


@hookimpl
def cnseg_suites() -> list[type[Suite]]:
    return [
        AssociationSuite,
        FilesSuite,
        GermlineSuite,
        MarkovSuite,
        ReplicatesSuite,
        ResampledSuite,
        ResolutionSuite,
        TumourSuite,
        WavySuite,
    ]
