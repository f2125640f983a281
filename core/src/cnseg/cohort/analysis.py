"""What the results of the cohort analyses have in common."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from cnseg.model.arrays import Columns
from cnseg.results.folder import result_folder
from cnseg.results.tables import write_table


def columns_of(table: pd.DataFrame | Columns) -> Columns:
    return {str(name): column for name, column in table.items()}


class Analysis(ABC):
    @property
    @abstractmethod
    def config(self) -> dict[str, Any]:
        """The settings that made it."""

    @abstractmethod
    def tables(self) -> Mapping[str, pd.DataFrame | Columns]:
        """By the names of their files."""

    @abstractmethod
    def write_report(self, path: Path) -> None: ...

    def save(self, folder: str | PathLike[str], report: bool = True) -> None:
        """Write the folder that the command writes."""
        with result_folder(Path(folder), self.config) as staging:
            self.write(staging, report)

    def write(self, folder: Path, report: bool) -> None:
        for name, table in self.tables().items():
            write_table(folder / f"{name}.tsv", columns_of(table))
        if report:
            self.write_report(folder / "report.html")
