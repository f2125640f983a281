"""Segmenters whose kernel takes many chromosomes in one call, which small samples need."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from cnseg.model.arrays import Floats, Indices, ones, read_only
from cnseg.model.samples import Profile
from cnseg.plugin.segmentation import Chromosome, Context, Segmenter, chromosomes_of
from cnseg.plugin.turns import alongside
from cnseg.plugin.validation import Segmentation, join_chromosomes

SMALL = 20_000
"""The probes of a sample whose chromosomes are not worth sharing between threads."""


@dataclass(frozen=True, eq=False)
class Batch:
    """Chromosomes end to end, of one sample or of several."""

    values: Floats
    weights: Floats
    """Ones, for a sample that has none."""
    offsets: Indices
    genomes: Sequence[Profile]
    counts: Sequence[int]
    """How many of the chromosomes are of each genome."""
    context: Context

    def each(self, number: Callable[[Profile], float]) -> Floats:
        """For each chromosome, that number of its genome."""
        return np.array(list(map(number, self.genomes)), np.float64).repeat(self.counts)

    @property
    def seeds(self) -> Indices:
        """For each chromosome, as `Chromosome.seed`."""
        return np.array(self.context.streams(self.values, self.offsets.tolist()))

    def run(self, kernel: Callable[..., Any], *arguments: Any) -> Any:
        """`kernel(values, offsets, *arguments)`, while other threads may run Python."""
        with alongside():
            return kernel(self.values, self.offsets, *arguments)


class BatchSegmenter(Segmenter):
    """Treats each chromosome by itself, but is given many at once."""

    takes_turns: ClassVar[bool] = True

    @abstractmethod
    def segment_batch(self, batch: Batch) -> Segmentation | ArrayLike:
        """The breakpoints, as indices into `batch.values`; or those and their `levels`."""

    def segment(self, profile: Profile, context: Context) -> Segmentation:
        return self.segment_together([profile], context)[0]

    def segment_together(self, profiles: Sequence[Profile], context: Context) -> list[Segmentation]:
        if max(map(len, profiles)) >= SMALL:
            return [self._in_parts(profile, context) for profile in profiles]
        firsts = np.cumsum([0, *map(len, profiles)])
        starts = [own.offsets[:-1] + first for own, first in zip(profiles, firsts, strict=False)]
        weighted = any(own.weights is not None for own in profiles)
        batch = Batch(
            read_only(np.concatenate([own.values for own in profiles])),
            read_only(np.concatenate([own.kernel_weights for own in profiles]))
            if weighted
            else ones(int(firsts[-1])),
            np.concatenate((*starts, firsts[-1:])),
            profiles,
            list(map(len, starts)),
            context,
        )
        if len(profiles) > 1:
            _measure_noise(batch, firsts)
        return _shared_out(self.segment_batch(batch), firsts, batch.counts)

    def _in_parts(self, profile: Profile, context: Context) -> Segmentation:
        def segment(own: Chromosome) -> Segmentation | ArrayLike:
            offsets = np.array([0, len(own.values)])
            return self.segment_batch(
                Batch(own.values, own.kernel_weights, offsets, [profile], [1], context)
            )

        results = context.map(segment, chromosomes_of(profile, context), len(profile))
        return join_chromosomes(results, profile.offsets)


def _measure_noise(batch: Batch, firsts: Indices) -> None:
    from cnseg.kernels.noise import plain_noises

    with alongside():
        noises = plain_noises(batch.values, firsts)
    for profile, noise in zip(batch.genomes, noises.tolist(), strict=True):
        if noise == noise:
            profile.remember_noise(noise)


def _shared_out(
    result: Segmentation | ArrayLike, firsts: Indices, counts: Sequence[int]
) -> list[Segmentation]:
    result = result if isinstance(result, Segmentation) else Segmentation(result)
    breakpoints, found, segments = np.asarray(result.breakpoints), [], 0
    cuts = [0, *breakpoints.searchsorted(firsts[1:-1]).tolist(), len(breakpoints)]
    for (low, high), first, count in zip(pairwise(cuts), firsts.tolist(), counts, strict=False):
        own = slice(segments, segments := segments + count + high - low)
        levels = None if result.levels is None else np.asarray(result.levels)[own]
        found.append(Segmentation(breakpoints[low:high] - first, levels))
    return found
