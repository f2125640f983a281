"""Two classes of tumours, after section 3.1 of Willenbrock and Fridlyand (2005)."""

from dataclasses import replace
from typing import Annotated, ClassVar

import numpy as np

from cnseg.builtin.paper_callers import CITATION
from cnseg.harness.suites.layout import MAX_PROBES, Positive, Span, draw, even_probes
from cnseg.harness.suites.tumour import BREAST_TUMOURS, NORMAL_COPIES, expected_log2, lay_out
from cnseg.plugin import CnsegError, Field, Indices, Probes, Replicate, Sample, Suite

SMALLEST_CLASS = 3
ENRICHMENT = 2
"""Altered segments are drawn with this weight, since each sample carries only some of them."""

_TEMPLATES = replace(
    BREAST_TUMOURS,
    shares=tuple(
        share if copies == NORMAL_COPIES else ENRICHMENT * share
        for copies, share in enumerate(BREAST_TUMOURS.shares)
    ),
)


class AssociationSuite(Suite):
    """Data sets whose samples each follow one of two templates, for tests of association."""

    name: ClassVar[str] = "association"
    citation: ClassVar[str] = CITATION
    default_replicates: ClassVar[int] = 20
    evaluators: ClassVar[tuple[str, ...]] = ("association",)
    headline: ClassVar[str] = "segments_sensitivity"

    samples: int = Field(20, ge=2 * SMALLEST_CLASS, le=10_000)
    """In each data set."""
    chromosomes: int = Field(1, ge=1, le=1000)
    """In each profile."""
    probes: int = Field(500, ge=1)
    """On each chromosome."""
    penetrance: float = Field(0.7, ge=0, le=1)
    """The chance that a sample carries each alteration of its template."""
    purity: Span[Annotated[float, Field(gt=0, lt=1)]] = (0.3, 0.7)
    """The range of the share of tumour cells."""
    noise: Span[Positive] = (0.1, 0.2)
    """The range of a sample's noise SD."""

    def count(self, asked: int | None) -> int:
        if self.samples * self.chromosomes * self.probes > 10 * MAX_PROBES:
            raise CnsegError(f"a data set may hold at most {10 * MAX_PROBES:,} values")
        return super().count(asked)

    def simulate(self, index: int, rng: np.random.Generator) -> Replicate:
        probes = even_probes(self.chromosomes, self.probes)
        templates = [_template(rng, probes), _template(rng, probes)]
        classes = self._classes(rng)
        samples, truths = [], []
        for number, (copies, lengths) in enumerate(templates[drawn] for drawn in classes):
            carried = np.where(rng.random(len(copies)) < self.penetrance, copies, NORMAL_COPIES)
            truths.append(expected_log2(carried, draw(rng, self.purity)).repeat(lengths))
            noise = rng.normal(0, draw(rng, self.noise), len(probes))
            samples.append(Sample(f"d{index}s{number}", probes, truths[-1] + noise))
        differential = np.repeat(*templates[0]) != np.repeat(*templates[1])
        return Replicate(samples, truths, extras={"class": classes, "differential": differential})

    def _classes(self, rng: np.random.Generator) -> Indices:
        while True:
            classes = rng.integers(2, size=self.samples)
            if SMALLEST_CLASS <= classes.sum() <= self.samples - SMALLEST_CLASS:
                return classes


def _template(rng: np.random.Generator, probes: Probes) -> tuple[Indices, Indices]:
    copies, lengths = lay_out(_TEMPLATES.segments(rng), probes)
    return np.array(copies), np.array(lengths)
