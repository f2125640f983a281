"""What each stage does to a sample: it calls its methods, and checks what they return."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from itertools import chain
from types import MappingProxyType
from typing import Any

import numpy as np

from cnseg.engine.blame import blaming
from cnseg.engine.call_filter import Filter
from cnseg.engine.masking import UnusableSampleError, to_profile
from cnseg.model.arrays import Calls, Columns, Mask
from cnseg.model.chromosomes import roles
from cnseg.model.columns import Declared
from cnseg.model.errors import CnsegError, InvalidResultError, PluginError, listed
from cnseg.model.facts import SampleFacts
from cnseg.model.samples import COUNTED_READS, Probes, Profile, Sample
from cnseg.model.segments import Baseline, Call, Fit, Segments
from cnseg.model.settings import validated
from cnseg.plugin.batches import BatchSegmenter
from cnseg.plugin.estimation import Estimate, Estimator
from cnseg.plugin.normalisation import Learned, Normaliser, checked_learned, checked_profile
from cnseg.plugin.segmentation import Caller, Context, Merger, Segmenter
from cnseg.plugin.validation import (
    Segmentation,
    checked_calls,
    checked_columns,
    checked_facts,
    checked_grid,
    checked_numbers,
    checked_segments,
)

_SEXES = (None, "female", "male")
_BOUNDED_FACTS = ("purity", "ploidy", "reference_sex")
_LARGE_CHROMOSOME = 0.005
"""As a share of the probes."""

logger = logging.getLogger(__name__)


class Draft:
    """One sample on its way through the stages, each of which replaces what it changes."""

    segments: Segments
    baseline: Baseline
    calls: Calls
    neutral_is_flat = True
    """Whether no estimator has yet given each segment a neutral level of its own."""
    absent: Mask | None = None
    """The segments whose DNA the sample lacks."""
    estimated: tuple[str, ...] = ()
    """The columns that are the estimators'."""
    tables: Mapping[str, Columns] = MappingProxyType({})

    def __init__(self, sample: Sample, profile: Profile, facts: Mapping[str, Any]) -> None:
        self.name, self.measured = sample.name, len(sample.values)
        self.profile, self.facts = profile, facts

    def fit(self, declared: Declared) -> Fit:
        masked = self.measured - len(self.profile)
        found = self.profile, self.segments, self.baseline, self.calls
        return Fit(self.name, *found, masked, self.facts, declared, dict(self.tables))


def normalise(draft: Draft, normaliser: Normaliser, learned: Learned) -> None:
    given = draft.profile
    if (sex := str(learned.overall.get("reference_sex"))) in _SEXES:
        draft.facts = {**draft.facts, "reference_sex": sex}
        if COUNTED_READS in given.tracks:  # against normals' counts, so nothing is compressed
            draft.facts = {**draft.facts, "counted": True}
    try:
        with blaming(normaliser):
            result = normaliser.normalise(given, learned)
            if result is given:
                return
            result = checked_profile(result, given)
    except PluginError:
        raise
    except CnsegError as error:
        raise UnusableSampleError(f"sample '{draft.name}': {error}") from None
    cleaned = to_profile(
        Sample(draft.name, result.probes, result.values, result.weights, result.tracks)
    )
    untouched = result.weights is given.weights and len(cleaned) == len(given)
    draft.profile = replace(cleaned, weights=given.weights) if untouched else cleaned
    if len(cleaned) < len(given) and (lost := _lost_chromosomes(given.probes, cleaned.probes)):
        logger.warning(
            "sample '%s' has no result on chromosome %s: '%s' lacks what it needs there, such as "
            "GC content or normals",
            draft.name,
            listed(lost),
            normaliser.name,
        )


def _lost_chromosomes(before: Probes, after: Probes) -> list[str]:
    """But for those that are often masked whole: Y, the mitochondrion and small contigs."""
    kept, large = set(after.chromosomes), np.diff(before.offsets) > _LARGE_CHROMOSOME * len(before)
    each = zip(before.chromosomes, roles(before.standard_names), large, strict=True)
    lost = (name for name, role, big in each if big and role in ("", "X") and name not in kept)
    return list(dict.fromkeys(lost))


def learn(normaliser: Normaliser, profiles: Iterable[Profile]) -> Learned:
    profiles = iter(profiles)
    if (first := next(profiles, None)) is None:
        whom = "--normals" if normaliser.learns_from == "normals" else "a usable sample"
        raise CnsegError(f"normaliser '{normaliser.name}' needs {whom} to learn from")
    given: Any = chain([first], profiles)
    given = given if normaliser.learns_in_one_pass else list(given)
    with blaming(normaliser):
        return checked_learned(normaliser.learn(given))


def segment(draft: Draft, segmenter: Segmenter, context: Context) -> None:
    require_ratios(draft)
    draft.segments, facts = _segmented(segmenter, draft.profile, context)
    if facts:
        draft.facts = {**facts, **draft.facts}


def segment_together(drafts: Sequence[Draft], segmenter: BatchSegmenter, context: Context) -> None:
    with blaming(segmenter):
        results = segmenter.segment_together([draft.profile for draft in drafts], context)
        for draft, result in zip(drafts, results, strict=True):
            draft.segments = checked_segments(result, draft.profile)


def require_ratios(draft: Draft) -> None:
    if COUNTED_READS in draft.profile.tracks:
        raise UnusableSampleError(
            f"sample '{draft.name}' holds read counts, and no normaliser has made ratios of them. "
            "That takes --normals or the normaliser 'counts', from the plugin cnseg-panel"
        )


def segments_by(segmenter: Segmenter, profile: Profile, context: Context) -> Segments:
    return _segmented(segmenter, profile, context)[0]


def _segmented(
    segmenter: Segmenter, profile: Profile, context: Context
) -> tuple[Segments, Mapping[str, Any] | None]:
    with blaming(segmenter):
        result = segmenter.segment(profile, context)
        facts = result.facts if isinstance(result, Segmentation) else None
        segments = checked_segments(result, profile, segmenter.adds_columns)
        return segments, facts and _sound(checked_facts(facts, segmenter.adds_facts))


def merge(draft: Draft, merger: Merger) -> None:
    profile, segments = draft.profile, draft.segments
    with blaming(merger):
        levels = checked_numbers(merger.merge(profile, segments), len(segments), "levels")
    draft.segments = segments.merged(profile, levels)


def estimate(draft: Draft, *estimators: Estimator) -> None:
    """Of two who give one thing the first stands, and the user comes before them all."""
    acting = [estimator for estimator in estimators if estimator.applies_to(draft.profile)]
    draft.segments, centre = _refined(draft, acting), draft.facts.get("centre", 0.0)
    stated = np.full(len(draft.segments), centre)
    draft.baseline = Baseline(centre, stated, stated, draft.facts.get("sex", "unknown"))
    _estimate_in_turn(draft, acting)


def _refined(draft: Draft, estimators: Sequence[Estimator]) -> Segments:
    profile, segments = draft.profile, draft.segments
    for estimator in (own for own in estimators if type(own).recut is not Estimator.recut):
        with blaming(estimator):
            if (found := estimator.recut(profile, segments)) is not None:
                new = checked_segments(found, profile)
                return segments.recut(profile, new.bounds, new.levels)
    return segments


def _estimate_in_turn(draft: Draft, estimators: Sequence[Estimator]) -> None:
    for done, estimator in enumerate(estimators, 1):
        shown, later = draft, estimators[done:]
        if any(fact in other.adds_facts for other in later for fact in estimator.uses_facts):
            _estimate_in_turn(shown := copy(draft), later)  # what they would say without it
            _recut(shown, draft.segments)
        with blaming(estimator):
            found = _add_columns(draft, estimator, shown)
            if found.facts:
                _add_facts(draft, checked_facts(found.facts, estimator.adds_facts))
            if found.neutral is not None and draft.neutral_is_flat:
                _set_neutral(draft, found)
            if found.fits and not draft.tables:
                _keep_fits(draft, found.fits, found.landscape)
        if found.notice:
            logger.warning("sample '%s': %s", draft.name, found.notice)


def _keep_fits(draft: Draft, fits: Mapping[str, Any], landscape: Mapping[str, Any] | None) -> None:
    tables = {"fits": checked_grid(fits, "purity", "ploidy")}
    if landscape:
        tables["landscape"] = checked_grid(landscape, "purity", "ploidy", "score")
    draft.tables = tables


def _add_columns(draft: Draft, estimator: Estimator, shown: Draft) -> Estimate:
    profile, segments = draft.profile, draft.segments
    found = estimator.estimate(profile, segments, shown.baseline, MappingProxyType(shown.facts))
    if not isinstance(found, Estimate):
        raise InvalidResultError(f"expected an Estimate, not {type(found).__name__}")
    if found.columns:
        given = checked_columns(found.columns, estimator.adds_columns, len(segments))
        new = {key: column for key, column in given.items() if key not in segments.columns}
        draft.segments = replace(segments, columns={**segments.columns, **new})
        draft.estimated += tuple(new)
    return found


def _sound(found: dict[str, Any]) -> dict[str, Any]:
    if bounded := {key: found[key] for key in found.keys() & _BOUNDED_FACTS}:
        try:
            validated(SampleFacts, bounded)
        except CnsegError as error:
            raise InvalidResultError(error) from None
    if found.get("sex") not in _SEXES:
        raise InvalidResultError(f"the sex must be female, male or None, not '{found['sex']}'")
    return found


def _add_facts(draft: Draft, found: dict[str, Any]) -> None:
    draft.facts = facts = {**_sound(found), **draft.facts}
    old, centre = draft.baseline, facts.get("centre", 0.0)
    neutral = np.full(len(old.neutral), centre) if draft.neutral_is_flat else old.neutral
    draft.baseline = Baseline(centre, neutral, old.stated, facts.get("sex", "unknown"))


def _set_neutral(draft: Draft, found: Estimate) -> None:
    old, segments, count = draft.baseline, draft.segments, len(draft.segments)
    neutral = checked_numbers(found.neutral, count, "neutral levels")  # type: ignore[arg-type]
    stated = old.stated if found.stated is None else checked_numbers(found.stated, count, "levels")
    draft.baseline, draft.neutral_is_flat = Baseline(old.level, neutral, stated, old.sex), False
    if found.absent is not None:
        absent = checked_numbers(found.absent, count, "marks of absence") != 0
        _recut(draft, segments.merged(draft.profile, np.where(absent, neutral, segments.levels)))
        draft.absent = absent[segments.containing(draft.segments.bounds[:-1])]


def call(draft: Draft, caller: Caller) -> None:
    profile, segments = draft.profile, draft.segments
    with blaming(caller):
        result = caller.call(profile, segments, draft.baseline)
        calls = checked_calls(result, len(segments), len(profile))
    per_probe = len(calls) != len(segments)
    if draft.absent is not None:
        calls[segments.per_probe(draft.absent) if per_probe else draft.absent] = Call.NEUTRAL
    if per_probe:
        bounds = np.union1d(segments.bounds, np.flatnonzero(np.diff(calls)) + 1)
        levels = segments.levels[segments.containing(bounds[:-1])]
        _recut(draft, segments.recut(profile, bounds, levels))
        calls = calls[bounds[:-1]]
    draft.calls = calls


def filter_calls(draft: Draft, rule: Filter, *estimators: Estimator) -> None:
    """The filter makes new segments, so the estimators give their columns afresh."""
    own = {k: column for k, column in draft.segments.columns.items() if k not in draft.estimated}
    segments = replace(draft.segments, columns=own)
    segments, draft.calls = rule.apply(draft.profile, segments, draft.calls, draft.baseline)
    _recut(draft, segments)
    acting = [estimator for estimator in estimators if estimator.applies_to(draft.profile)]
    _recut(draft, _refined(draft, acting))
    draft.calls = draft.calls[segments.containing(draft.segments.bounds[:-1])]
    for estimator in acting:
        if not estimator.adds_columns.keys().isdisjoint(draft.estimated):
            with blaming(estimator):
                _add_columns(draft, estimator, draft)


def _recut(draft: Draft, segments: Segments) -> None:
    draft.baseline, draft.segments = draft.baseline.carried(draft.segments, segments), segments
