"""Estimators: from segments to facts about the sample, and to further columns."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from numpy.typing import ArrayLike

from cnseg.model.samples import Profile
from cnseg.model.segments import Baseline, Segments
from cnseg.plugin.method import Method
from cnseg.plugin.validation import Segmentation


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
    fits: Mapping[str, ArrayLike] | None = None
    """The sample's rows of `fits.tsv`, best first: `purity`, `ploidy`, and any further numbers."""
    landscape: Mapping[str, ArrayLike] | None = None
    """With `fits`: a `score` for each `purity` and `ploidy` of a grid, as log odds to the best."""
    notice: str = ""
    """Something that the user should hear. The core names the sample."""


class Estimator(Method):
    """Finds out what a sample's segments say about it as a whole."""

    kind: ClassVar[str] = "estimator"
    uses_facts: ClassVar[Sequence[str]] = ("centre", "sex")
    """Where only later estimators add one of these, it is shown what they would say."""
    acts_on: ClassVar[Sequence[str]] = ()
    """If any tracks are named, it is passed over for a sample that has none of them."""

    def applies_to(self, profile: Profile) -> bool:
        return not self.acts_on or not profile.tracks.keys().isdisjoint(self.acts_on)

    def recut(self, profile: Profile, segments: Segments) -> Segmentation | None:
        """Other breakpoints, if its tracks show them. The first that gives any stands."""
        return None

    @abstractmethod
    def estimate(
        self, profile: Profile, segments: Segments, baseline: Baseline, facts: Mapping[str, Any]
    ) -> Estimate:
        """`baseline` and `facts` are what is known so far."""
