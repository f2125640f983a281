"""Tumour genomes, after section 3.1 of Willenbrock and Fridlyand (2005)."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, ClassVar

import numpy as np

from cnseg.builtin.paper_callers import CITATION
from cnseg.engine.pipeline import DEFAULT_SEGMENTER, Pipeline
from cnseg.engine.workers import start_workers
from cnseg.harness.suites.layout import Positive, Span, draw, even_probes
from cnseg.plugin import CnsegError, Field, Floats, Probes, Replicate, Sample, Suite, UserPath

NORMAL_COPIES = 2
COPY_BINS = (-0.4, -0.2, 0.2, 0.4, 0.6)
"""The paper's cuts between segment means that stand for 0, 1, ... 5 copies."""
SIGNAL_BINS = (2.75, 4.0)
"""Cuts in purity / noise that part the default suite's samples about in thirds."""
_VENTILES = np.linspace(0, 1, 21)
_DRAWN_AT_ONCE = 128

Purity = Annotated[float, Field(gt=0, lt=1)]


@dataclass(frozen=True)
class Landscape:
    """What segments of a cohort's tumours look like."""

    shares: tuple[float, ...]
    """Of segments with 0 to 5 copies."""
    normal_lengths: tuple[float, ...]
    altered_lengths: tuple[float, ...]
    """Evenly spaced quantiles, in probes."""
    probes: int = 100
    """On a chromosome."""
    noise: tuple[float, float] = (0.1, 0.2)

    def segments(
        self, rng: np.random.Generator, stretch: float = 1.0, focal: float = 0.0
    ) -> Iterator[tuple[int, int]]:
        """Endless copy numbers and lengths. A share `focal` of altered ones is not stretched."""
        cuts = np.cumsum(self.shares)
        while True:
            state, quantile, reach = rng.random((3, _DRAWN_AT_ONCE))
            copies = cuts.searchsorted(state * cuts[-1], side="right")
            normal = copies == NORMAL_COPIES
            lengths = np.where(
                normal,
                np.interp(quantile, _VENTILES, self.normal_lengths),
                np.interp(quantile, _VENTILES, self.altered_lengths),
            )
            lengths[normal | (reach >= focal)] *= stretch
            yield from zip(
                copies.tolist(), lengths.round().clip(1).astype(int).tolist(), strict=True
            )


# fmt: off
BREAST_TUMOURS = Landscape(
    (0.022, 0.119, 0.698, 0.095, 0.035, 0.031),
    (2, 6, 9, 12, 15, 18, 21, 26, 30, 36, 41, 45, 51, 58, 65, 72, 79, 91, 107, 128, 179),
    (2, 4, 5, 6, 8, 9, 11, 13, 16, 18, 19, 22, 26, 30, 35, 40, 45, 53, 61, 73, 167),
)
"""DNAcopy's segments of the 89 public tumours of Chin et al. (2006)."""
# fmt: on


def lay_out(segments: Iterator[tuple[int, int]], probes: Probes) -> tuple[list[int], list[int]]:
    """Copy numbers and lengths that fill each chromosome, with its last segment cut short."""
    copies, lengths = [], []
    for room in np.diff(probes.offsets).tolist():
        while room:
            state, length = next(segments)
            copies.append(state)
            lengths.append(min(length, room))
            room -= lengths[-1]
    return copies, lengths


def expected_log2(copies: np.ndarray, purity: float) -> Floats:
    """The log ratio of tumour cells with these copies, among diploid normal cells."""
    return np.log2(1 + purity * (copies - NORMAL_COPIES) / NORMAL_COPIES)


class TumourSuite(Suite):
    """Impure tumours whose segments are drawn from those of real ones, in white noise."""

    name: ClassVar[str] = "tumour"
    citation: ClassVar[str] = CITATION

    chromosomes: int = Field(20, ge=1, le=1000)
    """In each profile."""
    probes: int | None = Field(None, ge=1)
    """On each chromosome; segments stretch with it. By default 100, or as in `cohort`."""
    purity: Span[Purity] = (0.3, 0.7)
    """The range of the share of tumour cells."""
    noise: Span[Positive] | None = None
    """The range of a sample's noise SD. By default 0.1 to 0.2, or as in `cohort`."""
    cohort: UserPath | None = None
    """Your own tumours, to which copy numbers, segment lengths and noise are then fitted."""
    segmenter: str = DEFAULT_SEGMENTER
    """What segments `cohort` for that fit."""

    @cached_property
    def landscape(self) -> Landscape:
        return BREAST_TUMOURS if self.cohort is None else self._fitted(self.cohort)

    def count(self, asked: int | None) -> int:
        even_probes(self.chromosomes, self.probes or self.landscape.probes)  # refuses a huge one
        return super().count(asked)

    def simulate(self, index: int, rng: np.random.Generator) -> Replicate:
        probes, truth, purity = self.genome(rng, self.probes or self.landscape.probes)
        noise = draw(rng, self.noise or self.landscape.noise)
        sample = Sample(f"s{index}", probes, truth + rng.normal(0, noise, len(truth)))
        return Replicate([sample], [truth], {"snr": signal_class(purity / noise)})

    def genome(
        self, rng: np.random.Generator, size: int, focal: float = 0.0
    ) -> tuple[Probes, Floats, float]:
        """Chromosomes of `size` probes, their noise-free values, and the purity behind those."""
        probes = even_probes(self.chromosomes, size)
        segments = self.landscape.segments(rng, size / self.landscape.probes, focal)
        copies, lengths = lay_out(segments, probes)
        purity = draw(rng, self.purity)
        return probes, expected_log2(np.array(copies), purity).repeat(lengths), purity

    def _fitted(self, cohort: Path) -> Landscape:
        from cnseg.engine.batch import fit_samples
        from cnseg.files.inputs import read

        with start_workers() as workers:
            fits = list(fit_samples(Pipeline.build(self.segmenter, None), read(cohort), workers))
        means = np.concatenate([fit.segments.means - fit.baseline.neutral for fit in fits])
        sizes = np.concatenate([fit.segments.sizes for fit in fits])
        copies = np.digitize(means, COPY_BINS)
        normal = copies == NORMAL_COPIES
        if normal.all() or not normal.any():
            raise CnsegError(f"{cohort}: a fit needs both normal and altered segments")
        low, high = np.quantile([fit.profile.noise for fit in fits], (0.1, 0.9))
        return Landscape(
            tuple(np.bincount(copies, minlength=len(COPY_BINS) + 1) / len(copies)),
            tuple(np.quantile(sizes[normal], _VENTILES)),
            tuple(np.quantile(sizes[~normal], _VENTILES)),
            round(sizes.sum() / sum(len(fit.profile.probes.chromosomes) for fit in fits)),
            (low, high),
        )


def signal_class(purity_over_noise: float) -> str:
    return ("low", "medium", "high")[sum(purity_over_noise >= cut for cut in SIGNAL_BINS)]
