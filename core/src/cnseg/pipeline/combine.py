"""`BROAD+FOCAL`: any two segmenters as one, after the 2013 paper's `cbs+lrs`."""

from typing import ClassVar

import numpy as np
from pydantic import SerializeAsAny

from cnseg.contracts.results import checked_segments
from cnseg.contracts.segmentation import Context, Segmenter
from cnseg.model.arrays import Indices, mad, read_only
from cnseg.model.samples import Profile
from cnseg.model.segments import Segments
from cnseg.pipeline.filter import Filter
from cnseg.pipeline.guard import blaming


class Combined(Segmenter):
    """One segmenter for broad events, then another, filtered, for focal ones in what is left."""

    name: ClassVar[str] = "combined"

    broad: SerializeAsAny[Segmenter]
    focal: SerializeAsAny[Segmenter]

    @property
    def label(self) -> str:
        return f"{self.broad.label}+{self.focal.label}"

    def segment(self, profile: Profile, context: Context) -> Indices:
        broad = _run(self.broad, profile, context)
        # Means, not levels: what a shrunken or shared level leaves over is no focal event.
        residuals = read_only(profile.values - broad.per_probe(broad.means))
        left_over = Profile(profile.probes, residuals, profile.weights)
        focal = _run(self.focal, left_over, context)
        noise = mad(residuals - focal.per_probe(focal.means))
        events = np.flatnonzero(Filter().passes(focal.sizes, focal.means, noise))
        ends = np.concatenate((focal.bounds[events], focal.bounds[events + 1]))
        return np.union1d(broad.bounds, ends)[1:-1]


def _run(segmenter: Segmenter, profile: Profile, context: Context) -> Segments:
    with blaming(segmenter):
        return checked_segments(segmenter.segment(profile, context), profile)
