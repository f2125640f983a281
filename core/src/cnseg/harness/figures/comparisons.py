"""Methods side by side: their scores, their times, and their settings."""

import numpy as np
from matplotlib.axes import Axes

from cnseg.engine.registry import parse_spec
from cnseg.harness.figures.series import MOST_PANELS, Series, log_scale, needed, short
from cnseg.harness.score_tables import by_mean_rank
from cnseg.harness.scores import SuiteScores
from cnseg.harness.verdicts import swept
from cnseg.pictures.palette import MUTED, series_style
from cnseg.pictures.style import Picture

_SIZES_TO_A_DECADE = 6
_MOST_SETTINGS_NAMED = 12


def _ranked_suites(series: Series) -> list[SuiteScores]:
    return needed([s for s in series.suites if s.headline in s.metrics], "a metric that ranks")


def leaderboard(series: Series) -> Picture:
    suites = _ranked_suites(series)
    rows, drawn = by_mean_rank(suites, series.rows)[0], set[int]()
    figure, panels = series.panels(suites, 0.75 + 0.14 * len(rows), sharey=True)
    for axes, scores in panels:
        value, low, high, _ = (part[:, scores.column(scores.headline)] for part in scores.overall)
        for place, row in enumerate(rows):
            style = series.style(row, linestyle="none")
            axes.plot([low[row], high[row]], [place, place], color=style["color"])
            axes.plot(value[row], place, **style)
        drawn |= {row for row in rows if np.isfinite(value[row])}
        axes.set(xlabel=scores.headline, ylim=(len(rows) - 0.4, -0.6))
        axes.set_yticks(range(len(rows)), list(map(series.name, rows)))
        log_scale(axes, "x", scores.value(scores.headline)[rows])
        axes.grid()
    series.finish(figure, drawn, suites=suites)
    return figure


def accuracy_against_time(series: Series) -> Picture:
    suites = needed(
        [s for s in _ranked_suites(series) if s in series.having("times", "seconds")], "times"
    )
    (figure, panels), drawn = series.panels(suites, 2.1), set[int]()
    for axes, scores in panels:
        time, score = 1000 * scores.value("seconds"), scores.value(scores.headline)
        for row in (row for row in series.rows if np.isfinite(time[row] + score[row])):
            axes.plot(time[row], score[row], **series.style(row, linestyle="none", markersize=5))
            drawn.add(row)
        axes.set(xlabel="Milliseconds a sample", ylabel=scores.headline)
        log_scale(axes, "x", time[series.rows])
        log_scale(axes, "y", score[series.rows])
        axes.grid()
    series.finish(figure, drawn, [axes for axes, _ in panels], suites)
    return figure


def time_against_size(series: Series) -> Picture:
    """Medians over the replicates of about one size, from all the suites."""
    suites = series.having("times", "seconds")
    sizes = np.array([own.probes for scores in suites for own in scores.drawn])
    times = 1000 * np.concatenate([s.values[:, :, s.column("seconds")] for s in suites])
    sizes, times = sizes[sizes > 0], times[sizes > 0]
    bins = np.round(_SIZES_TO_A_DECADE * np.log10(sizes))
    needed(np.unique(bins)[1:].tolist(), "profiles of several sizes")
    figure, drawn = series.figure(3.2), list[int]()
    axes = figure.subplots()
    for row in series.rows:
        timed = np.isfinite(times[:, row])
        groups = [timed & (bins == own) for own in np.unique(bins[timed])]
        if points := [(np.median(sizes[own]), np.median(times[own, row])) for own in groups]:
            axes.plot(*np.transpose(points), **series.style(row, markersize=3, linewidth=0.9))
            drawn.append(row)
    axes.set(xlabel="Probes in a profile", ylabel="Milliseconds a sample")
    log_scale(axes, "x", sizes.astype(float))
    log_scale(axes, "y", times[:, series.rows])
    axes.grid()
    series.finish(figure, drawn, [axes], suites[:MOST_PANELS])
    return figure


def sensitivity_against_fdr(series: Series) -> Picture:
    """A line for each sweep or tuning grid, and a mark for each other method."""
    suites = series.having("breakpoints", "mean_sensitivity", "mean_fdr")
    (figure, panels), colours = (
        series.panels(suites, 3.4 if len(suites) == 1 else 2.8, 2),
        dict[str, int](),
    )
    drawn: set[int] = set()
    for axes, scores in panels:
        curves = _curves(series, scores, drawn)
        few = sum(len(rows) for _, rows in curves.values() if len(rows) > 1) <= _MOST_SETTINGS_NAMED
        for name, (source, rows) in curves.items():
            _draw_sweep(axes, source, rows, name, colours.setdefault(name, len(colours)), few)
        axes.set(xlabel="Mean FDR", ylabel="Mean sensitivity")
        axes.grid()
    on_training = any(own.training for scores in suites for own in scores.tuning.values())
    notes = ["A tuned method's line is from the replicates that chose its setting."] * on_training
    series.finish(figure, drawn, [axes for axes, _ in panels], suites, notes)
    return figure


def _curves(
    series: Series, scores: SuiteScores, drawn: set[int]
) -> dict[str, tuple[SuiteScores, list[int]]]:
    sweeps, curves = swept(scores), dict[str, tuple[SuiteScores, list[int]]]()
    scored = [row for row in series.candidates if np.isfinite(scores.value("mean_fdr")[row])]
    for row in sorted(scored, key=lambda row: row not in scores.tuning):
        method = scores.methods[row]
        alike = row in scores.tuning or method.family in sweeps
        name = "+".join(sorted(method.family))
        name = method._replace(segmenter=name, tuned=False).label if alike else scores.labels[row]
        if row in scores.tuning:
            curves[name] = (tried := scores.tuning[row].tried()), tried.entered
        elif curves.setdefault(name, (scores, []))[0] is scores:
            curves[name][1].append(row)
    drawn.update(scored)
    return curves


def _draw_sweep(
    axes: Axes, scores: SuiteScores, rows: list[int], name: str, index: int, annotated: bool
) -> None:
    fdr, sensitivity = scores.value("mean_fdr"), scores.value("mean_sensitivity")
    rows = sorted(rows, key=lambda row: (fdr[row], sensitivity[row]))
    style = series_style(index) | ({} if len(rows) > 1 else {"linestyle": "none"})
    axes.plot(fdr[rows], sensitivity[rows], label=short(name), linewidth=0.9, **style)  # type: ignore[arg-type]
    if not annotated or len(rows) == 1:
        return
    settings = [parse_spec(scores.methods[row].segmenter)[1].items() for row in rows]
    for row, setting in zip(rows, settings, strict=True):
        place = fdr[row], sensitivity[row]
        text = ",".join(f"{k}={v}" for k, v in setting if not all((k, v) in s for s in settings))
        axes.annotate(
            text or "default", place, (4, -7), textcoords="offset points", fontsize=6, color=MUTED
        )
