"""The figures of Willenbrock and Fridlyand (2005), and of Roy and Motsinger-Reif (2013)."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from cnseg.harness.figures.series import MOST_SERIES, Series, log_scale, needed, short
from cnseg.harness.scores import SuiteScores, name_of
from cnseg.model.arrays import Floats
from cnseg.pictures.palette import INK, MUTED, RULE, series_style
from cnseg.pictures.style import Picture

_RAW: dict[str, Any] = {"color": MUTED, "linestyle": ":", "label": "unsegmented"}
_RATES = (0, 0.01, 0.05, 0.1, 0.2, 0.5)


def _scored(series: Series, scores: SuiteScores, columns: list[int]) -> list[int]:
    return [row for row in series.rows if scores.overall.replicates[row, columns].any()]


def breakpoints_by_offset(series: Series) -> Picture:
    """The 2005 paper's Fig. 2."""
    scores = series.having("breakpoints", "fdr_w2")[0]
    shown = _scored(series, scores, [scores.column("fdr_w2")])
    row_of = {method: row for row, method in enumerate(scores.methods)}
    mergers = list(dict.fromkeys(scores.methods[row].merger for row in scores.entered))
    own = [
        [row_of[m] for m in (scores.methods[r]._replace(merger=x) for x in mergers) if m in row_of]
        for r in shown
    ]
    figure = series.figure(4.0)
    panels = figure.subplots(2, sharex=True)
    for axes, metric, title in zip(
        panels, ("sensitivity", "fdr"), ("Sensitivity", "FDR"), strict=True
    ):
        quartiles = _quartiles(
            scores.values[:, :, [scores.column(f"{metric}_w{w}") for w in range(3)]]
        )
        for i, merger in enumerate(mergers):
            places = [
                (row, place - 0.42 + 0.84 * (k + np.array([0.2, 0.5, 0.8, np.nan])) / len(rows))
                for place, rows in enumerate(own)
                for k, row in enumerate(rows)
                if scores.methods[row].merger == merger
            ]
            if places:
                x = np.concatenate([where for _, where in places])
                padded = np.pad(
                    quartiles[:, [row for row, _ in places]],
                    ((0, 0), (0, 0), (0, 1)),
                    constant_values=np.nan,
                )
                low, middle, high = padded.reshape(3, -1)
                style: dict[str, Any] = series_style(i)
                axes.vlines(x, low, high, style["color"], linewidth=0.7, alpha=0.5)
                axes.plot(x, middle, markersize=2.5, label=f"--merge {short(merger)}", **style)
        axes.set(ylabel=title, ylim=(-0.03, 1.03), xlim=(-0.5, len(shown) - 0.5))
        axes.vlines(np.arange(1, len(shown)) - 0.5, -0.03, 1.03, RULE, linewidth=0.5)
        axes.tick_params(axis="x", length=0)
        axes.grid(axis="y")
    methods = (scores.methods[row] for row in shown)
    names = [short(method._replace(merger=method.usual_merger).label) for method in methods]
    crowded = len(names) * max(map(len, names), default=0) > 100
    slant: dict[str, Any] = {"rotation": 30, "ha": "right"} if crowded else {}
    panels[1].set_xticks(range(len(names)), names, **slant)
    panels[0].set_title(short(scores.label), y=1)
    series.finish(figure, shown, panels, [scores])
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


def other_curves(scores: SuiteScores) -> list[str]:
    """Those that have no figure of their own."""
    names = dict.fromkeys(name_of(key) for key in scores.metrics if "@" in key)
    return [name for name in names if curve(scores, name)[1] and name not in ("power", "roc")]


def _draw_curves(axes: Axes, series: Series, scores: SuiteScores, name: str) -> list[int]:
    axis, places, columns = curve(scores, name)
    heights, rows = scores.overall.value[:, columns], _scored(series, scores, columns)
    for row in rows:
        axes.plot(places, heights[row], **series.style(row, markersize=2.5, linewidth=0.9))
    if scores.references and np.isfinite(heights[-1]).any():
        axes.plot(places, heights[-1], **_RAW)
    axes.set(xlabel=axis, ylabel=name)
    if axis == "fpr":
        axes.set_xscale("function", functions=(_root, _square))
        axes.set_xticks(_RATES, [f"{rate:g}" for rate in _RATES])
        axes.set(xlabel="1 − specificity", ylabel="Sensitivity", xlim=(-0.0005, max(places)))
    axes.grid()
    return rows


def _root(x: Any) -> Any:
    return np.sign(x) * np.sqrt(np.abs(x))


def _square(x: Any) -> Any:
    return np.sign(x) * np.square(x)


def curves(series: Series) -> Picture:
    """Any evaluator's curves side by side: for tests of association, the 2005 paper's Fig. 4."""
    scores = needed(list(filter(other_curves, series.suites)), "an evaluator with curves")[0]
    names, figure, drawn = other_curves(scores), series.figure(2.9), list[int]()
    panels = figure.subplots(1, len(names), squeeze=False)[0]
    for axes, name in zip(panels, names, strict=True):
        drawn += _draw_curves(axes, series, scores, name)
        axes.set_title(name, y=1)
    series.finish(figure, drawn, panels, [scores])
    return figure


def roc_of_calls(series: Series) -> Picture:
    """The 2005 paper's Fig. 6. The callers' points would hide one another, so each has a line."""
    scores = series.having("gains and losses", "roc_area")[0]
    rates, heights = scores.value("call_fpr"), scores.value("call_sensitivity")
    called = [row for row in scores.ranking if np.isfinite(rates[row] + heights[row])]
    lines = [row for row in called if row in series.rows]
    leader = [scores.methods[row].segmenter for row in lines[:1] if not series.named]
    later = [r for r in sorted(called) if r not in lines and scores.methods[r].segmenter in leader]
    lines[1:1] = later[:MOST_SERIES]
    figure = series.figure(2.9 + (0.6 + 0.14 * len(lines)) * bool(lines))
    parts: Any = (
        figure.subfigures(2, height_ratios=(2.9, 0.6 + 0.14 * len(lines))) if lines else [figure]
    )
    axes = parts[0].subplots()
    drawn = _draw_curves(axes, series, scores, "roc")
    axes.set_title(f"{short(scores.label)}: a threshold on the levels", y=1)
    # Most methods lie near the top, so that is where the room goes.
    axes.set_yscale("function", functions=(lambda y: -_root(1 - y), lambda y: 1 - _square(-y)))
    axes.set_yticks([1 - rate for rate in (*_RATES, 1)], [f"{1 - rate:g}" for rate in (*_RATES, 1)])
    lowest = np.nanmin(scores.overall.value[drawn][:, curve(scores, "roc")[2][2:]], initial=0.95)
    axes.set_ylim(max(1 - 1.5 * (1 - lowest), 0), 1.0)
    names = [
        short(scores.methods[row]._replace(segmenter="…").label, 60)
        if row in later
        else series.name(row)
        for row in lines
    ]
    panels: Any = parts[1].subplots(1, 2, sharey=True) if lines else ()
    for panel, values, title in zip(
        panels, (heights, rates), ("Sensitivity", "1 − specificity"), strict=False
    ):
        for place, row in enumerate(lines):
            style = series.style(row) if row in series.rows else {"color": INK, "marker": "."}
            panel.plot(values[row], place, **style)
        panel.set(xlabel=f"{title} of the calls", ylim=(len(lines) - 0.4, -0.6))
        panel.set_yticks(range(len(lines)), names)
        panel.grid()
    if lines:
        log_scale(panels[1], "x", rates[lines])
    cut = [f"Only {MOST_SERIES} of the best segmenter's other rows are drawn."] * (
        len(later) > MOST_SERIES
    )
    series.finish(figure, drawn, [axes], [scores], cut)
    return figure


def has_power_by_width(scores: SuiteScores) -> bool:
    return bool(curve(scores, "power")[1]) and {"noise", "snr"} <= set(scores.factors)


def power_by_width(series: Series) -> Picture:
    """The 2013 paper's Figs 1 and 2: a line of panels for each law of noise."""
    scores = needed(list(filter(has_power_by_width, series.suites)), "the suite germline")[0]
    laws, heights = ([key for (key,) in scores.groups(factor)] for factor in ("noise", "snr"))
    _, widths, columns = curve(scores, "power")
    figure, rows = series.figure(0.4 + 1.8 * len(laws)), _scored(series, scores, columns)
    panels = figure.subplots(len(laws), len(heights), sharex=True, sharey=True, squeeze=False)
    for (law, snr), members in scores.groups("noise", "snr").items():
        axes, power = panels[laws.index(law), heights.index(snr)], scores.summary(members).value
        for row in rows:
            axes.plot(
                widths, power[row, columns], **series.style(row, markersize=2.5, linewidth=0.9)
            )
        axes.set_title(f"{law}, μ/σ = {snr}", y=1, fontsize=8)
        axes.set(xticks=widths, ylim=(-0.03, 1.03))
        axes.grid(axis="y")
    for axes in panels[:, 0]:
        axes.set_ylabel("Power")
    panels[-1, len(heights) // 2].set_xlabel("Width, in multiples of ln N")
    series.finish(figure, rows, list(panels.ravel()), [scores])
    return figure


def by_length(series: Series) -> Picture:
    """Spatial resolution."""
    suites = [s for s in series.having("breakpoints", "fdr_w2") if "length" in s.factors]
    scores = needed(suites, "the suite resolution")[0]
    groups, rows = scores.groups("length"), _scored(series, scores, [scores.column("fdr_w2")])
    summaries = np.array([scores.summary(members).value for members in groups.values()])
    figure = series.figure(2.9)
    panels = figure.subplots(1, 2)
    for axes, metric in zip(panels, ("sensitivity_w2", "fdr_w2"), strict=True):
        for row in rows:
            heights = summaries[:, row, scores.column(metric)]
            axes.plot([key[0] for key in groups], heights, **series.style(row, markersize=2.5))
        axes.set(xlabel="Segment length, in probes", ylabel=metric, ylim=(-0.03, 1.03))
        axes.grid(axis="y")
    series.finish(figure, rows, panels, [scores])
    return figure
