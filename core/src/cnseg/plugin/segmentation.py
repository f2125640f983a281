"""Segmenters, mergers and callers: arrays in, indices out."""

import zlib
from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from cnseg.model.arrays import Floats, ones
from cnseg.model.samples import Profile, Tracks
from cnseg.model.segments import Baseline, Segments
from cnseg.plugin.method import Method
from cnseg.plugin.validation import Segmentation, join_chromosomes

Item = TypeVar("Item")
Answer = TypeVar("Answer")

TuningGrid = Mapping[str, Sequence[Any]] | Sequence[Mapping[str, Sequence[Any]]]
"""Values for each parameter, which are crossed; or several such tables."""

DEFAULT_SEED = 0
_VALUES_IN_FINGERPRINT = 64


@dataclass(frozen=True)
class Context:
    """What the core lends a segmenter: random streams and idle threads."""

    seed: int = DEFAULT_SEED

    def stream(self, values: Floats) -> int:
        """A 63-bit seed for the stream that belongs to these values under this run's seed.

        Keyed by content, so renaming a sample or changing its companions changes nothing.
        """
        return self.streams(values[:_VALUES_IN_FINGERPRINT], (0, len(values)))[0]

    def streams(self, values: Floats, offsets: Sequence[int]) -> list[int]:
        """The `stream` of each part."""
        plain = memoryview(values.astype("<f4") + np.float32(0))  # -0 becomes 0
        prints = (plain[a : min(b, a + _VALUES_IN_FINGERPRINT)] for a, b in pairwise(offsets))
        return [(self.seed << 32 | zlib.crc32(own)) % 2**63 for own in prints]

    def rng(self, values: Floats) -> np.random.Generator:
        return np.random.default_rng(self.stream(values))

    def map(
        self, task: Callable[[Item], Answer], items: Sequence[Item], probes: int
    ) -> list[Answer]:
        """`task` on each item, which idle threads may help with if they hold enough `probes`."""
        return list(map(task, items))


@dataclass(slots=True)
class Chromosome:
    """One chromosome, or arm, of a profile. It has at least one probe."""

    values: Floats
    weights: Floats | None
    genome: Profile
    context: Context
    first: int = 0
    """The index in `genome` of its first probe."""

    @property
    def tracks(self) -> Tracks:
        own = slice(self.first, self.first + len(self.values))
        return {name: track[own] for name, track in self.genome.tracks.items()}

    @property
    def kernel_weights(self) -> Floats:
        """`weights`, or ones: the same type either way, so that a kernel compiles once."""
        return ones(len(self.values)) if self.weights is None else self.weights

    @property
    def seed(self) -> int:
        """For kernels that draw their own random numbers."""
        return self.context.stream(self.values)

    @property
    def rng(self) -> np.random.Generator:
        """This chromosome's stream, from its beginning."""
        return self.context.rng(self.values)


def chromosomes_of(profile: Profile, context: Context) -> list[Chromosome]:
    values, weights = profile.values, profile.weights
    return [
        Chromosome(values[a:b], None if weights is None else weights[a:b], profile, context, a)
        for a, b in pairwise(profile.offsets.tolist())
    ]


class Segmenter(Method):
    """Cuts a whole genome into segments."""

    kind: ClassVar[str] = "segmenter"
    shares_levels: ClassVar[bool] = False
    """Whether its levels are already common to the genome, so that by default no merger follows."""
    tuning_grid: ClassVar[TuningGrid] = {}
    """The settings that `--tune` tries, beside the defaults."""

    @abstractmethod
    def segment(self, profile: Profile, context: Context) -> Segmentation | ArrayLike:
        """The breakpoints, as indices into `profile.values`, alone or in a `Segmentation`."""


class ChromosomeSegmenter(Segmenter):
    """A segmenter that works on one chromosome at a time."""

    @abstractmethod
    def segment_chromosome(self, chromosome: Chromosome) -> Segmentation | ArrayLike:
        """The breakpoints, as indices into `chromosome.values`, alone or in a `Segmentation`."""

    def segment(self, profile: Profile, context: Context) -> Segmentation:
        results = context.map(
            self.segment_chromosome, chromosomes_of(profile, context), len(profile)
        )
        return join_chromosomes(results, profile.offsets)


class Merger(Method):
    """Gives segments of one copy number a common level."""

    kind: ClassVar[str] = "merger"

    @abstractmethod
    def merge(self, profile: Profile, segments: Segments) -> ArrayLike:
        """A level for each segment. Neighbours given the same level become one segment."""


class Caller(Method):
    """Decides what is gained and what is lost."""

    kind: ClassVar[str] = "caller"

    @abstractmethod
    def call(self, profile: Profile, segments: Segments, baseline: Baseline) -> ArrayLike:
        """A `Call` for each segment, or for each probe: segments are cut where that changes."""
