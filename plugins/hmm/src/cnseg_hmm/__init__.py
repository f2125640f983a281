"""The hidden Markov model of Fridlyand et al. (2004), as the R package aCGH fits it."""

import math
from typing import ClassVar, Literal

import numpy as np

from cnseg.plugin import (
    Chromosome,
    ChromosomeSegmenter,
    Field,
    Segmentation,
    Segmenter,
    TuningGrid,
    hookimpl,
)

TOLERANCE_PROBES = 2000


class Hmm(ChromosomeSegmenter):
    """A Gaussian hidden Markov model for each chromosome, with its states counted by AIC or BIC."""

    name: ClassVar[str] = "hmm"
    citation: ClassVar[str] = "Fridlyand et al. (2004), Journal of Multivariate Analysis 90:132"
    tuning_grid: ClassVar[TuningGrid] = {
        "criterion": ("aic", "bic"),
        "recursion": ("acgh", "textbook"),
    }

    criterion: Literal["aic", "bic"] = "aic"
    """How the number of states is chosen. BIC chooses fewer."""
    max_states: int = Field(5, ge=1, le=5)
    """The most states that a chromosome may have."""
    recursion: Literal["acgh", "textbook"] = "acgh"
    """aCGH's backward pass, which tends to place a change one probe early, or Baum and Welch's."""
    iterations: int = Field(100, ge=1, le=10_000)
    """The most EM iterations for each number of states."""
    tolerance: float = Field(0.01, ge=0)
    """EM stops when the log-likelihood gains less than this, for each 2,000 probes or fewer."""

    def segment_chromosome(self, chromosome: Chromosome) -> Segmentation:
        from cnseg_hmm.selection import best_model

        values = chromosome.values
        penalty = 1.0 if self.criterion == "aic" else math.log(len(values)) / 2
        # The likelihood grows with the probes, so a fixed tolerance would take ever more rounds.
        tolerance = self.tolerance * max(1.0, len(values) / TOLERANCE_PROBES)
        settings = (self.recursion == "acgh", self.iterations, tolerance)
        return Segmentation(
            *best_model(values, np.sort(values), self.max_states, penalty, settings)
        )


@hookimpl
def cnseg_segmenters() -> list[type[Segmenter]]:
    return [Hmm]
