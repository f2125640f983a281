"""Sorting and medians for kernels. numba's own take seconds to compile, on every first run."""

from cnseg.kernels.jit import inline
from cnseg.model.arrays import Floats


@inline
def _select(values: Floats, rank: int) -> None:
    """Hoare's selection: put the value of that rank in its place, and none larger before it."""
    low, high = 0, len(values) - 1
    while low < high:
        a, b, c = values[low], values[rank], values[high]
        pivot = max(min(a, b), min(max(a, b), c))
        i, j = low, high
        while i <= j:
            while values[i] < pivot:
                i += 1
            while pivot < values[j]:
                j -= 1
            if i <= j:
                values[i], values[j] = values[j], values[i]
                i += 1
                j -= 1
        if j < rank:
            low = i
        if rank < i:
            high = j


@inline
def median_in_place(values: Floats) -> float:
    """The median of at least one value. Reorders them, so pass a copy."""
    middle = len(values) // 2
    _select(values, middle)
    if len(values) % 2:
        return float(values[middle])
    below = values[0]
    for i in range(1, middle):
        below = max(below, values[i])
    return float(below + values[middle]) / 2


@inline
def sort_in_place(values: Floats) -> None:
    """Shell sort, for up to some thousands of values. Sort more with numpy, outside the kernel."""
    gap = 1
    while gap < len(values) // 9:
        gap = 3 * gap + 1
    while gap:
        for i in range(gap, len(values)):
            value, j = values[i], i
            while j >= gap and values[j - gap] > value:
                values[j] = values[j - gap]
                j -= gap
            values[j] = value
        gap //= 3
