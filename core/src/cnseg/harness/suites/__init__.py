"""The core's suites."""

from cnseg.harness.suites.batch import BatchSuite
from cnseg.harness.suites.germline import GermlineSuite
from cnseg.harness.suites.karyotypes import KaryotypesSuite
from cnseg.harness.suites.labels import LabelsSuite
from cnseg.harness.suites.own_files import FilesSuite
from cnseg.harness.suites.resampled import ResampledSuite
from cnseg.harness.suites.side_studies import MarkovSuite, ResolutionSuite
from cnseg.harness.suites.subclonal import SubclonalSuite
from cnseg.harness.suites.tumour import TumourSuite
from cnseg.harness.suites.wavy import WavySuite
from cnseg.plugin import Suite, hookimpl


@hookimpl
def cnseg_suites() -> list[type[Suite]]:
    return [
        BatchSuite,
        FilesSuite,
        GermlineSuite,
        KaryotypesSuite,
        LabelsSuite,
        MarkovSuite,
        ResampledSuite,
        ResolutionSuite,
        SubclonalSuite,
        TumourSuite,
        WavySuite,
    ]
