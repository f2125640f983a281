"""GC correction."""

from collections.abc import Sequence
from typing import ClassVar

from cnseg.plugin import Learned, Normaliser, Profile, covariate_bias


class GcNormaliser(Normaliser):
    """Subtracts a smooth curve of bias against GC content, where the input gives that."""

    name: ClassVar[str] = "gc"
    takes_turns: ClassVar[bool] = True
    citation: ClassVar[str] = "cnseg's own method."
    uses_tracks: ClassVar[Sequence[str]] = ("gc",)

    def normalise(self, profile: Profile, learned: Learned) -> Profile:
        if "gc" not in profile.tracks:
            return profile
        return profile.with_values(profile.values - covariate_bias(profile, profile.tracks["gc"]))
