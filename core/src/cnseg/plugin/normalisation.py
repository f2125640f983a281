"""Normalisers: a profile in, a profile out, perhaps after learning from other samples."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray

from cnseg.model.arrays import Floats
from cnseg.model.errors import CnsegError, InvalidResultError
from cnseg.model.probe_grid import find_probes
from cnseg.model.samples import COUNTED_READS, MATCHED_NORMAL, Probes, Profile
from cnseg.plugin.method import Method
from cnseg.plugin.validation import checked_tracks


@dataclass(frozen=True, eq=False)
class Learned:
    """What a normaliser keeps of other samples. It is arrays alone, so the core can save it."""

    probes: Probes | None = None
    per_probe: Mapping[str, Floats] = field(default_factory=dict)
    """Arrays whose last axis runs over `probes`."""
    overall: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    """Any other arrays, of numbers or text. `reference_sex` becomes that fact of each sample."""
    left_out: Mapping[int, str] = field(default_factory=dict)
    """By their place among the profiles, those that were not used and why. The core names them."""

    def on(self, profile: Profile) -> dict[str, Floats]:
        """`per_probe` at the profile's own probes, with NaN at those that were never seen."""
        if self.probes is None or (at := find_probes(profile.probes, self.probes)).max() < 0:
            raise CnsegError("the sample shares no probe with those that were learned from")
        return {k: np.where(at < 0, np.nan, array[..., at]) for k, array in self.per_probe.items()}


class Normaliser(Method):
    """Removes a bias from a profile before it is segmented."""

    kind: ClassVar[str] = "normaliser"
    learns_from: ClassVar[Literal["normals", "samples"] | None] = None
    """Whose profiles `learn` is given: those of `--normals`, or those of the run itself."""
    learns_in_one_pass: ClassVar[bool] = False
    """If so, `learn` gets an iterator, and each profile is read only when its turn comes."""
    comes_first: ClassVar[bool] = False
    """Whether it runs before the default normalisers, and not after them."""

    def learn(self, profiles: Sequence[Profile]) -> Learned:
        """Called once a run, with profiles that the normalisers before this one have treated."""
        return Learned()

    @abstractmethod
    def normalise(self, profile: Profile, learned: Learned) -> Profile:
        """`profile.with_values(...)`, in which NaN or a weight of zero masks a probe."""


def checked_profile(result: Profile, given: Profile) -> Profile:
    if not isinstance(result, Profile):
        raise InvalidResultError(f"expected a Profile, not {type(result).__name__}")
    count = len(result.probes)
    if {np.shape(a) for a in (result.values, result.weights) if a is not None} != {(count,)}:
        raise InvalidResultError(f"expected a value, and any weight, for each of {count} probes")
    for name in given.tracks.keys() - result.tracks.keys() - {COUNTED_READS, MATCHED_NORMAL}:
        raise InvalidResultError(f"it dropped the track '{name}'; use `profile.with_values`")
    if result.probes is not given.probes and find_probes(result.probes, given.probes).min() < 0:
        raise InvalidResultError("it may drop probes, but not add or move any")
    return replace(result, tracks=checked_tracks(result.tracks, count))


def checked_learned(result: Learned) -> Learned:
    if not isinstance(result, Learned):
        raise InvalidResultError(f"expected a Learned, not {type(result).__name__}")
    per_probe = {name: np.asarray(array, np.float64) for name, array in result.per_probe.items()}
    overall = {name: np.asarray(array) for name, array in result.overall.items()}
    if any(array.shape[-1:] != (len(result.probes or ()),) for array in per_probe.values()):
        raise InvalidResultError("the last axis of each of `per_probe` must run over `probes`")
    if any(array.dtype == object for array in overall.values()):
        raise InvalidResultError("`overall` must hold arrays of numbers or text")
    return Learned(result.probes, per_probe, overall, result.left_out)
