"""The `report.html` of a benchmark. What a suite's section shows follows from its metrics."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from cnseg.harness import score_tables as tables
from cnseg.harness import verdicts
from cnseg.harness.figures.papers import has_power_by_width, other_curves
from cnseg.harness.figures.series import NothingToDrawError, Series
from cnseg.harness.figures.views import draw
from cnseg.harness.scores import SuiteScores, name_of
from cnseg.model.arrays import Columns
from cnseg.pictures.page import write_page

_TABLE_ONE = ("ssq", "mad", "accuracy", "discordant")
_CAPTIONS = {
    "time": ("Accuracy against time", "The median time to segment, merge and call, on one thread."),
    "sweep": (
        "Sensitivity against FDR",
        "Means at each suite's tolerance. A line joins a method's settings.",
    ),
    "resolution": ("Resolution", "Median sensitivity and FDR within 2 probes."),
    "breakpoints": (
        "Breakpoints (2005, Fig. 2)",
        "Medians and interquartile ranges. Each line joins the offsets 0, 1 and 2 probes.",
    ),
    "merging": (
        "Merging (2005, Fig. 3)",
        "The first replicate, before and after a merger that serves its segmenter well.",
    ),
    "roc": (
        "Gains and losses (2005, Fig. 6)",
        "Above, the median sensitivity of a threshold on the levels; both axes are stretched "
        "towards the top left corner. Below, the medians of what each method's caller gives.",
    ),
    "power": (
        "Power (2013, Figs 1 and 2)",
        "The share of variants with both ends found, by law of noise and signal to noise.",
    ),
    "filtering": (
        "Filtering (2013, Fig. 3)",
        "The strong-signal profile with most false breakpoints, before and after the filter.",
    ),
}


@dataclass(frozen=True)
class Part:
    title: str
    text: str
    table: Columns | None = None
    figure: Figure | None = None
    folded: bool = False


def write_benchmark_report(
    path: Path, suites: Sequence[SuiteScores], config: Mapping[str, Any]
) -> None:
    first, series, drawn = suites[0], Series(suites), set[str]()
    write_page(
        path,
        "harness/benchmark_page.html",
        title="Benchmark",
        verdicts=list(map(verdicts.verdict, suites)),
        caveats=verdicts.caveats(suites),
        facts={
            "Methods": len(first.contenders),
            "Suites": len(suites),
            "Replicates": sum(len(scores.values) for scores in suites),
            "Seed": ", ".join(dict.fromkeys(str(scores.seed) for scores in suites)),
        },
        overall=list(_overall(series)),
        sections={s.label: [*_tables(s), *_as_in_the_papers(s, series, drawn)] for s in suites},
        failures=verdicts.failures(suites),
        meanings={name_of(k): metric for s in suites for k, metric in s.metrics.items()},
        config=config,
    )


def _figure(view: str, series: Series, caption: tuple[str, str] | None = None) -> Iterator[Part]:
    with suppress(NothingToDrawError):
        yield Part(*(caption or _CAPTIONS[view]), figure=draw(view, series))


def _overall(series: Series) -> Iterator[Part]:
    suites = series.suites
    if len(suites) > 1:
        headlines = ", ".join(dict.fromkeys(scores.headline for scores in suites))
        yield Part(
            "Leaderboard",
            f"Each suite's headline score ({headlines}). A row's name is what you type after "
            "cnseg segment --method. The controls show what finding nothing gives, and what the "
            "truth does.",
            tables.overview(suites, tables.with_first_caller(suites[0])),
        )
    if any(scores.tuning for scores in suites):
        yield Part(
            "Tuned settings",
            "Each was chosen on other replicates than those that it is scored on. Where a suite "
            "has no others to give, its replicates are cross-validated, and the folds may choose "
            "differently.",
            tables.settings_table(suites),
        )
    yield from _figure("time", series)
    if any(scores.tuning or verdicts.swept(scores) for scores in suites):
        yield from _figure("sweep", series)


def _tables(scores: SuiteScores) -> Iterator[Part]:
    rows = tables.with_first_caller(scores)
    yield Part(
        "Leaderboard",
        f"{len(scores.values):,} replicates. low and high bound the 95% bootstrap interval of "
        f"{scores.headline}. p_vs_best is a paired Wilcoxon test against the best, and p_holm is "
        "that with Holm's adjustment.",
        tables.leaderboard(scores, rows),
    )
    if scores.factors and scores.headline in scores.metrics:
        split = _by_stratum(scores, scores.headline, scores.factors, rows)
        yield Part("By stratum", f"{scores.headline}, within each stratum.", split, folded=True)
    plain = [key for key in scores.metrics if "@" not in key]
    references = range(len(scores.contenders), len(scores.methods))
    everything = _values(scores, plain, [*scores.ranking, *references])
    yield Part(
        "Every method and metric", "The page's end says what they mean.", everything, folded=True
    )


def _as_in_the_papers(scores: SuiteScores, series: Series, drawn: set[str]) -> Iterator[Part]:
    """Each figure is drawn for the first suite that has it."""

    def first(view: str, caption: tuple[str, str] | None = None) -> Iterator[Part]:
        for part in () if view in drawn else _figure(view, series.of(scores), caption):
            drawn.add(view)
            yield part

    if has_power_by_width(scores):
        yield from first("power")
        false = _by_stratum(
            scores, "false_breakpoints", ["noise"], tables.with_first_caller(scores)
        )
        yield Part("False breakpoints (2013, Table 1)", "The mean for a profile.", false)
        yield from first("filtering")
    else:
        for view in ("resolution", "breakpoints", "merging"):
            yield from first(view)
        if measures := [key for key in _TABLE_ONE if key in scores.metrics]:
            text = "Medians. unsegmented is the raw values, called at 3 MADs."
            table = _values(scores, measures, range(-1, len(scores.contenders)))
            yield Part("Levels (2005, Table 1)", text, table, folded="roc" in drawn)
        yield from first("roc")
    if others := other_curves(scores):
        meanings = {name_of(key): metric.meaning for key, metric in scores.metrics.items()}
        text = " ".join(f"{name}: {meanings[name] or 'no description'}." for name in others)
        title = "Curves" + " (2005, Fig. 4)" * ("segments_roc" in others)
        yield from _figure("curves", series.of(scores), (title, text))


def _values(scores: SuiteScores, metrics: Sequence[str], rows: Sequence[int]) -> Columns:
    columns = {metric: scores.value(metric) for metric in metrics}
    rows = [row for row in rows if any(np.isfinite(column[row]) for column in columns.values())]
    names = [scores.labels[row] for row in rows]
    return {"method": names, **{metric: column[rows] for metric, column in columns.items()}}


def _by_stratum(
    scores: SuiteScores, metric: str, factors: Sequence[str], rows: Sequence[int]
) -> Columns:
    order = [row for row in scores.ranking if row in rows]
    table: Columns = {"method": [scores.labels[row] for row in order]}
    for factor in factors:
        for (level,), members in scores.groups(factor).items():
            table[f"{factor}={level}"] = scores.summary(members).value[order, scores.column(metric)]
    return table
