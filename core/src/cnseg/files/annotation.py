"""The genes and bands that go with a result. Its folder keeps a copy of each."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from cnseg.files.band_names import BandNames
from cnseg.files.gene_files import genes_of_track, names_in, read_genes
from cnseg.files.regions import Regions
from cnseg.model.arrays import Columns
from cnseg.model.samples import GENE, Probes
from cnseg.model.segment_table import segment_columns
from cnseg.model.segments import Fit
from cnseg.tables.writing import write_table

KEPT = {"genes": "annotation-genes.tsv", "cytobands": "annotation-bands.tsv"}
"""By the option that names the original."""


@dataclass(frozen=True, eq=False)
class Annotation:
    genes: Regions | None = None
    bands: BandNames | None = None

    @classmethod
    def read(cls, genes: Path | None, cytobands: Path | None) -> "Annotation":
        return cls(
            read_genes(genes) if genes else None, BandNames(cytobands) if cytobands else None
        )

    def or_else(self, other: "Annotation") -> "Annotation":
        return Annotation(self.genes or other.genes, self.bands or other.bands)

    def with_genes_of(self, fit: Fit) -> "Annotation":
        """Where no file gave any, those that the sample's own bins name."""
        return self if self.genes else replace(self, genes=genes_of_track(fit.profile))

    def save(self, folder: Path) -> None:
        if genes := self.genes:
            places = {"chromosome": genes.chromosome, "start": genes.start - 1, "end": genes.end}
            write_table(folder / KEPT["genes"], places | {"name": genes.name})
        if self.bands:
            write_table(folder / KEPT["cytobands"], self.bands.tables())

    def require_chromosomes_of(self, probes: Probes) -> None:
        ones = np.ones(len(probes.chromosomes), np.int64)
        names = {"chromosome": probes.chromosomes, "standard": probes.standard_names}
        self.describe({**names, "start": ones, "end": ones})

    def describe(self, intervals: Columns, partial: bool = False) -> Columns:
        """The columns `bands` and `genes`, as far as they are known. Intervals must not overlap.

        Unless they are `partial`, it is an error that a file has none of their chromosomes.
        """
        found: dict[str, list[str]] = {}
        nothing = [""] * len(intervals["start"])
        if self.bands:
            apart = partial and self.bands.bands.keys().isdisjoint(intervals["standard"])
            found["bands"] = nothing if apart else self.bands.of(intervals)
        if self.genes and partial and not self.genes.meets(intervals):
            found["genes"] = nothing
        elif self.genes:
            within = self.genes.names_within(intervals, whole=not partial)
            found["genes"] = [",".join(dict.fromkeys(names)) for names in within]
        return {key: np.array(column, dtype=object) for key, column in found.items()}

    def added_to(self, fit: Fit) -> Fit:
        """With every segment's bands, and the genes of its focal gains and losses."""
        track = fit.profile.tracks.get(GENE)
        if not (self.genes or self.bands or track is not None):
            return fit
        table, segments, probes = segment_columns(fit), fit.segments, fit.profile.probes
        blocks = probes.chromosome_of(segments.bounds[:-1])
        table["standard"] = np.array(probes.standard_names, dtype=object)[blocks]
        added, focal = self.describe(table), table["extent"] == "focal"
        if self.genes:
            added["genes"][~focal] = ""
        elif track is not None and track.dtype == object:
            added["genes"] = np.full(len(segments), "", dtype=object)
            for i in np.flatnonzero(focal):
                cells = dict.fromkeys(track[slice(*segments.bounds[i : i + 2])])
                names = dict.fromkeys(name for cell in cells for name in names_in(cell))
                added["genes"][i] = ",".join(names)
        return replace(fit, segments=replace(segments, columns={**segments.columns, **added}))
