"""Real profiles, with regions in which people have counted the breakpoints."""

from functools import cached_property
from typing import ClassVar

import numpy as np

from cnseg.files.inputs import read
from cnseg.model.chromosomes import bare_name
from cnseg.plugin import Columns, Replicate, Suite, UserPath, read_table
from cnseg.tables.text import CHROMOSOME, END, SAMPLE, START

CITATION = "Hocking TD et al. (2013). BMC Bioinformatics 14:164."


class LabelsSuite(Suite):
    """Your own profiles and labelled regions. Each profile that has a label is one replicate."""

    name: ClassVar[str] = "labels"
    citation: ClassVar[str] = CITATION
    evaluators: ClassVar[tuple[str, ...]] = ("labels", "time")
    headline: ClassVar[str] = "wrong_labels"

    profiles: UserPath
    """Log ratios, in any format that `cnseg segment` reads."""
    labels: UserPath
    """A table: `sample`, `chromosome`, `start`, `end`, and the `least` and `most` breakpoints."""

    @cached_property
    def _replicates(self) -> list[Replicate]:
        roles = {"sample": SAMPLE, "chromosome": CHROMOSOME, "start": START, "end": END}
        table = read_table(self.labels, roles | {"least": ("min",), "most": ("max",)})
        columns: Columns = {role: table.integers(role) for role in ("start", "end", "least")}
        columns["most"] = np.nan_to_num(table.numbers("most"), nan=np.inf, posinf=np.inf)
        columns["chromosome"] = np.array(list(map(bare_name, table.text("chromosome"))))
        reversed_ = (columns["end"] < columns["start"]) | (columns["most"] < columns["least"])
        if reversed_.any():
            raise table.error(
                int(reversed_.argmax()),
                "`end` must not lie before `start`, nor `most` below `least`",
            )
        samples, rows = (
            {sample.name: sample for sample in read(self.profiles)},
            dict[str, list[int]](),
        )
        known = {name: set(map(bare_name, s.probes.chromosomes)) for name, s in samples.items()}
        for row, name in enumerate(table.text("sample")):
            if columns["chromosome"][row] not in known.get(name, ()):
                raise table.error(row, f"{self.profiles} has no such sample and chromosome")
            rows.setdefault(name, []).append(row)
        # No probe's true level is known, but all are to be segmented.
        return [
            Replicate(
                [sample],
                [np.zeros(len(sample.values))],
                extras={k: c[rows[name]] for k, c in columns.items()},
            )
            for name, sample in samples.items()
            if name in rows
        ]

    def count(self, asked: int | None) -> int:
        return min(asked or len(self._replicates), len(self._replicates))

    def simulate(self, index: int, rng: np.random.Generator) -> Replicate:
        return self._replicates[index]
