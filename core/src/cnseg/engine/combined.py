"""`BROAD+FOCAL`: any two segmenters as one, after the 2013 paper's `cbs+lrs`."""

from typing import ClassVar

import numpy as np
from pydantic import SerializeAsAny

from cnseg.engine.call_filter import Filter
from cnseg.engine.stages import segments_by
from cnseg.model.arrays import Indices, mad
from cnseg.model.samples import Profile
from cnseg.plugin.method import Method
from cnseg.plugin.segmentation import Context, Segmenter


class Combined(Segmenter):
    """One segmenter for broad events, then another, filtered, for focal ones in what is left."""

    name: ClassVar[str] = "combined"

    broad: SerializeAsAny[Segmenter]
    focal: SerializeAsAny[Segmenter]

    @property
    def label(self) -> str:
        return f"{self.broad.label}+{self.focal.label}"

    def segment(self, profile: Profile, context: Context) -> Indices:
        broad = segments_by(self.broad, profile, context)
        # Means, not levels: what a shrunken or shared level leaves over is no focal event.
        residuals = profile.values - broad.per_probe(broad.means)
        left_over = profile.with_values(residuals)
        focal = segments_by(self.focal, left_over, context)
        noise = mad(residuals - focal.per_probe(focal.means))
        events = np.flatnonzero(Filter().passes(focal.sizes, focal.means, noise))
        ends = np.concatenate((focal.bounds[events], focal.bounds[events + 1]))
        return np.union1d(broad.bounds, ends)[1:-1]


def parts_of(method: Method) -> list[Method]:
    return [*parts_of(method.broad), method.focal] if isinstance(method, Combined) else [method]
