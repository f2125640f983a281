"""The core's suites."""

from cnseg.plugin import Suite, hookimpl
from cnseg.suites.germline import GermlineSuite
from cnseg.suites.tumour import TumourSuite
from cnseg.suites.wavy import WavySuite


@hookimpl
def cnseg_suites() -> list[type[Suite]]:
    return [GermlineSuite, TumourSuite, WavySuite]
