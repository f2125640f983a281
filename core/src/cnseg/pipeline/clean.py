"""Cleaning, done once for every method: order, repeated positions and missing values."""

import numpy as np

from cnseg.contracts.reading import ProbeTable
from cnseg.errors import CnsegError
from cnseg.model.arrays import Floats, Indices, read_only
from cnseg.model.chromosomes import bare_name, natural_order
from cnseg.model.samples import Probes, Profile, Sample


def tidy(table: ProbeTable) -> list[Sample]:
    """The table's samples in genome order, with rows at one position averaged into one probe."""
    names, chromosome = _in_natural_order(table)
    start = table.start
    rows: Indices | slice = slice(None)
    same_chromosome = chromosome[1:] == chromosome[:-1]
    if not np.where(
        same_chromosome, start[1:] >= start[:-1], chromosome[1:] > chromosome[:-1]
    ).all():
        rows = np.lexsort((start, chromosome))
        chromosome, start = chromosome[rows], start[rows]
        same_chromosome = chromosome[1:] == chromosome[:-1]
    end = table.end[rows]
    repeats = same_chromosome & (start[1:] == start[:-1])
    firsts = np.flatnonzero(np.append(True, ~repeats)) if repeats.any() else None
    if firsts is not None:
        chromosome, start, end = chromosome[firsts], start[firsts], np.maximum.reduceat(end, firsts)

    offsets = chromosome.searchsorted(np.arange(len(names) + 1, dtype=chromosome.dtype))
    probes = Probes(
        tuple(names[i] for i in np.flatnonzero(np.diff(offsets))),
        np.unique(offsets),
        start,
        end,
        None if table.gc is None else _averaged(table.gc[rows], None, firsts)[0],
    )
    weights = {name: column[rows] for name, column in (table.weights or {}).items()}
    return [
        Sample(name, probes, *_averaged(values[rows], weights.get(name), firsts))
        for name, values in table.values.items()
    ]


def _in_natural_order(table: ProbeTable) -> tuple[list[str], Indices]:
    """The chromosomes, one spelling of each, and each row's index into them."""
    spelling = {bare_name(name): name for name in sorted(table.chromosomes)}
    names = sorted(spelling.values(), key=natural_order)
    rank = {bare_name(name): i for i, name in enumerate(names)}
    ranks = np.array([rank[bare_name(name)] for name in table.chromosomes], dtype=np.int32)
    return names, ranks[table.chromosome].astype(np.int32, copy=False)  # type: ignore[arg-type]


def _averaged(
    values: Floats, weights: Floats | None, firsts: Indices | None
) -> tuple[Floats, Floats | None]:
    """Values with NaN for all that are unusable, averaged over the runs that `firsts` open."""
    usable = np.isfinite(values)
    if weights is not None:
        usable &= np.isfinite(weights) & (weights > 0)
    if firsts is None:
        return values if usable.all() else np.where(usable, values, np.nan), weights
    counted = np.where(usable, 1.0 if weights is None else weights, 0.0)
    totals = np.add.reduceat(counted, firsts)
    with np.errstate(invalid="ignore"):
        means = np.add.reduceat(np.where(usable, values, 0.0) * counted, firsts) / totals
    return means, None if weights is None else totals


def to_profile(sample: Sample) -> Profile:
    """The sample without its masked probes."""
    probes, values, weights = sample.probes, sample.values, sample.weights
    usable = np.isfinite(values)
    if weights is not None:
        usable &= np.isfinite(weights) & (weights > 0)
    if not usable.any():
        raise CnsegError(f"sample '{sample.name}' has no usable value")
    if not usable.all():
        probes, values = probes.select(usable), values[usable]
        weights = None if weights is None else weights[usable]
    if weights is not None:
        weights = None if weights.min() == weights.max() else read_only(weights / weights.mean())
    return Profile(probes, read_only(values.astype(np.float64, copy=False)), weights)
