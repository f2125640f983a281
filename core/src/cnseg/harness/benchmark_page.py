"""The `report.html` of a benchmark. What a suite's section shows follows from its metrics."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from cnseg.harness import benchmark_examples as examples
from cnseg.harness import benchmark_figures as figures
from cnseg.harness import score_tables as tables
from cnseg.harness.scores import SuiteScores, name_of
from cnseg.harness.study import Study
from cnseg.model.arrays import Columns
from cnseg.pictures.page import write_page

MAX_ILLUSTRATED = 8
"""Suites. Past them, a sweep over suites has tables only."""
_TABLE_ONE = ("ssq", "mad", "accuracy", "discordant")


@dataclass(frozen=True)
class Part:
    title: str
    text: str
    table: Columns | None = None
    figure: Figure | None = None
    folded: bool = False


def write_benchmark_report(
    path: Path, suites: Sequence[SuiteScores], config: Mapping[str, Any], study: Study | None
) -> None:
    first = suites[0]
    sections = {
        scores.label: [*_tables(scores), *(_figures(scores, study) if i < MAX_ILLUSTRATED else ())]
        for i, scores in enumerate(suites)
    }
    failures = {
        (scores.label, reason): sum(reason == why for _, why in scores.failures.values())
        for scores in suites
        for _, reason in scores.failures.values()
    }
    write_page(
        path,
        "harness/benchmark_page.html",
        title="Benchmark",
        facts={
            "Methods": len(first.methods) - 1,
            "Suites": len(suites),
            "Replicates": sum(len(scores.values) for scores in suites),
            "Seed": str(first.seed),
        },
        overall=list(_overall(suites)),
        sections=sections,
        failures=failures,
        meanings={name_of(k): metric for s in suites for k, metric in s.metrics.items()},
        config=config,
    )


def _overall(suites: Sequence[SuiteScores]) -> Iterator[Part]:
    if len(suites) > 1:
        headlines = ", ".join(dict.fromkeys(scores.headline for scores in suites))
        yield Part(
            "Leaderboard",
            f"Each suite's headline score ({headlines}). A bare name is that segmenter unmerged.",
            tables.overview(suites, tables.with_first_caller(suites[0])),
        )
    timed = [s for s in suites if np.isfinite(s.value("seconds") + s.value(s.headline)).any()]
    if timed:
        yield Part(
            "Accuracy against time",
            "Time on one thread. Hollow marks are the same segmenter, merged or filtered.",
            figure=figures.accuracy_against_time(timed[:MAX_ILLUSTRATED]),
        )


def _tables(scores: SuiteScores) -> Iterator[Part]:
    rows = tables.with_first_caller(scores)
    yield Part(
        "Leaderboard",
        f"{len(scores.values):,} replicates. low and high bound the 95% bootstrap interval of "
        f"{scores.headline}; p_vs_best is a paired Wilcoxon test against the best, not adjusted.",
        tables.leaderboard(scores, rows),
    )
    if scores.factors and scores.headline in scores.metrics:
        split = _by_stratum(scores, scores.headline, scores.factors, rows)
        yield Part("By stratum", f"{scores.headline}, within each stratum.", split, folded=True)
    plain = [key for key in scores.metrics if "@" not in key]
    everything = _values(scores, plain, [*scores.ranking, -1])
    yield Part("Every method and metric", "With each caller.", everything, folded=True)


def _figures(scores: SuiteScores, study: Study | None) -> Iterator[Part]:
    rows = figures.segmenter_rows(scores)
    drawn = dict.fromkeys(name_of(key) for key in scores.metrics if "@" in key)
    curves = [name for name in drawn if figures.curve(scores, name)[1]]
    if not rows:
        return
    if "power" in curves and {"noise", "snr"} <= set(scores.factors):
        yield from _as_in_2013(scores, study, rows)
    else:
        yield from _as_in_2005(scores, study)
    if others := [name for name in curves if name not in ("power", "roc")]:
        meanings = {name_of(key): metric.meaning for key, metric in scores.metrics.items()}
        text = " ".join(f"{name}: {meanings[name] or 'no description'}." for name in others)
        paper = " (2005, Fig. 4)" if "segments_roc" in others else ""
        yield Part(f"Curves{paper}", text, figure=figures.curves(scores, others))


def _as_in_2005(scores: SuiteScores, study: Study | None) -> Iterator[Part]:
    if "sensitivity_w2" in scores.metrics:
        if "length" in scores.factors:
            text = "Median sensitivity and FDR within 2 probes."
            yield Part("Resolution", text, figure=figures.by_length(scores))
        yield Part(
            "Breakpoints (2005, Fig. 2)",
            "Medians and interquartile ranges. Each line joins the offsets 0, 1 and 2 probes.",
            figure=figures.breakpoints_by_offset(scores),
        )
    if study and (example := examples.merging_example(study, scores)):
        text = "The first replicate, before and after a merger that serves its segmenter well."
        yield Part("Merging (2005, Fig. 3)", text, figure=example)
    if measures := [key for key in _TABLE_ONE if key in scores.metrics]:
        rows = range(-1, len(scores.methods) - 1)
        text = "Medians. unsegmented is the raw values, called at 3 MADs."
        yield Part("Levels (2005, Table 1)", text, _values(scores, measures, rows))
    if "roc_area" in scores.metrics:
        text = "Median sensitivity of calling altered probes. The horizontal axis is a square root."
        yield Part("Gains and losses (2005, Fig. 6)", text, figure=figures.roc_of_calls(scores))


def _as_in_2013(scores: SuiteScores, study: Study | None, rows: list[int]) -> Iterator[Part]:
    for (noise,) in scores.groups("noise"):
        yield Part(
            f"Power in {noise} noise (2013, Fig. {1 if noise == 'gaussian' else 2})",
            "The share of variants with both ends found, by signal to noise.",
            figure=figures.power_by_width(scores, noise),
        )
    shown = {scores.methods[row][:3] for row in rows}
    filtered_too = [row for row, method in enumerate(scores.methods) if method[:3] in shown]
    false = _by_stratum(scores, "false_breakpoints", ["noise"], filtered_too)
    yield Part("False breakpoints (2013, Table 1)", "The mean for a profile.", false)
    if study and (example := examples.filtering_example(study, scores)):
        text = "The strong-signal profile with most false breakpoints, before and after the filter."
        yield Part("Filtering (2013, Fig. 3)", text, figure=example)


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
