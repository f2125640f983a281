"""The base of every command. A job's fields are at once its options, config keys and help.

A job imports heavy libraries in `run` alone, so that its help and its errors come quickly.
"""

from abc import abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, ClassVar

from pydantic import Field

from cnseg.model.arrays import Columns
from cnseg.model.settings import OneOrMore, Settings, UserPath
from cnseg.plugin.segmentation import DEFAULT_SEED, Item


@dataclass(frozen=True)
class Positional:
    """Marks a field that the command line takes as an argument, not as an option."""

    metavar: str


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

    def repeating(self, record: Mapping[str, Any], settings: Mapping[str, Any], path: Path) -> None:
        """Before a repeat: takes from the `run.json` at `path` what its settings do not tell."""

    @property
    def config(self) -> dict[str, Any]:
        """What `run.json` records, and `cnseg run` takes."""
        return {"command": self.command, **self.model_dump(mode="json")}


class RunOptions(Settings):
    seed: int = Field(DEFAULT_SEED, ge=0, lt=2**31)
    """Seeds everything random."""
    jobs: int | None = Field(None, ge=1, le=1024)
    """Threads; by default, one for each core. Results do not depend on it."""
    cluster: str | None = None
    """The address of a Dask scheduler, whose workers then take the place of local threads."""
