"""What the simulated suites share: their probes, and the types of their parameters."""

from functools import lru_cache
from typing import Annotated, TypeVar

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field

from cnseg.plugin import CnsegError, Column, Probes

MAX_PROBES = 20_000_000

Item = TypeVar("Item")


def _in_order(ends: tuple[float, ...]) -> tuple[float, ...]:
    if ends[0] > ends[-1]:
        raise ValueError("the lower end comes first")
    return ends


def _several(value: object) -> object:
    return [value] if isinstance(value, str | int | float) else value


Several = Annotated[tuple[Item, ...], BeforeValidator(_several), Field(min_length=1)]
"""One value or more."""
Span = Annotated[Several[Item], Field(max_length=2), AfterValidator(_in_order)]
"""The two ends of a uniform distribution, or one fixed value."""
Positive = Annotated[float, Field(gt=0, le=1000)]
Share = Annotated[float, Field(ge=0, le=1)]


@lru_cache(maxsize=16)
def even_probes(chromosomes: int, probes: int) -> Probes:
    """Chromosomes 1, 2, ... of `probes` evenly spaced probes each."""
    if chromosomes * probes > MAX_PROBES:
        raise CnsegError(
            f"a simulated profile may have {MAX_PROBES:,} probes, not {chromosomes * probes:,}"
        )
    return Probes.spaced([probes] * chromosomes)


def draw(rng: np.random.Generator, span: tuple[float, ...]) -> float:
    return rng.uniform(span[0], span[-1])


TRUE_ALLELES = {
    "major": Column("The copies of the commoner allele", int),
    "minor": Column("The copies of the rarer allele", int),
}
