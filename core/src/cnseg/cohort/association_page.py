"""The report of `cnseg associate`."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter

from cnseg.model.arrays import Floats, Indices
from cnseg.pictures.genome_axis import GenomeAxis
from cnseg.pictures.page import write_page
from cnseg.pictures.palette import GAIN, INK, LOSS, MUTED, PROBE, SERIES
from cnseg.pictures.style import Picture, draw_genome_axis, new_figure, styled, with_margins

if TYPE_CHECKING:
    from cnseg.cohort.association import Association

MOST_REGIONS = 500
_COLUMNS_DRAWN = 4000
_MEASURES = {
    "breakpoints": "Breakpoints",
    "breakpoints_merged": "Breakpoints after merging",
    "altered": "Share altered",
    "altered_threshold": "Share altered, threshold rule",
}
"""The level rule is not among them: on real arrays it calls whole genomes altered."""
MOST_GENES = 8


def write_association_report(path: Path, association: "Association") -> None:
    groups, instability = association.study.groups, association.instability
    instability = instability[instability["measure"].isin(_MEASURES)]
    regions = association.regions.drop(columns="direction")[:MOST_REGIONS]
    if "genes" in regions:
        regions = regions.assign(genes=[_shortened(own.split(",")) for own in regions["genes"]])
    places = [key for key in ("chromosome", "start", "end", "bands", "genes") if key in regions]
    regions = regions[list(dict.fromkeys([*places, *regions]))]
    write_page(
        path,
        "cohort/association_page.html",
        title=f"Association with {groups.trait}",
        association=association,
        groups=groups,
        regions=regions,
        tested=int(np.count_nonzero(~np.isnan(association.statistics))),
        genome=genome_figure(association),
        spread=instability_figure(association),
        instability={
            "measure": instability["measure"].map(_MEASURES),
            f"median, {groups.describe(case=True)}": instability["case_median"],
            f"median, {groups.describe(case=False)}": instability["control_median"],
            "rank-sum p": instability["p_value"],
        },
    )


def _shortened(genes: list[str]) -> str:
    more = len(genes) - MOST_GENES
    return ", ".join(genes[:MOST_GENES]) + f" and {more} more" * (more > 0)


@styled()
def genome_figure(association: "Association") -> Picture:
    """The statistic along the genome, above each group's frequencies of gain and loss."""
    probes, groups = association.study.grid.probes, association.study.groups
    axis = GenomeAxis.of(probes)
    places = axis.place_probes(probes)
    figure = with_margins(new_figure(5.0), 0.6, 0.55, 0.25, hspace=0.3)
    panels = figure.subplots(3, height_ratios=(2, 1, 1))
    _draw_statistics(panels[0], places, association)
    for axes, group in zip(panels[1:], ("case", "control"), strict=True):
        for change, sign, colour in (("gain", 1, GAIN), ("loss", -1, LOSS)):
            shares = association.frequencies[f"{group}_{change}"].to_numpy()
            _draw_shares(axes, places, shares, sign, colour, change)
        axes.set(title=groups.describe(case=group == "case"), ylim=(-1, 1), ylabel="Samples")
        axes.yaxis.set_major_formatter(FuncFormatter(lambda share, _: f"{abs(share):.0%}"))
    panels[1].legend(loc="lower right", bbox_to_anchor=(1, 0.97), ncols=2, borderaxespad=0)
    for axes in panels:
        axes.axhline(0, color=MUTED, linewidth=0.5)
        draw_genome_axis(axes, axis, names=axes is panels[-1])
    return figure


def _draw_statistics(axes: Axes, places: Indices, association: "Association") -> None:
    # An infinite statistic is drawn just beyond the largest of the others.
    finite = association.unsegmented[np.isfinite(association.unsegmented)]
    reach = 1.1 * max(np.abs(finite).max(initial=0), 1)
    statistics, significant = association.statistics.clip(-reach, reach), association.significant

    def dots(shown: np.ndarray, values: Floats, colour: str, size: float, label: str) -> None:
        if shown.any():
            style = {"color": colour, "markersize": size, "markeredgewidth": 0, "label": label}
            axes.plot(places[shown], values[shown], "o", rasterized=True, **style)  # type: ignore[arg-type]

    tested = ~np.isnan(statistics)
    dots(tested, association.unsegmented.clip(-reach, reach), PROBE, 1.6, "probe")
    if association.settings.on == "statistic":
        dots(tested, statistics, INK, 1.4, "segment")
    groups = association.study.groups
    case, control = (f"{groups.trait[:16]} {name[:16]}" for name in (groups.case, groups.control))
    dots(significant & (statistics > 0), statistics, GAIN, 2.6, f"higher in {case}")
    dots(significant & (statistics < 0), statistics, LOSS, 2.6, f"higher in {control}")
    if significant.any():
        for sign in (-1, 1):
            least = np.abs(statistics[significant]).min()
            axes.axhline(sign * least, color=MUTED, linewidth=0.6, linestyle="--")
    axes.set(ylabel="t statistic", ylim=(-1.05 * reach, 1.05 * reach))
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=4, borderaxespad=0, markerscale=2)


def _draw_shares(
    axes: Axes, places: Indices, shares: Floats, sign: int, colour: str, label: str
) -> None:
    """Where probes are denser than the page, the largest share of those that coincide."""
    firsts = np.arange(0, len(places), max(len(places) // _COLUMNS_DRAWN, 1))
    heights = sign * np.fmax.reduceat(shares, firsts)
    axes.fill_between(
        places[firsts], heights, step="mid", color=colour, linewidth=0, label=label, rasterized=True
    )


@styled()
def instability_figure(association: "Association") -> Picture:
    groups, measures = association.study.groups, [m for m in _MEASURES if m in association.samples]
    figure = with_margins(new_figure(2.2), 0.55, 0.5, 0.1, wspace=0.5)
    jitter = np.random.default_rng(0).uniform(-0.18, 0.18, len(groups.cases))
    for axes, measure in zip(figure.subplots(1, len(measures)), measures, strict=True):
        values = association.samples[measure].to_numpy()
        for place, members in enumerate((groups.cases, ~groups.cases)):
            axes.scatter(place + jitter[members], values[members], 6, SERIES[place], linewidths=0)
            axes.hlines(np.median(values[members]), place - 0.3, place + 0.3, INK)
        axes.set_xticks((0, 1), (groups.case[:12], groups.control[:12]))
        axes.set(xlim=(-0.6, 1.6), ylabel=_MEASURES[measure])
        axes.set_ylim(bottom=0)
    figure.supxlabel(groups.trait, fontsize="medium")
    return figure
