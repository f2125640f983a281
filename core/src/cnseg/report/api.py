"""Plotting from Python."""

from os import PathLike
from pathlib import Path
from typing import Any

from cnseg.errors import CnsegError
from cnseg.jobs.options import validated
from cnseg.jobs.plot import PlotOptions
from cnseg.report.figures import draw
from cnseg.report.style import Picture, figure_bytes
from cnseg.result import Result, open_result
from cnseg.results.folder import result_file

FORMATS = ("png", "svg", "pdf")


def plot(
    result: Result | str | PathLike[str], output: str | PathLike[str] | None = None, **options: Any
) -> Picture:
    """A matplotlib figure of a result or its folder, also written to `output` if that is given.

    `options` are those of `cnseg plot`, such as `view`, `sample` and `region`.
    """
    settings = validated(PlotOptions, options)
    format = None if output is None else Path(output).suffix.lower().removeprefix(".")
    if format not in (None, *FORMATS):
        raise CnsegError(f"{output} must end in .png, .svg or .pdf")
    if not isinstance(result, Result):
        result = open_result(result)
    figure = draw([result[name] for name in settings.sample] or result.fits, settings)
    if output is not None and format is not None:
        with result_file(Path(output)) as staging:
            staging.write_bytes(figure_bytes(figure, format, dpi=settings.dpi))
    return figure
