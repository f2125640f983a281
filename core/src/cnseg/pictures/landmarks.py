"""The strips above a figure that say where it is: genes' names, and an ideogram."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from cnseg.files.band_names import BandNames
from cnseg.model.arrays import Floats
from cnseg.pictures import palette
from cnseg.pictures.genome_axis import Gene
from cnseg.pictures.views import Scope, label

MOST_GENES = 30
"""With more in a region, only those that are asked for are labelled."""
_NAME_WIDTH, _LETTER_WIDTH = 0.11, 0.05
"""In inches: of a gene's upright name, and of a letter of a band's."""
_STAINS = {"gneg": "#ffffff", "gpos25": "#d0d0d0", "gpos33": "#c0c0c0", "gpos50": "#9a9a9a"}
_STAINS |= {"gpos66": "#7a7a7a", "gpos75": "#666666", "gpos100": "#222222", "gpos": "#222222"}
_STAINS |= {"acen": "#b2533e", "gvar": "#dfe6ee", "stalk": "#a9b8c9"}
_DARK = ("gpos66", "gpos75", "gpos100", "gpos", "acen")


def genes_to_label(genes: Sequence[Gene], asked: Sequence[str], scope: Scope) -> list[Gene]:
    named = [scope.axis.find_gene(name, genes) for name in asked]
    first, last = scope.window

    def in_sight(gene: Gene) -> bool:
        if gene.region.chromosome not in scope.axis.shifts:
            return False
        left, right = scope.axis.window(gene.region)
        return right > first and left < last

    shown = list(filter(in_sight, named or (genes if scope.region else ())))
    return shown if named or len(shown) <= MOST_GENES else []


def draw_genes(
    axes: Axes, below: Sequence[Axes], genes: list[Gene], scope: Scope, inches: float
) -> None:
    """Each name stands clear of its neighbours, and a line leads down from it."""
    first, last = scope.window
    genes = sorted(genes, key=lambda gene: sum(scope.axis.window(gene.region)))
    spans = np.array([scope.axis.window(gene.region) for gene in genes]).clip(first, last)
    places = _spread_out(spans.mean(axis=1), _NAME_WIDTH / inches * (last - first), first, last)
    for gene, (left, right), place in zip(genes, spans, places, strict=True):
        middle = (left + right) / 2
        axes.text(place, 0.24, label(gene.name), rotation=90, ha="center", size=6.5, style="italic")
        axes.plot([place, middle], [0.2, 0.04], color=palette.MUTED, lw=0.4)
        axes.plot([left, right], [0.03, 0.03], color=palette.INK, lw=1.5, solid_capstyle="butt")
        for panel in below:
            panel.axvline(middle, color=palette.MUTED, lw=0.3, alpha=0.6, zorder=1.5)
    axes.set(xlim=scope.window, ylim=(0, 1))
    axes.set_axis_off()


def _spread_out(places: Floats, gap: float, first: float, last: float) -> Floats:
    """The nearest places that lie `gap` apart: halfway between pushing right and pushing left."""
    steps = gap * np.arange(len(places))
    packed = places - steps
    moved = (np.maximum.accumulate(packed) + np.minimum.accumulate(packed[::-1])[::-1]) / 2
    return np.minimum(np.maximum(moved, first), max(last - steps[-1], first)) + steps


def draw_ideogram(axes: Axes, bands: BandNames, scope: Scope, inches: float) -> None:
    first, last = scope.window
    letter = _LETTER_WIDTH / inches * (last - first)
    for whole in scope.axis.regions:
        if (own := bands.bands.get(whole.chromosome)) is None:
            continue
        low, high = scope.axis.window(whole)
        low, high, shift = max(low, first), min(high, last), scope.axis.shifts[whole.chromosome]
        if low >= high:
            continue
        lefts, rights = ((ends + shift).clip(low, high) for ends in (own.start, own.end + 1))
        stains = [stain or ("gneg", "gpos25")[i % 2] for i, stain in enumerate(own.stains)]
        colours = [_STAINS.get(stain, palette.BAND) for stain in stains]
        axes.broken_barh(list(zip(lefts, rights - lefts, strict=True)), (0, 1), facecolors=colours)
        axes.broken_barh(
            [(low, high - low)], (0, 1), fc="none", ec=palette.MUTED, lw=0.5, clip_on=False
        )
        for name, stain, left, right in zip(own.names, stains, lefts, rights, strict=True):
            if right - left > letter * (len(name) + 0.5):
                ink = "white" if stain in _DARK else palette.INK
                axes.text(
                    (left + right) / 2, 0.45, label(name), ha="center", va="center", size=5.5, c=ink
                )
    axes.set(xlim=scope.window, ylim=(0, 1))
    axes.set_axis_off()
