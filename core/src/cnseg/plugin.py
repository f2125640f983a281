"""The one module that a plugin imports.

The kernel helpers need numba, so they load on first use: import them only in a plugin's own
lazily imported kernel module.
"""

from typing import TYPE_CHECKING

from pydantic import Field

from cnseg.contracts.evaluation import Evaluator, Metric, Replicate, Suite, Trial, TrueSegments
from cnseg.contracts.hooks import hookimpl
from cnseg.contracts.method import UserPath
from cnseg.contracts.reading import ProbeTable, Reader, ReadOptions
from cnseg.contracts.results import Segmentation
from cnseg.contracts.segmentation import (
    Caller,
    Chromosome,
    ChromosomeSegmenter,
    Context,
    Merger,
    Segmenter,
)
from cnseg.contracts.source import Source
from cnseg.errors import CnsegError
from cnseg.lazy import lazy_names
from cnseg.model.arrays import Calls, Floats, Indices, Mask, mad, median, read_only, segment_means
from cnseg.model.samples import Probes, Profile, Sample, noise_sd
from cnseg.model.segments import Baseline, Call, Fit, Segments

if TYPE_CHECKING:
    from cnseg.kernels import lanes
    from cnseg.kernels.intervals import best_interval
    from cnseg.kernels.jit import inline, kernel
    from cnseg.kernels.mbic import backward_deletion, mbic
    from cnseg.kernels.random import Stream, new_stream, next_below, next_uniform
    from cnseg.kernels.recursion import next_interval
    from cnseg.kernels.select import median_in_place, sort_in_place
    from cnseg.kernels.sums import prefix_sums, weighted_prefix_sums
    from cnseg.kernels.tournament import new_tournament, set_key, winner
    from cnseg.kernels.waves import wave_sd
else:
    __getattr__ = lazy_names(__file__)
