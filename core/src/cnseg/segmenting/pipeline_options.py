"""The options that choose a pipeline, which `segment` and the cohort analyses share."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import permutations
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field

from cnseg.engine.arms import Arms
from cnseg.engine.call_filter import Filter
from cnseg.engine.job import RunOptions
from cnseg.engine.pipeline import DEFAULT_CALLER, DEFAULT_NORMALISERS, DEFAULT_SEGMENTER, Pipeline
from cnseg.engine.registry import parse_spec
from cnseg.engine.workers import SharingContext
from cnseg.files.cytobands import read_q_starts
from cnseg.files.inputs import cohort_of, read_samples
from cnseg.files.learned_file import LEARNED_SUFFIX, load_learned
from cnseg.files.sample_sheet import read_facts
from cnseg.model.errors import CnsegError
from cnseg.model.facts import SampleFacts, StatedFacts
from cnseg.model.samples import Cohort, Sample
from cnseg.model.settings import OneOrMore, UserPath, validated
from cnseg.plugin.method import Method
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
    """A normaliser to run after gc and weights; may be repeated. none leaves out those two."""
    normals: Annotated[list[UserPath], OneOrMore] = Field([])
    """Files or a folder of normals for a normaliser to learn from, or what it learned before."""
    estimate: Annotated[list[str], OneOrMore] = Field([])
    """An estimator whose word comes before that of centre, sex and copies; may be repeated."""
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
        return [path for path in (self.sample_sheet, self.cytobands) if path] + self._normal_files

    @property
    def _normal_files(self) -> list[Path]:
        return input_files(self.normals) if self.normals else []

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
        if not self.gc_correction:
            others = (
                [] if "none" in self.normalise else [n for n in DEFAULT_NORMALISERS if n != "gc"]
            )
            named = {parse_spec(spec)[0] for spec in self.normalise}
            methods["normalise"] = [
                "none",
                *(n for n in others if n not in named),
                *methods["normalise"],
            ]
        saved = [path for path in self._normal_files if path.suffix == LEARNED_SUFFIX]
        pipeline = Pipeline.build(
            **methods,
            filter=Filter(probes=self.filter_probes, mads=self.filter_mads)
            if self.filter
            else None,
            context=SharingContext(self.seed),
            arms=Arms(read_q_starts(self.cytobands) if self.cytobands else None, self.gap),
            learned=dict(map(load_learned, saved)),
        )
        for name in pipeline.learned.keys() - {n.name for n in pipeline.normalisers}:
            raise CnsegError(f"--normals holds what '{name}' learned, so give --normalise {name}")
        unread = len(saved) < len(self._normal_files) or "normals" in (objects or {})
        if unread and not pipeline.learns_from("normals"):
            raise CnsegError("no normaliser here learns from --normals; name one with --normalise")
        return replace(pipeline, facts=self._stated_facts(pipeline))

    def taught(
        self, pipeline: Pipeline, samples: Sequence[Sample], objects: Mapping[str, Any]
    ) -> Pipeline:
        """With its normalisers ready. A command reads normals as it does its samples."""
        files = [path for path in self._normal_files if path.suffix != LEARNED_SUFFIX]
        reading = self if isinstance(self, ReadOptions) else ReadOptions()
        normals = objects.get("normals") or (list(read_samples(files, reading)) if files else [])
        return pipeline.having_learned(samples, normals)

    def _stated_facts(self, pipeline: Pipeline) -> StatedFacts:
        estimated = {k: c for method in pipeline.estimators for k, c in method.adds_facts.items()}
        defaults = SampleFacts(**{key: getattr(self, key) for key in SampleFacts.model_fields})
        for_all = defaults.model_dump(exclude_none=True)
        rows = read_facts(self.sample_sheet, defaults, estimated) if self.sample_sheet else {}
        for name, facts in (rows or {"": for_all}).items():
            for given, lacking in permutations(("purity", "ploidy")):
                if given in facts and lacking not in facts and lacking not in estimated:
                    whose = f"{self.sample_sheet}, sample '{name}': " if name else ""
                    raise CnsegError(
                        f"{whose}the {given} is given, but copy numbers need the {lacking} too"
                    )
        return StatedFacts(for_all, rows)
