"""Progress, messages and tables on a terminal."""

import re
import sys
from collections.abc import Iterable, Iterator

from cnseg.engine.job import Display
from cnseg.model.arrays import Columns
from cnseg.plugin.segmentation import Item

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Users' text, with nothing in it that a terminal would obey."""
    return _CONTROL_CHARACTERS.sub(lambda found: repr(found[0])[1:-1], text)


class Terminal(Display):
    def track(self, items: Iterable[Item], total: int | None, doing: str) -> Iterable[Item]:
        return _behind_a_bar(items, total, doing) if sys.stderr.isatty() else items

    def say(self, text: str) -> None:
        print(printable(text))

    def table(self, columns: Columns) -> None:
        aligned = []
        for name, column in columns.items():
            cells = [name, *(_shown(value) for value in column)]
            is_text = any(isinstance(value, str) for value in column)
            width = max(map(len, cells))
            aligned.append([c.ljust(width) if is_text else c.rjust(width) for c in cells])
        for row in zip(*aligned, strict=True):
            print("  ".join(row).rstrip())


def _shown(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}" if value == value else "-"
    return "" if value is None else printable(str(value))


def _behind_a_bar(items: Iterable[Item], total: int | None, doing: str) -> Iterator[Item]:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as progress:
        bar = progress.add_task(doing, total=total)
        for item in items:
            progress.advance(bar)
            yield item
