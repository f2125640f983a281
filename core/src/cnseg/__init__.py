"""Find DNA copy-number changes in log-ratio profiles, and compare the methods that do."""

from typing import TYPE_CHECKING

from cnseg.lazy import lazy_names

__version__ = "0.1.0"

if TYPE_CHECKING:
    from cnseg.api import segment
    from cnseg.cohort.api import associate, classify, concordance
    from cnseg.config import run
    from cnseg.errors import CnsegError, PluginError
    from cnseg.exports.api import export
    from cnseg.harness.api import benchmark, score, simulate
    from cnseg.model.samples import Cohort, Sample
    from cnseg.readers.api import read
    from cnseg.report.api import plot
    from cnseg.result import Result, open_result
else:
    __getattr__ = lazy_names(__file__)
