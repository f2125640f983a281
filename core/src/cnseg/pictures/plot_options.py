"""What a user can choose of a figure."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from cnseg.model.settings import OneOrMore, Settings

ViewOfFits = Literal["auto", "profile", "levels", "fits", "cohort", "frequency", "heatmap"]
ViewOfScores = Literal[
    "leaderboard",
    "time",
    "scaling",
    "sweep",
    "losses",
    "breakpoints",
    "merging",
    "curves",
    "roc",
    "power",
    "filtering",
    "resolution",
]


class PlotOptions(Settings):
    view: Literal[ViewOfFits, ViewOfScores] = "auto"
    """cohort is frequency over heatmap. auto is profile for one or named samples, else cohort.
    fits is purity against ploidy. Those from leaderboard on are for a benchmark."""
    suite: Annotated[list[str], OneOrMore] = Field(default_factory=list)
    """Of a benchmark, a suite to draw; repeat for several. By default all, or the first."""
    method: Annotated[list[str], OneOrMore] = Field(default_factory=list)
    """Of a benchmark, a row to draw; repeat for several. For losses, the loser comes first."""
    sample: Annotated[list[str], OneOrMore] = Field(default_factory=list)
    """A sample to draw; repeat for several. By default, all."""
    region: str | None = None
    """A chromosome or part of one, such as chr8, chr8:1-2000000 or 8:120M-130M."""
    limit: float | None = Field(None, ge=0.01, le=100)
    """The log2 ratio, up and down, at which the vertical axis or the colour scale ends."""
    width: float = Field(7.2, ge=3, le=50)
    """In inches."""
    height: float | None = Field(None, ge=1.5, le=100)
    """In inches; by default, what the panels need."""
    dpi: int = Field(300, ge=50, le=1200)
    """Pixels to the inch of a PNG, and of the dense layers of an SVG or PDF."""

    @model_validator(mode="after")
    def _levels_are_genome_wide(self) -> Self:
        if self.view in ("levels", "fits") and self.region:
            raise ValueError(f"the {self.view} view is of the whole genome, so it takes no region")
        return self
