"""A finished benchmark, as the library returns it and the command line writes and shows it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cnseg.engine.job import Display
from cnseg.files.result_folder import ResultFolder
from cnseg.harness import score_tables as tables
from cnseg.harness.scores import SuiteScores
from cnseg.harness.study import Study
from cnseg.model.arrays import Columns
from cnseg.model.columns import stacked
from cnseg.model.errors import CnsegError, suggestion
from cnseg.tables.writing import write_table

if TYPE_CHECKING:
    import pandas as pd

SCORE_FILES = ("scores.tsv", "replicates.tsv", "comparisons.tsv")


@dataclass(frozen=True, eq=False, repr=False)
class Benchmark:
    suites: Sequence[SuiteScores]
    config: Mapping[str, Any]
    """The settings that made it."""
    study: Study | None = None
    """None for the scores of outside tools."""
    by: Sequence[str] = ()

    @cached_property
    def scores(self) -> "pd.DataFrame":
        """The table of `scores.tsv`."""
        return _frame(tables.score_table(scores, self.by) for scores in self.suites)

    @cached_property
    def replicates(self) -> "pd.DataFrame":
        """The table of `replicates.tsv`."""
        return _frame(tables.replicate_table(scores, self.suites) for scores in self.suites)

    @cached_property
    def comparisons(self) -> "pd.DataFrame":
        """The table of `comparisons.tsv`."""
        return _frame(map(tables.comparison_table, self.suites))

    def leaderboard(self, suite: str | None = None) -> "pd.DataFrame":
        """One suite's methods, best first; by default the first suite's."""
        return _frame([tables.leaderboard(self._suite(suite))])

    def compare(
        self, first: str, second: str, metric: str | None = None, suite: str | None = None
    ) -> "pd.Series[Any]":
        """A paired Wilcoxon test of any two methods, by default on the headline metric."""
        scores = self._suite(suite)
        pair = scores.row(first), scores.row(second)
        return _frame([tables.comparison_table(scores, metric, [pair])]).iloc[0]

    def _suite(self, label: str | None) -> SuiteScores:
        by_label = {scores.label: scores for scores in self.suites}
        if label is not None and label not in by_label:
            raise CnsegError(f"no suite is '{label}'. {suggestion(label, by_label)}")
        return self.suites[0] if label is None else by_label[label]

    def write(self, folder: ResultFolder) -> None:
        parts = (
            (tables.score_table(scores, self.by) for scores in self.suites),
            (tables.replicate_table(scores, self.suites) for scores in self.suites),
            map(tables.comparison_table, self.suites),
        )
        for name, table in zip(SCORE_FILES, parts, strict=True):
            write_table(folder.staging / name, table)
        folder.add_report(self._write_report)

    def _write_report(self, path: Path) -> None:
        from cnseg.harness.benchmark_page import write_benchmark_report

        write_benchmark_report(path, self.suites, self.config, self.study)

    def show(self, display: Display) -> None:
        first = self.suites[0]
        rows = tables.with_first_caller(first)
        for scores in self.suites:
            meaning = getattr(scores.metrics.get(scores.headline), "meaning", "no scores")
            display.say(
                f"{scores.label}, {len(scores.values)} replicates: {scores.headline} "
                f"({meaning[:1].lower()}{meaning[1:]})"
            )
        single = len(self.suites) == 1
        board = tables.leaderboard(first, rows) if single else tables.overview(self.suites, rows)
        if "p_vs_best" in board:  # or a small one would be shown as 0
            board["p_vs_best"] = [f"{p:.2g}".replace("nan", "-") for p in board["p_vs_best"]]
        display.say("")
        display.table(board)
        callers = tables.caller_table(self.suites, first.row(board["method"][0]))
        if len(rows) < len(first.methods) - 1 and len(callers) > 1:
            display.say("\nMiscalled probes a sample, by caller")
            display.table(callers)
        self.show_failures(display)

    def show_failures(self, display: Display) -> None:
        for reason in dict.fromkeys(why for s in self.suites for _, why in s.failures.values()):
            display.say(f"Failed: {reason}")

    def __repr__(self) -> str:
        suites = ", ".join(scores.label for scores in self.suites)
        return f"<Benchmark: {len(self.suites[0].methods) - 1} methods on {suites}>"


def _frame(parts: Iterable[Columns]) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(stacked(parts))
