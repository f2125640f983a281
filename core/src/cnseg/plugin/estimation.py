"""Estimators: from segments to facts about the sample, and to further columns."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from numpy.typing import ArrayLike

from cnseg.model.samples import Profile
from cnseg.model.segments import Baseline, Segments
from cnseg.plugin.method import Method


@dataclass(slots=True)
class Estimate:
    """An estimator's result. What the user stated, or an earlier estimator gave, stands."""

    facts: Mapping[str, Any] | None = None
    """Any of `adds_facts`. `centre` becomes the baseline's level, and `sex` its sex."""
    columns: Mapping[str, ArrayLike] | None = None
    """For any of `adds_columns`, an entry for each segment."""
    neutral: ArrayLike | None = None
    """Each segment's level if unaltered, where that is not the centre throughout."""
    stated: ArrayLike | None = None
    """With `neutral`: the part of it that follows from the known facts alone."""
    absent: ArrayLike | None = None
    """With `neutral`: whether the sample lacks each segment's DNA, which then gets no call."""


class Estimator(Method):
    """Finds out what a sample's segments say about it as a whole."""

    kind: ClassVar[str] = "estimator"
    uses_facts: ClassVar[Sequence[str]] = ("centre", "sex")
    """Where only later estimators add one of these, it is shown what they would say."""

    @abstractmethod
    def estimate(
        self, profile: Profile, segments: Segments, baseline: Baseline, facts: Mapping[str, Any]
    ) -> Estimate:
        """`baseline` and `facts` are what is known so far."""
