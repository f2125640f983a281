"""From a sample to a profile: without its missing values, and with weights of mean 1."""

import numpy as np

from cnseg.model.arrays import Floats, read_only
from cnseg.model.errors import CnsegError
from cnseg.model.samples import Profile, Sample, Tracks, usable_probes
from cnseg.plugin.method import Method


class UnusableSampleError(CnsegError):
    """Nothing can be made of one sample. A batch goes on without it."""


def to_profile(sample: Sample) -> Profile:
    usable = usable_probes(sample.values, sample.weights)
    count = np.count_nonzero(usable)
    if not count:
        raise UnusableSampleError(f"sample '{sample.name}' has no usable value")
    if count < len(usable):
        sample = sample.select(usable)
    if (weights := sample.weights) is not None:
        weights = weights / weights.max()  # so that their sum cannot overflow
        weights = None if weights.min() == 1 else read_only(_floored(weights / weights.mean()))
    values = read_only(sample.values.astype(np.float64, copy=False))
    tracks = {name: read_only(track) for name, track in sample.tracks.items()}
    return Profile(sample.probes, values, weights, tracks)


def _floored(weights: Floats) -> Floats:
    """A smaller weight would vanish in a running sum, and a kernel would divide by zero."""
    return np.maximum(weights, 1e-6)


def require_tracks(method: Method, sample: str, tracks: Tracks) -> None:
    for track in method.needs_tracks:
        if track not in tracks:
            raise UnusableSampleError(
                f"sample '{sample}' lacks the track '{track}', which {method.kind} "
                f"'{method.name}' needs. If a column holds it, read it with --track {track}=COLUMN"
            )
