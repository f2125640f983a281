"""The figures by the names of `cnseg plot --view`."""

from collections.abc import Callable

from cnseg.harness.figures import comparisons, examples, papers
from cnseg.harness.figures.series import Series
from cnseg.pictures.style import Picture, styled

VIEWS: dict[str, Callable[[Series], Picture]] = {
    "leaderboard": comparisons.leaderboard,
    "time": comparisons.accuracy_against_time,
    "scaling": comparisons.time_against_size,
    "sweep": comparisons.sensitivity_against_fdr,
    "losses": examples.losses,
    "breakpoints": papers.breakpoints_by_offset,
    "merging": examples.merging,
    "curves": papers.curves,
    "roc": papers.roc_of_calls,
    "power": papers.power_by_width,
    "filtering": examples.filtering,
    "resolution": papers.by_length,
}


@styled()
def draw(view: str, series: Series) -> Picture:
    return VIEWS[view](series)
