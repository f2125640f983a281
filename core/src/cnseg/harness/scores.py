"""One suite's scores: every replicate, method and metric, and their summaries."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from cnseg.harness.statistics import Summary, means, medians, paired_p_values
from cnseg.harness.study import UNSEGMENTED, Stages
from cnseg.harness.trials import Outcome
from cnseg.model.arrays import Floats, Indices
from cnseg.model.errors import CnsegError, suggestion
from cnseg.plugin.evaluation import Evaluator, Metric


@dataclass(frozen=True, eq=False)
class SuiteScores:
    label: str
    methods: Sequence[Stages]
    """The last stands for the raw values."""
    metrics: Mapping[str, Metric]
    """By key: a name, or a name, `@` and a point on its curve."""
    headline: str
    values: Floats
    """By replicate, method and metric."""
    strata: Sequence[Mapping[str, str]]
    """For each replicate."""
    failures: Mapping[int, tuple[int, str]]
    """For a method, on how many replicates it failed, and why on the first."""
    seed: int
    _summaries: dict[str | bytes, Summary] = field(default_factory=dict)

    @classmethod
    def gather(
        cls,
        label: str,
        methods: Sequence[Stages],
        evaluators: Sequence[Evaluator],
        outcomes: Sequence[Outcome],
        headline: str,
        seed: int,
    ) -> "SuiteScores":
        described = {name: metric for e in evaluators for name, metric in e.metrics.items()}
        order = {name: i for i, name in enumerate([*described, headline])} | {headline: -1}
        found = dict.fromkeys(key for outcome in outcomes for key in outcome.metrics)
        keys = sorted(found, key=lambda key: (order.get(name_of(key), len(order)), "@" in key))
        metrics = {key: described.get(name_of(key), Metric()) for key in keys}
        column = {key: i for i, key in enumerate(keys)}
        values = np.full((len(outcomes), len(methods) + 1, len(keys)), np.nan)
        for layer, outcome in zip(values, outcomes, strict=True):
            layer[:, [column[key] for key in outcome.metrics]] = outcome.values

        counts = Counter(row for outcome in outcomes for row in outcome.failures)
        reasons = {row: why for outcome in outcomes[::-1] for row, why in outcome.failures.items()}
        # A score from only the replicates that a method survived would not compare with the rest.
        for row in counts:
            present = np.isfinite(values[:, row])
            broken = [i for i, outcome in enumerate(outcomes) if row in outcome.failures]
            values[:, row, ~present[broken].all(axis=0)] = np.nan
        if headline not in metrics:
            ranking = (key for key, metric in metrics.items() if metric.better and "@" not in key)
            headline = next(ranking, headline)
        return cls(
            label,
            [*methods, Stages(UNSEGMENTED)],
            metrics,
            headline,
            values,
            [outcome.strata for outcome in outcomes],
            {row: (counts[row], reasons[row]) for row in sorted(counts)},
            seed,
        )

    @cached_property
    def labels(self) -> list[str]:
        return [method.label for method in self.methods]

    def row(self, method: str) -> int:
        if method not in self.labels:
            raise CnsegError(f"no method is '{method}'. {suggestion(method, self.labels)}")
        return self.labels.index(method)

    def column(self, metric: str) -> int:
        if metric not in self.metrics:
            raise CnsegError(f"no metric is '{metric}'. {suggestion(metric, self.metrics)}")
        return list(self.metrics).index(metric)

    def groups(self, *factors: str) -> dict[tuple[str, ...], Indices]:
        """The replicates in each combination of these strata, numbers in their order."""
        members: dict[tuple[str, ...], list[int]] = {}
        for i, strata in enumerate(self.strata):
            if all(factor in strata for factor in factors):
                members.setdefault(tuple(strata[factor] for factor in factors), []).append(i)
        return {key: np.array(members[key]) for key in sorted(members, key=_numbers_in_order)}

    @property
    def factors(self) -> list[str]:
        return list(dict.fromkeys(factor for strata in self.strata for factor in strata))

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

    def badness(self, metric: str) -> Floats:
        """The score with its sign such that lower is better, and infinity for none."""
        sign = -1 if self.metrics.get(metric, Metric()).better == "higher" else 1
        return np.nan_to_num(sign * self.value(metric), nan=np.inf)

    @cached_property
    def ranking(self) -> list[int]:
        """The methods, best first, without the raw values."""
        return self.badness(self.headline)[:-1].argsort(kind="stable").tolist()

    @cached_property
    def p_versus_best(self) -> Floats:
        """By method and metric, where the metric has a direction and is no point on a curve."""
        p_values = np.full(self.values.shape[1:], np.nan)
        for column, (key, metric) in enumerate(self.metrics.items()):
            if metric.better and "@" not in key:
                best, scores = self.badness(key).argmin(), self.values[:, :, column]
                p_values[:, column] = paired_p_values(scores - scores[:, [best]])
                p_values[best, column] = np.nan
        return p_values


def name_of(key: str) -> str:
    return key.partition("@")[0]


def _numbers_in_order(levels: tuple[str, ...]) -> list[tuple[float, str]]:
    words = {"low": 1, "medium": 2, "high": 3}
    return [
        (float(level) if level.replace(".", "", 1).isdecimal() else words.get(level, 0), level)
        for level in levels
    ]
