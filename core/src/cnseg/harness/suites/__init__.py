"""The core's suites."""

from cnseg.harness.suites.germline import GermlineSuite
from cnseg.harness.suites.own_files import FilesSuite
from cnseg.harness.suites.resampled import ResampledSuite
from cnseg.harness.suites.side_studies import MarkovSuite, ResolutionSuite
from cnseg.harness.suites.tumour import TumourSuite
from cnseg.harness.suites.wavy import WavySuite
from cnseg.plugin import Suite, hookimpl


@hookimpl
def cnseg_suites() -> list[type[Suite]]:
    return [
        FilesSuite,
        GermlineSuite,
        MarkovSuite,
        ResampledSuite,
        ResolutionSuite,
        TumourSuite,
        WavySuite,
    ]
