"""One fit for the whole genome, with shared levels and a model of the array's own noise."""

from typing import ClassVar, Literal

from cnseg.plugin import Context, Field, Profile, Segmentation, Segmenter, TuningGrid, hookimpl

CNSEG_API_VERSION = 4

ODDS = {"lowest": 0.025, "low": 0.2, "normal": 1.0, "high": 3.0, "highest": 10.0}
"""What each sensitivity multiplies the prior odds of a breakpoint by."""


class Joint(Segmenter):
    """Fits the genome with shared levels as a prior, and learns its noise, tails and waves."""

    name: ClassVar[str] = "joint"
    takes_turns: ClassVar[bool] = True
    citation: ClassVar[str] = "cnseg's own method."
    shares_levels: ClassVar[bool] = True
    tuning_grid: ClassVar[TuningGrid] = {"sensitivity": tuple(ODDS)}

    sensitivity: Literal["lowest", "low", "normal", "high", "highest"] = "normal"
    """Higher finds more faint and narrow changes, and makes more false calls."""
    min_step: float = Field(0.04, gt=0)
    """The least difference between two shared levels, in log2. A segment may lie between them."""

    def segment(self, profile: Profile, context: Context) -> Segmentation:
        from cnseg_joint.segments import segment

        return segment(profile, context, ODDS[self.sensitivity], self.min_step)


@hookimpl
def cnseg_segmenters() -> list[type[Segmenter]]:
    return [Joint]
