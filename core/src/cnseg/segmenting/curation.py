"""What a user's edit of a result's segments changes, and what it leaves out of date."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from cnseg.files.segment_files import SAVED_DIGITS
from cnseg.model.arrays import Columns, Floats, Indices, Mask
from cnseg.model.probe_grid import find_probes
from cnseg.model.samples import Profile
from cnseg.model.segments import Fit

_COPIES = ("copy_number", "major", "minor", "cell_fraction", "loh")


@dataclass(frozen=True, eq=False)
class Edits:
    before: Fit
    kept: Indices
    """The earlier probes that are still there."""
    first: Indices
    last: Indices
    """Each new segment's first and last probe, among the earlier ones."""

    @classmethod
    def of(cls, before: Fit, profile: Profile, bounds: Indices) -> "Edits":
        kept = find_probes(profile.probes, before.profile.probes)
        return cls(before, kept, kept[bounds[:-1]], kept[bounds[1:] - 1])

    def neutral(self) -> Floats:
        middles = self.before.segments.containing((self.first + self.last) // 2)
        return self.before.baseline.neutral[middles]

    def evidence(self) -> dict[str, Floats]:
        """Of the breakpoints that have not moved."""
        segments = self.before.segments
        source = segments.containing(self.first)
        stays = segments.bounds[source] == self.first
        found = {
            key: np.where(stays, own[source], np.nan) for key, own in segments.evidence.items()
        }
        for key in found.keys() & {"earliest", "latest"}:
            places = self.kept.searchsorted(np.nan_to_num(found[key])).clip(max=len(self.kept) - 1)
            found[key] = np.where(np.isnan(found[key]), np.nan, places)
        return found

    def without_stale(self, cells: Columns, log2: Floats, restated: bool) -> tuple[Columns, Mask]:
        """The cells with NaN for what an edit has outdated; and the rows to measure afresh.

        What the user typed always stands. New ends outdate the rest but for the call, a new call
        outdates the copies, new copies outdate the call, and `restated` facts outdate both.
        """
        segments, source = self.before.segments, self._sources(log2)
        bounds = segments.bounds
        moved = (bounds[source] != self.first) | (bounds[source + 1] != self.last + 1)
        earlier = {**segments.columns, "level": segments.levels, "call": self.before.calls}
        typed = defaultdict[str, Mask](lambda: np.zeros(len(source), dtype=bool))
        for key, own in cells.items():
            old = earlier[key][source] if key in earlier else np.full(len(own), np.nan)
            typed[key] = np.isfinite(own) & ~_same(own, old)

        turned = typed["call"] & (np.sign(cells["call"]) != np.sign(earlier["call"][source]))
        overruled = turned | typed["copy_number"]
        stale = {key: moved | (overruled | restated) & (key in _COPIES) for key in cells}
        stale["call"] = typed["copy_number"] | restated
        if "loh" in stale:
            stale["loh"] |= typed["major"] | typed["minor"]
        fresh = {key: np.where(stale[key] & ~typed[key], np.nan, own) for key, own in cells.items()}
        return fresh, (moved | restated) & ~overruled & ~typed["major"] & ~typed["minor"]

    def _sources(self, log2: Floats) -> Indices:
        """The earlier segment whose row each one was made from, which its log2 gives away."""
        segments, probes = self.before.segments, self.before.profile.probes
        source, names = (
            segments.containing(self.first),
            probes.chromosome_names(segments.bounds[:-1]),
        )
        for i in np.flatnonzero(~_same(log2, segments.means[source])):
            gaps = np.where(names == names[source[i]], np.abs(segments.means - log2[i]), np.inf)
            source[i] = gaps.argmin() if gaps.min() < SAVED_DIGITS else source[i]
        return source


def _same(new: Floats, old: Floats) -> Mask:
    return np.isclose(new, old, SAVED_DIGITS, SAVED_DIGITS)
