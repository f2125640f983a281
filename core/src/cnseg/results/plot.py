"""`cnseg plot`."""

from os import PathLike
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

from cnseg.engine.job import Display, Job, Positional
from cnseg.model.settings import UserPath
from cnseg.pictures.plot_options import PlotOptions
from cnseg.results.opening import opened
from cnseg.segmenting.result import Result

if TYPE_CHECKING:
    from cnseg.harness.benchmark_result import Benchmark
    from cnseg.pictures.style import Picture


def plot(
    result: "Result | Benchmark | str | PathLike[str]",
    output: str | PathLike[str] | None = None,
    **options: Any,
) -> "Picture":
    """A matplotlib figure of a result or its folder, also written to `output` if that is given.

    `options` are those of `cnseg plot`, such as `view`, `sample` and `region`.
    """
    return opened(result).plot(output, **options)


class PlotJob(PlotOptions, Job):
    """Draw a result's samples or cohort, or a benchmark's figures, as a PNG, SVG or PDF."""

    command: ClassVar[str] = "plot"

    result: Annotated[UserPath, Positional("DIR")]
    """A folder that `cnseg segment`, `benchmark` or `score` wrote."""
    output: UserPath
    """The file to write; its ending chooses the format."""

    def run(self, display: Display) -> "Picture":
        options = self.model_dump(include=set(PlotOptions.model_fields))
        figure = plot(self.result, self.output, **options)
        display.say(f"Wrote {self.output}")
        return figure
