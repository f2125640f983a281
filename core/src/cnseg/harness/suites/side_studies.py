"""The 2005 paper's two side studies. It gives their idea, and the numbers here are our own."""

from collections.abc import Iterator
from typing import Annotated, ClassVar, Self

import numpy as np
from pydantic import model_validator

from cnseg.builtin.paper_callers import CITATION
from cnseg.harness.suites.layout import Positive, Several, Share, Span, draw, even_probes
from cnseg.harness.suites.tumour import NORMAL_COPIES, Purity, expected_log2, lay_out, signal_class
from cnseg.plugin import Field, Replicate, Sample, Suite

_STATES = (1, 2, 3)
"""Loss, normal and gain, as copies."""


class _OneCopyChanges(Suite):
    citation: ClassVar[str] = CITATION

    chromosomes: int = Field(20, ge=1, le=1000)
    """In each profile."""
    probes: int = Field(100, ge=1)
    """On each chromosome."""
    purity: Span[Purity] = (0.3, 0.7)
    """The range of the share of tumour cells."""
    noise: Span[Positive] = (0.1, 0.2)
    """The range of a sample's noise SD."""

    def count(self, asked: int | None) -> int:
        even_probes(self.chromosomes, self.probes)  # refuses a huge genome
        return super().count(asked)

    def _observed(
        self, index: int, copies: np.ndarray, rng: np.random.Generator, **strata: str
    ) -> Replicate:
        purity, noise = draw(rng, self.purity), draw(rng, self.noise)
        truth = expected_log2(copies, purity)
        values = truth + rng.normal(0, noise, len(truth))
        sample = Sample(f"s{index}", even_probes(self.chromosomes, self.probes), values)
        return Replicate([sample], [truth], strata | {"snr": signal_class(purity / noise)})


class ResolutionSuite(_OneCopyChanges):
    """One gain or loss of a set length on each chromosome. Replicates take the lengths in turn."""

    name: ClassVar[str] = "resolution"
    default_replicates: ClassVar[int] = 90

    lengths: Several[Annotated[int, Field(ge=1)]] = (1, 2, 3, 5, 8, 12, 20, 30, 50)
    """In probes."""

    @model_validator(mode="after")
    def _lengths_fit(self) -> Self:
        if max(self.lengths) + 2 > self.probes:
            raise ValueError(f"a length of {max(self.lengths)} does not fit inside a chromosome")
        return self

    @property
    def design_cells(self) -> int:
        return len(self.lengths)

    def simulate(self, index: int, rng: np.random.Generator) -> Replicate:
        length = self.lengths[index % len(self.lengths)]
        probes = even_probes(self.chromosomes, self.probes)
        starts = probes.offsets[:-1] + rng.integers(1, self.probes - length, self.chromosomes)
        copies = np.full(len(probes), NORMAL_COPIES)
        copies[starts[:, None] + np.arange(length)] += rng.choice((-1, 1), (self.chromosomes, 1))
        return self._observed(index, copies, rng, length=str(length))


class MarkovSuite(_OneCopyChanges):
    """Loss, normal and gain from a transition matrix, after Hupé et al. (2004)."""

    name: ClassVar[str] = "markov"

    transitions: tuple[Share, ...] = Field(
        (0.97, 0.025, 0.005, 0.004, 0.992, 0.004, 0.005, 0.025, 0.97), min_length=9, max_length=9
    )
    """From one probe to the next: the rows of loss, normal and gain, each adding up to 1."""

    @model_validator(mode="after")
    def _rows_are_probabilities(self) -> Self:
        matrix = np.reshape(self.transitions, (3, 3))
        if not np.allclose(matrix.sum(axis=1), 1) or (matrix.diagonal() == 1).any():
            raise ValueError("each row of transitions must add up to 1, and let its state end")
        return self

    def simulate(self, index: int, rng: np.random.Generator) -> Replicate:
        matrix = np.reshape(self.transitions, (3, 3))
        balance = np.vstack((matrix.T - np.eye(3), np.ones(3)))
        stationary = np.linalg.lstsq(balance, np.array([0.0, 0, 0, 1]))[0].clip(0)
        layout = even_probes(1, self.probes)
        firsts = rng.choice(3, self.chromosomes, p=stationary / stationary.sum())
        parts = [np.repeat(*lay_out(_runs(matrix, first, rng), layout)) for first in firsts]
        return self._observed(index, np.concatenate(parts), rng)


def _runs(matrix: np.ndarray, state: int, rng: np.random.Generator) -> Iterator[tuple[int, int]]:
    """The chain as endless copy numbers and lengths."""
    while True:
        leaving = np.where(np.arange(3) == state, 0, matrix[state]).cumsum()
        yield _STATES[state], rng.geometric(min(leaving[-1], 1))
        state = leaving.searchsorted(rng.random() * leaving[-1], side="right")
