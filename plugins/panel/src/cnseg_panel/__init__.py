"""Normalisers for read counts, and for the noise that samples share."""

from collections.abc import Iterable, Sequence
from typing import ClassVar, Literal

from cnseg.plugin import (
    COUNTED_READS,
    MATCHED_NORMAL,
    Field,
    Learned,
    Normaliser,
    Profile,
    hookimpl,
)

CNSEG_API_VERSION = 3


class Counts(Normaliser):
    """Makes ratios of a whole genome's read counts: with masks, mappability and weights."""

    name: ClassVar[str] = "counts"
    takes_turns: ClassVar[bool] = True
    citation: ClassVar[str] = "cnseg's own method."
    uses_tracks: ClassVar[Sequence[str]] = (COUNTED_READS, "gc", "mappability")

    min_mappability: float = Field(0.75, ge=0, le=1)
    """A bin is masked if its mappability is under this share of the typical bin's."""
    targeted: bool = False
    """Take captured targets without normals, though uneven capture then looks like changes."""

    def normalise(self, profile: Profile, learned: Learned) -> Profile:
        if COUNTED_READS not in profile.tracks:
            return profile
        from cnseg_panel.counts import ratios_of

        return ratios_of(profile, self.min_mappability, self.targeted)


class Panel(Normaliser):
    """Subtracts each bin's level in the normals, and the patterns that vary between them."""

    name: ClassVar[str] = "panel"
    citation: ClassVar[str] = "cnseg's own method."
    learns_from: ClassVar[Literal["normals"]] = "normals"
    learns_in_one_pass: ClassVar[bool] = True
    comes_first: ClassVar[bool] = True
    uses_tracks: ClassVar[Sequence[str]] = (COUNTED_READS, MATCHED_NORMAL)

    components: int = Field(30, ge=0, le=200)
    """The most patterns that are learned from the normals."""

    def learn(self, profiles: Iterable[Profile]) -> Learned:
        from cnseg_panel.normals import learn_panel

        return learn_panel(profiles, self.components)

    def normalise(self, profile: Profile, learned: Learned) -> Profile:
        from cnseg_panel.against_panel import against_panel

        return against_panel(profile, learned)


class Cohort(Normaliser):
    """Subtracts the noise that a sample shares with the run's other samples."""

    name: ClassVar[str] = "cohort"
    citation: ClassVar[str] = "cnseg's own method."
    learns_from: ClassVar[Literal["samples"]] = "samples"
    learns_in_one_pass: ClassVar[bool] = True

    components: int = Field(100, ge=1, le=200)
    """The most patterns that are learned from the samples' residuals."""

    def learn(self, profiles: Iterable[Profile]) -> Learned:
        from cnseg_panel.cohort import learn_cohort

        return learn_cohort(profiles, self.components)

    def normalise(self, profile: Profile, learned: Learned) -> Profile:
        from cnseg_panel.cohort import against_cohort

        return against_cohort(profile, learned)


@hookimpl
def cnseg_normalisers() -> list[type[Normaliser]]:
    return [Counts, Panel, Cohort]
