"""One suite's scores: every replicate, method and metric, and their summaries."""

from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from cnseg.harness.cells import Cell, Scored
from cnseg.harness.rows import NOTHING, TRUTH, Stages
from cnseg.harness.statistics import Summary, holm, means, medians, paired_p_values
from cnseg.model.arrays import Floats, Indices, Mask
from cnseg.model.errors import CnsegError, suggestion
from cnseg.plugin.evaluation import Metric, Replicate

Cells = Sequence[Sequence[Cell | None]]
"""By replicate and row. A row that did not run on the suite has none."""


@dataclass(frozen=True, eq=False)
class Tuning:
    chosen: Sequence[str]
    """The setting for each replicate."""
    training: int
    """How many further replicates chose it; 0 if it was cross-validated."""
    tried: Callable[[], "SuiteScores"]
    """Every setting's scores, on the replicates that chose."""
    failures: Mapping[str, str]
    """The settings that failed on any of those, each with its first reason."""


@dataclass(frozen=True, eq=False)
class SuiteScores:
    label: str
    methods: Sequence[Stages]
    metrics: Mapping[str, Metric]
    """By key: a name, or a name, `@` and a point on its curve."""
    headline: str
    values: Floats
    """By replicate, method and metric."""
    cells: Cells
    drawn: Sequence[Scored]
    seed: int
    references: int = 0
    """How many of the last rows are no method's."""
    tuning: Mapping[int, Tuning] = field(default_factory=dict)
    """By row."""
    redraw: Callable[[int], Replicate] | None = None
    _summaries: dict[str | bytes, Summary] = field(default_factory=dict)

    @classmethod
    def gather(
        cls,
        label: str,
        methods: Sequence[Stages],
        cells: Cells,
        drawn: Sequence[Scored],
        described: Mapping[str, Metric],
        headline: str,
        seed: int,
        **others: Any,
    ) -> "SuiteScores":
        alike: dict[tuple[str, ...], list[tuple[int, int, bytes]]] = {}
        for index, own in enumerate(cells):
            for row, cell in enumerate(own):
                if cell and cell.metrics:
                    alike.setdefault(cell.metrics, []).append((index, row, cell.values))
        order = {name: i for i, name in enumerate([*described, headline])} | {headline: -1}
        found = dict.fromkeys(key for keys in alike for key in keys)
        keys = sorted(found, key=lambda key: (order.get(name_of(key), len(order)), "@" in key))
        metrics = {key: described.get(name_of(key), Metric()) for key in keys}
        values = np.full((len(cells), len(methods), len(keys)), np.nan)
        for names, members in alike.items():
            indices, rows, data = zip(*members, strict=True)
            places = np.c_[list(indices)], np.c_[list(rows)], list(map(keys.index, names))
            values[places] = np.frombuffer(b"".join(data), "<f8").reshape(len(members), -1)
        if headline not in metrics:
            ranking = (key for key, metric in metrics.items() if metric.better and "@" not in key)
            headline = next(ranking, headline)
        return cls(label, methods, metrics, headline, values, cells, drawn, seed, **others)

    @cached_property
    def labels(self) -> list[str]:
        return [method.label for method in self.methods]

    @property
    def contenders(self) -> range:
        """The methods' rows, including those that ran on other suites only."""
        return range(len(self.methods) - self.references)

    @cached_property
    def entered(self) -> list[int]:
        return [row for row in self.contenders if any(own[row] for own in self.cells)]

    @cached_property
    def controls(self) -> list[int]:
        references = range(len(self.contenders), len(self.methods))
        scored = (row for row in references if np.isfinite(self.values[:, row]).any())
        return [row for row in scored if self.labels[row] in (NOTHING, TRUTH)]

    @cached_property
    def failures(self) -> dict[int, dict[int, str]]:
        """The reasons, by row and replicate."""
        found: dict[int, dict[int, str]] = {}
        for index, own in enumerate(self.cells):
            for row, cell in enumerate(own):
                if cell and cell.failure:
                    found.setdefault(row, {})[index] = cell.failure
        return dict(sorted(found.items()))

    @cached_property
    def incomplete(self) -> Mask:
        """By row and metric, whether a failure has cost it a score."""
        lacking = np.zeros(self.values.shape[1:], dtype=bool)
        for row, reasons in self.failures.items():
            lacking[row] = np.isnan(self.values[list(reasons), row]).any(axis=0)
        return lacking

    def row(self, method: str) -> int:
        """A segmenter that is in one row only needs no options."""
        if method in self.labels:
            return self.labels.index(method)
        rows = [
            i for i, own in enumerate(self.methods) if own.segmenter == method and not own.tuned
        ]
        if len(rows) != 1:
            raise CnsegError(f"no method is '{method}'. {suggestion(method, self.labels)}")
        return rows[0]

    def column(self, metric: str) -> int:
        if metric not in self.metrics:
            raise CnsegError(f"no metric is '{metric}'. {suggestion(metric, self.metrics)}")
        return list(self.metrics).index(metric)

    def groups(self, *factors: str) -> dict[tuple[str, ...], Indices]:
        """The replicates in each combination of these strata, numbers in their order."""
        members: dict[tuple[str, ...], list[int]] = {}
        for i, strata in enumerate(own.strata for own in self.drawn):
            if all(factor in strata for factor in factors):
                members.setdefault(tuple(strata[factor] for factor in factors), []).append(i)
        return {key: np.array(members[key]) for key in sorted(members, key=_numbers_in_order)}

    @property
    def factors(self) -> list[str]:
        return list(dict.fromkeys(factor for own in self.drawn for factor in own.strata))

    def summary(self, replicates: Indices | slice) -> Summary:
        """Each part is an array by method and metric."""
        key = repr(replicates) if isinstance(replicates, slice) else replicates.tobytes()
        if key not in self._summaries:
            self._summaries[key] = self._summarise(self.values[replicates])
        return self._summaries[key]

    def _summarise(self, values: Floats) -> Summary:
        result = np.full((4, *values.shape[1:]), np.nan)
        by_mean = np.array([m.summary == "mean" for m in self.metrics.values()], dtype=bool)
        for chosen in (by_mean, ~by_mean):
            scores = values[:, :, chosen].reshape(len(values), -1)
            rng = np.random.default_rng(self.seed)
            parts = means(scores, rng) if chosen is by_mean else medians(scores)
            result[:, :, chosen] = np.reshape(parts, (4, len(self.methods), -1))
        return Summary(result[0], result[1], result[2], result[3].astype(np.int64))

    @cached_property
    def overall(self) -> Summary:
        return self.summary(slice(None))

    def value(self, metric: str) -> Floats:
        """Each method's score; NaN for all if no evaluator gave the metric."""
        if metric not in self.metrics:
            return np.full(len(self.methods), np.nan)
        return self.overall.value[:, self.column(metric)]

    def sign(self, metric: str) -> int:
        """What makes a lower score the better."""
        return -1 if self.metrics.get(metric, Metric()).better == "higher" else 1

    def is_whole(self, metric: str) -> Mask:
        """For each row, whether it has a score that no failure has touched."""
        whole = np.isfinite(self.value(metric))
        return whole & ~self.incomplete[:, self.column(metric)] if whole.any() else whole

    def standing(self, metric: str) -> Indices:
        """How many methods are better than each.

        A score from only the replicates that a method survived comes after every complete one.
        """
        badness = np.nan_to_num(self.sign(metric) * self.value(metric), nan=np.inf)
        keys = list(zip(~self.is_whole(metric), badness, strict=True))
        ordered = sorted(keys[row] for row in self.contenders)
        return np.array([bisect_left(ordered, key) for key in keys])

    def ranked(self, metric: str) -> list[int]:
        return sorted(self.entered, key=self.standing(metric).item)

    @cached_property
    def ranking(self) -> list[int]:
        """The methods that ran on this suite, best first."""
        return self.ranked(self.headline)

    def tests_against(self, best: int, metric: str, family: Sequence[int]) -> tuple[Floats, Floats]:
        """Each row's p-value, and that with Holm's adjustment over the rows of `family`."""
        scores = self.values[:, :, self.column(metric)]
        differences = scores - scores[:, [best]]
        p_values, adjusted = paired_p_values(differences), np.full(len(self.methods), np.nan)
        p_values[best] = np.nan
        adjusted[family] = holm(p_values[family], differences[:, family])
        return p_values, adjusted

    @cached_property
    def p_versus_best(self) -> Floats:
        """Plain and adjusted, by method and metric, where that has a direction and is no curve."""
        p_values = np.full((2, *self.values.shape[1:]), np.nan)
        for column, (key, metric) in enumerate(self.metrics.items()):
            if metric.better and "@" not in key and self.entered:
                p_values[:, :, column] = self.tests_against(self.ranked(key)[0], key, self.entered)
        return p_values


def name_of(key: str) -> str:
    return key.partition("@")[0]


def _numbers_in_order(levels: tuple[str, ...]) -> list[tuple[float, str]]:
    words = {"low": 1, "medium": 2, "high": 3}
    return [
        (float(level) if level.replace(".", "", 1).isdecimal() else words.get(level, 0), level)
        for level in levels
    ]
