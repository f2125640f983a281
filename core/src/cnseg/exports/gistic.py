"""GISTIC2's two files. Its segments start and end on markers, which all samples share."""

import logging
from collections.abc import Iterator, Mapping
from itertools import pairwise

import numpy as np

from cnseg.exports.columns import HUMAN, human_columns, human_names
from cnseg.exports.files import Request, Row, write_lines
from cnseg.model.arrays import Columns, Indices
from cnseg.model.chromosomes import natural_order
from cnseg.results.segments import SEG_HEADER
from cnseg.results.tables import open_text

MAX_STRETCH = 10
"""A segment takes in up to this many markers, at each end, where its sample has no value."""

logger = logging.getLogger(__name__)


def write_gistic(request: Request) -> None:
    markers: dict[str, Indices] = {}
    spelling: dict[str, str] = {}
    samples = []
    for fit, columns in human_columns(request.fits, "GISTIC"):
        probes = fit.profile.probes
        for name, (a, b) in zip(human_names(probes), pairwise(probes.offsets), strict=True):
            if name in HUMAN:
                markers[name] = _with_positions(markers.get(name), probes.start[a:b])
        spelling = dict(zip(columns["standard"], columns["chromosome"], strict=True)) | spelling
        samples.append(columns)
    markers = {name: markers[name] for name in sorted(markers, key=natural_order)}

    output = request.options.output
    write_lines(request.stage(output), _segment_rows(samples, markers, spelling))
    with open_text(request.stage(output.with_name(f"{output.stem}.markers.txt"))) as stream:
        stream.write("marker\tchromosome\tposition\n")
        for name, positions in markers.items():
            own = spelling[name]
            stream.writelines(f"{own}_{at}\t{own}\t{at}\n" for at in positions.tolist())


def _with_positions(known: Indices | None, positions: Indices) -> Indices:
    if known is None:
        return positions.copy()  # a view would keep the whole sample in memory
    new = known.take(known.searchsorted(positions), mode="clip") != positions
    return np.sort(np.concatenate((known, positions[new]))) if new.any() else known


def _segment_rows(
    samples: list[Columns], markers: Mapping[str, Indices], spelling: Mapping[str, str]
) -> Iterator[Row]:
    yield list(SEG_HEADER.values())
    # Summed along a chromosome, these count the samples that cover each marker.
    entering = {name: np.zeros(len(positions) + 1, np.int64) for name, positions in markers.items()}
    for columns in samples:
        for name in dict.fromkeys(columns["standard"]):
            own, positions = columns["standard"] == name, markers[name]
            first, stop = _stretched(columns["start"][own], columns["last"][own], positions)
            entering[name][first] += 1
            entering[name][stop] -= 1
            spans = positions[first], positions[stop - 1], stop - first, columns["value"][own]
            for span in zip(*(column.tolist() for column in spans), strict=True):
                yield columns["sample"][0], spelling[name], *span
    if lost := sum(int((e[:-1].cumsum() < len(samples)).sum()) for e in entering.values()):
        logger.warning(
            "%d of %d markers lie outside some sample's segments; GISTIC will drop them from all",
            lost,
            sum(map(len, markers.values())),
        )


def _stretched(start: Indices, last: Indices, markers: Indices) -> tuple[Indices, Indices]:
    """Each segment's range of markers. One that lies between two segments joins the nearer."""
    cuts = markers.searchsorted((last[:-1] + start[1:]) // 2, side="right")
    first = np.maximum(np.append(0, cuts), markers.searchsorted(start) - MAX_STRETCH)
    stop = np.minimum(np.append(cuts, len(markers)), markers.searchsorted(last) + 1 + MAX_STRETCH)
    return first, stop
