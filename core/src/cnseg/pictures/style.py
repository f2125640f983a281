"""Matplotlib figures in one style, made without pyplot and its global state.

Draw inside `styled()`, as a `with` block or a decorator. There no text is parsed as mathematics,
so a name such as `$a_b$` stays as it is; a log axis then needs a formatter such as "{x:g}".
"""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from cnseg.pictures.genome_axis import GenomeAxis
from cnseg.pictures.palette import BAND, INK, MUTED, RULE, SERIES

PAGE_WIDTH = 7.2
"""Inches across both columns of a journal's page."""
_CHARACTER_WIDTH = 0.055
"""Of a tick label, in inches."""

_STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "text.usetex": False,
    "axes.formatter.use_mathtext": False,
    "font.size": 8,
    "axes.titlesize": 9,
    "axes.titlelocation": "left",
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "legend.fontsize": 7,
    "legend.frameon": False,
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.edgecolor": MUTED,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "grid.color": RULE,
    "grid.linewidth": 0.5,
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": cycler(color=SERIES),
    "lines.linewidth": 1.2,
    "lines.markersize": 4,
    "savefig.dpi": 300,
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    "svg.hashsalt": "cnseg",  # the same figure gives the same file
}
_UNDATED: dict[str, Any] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


@contextmanager
def styled() -> Iterator[None]:
    with matplotlib.rc_context(_STYLE):
        yield


class Picture(Figure):
    """A figure that keeps its style whenever it is saved, and shows itself in a notebook."""

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with styled():  # ticks are made while drawing
            super().savefig(*arguments, **options)

    def _repr_png_(self) -> bytes:
        return figure_bytes(self, "png", dpi=130)


def new_figure(height: float = 3.0, width: float = PAGE_WIDTH) -> Picture:
    """An empty figure, in inches; `subplots` gives it axes."""
    return Picture(figsize=(width, height), layout="constrained")


def with_margins(figure: Picture, left: float, bottom: float, top: float, **gaps: float) -> Picture:
    """In inches. Where labels have a known size, this halves the time that drawing takes."""
    width, height = figure.get_size_inches()
    figure.set_layout_engine(None)
    figure.subplots_adjust(left / width, bottom / height, 0.99, 1 - top / height, **gaps)
    return figure


def figure_bytes(figure: Figure, format: str, **options: Any) -> bytes:
    stream = io.BytesIO()
    figure.savefig(stream, format=format, metadata=_UNDATED.get(format), **options)
    return stream.getvalue()


def draw_genome_axis(axes: Axes, axis: GenomeAxis, bands: bool = True, names: bool = True) -> None:
    """Name the chromosomes that have room, and shade every second one."""
    spans = list(pairwise(axis.edges.tolist()))
    length = spans[-1][1]
    inches = axes.get_position().width * axes.figure.bbox.width / axes.figure.dpi
    character = length * _CHARACTER_WIDTH / inches
    if bands:
        shaded = [(left, right - left) for left, right in spans[1::2]]
        axes.broken_barh(
            shaded, (0, 1), transform=axes.get_xaxis_transform(), facecolor=BAND, zorder=0
        )
    axes.set_xlim(0, length)
    if not names:
        axes.set_xticks([])
        return
    # A name that would touch its neighbour drops to a second line.
    labels, free_from = {}, [-float("inf")] * 2
    for name, (left, right) in zip(axis.names, spans, strict=True):
        middle, half = (left + right) / 2, (len(name) + 0.6) * character / 2
        for line in (0, 1):
            if middle - half >= free_from[line]:
                labels[middle], free_from[line] = "\n" * line + name, middle + half
                break
    axes.set_xticks(list(labels), list(labels.values()))
    axes.tick_params(axis="x", length=0)
    axes.set_xlabel("Chromosome")
