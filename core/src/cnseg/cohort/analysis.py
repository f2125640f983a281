"""What the results of the cohort analyses have in common."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar

import pandas as pd

from cnseg.cohort.trait_study import TraitStudy
from cnseg.files.kept_inputs import keep_sheet
from cnseg.files.result_folder import ResultFolder, result_folder
from cnseg.model.arrays import Columns
from cnseg.segmenting.origins import Computed
from cnseg.segmenting.result import Result, keep_results
from cnseg.tables.writing import write_table


def columns_of(table: pd.DataFrame | Columns) -> Columns:
    return {str(name): column for name, column in table.items()}


class Analysis(ABC):
    files: ClassVar[Sequence[str]]
    """Each is the table of the attribute that it is named after."""

    @property
    @abstractmethod
    def config(self) -> dict[str, Any]:
        """The settings that made it."""

    @abstractmethod
    def record_inputs(self, folder: ResultFolder) -> None:
        """So that `cnseg run` can repeat it."""

    @abstractmethod
    def write_report(self, path: Path) -> None: ...

    def table(self, name: str) -> Columns:
        return columns_of(getattr(self, name))

    def save(self, folder: str | PathLike[str], report: bool = True) -> None:
        """Write the folder that the command writes."""
        config = self.config | {"report": report}
        with result_folder(Path(folder), config, self.files, report=report) as written:
            self.record_inputs(written)
            self.write(written)

    def write(self, folder: ResultFolder) -> None:
        for name in self.files:
            write_table(folder.staging / name, self.table(name.removesuffix(".tsv")))
        folder.add_report(self.write_report)


@dataclass(frozen=True, eq=False, repr=False)
class TraitAnalysis(Analysis):
    command: ClassVar[str]
    study: TraitStudy

    @property
    def left_out(self) -> Mapping[str, str]:
        """The samples in neither group, each with the reason."""
        return self.study.groups.left_out

    @property
    def config(self) -> dict[str, Any]:
        return {"command": self.command, **self.study.settings.model_dump(mode="json")}

    def record_inputs(self, folder: ResultFolder) -> None:
        study = self.study
        if isinstance(study.source, Result):
            keep_results(folder, [study.source])
        else:
            Computed.now(study.source, study.settings, study.pipeline).record_in(folder)
        keep_sheet(folder, "phenotypes", study.sheet)
        folder.config["trait"] = study.sheet.column

    def table(self, name: str) -> Columns:
        return self.study.groups.left_out_columns if name == "left_out" else super().table(name)
