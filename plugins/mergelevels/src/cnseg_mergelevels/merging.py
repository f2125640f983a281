"""The merge at one threshold, and the search over thresholds.

Each threshold merges afresh, and mostly repeats the steps of the others. So a level keeps its
probes sorted, and every union, test and outcome is worked out once.
"""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from heapq import heapify, heappop, heappush
from itertools import pairwise

import numpy as np

from cnseg.plugin import Floats, Profile, Segments
from cnseg_mergelevels.ranks import ansari_p, merge_sorted, wilcoxon_p

TOO_FEW_TO_TEST = 3
STEPS_UP, STEPS_BACK = 10, 200
"""The range of thresholds is divided into about this many steps."""
LARGEST_EXPONENT = 1000


@dataclass(eq=False, slots=True)
class Level:
    value: float
    probes: Floats
    """Their log2 ratios, sorted."""
    segments: list[int]


@dataclass(eq=False, slots=True)
class Outcome:
    """What a merge leaves, and the range of limits under which it would leave the same."""

    levels: list[Level]
    widest_forced: float
    narrowest_refused: float


class Merging:
    """One profile's levels, merged at any threshold from `lowest` up."""

    def __init__(
        self, profile: Profile, segments: Segments, wilcoxon_alpha: float, lowest: float
    ) -> None:
        self.lowest = lowest
        self.segment_count = len(segments)
        self.residuals = np.sort(segments.residuals(profile))
        # Closest pairs go first, so these merges open the work at every threshold.
        unmerged = _distinct_levels(profile, segments)
        self.start = _merge(unmerged, _in_copies(lowest), union, None).levels
        self.union = cache(union)
        self.alike = cache(lambda low, high: _alike(low, high, wilcoxon_alpha))
        self.outcomes: list[Outcome] = []

    def at(self, threshold: float) -> Outcome:
        limit = _in_copies(threshold)
        for outcome in self.outcomes:
            if outcome.widest_forced <= limit < outcome.narrowest_refused:
                return outcome
        self.outcomes.append(_merge(self.start, limit, self.union, self.alike))
        return self.outcomes[-1]

    def highest_threshold(self, highest: float, ansari_alpha: float) -> float:
        """Climb until the residuals' spread changes, then step back until it does not."""

        @cache
        def changes_spread(*levels: Level) -> bool:
            residuals = np.concatenate([level.probes - level.value for level in levels])
            residuals.sort()
            return ansari_p(residuals, self.residuals) < ansari_alpha

        up, back = (float(f"{(highest - self.lowest) / n:.0e}") for n in (STEPS_UP, STEPS_BACK))
        threshold = self.lowest
        while threshold < highest and not changes_spread(*self.at(threshold).levels):
            threshold += max(up, math.ulp(threshold))
        if threshold >= highest:
            return highest  # untested, as in aCGH
        while threshold > self.lowest and changes_spread(*self.at(threshold).levels):
            threshold -= max(back, math.ulp(threshold))
        return max(threshold, self.lowest)

    def segment_levels(self, threshold: float) -> Floats:
        values = np.empty(self.segment_count)
        for level in self.at(threshold).levels:
            values[level.segments] = level.value
        return values


def union(low: Level, high: Level) -> Level:
    """One level at the median of both levels' probes."""
    probes = merge_sorted(low.probes, high.probes)
    n = len(probes)
    median = (probes.item((n - 1) // 2) + probes.item(n // 2)) / 2
    return Level(median, probes, low.segments + high.segments)


def _merge(
    start: Iterable[Level],
    limit: float,
    union: Callable[[Level, Level], Level],
    alike: Callable[[Level, Level], bool] | None,
) -> Outcome:
    """Merge the closest neighbours that are within `limit` or `alike`, until none are."""
    levels = {level.value: level for level in start}
    order = sorted(levels)
    pairs = [_pair(low, high) for low, high in pairwise(order)]
    heapify(pairs)
    widest_forced, narrowest_refused = 0.0, math.inf

    def offer(left: int) -> None:
        if 0 <= left < len(order) - 1:
            heappush(pairs, _pair(order[left], order[left + 1]))

    while pairs:
        distance, low, high = heappop(pairs)
        place = bisect_left(order, low)
        if order[place : place + 2] != [low, high]:
            continue
        if distance <= limit:
            widest_forced = max(widest_forced, distance)
        elif alike is None:
            break
        elif not alike(levels[low], levels[high]):
            narrowest_refused = min(narrowest_refused, distance)
            continue
        merged = union(levels.pop(low), levels.pop(high))
        del order[place : place + 2]
        # The median need not lie between the two, and may even fall on a third level.
        new_place = bisect_left(order, merged.value)
        if third := levels.get(merged.value):
            both = union(merged, third)
            merged = Level(merged.value, both.probes, both.segments)
        else:
            order.insert(new_place, merged.value)
        levels[merged.value] = merged
        for left in {new_place - 1, new_place, place - 1, place}:
            offer(left)
    return Outcome([levels[value] for value in order], widest_forced, narrowest_refused)


def _distinct_levels(profile: Profile, segments: Segments) -> Iterable[Level]:
    members: dict[float, list[int]] = {}
    for segment, value in enumerate(segments.levels.tolist()):
        members.setdefault(value, []).append(segment)
    bounds = segments.bounds.tolist()
    for value, group in members.items():
        probes = np.concatenate([profile.values[bounds[i] : bounds[i + 1]] for i in group])
        probes.sort()
        yield Level(value, probes, group)


def _alike(low: Level, high: Level, alpha: float) -> bool:
    testable = min(len(low.probes), len(high.probes)) > TOO_FEW_TO_TEST
    return testable and wilcoxon_p(low.probes, high.probes) > alpha


def _pair(low: float, high: float) -> tuple[float, float, float]:
    """Two levels behind their distance in copies."""
    return 2 * (2.0**high - 2.0**low) if high < LARGEST_EXPONENT else math.inf, low, high


def _in_copies(threshold: float) -> float:
    return 2 * 2.0**threshold - 2
