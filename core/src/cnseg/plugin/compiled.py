"""The kernel helpers that a plugin may use. Importing this loads numba."""

from cnseg.kernels import lanes
from cnseg.kernels.intervals import best_interval
from cnseg.kernels.jit import inline, kernel
from cnseg.kernels.marks import append_breakpoints
from cnseg.kernels.mbic import backward_deletion, mbic
from cnseg.kernels.random import Stream, new_stream, next_below, next_uniform
from cnseg.kernels.recursion import next_interval
from cnseg.kernels.select import median_in_place, sort_in_place
from cnseg.kernels.sums import prefix_sums, weighted_prefix_sums
from cnseg.kernels.tournament import new_tournament, set_key, winner
from cnseg.kernels.waves import wave_sd
