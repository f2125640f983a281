"""Each gene's own mean, for panels in which a gene has too few bins to make a segment."""

from collections.abc import Iterable, Sequence
from typing import ClassVar

import numpy as np

from cnseg.files.exporters.coordinates import export_columns
from cnseg.files.exporters.rows import write_parts
from cnseg.files.exporters.sheets import genes_for, most_extreme
from cnseg.files.gene_files import names_in, read_genes
from cnseg.files.regions import Regions
from cnseg.model.samples import GENE
from cnseg.plugin import CnsegError, Columns, Exporter, Fit, Floats, Indices, Output, UserPath, mad

Z_95 = 1.96
FEWEST_GENES = 20
"""With so many, the bias that a gene's bins share is measured."""
_OWN = ("sample", "gene", "chromosome", "start", "end", "bins", "log2", "low", "high")
_OF_SEGMENT = {"segment_log2": "value", "call": "call"}
_OF_SEGMENT |= {key: key for key in ("copy_number", "major", "minor")}


class GeneMeansExporter(Exporter):
    """A row for each sample and gene, with the mean of the gene's own bins and its 95% interval."""

    name: ClassVar[str] = "gene-means"
    packs_as: ClassVar[Sequence[str]] = (".xlsx",)
    uses_tracks: ClassVar[Sequence[str]] = (GENE,)

    genes: UserPath | None = None
    """A BED, GTF or refFlat file; by default, the genes that the bins name."""

    def export(self, fits: Iterable[Fit], output: Output) -> None:
        genes = read_genes(self.genes) if self.genes else None
        write_parts(output.file(), (*_OWN, *_OF_SEGMENT), (_table(fit, genes) for fit in fits))


def _table(fit: Fit, given: Regions | None) -> Columns:
    if not fit.has_probes:
        raise CnsegError(f"'{fit.name}' was imported without its probes, so it has no gene means")
    genes, columns = genes_for(fit, given), export_columns(fit)
    gene, probe = _bins_of(genes, fit, by_name=given is None)
    shifts = fit.segments.per_probe(columns["log2"] - columns["value"])
    means, errors = _means(fit, gene, probe, shifts[probe], len(genes))
    table = {"sample": np.full(len(genes), fit.name, object), "gene": genes.name}
    table |= {"chromosome": genes.chromosome, "start": genes.start, "end": genes.end}
    table |= {"bins": np.bincount(gene, minlength=len(genes)), "log2": means}
    table |= {"low": means - Z_95 * errors, "high": means + Z_95 * errors}
    met, segment = most_extreme(genes, columns, fit.calls)
    for name, key in _OF_SEGMENT.items():
        table[name] = np.full(len(genes), None)
        if key in columns:
            table[name][met] = columns[key][segment]
    return {key: column[table["bins"] > 0] for key, column in table.items()}


def _bins_of(genes: Regions, fit: Fit, by_name: bool) -> tuple[Indices, Indices]:
    """Pairs of a gene and a probe. A panel's bins between targets lie in genes, but name none."""
    probes = fit.profile.probes
    blocks = probes.chromosome_of(np.arange(len(probes)))
    standard = np.array(probes.standard_names, dtype=object)[blocks]
    bins = {"standard": standard, "chromosome": standard}
    gene, probe, _ = genes.overlaps(bins | {"start": probes.start, "end": probes.end})
    if not by_name:
        return gene, probe
    pairs = zip(genes.name[gene], fit.profile.tracks[GENE][probe], strict=True)
    named = np.array([name in names_in(cell) for name, cell in pairs], dtype=bool)
    return gene[named], probe[named]


def _means(
    fit: Fit, gene: Indices, probe: Indices, shifts: Floats, count: int
) -> tuple[Floats, Floats]:
    """With their standard errors, which allow for how far genes stray from their segments."""
    profile, weights = fit.profile, fit.profile.kernel_weights[probe]
    masses = np.maximum(np.bincount(gene, weights, count), 1e-12)
    means = np.bincount(gene, weights * (profile.values[probe] - shifts), count) / masses
    strays = np.bincount(gene, weights * fit.segments.residuals(profile)[probe], count) / masses
    of_noise, measured = profile.weighted_noise**2 / masses, np.unique(gene)
    shared = 0.0
    if len(measured) >= FEWEST_GENES:
        shared = max(mad(strays[measured]) ** 2 - np.median(of_noise[measured]), 0)
    return means, np.sqrt(of_noise + shared)
