"""Groups of options that several jobs share."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from pydantic import Field, ValidationError

from cnseg.contracts.method import Settings
from cnseg.contracts.segmentation import DEFAULT_SEED
from cnseg.errors import CnsegError, explain
from cnseg.pipeline.filter import Filter
from cnseg.pipeline.run import DEFAULT_CALLER, DEFAULT_SEGMENTER, Pipeline

Model = TypeVar("Model", bound=Settings)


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


class RunOptions(Settings):
    seed: int = Field(DEFAULT_SEED, ge=0, lt=2**31)
    """Seeds everything random."""
    jobs: int | None = Field(None, ge=1, le=1024)
    """Threads; by default, one for each core. Results do not depend on it."""
    cluster: str | None = None
    """The address of a Dask scheduler, whose workers then take the place of local threads."""


class PipelineOptions(RunOptions):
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

    def pipeline(self, **instances: Any) -> Pipeline:
        """`instances` stand in for `method`, `merge` or `call`."""
        methods = {"method": self.method, "merge": self.merge, "call": self.call} | instances
        chosen = Filter(probes=self.filter_probes, mads=self.filter_mads) if self.filter else None
        return Pipeline.build(**methods, filter=chosen, seed=self.seed)
