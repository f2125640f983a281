"""From the values that a file holds to log2 ratios."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from cnseg.model.arrays import Floats, median
from cnseg.model.errors import CnsegError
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


def linear_centre(values: Floats) -> float | None:
    """The median of values that are plainly no log ratios: positive, and near 1 or above."""
    few = values[:: len(values) // _VALUES_LOOKED_AT + 1]
    if np.count_nonzero((few < 0) & (few != NO_RATIO)) > _MOST_NEGATIVE * len(few):
        return None
    known = values[np.isfinite(values) & (values != NO_RATIO)]
    if len(known) < _LEAST_TO_JUDGE or np.count_nonzero(known < 0) > _MOST_NEGATIVE * len(known):
        return None
    return centre if (centre := median(known)) >= _LEAST_LINEAR_CENTRE else None


def in_log2(
    table: ProbeTable, options: ReadOptions, error: Callable[[str], CnsegError]
) -> ProbeTable:
    """The table with log2 ratios, and NaN for infinite ones."""
    scale = options.scale or table.scale
    converted = {}
    for name, values in table.values.items():
        if scale is None and (centre := linear_centre(values)):
            raise error(
                f"the values of '{name}' are positive and around {centre:.3g}, so they are no log "
                "ratios. Say what they are: --scale ratio (1 is normal), copies (2 is) or log2"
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


def _converted(values: Floats, scale: Scale | None) -> Floats:
    if scale in _LOG2_OF_BASE:
        with np.errstate(over="ignore"):
            return values * _LOG2_OF_BASE[scale]
    if scale in _NORMAL:
        ratios = np.where(values == NO_RATIO, np.nan, values / _NORMAL[scale])
        return np.log2(np.maximum(ratios, LEAST_RATIO))
    return values
