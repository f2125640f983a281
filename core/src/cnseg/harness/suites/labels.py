"""Real profiles, with regions in which people have counted the breakpoints."""

from functools import cached_property
from typing import ClassVar

import numpy as np

from cnseg.files.inputs import read
from cnseg.model.chromosomes import bare_name
from cnseg.model.samples import usable_probes
from cnseg.plugin import Columns, Floats, Replicate, Sample, Suite, UserPath, read_table
from cnseg.tables.text import CHROMOSOME, END, SAMPLE, START

CITATION = "Hocking TD et al. (2013). BMC Bioinformatics 14:164."


class LabelsSuite(Suite):
    """Your own profiles and labelled regions. Each profile that has a label is one replicate."""

    name: ClassVar[str] = "labels"
    citation: ClassVar[str] = CITATION
    evaluators: ClassVar[tuple[str, ...]] = ("labels", "time")
    knows_truth: ClassVar[bool] = False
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
        labelled = (
            (s, {k: c[rows[n]] for k, c in columns.items()})
            for n, s in samples.items()
            if n in rows
        )
        return [Replicate([s], [_meeting(own, s)], extras=own) for s, own in labelled]

    def count(self, asked: int | None) -> int:
        return min(asked or len(self._replicates), len(self._replicates))

    def simulate(self, index: int, rng: np.random.Generator) -> Replicate:
        return self._replicates[index]


def _meeting(labels: Columns, sample: Sample) -> Floats:
    """No probe's true level is known. This stand-in has the fewest changes that each label asks."""
    probes, usable = sample.probes, np.flatnonzero(usable_probes(sample.values, sample.weights))
    names = np.array(list(map(bare_name, probes.chromosomes)))[probes.chromosome_of(usable)]
    places = (probes.start[usable[:-1]] + probes.start[usable[1:]]) / 2
    changes = np.zeros(len(probes))
    for name in set(labels["chromosome"]):
        gaps = np.flatnonzero((names[:-1] == name) & (names[1:] == name))
        for row in np.flatnonzero(labels["chromosome"] == name):
            inside = gaps[
                (labels["start"][row] <= places[gaps]) & (places[gaps] <= labels["end"][row])
            ]
            spare = max(len(inside) - labels["least"][row], 0)
            changes[usable[inside[spare // 2 :][: labels["least"][row]] + 1]] = 1
    return changes.cumsum() % 2
