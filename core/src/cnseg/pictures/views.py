"""The page's views, and the 2005 paper's sorted levels, on matplotlib axes."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import LinearSegmentedColormap, Normalize, to_rgba_array
from matplotlib.ticker import MaxNLocator, StrMethodFormatter
from numpy.typing import NDArray

from cnseg.model.arrays import Calls, Floats, Indices
from cnseg.model.segments import Call, Fit
from cnseg.pictures import palette
from cnseg.pictures.genome_axis import GenomeAxis, Region
from cnseg.pictures.overview import Overview
from cnseg.pictures.style import draw_genome_axis
from cnseg.pictures.thinning import FOCAL_PROBES, shown_probes, value_range

PLOT_PROBES = 200_000
"""More than this add nothing to a panel of a printed page."""
NAMED_ROW = 0.075
"""The least height, in inches, of a heatmap row that carries its name."""
_MOST_VECTORS = 5000
"""More marks than this go into an SVG or PDF as an image, under vector text and lines."""
_SMALLEST_DOT, _FOCAL_DOT, _LARGEST_DOT = 0.55, 1.6, 3.0
_ROUND_STEPS = (1, 2, 5, 10)
_LONGEST_LABEL = 32
_VALUE_WIDTH = 0.05
"""The share of a panel's width that a written value takes."""


@dataclass(frozen=True)
class Scope:
    """What a figure's panels share."""

    axis: GenomeAxis
    region: Region | None
    limit: float | None
    least_width: float
    """The share of the axis to which a narrower event is widened."""

    @property
    def window(self) -> tuple[int, int]:
        return self.axis.window(self.region)

    def visible(self, left: Indices, right: Indices) -> Any:
        return (right > self.window[0]) & (left < self.window[1])

    def widened(self, left: Indices, right: Indices, least: float) -> tuple[Floats, Floats]:
        """Cut to the window, and at least the share `least` of it wide."""
        first, last = self.window
        left, right = left.clip(first, last), right.clip(first, last)
        half = np.maximum(right - left, least * (last - first)) / 2
        middle = ((left + right) / 2).clip(first + half, last - half)
        return middle - half, middle + half

    def draw_axis(self, axes: Axes, bands: bool = True) -> None:
        region = self.region or (self.axis.regions[0] if len(self.axis.regions) == 1 else None)
        if region is None:
            draw_genome_axis(axes, self.axis, bands)
            return
        locator = MaxNLocator(9, steps=_ROUND_STEPS, integer=True)
        ticks = np.array(locator.tick_values(region.start, region.end + 1))
        ticks = ticks[(ticks >= region.start) & (ticks <= region.end)]
        unit, name = (1e6, "Mb") if region.end - region.start > 1e5 else (1, "bp")
        places = ticks + self.axis.shifts[region.chromosome]
        axes.set_xticks(places, [f"{tick / unit:,.12g}" for tick in ticks])
        axes.set_xlim(self.window)
        axes.set_xlabel(f"Position on chromosome {label(region.chromosome)} ({name})")


def draw_profile(axes: Axes, fit: Fit, overview: Overview, row: int, scope: Scope) -> None:
    """`fit` is the sample in row `row` of the overview."""
    table = overview.segments
    order, places = (
        segments_in_sight(overview, row, scope),
        scope.axis.place_probes(fit.profile.probes),
    )
    inside = np.flatnonzero(scope.visible(places, places + 1))
    low, high = _scale(axes, fit, scope, inside if scope.region and len(inside) else None)
    if len(inside) and fit.has_probes:
        _draw_probes(axes, fit, places, inside, scope, (low, high))

    left, right = table["left"][order], table["right"][order]
    axes.hlines(table["neutral"][order].clip(low, high), left, right, palette.MUTED, lw=0.4)
    levels = table["level"][order].clip(low, high)
    axes.hlines(
        levels, *scope.widened(left, right, 2 * scope.least_width), palette.INK, lw=1.2, zorder=3
    )

    beyond = levels != table["level"][order]
    middles = np.mean(scope.widened(left[beyond], right[beyond], 0.0), axis=0)
    dots(axes, middles, table["level"][order][beyond], (low, high), palette.INK, 0, 5.0)
    altered = table["call"][order][beyond] != Call.NEUTRAL  # a woman's Y needs no number
    _label_beyond(
        axes, middles[altered], table["level"][order][beyond][altered], (low, high), scope
    )

    strip = 0.04 * (high - low)
    called, left, right = _painted(overview, order[table["call"][order] != Call.NEUTRAL], scope)
    floor = np.full(len(called), low - 2 * strip)
    _tiles(axes, left, right, floor, strip, facecolors=_colours(table["call"][called]))
    axes.set_ylim(low - 2 * strip, high + strip / 2)
    scope.draw_axis(axes)


def _label_beyond(
    axes: Axes, places: Floats, levels: Floats, limits: tuple[float, float], scope: Scope
) -> None:
    """The values of levels that lie off the scale. Of crowded ones, the furthest has the room."""
    first, last = scope.window
    taken: list[tuple[float, bool]] = []
    for i in np.argsort(-np.abs(levels))[:_MOST_VECTORS]:
        across, above = (places[i] - first) / (last - first), levels[i] > limits[1]
        if all(side != above or abs(across - other) > _VALUE_WIDTH for other, side in taken):
            taken.append((across, above))
            inwards = 1 if across < 1 - _VALUE_WIDTH else -1
            axes.annotate(
                f"{levels[i]:.2f}".replace("-", "−"),
                (places[i], limits[int(above)]),
                (4 * inwards, -2 if above else 2),
                textcoords="offset points",
                ha="left" if inwards > 0 else "right",
                va="top" if above else "bottom",
                size=6,
            )


def _draw_probes(
    axes: Axes,
    fit: Fit,
    places: Indices,
    inside: Indices,
    scope: Scope,
    limits: tuple[float, float],
) -> None:
    shown = shown_probes(fit, PLOT_PROBES, int(inside[0]), int(inside[-1]) + 1)
    shown = shown[scope.visible(places[shown], places[shown] + 1)]  # long probes may be out of turn
    owner = fit.segments.containing(shown)
    focal = (fit.calls[owner] != Call.NEUTRAL) & (fit.segments.sizes[owner] <= FOCAL_PROBES)
    usual = dot_size(len(shown))
    for group, size in ((~focal, usual), (focal, max(usual, _FOCAL_DOT))):
        for call in sorted(Call, key=abs):
            own = shown[group & (fit.calls[owner] == call)]
            colour = palette.CALL_COLOURS[call]
            dots(axes, places[own] + 0.5, fit.profile.values[own], limits, colour, size)


def draw_levels(axes: Axes, fit: Fit, scope: Scope) -> None:
    """Willenbrock and Fridlyand's Fig. 1 C and D: probes in the order of their segment's mean."""
    segments = fit.segments
    low, high = _scale(axes, fit, scope)
    order = segments.means.argsort(kind="stable")
    edges = np.concatenate(([0], segments.sizes[order].cumsum()))
    moves = edges[:-1][order.argsort()] - segments.bounds[:-1]
    shown = shown_probes(fit, PLOT_PROBES)
    ranks = shown + moves[segments.containing(shown)] + 0.5
    size = dot_size(2 * len(shown))
    dots(axes, ranks, fit.profile.values[shown], (low, high), palette.PROBE, size)

    def line(heights: Floats, **style: Any) -> None:
        axes.stairs(heights[order].clip(low, high), edges, baseline=None, zorder=3, **style)

    axes.plot([], [], "o", color=palette.PROBE, markersize=2.5, label="probes")
    line(segments.means, color=palette.SERIES[0], linewidth=1.8, label="segment mean")
    line(segments.levels, color=palette.SERIES[1], linewidth=1.0, label="merged or fitted level")
    axes.axhline(fit.baseline.level, color=palette.MUTED, linewidth=0.4)
    axes.set_ylim(low - 0.02 * (high - low), high + 0.02 * (high - low))
    axes.set_xlim(-0.01 * edges[-1], 1.01 * edges[-1])
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.set_xlabel("Probes, sorted by segment mean")


def draw_frequency(axes: Axes, overview: Overview, scope: Scope) -> None:
    frequencies = overview.frequencies()
    # Each column shows its highest step, so that a focal peak keeps its height and some width.
    columns = np.linspace(*scope.window, round(1 / scope.least_width) + 1)
    first = frequencies.edges.searchsorted(columns[:-1], side="right") - 1
    last = frequencies.edges.searchsorted(columns[1:], side="left") - 1
    peak = 20.0
    for call, counts in frequencies.counts.items():
        shares = (100 * counts / frequencies.samples)[: last[-1] + 1]
        highest = np.maximum(np.maximum.reduceat(shares, first), shares[last])
        colour = palette.CALL_COLOURS[call]
        axes.stairs(
            np.sign(call) * highest, columns, fill=True, facecolor=colour, linewidth=0, snap=True
        )
        peak = max(peak, highest.max())
    limit = 20 * np.ceil(peak / 20)
    ticks = limit * np.linspace(-1, 1, 5)
    axes.set_yticks(ticks, [f"{abs(tick):g}" for tick in ticks])
    axes.set_ylim(-limit, limit)
    axes.axhline(0, color=palette.MUTED, linewidth=0.4)
    axes.grid(axis="y")
    axes.set_ylabel("Samples (%)\nlost  ·  gained")
    scope.draw_axis(axes)


def draw_heatmap(
    axes: Axes, overview: Overview, scope: Scope, inches: float, ranked: Indices
) -> PolyCollection:
    """The rows share `inches`, in the order of `ranked`. Returns what a colour bar needs."""
    table, rows = overview.segments, len(overview.names)
    order, left, right = _painted(overview, _in_sight(overview, scope), scope)
    limit = scope.limit or palette.HEAT_LIMIT
    tiles = _tiles(
        axes,
        left,
        right,
        ranked.argsort()[table["sample"][order]] - 0.5,
        1.0,
        array=table["height"][order],
        cmap=LinearSegmentedColormap.from_list("heat", palette.HEAT, 201),
        norm=Normalize(-limit, limit),
        rasterized=True,  # viewers draw seams between vector tiles
    )
    if scope.region is None:
        for edge in scope.axis.edges[1:-1]:
            axes.axvline(edge, color=palette.MUTED, linewidth=0.3, alpha=0.5)
    axes.set_facecolor(palette.NO_DATA)
    axes.set_ylim(rows - 0.5, -0.5)
    if inches / rows >= NAMED_ROW:
        size = min(7, 66 * inches / rows)
        axes.set_yticks(range(rows), [label(overview.names[i]) for i in ranked], fontsize=size)
    else:
        axes.set_yticks([])
        axes.set_ylabel(f"{rows:,} samples")
    axes.tick_params(axis="y", length=0)
    scope.draw_axis(axes, bands=False)
    return tiles


def draw_groups(axes: Axes, classes: Sequence[str]) -> None:
    """Parts the heatmap's rows, which have these classes, and names each group at its right."""
    first = 0
    for name, members in groupby(classes):
        count = len(list(members))
        if first:
            axes.axhline(first - 0.5, color=palette.INK, linewidth=0.8)
        place, beside = (1.01, first + count / 2 - 0.5), axes.get_yaxis_transform()
        axes.text(*place, f"{label(name)} ({count})", transform=beside, va="center", size=7)
        first += count


def label(name: str) -> str:
    """A name that fits beside a panel, without the characters that XML forbids."""
    name = "".join(letter if letter.isprintable() else " " for letter in name)
    half = _LONGEST_LABEL // 2
    return name if len(name) <= _LONGEST_LABEL else f"{name[:half]}…{name[1 - half :]}"


def _scale(
    axes: Axes, fit: Fit, scope: Scope, probes: Indices | None = None
) -> tuple[float, float]:
    """Label a sample's panel, and give the values at whose edge all beyond them will sit."""
    low, high = (-scope.limit, scope.limit) if scope.limit else value_range(fit, probes)
    ticks = np.array(MaxNLocator(7, steps=_ROUND_STEPS).tick_values(low, high))
    axes.set_yticks(ticks[(ticks >= low - 1e-9) & (ticks <= high + 1e-9)])
    axes.set_ylabel("log₂ ratio")
    facts = fit.facts
    tumour = ", purity {purity:.2f}, ploidy {ploidy:.2f}" * (facts.keys() >= {"purity", "ploidy"})
    axes.set_title(label(fit.name) + tumour.format_map(facts))
    return low, high


def _colours(calls: Calls) -> Floats:
    return to_rgba_array([palette.CALL_COLOURS[call] for call in Call])[calls - Call.DELETION]


def dots(
    axes: Axes,
    x: NDArray[Any],
    y: Floats,
    limits: tuple[float, float],
    colour: str,
    size: float,
    arrowhead: float = _LARGEST_DOT,
) -> None:
    """Values beyond the limits become arrowheads there."""
    low, high = limits
    for marker, chosen in {"o": (low <= y) & (y <= high), "v": y < low, "^": y > high}.items():
        axes.plot(
            x[chosen],
            y[chosen].clip(low, high),
            marker,
            color=colour,
            markersize=size if marker == "o" else arrowhead,
            markeredgewidth=0,
            alpha=0.7,
            clip_on=False,
            in_layout=False,
            rasterized=chosen.sum() > _MOST_VECTORS,
        )


def dot_size(count: int) -> float:
    return float(np.clip(90 / max(count, 1) ** 0.5, _SMALLEST_DOT, _LARGEST_DOT))


def segments_in_sight(overview: Overview, row: int, scope: Scope) -> Indices:
    """One sample's, in painting order."""
    order = _in_sight(overview, scope)
    return order[overview.segments["sample"][order] == row]


def _in_sight(overview: Overview, scope: Scope) -> Indices:
    order = overview.painting_order()
    return order[scope.visible(overview.segments["left"], overview.segments["right"])[order]]


def _painted(overview: Overview, order: Indices, scope: Scope) -> tuple[Indices, Floats, Floats]:
    """The segments `order`, then the narrow ones again, widened; and the ends of each."""
    left, right = overview.segments["left"], overview.segments["right"]
    first, last = scope.window
    # Widened neighbours could cover a segment of up to three times their width.
    again = order[(right - left)[order] < 3 * scope.least_width * (last - first)]
    true = scope.widened(left[order], right[order], 0.0)
    wide = scope.widened(left[again], right[again], scope.least_width)
    return np.append(order, again), np.append(true[0], wide[0]), np.append(true[1], wide[1])


def _tiles(
    axes: Axes, left: Floats, right: Floats, floor: Floats, height: float, **style: Any
) -> PolyCollection:
    x = np.stack((left, right, right, left), axis=1)
    y = floor[:, None] + np.array([0, 0, height, height])
    corners: Any = np.stack((x, y), axis=2)
    tiles = PolyCollection(corners, linewidths=0, antialiaseds=False, **style)
    axes.add_collection(tiles, autolim=False)
    return tiles
