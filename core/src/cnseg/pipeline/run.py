"""The pipeline that `cnseg segment`, the harness and the cohort analyses all run."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import reduce

import numpy as np

from cnseg.contracts.method import Method
from cnseg.contracts.results import checked_calls, checked_numbers, checked_segments
from cnseg.contracts.segmentation import DEFAULT_SEED, Caller, Context, Merger, Segmenter
from cnseg.errors import CnsegError
from cnseg.model.arrays import Calls
from cnseg.model.samples import Profile, Sample
from cnseg.model.segments import Baseline, Call, Fit, Segments
from cnseg.pipeline.arms import Arms
from cnseg.pipeline.baseline import find_baseline, lacking_y, segments_on
from cnseg.pipeline.clean import to_profile
from cnseg.pipeline.combine import Combined
from cnseg.pipeline.copies import copy_numbers
from cnseg.pipeline.facts import SampleFacts
from cnseg.pipeline.filter import Filter
from cnseg.pipeline.gc import gc_corrected
from cnseg.pipeline.guard import blaming
from cnseg.registry import installed

DEFAULT_SEGMENTER = "joint"
DEFAULT_MERGER = "cluster"
DEFAULT_CALLER = "baseline"

_PLUS_BEFORE_A_NAME = re.compile(r"\+(?=\s*[A-Za-z])")  # not the one in 1e+5


@dataclass(frozen=True)
class Pipeline:
    segmenter: Segmenter
    merger: Merger | None
    caller: Caller
    filter: Filter | None = None
    context: Context = field(default_factory=Context)
    arms: Arms = field(default_factory=Arms)
    gc_correction: bool = True
    facts: SampleFacts = field(default_factory=SampleFacts)
    sheet: Mapping[str, SampleFacts] = field(default_factory=dict)
    """The facts of single samples, in place of `facts`."""

    @classmethod
    def build(
        cls,
        method: str | Segmenter = DEFAULT_SEGMENTER,
        merge: str | Merger | None = "auto",
        call: str | Caller = DEFAULT_CALLER,
        filter: Filter | None = None,
        seed: int = DEFAULT_SEED,
    ) -> "Pipeline":
        """From methods as users write them."""
        segmenter = create_segmenter(method)
        if merge == "auto":
            merge = None if segmenter.shares_levels else DEFAULT_MERGER
        merger = None if merge is None or merge == "none" else installed().create(Merger, merge)
        return cls(segmenter, merger, installed().create(Caller, call), filter, Context(seed))

    @property
    def methods(self) -> list[Method]:
        return [method for method in (self.segmenter, self.merger, self.caller) if method]

    def fit(self, sample: Sample) -> Fit:
        profile = self.prepare(sample)
        return self.finish(sample, profile, self.merge(profile, self.segment(profile)))

    def prepare(self, sample: Sample) -> Profile:
        """Mask, split into arms and correct for GC, all by this sample's usable probes alone."""
        profile = to_profile(sample)
        if (arms := self.arms.split(profile.probes)) is not profile.probes:
            profile = Profile(arms, profile.values, profile.weights)
        return gc_corrected(profile) if self.gc_correction else profile

    def segment(self, profile: Profile) -> Segments:
        with blaming(self.segmenter):
            return checked_segments(self.segmenter.segment(profile, self.context), profile)

    def merge(self, profile: Profile, segments: Segments) -> Segments:
        if self.merger is None:
            return segments
        with blaming(self.merger):
            levels = checked_numbers(self.merger.merge(profile, segments), len(segments), "levels")
        return segments.merged(profile, levels)

    def finish(self, sample: Sample, profile: Profile, segments: Segments) -> Fit:
        """Centre, call and filter."""
        facts = self.sheet.get(sample.name, self.facts)
        baseline = find_baseline(profile, segments, facts)
        if y := lacking_y(profile.probes, segments, baseline):
            levels = segments.levels.copy()
            levels[y] = baseline.neutral[y]
            whole = segments.merged(profile, levels)
            segments, baseline = whole, _on(baseline, segments, whole)
        with blaming(self.caller):
            result = self.caller.call(profile, segments, baseline)
            calls = checked_calls(result, len(segments), len(profile))
        if y and (y := segments_on(profile.probes, segments, "Y")):
            per_probe = len(calls) != len(segments)
            calls[slice(*segments.bounds[[y.start, y.stop]]) if per_probe else y] = Call.NEUTRAL
        called = segments
        if len(calls) != len(segments):
            called, calls = _cut_where_calls_change(profile, segments, calls)
        if self.filter:
            called, calls = self.filter.apply(
                profile, called, calls, _on(baseline, segments, called)
            )
        baseline = _on(baseline, segments, called)
        masked = len(sample.values) - len(profile)
        copies = None
        if facts.purity and facts.ploidy:
            copies = copy_numbers(profile, called, baseline, facts.purity, facts.ploidy)
        return Fit(sample.name, profile, called, baseline, calls, masked, copies)


def create_segmenter(method: str | Segmenter) -> Segmenter:
    """`NAME:key=value`, or `BROAD+FOCAL` for two segmenters combined."""
    if not isinstance(method, str):
        return method
    registry = installed()
    if method == DEFAULT_SEGMENTER and method not in (
        *registry.names(Segmenter),
        *registry.failures,
    ):
        others = ", ".join(registry.names(Segmenter)) or "none"
        raise CnsegError(
            f"the default method '{method}' is not installed. Install its plugin, or name another "
            f"method (installed: {others})"
        )
    parts = [registry.create(Segmenter, part) for part in _PLUS_BEFORE_A_NAME.split(method)]
    return reduce(lambda broad, focal: Combined(broad=broad, focal=focal), parts)


def _cut_where_calls_change(
    profile: Profile, segments: Segments, probe_calls: Calls
) -> tuple[Segments, Calls]:
    bounds = np.union1d(segments.bounds, np.flatnonzero(np.diff(probe_calls)) + 1)
    levels = segments.levels[segments.containing(bounds[:-1])]
    return segments.recut(profile, bounds, levels), probe_calls[bounds[:-1]]


def _on(baseline: Baseline, before: Segments, after: Segments) -> Baseline:
    """The baseline of one set of segments, carried over to another."""
    if after is before:
        return baseline
    source = before.containing(after.bounds[:-1])
    return Baseline(baseline.level, baseline.neutral[source], baseline.stated[source], baseline.sex)
