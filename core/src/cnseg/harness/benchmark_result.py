"""A finished benchmark, as the library returns it and the command line writes and shows it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cnseg.engine.job import Display
from cnseg.files.result_folder import ResultFolder
from cnseg.harness import score_tables as tables
from cnseg.harness import verdicts
from cnseg.harness.scores import SuiteScores
from cnseg.model.arrays import Columns
from cnseg.model.columns import stacked
from cnseg.model.errors import CnsegError, suggestion
from cnseg.model.settings import validated
from cnseg.pictures.plot_options import PlotOptions
from cnseg.tables.writing import write_table

if TYPE_CHECKING:
    import pandas as pd

    from cnseg.pictures.style import Picture

SCORE_FILES = ("scores.tsv", "replicates.tsv", "comparisons.tsv")


@dataclass(frozen=True, eq=False, repr=False)
class Benchmark:
    suites: Sequence[SuiteScores]
    config: Mapping[str, Any]
    """The settings that made it."""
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
        """One suite's methods, best first, and then the controls; by default the first suite's."""
        return _frame([tables.leaderboard(self._suite(suite))])

    def compare(
        self, first: str, second: str, metric: str | None = None, suite: str | None = None
    ) -> "pd.Series[Any]":
        """A paired Wilcoxon test of any two methods, by default on the headline metric."""
        scores = self._suite(suite)
        pair = scores.row(first), scores.row(second)
        return _frame([tables.comparison_table(scores, metric, [pair])]).iloc[0]

    @property
    def verdicts(self) -> list[str]:
        """For each suite, a sentence that names its winner and whether the lead is significant."""
        return list(map(verdicts.verdict, self.suites))

    def plot(self, output: str | PathLike[str] | None = None, **options: Any) -> "Picture":
        """A matplotlib figure; `options` are those of `cnseg plot`."""
        from cnseg.harness.figures.series import Series
        from cnseg.harness.figures.views import VIEWS, draw
        from cnseg.pictures.figures import saved

        settings = validated(PlotOptions, options)
        view = settings.view.replace("auto", "leaderboard")
        if view not in VIEWS or settings.sample or settings.region or settings.limit:
            raise CnsegError(
                f"a benchmark takes no sample, region or limit. Its views are {', '.join(VIEWS)}"
            )
        suites = list(map(self._suite, settings.suite)) or self.suites
        rows = list(dict.fromkeys(map(suites[0].row, settings.method)))
        if controls := [suites[0].labels[row] for row in rows if row not in suites[0].contenders]:
            raise CnsegError(f"'{controls[0]}' is no method, so it cannot be chosen")
        return saved(lambda: draw(view, Series(suites, rows, settings.width)), settings, output)

    def _suite(self, label: str | None) -> SuiteScores:
        """A suite that is here with one setting needs its name alone."""
        by_label = {scores.label: scores for scores in self.suites}
        named = [scores for scores in self.suites if scores.label.partition(":")[0] == label]
        if label not in by_label and len(named) == 1:
            return named[0]
        if label is not None and label not in by_label:
            raise CnsegError(f"no suite is '{label}'. {suggestion(label, by_label)}")
        return self.suites[0] if label is None else by_label[label]

    def write(self, folder: ResultFolder, once_in_place: Callable[[], None] = lambda: None) -> None:
        parts = (
            (tables.score_table(scores, self.by) for scores in self.suites),
            (tables.replicate_table(scores, self.suites) for scores in self.suites),
            map(tables.comparison_table, self.suites),
        )
        for name, table in zip(SCORE_FILES, parts, strict=True):
            write_table(folder.staging / name, table)
        folder.commit()
        once_in_place()
        folder.add_report(self._write_report)

    def _write_report(self, path: Path) -> None:
        from cnseg.harness.benchmark_page import write_benchmark_report

        write_benchmark_report(path, self.suites, self.config)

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
        for key in {"p_vs_best", "p_holm"} & board.keys():  # or a small one would be shown as 0
            board[key] = [f"{p:.2g}".replace("nan", "-") for p in board[key]]
        display.say("")
        display.table(board)
        callers = tables.caller_table(self.suites, first.row(board["method"][0]))
        if len(rows) < len(first.contenders) and len(callers) > 1:
            display.say("\nMiscalled probes a sample, by caller")
            display.table(callers)
        if not single and any(scores.tuning for scores in self.suites):
            display.say("")
            display.table(tables.settings_table(self.suites))
        display.say("\n".join(["", *self.verdicts, *verdicts.caveats(self.suites)]))
        self.show_failures(display)

    def show_failures(self, display: Display) -> None:
        for sentence in verdicts.failures(self.suites):
            display.say(sentence)

    def __repr__(self) -> str:
        suites = ", ".join(scores.label for scores in self.suites)
        return f"<Benchmark: {len(self.suites[0].contenders)} methods on {suites}>"


def _frame(parts: Iterable[Columns]) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(stacked(parts))
