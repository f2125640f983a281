"""The options of `associate` and `classify`, which compare two classes of samples."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from cnseg.engine.job import RunOptions
from cnseg.files.annotation import KEPT
from cnseg.model.errors import CnsegError
from cnseg.model.settings import validated
from cnseg.segmenting.pipeline_options import PipelineOptions


def _joined(value: Any) -> Any:
    """Lets Python and configs give a contrast as a pair, and classes as numbers."""
    if isinstance(value, list | tuple):
        return ",".join(map(str, value))
    return str(value) if isinstance(value, int | float) else value


class TraitOptions(PipelineOptions):
    smallest_group: ClassVar[int] = 2

    trait: str | None = None
    """The column of the phenotypes that divides the samples."""
    contrast: Annotated[str | None, BeforeValidator(_joined)] = None
    """The classes to compare, as CASE,CONTROL; or CASE, for one class against all others."""

    def following(self, config: Mapping[str, Any]) -> Self:
        """With the settings that made a result, whose segments are used as they stand."""
        keys = PipelineOptions.model_fields.keys() - {*RunOptions.model_fields, "normals"}
        made = {key: config[key] for key in keys & config.keys()}
        stated = self.model_dump(mode="json", include=self.model_fields_set)
        made |= {
            key: stated[key] for key in KEPT if stated.get(key)
        }  # they only name what is found
        for key, value in stated.items():
            if made.get(key, value) != value:
                raise CnsegError(
                    f"these samples are already segmented, with {key} '{made[key]}'; "
                    f"to use '{value}', start from their log ratios"
                )
        return validated(type(self), self.model_dump() | made)


class AssociationOptions(TraitOptions):
    on: Literal["probes", "segments", "statistic"] = "probes"
    """Test each probe's own value, or its segmented value; or segment the probes' t statistics."""
    permutations: int = Field(1000, ge=1, le=1_000_000)
    """How often the classes are shuffled."""
    adjust: Literal["maxt", "gfwer", "fdr"] = "maxt"
    """What alpha bounds: the chance of any false probe, that of more than k, or their share."""
    k: int = Field(10, ge=0)
    """With gfwer, the number of false probes that is tolerated."""
    alpha: float = Field(0.05, gt=0, lt=1)
    """A probe is significant if its adjusted p-value is at most this."""

    @model_validator(mode="after")
    def _can_reach_alpha(self) -> Self:
        if self.adjust != "fdr" and 1 / (self.permutations + 1) > self.alpha:
            raise ValueError(
                f"{self.permutations} permutations cannot give a p-value as small as {self.alpha}"
            )
        return self


def _split(value: Any) -> Any:
    """Lets the command line give several numbers at once, between commas."""
    items = value if isinstance(value, list | tuple | range) else [value]
    return [part for item in items for part in str(item).split(",")]


class ClassificationOptions(TraitOptions):
    smallest_group: ClassVar[int] = 3

    top: Annotated[list[Annotated[int, Field(ge=1, le=10_000)]], BeforeValidator(_split)] = Field(
        [1, 2, 5, 10, 20, 50, 100, 200], min_length=1
    )
    """The numbers of best probes to classify with."""
