"""Random numbers inside kernels: SplitMix64 (Steele, Lea and Flood 2014)."""

import numpy as np
from numpy.typing import NDArray

from cnseg.kernels.jit import inline

Stream = NDArray[np.uint64]


@inline
def new_stream(seed: int) -> Stream:
    """The state that the other functions advance. Take `seed` from the core."""
    stream = np.empty(1, np.uint64)
    stream[0] = seed
    return stream


@inline
def _next_bits(stream: Stream) -> np.uint64:
    stream[0] = bits = stream[0] + np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.uint64(bits ^ (bits >> np.uint64(31)))


@inline
def next_uniform(stream: Stream) -> float:
    """Uniform on [0, 1)."""
    return int(np.int64(_next_bits(stream) >> np.uint64(11))) * 2.0**-53


@inline
def next_below(stream: Stream, limit: int) -> int:
    """Uniform on 0 to `limit` - 1, for a limit below 2³¹."""
    return int(np.int64(_next_bits(stream) >> np.uint64(32))) * limit >> 32
