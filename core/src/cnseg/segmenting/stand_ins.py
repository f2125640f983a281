"""The points that stand in for the probes of segments that were imported without them."""

from dataclasses import replace

import numpy as np

from cnseg.files.outside_tables import SegmentTable
from cnseg.model.arrays import Indices
from cnseg.model.chromosomes import bare_name, in_genome_order, plain_name
from cnseg.model.probe_grid import ProbeKeys
from cnseg.model.samples import Probes, Profile
from cnseg.model.segments import Fit

STAND_INS = 5000
"""A chromosome of the longest kind gets between a tenth of this and this many."""


def stand_ins(table: SegmentTable, rows: Indices) -> tuple[Probes, Indices]:
    """Points at each segment's ends, and on a grid that all samples share; and their rows."""
    spelling = dict[str, str]()
    names = (plain_name(table.chromosome[row]) for row in rows.tolist())
    chromosomes = [spelling.setdefault(bare_name(own), own) for own in names]
    rank = {own: i for i, own in enumerate(in_genome_order(spelling.values()))}
    codes = np.array([rank[own] for own in chromosomes])
    order = np.lexsort((table.end[rows], table.start[rows], codes))
    rows, codes = rows[order], codes[order]
    start, end = table.start[rows], table.end[rows]
    # Half-open tables, and probes that repeat, let neighbours share one position.
    follows = codes[1:] == codes[:-1]
    for i in np.flatnonzero(follows & (start[1:] < end[:-1])).tolist():
        raise table.table.error(int(rows[i + 1]), "this segment overlaps another")
    for i in np.flatnonzero(follows & (start[1:] <= end[:-1])).tolist():
        start[i + 1] = end[i] + 1
        end[i + 1] = max(end[i + 1], start[i + 1])

    spacing = 10 ** max(int(np.ceil(np.log10(max(table.end.max(), 1) / STAND_INS))), 0)
    first = start // spacing + 1
    inner = np.maximum((end - 1) // spacing - first + 1, 0)
    counts = 1 + inner + (end > start)
    owner, firsts = np.arange(len(rows)).repeat(counts), counts.cumsum() - counts
    places = spacing * (first[owner] + np.arange(len(owner)) - firsts[owner] - 1)
    places[firsts + counts - 1], places[firsts] = end, start
    offsets = np.append(0, np.bincount(codes, counts).cumsum()).astype(np.int64)
    return Probes(tuple(rank), offsets, places, places), rows[owner]


def segment_ends(fit: Fit) -> Probes:
    """The only points at which it is known to have had probes."""
    ends, bounds = np.zeros(len(fit.profile), dtype=bool), fit.segments.bounds
    ends[bounds[:-1]] = ends[bounds[1:] - 1] = True
    return fit.profile.probes.select(ends)


def on_points(fit: Fit, points: Probes) -> Fit:
    """The same segments, on all the points that they cover. Their own ends must be among them."""
    key_of, segments = ProbeKeys(), fit.segments
    places, own = key_of(points), key_of(fit.profile.probes)
    first = places.searchsorted(own[segments.bounds[:-1]])
    stop = places.searchsorted(own[segments.bounds[1:] - 1], side="right")
    changes = np.bincount(first, minlength=len(places) + 1)
    changes -= np.bincount(stop, minlength=len(places) + 1)
    segments = replace(segments, bounds=np.append(0, (stop - first).cumsum()))
    profile = Profile(points.select(changes.cumsum()[:-1] > 0), segments.per_probe(segments.means))
    return replace(fit, profile=profile, segments=segments)
