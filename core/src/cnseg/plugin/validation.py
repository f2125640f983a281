"""What methods return, and the checks that stand between that and the rest of cnseg."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import inf
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cnseg.model.arrays import Calls, Columns, Floats, Indices, read_only, segment_means
from cnseg.model.columns import Declared, stacked
from cnseg.model.errors import InvalidResultError
from cnseg.model.samples import Profile
from cnseg.model.segments import Call, Segments

_INT64 = np.dtype(np.int64)


@dataclass(slots=True)
class Segmentation:
    """A segmenter's result, where it has more to give than breakpoints."""

    breakpoints: ArrayLike
    """Increasing indices of the first probe after each change. Chromosome starts are implied."""
    levels: ArrayLike | None = None
    """One for each segment, counting those that chromosome starts make."""
    smoothed: ArrayLike | None = None
    """One for each probe."""
    p_values: ArrayLike | None = None
    """One for each breakpoint."""
    probabilities: ArrayLike | None = None
    """For each breakpoint, the probability that it is real."""
    intervals: ArrayLike | None = None
    """For each breakpoint, the earliest and latest index at which it may lie."""
    columns: Mapping[str, ArrayLike] | None = None
    """For any of the segmenter's `adds_columns`, an entry for each segment."""
    facts: Mapping[str, Any] | None = None
    """Any of the segmenter's `adds_facts`, from one that sees the whole genome."""


def join_chromosomes(results: Sequence[Segmentation | ArrayLike], offsets: Indices) -> Segmentation:
    """Results for each chromosome as one for the genome."""
    parts = [part for part in results if isinstance(part, Segmentation)]
    given = (part.breakpoints if isinstance(part, Segmentation) else part for part in results)
    local = [_whole_numbers(breakpoints, "breakpoints") for breakpoints in given]
    counts = [len(breakpoints) for breakpoints in local]
    shift = offsets[:-1].repeat(counts)
    breakpoints = np.concatenate(local) + shift
    if np.count_nonzero((breakpoints <= shift) | (breakpoints >= offsets[1:].repeat(counts))):
        raise InvalidResultError("breakpoints must lie between 1 and the chromosome's length - 1")
    if not parts:
        return Segmentation(breakpoints)

    def joined(name: str) -> NDArray[Any] | None:
        given = [array for part in parts if (array := getattr(part, name)) is not None]
        return np.concatenate(given) if given else None

    intervals = joined("intervals")
    columns = [{k: np.asarray(c) for k, c in p.columns.items()} for p in parts if p.columns]
    return Segmentation(
        breakpoints,
        joined("levels"),
        joined("smoothed"),
        joined("p_values"),
        joined("probabilities"),
        None if intervals is None else intervals + shift[:, None],
        stacked(columns) if columns else None,
    )


def checked_segments(
    result: Segmentation | ArrayLike, profile: Profile, declared: Declared | None = None
) -> Segments:
    if not isinstance(result, Segmentation):
        result = Segmentation(result)
    breakpoints = _whole_numbers(result.breakpoints, "breakpoints")
    if np.count_nonzero(breakpoints[1:] <= breakpoints[:-1]):
        raise InvalidResultError("breakpoints must be strictly increasing")
    if len(breakpoints) and not 0 < breakpoints[0] <= breakpoints[-1] < len(profile):
        raise InvalidResultError(f"breakpoints must lie between 1 and {len(profile) - 1}")
    bounds = np.sort(np.concatenate((breakpoints, profile.offsets)))
    bounds = read_only(bounds[np.concatenate(([True], bounds[1:] != bounds[:-1]))])
    means = read_only(segment_means(profile.values, profile.weights, bounds))
    return Segments(
        bounds,
        means,
        means if result.levels is None else checked_numbers(result.levels, len(means), "levels"),
        None
        if result.smoothed is None
        else checked_numbers(result.smoothed, len(profile), "smoothed values"),
        _checked_evidence(result, breakpoints, bounds),
        checked_columns(result.columns, declared or {}, len(means)) if result.columns else {},
    )


def checked_numbers(result: ArrayLike, count: int, what: str) -> Floats:
    numbers = np.asarray(result, dtype=np.float64)
    if numbers.shape != (count,):
        raise InvalidResultError(f"expected {count} {what}, not an array of shape {numbers.shape}")
    if np.count_nonzero(np.isfinite(numbers)) < count:
        raise InvalidResultError(f"{what} must be finite")
    return read_only(numbers)


def checked_columns(given: Mapping[str, Any], declared: Declared, count: int) -> Columns:
    """Each as its `Column` says that it is kept."""
    checked = {}
    for name, entries in given.items():
        if name not in declared:
            raise InvalidResultError(f"'{name}' is not declared in adds_columns or adds_facts")
        kind = declared[name].kind
        column = checked[name] = read_only(np.asarray(entries, object if kind is str else float))
        if column.shape != (count,):
            raise InvalidResultError(f"expected {count} of '{name}', not the shape {column.shape}")
        if kind is str:
            valid = all(isinstance(entry, str) for entry in column)
        else:
            nearest = column if kind is float else column.round() if kind is int else column > 0
            valid = bool((np.isnan(column) | (np.isfinite(column) & (column == nearest))).all())
        if not valid:
            raise InvalidResultError(f"'{name}' must hold values of type {kind.__name__}, or gaps")
    return checked


def checked_facts(given: Mapping[str, Any], declared: Declared) -> dict[str, Any]:
    """Without those that are None, NaN or empty, which are unknown."""
    facts = {}
    for name, value in given.items():
        if value is None or value != value or value == "":
            continue
        if not (name in declared and type(value) is declared[name].kind) or value in (inf, -inf):
            checked = checked_columns({name: [value]}, declared, 1)
            value = declared[name].kind(checked[name][0])
        facts[name] = value
    return facts


def checked_grid(given: Mapping[str, Any], *required: str) -> Columns:
    """A small table of finite numbers, as lists."""
    if not given.keys() >= set(required):
        raise InvalidResultError(f"expected a table with the columns {', '.join(required)}")
    count = np.size(given[required[0]])
    return {k: checked_numbers(own, count, f"of '{k}'").tolist() for k, own in given.items()}


def checked_tracks(given: Mapping[str, Any], count: int) -> Columns:
    """Text where they hold text, and else floats."""
    tracks = {}
    for name, entries in given.items():
        track = np.asarray(entries)
        if track.shape != (count,):
            raise InvalidResultError(f"the track '{name}' needs {count} entries, not {track.shape}")
        tracks[name] = track.astype(object if track.dtype.kind in "OU" else float, copy=False)
    return tracks


def checked_calls(result: ArrayLike, segments: int, probes: int) -> Calls:
    calls = _whole_numbers(result, "calls")
    if len(calls) not in (segments, probes):
        raise InvalidResultError(f"expected {segments} or {probes} calls, not {len(calls)}")
    if int(calls.min()) < Call.DELETION or int(calls.max()) > Call.AMPLIFICATION:
        raise InvalidResultError("calls must lie between -2 (deletion) and 2 (amplification)")
    return calls.astype(np.int8)


def _checked_evidence(
    result: Segmentation, breakpoints: Indices, bounds: Indices
) -> dict[str, Floats]:
    given = {}
    for key, chances in (("p_value", result.p_values), ("probability", result.probabilities)):
        if chances is not None:
            given[key] = checked_numbers(chances, len(breakpoints), f"{key} entries")
            if ((given[key] < 0) | (given[key] > 1)).any():
                raise InvalidResultError(f"a {key} must lie between 0 and 1")
    if result.intervals is not None:
        ends = checked_numbers(np.ravel(result.intervals), 2 * len(breakpoints), "interval ends")
        given["earliest"], given["latest"] = earliest, latest = ends[0::2], ends[1::2]
        inside = (earliest >= 0) & (latest < bounds[-1])
        if not (inside & (earliest <= breakpoints) & (breakpoints <= latest)).all():
            raise InvalidResultError("an interval must hold its breakpoint and lie in the profile")
    evidence = {key: np.full(len(bounds) - 1, np.nan) for key in given}
    for key, per_breakpoint in given.items():
        evidence[key][bounds.searchsorted(breakpoints)] = per_breakpoint
    return evidence


def _whole_numbers(result: ArrayLike, what: str) -> Indices:
    array = np.asarray(result)
    if array.dtype is _INT64 and array.ndim == 1:
        return array
    if array.ndim != 1 or (array.size and array.dtype.kind not in "iu"):
        found = f"{array.ndim}-dimensional {array.dtype}" if array.ndim else repr(result)
        raise InvalidResultError(f"{what} must be a sequence of integers, not {found}")
    return array.astype(np.int64, copy=False)
