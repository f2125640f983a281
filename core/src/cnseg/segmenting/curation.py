"""What a user's edit of a result's segments changes, and what it leaves out of date."""

from dataclasses import dataclass

import numpy as np

from cnseg.model.arrays import Columns, Floats, Indices, Mask
from cnseg.model.probe_grid import find_probes
from cnseg.model.samples import Profile
from cnseg.model.segments import Fit

_COPIES = ("copy_number", "major", "minor", "cell_fraction")
_SAVED_DIGITS = 1e-4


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

    def without_stale(self, cells: Columns) -> tuple[Columns, Mask]:
        """The cells with NaN for what an edit has outdated; and the rows to measure afresh.

        What the user typed always stands. New ends outdate the rest but for the call, a new call
        outdates the copies, and new copies outdate the call.
        """
        segments = self.before.segments
        low, high = segments.containing(self.first), segments.containing(self.last)
        moved = (segments.bounds[low] != self.first) | (segments.bounds[low + 1] != self.last + 1)
        earlier = {**segments.columns, "level": segments.levels, "call": np.sign(self.before.calls)}
        typed, nowhere = dict[str, Mask](), np.zeros(len(low), dtype=bool)
        for key, own in cells.items():
            old = earlier.get(key, np.full(len(segments), np.nan))
            new = np.sign(own) if key == "call" else own
            typed[key] = np.isfinite(new) & ~_same(new, old[low])
            for i in np.flatnonzero(high > low):
                typed[key][i] &= not _same(new[i], old[low[i] : high[i] + 1]).any()

        recounted = typed.get("copy_number", nowhere)
        recalled = typed["call"] & ~recounted
        stale = {key: moved | (recalled | recounted) & (key in _COPIES) for key in cells}
        stale["call"] = recounted
        fresh = {key: np.where(stale[key] & ~typed[key], np.nan, own) for key, own in cells.items()}
        return fresh, moved & ~recalled & ~recounted


def _same(new: Floats, old: Floats) -> Mask:
    return np.isclose(new, old, _SAVED_DIGITS, _SAVED_DIGITS)
