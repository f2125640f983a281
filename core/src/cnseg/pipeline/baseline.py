"""The baseline of a sample."""

import numpy as np

from cnseg.model.samples import Profile
from cnseg.model.segments import Baseline, Segments
from cnseg.pipeline.centre import unaltered_level


def find_baseline(profile: Profile, segments: Segments) -> Baseline:
    level = unaltered_level(profile, segments)
    return Baseline(level, np.full(len(segments), level), np.zeros(len(segments)))
