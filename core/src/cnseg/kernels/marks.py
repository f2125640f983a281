"""For a kernel that goes through a batch's chromosomes."""

from cnseg.kernels.jit import inline
from cnseg.model.arrays import Indices


@inline
def append_breakpoints(found: Indices, count: int, breakpoints: Indices, first: int) -> int:
    """Adds those of the chromosome that starts at `first`, and returns the new count."""
    for breakpoint in breakpoints:
        found[count] = first + breakpoint
        count += 1
    return count
