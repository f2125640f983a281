"""What a user can choose of a figure."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from cnseg.model.settings import OneOrMore, Settings, UserPath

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
    """A chromosome or part of one, such as chr8, chr8:1-2000000 or 8:120-130M; or a gene."""
    genes: UserPath | None = None
    """A BED, GTF or refFlat file of genes; by default, the result's own."""
    label: Annotated[list[str], OneOrMore] = Field(default_factory=list)
    """A gene to label; repeat for several. By default, those of a region that has up to 30."""
    cytobands: UserPath | None = None
    """A cytoband file, for an ideogram; by default, the result's own."""
    phenotypes: UserPath | None = None
    """With the trait, a table with a row for each sample."""
    trait: str | None = None
    """The column of the phenotypes by which the heatmap's rows are grouped."""
    limit: float | None = Field(None, ge=0.01, le=100)
    """The log2 ratio, up and down, at which the vertical axis or the colour scale ends."""
    width: float = Field(7.2, ge=3, le=50)
    """In inches."""
    height: float | None = Field(None, ge=1.5, le=100)
    """In inches; by default, what the panels need."""
    dpi: int = Field(300, ge=50, le=1200)
    """Pixels to the inch of a PNG, and of the dense layers of an SVG or PDF."""

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        if self.view in ("levels", "fits") and self.region:
            raise ValueError(f"the {self.view} view is of the whole genome, so it takes no region")
        if (self.phenotypes is None) != (self.trait is None):
            raise ValueError("grouping the heatmap takes both --phenotypes and --trait")
        return self
