"""The report of `cnseg classify`."""

from pathlib import Path
from typing import TYPE_CHECKING

from matplotlib.ticker import PercentFormatter

from cnseg.pictures.page import write_page
from cnseg.pictures.palette import MUTED, series_style
from cnseg.pictures.style import Picture, new_figure, styled

if TYPE_CHECKING:
    from cnseg.cohort.classification import Classification


def write_classification_report(path: Path, classification: "Classification") -> None:
    groups = classification.study.groups
    write_page(
        path,
        "cohort/classification_page.html",
        title=f"Prediction of {groups.trait}",
        classification=classification,
        groups=groups,
        curves=error_figure(classification),
    )


@styled()
def error_figure(classification: "Classification") -> Picture:
    """Fig. 7 of the 2005 paper."""
    curves = classification.error_curves.set_index("probes")
    figure = new_figure(3.0)
    axes = figure.subplots()
    for index, kind in enumerate(curves):
        axes.plot(curves[kind], label=f"{kind} values")[0].set(**series_style(index))
    axes.axhline(classification.majority_error, color=MUTED, linestyle="--", label="larger group")
    axes.set(xscale="log", xlabel="Probes in the classifier", ylabel="Leave-one-out error")
    axes.set_ylim(0, 1.1 * max(classification.majority_error, curves.to_numpy().max()))
    axes.set_xticks(curves.index, map(str, curves.index))
    axes.minorticks_off()
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.grid(axis="y")
    figure.legend(loc="outside upper right", ncols=4)
    return figure
