"""A suite's replicates as tables that `segment`, `score` and the suite `files` read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from cnseg.engine.specs import files_of
from cnseg.files.result_folder import result_folder
from cnseg.harness.replicates import count_replicates, draw_replicate
from cnseg.model.arrays import Columns, Floats
from cnseg.model.columns import gap_in
from cnseg.model.errors import CnsegError
from cnseg.model.probe_grid import ProbeGrid
from cnseg.model.quality import qc_columns
from cnseg.model.samples import Cohort, Probes, Sample
from cnseg.plugin.evaluation import Replicate, Suite
from cnseg.tables.writing import write_table

if TYPE_CHECKING:
    import pandas as pd

MAX_VALUES = 200_000_000


@dataclass(frozen=True, eq=False, repr=False)
class Simulation:
    replicates: Sequence[Replicate]

    @classmethod
    def draw(cls, suite: Suite, count: int | None, seed: int) -> "Simulation":
        """The replicates that a benchmark with this seed scores."""
        total, longest = count_replicates(suite, count), 0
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
        return _frame(_measured(self.cohort.samples))

    @cached_property
    def truth(self) -> "pd.DataFrame":
        """The table of `truth.tsv`."""
        return _frame(self._truth_table(self._truths))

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
        facts = qc_columns([own for replicate in self.replicates for own in replicate.facts])
        return {"sample": self.cohort.names, **known, **facts}

    def _truth_table(self, truths: Sequence[NDArray[Any]]) -> Columns:
        return _wide({s.name: (s.probes, t) for s, t in zip(self.cohort, truths, strict=True)})

    def save(self, path: Path, config: Mapping[str, Any], suite: Suite) -> None:
        with result_folder(path, config, ("profiles.tsv", "truth.tsv"), files_of(suite)) as folder:
            folder.record_code([suite])
            write_table(folder.staging / "profiles.tsv", _measured(self.cohort.samples))
            write_table(folder.staging / "truth.tsv", self._truth_table(self._truths))
            further = [own for replicate in self.replicates for own in replicate.columns]
            for name in further[0] if further else ():
                table = self._truth_table([own[name] for own in further])
                write_table(folder.staging / f"truth-{name}.tsv", table)
            if normals := self.replicates[0].normals:
                write_table(folder.staging / "normals.tsv", _measured(normals))
            if len(phenotypes := self._phenotypes()) > 1:
                write_table(folder.staging / "phenotypes.tsv", phenotypes)

    def __repr__(self) -> str:
        return f"<Simulation: {len(self.cohort)} samples>"


def _measured(samples: Sequence[Sample]) -> Columns:
    tracks = {f"{s.name}.{k}": (s.probes, track) for s in samples for k, track in s.tracks.items()}
    return _wide({sample.name: (sample.probes, sample.values) for sample in samples} | tracks)


def _wide(columns: Mapping[str, tuple[Probes, NDArray[Any]]]) -> Columns:
    """A row for every position of any column, and a gap where one has no probe."""
    grid = ProbeGrid.covering(probes for probes, _ in columns.values())
    size = len(grid.probes)
    table = {
        "chromosome": grid.probes.chromosome_names(np.arange(size)),
        "position": grid.probes.start,
    }
    for name, (probes, column) in columns.items():
        table[name] = column
        if len(column) < size:
            table[name] = np.full(size, gap_in(column), column.dtype)
            table[name][grid.columns(probes)] = column
    return table


def _frame(columns: Columns) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(columns)
