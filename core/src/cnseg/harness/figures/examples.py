"""Single replicates with the truth and methods' fits, drawn from what the benchmark kept."""

import numpy as np
from matplotlib.axes import Axes

from cnseg.harness.cells import starts_and_levels
from cnseg.harness.evaluators.labels import changes_in
from cnseg.harness.figures.series import NothingToDrawError, Series, needed, short
from cnseg.harness.scores import SuiteScores
from cnseg.harness.verdicts import winner_and_rival
from cnseg.model.arrays import Floats, Indices
from cnseg.model.chromosomes import bare_name
from cnseg.model.errors import CnsegError
from cnseg.pictures.palette import INK, PROBE, SERIES
from cnseg.pictures.style import Picture
from cnseg.plugin.evaluation import Replicate

MAX_DOTS = 20_000
LOSSES_SHOWN = 3
_WRONG, _RIGHT = "#f6d5c8", "#dfeee6"


def losses(series: Series) -> Picture:
    """Where the first of two methods loses most to the second, on the chromosome that shows it."""
    if len(series.named) > 2:
        raise CnsegError("the losses view takes the method that loses, and then the one that wins")
    scores, pair = needed(
        [(s, p) for s in series.suites if len(p := _pair(s, series)) == 2], "two segmenters"
    )[0]
    if not any(cell and cell.outline for own in scores.cells for cell in own):
        raise NothingToDrawError("this view needs the methods' segments, which this folder lacks")
    if not series.named and not _excess(scores, pair).max() > 0:
        pair = pair[::-1]  # the winner never loses
    metric = scores.values[:, pair, scores.column(scores.headline)]
    excess = _excess(scores, pair)
    worst = [
        i for i in np.argsort(-excess, kind="stable") if excess[i] > 0 and _kept(scores, i, pair)
    ]
    first, second = (scores.labels[row] for row in pair)
    needed(worst, f"a replicate of {scores.label} where {first} loses to {second}")
    figure = series.figure(0.3 + 1.7 * len(worst[:LOSSES_SHOWN]))
    for index, panels in zip(
        worst,
        figure.subplots(len(worst[:LOSSES_SHOWN]), 2, sharey="row", squeeze=False),
        strict=False,
    ):
        replicate = _replicate(scores, index)
        probes = replicate.samples[0].probes
        wrong = [_wrong_by_chromosome(replicate, *_outline(scores, index, row)) for row in pair]
        own = int((wrong[0] - wrong[1]).argmax())
        for axes, row, score in zip(panels, pair, metric[index], strict=True):
            _draw(axes, replicate, _outline(scores, index, row), *probes.offsets[own : own + 2])
            axes.set_title(f"{short(scores.labels[row], 30)} ({scores.headline}: {score:.3g})", y=1)
            axes.set_xlabel(f"Probes of chromosome {probes.chromosomes[own]}, in replicate {index}")
        panels[0].set_ylabel("log2 ratio")
    note = f"Where {first} loses most to {second} on {scores.label}. Scores are the replicate's."
    series.finish(figure, series.rows, figure.axes, notes=[note])
    return figure


def _excess(scores: SuiteScores, pair: list[int]) -> Floats:
    first, second = scores.values[:, pair, scores.column(scores.headline)].T
    return np.nan_to_num(scores.sign(scores.headline) * (first - second))


def _pair(scores: SuiteScores, series: Series) -> list[int]:
    if scores.headline not in scores.metrics:
        return []
    if len(series.named) != 1:
        return list(series.named) or winner_and_rival(scores)
    family = scores.methods[series.named[0]].family
    rivals = [row for row in scores.ranking if family.isdisjoint(scores.methods[row].family)]
    return [*series.named, *rivals[:1]]


def merging(series: Series) -> Picture:
    """The first replicate, under the segmenter and merger between which discordance falls most."""
    scores = series.having("levels", "discordant")[0]
    discordant, errors = scores.value("discordant"), scores.value("errors")
    rows = {method: row for row, method in enumerate(scores.methods)}
    typical = np.nanmedian(errors) if np.isfinite(errors).any() else np.inf
    pairs = [
        (discordant[row] - discordant[before], before, row)
        for row in series.named or scores.entered
        if (before := rows.get(scores.methods[row]._replace(merger="none"), row)) != row
        and (series.named or not errors[row] > typical)
        and np.isfinite(discordant[row] + discordant[before])
        and _kept(scores, 0, [before, row])
    ]
    return _example(
        series, scores, 0, list(min(needed(pairs, "rows with and without a merger"))[1:])
    )


def filtering(series: Series) -> Picture:
    """Two powerful segmenters, where the signal is strongest and they err most."""
    suites = [s for s in series.having("power", "power") if "snr" in s.factors]
    scores = needed([s for s in suites if any(m.filtered for m in s.methods)], "--filter")[0]
    after = {m._replace(filtered=False): row for row, m in enumerate(scores.methods) if m.filtered}
    errors = np.nan_to_num(scores.value(scores.headline), nan=np.inf)
    # Cutting everywhere gives power too.
    rows = [r for r in series.rows if errors[r] <= 2 * np.median(errors[series.rows]) < np.inf]
    rows = [r for r in scores.ranked("power") if r in rows and scores.methods[r] in after][:2]
    rows += [after[scores.methods[row]] for row in rows]
    *_, strongest = scores.groups("snr").values()
    false = scores.values[:, rows, scores.column("false_breakpoints")].sum(axis=1)
    kept = needed([index for index in strongest if rows and _kept(scores, index, rows)], "--filter")
    return _example(series, scores, max(kept, key=false.item), rows)


def _example(series: Series, scores: SuiteScores, index: int, rows: list[int]) -> Picture:
    replicate, figure = _replicate(scores, index), series.figure(3.4)
    panels = figure.subplots(2, len(rows) // 2, sharex=True, sharey=True, squeeze=False).ravel()
    for axes, row in zip(panels, rows, strict=True):
        _draw(axes, replicate, _outline(scores, index, row), 0, len(replicate.truths[0]))
        axes.set_title(short(scores.labels[row]), y=1)
        axes.set(xlabel="Probe", ylabel="log2 ratio")
        axes.label_outer()
    series.finish(figure, series.rows, panels)
    return figure


def _kept(scores: SuiteScores, index: int, rows: list[int]) -> bool:
    return all(cell and cell.outline for cell in (scores.cells[index][row] for row in rows))


def _outline(scores: SuiteScores, index: int, row: int) -> tuple[Indices, Floats]:
    cell = scores.cells[index][row]
    return starts_and_levels(cell.outline if cell else b"")


def _replicate(scores: SuiteScores, index: int) -> Replicate:
    assert scores.redraw
    try:
        return scores.redraw(int(index))
    except CnsegError as error:
        raise NothingToDrawError(
            f"this view needs the profiles of {scores.label}: {error}"
        ) from None


def _labels(replicate: Replicate, starts: Indices, levels: Floats) -> list[tuple[int, int, bool]]:
    """Each labelled region's first probe, the one after its last, and whether the fit is wrong."""
    labels, probes, found = replicate.extras, replicate.samples[0].probes, []
    counts = changes_in(labels, probes, starts, levels)
    wrong = (counts < labels["least"]) | (counts > labels["most"])
    bare = np.array(list(map(bare_name, probes.chromosomes)))
    names = bare.repeat(np.diff(probes.offsets))
    regions = zip(labels["chromosome"], labels["start"], labels["end"], wrong.tolist(), strict=True)
    for name, start, end, is_wrong in regions:
        inside = np.flatnonzero((names == name) & (start <= probes.start) & (probes.start <= end))
        if len(inside):
            found.append((inside[0], inside[-1] + 1, is_wrong))
    return found


def _wrong_by_chromosome(replicate: Replicate, starts: Indices, levels: Floats) -> Floats:
    offsets, true = replicate.samples[0].probes.offsets, replicate.true_segments[0].bounds
    if "most" in replicate.extras:
        places = [first for first, _, is_wrong in _labels(replicate, starts, levels) if is_wrong]
    else:
        found, places = np.union1d(starts, offsets), []
        for own, others in ((found, true), (true, found)):
            near = (
                others.searchsorted(own - replicate.tolerance),
                others.searchsorted(own + replicate.tolerance, "right"),
            )
            places += own[near[0] == near[1]].tolist()
    return np.histogram(places, offsets)[0].astype(float)


def _draw(
    axes: Axes, replicate: Replicate, outline: tuple[Indices, Floats], first: int, stop: int
) -> None:
    values, truth = replicate.samples[0].values, replicate.true_segments[0]
    shown = np.arange(first, stop, 1 + (stop - first - 1) // MAX_DOTS)
    size = 1 if len(shown) > 500 else 2.5
    axes.plot(
        shown + 0.5 - first, values[shown], ".", color=PROBE, markersize=size, rasterized=True
    )

    def steps(starts: Indices, levels: Floats, **style: object) -> None:
        bounds = np.append(starts, len(values)).clip(first, stop) - first
        own = np.flatnonzero(np.diff(bounds))
        axes.stairs(levels[own], np.append(bounds[own], stop - first), baseline=None, **style)  # type: ignore[arg-type]

    if "most" in replicate.extras:
        for low, high, is_wrong in _labels(replicate, *outline):
            if first <= low < stop:
                name, colour = ("label not met", _WRONG) if is_wrong else ("label met", _RIGHT)
                axes.axvspan(low - first, high - first, color=colour, label=name, zorder=0)
    else:
        steps(truth.bounds[:-1], truth.levels, color=INK, linewidth=1.6, label="truth", zorder=3)
    steps(*outline, color=SERIES[1], linewidth=0.9, label="fit", zorder=4)
    axes.set_xlim(0, stop - first)
