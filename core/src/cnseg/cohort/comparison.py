"""Agreement between methods and between replicates (Roy and Motsinger-Reif 2013, Figs 4 to 10)."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from cnseg.cohort.agreement import ConcordanceOptions, concordance_of, filtered_calls
from cnseg.cohort.analysis import Analysis
from cnseg.engine.call_filter import Filter
from cnseg.engine.job import Display
from cnseg.files.kept_inputs import keep_sheet
from cnseg.files.result_folder import ResultFolder
from cnseg.files.sample_sheet import Sheet, SheetLike, read_sheet
from cnseg.model.arrays import Calls, Indices, Mask, mad
from cnseg.model.errors import CnsegError, listed, suggestion
from cnseg.model.probe_grid import ProbeGrid, ProbeKeys
from cnseg.model.samples import MIN_NOISE, Probes
from cnseg.model.segment_table import segment_columns
from cnseg.model.segments import Fit
from cnseg.segmenting.result import Result, as_result, keep_results
from cnseg.tables.text import is_missing

logger = logging.getLogger(__name__)

ResultLike = Result | str | PathLike[str]
Results = ResultLike | Iterable[ResultLike] | Mapping[str, ResultLike]

STAGES = ("before", "after")
"""Of the filter."""
_PAIR_COLUMNS = (
    "between individual filter method_a sample_a method_b sample_b "
    "probes called_a called_b called_by_both opposite concordance"
)


@dataclass(frozen=True, eq=False, repr=False)
class Concordance(Analysis):
    files: ClassVar[Sequence[str]] = (
        "summary.tsv",
        "pairs.tsv",
        "counts.tsv",
        "calls.tsv",
        "false_calls.tsv",
    )

    settings: ConcordanceOptions
    results: Sequence[Result]
    sheet: Sheet | None
    pairs: pd.DataFrame
    """Each pair of methods on a sample, and each pair of replicates under a method."""
    counts: pd.DataFrame
    """Each method's calls and called probes on each sample; on a self-self one they are false."""
    calls: pd.DataFrame
    """Each call's width and magnitude, and whether the filter keeps it."""

    @cached_property
    def summary(self) -> pd.DataFrame:
        """Before and after the filter: the mean, and then the median."""
        keys = ["between", "method_a", "method_b"]
        means, medians = (
            _by_stage(self.real_pairs, keys, "concordance", how) for how in ("mean", "median")
        )
        table = means.assign(**{f"median_{stage}": medians[stage] for stage in STAGES})
        return table.sort_values("between", kind="stable", ignore_index=True)

    @cached_property
    def real_pairs(self) -> pd.DataFrame:
        """Without the self-self hybridisations."""
        real = self.counts["sample"][~self.counts["self_self"]]
        return self.pairs[self.pairs["sample_a"].isin(real)]

    @cached_property
    def false_calls(self) -> pd.DataFrame:
        """Each method's mean number of calls on a self-self hybridisation."""
        return _by_stage(self.counts[self.counts["self_self"]], ["method"], "calls", "mean")

    @property
    def config(self) -> dict[str, Any]:
        return {"command": "concordance", **self.settings.model_dump(mode="json")}

    def record_inputs(self, folder: ResultFolder) -> None:
        keep_results(folder, self.results)
        if self.sheet:
            keep_sheet(folder, "replicates", self.sheet)

    def write_report(self, path: Path) -> None:
        from cnseg.cohort.concordance_page import write_concordance_report

        write_concordance_report(path, self)

    def __repr__(self) -> str:
        methods, samples = self.counts[["method", "sample"]].nunique()
        return f"<Concordance: {methods} methods, {samples} samples>"


def _by_stage(table: pd.DataFrame, keys: list[str], value: str, how: str) -> pd.DataFrame:
    staged = table.assign(**{s: table[value].where(table["filter"] == s) for s in STAGES})
    return staged.groupby(keys, sort=False)[list(STAGES)].agg(how).reset_index()


@dataclass(frozen=True, eq=False)
class _CallSet:
    """What one method called on one sample."""

    method: str
    fit: Fit
    calls: Mapping[str, Calls]
    """By stage, for each segment."""

    def on(self, grid: ProbeGrid) -> tuple[Mask, dict[str, Calls]]:
        """Which of the grid's probes were measured, and by stage each one's call."""
        if not self.fit.has_probes:
            holder = self._holding(grid.probes)
            return holder >= 0, {
                stage: own[holder] * (holder >= 0) for stage, own in self.calls.items()
            }
        columns = grid.columns(self.fit.profile.probes)
        measured = np.zeros(len(grid.probes), dtype=bool)
        measured[columns] = True
        spread = {stage: np.zeros(len(measured), dtype=np.int8) for stage in self.calls}
        for stage, calls in self.calls.items():
            spread[stage][columns] = self.fit.segments.per_probe(calls)
        return measured, spread

    def _holding(self, probes: Probes) -> Indices:
        """The segment in which each probe starts, or -1."""
        key_of, bounds = ProbeKeys(), self.fit.segments.bounds
        theirs, ours = key_of(probes), key_of(self.fit.profile.probes)
        order = ours[bounds[:-1]].argsort()
        at = order[ours[bounds[:-1]][order].searchsorted(theirs, "right") - 1]
        return np.where((ours[bounds[at]] <= theirs) & (theirs <= ours[bounds[at + 1] - 1]), at, -1)

    def counts(self, **labels: Any) -> Iterator[dict[str, Any]]:
        for stage, calls in self.calls.items():
            yield {"method": self.method, "sample": self.fit.name, **labels} | {
                "filter": stage,
                "calls": np.count_nonzero(calls),
                "probes": self.fit.segments.sizes[calls != 0].sum(),
            }

    def regions(self) -> pd.DataFrame:
        fit = self.fit
        table = pd.DataFrame({"method": self.method, **segment_columns(fit)})
        spread = max(mad(fit.segments.residuals(fit.profile)), MIN_NOISE)
        spread = spread if fit.has_probes else np.nan
        table = table.assign(mads=table["centred"] / spread, kept=self.calls["after"] != 0)
        shown = ["method", "sample", "chromosome", "start", "end", "probes", "call", "centred"]
        return table[[*shown, "mads", "kept"]][fit.calls != 0]


def find_concordance(
    given: Results,
    replicates: "SheetLike | None",
    settings: ConcordanceOptions,
    display: Display,
) -> Concordance:
    """One individual's fits are in memory at a time."""
    results = _named(given)
    rows = {
        method: {name: row for row, name in enumerate(result.names)}
        for method, result in results.items()
    }
    names = sorted({name for row_of in rows.values() for name in row_of})
    sheet = None if replicates is None else read_sheet(replicates, settings.by, names)
    individuals = _individuals(names, sheet)
    for name in set(settings.self_self) - {*names, *individuals}:
        raise CnsegError(f"no sample or individual is named '{name}'. {suggestion(name, names)}")
    rule = Filter(probes=settings.filter_probes, mads=settings.filter_mads)

    def call_set(method: str, name: str) -> _CallSet:
        fit = results[method].fits[rows[method][name]]
        if not fit.has_probes:  # the filter needs them
            return _CallSet(method, fit, dict.fromkeys(STAGES, fit.calls))
        if results[method].config.get("filter"):  # its calls before the filter are gone
            return _CallSet(method, fit, {"after": fit.calls})
        return _CallSet(method, fit, {"before": fit.calls, "after": filtered_calls(fit, rule)})

    pairs: list[tuple[Any, ...]] = []
    counts: list[dict[str, Any]] = []
    regions = []
    for individual, samples in display.track(individuals.items(), len(individuals), "comparing"):
        sets = [call_set(m, name) for m in results for name in samples if name in rows[m]]
        pairs += _pairs(individual, sets)
        for one in sets:
            self_self = not {individual, one.fit.name}.isdisjoint(settings.self_self)
            counts += one.counts(individual=individual, self_self=self_self)
            regions.append(one.regions())
    if not pairs and not settings.self_self:
        raise CnsegError(
            "there is nothing to compare: give two results that share a sample's name, or say "
            "with --replicates which samples are replicates"
        )
    table = pd.DataFrame(pairs, columns=_PAIR_COLUMNS.split())
    if apart := sorted(set(table["individual"][table["probes"] == 0])):
        logger.warning("no concordance where no probe is shared: %s", listed(apart))
    tables = table, pd.DataFrame(counts), pd.concat(regions, ignore_index=True)
    return Concordance(settings, list(results.values()), sheet, *tables)


def _named(results: Results) -> dict[str, Result]:
    """Each under its method's name; with its folder or number where that is not enough."""
    if isinstance(results, Mapping):
        return {str(name): as_result(result) for name, result in results.items()}
    given = [results] if isinstance(results, Result | str | PathLike) else list(results)
    opened = list(map(as_result, given))
    methods = [str(result.config.get("method", "imported")) for result in opened]
    places = [getattr(result, "name", None) for result in given]
    if None in places or len(set(places)) < len(places):
        places = list(range(1, len(given) + 1))
    uses = Counter(methods)
    return {
        method if uses[method] == 1 else f"{method} ({place})": result
        for method, place, result in zip(methods, places, opened, strict=True)
    }


def _individuals(samples: Sequence[str], sheet: Sheet | None) -> dict[str, list[str]]:
    """Each individual's samples. A sample that the table does not place stands for itself."""
    placed = {}
    if sheet:
        # Of two spellings the first stands. Unlike classes, individuals 1.1 and 1.10 are two.
        spelled = {cell.casefold(): cell for cell in reversed(sheet.cells) if not is_missing(cell)}
        placed = sheet.by_sample(samples, lambda cell: spelled.get(cell.casefold()))
        if unplaced := [sample for sample in samples if sample not in placed]:
            logger.warning("%s gives no %s for %s", sheet.origin, sheet.column, listed(unplaced))
    individuals = defaultdict(list)
    for sample in samples:
        individuals[placed.get(sample, sample)].append(sample)
    return individuals


def _pairs(individual: str, sets: Sequence[_CallSet]) -> Iterator[tuple[Any, ...]]:
    """Rows of `pairs`. Only the probes that both sides measured are counted."""
    real = [one for one in sets if one.fit.has_probes] or sets
    grid = ProbeGrid.covering(one.fit.profile.probes for one in real)
    spread = {one: one.on(grid) for one in sets}
    for a, b in combinations(sets, 2):
        if a.method != b.method and a.fit.name != b.fit.name:
            continue
        between = "replicates" if a.method == b.method else "methods"
        (measured_a, calls_a), (measured_b, calls_b) = spread[a], spread[b]
        shared = measured_a & measured_b
        for stage in (stage for stage in calls_a if stage in calls_b):
            first, second = calls_a[stage][shared], calls_b[stage][shared]
            tallies = map(
                np.count_nonzero, (shared, first, second, first * second, first * second < 0)
            )
            sides = a.method, a.fit.name, b.method, b.fit.name
            yield between, individual, stage, *sides, *tallies, concordance_of(first, second)
