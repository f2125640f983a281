"""From the values that a file holds to log2 ratios."""

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import cache

import numpy as np

from cnseg.model.arrays import Floats, median
from cnseg.model.errors import CnsegError
from cnseg.model.samples import COUNTED_READS
from cnseg.tables.probe_table import ProbeTable, ReadOptions, Scale

MAX_LOG2 = 50.0
"""Beyond this a value is a code for missing, such as −99, or no ratio at all."""
LEAST_RATIO = 2.0**-6
"""Stands in for a ratio of zero, so that a homozygous deletion is not masked."""
NO_READS = -1022
"""QDNAseq's log2 of a usable bin that has no reads, before any centring."""
_WIDEST_CENTRING = 10
NO_RATIO = -1
"""Among linear values, a code for missing, as in Control-FREEC's."""
_LOG2_OF_BASE = {"log10": np.log2(10), "ln": np.log2(np.e)}
_NORMAL = {"ratio": 1.0, "copies": 2.0}
_LEAST_LINEAR_CENTRE = 0.7
_MOST_NEGATIVE = 0.02
_MOST_BELOW_ZERO = 0.2
"""Of values that are said to be linear. Noise takes a deletion's below zero."""
_LEAST_TO_JUDGE = 10
_VALUES_LOOKED_AT = 1000
READ_LENGTH = 100
"""Turns a depth into reads, which only says how much a bin's value can be trusted."""
_OF_READS = ("counts", "depth", "log2-counts")
_FEWEST_READS, _MOST_READS_IN_LOG2 = 5, 40
"""Whole numbers around the first, or more, are no copy numbers."""
_MOST_COPIES, _MOSTLY = 20, 0.5
"""No genome has so many copies of most of its bins."""
_MANY = 500
_ROUNDING = 1e-3

logger = logging.getLogger(__name__)


def linear_centre(values: Floats) -> float | None:
    """The median of values that are plainly no log ratios: positive, and near 1 or above."""
    few = values[:: len(values) // _VALUES_LOOKED_AT + 1]
    if np.count_nonzero((few < 0) & (few != NO_RATIO) & (few != NO_READS)) > _MOST_NEGATIVE * len(
        few
    ):
        return None
    known = values[np.isfinite(values) & (values != NO_RATIO) & (values != NO_READS)]
    if len(known) < _LEAST_TO_JUDGE or np.count_nonzero(known < 0) > _MOST_NEGATIVE * len(known):
        return None
    return centre if (centre := median(known)) >= _LEAST_LINEAR_CENTRE else None


def in_log2(
    table: ProbeTable, options: ReadOptions, error: Callable[[str], CnsegError]
) -> ProbeTable:
    """The table with log2 ratios, and NaN for infinite ones."""
    scale = options.scale or table.scale
    centre_of = cache(lambda name: linear_centre(table.values[name]))
    for name, values in table.values.items():
        may_be_counts = scale == "counts" or (scale is None and centre_of(name))
        if may_be_counts and (doubtful := _grouped_in_thousands(values, scale)):
            raise error(
                f"'{name}' has {doubtful:.3f} among its counts, so they seem to have thousands "
                "separators; save them without"
            )
    if (counted := _counted(table, scale, centre_of)) != scale and options.scale:
        logger.warning("%s", error(f"it holds read counts, so --scale {scale} does not apply"))
    if counted in _OF_READS:
        if options.flip:
            raise error("it holds read counts, which have no reference for --flip to swap")
        return _from_reads(table, counted, error)
    converted = {}
    for name, values in table.values.items():
        if scale is None and (centre := centre_of(name)):
            raise error(
                f"the values of '{name}' are positive and around {centre:.3g}, so they are no log "
                "ratios. Say what they are: --scale ratio (1 is normal), copies (2 is), counts, "
                "depth, log2-counts or log2"
            )
        if scale is None and _is_low_depth(values):
            raise error(
                f"no value of '{name}' is negative, so they seem to be no log ratios. Say what "
                "they are: --scale depth, ratio or log2. Allele frequencies go to --baf"
            )
        if scale in _NORMAL and ((values < 0) & (values != NO_RATIO)).mean() > _MOST_BELOW_ZERO:
            raise error(f"many values of '{name}' are negative, so their scale is not '{scale}'")
        values = _converted(values, scale)
        if np.fmax.reduce(values) > MAX_LOG2 or np.fmin.reduce(values) < -MAX_LOG2:
            values = np.where(np.isinf(values), np.nan, values)
            values = np.where(
                np.abs(values - NO_READS) < _WIDEST_CENTRING, np.log2(LEAST_RATIO), values
            )
            for row in np.flatnonzero(np.abs(values) > MAX_LOG2)[:1]:
                place = f"{table.chromosomes[table.chromosome[row]]}:{table.start[row]}"
                raise error(
                    f"'{name}' has {table.values[name][row]:g} at {place}, which is no log ratio; "
                    "write a missing value as NA"
                )
        converted[name] = -values if options.flip else values
    return replace(table, values=converted, scale="log2")


def _is_low_depth(values: Floats) -> bool:
    """Noisy, yet never negative. True levels without a loss are not either, but come in runs."""
    if len(values) < _MANY or not np.fmin.reduce(values) >= 0:
        return False
    return bool(np.mean(np.abs(np.diff(values)) > 0) > _MOSTLY)


def _grouped_in_thousands(values: Floats, scale: Scale | None) -> float | None:
    """A count such as 1,287 that was read as a decimal, and so lies below those under 1,000."""
    whole, parts = values[(values % 1 == 0) & (values >= _MOST_COPIES)], values[values % 1 > 0]
    if not len(parts) or parts.min() < 1 or np.abs(parts - parts.round(3)).max() > 1e-9:
        return None
    if len(whole):
        return float(parts[0]) if parts.max() < median(whole) <= whole.max() < 1000 else None
    # So few reads would leave some bins with less than one.
    return float(parts[0]) if scale and median(parts) < _FEWEST_READS else None


def _counted(
    table: ProbeTable, scale: Scale | None, centre_of: Callable[[str], float | None]
) -> Scale | None:
    """The scale; or that of read counts, where the format or the values leave no doubt of it."""
    if scale in _OF_READS or table.scale in _OF_READS:
        return scale if scale in _OF_READS else table.scale
    if scale not in (None, *_NORMAL) or table.end is table.start:
        return scale
    if not any(map(centre_of, table.values)) or not (table.end > table.start).any():
        return scale
    known = np.concatenate([own[own > 0][:_VALUES_LOOKED_AT] for own in table.values.values()])
    if (known % 1 == 0).all():  # a library that failed may lie among them
        scatters = np.mean(np.diff(known) != 0) > _MOSTLY  # copy numbers come in runs
        enough = _MOST_COPIES if scale == "copies" else _FEWEST_READS
        return "counts" if median(known) >= (enough if scatters else _MOST_COPIES) else scale
    if not all(map(centre_of, table.values)):
        return scale
    whole = np.log2(np.exp2(known.clip(max=_MOST_READS_IN_LOG2)).round())
    telling = len(np.unique(known[known < 8])) >= _LEAST_TO_JUDGE  # above, any value is near one
    return "log2-counts" if telling and (np.abs(known - whole) < _ROUNDING).all() else scale


def _from_reads(
    table: ProbeTable, scale: Scale | None, error: Callable[[str], CnsegError]
) -> ProbeTable:
    """Each bin's log2 depth against the sample's median, beside the reads behind it."""
    width, values, tracks = table.end - table.start + 1, {}, {}
    for name, given in table.values.items():
        reads = np.exp2(given.clip(max=_MOST_READS_IN_LOG2)) if scale == "log2-counts" else given
        reads = np.where((reads == NO_RATIO) | np.isinf(reads), np.nan, reads)
        if (reads < 0).any():
            raise error(f"'{name}' has negative values, so it holds no {scale}")
        reads = reads * width / READ_LENGTH if scale == "depth" else reads
        reads[reads < _ROUNDING] = 0
        depth = np.log2((reads + 0.5) / width)  # half a read, so that an empty bin has a value
        values[name] = depth - median(depth[reads > 0]) if (reads > 0).any() else depth * np.nan
        tracks[name] = {**(table.tracks or {}).get(name, {}), COUNTED_READS: reads}
    return replace(table, values=values, tracks=tracks, scale="log2")


def _converted(values: Floats, scale: Scale | None) -> Floats:
    if scale in _LOG2_OF_BASE:
        with np.errstate(over="ignore"):
            return values * _LOG2_OF_BASE[scale]
    if scale in _NORMAL:
        ratios = np.where(values == NO_RATIO, np.nan, values / _NORMAL[scale])
        return np.log2(np.maximum(ratios, LEAST_RATIO))
    return values
