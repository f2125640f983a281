"""The core's merger, which follows a segmenter by default."""

from typing import ClassVar

from cnseg.plugin import Floats, Merger, Profile, Segments, hookimpl


class ClusterMerger(Merger):
    """Joins the levels that noise and waves cannot tell apart."""

    name: ClassVar[str] = "cluster"

    def merge(self, profile: Profile, segments: Segments) -> Floats:
        return segments.levels


@hookimpl
def cnseg_mergers() -> list[type[Merger]]:
    return [ClusterMerger]
