"""Groups of options that several jobs share."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BeforeValidator, Field, ValidationError

from cnseg.contracts.method import Settings, UserPath
from cnseg.contracts.segmentation import DEFAULT_SEED
from cnseg.errors import CnsegError, explain
from cnseg.pipeline.arms import Arms
from cnseg.pipeline.facts import SampleFacts, read_sample_sheet
from cnseg.pipeline.filter import Filter
from cnseg.pipeline.run import DEFAULT_CALLER, DEFAULT_SEGMENTER, Pipeline

Model = TypeVar("Model", bound=Settings)

_LENGTH = re.compile(r"([\d.]+(?:e\+?\d\d?)?) ?([km]?)(?:bp?)?", re.IGNORECASE)


def validated(
    model: type[Model],
    values: Mapping[str, Any],
    context: Any = None,
    spell: Callable[[str], str] = repr,
) -> Model:
    """`model` from `values`, or an error that names the key at fault."""
    try:
        return model.model_validate(values, context=context)
    except ValidationError as error:
        raise CnsegError(explain(error, model.model_fields, spell)) from None


def _in_bases(length: Any) -> Any:
    if isinstance(length, str) and (found := _LENGTH.fullmatch(length)):
        return round(float(found[1]) * {"": 1, "k": 1e3, "m": 1e6}[found[2].lower()])
    return 0 if length == "none" else length


class RunOptions(Settings):
    seed: int = Field(DEFAULT_SEED, ge=0, lt=2**31)
    """Seeds everything random."""
    jobs: int | None = Field(None, ge=1, le=1024)
    """Threads; by default, one for each core. Results do not depend on it."""
    cluster: str | None = None
    """The address of a Dask scheduler, whose workers then take the place of local threads."""


class PipelineOptions(SampleFacts, RunOptions):
    method: str = DEFAULT_SEGMENTER
    """The segmenter, as NAME or NAME:key=value,key=value; BROAD+FOCAL combines two."""
    merge: str = "auto"
    """The merger, or none. auto is cluster, except after a segmenter that merges by itself."""
    call: str = DEFAULT_CALLER
    """The caller."""
    filter: bool = False
    """Drop calls that are too narrow or too low, as the 2013 paper does."""
    filter_probes: int = Field(Filter.model_fields["probes"].default, ge=1)
    """With the filter, the fewest probes that a call may have."""
    filter_mads: float = Field(Filter.model_fields["mads"].default, ge=0)
    """With the filter, a call's least distance from the baseline, in MADs of the residuals."""
    sample_sheet: UserPath | None = None
    """A table with the column sample, and any of sex, reference_sex, centre, purity and ploidy."""
    cytobands: UserPath | None = None
    """A cytoband file, by which chromosomes are split into arms."""
    gap: Annotated[int, BeforeValidator(_in_bases), Field(ge=0)] | None = None
    """Split at every gap this long, such as 3Mb; 0 for none. By default, at wide centromeres."""
    gc_correction: bool = True
    """Correct for GC content where the input gives it."""

    @property
    def side_files(self) -> list[Path]:
        return [path for path in (self.sample_sheet, self.cytobands) if path]

    def pipeline(self, **instances: Any) -> Pipeline:
        """`instances` stand in for `method`, `merge` or `call`."""
        methods = {"method": self.method, "merge": self.merge, "call": self.call} | instances
        chosen = Filter(probes=self.filter_probes, mads=self.filter_mads) if self.filter else None
        facts = SampleFacts(**{key: getattr(self, key) for key in SampleFacts.model_fields})
        sheet = read_sample_sheet(self.sample_sheet, facts) if self.sample_sheet else {}
        return replace(
            Pipeline.build(**methods, filter=chosen, seed=self.seed),
            arms=Arms(_q_starts(self.cytobands) if self.cytobands else None, self.gap),
            gc_correction=self.gc_correction,
            facts=facts if sheet else facts.checked("the "),
            sheet=sheet,
        )


def _q_starts(cytobands: Path) -> dict[str, int]:
    from cnseg.readers.cytobands import read_cytobands

    arms = {name: bands.arms for name, bands in read_cytobands(cytobands).items()}
    return {name: found["q"][0] for name, found in arms.items() if "q" in found}
