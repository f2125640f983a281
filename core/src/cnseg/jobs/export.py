from pathlib import Path
from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, model_validator

from cnseg.contracts.method import Settings, UserPath
from cnseg.jobs.base import Display, Job, OneOrMore, Positional

# For each side file, the targets that need it and those that can use it.
_NEEDED_BY = {"genes": ("genes",), "cytobands": ("arms", "bands")}
_USED_BY = {"genes": ("genes", "cns"), "cytobands": ("arms", "bands", "genes", "bed")}
_TABLES = ("genes", "arms", "bands")
_COMPRESSED = (".gz", ".bgz", ".bz2", ".zst", ".zip", ".bcf")


class ExportOptions(Settings):
    to: Literal["seg", "gistic", "cbioportal", "bed", "vcf", "cns", "genes", "arms", "bands"]
    """Another tool's format; or a table of genes by samples, of arm-level calls, or of segments
    with their band names."""
    output: UserPath
    """The file to write; a table may be .xlsx. For cns with several samples, a folder."""
    sample: Annotated[list[str], OneOrMore] = Field([])
    """Export only this sample. May be repeated."""
    genes: UserPath | None = None
    """A BED or GTF file of genes."""
    cytobands: UserPath | None = None
    """A cytoband file, as UCSC gives it."""
    values: Literal["log2", "call"] = "log2"
    """What the table of genes holds."""
    arm_share: float = Field(0.8, gt=0.5, le=1)
    """How much of an arm's measured length must be gained, or lost, for an arm-level call."""

    @model_validator(mode="after")
    def _fits_the_target(self) -> Self:
        for side, users in _USED_BY.items():
            if getattr(self, side) is None and self.to in _NEEDED_BY[side]:
                raise ValueError(f"the export to {self.to} needs --{side} FILE")
            if getattr(self, side) is not None and self.to not in users:
                raise ValueError(f"--{side} is for the exports to {', '.join(users)}")
        suffix = self.output.suffix.lower()
        if suffix in _COMPRESSED or (suffix == ".xlsx" and self.to not in _TABLES):
            raise ValueError(f"the export to {self.to} is plain text, so it cannot end in {suffix}")
        return self


class ExportJob(ExportOptions, Job):
    """Write a result in another tool's format, or by gene, arm or band."""

    command: ClassVar[str] = "export"

    result: Annotated[UserPath, Positional("DIR")]
    """The folder that `cnseg segment` wrote."""

    def run(self, display: Display) -> list[Path]:
        from cnseg.exports.api import write_export

        written = write_export(self.result, self, display)
        shown = " and ".join(map(str, written))
        display.say(
            f"Wrote {shown}"
            if len(written) <= 2
            else f"Wrote {len(written)} files in {self.output}"
        )
        return written
