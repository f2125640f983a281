"""Suites, which know the truth, and evaluators, which score against it."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from cnseg.contracts.method import Method
from cnseg.model.arrays import Floats
from cnseg.model.samples import Sample
from cnseg.model.segments import Fit


@dataclass(frozen=True, eq=False)
class Replicate:
    """One draw from a suite: usually one sample, but a whole data set for cohort studies."""

    samples: Sequence[Sample]
    truths: Sequence[Floats]
    """For each sample, every probe's noise-free log2 ratio; 0 is unaltered."""
    strata: Mapping[str, str] = field(default_factory=dict)
    """What scores may be split by, such as the signal to noise."""
    extras: Mapping[str, np.ndarray] = field(default_factory=dict)
    """Further truth for this suite's own evaluators, such as each sample's class."""


@dataclass(frozen=True, eq=False)
class Trial:
    """What one method made of one replicate."""

    replicate: Replicate
    fits: Sequence[Fit]
    """One for each sample."""
    seconds: float
    refit: Callable[[Sample], Fit]
    """The same method, for evaluators that segment something further."""
    rng: np.random.Generator
    """The same stream for every method on this replicate."""


class Suite(Method):
    """A source of profiles whose truth is known."""

    kind: ClassVar[str] = "suite"

    @abstractmethod
    def simulate(self, index: int, rng: np.random.Generator) -> Replicate:
        """Replicate number `index`, drawn from `rng` alone."""


class Evaluator(Method):
    """Scores a method's result against the truth."""

    kind: ClassVar[str] = "evaluator"

    @abstractmethod
    def evaluate(self, trial: Trial) -> Mapping[str, float]:
        """Metrics by name, NaN where one is undefined; none if it does not apply to this trial."""
