"""Segmenters that run a program, in any language."""

import json
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import ClassVar, Literal

import numpy as np

from cnseg.model.arrays import Columns, Indices
from cnseg.model.errors import InvalidResultError
from cnseg.model.samples import Profile
from cnseg.model.settings import spell
from cnseg.plugin import processes
from cnseg.plugin.segmentation import Context, Segmenter
from cnseg.plugin.validation import Segmentation

INPUT, OUTPUT, PARAMETERS = "probes.tsv", "breakpoints.txt", "parameters.json"


class ProgramSegmenter(Segmenter):
    """Writes a profile into a scratch folder, and reads the rows that a program names in it."""

    command: ClassVar[Sequence[str | Path]]
    """With `{input}` in it, it runs for each sample. Otherwise it starts once and gets folders."""
    reports: ClassVar[Literal["last", "first"]] = "last"
    """Which probe of each segment the program names."""
    counts_from: ClassVar[Literal[0, 1]] = 1
    """Its number for the first probe."""
    version_command: ClassVar[Sequence[str | Path]] = ()
    """Prints the program's version on its first line."""
    installation: ClassVar[str] = ""
    """How to get the program, for a user who lacks it."""

    @classmethod
    def why_unavailable(cls) -> str | None:
        if shutil.which(cls.command[0]):
            return None
        return f"the program {Path(cls.command[0]).name} was not found. {cls.installation}".strip()

    @classmethod
    def tool_versions(cls) -> Mapping[str, str]:
        if not cls.version_command:
            return {Path(cls.command[0]).name: processes.checksum_of(cls.command[0])}
        printed = processes.output_of(*cls.version_command)
        return {Path(cls.command[0]).name: printed.strip().partition("\n")[0]}

    def segment(self, profile: Profile, context: Context) -> Segmentation | Indices:
        seed = context.stream(profile.values) % 2**31
        with processes.scratch_folder() as folder:
            self.write_input(folder, profile, seed)
            if any("{input}" in str(word) for word in self.command):
                processes.run_once(self._filled_in(folder, seed), folder)
            else:
                processes.ask(self.serving_command(), folder)
            cuts = _rows_in(folder / OUTPUT) - self.counts_from + (self.reports == "last")
            return self.read_output(folder, profile, np.setdiff1d(cuts, profile.offsets))

    def read_output(
        self, folder: Path, profile: Profile, breakpoints: Indices
    ) -> Segmentation | Indices:
        """Override it to add what else the program has left in the folder."""
        return breakpoints

    def serving_command(self) -> tuple[str, ...]:
        return tuple(map(str, self.command))

    def write_input(self, folder: Path, profile: Profile, seed: int) -> None:
        import pyarrow as pa
        from pyarrow import csv

        columns = self.columns_of(profile)
        with (folder / INPUT).open("wb") as file:
            file.write("\t".join(columns).encode() + b"\n")
            csv.write_csv(
                pa.table(columns), file, csv.WriteOptions(include_header=False, delimiter="\t")
            )
        parameters = {"seed": seed, **self.model_dump(mode="json")}
        (folder / PARAMETERS).write_text(json.dumps(parameters), encoding="ascii")

    def columns_of(self, profile: Profile) -> Columns:
        """A chromosome is a number from 1, and each arm has its own."""
        wanted = (*self.needs_tracks, *self.uses_tracks)
        return {
            "chromosome": 1 + np.arange(len(profile.offsets) - 1).repeat(np.diff(profile.offsets)),
            "position": profile.probes.start,
            "value": profile.values,
            "weight": profile.kernel_weights,
            **{name: track for name, track in profile.tracks.items() if name in wanted},
        }

    def _filled_in(self, folder: Path, seed: int) -> list[str]:
        """No shell sees these words, so a parameter's text stays one argument."""
        known = {"seed": str(seed), **{key: spell(value) for key, value in self}}
        known |= {"input": str(folder / INPUT), "output": str(folder / OUTPUT)}
        return [processes.fill(str(word), known) for word in self.command]


def _rows_in(path: Path) -> Indices:
    if not path.is_file():
        raise InvalidResultError("its program wrote no file of breakpoints")
    try:
        rows = np.array(path.read_bytes().split(), dtype=np.float64)  # R writes 100000 as 1e+05
    except ValueError:
        rows = np.array([np.nan])
    if not (np.isfinite(rows) & (rows == rows.round())).all():
        raise InvalidResultError("its program must write whole numbers, and nothing else")
    return rows.astype(np.int64)
