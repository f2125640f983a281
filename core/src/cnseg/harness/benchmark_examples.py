"""One replicate before and after merging, or filtering: Fig. 3 of each paper."""

from collections.abc import Mapping
from copy import copy
from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cnseg.engine.call_filter import Filter
from cnseg.engine.pipeline import Pipeline, Stage
from cnseg.harness.benchmark_figures import segmenter_rows, short
from cnseg.harness.score_tables import with_first_caller
from cnseg.harness.scores import SuiteScores
from cnseg.harness.study import Study, draw_replicate, known_probes, normalised
from cnseg.model.segments import Fit
from cnseg.pictures.palette import INK, PROBE, SERIES
from cnseg.pictures.style import new_figure, styled
from cnseg.plugin.evaluation import Replicate

MAX_DOTS = 20_000


def _example(
    study: Study, scores: SuiteScores, index: int, pipelines: Mapping[str, Pipeline], columns: int
) -> Figure:
    suite = next(contest.suite for contest in study.contests if contest.label == scores.label)
    drawn = known_probes(draw_replicate(suite, index, study.seed))
    replicate, (draft, *_) = normalised(next(iter(pipelines.values())), drawn)
    fits = {title: p.run(copy(draft), Stage.SEGMENT).fit({}) for title, p in pipelines.items()}
    return _draw(replicate, fits, columns)


def merging_example(study: Study, scores: SuiteScores) -> Figure | None:
    """The first replicate, under the segmenter and merger between which discordance falls most."""
    discordant = scores.value("discordant")
    rows = {method: row for row, method in enumerate(scores.methods)}
    errors = scores.value("errors")
    typical = np.nanmedian(errors) if np.isfinite(errors).any() else np.inf
    pairs = [
        (discordant[row] - discordant[before], before, row)
        for row in with_first_caller(scores)
        if (before := rows.get(scores.methods[row]._replace(merger="none"), row)) != row
        and not errors[row] > typical
        and np.isfinite(discordant[row] + discordant[before])
    ]
    if not pairs:
        return None
    shown = {scores.labels[row]: study.contenders[scores.methods[row]] for row in min(pairs)[1:]}
    return _example(study, scores, 0, shown, columns=1)


def filtering_example(study: Study, scores: SuiteScores) -> Figure | None:
    """Two powerful segmenters, where the signal is strongest and they err most."""
    rows, errors = segmenter_rows(scores), scores.badness(scores.headline)
    # Cutting everywhere gives power too.
    rows = [row for row in rows if errors[row] <= 2 * np.median(errors[rows]) < np.inf]
    rows = sorted(rows, key=scores.badness("power").item)[:2]
    if not rows:
        return None
    *_, strongest = scores.groups("snr").values()
    false = scores.values[strongest][:, rows, scores.column("false_breakpoints")]
    shown = {
        scores.labels[row] + title: replace(study.contenders[scores.methods[row]], filter=chosen)
        for title, chosen in (("", None), (", filtered", Filter()))
        for row in rows
    }
    return _example(study, scores, int(strongest[false.sum(axis=1).argmax()]), shown, len(rows))


@styled()
def _draw(replicate: Replicate, fits: dict[str, Fit], columns: int) -> Figure:
    figure = new_figure(3.4)
    panels = figure.subplots(2, columns, sharex=True, sharey=True, squeeze=False)
    for axes, (title, fit) in zip(panels.ravel(), fits.items(), strict=True):
        _draw_fit(axes, replicate, fit)
        axes.set(title=short(title), xlabel="Probe", ylabel="log2 ratio")
        axes.label_outer()
    figure.legend(*panels[0, 0].get_legend_handles_labels(), loc="outside upper right", ncols=2)
    return figure


def _draw_fit(axes: Axes, replicate: Replicate, fit: Fit) -> None:
    values, truth = fit.profile.values, replicate.true_segments[0]
    shown = np.arange(0, len(values), 1 + (len(values) - 1) // MAX_DOTS)
    axes.plot(shown + 0.5, values[shown], ".", color=PROBE, markersize=1, rasterized=True)
    axes.stairs(
        truth.levels, truth.bounds, baseline=None, color=INK, linewidth=1.5, label="truth", zorder=3
    )
    levels, bounds = fit.segments.levels, fit.segments.bounds
    axes.stairs(
        levels, bounds, baseline=None, color=SERIES[1], linewidth=0.8, label="fit", zorder=4
    )
    axes.set_xlim(0, len(values))
