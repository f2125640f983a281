"""A suite's replicates as tables that `segment`, `score` and the suite `files` read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from cnseg.contracts.evaluation import Replicate, Suite
from cnseg.errors import CnsegError
from cnseg.harness.study import draw_replicate
from cnseg.model.arrays import Columns, Floats
from cnseg.model.grid import Grid
from cnseg.model.samples import Cohort
from cnseg.results.folder import result_folder
from cnseg.results.tables import TableWriter, open_text, write_table

if TYPE_CHECKING:
    import pandas as pd

MAX_VALUES = 200_000_000
_CELLS_AT_ONCE = 500_000


@dataclass(frozen=True, eq=False, repr=False)
class Simulation:
    replicates: Sequence[Replicate]

    @classmethod
    def draw(cls, suite: Suite, count: int | None, seed: int) -> "Simulation":
        """The replicates that a benchmark with this seed scores."""
        total, longest = suite.count(count), 0
        replicates: list[Replicate] = []
        while len(replicates) < total:
            replicates.append(draw_replicate(suite, len(replicates), seed))
            samples = replicates[-1].samples
            if count is None and len(samples) > 1:
                break  # one replicate is already a cohort
            longest = max(longest, sum(len(sample.values) for sample in samples))
            if longest * total > MAX_VALUES:
                raise CnsegError(
                    f"{total:,} replicates of {longest:,} values are more than the "
                    f"{MAX_VALUES:,} values that one table may have"
                )
        return cls(replicates)

    @cached_property
    def cohort(self) -> Cohort:
        """The samples, ready for `cnseg.segment`."""
        samples = [sample for replicate in self.replicates for sample in replicate.samples]
        if len({sample.name for sample in samples}) < len(samples):
            samples = [
                replace(sample, name=f"r{index}-{sample.name}")
                for index, replicate in enumerate(self.replicates)
                for sample in replicate.samples
            ]
        return Cohort(samples)

    @cached_property
    def profiles(self) -> "pd.DataFrame":
        """The table of `profiles.tsv`."""
        return _frame(self._wide([sample.values for sample in self.cohort]))

    @cached_property
    def truth(self) -> "pd.DataFrame":
        """The table of `truth.tsv`."""
        return _frame(self._wide(self._truths))

    @cached_property
    def phenotypes(self) -> "pd.DataFrame":
        """What is known of each sample of a cohort study, such as its class."""
        return _frame(self._phenotypes())

    @property
    def _truths(self) -> list[Floats]:
        return [truth for replicate in self.replicates for truth in replicate.truths]

    def _phenotypes(self) -> Columns:
        first = self.replicates[0]
        size = len(first.samples)
        keys = [key for key, extra in first.extras.items() if size > 1 and len(extra) == size]
        known = {key: np.concatenate([r.extras[key] for r in self.replicates]) for key in keys}
        return {"sample": self.cohort.names, **known}

    def _wide(self, values: Sequence[Floats]) -> Columns:
        """A row for every position of any sample, and NaN where a sample has no probe."""
        grid = Grid.covering(sample.probes for sample in self.cohort)
        size = len(grid.probes)
        table = {
            "chromosome": grid.probes.chromosome_names(np.arange(size)),
            "position": grid.probes.start,
        }
        for sample, column in zip(self.cohort, values, strict=True):
            table[sample.name] = column
            if len(column) < size:
                table[sample.name] = np.full(size, np.nan)
                table[sample.name][grid.columns(sample.probes)] = column
        return table

    def save(self, folder: Path, config: Mapping[str, Any], inputs: Sequence[Path]) -> None:
        with result_folder(folder, config, inputs) as staging:
            self._write(staging)

    def _write(self, folder: Path) -> None:
        tables = {"profiles": [sample.values for sample in self.cohort], "truth": self._truths}
        for name, values in tables.items():
            table = self._wide(values)
            step = 1 + _CELLS_AT_ONCE // len(table)
            with open_text(folder / f"{name}.tsv") as stream:
                writer = TableWriter(stream)
                for at in range(0, len(table["position"]), step):
                    writer.write({key: column[at : at + step] for key, column in table.items()})
        if len(phenotypes := self._phenotypes()) > 1:
            write_table(folder / "phenotypes.tsv", phenotypes)

    def __repr__(self) -> str:
        return f"<Simulation: {len(self.cohort)} samples>"


def _frame(columns: Columns) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(columns)
