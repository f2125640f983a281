"""Samples as they were read, and the clean profile that methods are given."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from cnseg.model.arrays import MAD_TO_SD, Floats, Indices, Mask, mad, median, ones, read_only
from cnseg.model.chromosomes import roles, standard_names

MIN_NOISE = 1e-6
"""The noise of constant data: small, but safe to divide by."""
ROUNDING_NOISE, FEWEST_FLICKERS = 0.6, 5
"""Coarse values stray by a whole step or not at all, so their noise is this share of it or more."""
MOST_TIES = 0.1
TIED_STRAY = 4.0
"""Among tied values, a difference is cut off at this many typical ones."""

COUNTED_READS = "counted_reads"
"""The track of a sample that is no ratios yet: its values are log2 depths, from these reads."""
MATCHED_NORMAL = "matched_normal"
"""The track that holds the values of the normal that the sample sheet pairs a sample with."""

GENE = "gene"
"""The track of the genes that a probe is meant to measure, between commas."""
BAF, ALLELE_DEPTH, ALLELE_DIFFERENCE = "baf", "allele_depth", "allele_difference"
"""Tracks: the B allele's frequency, the reads behind it, and Affymetrix's stand-in for it."""
NORMAL_BAF, GENOTYPE = "normal_baf", "genotype"
"""Tracks that tell which sites are heterozygous in the person's normal cells."""
ALLELE_TRACKS = (BAF, ALLELE_DEPTH, ALLELE_DIFFERENCE, NORMAL_BAF, GENOTYPE)

Tracks = Mapping[str, NDArray[Any]]
"""By name, a further entry for each probe: floats with NaN for a gap, or text with ""."""


@dataclass(frozen=True, eq=False)
class Probes:
    """Where probes lie, in genome order, one to a position. Samples on one array share this."""

    chromosomes: tuple[str, ...]
    """Names as they were read. A chromosome that is split into arms appears once for each."""
    offsets: Indices
    """Chromosome `i` is the probes `offsets[i]:offsets[i + 1]`, and is never empty."""
    start: Indices
    end: Indices
    """1-based and inclusive, like `start`."""

    def __post_init__(self) -> None:
        """A plugin may give lists."""
        places = {
            key: np.asarray(getattr(self, key), np.int64) for key in ("offsets", "start", "end")
        }
        self.__dict__.update(places, chromosomes=tuple(map(str, self.chromosomes)))

    @classmethod
    def spaced(cls, sizes: Sequence[int], spacing: int = 1000) -> "Probes":
        """Chromosomes 1, 2, ... with these numbers of evenly spaced probes."""
        start = read_only(spacing * np.concatenate([np.arange(1, size + 1) for size in sizes]))
        names = tuple(str(number + 1) for number in range(len(sizes)))
        return cls(names, np.cumsum([0, *sizes]), start, start)

    def __len__(self) -> int:
        return len(self.start)

    @cached_property
    def standard_names(self) -> tuple[str, ...]:
        """`chromosomes` as 1, 2, ..., X, Y, however they were spelled."""
        names = standard_names(self.chromosomes)
        length = dict(zip(names, self.end[self.offsets[1:] - 1].tolist(), strict=True))
        if length.get("23", 0) > 2 * length.get("22", np.inf):  # as the human X is
            return standard_names(self.chromosomes, long_23=True)
        return names

    @cached_property
    def autosomal(self) -> Mask:
        """For each chromosome, whether it is none of X, Y and the mitochondrion."""
        return np.array([not role for role in roles(self.standard_names)], dtype=bool)

    def chromosome_of(self, probes: Indices) -> Indices:
        """For each probe index, an index into `chromosomes`."""
        return self.offsets.searchsorted(probes, side="right") - 1

    def chromosome_names(self, probes: Indices) -> NDArray[Any]:
        return self.name_array[self.chromosome_of(probes)]

    @cached_property
    def name_array(self) -> NDArray[Any]:
        return np.array(self.chromosomes, dtype=object)

    def select(self, keep: Mask) -> "Probes":
        """The probes in `keep`, without the chromosomes that this empties."""
        counts = np.add.reduceat(keep, self.offsets[:-1], dtype=np.int64)
        return Probes(
            tuple(name for name, count in zip(self.chromosomes, counts, strict=True) if count),
            np.concatenate(([0], np.cumsum(counts[counts > 0]))),
            self.start[keep],
            self.end[keep],
        )


class _Measurements:
    """What a sample and a profile share: arrays with an entry for each probe."""

    probes: Probes
    values: Floats
    weights: Floats | None
    tracks: Tracks

    def select(self, keep: Mask) -> Self:
        """The probes in `keep`, with their values, weights and tracks."""
        return replace(  # type: ignore[type-var]
            self,
            probes=self.probes.select(keep),
            values=self.values[keep],
            weights=None if self.weights is None else self.weights[keep],
            tracks={name: read_only(track[keep]) for name, track in self.tracks.items()},
        )


@dataclass(frozen=True, eq=False)
class Sample(_Measurements):
    """One sample's log2 ratios, NaN where a probe has no usable value."""

    name: str
    probes: Probes
    values: Floats
    weights: Floats | None = None
    tracks: Tracks = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Profile(_Measurements):
    """A whole genome as methods see it: in order, finite, read-only, and with no name."""

    probes: Probes
    values: Floats
    weights: Floats | None = None
    """Positive inverse variances with mean 1, or None where all probes count alike."""
    tracks: Tracks = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.values)

    def with_values(self, values: Floats, weights: Floats | None = None) -> "Profile":
        """The same probes and tracks, and the same weights unless others are given."""
        weights = self.weights if weights is None else weights
        return Profile(self.probes, read_only(values), weights, self.tracks)

    def as_ratios(self) -> "Profile":
        """What a normaliser returns once it has made ratios of read counts."""
        used = (COUNTED_READS, MATCHED_NORMAL)
        return replace(self, tracks={k: own for k, own in self.tracks.items() if k not in used})

    @property
    def offsets(self) -> Indices:
        return self.probes.offsets

    @property
    def kernel_weights(self) -> Floats:
        """`weights`, or ones: the same type either way, so that a kernel compiles once."""
        return ones(len(self)) if self.weights is None else self.weights

    @property
    def noise(self) -> float:
        """The SD of one probe, as MAD(adjacent differences)/√2. Always positive."""
        return self._noise_with(None)

    @property
    def weighted_noise(self) -> float:
        """The SD of a probe of weight 1, which uneven weights set apart from `noise`."""
        return self._noise_with(self.weights)

    @property
    def spread_around_median(self) -> tuple[float, float]:
        """The values' median, and their MAD as an SD."""
        if "_spread" not in self.__dict__:
            centre = median(self.values)
            self.__dict__["_spread"] = centre, MAD_TO_SD * median(np.abs(self.values - centre))
        return self.__dict__["_spread"]

    def remember_noise(self, noise: float) -> None:
        """Where it was worked out together with that of others."""
        self.__dict__["_noise"] = noise

    def _noise_with(self, weights: Floats | None) -> float:
        # Not a cached_property: before Python 3.12 its lock would serialise the threads.
        key = "_noise" if weights is None else "_weighted_noise"
        if key not in self.__dict__:
            self.__dict__[key] = noise_sd(self.values, weights)
        return float(self.__dict__[key])


def noise_sd(values: Floats, weights: Floats | None = None) -> float:
    """The SD around a piecewise constant signal, which its steps barely affect. Always positive."""
    steps = values[1:] - values[:-1]
    least = max(_rounding_step(steps) * ROUNDING_NOISE, MIN_NOISE)
    if weights is not None:
        steps *= np.sqrt(2 / (1 / weights[1:] + 1 / weights[:-1]))
    return max((spread_of_ties(steps) or mad(steps)) / 2**0.5, least)


def _rounding_step(steps: Floats) -> float:
    """Of values so coarse that most are tied, and the others flicker; otherwise 0."""
    if not 0 < (moves := np.count_nonzero(steps)) < len(steps) / 2:
        return 0.0
    flickers = np.count_nonzero(steps[1:] * steps[:-1] < 0)
    return median(np.abs(steps[steps != 0])) if flickers > max(moves / 4, FEWEST_FLICKERS) else 0.0


def spread_of_ties(steps: Floats) -> float | None:
    """The SD of differences, if so many are zero, as after rounding, that quantiles mislead."""
    if len(steps) - np.count_nonzero(steps) <= MOST_TIES * len(steps):
        return None
    limit = TIED_STRAY * median(np.abs(steps[steps != 0]))
    return float(np.sqrt(np.mean(np.minimum(steps * steps, limit * limit))))


@dataclass(frozen=True, eq=False, repr=False)
class Cohort:
    """Samples with distinct names, which need not share their probes."""

    samples: Sequence[Sample]

    def __len__(self) -> int:
        return len(self.samples)

    def __iter__(self) -> Iterator[Sample]:
        return iter(self.samples)

    def __getitem__(self, key: int | str) -> Sample:
        if isinstance(key, str):
            return {sample.name: sample for sample in self.samples}[key]
        return self.samples[key]

    @property
    def names(self) -> list[str]:
        return [sample.name for sample in self.samples]

    def __repr__(self) -> str:
        probes = max((len(sample.probes) for sample in self.samples), default=0)
        return f"<Cohort: {len(self)} samples, up to {probes:,} probes>"


def usable_probes(values: Floats, weights: Floats | None) -> Mask:
    usable = np.isfinite(values)
    if weights is not None:
        usable &= np.isfinite(weights) & (weights > 0)
    return usable
