"""Array types, and the robust statistics that every layer uses."""

from functools import cache
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]
Mask = NDArray[np.bool_]
Calls = NDArray[np.int8]
Columns = dict[str, Any]
"""A table, as equally long arrays or lists by column name."""

Array = TypeVar("Array", bound=NDArray[Any])

MAD_TO_SD = 1.482602218505602


def read_only(array: Array) -> Array:
    """A contiguous view that a plugin cannot write to."""
    view: Any = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


def ones(count: int) -> Floats:
    """Read-only ones. Asking again for about as many allocates nothing, up to a million."""
    bits = count.bit_length()
    return _ones(bits)[:count] if bits <= 20 else read_only(np.ones(count))


@cache
def _ones(bits: int) -> Floats:
    return read_only(np.ones(1 << bits))


def median(values: Floats) -> float:
    """As `np.median`, several times faster; 0 for no values."""
    return _median_in_place(np.array(values))


def _median_in_place(parted: Floats) -> float:
    if not len(parted):
        return 0.0
    middle = len(parted) // 2
    parted.partition(middle)
    return float(
        parted[middle] if len(parted) % 2 else (parted[middle] + parted[:middle].max()) / 2
    )


def mad(values: Floats) -> float:
    """The median absolute deviation, scaled to estimate a Gaussian SD."""
    deviations = np.array(values, dtype=np.float64)  # the one copy, as it may be large
    deviations -= _median_in_place(deviations)
    return MAD_TO_SD * _median_in_place(np.abs(deviations, out=deviations))


def segment_means(values: Floats, weights: Floats | None, bounds: Indices) -> Floats:
    """The (weighted) mean of each `values[bounds[i]:bounds[i + 1]]`."""
    starts = bounds[:-1]
    if weights is None:
        return np.add.reduceat(values, starts) / (bounds[1:] - starts)
    return np.add.reduceat(values * weights, starts) / np.add.reduceat(weights, starts)
