"""GISTIC2's two files. Its segments start and end on markers, which all samples share."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from typing import ClassVar

import numpy as np

from cnseg.files.exporters.coordinates import HUMAN, human_columns
from cnseg.files.exporters.rows import Row, write_lines
from cnseg.model.chromosomes import human_names, in_genome_order
from cnseg.model.segment_table import SEG_HEADER, with_a_negative
from cnseg.plugin import Columns, Exporter, Fit, Indices, Output
from cnseg.tables.writing import open_text

MAX_STRETCH = 10
"""A segment takes in up to this many markers, at each end, where its sample has no value."""

logger = logging.getLogger(__name__)


class GisticExporter(Exporter):
    """GISTIC2's segments, and its markers in a file beside them."""

    name: ClassVar[str] = "gistic"

    def export(self, fits: Iterable[Fit], output: Output) -> None:
        markers: dict[str, Indices] = {}
        spelling: dict[str, str] = {}
        samples = []
        for fit, columns in human_columns(fits, "GISTIC"):
            probes = fit.profile.probes
            for name, (a, b) in zip(
                human_names(probes.standard_names), pairwise(probes.offsets), strict=True
            ):
                if name in HUMAN:
                    markers[name] = _with_positions(markers.get(name), probes.start[a:b])
            spelling = dict(zip(columns["standard"], columns["chromosome"], strict=True)) | spelling
            samples.append(columns)
        if all(columns["value"].min() >= 0 for columns in samples):
            samples = [columns | {"value": columns["centred"]} for columns in samples]
        markers = {name: markers[name] for name in in_genome_order(markers)}

        values = with_a_negative(np.concatenate([columns["value"] for columns in samples]))
        cuts = np.cumsum([len(columns["value"]) for columns in samples])[:-1]
        samples = [
            c | {"value": own} for c, own in zip(samples, np.split(values, cuts), strict=True)
        ]
        write_lines(output.file(), _segment_rows(samples, markers, spelling))
        with open_text(
            output.file(output.path.with_name(f"{output.path.stem}.markers.txt"))
        ) as stream:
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
