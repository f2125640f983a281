"""The order of the stages, which `segment`, the harness and the cohort analyses all run."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property, reduce
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from cnseg.engine import stages
from cnseg.engine.arms import Arms
from cnseg.engine.call_filter import Filter
from cnseg.engine.combined import Combined, parts_of
from cnseg.engine.masking import UnusableSampleError, require_tracks, to_profile
from cnseg.engine.registry import Kind, check_declarations, installed
from cnseg.engine.stages import Draft
from cnseg.engine.workers import SharingContext
from cnseg.model.alleles import why_two_people
from cnseg.model.columns import Column, Declared
from cnseg.model.errors import CnsegError, PluginError, listed
from cnseg.model.facts import StatedFacts
from cnseg.model.probe_grid import find_probes
from cnseg.model.quality import QC_HEADER
from cnseg.model.samples import ALLELE_TRACKS, BAF, MATCHED_NORMAL, NORMAL_BAF, Profile, Sample
from cnseg.model.segment_table import CORE_COLUMNS, SEGMENT_HEADER, STORED_ONLY
from cnseg.model.segments import Fit
from cnseg.plugin.estimation import Estimator
from cnseg.plugin.method import Method
from cnseg.plugin.normalisation import Learned, Normaliser
from cnseg.plugin.segmentation import Caller, Context, Merger, Segmenter

DEFAULT_NORMALISERS = ("counts", "gc", "weights")
"""As far as they are installed."""
DEFAULT_PANEL = "panel"
"""What learns from `--normals`, unless another normaliser is named that does."""
DEFAULT_SEGMENTER = "joint"
DEFAULT_MERGER = "cluster"
DEFAULT_ALLELES = "alleles"
"""An estimator that adds breakpoints, and so by default follows the default segmenter alone."""
DEFAULT_ESTIMATORS = (DEFAULT_ALLELES, "centre", "sex", "allelic", "copies")
"""As far as they are installed."""
DEFAULT_CALLER = "baseline"

_PLUS_BEFORE_A_NAME = re.compile(r"\+(?=\s*[A-Za-z])")  # not the one in 1e+5
_COLUMN_NAME = re.compile(r"[a-z][a-z0-9_]*")
_OUR_COLUMNS = {*SEGMENT_HEADER, *CORE_COLUMNS, *STORED_ONLY, *QC_HEADER} - {"sex"}
_KINDS_OF_FACTS = {"centre": float, "purity": float, "ploidy": float, "sex": str}
_NOTHING_LEARNED = Learned()

logger = logging.getLogger(__name__)


class Stage(IntEnum):
    NORMALISE, SEGMENT, MERGE, ESTIMATE, CALL, FILTER = range(6)


class Step(NamedTuple):
    stage: Stage
    apply: Callable[..., None]
    arguments: tuple[Any, ...]
    """After the draft. Pipelines whose first steps have the very same ones can share their work."""


@dataclass(frozen=True)
class Pipeline:
    normalisers: Sequence[Normaliser] = ()
    segmenter: Segmenter | None = None
    """None where the segments come from elsewhere."""
    merger: Merger | None = None
    estimators: Sequence[Estimator] = ()
    caller: Caller | None = None
    filter: Filter | None = None
    context: Context = field(default_factory=SharingContext)
    arms: Arms = field(default_factory=Arms)
    facts: StatedFacts = field(default_factory=lambda: StatedFacts({}))
    learned: Mapping[str, Learned] = field(default_factory=dict)
    """By normaliser's name."""
    matched: Mapping[str, Sample] = field(default_factory=dict)
    """The normals that the facts pair samples with, by the name that those give."""
    alleles: bool = True
    """If not, samples lose their allele tracks before any method sees them."""

    @classmethod
    def build(
        cls,
        method: str | Segmenter = DEFAULT_SEGMENTER,
        merge: str | Merger | None = "auto",
        call: str | Caller = DEFAULT_CALLER,
        normalise: Sequence[str | Normaliser] = (),
        estimate: Sequence[str | Estimator] = (),
        **settings: Any,
    ) -> "Pipeline":
        """From methods as users write them; `settings` are any other fields."""
        segmenter = create_segmenter(method)
        if merge == "auto":
            merge = None if segmenter.shares_levels else DEFAULT_MERGER
        merger = None if merge is None or merge == "none" else installed().create(Merger, merge)
        middle = (
            segmenter,
            merger,
            estimators_for(estimate, segmenter),
            installed().create(Caller, call),
        )
        return cls(normalisers_for(normalise), *middle, **settings)

    @cached_property
    def steps(self) -> list[Step]:
        learned = [(n, self.learned.get(n.name, _NOTHING_LEARNED)) for n in self.normalisers]
        steps = [
            *(Step(Stage.NORMALISE, stages.normalise, pair) for pair in learned),
            Step(Stage.SEGMENT, stages.segment, (self.segmenter, self.context)),
            Step(Stage.MERGE, stages.merge, (self.merger,)),
            Step(Stage.ESTIMATE, stages.estimate, tuple(self.estimators)),
            Step(Stage.CALL, stages.call, (self.caller,)),
            Step(Stage.FILTER, stages.filter_calls, (self.filter, *self.estimators)),
        ]
        return [step for step in steps if all(a is not None for a in step.arguments)]

    @property
    def methods(self) -> list[Method]:
        found = (a for step in self.steps for a in step.arguments if isinstance(a, Method))
        return list({id(method): method for method in found}.values())

    @cached_property
    def declared(self) -> Declared:
        return declared_by(self.methods)

    @cached_property
    def takes_turns(self) -> bool:
        return all(method.takes_turns for method in self.methods)

    @cached_property
    def _needing_tracks(self) -> list[Method]:
        return [part for method in self.methods for part in parts_of(method) if part.needs_tracks]

    def start(self, sample: Sample) -> Draft:
        """Masked and split into arms, by this sample's usable probes alone."""
        for method in self._needing_tracks:
            require_tracks(method, sample.name, sample.tracks)
        facts = self.facts.of(sample.name)
        if normal := self.matched.get(facts.pop("normal", "")):
            at = find_probes(sample.probes, normal.probes)
            theirs = {MATCHED_NORMAL: normal.values}
            if BAF in normal.tracks:
                theirs[NORMAL_BAF] = normal.tracks[BAF]
            tracks = {name: np.where(at < 0, np.nan, own[at]) for name, own in theirs.items()}
            sample = replace(sample, tracks={**tracks, **sample.tracks})
        if not self.alleles:
            kept = {k: track for k, track in sample.tracks.items() if k not in ALLELE_TRACKS}
            sample = replace(sample, tracks=kept)
        if NORMAL_BAF in sample.tracks and (cause := why_two_people(sample.tracks)):
            raise UnusableSampleError(f"sample '{sample.name}' and its normal {cause}")
        profile = to_profile(sample)
        if ("purity" in facts) != ("ploidy" in facts):
            self._require_estimate(
                sample.name, profile, "ploidy" if "purity" in facts else "purity"
            )
        if (arms := self.arms.split(profile.probes)) is not profile.probes:
            profile = replace(profile, probes=arms)
        return Draft(sample, profile, facts)

    def _require_estimate(self, sample: str, profile: Profile, fact: str) -> None:
        if not any(fact in own.adds_facts and own.applies_to(profile) for own in self.estimators):
            given = "purity" if fact == "ploidy" else "ploidy"
            raise CnsegError(
                f"sample '{sample}': the {given} is given, but copy numbers need the {fact} too. "
                "Give that, or --estimate purity"
            )

    def run(
        self, draft: Draft, first: Stage = Stage.NORMALISE, last: Stage = Stage.FILTER
    ) -> Draft:
        """Takes the draft itself through these stages."""
        for stage, apply, arguments in self.steps:
            if first <= stage <= last:
                apply(draft, *arguments)
        return draft

    def through(self, stage: Stage, sample: Sample) -> Draft:
        return self.run(self.start(sample), last=stage)

    def fit(self, sample: Sample) -> Fit:
        return self.run(self.start(sample)).fit(self.declared)

    def learns_from(self, whom: str) -> list[Normaliser]:
        """The normalisers that have yet to learn from `normals`, or from `samples`."""
        return [n for n in self.normalisers if n.learns_from == whom and n.name not in self.learned]

    @cached_property
    def unlearning(self) -> "Pipeline":
        return replace(self, normalisers=[n for n in self.normalisers if not n.learns_from])

    def having_learned(
        self, samples: Sequence[Sample], normals: Callable[[], Iterable[Sample]]
    ) -> "Pipeline":
        """`normals` gives them afresh for each normaliser, so that they need not all be held."""
        pipeline = self
        for place, normaliser in enumerate(self.normalisers):
            if normaliser.learns_from and normaliser.name not in self.learned:
                given = normals() if normaliser.learns_from == "normals" else samples
                learned = {**pipeline.learned, normaliser.name: pipeline._learn(place, given)}
                pipeline = replace(pipeline, learned=learned)
        return pipeline

    def _learn(self, place: int, samples: Iterable[Sample]) -> Learned:
        normaliser, names = self.normalisers[place], list[str]()
        before = Pipeline(self.normalisers[:place], learned=self.learned)
        own = replace(self, normalisers=[normaliser], segmenter=None, caller=None, merger=None)

        def profiles() -> Iterator[Profile]:
            failure = None
            for sample in samples:
                try:
                    profile = before.run(own.start(sample), last=Stage.NORMALISE).profile
                except UnusableSampleError as error:
                    if normaliser.learns_from == "normals":  # a sample fails in its own turn
                        raise
                    failure = error
                else:
                    names.append(sample.name)
                    yield profile
            if failure and not names:
                raise failure

        learned = stages.learn(normaliser, profiles())
        for index, why in learned.left_out.items():
            logger.warning(
                "'%s' does not learn from '%s', as %s", normaliser.name, names[index], why
            )
        return learned


def declared_by(methods: Iterable[Method]) -> Declared:
    """The columns and facts that they add."""
    declared: dict[str, Column] = {}
    for method in methods:
        check_declarations(type(method))
        for name, column in chain(method.adds_columns.items(), method.adds_facts.items()):
            sound = isinstance(column, Column) and column.kind in (float, int, bool, str)
            sound = sound and _KINDS_OF_FACTS.get(name, column.kind) is column.kind
            free = _COLUMN_NAME.fullmatch(name) and name not in _OUR_COLUMNS
            if not (sound and free and declared.setdefault(name, column).kind is column.kind):
                raise PluginError(
                    f"{method.kind} '{method.name}' cannot add '{name}': it takes a Column "
                    "of float, int, bool or str, under a lower-case name that has no other type"
                )
    return declared


def normalisers_for(named: Sequence[str | Normaliser]) -> list[Normaliser]:
    """The defaults, and then those that are named, but for any that must come first."""
    own, defaults = _with_defaults(Normaliser, named, DEFAULT_NORMALISERS)

    def place(normaliser: Normaliser) -> int:
        """Counts must be ratios before anything else can treat them."""
        return 0 if normaliser.comes_first else 1 + (normaliser.name != DEFAULT_NORMALISERS[0])

    return sorted(defaults + own, key=place)


def estimators_for(
    named: Sequence[str | Estimator], segmenter: Segmenter | None = None
) -> list[Estimator]:
    """Those that are named, and then the defaults."""
    is_default = segmenter is not None and segmenter.name == DEFAULT_SEGMENTER
    usual = [name for name in DEFAULT_ESTIMATORS if is_default or name != DEFAULT_ALLELES]
    own, defaults = _with_defaults(Estimator, named, usual)
    return own + defaults


def _with_defaults(
    base: type[Kind], named: Sequence[str | Kind], defaults: Sequence[str]
) -> tuple[list[Kind], list[Kind]]:
    """Naming a default gives it that place and those parameters, and `none` drops the others."""
    own = [installed().create(base, spec) for spec in named if spec != "none"]
    names = [method.name for method in own]
    if len(set(names)) < len(names):
        raise CnsegError(
            f"a {base.kind} can take part only once, but these are named: {listed(names)}"
        )
    kept = [n for n in defaults if "none" not in named and (base.kind, n) in installed().entries]
    return own, [installed().create(base, name) for name in kept if name not in names]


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
    if len(parts) > 1 and any(part.adds_columns for part in parts):
        raise CnsegError(f"'{method}' would lose the columns that one of its segmenters adds")
    return reduce(lambda broad, focal: Combined(broad=broad, focal=focal), parts)
