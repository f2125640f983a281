"""A cohort's segments on one genome axis: what the page and the plots both draw."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from cnseg.files.regions import widened
from cnseg.model.arrays import Columns, Indices
from cnseg.model.columns import stacked
from cnseg.model.segment_table import BREAKPOINT_COLUMNS, DESCRIPTIONS, segment_columns
from cnseg.model.segments import Call, Fit
from cnseg.pictures.genome_axis import GenomeAxis, Region, extents

_ALWAYS = ("start", "end", "probes", "log2", "level")
DETAILS = (
    "copy_number",
    "major",
    "minor",
    "cell_fraction",
    "baf",
    "loh",
    "roh",
    *BREAKPOINT_COLUMNS,
)
"""Columns of `segments.tsv` that only some results have."""


@dataclass(frozen=True, eq=False)
class Strip:
    """One sample without its probes, small enough to keep for a whole cohort."""

    name: str
    extents: list[Region]
    segments: Columns

    @classmethod
    def of(cls, fit: Fit) -> "Strip":
        table, probes = segment_columns(fit), fit.profile.probes
        columns = {key: table[key] for key in _ALWAYS}
        columns |= {key: table[key] for key in (*DETAILS, *DESCRIPTIONS) if key in table}
        columns |= {
            "chromosome": probes.chromosome_of(fit.segments.bounds[:-1]),
            "left": table["start"].copy(),
            "right": table["end"] + 1,
            "height": table["centred"],
            "neutral": fit.baseline.neutral,
            "call": fit.calls,
        }
        return cls(fit.name, extents(probes), columns)


@dataclass(frozen=True, eq=False)
class Frequencies:
    """How many samples have each call, in steps along the axis."""

    edges: Indices
    """Step `i` lies between `edges[i]` and `edges[i + 1]`."""
    counts: dict[Call, Indices]
    """Gains include amplifications, and losses deletions."""
    samples: Indices
    """For each step, how many samples have probes on its chromosome."""


@dataclass(frozen=True, eq=False)
class Overview:
    names: list[str]
    axis: GenomeAxis
    segments: Columns
    """Every sample's, in order. `sample` and `chromosome` are indices into `names` and the axis;
    `left` and `right` are on the axis; `start`, `end` and, as `height`, `centred` are as in
    `segments.tsv`."""

    @classmethod
    def of(cls, strips: Iterable[Strip]) -> "Overview":
        strips = list(strips)
        axis = GenomeAxis.covering(region for strip in strips for region in strip.extents)
        index = {name: i for i, name in enumerate(axis.names)}
        parts = []
        for row, strip in enumerate(strips):
            places = np.array([index[region.chromosome] for region in strip.extents])
            chromosome = places[strip.segments["chromosome"]]
            sample = np.full(len(chromosome), row)
            parts.append(strip.segments | {"chromosome": chromosome, "sample": sample})
        segments = stacked(parts)
        shifts = np.array(list(axis.shifts.values()))[segments["chromosome"]]
        segments["left"] += shifts
        segments["right"] += shifts
        return cls([strip.name for strip in strips], axis, segments)

    def order_in(self, window: tuple[int, int]) -> Indices:
        """The samples from the most gained there to the most lost, by their strongest segment."""
        table = self.segments
        meets = (table["right"] > window[0]) & (table["left"] < window[1])
        blocks = table["chromosome"] + len(self.axis.regions) * table["sample"]
        near = widened({"chromosome": blocks, "start": table["left"], "end": table["right"] - 1})
        between = ~np.isin(table["sample"], table["sample"][meets])
        meets |= between & (near["end"] >= window[0]) & (near["start"] < window[1])
        own = np.flatnonzero(meets)
        own = own[np.lexsort((np.abs(table["height"][own]), np.abs(table["call"][own])))]
        calls, keys = table["call"][own], np.full(len(self.names), -np.inf)
        keys[table["sample"][own]] = 1000.0 * calls + table["height"][own] * (calls != 0)
        return np.argsort(-keys, kind="stable")

    def painting_order(self) -> Indices:
        """Segments from the least to the most altered.

        A picture paints them all in this order, then the narrow ones again, widened to be seen.
        So only a stronger event in the same pixel can cover a focal one.
        """
        called = self.segments["call"] != Call.NEUTRAL
        return np.lexsort((np.abs(self.segments["height"]), called))

    def frequencies(self) -> Frequencies:
        left, right, calls = (self.segments[key] for key in ("left", "right", "call"))
        altered = calls != Call.NEUTRAL
        edges = np.unique(np.concatenate((self.axis.edges, left[altered], right[altered])))

        def count(call: Call) -> Indices:
            chosen = calls >= call if call > 0 else calls <= call
            opened = np.sort(left[chosen]).searchsorted(edges[:-1], side="right")
            return opened - np.sort(right[chosen]).searchsorted(edges[:-1], side="right")

        size = len(self.axis.names)
        pairs = np.unique(self.segments["sample"] * size + self.segments["chromosome"])
        measured = np.bincount(pairs % size, minlength=size)
        weakest_first = (Call.GAIN, Call.LOSS, Call.AMPLIFICATION, Call.DELETION)
        return Frequencies(
            edges,
            {call: count(call) for call in weakest_first},
            measured[self.axis.edges.searchsorted(edges[:-1], side="right") - 1],
        )
