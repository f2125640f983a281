"""What the pipeline makes of a profile: segments, their baseline and their calls."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cnseg.model.arrays import Calls, Floats, Indices, Mask, segment_means
from cnseg.model.samples import Profile


class Call(IntEnum):
    DELETION = -2
    LOSS = -1
    NEUTRAL = 0
    GAIN = 1
    AMPLIFICATION = 2


def call_names(calls: Calls) -> NDArray[Any]:
    return np.array([call.name.lower() for call in Call], dtype=object)[calls - Call.DELETION]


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
        return Segments(bounds, means, means if levels is None else levels, self.smoothed, evidence)

    def merged(self, profile: Profile, levels: Floats) -> "Segments":
        """With new levels, and neighbours that now share one as a single segment."""
        keep = self.opens_chromosome(profile)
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
    copy_number: Floats | None = None
    """Whole copies for each segment, where purity and ploidy were given."""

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
