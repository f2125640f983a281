"""Which methods a figure draws, how each looks, and what it says of those that it leaves out."""

import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator

from cnseg.harness.score_tables import by_mean_rank
from cnseg.harness.scores import SuiteScores
from cnseg.model.arrays import Floats
from cnseg.model.errors import CnsegError, listed
from cnseg.pictures.palette import MUTED, series_style
from cnseg.pictures.style import PAGE_WIDTH, Picture, new_figure

MOST_SERIES, MOST_PANELS = 30, 12
_LABEL_WIDTH = 44
_CHARACTERS_TO_THE_INCH, _LINE_HEIGHT = 16.5, 0.15


class NothingToDrawError(CnsegError):
    """This benchmark lacks what the figure shows. Its page goes without."""


@dataclass(frozen=True, eq=False)
class Series:
    suites: Sequence[SuiteScores]
    named: Sequence[int] = ()
    """The rows that a user chose."""
    width: float = PAGE_WIDTH
    whole: "Series | None" = None
    """That of which this is one suite."""

    def of(self, scores: SuiteScores) -> "Series":
        return replace(self, suites=[scores], whole=self)

    @cached_property
    def candidates(self) -> list[int]:
        """By default a row for each segmenter, as near as may be to what users get."""
        methods, own = self.suites[0].methods, dict[tuple[Any, ...], int]()
        rows = sorted(
            self.suites[0].contenders, key=lambda r: methods[r].merger != methods[r].usual_merger
        )
        for row in rows:
            own.setdefault((methods[row].segmenter, methods[row].tuned, methods[row].others), row)
        return list(self.named) or sorted(own.values())

    @cached_property
    def rows(self) -> list[int]:
        return sorted(by_mean_rank((self.whole or self).suites, self.candidates)[0][:MOST_SERIES])

    def style(self, row: int, **changes: Any) -> dict[str, Any]:
        """A method looks the same in every figure, and like no other."""
        index = (self.rows if len(self.candidates) > MOST_SERIES else self.candidates).index(row)
        return {**series_style(index), "label": self.name(row), **changes}

    def name(self, row: int) -> str:
        return short(self.suites[0].labels[row])

    def having(self, what: str, *metrics: str) -> list[SuiteScores]:
        found = [s for s in self.suites if all(np.isfinite(s.value(m)).any() for m in metrics)]
        return needed(found, what)

    def figure(self, height: float) -> Picture:
        return new_figure(height, self.width)

    def panels(
        self, suites: Sequence[SuiteScores], height: float, columns: int = 3, **options: Any
    ) -> tuple[Picture, list[tuple[Axes, SuiteScores]]]:
        shown = suites[:MOST_PANELS]
        columns = 2 if len(shown) == 4 else min(len(shown), columns)
        lines = -(-len(shown) // columns)
        figure = self.figure(0.2 + height * lines)
        grid = figure.subplots(lines, columns, squeeze=False, **options).ravel()
        for axes in grid[len(shown) :]:
            axes.remove()
        for axes, scores in zip(grid, shown, strict=False):
            axes.set_title(short(scores.label, 66 // columns), y=1)
        return figure, list(zip(grid, shown, strict=False))

    def finish(
        self,
        figure: Figure,
        drawn: Iterable[int],
        legend: Iterable[Axes] = (),
        suites: Sequence[SuiteScores] = (),
        notes: Iterable[str] = (),
    ) -> None:
        """Adds a legend, and names the methods and `suites` that are missing or in part."""
        labels, shown, notes = self.suites[0].labels, set(drawn), list(notes)
        if unscored := [labels[row] for row in self.rows if row not in shown]:
            notes.append(f"No score to draw: {listed(unscored)}.")
        if beyond := [labels[row] for row in self.candidates if row not in self.rows]:
            notes.append(f"Left out, past the best {MOST_SERIES}: {listed(beyond, 3)}.")
        if failing := [
            labels[row] for row in sorted(shown) if any(row in s.failures for s in suites)
        ]:
            notes.append(f"Without the replicates on which they failed: {listed(failing)}.")
        if more := [scores.label for scores in suites[MOST_PANELS:]]:
            notes.append(f"Not drawn: {listed(more, 3)}; choose with --suite.")
        room = int(_CHARACTERS_TO_THE_INCH * self.width)
        lines = textwrap.wrap(" ".join(notes), room)
        if lines:
            figure.suptitle("\n".join(lines), x=0.01, ha="left", fontsize=7, color=MUTED)
        entries: dict[str, Artist] = {}
        for axes in legend:
            handles, names = axes.get_legend_handles_labels()
            entries |= dict(zip(names, handles, strict=True))
        columns = max(room // (max(map(len, entries), default=0) + 8), 1)
        if entries:
            figure.legend(
                entries.values(),
                entries,
                loc="outside lower center",
                ncols=columns,
                columnspacing=1.2,
            )
        figure.set_figheight(
            figure.get_figheight() + _LINE_HEIGHT * (len(lines) - -len(entries) // columns)
        )


def needed(found: list[Any], what: str) -> list[Any]:
    if not found:
        raise NothingToDrawError(f"this view needs {what}, which the benchmark does not have")
    return found


def short(label: str, width: int = _LABEL_WIDTH) -> str:
    half = width // 2
    return label if len(label) <= width else f"{label[:half]}…{label[-half:]}"


def log_scale(axes: Axes, which: str, values: Floats) -> None:
    """Where the values are positive and span enough to need it."""
    values = values[np.isfinite(values)]
    if len(values) and 0 < 8 * values.min() < values.max():
        axes.set(**{f"{which}scale": "log"})
        axis = axes.xaxis if which == "x" else axes.yaxis
        axis.set_major_locator(
            LogLocator(subs=(1, 3) if values.max() < 200 * values.min() else (1,))
        )
        axis.set_minor_locator(NullLocator())
        axis.set_major_formatter("{x:,g}")
