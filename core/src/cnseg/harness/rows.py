"""The rows of a leaderboard: their names, and the pipelines behind them."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, NamedTuple

from cnseg.engine.arms import Arms
from cnseg.engine.call_filter import Filter
from cnseg.engine.combined import Combined
from cnseg.engine.pipeline import (
    DEFAULT_CALLER,
    DEFAULT_MERGER,
    Pipeline,
    estimators_for,
    normalisers_for,
)
from cnseg.engine.registry import installed
from cnseg.engine.specs import Spec, expand, labels, on_its_grid, written
from cnseg.model.errors import CnsegError
from cnseg.plugin.estimation import Estimator
from cnseg.plugin.evaluation import Evaluator, Suite
from cnseg.plugin.method import Method
from cnseg.plugin.normalisation import Normaliser
from cnseg.plugin.segmentation import Caller, Context, Merger, Segmenter

MAX_CONTENDERS = 2000
NOTHING, TRUTH, UNSEGMENTED = REFERENCES = ("no breakpoints", "truth", "unsegmented")
"""The rows that are no method's: the two controls, and the raw values."""
KIND_OF_KEY: dict[str, type[Method]] = {
    "suite": Suite,
    "method": Segmenter,
    "merge": Merger,
    "call": Caller,
    "evaluator": Evaluator,
    "normalise": Normaliser,
    "estimate": Estimator,
}
UNSPLIT = Pipeline(context=Context(), arms=Arms(gap=0))
"""A replicate is in arms already. It gets no threads, so that times are those of one."""
_WORDS = {"merge": ("none", "auto"), "normalise": ("none", "auto"), "estimate": ("none",)}

logger = logging.getLogger(__name__)


class Stages(NamedTuple):
    """The labels of what makes one row."""

    segmenter: str
    merger: str = "none"
    caller: str = DEFAULT_CALLER
    filtered: bool = False
    others: str = ""
    """Its normalisers and estimators, as options."""
    usual_merger: str = "none"
    """What `--merge auto` gives after this segmenter."""
    tuned: bool = False

    @property
    def label(self) -> str:
        """What follows `cnseg segment --method`."""
        later = f" --merge {self.merger}" * (self.merger != self.usual_merger)
        later += f" --call {self.caller}" * (self.caller != DEFAULT_CALLER)
        later += " --filter" * self.filtered
        return self.segmenter + later + self.others + " (tuned)" * self.tuned

    @property
    def family(self) -> frozenset[str]:
        """The names of its segmenters. Rows that share one are variants of each other."""
        parts = (part.partition(":")[0].partition(" (")[0] for part in self.segmenter.split("+"))
        return frozenset(part for part in parts if not part[:1].isdigit()) or frozenset([self[0]])


@dataclass(frozen=True, eq=False)
class Contender:
    stages: Stages
    pipelines: Sequence[Pipeline]
    """One; or for a tuned row, one for each setting."""
    recipe: Mapping[str, Any]
    """The options that give it again."""


def expanded(key: str, specs: Sequence[Any], context: Any = None) -> list[Any]:
    """The methods of an option, after any of its words, such as `none`."""
    words = [word for word in _WORDS.get(key, ()) if word in specs]
    return words + expand(KIND_OF_KEY[key], (spec for spec in specs if spec not in words), context)


def as_written(methods: Sequence[Method | str]) -> list[Spec]:
    return [written(method) if isinstance(method, Method) else method for method in methods]


def contenders(given: Mapping[str, Sequence[Any]], filtered: bool, tune: bool) -> list[Contender]:
    """Every combination of the `normalise`, `method`, `merge` and `call` that are given."""
    choices = [[] if own == "auto" else [own] for own in expanded("normalise", given["normalise"])]
    return [
        row
        for own in choices or [[]]
        for row in _after({**given, "normalise": own}, filtered, tune)
    ]


def _after(given: Mapping[str, Sequence[Any]], filtered: bool, tune: bool) -> list[Contender]:
    segmenters, merges, callers = (expanded(key, given[key]) for key in ("method", "merge", "call"))
    around = {key: expanded(key, given[key]) for key in ("normalise", "estimate")}
    common = replace(UNSPLIT, normalisers=normalisers_for(around["normalise"]))
    estimators = {own.name: estimators_for(around["estimate"], own) for own in segmenters}
    others = "".join(f" --{key} {label}" for key, own in around.items() for label in _named(own))
    entrants = [
        (label, [s], False) for s, label in zip(segmenters, labels(segmenters), strict=True)
    ]
    entrants += [(label, own, True) for label, own in _to_tune(segmenters).items()] if tune else []
    filters = [None, Filter()] if filtered else [None]
    settings = sum(len(own) for _, own, _ in entrants)
    if (count := settings * len(merges) * len(callers) * len(filters)) > MAX_CONTENDERS:
        raise CnsegError(
            f"{settings} segmenters, {len(merges)} mergers and {len(callers)} callers make "
            f"{count:,} combinations, and a study may have {MAX_CONTENDERS:,}. Name fewer of them"
        )
    special = {"none": None, DEFAULT_MERGER: installed().create(Merger, DEFAULT_MERGER)}
    rows: dict[str, Contender] = {}
    for (first, own, tuned), (merge, second), (caller, third), last in product(
        entrants,
        zip(merges, _named(merges), strict=True),
        zip(callers, labels(callers), strict=True),
        filters,
    ):
        usual = "none" if own[0].shares_levels else DEFAULT_MERGER
        second = usual if merge == "auto" else second
        stages = Stages(first, second, third, bool(last), others, usual, tuned)
        merger = special[second] if isinstance(merge, str) else merge
        later = replace(common, merger=merger, caller=caller, filter=last)
        later = replace(later, estimators=estimators[own[0].name])
        parts = {"method": own, "merge": [merger or "none"], "call": [caller], **around}
        recipe = {key: as_written(part) for key, part in parts.items()}
        rows.setdefault(
            stages.label, Contender(stages, [replace(later, segmenter=s) for s in own], recipe)
        )
    return list(rows.values())


def from_recipe(stages: Stages, recipe: Mapping[str, Any]) -> Contender:
    made = [
        row
        for row in contenders(recipe, stages.filtered, False)
        if row.stages.filtered == stages.filtered
    ]
    return Contender(stages, [pipeline for row in made for pipeline in row.pipelines], recipe)


def _named(methods: Sequence[Method | str]) -> list[str]:
    own = iter(labels(method for method in methods if isinstance(method, Method)))
    return [method if isinstance(method, str) else next(own) for method in methods]


def _to_tune(segmenters: Sequence[Segmenter]) -> dict[str, list[Segmenter]]:
    """The settings that were given for each segmenter, or else those of its grid."""
    families: dict[str, list[Segmenter]] = {}
    for segmenter in segmenters:
        name = segmenter.label if isinstance(segmenter, Combined) else segmenter.name
        families.setdefault(name, []).append(segmenter)
    found = {}
    for name, own in families.items():
        if len(own) > 1:
            found[name] = own
        elif len(grid := on_its_grid(own[0])) > 1:
            found[labels(own)[0]] = grid
        else:
            logger.warning("'%s' is not tuned, as it has neither a sweep nor a tuning_grid", name)
    return found
