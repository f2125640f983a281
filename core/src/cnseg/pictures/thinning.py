"""Which probes a picture shows when it cannot show all, and the range of values that it needs."""

import numpy as np

from cnseg.model.arrays import Floats, Indices, Mask
from cnseg.model.segments import Call, Fit

FOCAL_PROBES = 50
"""A segment keeps this many probes, or all that it has, however small its share."""
RUN_LENGTHS = (1, 4, 16)
STANDS_OUT = 4.5
"""Standard errors from its segment's level at which a run may be an event that was missed."""

_OFF_SCALE = 0.0004
_NOISE_MARGIN = 3.5
_LEAST_REACH = 1.0
_FURTHEST_DOWN, _FURTHEST_UP, _BEYOND = 4.0, 6.0, 0.5


def shown_probes(fit: Fit, budget: int, first: int = 0, stop: int | None = None) -> Indices:
    """Increasing indices of about `budget` of the probes `first:stop`, and one of every segment.

    Most are evenly spaced, so the cloud keeps its true spread. The rest keep focal events in
    sight: the probes of short segments, and runs that stand out from their segment.
    """
    stop = len(fit.profile) if stop is None else stop
    if not fit.has_probes:
        return np.arange(0)
    if stop - first <= budget:
        return np.arange(first, stop)
    keep, noise = np.zeros(stop - first, dtype=bool), fit.profile.noise
    residuals = fit.segments.residuals(fit.profile)[first:stop]
    residuals /= noise
    for length in RUN_LENGTHS:
        keep[_outstanding_runs(residuals, length, budget // 4 // len(RUN_LENGTHS))] = True

    bounds = np.unique(fit.segments.bounds.clip(first, stop)) - first
    sizes = np.diff(bounds)
    floors = np.minimum(sizes, _floor(sizes, budget // 2))
    spare = max(budget - int(keep.sum()) - int(floors.sum()), 0)
    counts = floors + (sizes - floors) * spare // max(len(keep) - int(floors.sum()), 1)
    keep[_evenly_spaced(bounds, counts)] = True
    return np.flatnonzero(keep) + first


def value_range(fit: Fit, probes: Indices | None = None) -> tuple[float, float]:
    """Room for every level and nearly every probe, short of letting extremes flatten the rest.

    A region, whose `probes` are given, has room for all of its levels.
    """
    values, levels = fit.profile.values, fit.segments.levels
    if probes is not None:
        values, levels = values[probes], levels[fit.segments.containing(probes)]
    elif (absent := _uncalled_y(fit)).any() and not absent.all():
        values, levels = values[fit.segments.per_probe(~absent)], levels[~absent]
    centre, noise = fit.baseline.level, fit.profile.noise
    spared = int(len(values) * _OFF_SCALE)
    lowest, highest = np.partition(values, (spared, -1 - spared))[[spared, -1 - spared]]
    down = centre - min(levels.min() - _NOISE_MARGIN * noise, lowest - noise)
    up = max(levels.max() + _NOISE_MARGIN * noise, highest + noise) - centre
    furthest = _FURTHEST_DOWN, _FURTHEST_UP
    if probes is not None:
        reaches = centre - levels.min(), levels.max() - centre
        furthest = max(furthest[0], reaches[0] + _BEYOND), max(furthest[1], reaches[1] + _BEYOND)
    down, up = np.clip((down, up), _LEAST_REACH, furthest).tolist()
    return centre - down, centre + up


def _uncalled_y(fit: Fit) -> Mask:
    """In a female these segments lie far down, and say nothing."""
    probes = fit.profile.probes
    is_y = np.array(probes.standard_names) == "Y"
    return is_y[probes.chromosome_of(fit.segments.bounds[:-1])] & (fit.calls == Call.NEUTRAL)


def _floor(sizes: Indices, budget: int) -> int:
    """The most probes, up to `FOCAL_PROBES`, that every segment can be promised."""
    floor = FOCAL_PROBES
    while floor > 1 and np.minimum(sizes, floor).sum() > budget:
        floor //= 2
    return floor


def _outstanding_runs(residuals: Floats, length: int, budget: int) -> Indices:
    """The probes of the runs that stand out most."""
    sums = residuals
    if length > 1:
        sums = np.add.reduceat(residuals, np.arange(0, len(residuals), length))
    runs = np.flatnonzero(np.abs(sums) > STANDS_OUT * length**0.5)
    runs = runs[np.argsort(-np.abs(sums[runs]))[: budget // length]]
    return np.minimum(length * runs[:, None] + np.arange(length), len(residuals) - 1).ravel()


def _evenly_spaced(bounds: Indices, counts: Indices) -> Indices:
    """`counts[i]` indices from each `bounds[i]:bounds[i + 1]`."""
    rank = np.arange(counts.sum()) - (counts.cumsum() - counts).repeat(counts)
    steps = (np.diff(bounds) / counts).repeat(counts)
    return bounds[:-1].repeat(counts) + ((rank + 0.5) * steps).astype(np.int64)
