"""A sample's allele frequencies, its allelic copies, and the fits that were weighed."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.ticker import MaxNLocator

from cnseg.model.segments import Fit
from cnseg.pictures import palette
from cnseg.pictures.allele_data import LOWEST_SCORE, highest_copies, landscape_cells, shown_alleles
from cnseg.pictures.overview import Overview
from cnseg.pictures.views import PLOT_PROBES, Scope, dot_size, dots, label, segments_in_sight

_APART = 0.09
"""In copies, so that equal alleles both show."""


def draw_alleles(axes: Axes, fit: Fit, overview: Overview, row: int, scope: Scope) -> None:
    shown, frequencies = shown_alleles(fit)
    places = scope.axis.place_probes(fit.profile.probes)[shown]
    inside = np.flatnonzero(scope.visible(places, places + 1))
    inside = inside[:: 1 + len(inside) // PLOT_PROBES]
    size = dot_size(len(inside))
    dots(axes, places[inside] + 0.5, frequencies[inside], (0, 1), palette.PROBE, size)
    table, own = overview.segments, segments_in_sight(overview, row, scope)
    if "baf" in table:
        ends = scope.widened(table["left"][own], table["right"][own], 2 * scope.least_width)
        lost = table.get("loh", table["baf"] * 0)[own] == 1
        for side in (table["baf"][own], 1 - table["baf"][own]):
            colours = np.where(lost, palette.LOH, palette.INK).tolist()
            axes.hlines(side, *ends, colours, lw=1.2, zorder=3)
    axes.set(ylim=(-0.05, 1.05), yticks=(0, 0.5, 1), ylabel="Allele\nfrequency")
    scope.draw_axis(axes)


def draw_copies(axes: Axes, fit: Fit, overview: Overview, row: int, scope: Scope) -> None:
    """A subclone's are pale. Where the alleles are unknown, the total is drawn."""
    table, own = overview.segments, segments_in_sight(overview, row, scope)
    top, gaps = highest_copies(fit), np.full(len(own), np.nan)
    major, minor, cells = (
        table[key][own] if key in table else gaps for key in ("major", "minor", "cell_fraction")
    )
    total = np.where(np.isnan(major), table["copy_number"][own], np.nan)
    left, right = scope.widened(table["left"][own], table["right"][own], 2 * scope.least_width)
    lines = (total, 0, palette.INK), (major, _APART, palette.MAJOR), (minor, -_APART, palette.MINOR)
    for copies, shift, colour in lines:
        for chosen, alpha in ((~(cells < 1), 1.0), (cells < 1, 0.35)):
            at = np.minimum(copies[chosen], top) + shift
            axes.hlines(at, left[chosen], right[chosen], colour, lw=1.6, alpha=alpha, zorder=3)
        over = copies > top
        middles = (left + right)[over] / 2
        axes.plot(middles, 0 * middles + top + 0.3, "^", color=colour, ms=3, mew=0)
    axes.yaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.set(ylim=(-0.4, top + 0.5), ylabel="Copies")
    axes.grid(axis="y")
    scope.draw_axis(axes)


def landscape_colours() -> ScalarMappable:
    shades = LinearSegmentedColormap.from_list("landscape", palette.LANDSCAPE)
    return ScalarMappable(Normalize(LOWEST_SCORE, 0), shades)


def draw_landscape(axes: Axes, fit: Fit) -> None:
    cells, fits = landscape_cells(fit), fit.tables["fits"]
    colours = landscape_colours().to_rgba(np.array(cells["score"]))
    bottoms = np.array(cells["purity"]) - cells["height"] / 2
    axes.bar(cells["ploidy"], cells["height"], cells["width"], bottoms, color=colours, lw=0)
    for rank, place in enumerate(zip(fits["ploidy"], fits["purity"], strict=True)):
        face, ink = ("white", palette.INK) if rank else (palette.GAIN, palette.INK)
        axes.plot(*place, "o", ms=8, mfc=face, mec=ink, mew=0.6, clip_on=False, zorder=9 - rank)
        axes.text(*place, str(rank + 1), ha="center", va="center_baseline", size=6, zorder=9 - rank)
    axes.set(xlim=(0.9, max(6.1, *fits["ploidy"])), ylim=(0, 1), xlabel="Ploidy", ylabel="Purity")
    chance = f"\nprobability {fits['probability'][0]:.2f}" if "probability" in fits else ""
    axes.set_title(label(fit.name) + chance, pad=8)
