"""The report of `cnseg concordance`, after Figs 4 to 10 of the 2013 paper."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from cnseg.cohort.comparison import STAGES
from cnseg.model.errors import listed
from cnseg.pictures.page import write_page
from cnseg.pictures.palette import BAND, INK, MUTED, series_style
from cnseg.pictures.style import Picture, new_figure, styled

if TYPE_CHECKING:
    from cnseg.cohort.comparison import Concordance

MOST_ROWS = 30
"""Of a chart that names each sample or pair."""
MOST_LISTED = 1000
POOR = 0.5
"""Below this, a pair is counted as agreeing poorly."""
_LONGEST_LABEL = 28


def write_concordance_report(path: Path, found: "Concordance") -> None:
    methods = found.counts["method"].unique().tolist()
    between_methods = found.summary[found.summary["between"] == "methods"]
    replicates = found.pairs[found.pairs["between"] == "replicates"]
    pairs = found.real_pairs.dropna(subset="concordance").sort_values("concordance", kind="stable")
    comparisons = dict(_comparisons(pairs))
    shown = ["filter", "method_a", "sample_a", "method_b", "sample_b", "called_a", "called_b"]
    write_page(
        path,
        "cohort/concordance_page.html",
        title="Concordance of calls",
        found=found,
        most_rows=MOST_ROWS,
        findings=[_finding(*pair) for pair in comparisons.items()],
        spread=spread_figure(comparisons) if comparisons else None,
        pairs=pairs[[*shown, "called_by_both", "concordance"]][:MOST_LISTED],
        unlisted=max(len(pairs) - MOST_LISTED, 0),
        methods=methods_figure(between_methods, methods) if len(between_methods) else None,
        replicates=replicates_figure(replicates, methods) if len(replicates) else None,
        counts=counts_figure(found.counts, methods),
        sizes=sizes_figure(found, methods) if len(found.calls) else None,
    )


def _comparisons(pairs: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    for _, own in pairs.groupby(["between", "method_a", "method_b"]):
        a, b = own["method_a"].iloc[0], own["method_b"].iloc[0]
        yield f"{a}, replicates" if a == b else f"{a} and {b}", own


def _finding(name: str, pairs: pd.DataFrame) -> str:
    stage = min(pairs["filter"], key=STAGES.index)
    own = pairs[pairs["filter"] == stage]
    values, poor = own["concordance"], own["sample_a"][own["concordance"] < POOR].tolist()
    which = (
        f"{len(poor)} lie under {POOR:.0%}: {listed(poor, 12)}"
        if poor
        else f"None lies under {POOR:.0%}"
    )
    return (
        f"{name}: {stage} the filter, the median of {len(own)} comparisons is "
        f"{values.median():.0%}, and their mean is {values.mean():.0%}. {which}"
    )


@styled()
def spread_figure(comparisons: dict[str, pd.DataFrame]) -> Picture:
    """A dot for every sample, or pair of replicates."""
    figure, rng = new_figure(0.9 + 0.4 * len(comparisons)), np.random.default_rng(0)
    for axes, stage in zip(figure.subplots(1, 2, sharey=True), STAGES, strict=True):
        for row, pairs in enumerate(comparisons.values()):
            values = pairs["concordance"][pairs["filter"] == stage]
            jitter = rng.uniform(-0.25, 0.25, len(values))
            _dots(axes, values, row + jitter, 0, alpha=0.6, markersize=3)
            axes.vlines(values.median(), row - 0.35, row + 0.35, INK, linewidth=1.2)
        axes.set(title=f"{stage.title()} the filter", xlim=(-0.03, 1.03), xlabel="Concordance")
        axes.set_yticks(range(len(comparisons)), _labels(list(comparisons)))
        axes.set_ylim(len(comparisons) - 0.5, -0.5)
        axes.xaxis.set_major_formatter("{x:.0%}")
    return figure


@styled()
def methods_figure(summary: pd.DataFrame, methods: list[str]) -> Picture:
    grids = []
    for stage in STAGES:
        upper = summary.pivot(index="method_a", columns="method_b", values=f"median_{stage}")
        upper = upper.reindex(index=methods, columns=methods)
        grids.append(upper.fillna(upper.T))
    return _heatmaps(grids)


@styled()
def replicates_figure(pairs: pd.DataFrame, methods: list[str]) -> Picture:
    pairs = pairs.assign(pair=pairs["sample_a"] + " · " + pairs["sample_b"])
    shown = pairs.sort_values("concordance", kind="stable")["pair"].unique()[:MOST_ROWS]
    return _heatmaps(
        [
            pairs[pairs["filter"] == stage]
            .pivot(index="pair", columns="method_a", values="concordance")
            .reindex(index=shown, columns=methods)
            for stage in STAGES
        ]
    )


def _heatmaps(grids: list[pd.DataFrame]) -> Picture:
    """Concordance before and after the filter, side by side."""
    figure = new_figure(1.0 + 0.24 * len(grids[0]))
    for axes, stage, grid in zip(figure.subplots(1, 2, sharey=True), STAGES, grids, strict=True):
        cells = grid.to_numpy(dtype=float)
        axes.pcolormesh(cells, cmap="Blues", vmin=0, vmax=1, edgecolors="white", linewidth=1)
        for row, column in np.argwhere(~np.isnan(cells)):
            value = cells[row, column]
            colour = "white" if value > 0.6 else INK
            axes.text(column + 0.5, row + 0.5, f"{value:.0%}", ha="center", va="center", c=colour)
        columns = _labels(grid.columns)
        axes.set_xticks(np.arange(len(columns)) + 0.5, columns, rotation=30, ha="right")
        axes.set_yticks(np.arange(len(grid)) + 0.5, _labels(grid.index))
        axes.set(title=f"{stage.title()} the filter", ylim=(len(grid), 0), frame_on=False)
        axes.tick_params(length=0)
    return figure


@styled()
def counts_figure(counts: pd.DataFrame, methods: list[str]) -> Picture:
    samples = (
        counts.groupby("sample")["calls"].mean().sort_values(ascending=False, kind="stable").index
    )
    named = len(samples) <= MOST_ROWS
    figure = new_figure(1.2 + 0.2 * (len(samples) if named else MOST_ROWS // 2))
    panels = figure.subplots(1, 2, sharex=True, sharey=True)
    for axes, stage in zip(panels, STAGES, strict=True):
        for index, method in enumerate(methods):
            rows = counts[(counts["method"] == method) & (counts["filter"] == stage)]
            places = samples.get_indexer(pd.Index(rows["sample"])) + 0.5 * (
                (index + 0.5) / len(methods) - 0.5
            )
            _dots(axes, rows["calls"], places, index, markersize=4 if named else 2.5)
        axes.set(
            title=f"{stage.title()} the filter", xlabel="Calls", ylim=(len(samples) - 0.5, -0.5)
        )
        axes.set_xscale("symlog", linthresh=1, linscale=0.3)
        axes.set_xlim(-0.3, max(10, 1.5 * counts["calls"].max()))
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.set_yticks(range(len(samples) * named), _labels(samples) * named)
        for row in range(1, len(samples) * named, 2):
            axes.axhspan(row - 0.5, row + 0.5, color=BAND, linewidth=0, zorder=0)
        axes.grid(axis="x")
    panels[0].set_ylabel("" if named else f"{len(samples):,} samples")
    _legend(figure, panels[0], methods)
    return figure


@styled()
def sizes_figure(found: "Concordance", methods: list[str]) -> Picture:
    """Calls by width and magnitude, with the self-self hybridisations apart."""
    false = found.calls["sample"].isin(found.counts["sample"][found.counts["self_self"]])
    parts = {"Samples": found.calls[~false]}
    if found.counts["self_self"].any():
        parts = {"Self-self hybridisations": found.calls[false]} | parts
    figure = new_figure(3.2)
    panels = figure.subplots(1, len(parts), sharex=True, sharey=True, squeeze=False)[0]
    for axes, (title, calls) in zip(panels, parts.items(), strict=True):
        for index, method in enumerate(methods):
            rows = calls[calls["method"] == method]
            _dots(axes, rows["probes"], rows["mads"].abs(), index, alpha=0.6, markersize=3)
        axes.axvline(found.settings.filter_probes - 0.5, color=MUTED, linestyle="--", linewidth=0.7)
        axes.axhline(found.settings.filter_mads, color=MUTED, linestyle="--", linewidth=0.7)
        axes.set(title=title, xscale="log", xlabel="Width in probes")
        axes.xaxis.set_major_formatter("{x:,g}")
        axes.minorticks_off()
    panels[0].set(ylabel="Magnitude in MADs", ylim=(0, None))
    _legend(figure, panels[0], methods)
    return figure


def _dots(axes: Axes, x: "pd.Series[float]", y: object, series: int, **style: float) -> None:
    look = series_style(series) | {"linestyle": "none", "markeredgewidth": 0} | style
    axes.plot(x, y, rasterized=len(x) > 500, **look)  # type: ignore[arg-type]


def _legend(figure: Picture, axes: Axes, methods: list[str]) -> None:
    figure.legend(axes.lines[: len(methods)], _labels(methods), loc="outside upper right", ncols=5)


def _labels(names: "pd.Index[str] | list[str]") -> list[str]:
    half = _LONGEST_LABEL // 2
    return [n if len(n) <= _LONGEST_LABEL else f"{n[:half]}…{n[-half:]}" for n in names]
