"""What every job has. A job's fields are at once its options, its config keys and their help."""

from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import BeforeValidator

from cnseg.contracts.method import Settings, UserPath
from cnseg.model.arrays import Columns

Item = TypeVar("Item")


@dataclass(frozen=True)
class Positional:
    """Marks a field that the command line takes as an argument, not as an option."""

    metavar: str


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str | Path | dict) else value


OneOrMore = BeforeValidator(_listed)
"""Lets a config give a list of one as the item alone."""
Inputs = Annotated[list[UserPath], OneOrMore, Positional("INPUT...")]


class Display:
    """Where a job shows what it does. This one shows nothing; the command line's prints."""

    def track(self, items: Iterable[Item], total: int | None, doing: str) -> Iterable[Item]:
        """`items`, behind a progress bar."""
        return items

    def say(self, text: str) -> None:
        pass

    def table(self, columns: Columns) -> None:
        pass


class Job(Settings):
    """Its docstring is the command's help."""

    command: ClassVar[str]

    @abstractmethod
    def run(self, display: Display) -> object:
        """Do the work and write its files; return what the library's call would."""

    @property
    def config(self) -> dict[str, Any]:
        """What `run.json` records, and `cnseg run` takes."""
        return {"command": self.command, **self.model_dump(mode="json")}
