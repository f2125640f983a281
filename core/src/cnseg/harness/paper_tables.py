"""A benchmark's table with its intervals, for a paper."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import floor, log10

import numpy as np

from cnseg.harness import verdicts
from cnseg.harness.score_tables import by_mean_rank, with_first_caller
from cnseg.harness.scores import SuiteScores
from cnseg.model.errors import CnsegError, suggestion

_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}"}
_LATEX |= {sign: "\\" + sign for sign in "#$%&_{}"} | {"*": "{*}"}


@dataclass(frozen=True)
class Entry:
    score: str = ""
    interval: str = ""
    is_best: bool = False
    is_near_best: bool = False
    failed: int = 0


@dataclass(frozen=True)
class PaperTable:
    suites: list[str]
    rows: dict[str, list[Entry]]
    controls: dict[str, list[Entry]]
    caption: str
    settings: list[tuple[str, str, str]]
    """Each tuned row, suite and setting."""

    @classmethod
    def of(cls, suites: Sequence[SuiteScores], metric: str | None) -> "PaperTable":
        if metric and not (having := [s for s in suites if metric in s.metrics]):
            known = {key for scores in suites for key in scores.metrics}
            raise CnsegError(f"no metric is '{metric}'. {suggestion(metric, known)}")
        suites = having if metric else suites
        first, metrics = suites[0], [metric or scores.headline for scores in suites]
        by_calls = metric and len({m.caller for m in first.methods[: len(first.contenders)]}) > 1
        rows = by_mean_rank(
            suites, first.contenders if by_calls else with_first_caller(first), metric
        )[0]
        controls = sorted({row for scores in suites for row in scores.controls})
        columns = list(map(_entries, suites, metrics))
        settings = [
            (first.labels[row], scores.label, verdicts.setting_of(scores, row))
            for row in rows
            for scores in suites
            if row in scores.tuning
        ]
        parts = (
            {first.labels[r]: [c[r] for c in columns] for r in own} for own in (rows, controls)
        )
        return cls(
            [s.label for s in suites], next(parts), next(parts), _caption(suites, metrics), settings
        )


def _entries(scores: SuiteScores, metric: str) -> list[Entry]:
    if metric not in scores.metrics:
        return [
            Entry(failed=len(scores.failures.get(row, ()))) for row in range(len(scores.methods))
        ]
    value, low, high, _ = (part[:, scores.column(metric)] for part in scores.overall)
    allowed = verdicts.eligible(scores)
    best = next(row for row in scores.ranked(metric) if row in allowed)
    ranked = scores.is_whole(metric) & bool(scores.metrics[metric].better)
    adjusted = scores.tests_against(best, metric, allowed)[1]
    # Three digits of the best score, and as many decimals in the whole column.
    size = abs(value[best]) or np.nanmax(np.abs(value), initial=0)
    places = min(max(2 - floor(log10(size)), 0), 6) if size > 0 else 0
    return [
        Entry(
            f"{value[row]:.{places}f}" if np.isfinite(value[row]) else "",
            f"({low[row]:.{places}f}, {high[row]:.{places}f})" if np.isfinite(low[row]) else "",
            is_best := bool(ranked[row] and row in allowed and value[row] == value[best]),
            bool(ranked[row] and not is_best and adjusted[row] >= verdicts.ALPHA),
            len(scores.failures.get(row, ())),
        )
        for row in range(len(scores.methods))
    ]


def _caption(suites: Sequence[SuiteScores], metrics: Sequence[str]) -> str:
    where: dict[str, list[str]] = {}
    for scores, key in zip(suites, metrics, strict=True):
        if metric := scores.metrics.get(key):
            direction = f"; {metric.better} is better" if metric.better else ""
            what = f"{metric.meaning or key} ({metric.summary}{direction})"
            where.setdefault(what, []).append(
                f"{len(scores.values):,} replicates of {scores.label}"
            )
    sentences = [f"{what}, on {', '.join(own)}." for what, own in where.items()]
    sentences.append(
        "Brackets hold 95% bootstrap intervals. The best score is bold, and a dagger marks "
        "those that do not differ from it in a paired Wilcoxon test with Holm's adjustment."
    )
    if any(scores.tuning for scores in suites):
        sentences.append(
            "Tuned settings were chosen on other replicates than those that they score."
        )
    return " ".join([*sentences, *verdicts.caveats(suites)])


def _cell(entry: Entry, bold: str, dagger: str) -> str:
    score = (bold % entry.score if entry.is_best else entry.score) + dagger * entry.is_near_best
    words = score, entry.interval, f"{entry.failed} failed" * bool(entry.failed)
    return " ".join(filter(None, words)) or "-"


def _escaped_markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", " ".join(text.split()))


def as_markdown(table: PaperTable) -> str:
    text = _escaped_markdown

    def lines(header: Sequence[str], rule: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
        return "\n".join(f"| {' | '.join(row)} |" for row in (list(map(text, header)), rule, *rows))

    rows = [
        [form % text(name), *(_cell(entry, "**%s**", "†") for entry in entries)]
        for form, part in (("%s", table.rows), ("*%s*", table.controls))
        for name, entries in part.items()
    ]
    rule = ["---", *["---:"] * len(table.suites)]
    blocks = [lines(["Method", *table.suites], rule, rows), text(table.caption)]
    if settings := [list(map(text, row)) for row in table.settings]:
        blocks.append(lines(["Method", "Suite", "Setting chosen"], ["---"] * 3, settings))
    return "\n\n".join(blocks) + "\n"


def _escaped_latex(text: str) -> str:
    """Two hyphens would become a dash."""
    return re.sub("-(?=-)", "-{}", " ".join(text.split()).translate(str.maketrans(_LATEX)))


def as_latex(table: PaperTable) -> str:
    text = _escaped_latex

    def floated(caption: str, columns: str, *parts: Sequence[Sequence[str]]) -> str:
        body = "\\midrule\n".join("".join(" & ".join(r) + " \\\\\n" for r in p) for p in parts if p)
        return (
            f"\\begin{{table*}}\n\\centering\n\\caption{{{text(caption)}}}\\smallskip\n"
            "\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%\n"
            f"\\begin{{tabular}}{{{columns}}}\n\\toprule\n{body}\\bottomrule\n"
            "\\end{tabular}}\n\\end{table*}\n"
        )

    def heading(suite: str) -> str:
        """A suite's parameters go on lines of their own."""
        lines = map(text, re.split(r"(?<=:)|(?<=,)(?=\w+=)", suite))
        return "\\shortstack[r]{" + "\\\\".join(lines) + "}"

    rows, controls = (
        [
            [text(name), *(_cell(e, "\\textbf{%s}", "$^\\dagger$") for e in own)]
            for name, own in part.items()
        ]
        for part in (table.rows, table.controls)
    )
    header = [["Method", *map(heading, table.suites)]]
    blocks = ["% Needs the packages booktabs and graphicx.\n"]
    blocks.append(floated(table.caption, "l" + "r" * len(table.suites), header, rows, controls))
    if settings := [
        [text(name), text(suite.partition(":")[0] if len(suite) > 30 else suite), text(own)]
        for name, suite, own in table.settings
    ]:
        header = [["Method", "Suite", "Setting chosen"]]
        blocks.append(floated("The settings that tuning chose.", "llp{9cm}", header, settings))
    return "".join(blocks)


FORMATS: dict[str, Callable[[PaperTable], str]] = {"latex": as_latex, "markdown": as_markdown}
