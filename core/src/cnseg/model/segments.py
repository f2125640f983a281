"""What the pipeline makes of a profile: segments, their baseline and their calls."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cnseg.model.arrays import Calls, Columns, Floats, Indices, Mask, segment_means
from cnseg.model.columns import Declared
from cnseg.model.samples import Profile

MARKERS = "markers"
"""In a result that was imported without its probes, the column of how many each segment had."""


class Call(IntEnum):
    DELETION = -2
    LOSS = -1
    NEUTRAL = 0
    GAIN = 1
    AMPLIFICATION = 2


_CALL_NAMES = np.array([call.name.lower() for call in Call], dtype=object)


def call_names(calls: Calls) -> NDArray[Any]:
    return _CALL_NAMES[calls - Call.DELETION.value]


@dataclass(frozen=True, eq=False)
class Segments:
    """A checked segmentation of a whole profile. No segment crosses a chromosome's end."""

    bounds: Indices
    """Segment `i` is the probes `bounds[i]:bounds[i + 1]`."""
    means: Floats
    """The mean of each segment's probes, weighted where they have weights."""
    levels: Floats
    """Each segment's fitted or merged level; its mean where the method fits none."""
    smoothed: Floats | None = None
    """A value for each probe, from methods that give one."""
    evidence: Mapping[str, Floats] = field(default_factory=dict)
    """On the breakpoint that opens each segment, NaN at a chromosome's start: any of `p_value`,
    `probability`, and `earliest` and `latest` (the probes between which it lies)."""
    columns: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    """What the segmenter and the estimators add, with an entry for each segment."""

    def __len__(self) -> int:
        return len(self.means)

    @property
    def sizes(self) -> Indices:
        return self.bounds[1:] - self.bounds[:-1]

    def per_probe(self, per_segment: NDArray[Any]) -> NDArray[Any]:
        return per_segment.repeat(self.sizes)

    def opens_chromosome(self, profile: Profile) -> Mask:
        first = np.zeros(len(self), dtype=bool)
        first[self.bounds.searchsorted(profile.offsets[:-1])] = True
        return first

    def breakpoints(self, profile: Profile) -> Indices:
        """The first probe of each segment that does not open a chromosome."""
        return self.bounds[:-1][~self.opens_chromosome(profile)]

    def residuals(self, profile: Profile) -> Floats:
        fitted = self.per_probe(self.levels)
        return np.subtract(profile.values, fitted, out=fitted)

    def containing(self, probes: Indices) -> Indices:
        """For each probe index, the index of its segment."""
        return self.bounds.searchsorted(probes, side="right") - 1

    def recut(self, profile: Profile, bounds: Indices, levels: Floats | None = None) -> "Segments":
        """Other bounds on the same profile. Breakpoints that stay keep their evidence."""
        means = segment_means(profile.values, profile.weights, bounds)
        source = self.containing(bounds[:-1])
        stays = self.bounds[source] == bounds[:-1]
        evidence = {key: np.where(stays, old[source], np.nan) for key, old in self.evidence.items()}
        columns = {key: old[source] for key, old in self.columns.items()}
        levels = means if levels is None else levels
        return Segments(bounds, means, levels, self.smoothed, evidence, columns)

    def set_apart(self, opens: Mask) -> Mask:
        """Marks in `opens` each segment that differs in some column from the one before it."""
        for column in self.columns.values():
            known = column == column
            opens[1:] |= (column[1:] != column[:-1]) & (known[1:] | known[:-1])
        return opens

    def merged(self, profile: Profile, levels: Floats) -> "Segments":
        """With new levels, and neighbours that now differ in nothing as a single segment."""
        keep = self.set_apart(self.opens_chromosome(profile))
        keep[1:] |= levels[1:] != levels[:-1]
        if keep.all():
            return replace(self, levels=levels)
        return self.recut(profile, np.append(self.bounds[:-1][keep], len(profile)), levels[keep])


@dataclass(frozen=True, eq=False)
class Baseline:
    """What no change looks like in one sample."""

    level: float
    """The level of unaltered autosomes."""
    neutral: Floats
    """For each segment, its level if unaltered: `level`, plus on X and Y what sex explains."""
    stated: Floats
    """For each segment, the part of `neutral` that follows from the user's settings alone."""
    sex: str = "unknown"

    def carried(self, before: Segments, after: Segments) -> "Baseline":
        """The baseline of one set of segments, for another on the same profile."""
        if after.bounds is before.bounds:
            return self
        source = before.containing(after.bounds[:-1])
        return Baseline(self.level, self.neutral[source], self.stated[source], self.sex)


@dataclass(frozen=True, eq=False)
class Fit:
    """One sample, through the whole pipeline."""

    name: str
    profile: Profile
    segments: Segments
    baseline: Baseline
    calls: Calls
    """A `Call` for each segment."""
    masked: int = 0
    """How many probes had no usable value."""
    facts: Mapping[str, Any] = field(default_factory=dict)
    """What the user stated about the sample, and what the estimators found."""
    declared: Declared = field(default_factory=dict)
    """What the methods say of the segments' columns and of the facts."""
    tables: Mapping[str, Columns] = field(default_factory=dict)
    """`fits` and `landscape`, where an estimator gave them."""

    @property
    def has_probes(self) -> bool:
        """If not, those of its profile are points that stand in for them."""
        return MARKERS not in self.segments.columns

    @property
    def copy_number(self) -> Floats | None:
        """Whole copies for each segment, where they are known."""
        return self.segments.columns.get("copy_number")

    @property
    def breakpoints(self) -> Indices:
        return self.segments.breakpoints(self.profile)

    @property
    def fitted(self) -> Floats:
        """Each probe's level."""
        return self.segments.per_probe(self.segments.levels)

    @property
    def smoothed(self) -> Floats:
        """Each probe's smoothed value, or its level where the method gives none."""
        return self.fitted if self.segments.smoothed is None else self.segments.smoothed

    @property
    def probe_calls(self) -> Calls:
        return self.segments.per_probe(self.calls)
