"""The options that choose a pipeline, which `segment` and the cohort analyses share."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field

from cnseg.engine.arms import Arms
from cnseg.engine.call_filter import Filter
from cnseg.engine.job import RunOptions
from cnseg.engine.pipeline import (
    DEFAULT_CALLER,
    DEFAULT_PANEL,
    DEFAULT_SEGMENTER,
    Pipeline,
    normalisers_for,
)
from cnseg.engine.registry import installed
from cnseg.engine.workers import SharingContext
from cnseg.files.annotation import Annotation
from cnseg.files.cytobands import read_arm_ends
from cnseg.files.inputs import cohort_of, read_samples
from cnseg.files.learned_file import is_learned, load_learned
from cnseg.files.sample_sheet import read_facts
from cnseg.model.errors import CnsegError
from cnseg.model.facts import SampleFacts, StatedFacts, name_finder
from cnseg.model.samples import Cohort, Sample
from cnseg.model.settings import OneOrMore, UserPath, validated
from cnseg.plugin.method import Method
from cnseg.plugin.normalisation import Normaliser
from cnseg.tables.opening import input_files
from cnseg.tables.probe_table import ReadOptions

_LENGTH = re.compile(r"([\d.]+(?:e\+?\d\d?)?) ?([km]?)(?:bp?)?", re.IGNORECASE)


def _in_bases(length: Any) -> Any:
    if isinstance(length, str) and (found := _LENGTH.fullmatch(length)):
        return round(float(found[1]) * {"": 1, "k": 1e3, "m": 1e6}[found[2].lower()])
    return 0 if length == "none" else length


class PipelineOptions(SampleFacts, RunOptions):
    method: str = DEFAULT_SEGMENTER
    """The segmenter, as NAME or NAME:key=value,key=value; BROAD+FOCAL combines two."""
    merge: str = "auto"
    """The merger, or none. auto is cluster, except after a segmenter that merges by itself."""
    call: str = DEFAULT_CALLER
    """The caller."""
    normalise: Annotated[list[str], OneOrMore] = Field([])
    """A normaliser to run beside counts, gc and weights; may be repeated. none leaves those out."""
    normals: Annotated[list[UserPath], OneOrMore] = Field([])
    """A folder of normal samples, or a panel that `cnseg panel` saved. Repeat it for each file."""
    estimate: Annotated[list[str], OneOrMore] = Field([])
    """An estimator whose word comes before that of the default ones; may be repeated."""
    alleles: bool = True
    """Use allele frequencies where the input has them."""
    filter: bool = False
    """Drop calls that are too narrow or too low, as the 2013 paper does."""
    filter_probes: int = Field(Filter.model_fields["probes"].default, ge=1)
    """With the filter, the fewest probes that a call may have."""
    filter_mads: float = Field(Filter.model_fields["mads"].default, ge=0)
    """With the filter, a call's least distance from the baseline, in MADs of the residuals."""
    sample_sheet: UserPath | None = None
    """A table of sample, and any of sex, reference_sex, centre, purity, ploidy and normal."""
    cytobands: UserPath | None = None
    """A cytoband file, by which chromosomes are split into arms, and bands are named."""
    genes: UserPath | None = None
    """A BED, GTF or refFlat file, to name the genes in what is found."""
    gap: Annotated[int, BeforeValidator(_in_bases), Field(ge=0)] | None = None
    """Split at every gap this long, such as 3Mb; 0 for none. By default, at wide centromeres."""
    gc_correction: bool = True
    """Correct for GC content where the input gives it."""

    @property
    def side_files(self) -> list[Path]:
        return [
            path for path in (self.sample_sheet, self.cytobands, self.genes) if path
        ] + self._normal_files

    def annotation(self) -> Annotation:
        return Annotation.read(self.genes, self.cytobands)

    @property
    def _normal_files(self) -> list[Path]:
        return input_files(self.normals) if self.normals else []

    @property
    def _sample_files(self) -> list[Path]:
        return [path for path in self._normal_files if not is_learned(path)]

    @classmethod
    def from_python(cls, options: Mapping[str, Any]) -> tuple[Self, dict[str, Any]]:
        """The settings; and the methods and normals that were given as objects, by option."""
        plain, objects = dict(options), dict[str, Any]()
        for key, value in options.items():
            items = value if isinstance(value, list | tuple) else [value]
            if key == "merge" and value is None:
                plain[key] = "none"
            elif key == "normals" and (isinstance(value, Cohort) or Sample in map(type, items)):
                objects[key], plain[key] = cohort_of(value), []
            elif any(isinstance(item, Method) for item in items):
                labels = [item.label if isinstance(item, Method) else item for item in items]
                many = key in ("normalise", "estimate")
                objects[key], plain[key] = (items, labels) if many else (value, labels[0])
        return validated(cls, plain), objects

    def pipeline(self, objects: Mapping[str, Any] | None = None) -> Pipeline:
        """`objects` stand in for the options of their names."""
        keys = ("method", "merge", "call", "normalise", "estimate")
        methods = {key: (objects or {}).get(key, getattr(self, key)) for key in keys}
        learned = dict(map(load_learned, filter(is_learned, self._normal_files)))
        has_normals = bool(self._sample_files) or "normals" in (objects or {})
        named = normalisers_for(methods["normalise"])
        implied = [name for name in learned if name not in {own.name for own in named}]
        if has_normals and not implied and not any(own.learns_from == "normals" for own in named):
            implied = [DEFAULT_PANEL]
        for name in set(implied) - set(installed().names(Normaliser)):
            raise CnsegError(
                f"--normals needs the normaliser '{name}'; install its plugin, cnseg-{name}"
            )
        methods["normalise"] = [*methods["normalise"], *implied]
        if not self.gc_correction:
            methods["normalise"] = [
                "none",
                *(n for n in normalisers_for(methods["normalise"]) if n.name != "gc"),
            ]
        pipeline = Pipeline.build(
            **methods,
            filter=Filter(probes=self.filter_probes, mads=self.filter_mads)
            if self.filter
            else None,
            context=SharingContext(self.seed),
            arms=Arms(read_arm_ends(self.cytobands) if self.cytobands else None, self.gap),
            learned=learned,
            alleles=self.alleles,
        )
        facts = self._stated_facts(pipeline)
        if has_normals and not pipeline.learns_from("normals") and not facts.normals:
            raise CnsegError("--normals has both a saved panel and samples; give one or the other")
        if facts.normals and not has_normals:
            raise CnsegError(
                f"{self.sample_sheet} pairs samples with normals, such as '{facts.normals[0]}'; "
                "give their own files with --normals, which a saved panel does not hold"
            )
        return replace(pipeline, facts=facts)

    def normals_among(self, inputs: Sequence[Path]) -> list[str]:
        """The names of the normals' files that these hold too."""
        normals = {path.resolve() for path in self._sample_files}
        return (
            [path.name for path in input_files(inputs) if path.resolve() in normals]
            if normals
            else []
        )

    def taught(
        self, pipeline: Pipeline, samples: Sequence[Sample], objects: Mapping[str, Any]
    ) -> Pipeline:
        """With its normalisers ready. A command reads normals as it does its samples."""
        reading = self if isinstance(self, ReadOptions) else ReadOptions()

        def normals() -> Iterable[Sample]:
            return objects.get("normals") or read_samples(
                self._sample_files, reading, are_normals=True
            )

        if wanted := pipeline.facts.normals:
            find = name_finder(wanted)
            matched = {name: normal for normal in normals() if (name := find(normal.name))}
            for name in sorted(set(wanted) - set(matched)):
                raise CnsegError(
                    f"{self.sample_sheet} names the normal '{name}', which --normals lacks"
                )
            pipeline = replace(pipeline, matched=matched)
        return pipeline.having_learned(samples, normals)

    def _stated_facts(self, pipeline: Pipeline) -> StatedFacts:
        estimated = {k: c for method in pipeline.estimators for k, c in method.adds_facts.items()}
        defaults = SampleFacts(**{key: getattr(self, key) for key in SampleFacts.model_fields})
        for_all = defaults.model_dump(exclude_none=True)
        rows = (
            read_facts(self.sample_sheet, defaults, estimated, getattr(self, "encoding", None))
            if self.sample_sheet
            else {}
        )
        return StatedFacts(for_all, rows)
