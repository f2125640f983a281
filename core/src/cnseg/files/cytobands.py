"""Cytoband files, as UCSC gives them: chromosome, 0-based start, end, band and stain."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cnseg.model.arrays import Indices
from cnseg.model.chromosomes import bare_name
from cnseg.model.errors import CnsegError
from cnseg.tables.text import CHROMOSOME, END, START, read_table


@dataclass(frozen=True, eq=False)
class Bands:
    """One chromosome's bands, in order."""

    names: tuple[str, ...]
    """Such as p36.33, without the chromosome."""
    start: Indices
    end: Indices
    """1-based and inclusive, like `start`."""
    stains: tuple[str, ...]
    """Such as gneg, gpos75 or acen; empty where the file has none."""

    @property
    def arms(self) -> dict[str, tuple[int, int]]:
        """The first and last position of `p` and of `q`, for those that it has."""
        found = {arm: [i for i, name in enumerate(self.names) if name[0] == arm] for arm in "pq"}
        return {
            arm: (int(self.start[bands[0]]), int(self.end[bands[-1]]))
            for arm, bands in found.items()
            if bands
        }


def read_cytobands(path: Path) -> dict[str, Bands]:
    """By bare chromosome name (1, 2, ..., X, Y), as in `Probes.standard_names`."""
    table = read_table(
        path,
        {"chromosome": CHROMOSOME, "start": START, "end": END, "band": ("name", "cytoband")},
        {"stain": ("giestain",)},
        headerless=("chromosome", "start", "end", "band", "stain"),
    )
    start, end, names = table.integers("start") + 1, table.integers("end"), table.text("band")
    for row in np.flatnonzero(end < start):
        raise table.error(int(row), "the band ends before it starts")
    chromosomes = list(map(bare_name, table.text("chromosome")))
    rows: dict[str, list[int]] = {}
    for row in start.argsort(kind="stable").tolist():
        if names[row]:  # unplaced contigs have no bands
            rows.setdefault(chromosomes[row], []).append(row)
    stains = table.text("stain") if "stain" in table else [""] * len(table)
    bands = {
        chromosome: Bands(
            tuple(_band(names[row], chromosome) for row in own),
            start[own],
            end[own],
            tuple(stains[row].lower() for row in own),
        )
        for chromosome, own in rows.items()
    }
    if not bands:
        raise CnsegError(f"{path}: no row names a band")
    return bands


def read_arm_ends(path: Path) -> dict[str, tuple[int, int]]:
    """Where each long arm begins and ends."""
    arms = {name: bands.arms for name, bands in read_cytobands(path).items()}
    return {name: found["q"] for name, found in arms.items() if "q" in found}


def _band(name: str, chromosome: str) -> str:
    """`p36.33`, also from `1p36.33` and `P36.33`. A mouse's `qA1` keeps its capital."""
    short = name[len(chromosome) :] if name.upper().startswith(chromosome) else name
    return short[0].lower() + short[1:] if short[:1].lower() in ("p", "q") else name
