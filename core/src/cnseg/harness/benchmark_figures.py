"""A benchmark's scores as the figures of the two papers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator

from cnseg.harness.score_tables import with_first_caller
from cnseg.harness.scores import SuiteScores, name_of
from cnseg.harness.study import Stages
from cnseg.model.arrays import Floats
from cnseg.pictures.palette import MUTED, SERIES, series_style
from cnseg.pictures.style import new_figure, styled

MAX_SERIES = 14
MAX_MERGERS = 5
_LABEL_WIDTH, _NARROW_LABEL, _LEGEND_WIDTH = 40, 20, 110
"""In characters."""
_RAW: dict[str, Any] = {"color": MUTED, "linestyle": ":", "label": "unsegmented"}


def segmenter_rows(scores: SuiteScores) -> list[int]:
    """A row for each of the best segmenters, with the first merger, which is none by default."""
    first = scores.methods[0]
    usable = scores.overall.replicates.sum(axis=1)
    rows = [i for i in scores.ranking if scores.methods[i][1:] == first[1:] and usable[i]]
    return sorted(rows[:MAX_SERIES])


def _style(scores: SuiteScores, row: int) -> dict[str, Any]:
    """A segmenter looks the same in every figure."""
    segmenter = scores.methods[row].segmenter
    index = list(dict.fromkeys(method.segmenter for method in scores.methods)).index(segmenter)
    return {**series_style(index), "label": short(segmenter)}


def short(label: str) -> str:
    half = _LABEL_WIDTH // 2
    return label if len(label) <= _LABEL_WIDTH else f"{label[:half]}…{label[-half:]}"


def _legend(figure: Figure, *panels: Axes) -> None:
    entries = {
        label: handle
        for axes in panels
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    handles, labels = list(entries.values()), list(entries)
    if (widest := max(map(len, labels), default=0)) <= _NARROW_LABEL:
        figure.legend(handles, labels, loc="outside right upper")
    else:
        figure.legend(handles, labels, loc="outside upper left", ncols=_LEGEND_WIDTH // widest)


@styled()
def accuracy_against_time(suites: Sequence[SuiteScores]) -> Figure:
    columns = min(len(suites), 2)
    lines = -(-len(suites) // columns)
    figure = new_figure(0.6 + 2.2 * lines)
    panels = [figure.add_subplot(lines, columns, i + 1) for i in range(len(suites))]
    for axes, scores in zip(panels, suites, strict=True):
        time, score = 1000 * scores.value("seconds"), scores.value(scores.headline)
        for row in segmenter_rows(scores):
            style: dict[str, Any] = _style(scores, row) | {"linestyle": "none"}
            segmenter = scores.methods[row].segmenter
            merged = [
                i for i in with_first_caller(scores) if scores.methods[i].segmenter == segmenter
            ]
            hollow: dict[str, Any] = {
                "label": None,
                "markerfacecolor": "none",
                "markeredgewidth": 0.6,
            }
            axes.plot(time[merged], score[merged], **style | hollow)
            axes.plot(time[row], score[row], markersize=5.5, **style)
        axes.set(title=short(scores.label), xlabel="Milliseconds a sample", ylabel=scores.headline)
        _log_scale(axes, "x", time)
        _log_scale(axes, "y", score)
        axes.grid()
    _legend(figure, *panels)
    return figure


def _log_scale(axes: Axes, which: str, values: Floats) -> None:
    """Where the values are positive and span enough to need it."""
    values = values[np.isfinite(values)]
    if len(values) and 0 < 8 * values.min() < values.max():
        axes.set(**{f"{which}scale": "log"})
        axis = axes.xaxis if which == "x" else axes.yaxis
        axis.set_major_locator(LogLocator(subs=(1, 3)))
        axis.set_minor_locator(NullLocator())
        axis.set_major_formatter("{x:g}")


@styled()
def breakpoints_by_offset(scores: SuiteScores) -> Figure:
    """The 2005 paper's Fig. 2."""
    figure = new_figure(4.2)
    panels = figure.subplots(2, sharex=True)
    alone = [scores.methods[row] for row in segmenter_rows(scores)]
    mergers = list(dict.fromkeys(method.merger for method in scores.methods[:-1]))[:MAX_MERGERS]
    width = 0.84 / len(mergers)
    for axes, metric, title in zip(
        panels, ("sensitivity", "fdr"), ("Sensitivity", "FDR"), strict=True
    ):
        columns = [scores.column(f"{metric}_w{offset}") for offset in range(3)]
        for i, merger in enumerate(mergers):
            rows = [scores.methods.index(method._replace(merger=merger)) for method in alone]
            low, middle, high = _quartiles(scores.values[:, rows][:, :, columns])
            x = np.arange(len(rows))[:, None] - 0.42 + width * (i + np.array([0.2, 0.5, 0.8]))
            axes.vlines(x.ravel(), low.ravel(), high.ravel(), SERIES[i], linewidth=0.7, alpha=0.5)
            gaps = np.full((len(rows), 1), np.nan)
            points = np.hstack((x, gaps)).ravel(), np.hstack((middle, gaps)).ravel()
            axes.plot(*points, markersize=2.5, label=short(merger), **series_style(i))
        axes.set(ylabel=title, ylim=(-0.03, 1.03), xlim=(-0.5, len(alone) - 0.5))
        axes.set_xticks(np.arange(len(alone) + 1) - 0.5, minor=True)
        axes.tick_params(axis="x", which="both", length=0)
        axes.grid(axis="y")
        axes.grid(axis="x", which="minor")
    names = [short(method.segmenter) for method in alone]
    crowded = len(names) * max(map(len, names)) > 90
    slant: dict[str, Any] = {"rotation": 30, "ha": "right"} if crowded else {}
    panels[1].set_xticks(range(len(names)), names, **slant)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right upper", title="Merger")
    return figure


def _quartiles(values: Floats) -> Floats:
    defined = np.isfinite(values).any(axis=0)
    quartiles = np.nanquantile(np.where(defined, values, 0), (0.25, 0.5, 0.75), axis=0)
    return np.where(defined, quartiles, np.nan)


def curve(scores: SuiteScores, name: str) -> tuple[str, list[float], list[int]]:
    """A curve's axis, its points' places on that axis, and their columns."""
    points = []
    for column, key in enumerate(scores.metrics):
        axis, _, place = key.partition("@")[2].partition("=")
        if name_of(key) == name and place.lstrip("-").replace(".", "", 1).isdecimal():
            points.append((float(place), column, axis))
    points.sort()
    return points[0][2] if points else "", [p[0] for p in points], [p[1] for p in points]


def _draw_curves(axes: Axes, scores: SuiteScores, name: str, rows: Sequence[int]) -> None:
    axis, places, columns = curve(scores, name)
    heights = scores.overall.value[:, columns]
    for row in rows:
        axes.plot(places, heights[row], markersize=2.5, **_style(scores, row))
    if np.isfinite(heights[-1]).any():
        axes.plot(places, heights[-1], **_RAW)
    axes.set(xlabel=axis, ylabel=name)
    if axis == "fpr":
        axes.set_xscale("function", functions=(_root, _square))
        axes.set_xticks([0, 0.01, 0.05, 0.1, 0.2, 0.5], ["0", "0.01", "0.05", "0.1", "0.2", "0.5"])
        axes.set(xlabel="1 − specificity", ylabel="Sensitivity", xlim=(-0.0005, max(places)))
    axes.grid()


def _root(x: Any) -> Any:
    return np.sign(x) * np.sqrt(np.abs(x))


def _square(x: Any) -> Any:
    return np.sign(x) * np.square(x)


@styled()
def curves(scores: SuiteScores, names: Sequence[str]) -> Figure:
    """Any evaluator's curves side by side: for tests of association, the 2005 paper's Fig. 4."""
    figure = new_figure(2.9)
    panels = figure.subplots(1, len(names), squeeze=False)[0]
    for axes, name in zip(panels, names, strict=True):
        _draw_curves(axes, scores, name, segmenter_rows(scores))
        axes.set_title(name)
    _legend(figure, *panels)
    return figure


@styled()
def roc_of_calls(scores: SuiteScores) -> Figure:
    """The 2005 paper's Fig. 6."""
    figure = new_figure(3.0)
    every, best = figure.subplots(1, 2, sharey=True)
    rows = segmenter_rows(scores)
    _draw_curves(every, scores, "roc", rows)
    every.set_title("A threshold on the levels")
    leader = min(rows, key=scores.ranking.index)
    _draw_curves(best, scores, "roc", [leader])
    segmenter = scores.methods[leader].segmenter
    called = [i for i, method in enumerate(scores.methods) if method.segmenter == segmenter]
    rates, heights = scores.value("call_fpr"), scores.value("call_sensitivity")
    dots = []
    for i, row in enumerate(called[:MAX_SERIES] if np.isfinite(rates).any() else ()):
        style: dict[str, Any] = series_style(i) | {"linestyle": "none", "markerfacecolor": "none"}
        label = _later_stages(scores.methods[row])
        dots += best.plot(rates[row], heights[row], markersize=5, label=label, **style)
    best.set(title=f"Mergers and callers after {short(segmenter)}", ylabel="")
    if dots:
        best.legend(handles=dots, loc="lower right", fontsize=6, labelspacing=0.25)
    _legend(figure, every)
    return figure


def _later_stages(method: Stages) -> str:
    return short(f"{method.merger}, {method.caller}" + ", filter" * method.filtered)


@styled()
def power_by_width(scores: SuiteScores, noise: str) -> Figure:
    """The 2013 paper's Figs 1 and 2."""
    groups = {
        key[1]: rows for key, rows in scores.groups("noise", "snr").items() if key[0] == noise
    }
    _, widths, columns = curve(scores, "power")
    figure = new_figure(2.7)
    panels = figure.subplots(1, len(groups), sharey=True, squeeze=False)[0]
    for axes, (snr, members) in zip(panels, groups.items(), strict=True):
        power = scores.values[members][:, :, columns].mean(axis=0)
        for row in segmenter_rows(scores):
            axes.plot(widths, power[row], markersize=2.5, linewidth=0.9, **_style(scores, row))
        axes.set(title=f"μ/σ = {snr}", xticks=widths, ylim=(-0.03, 1.03))
        axes.grid(axis="y")
    panels[0].set_ylabel("Power")
    figure.supxlabel("Width, in multiples of ln N", fontsize=8)
    _legend(figure, *panels)
    return figure


@styled()
def by_length(scores: SuiteScores) -> Figure:
    """Spatial resolution."""
    groups = scores.groups("length")
    summaries = np.array([scores.summary(members).value for members in groups.values()])
    figure = new_figure(2.9)
    panels = figure.subplots(1, 2)
    for axes, metric in zip(panels, ("sensitivity_w2", "fdr_w2"), strict=True):
        for row in segmenter_rows(scores):
            heights = summaries[:, row, scores.column(metric)]
            axes.plot([key[0] for key in groups], heights, markersize=2.5, **_style(scores, row))
        axes.set(xlabel="Segment length, in probes", ylabel=metric, ylim=(-0.03, 1.03))
        axes.grid(axis="y")
    _legend(figure, *panels)
    return figure
