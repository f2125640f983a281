"""A benchmark's tables, from its scores."""

from collections.abc import Iterable, Sequence
from itertools import combinations

import numpy as np

from cnseg.harness.rows import Stages
from cnseg.harness.scores import SuiteScores, name_of
from cnseg.harness.statistics import Summary, holm, paired_differences, paired_p_values
from cnseg.harness.verdicts import failure_of, setting_of
from cnseg.model.arrays import Columns, Floats, Mask
from cnseg.model.columns import stacked

ON_THE_LEADERBOARD = ("mean_sensitivity", "mean_fdr", "power", "miscalled")
MAX_COMPARISONS = 5000
"""In one suite. Past it, a sweep has only the tests against the best."""


def score_table(scores: SuiteScores, by: Sequence[str] = ()) -> Columns:
    """`scores.tsv`: overall rows, then each stratum's, or each combination's of those in `by`."""
    crossed = tuple(factor for factor in by if factor in scores.factors)
    on_curve = np.array(["@" in key for key in scores.metrics], dtype=bool)
    everything = np.ones_like(on_curve)
    parts = [
        _failed_rows(scores),
        _score_rows(scores, scores.overall, "", ~on_curve, scores.p_versus_best),
        _score_rows(scores, scores.overall, "", on_curve),
    ]
    for factors in [crossed] if crossed else [(factor,) for factor in scores.factors]:
        for levels, members in scores.groups(*factors).items():
            stratum = ",".join(map("=".join, zip(factors, levels, strict=True)))
            shown = everything if crossed else ~on_curve
            parts.append(_score_rows(scores, scores.summary(members), stratum, shown))
    return stacked(parts)


def _score_rows(
    scores: SuiteScores, summary: Summary, stratum: str, shown: Mask, p_values: Floats | None = None
) -> Columns:
    rows, columns = cells = np.nonzero((summary.replicates > 0) & shown)
    plain, adjusted = (
        np.full((2, len(rows)), np.nan) if p_values is None else p_values[:, rows, columns]
    )
    points = [",".join(filter(None, (stratum, key.partition("@")[2]))) for key in scores.metrics]
    return {
        "suite": _texts([scores.label] * len(rows)),
        "method": _texts(scores.labels)[rows],
        "metric": _texts(map(name_of, scores.metrics))[columns],
        "value": summary.value[cells],
        "low": summary.low[cells],
        "high": summary.high[cells],
        "stratum": _texts(points)[columns],
        "replicates": summary.replicates[cells],
        "p_vs_best": plain,
        "note": _texts(setting_of(scores, row) for row in range(len(scores.methods)))[rows],
        "p_holm": adjusted,
    }


def _failed_rows(scores: SuiteScores) -> Columns:
    count = len(scores.failures)
    return {
        "suite": _texts([scores.label] * count),
        "method": _texts(scores.labels[row] for row in scores.failures),
        "metric": _texts(["failed"] * count),
        "value": np.array(list(map(len, scores.failures.values())), dtype=np.float64),
        "low": np.full(count, np.nan),
        "high": np.full(count, np.nan),
        "stratum": _texts([""] * count),
        "replicates": np.full(count, len(scores.values)),
        "p_vs_best": np.full(count, np.nan),
        "note": _texts(map(failure_of, scores.failures.values())),
        "p_holm": np.full(count, np.nan),
    }


def replicate_table(scores: SuiteScores, suites: Sequence[SuiteScores]) -> Columns:
    """`replicates.tsv`: a row for each replicate and method, with the columns of all `suites`."""
    replicates, rows = cells = np.nonzero(np.isfinite(scores.values).any(axis=2))
    strata = (",".join(map("=".join, own.strata.items())) for own in scores.drawn)
    table = {
        "suite": _texts([scores.label] * len(rows)),
        "replicate": replicates,
        "method": _texts(scores.labels)[rows],
        "stratum": _texts(strata)[replicates],
    }
    absent = np.full(len(rows), np.nan)
    table |= {key: absent for suite in suites for key in suite.metrics}
    return table | dict(zip(scores.metrics, scores.values[cells].T, strict=True))


def comparison_table(
    scores: SuiteScores, metric: str | None = None, pairs: Sequence[tuple[int, int]] = ()
) -> Columns:
    """`comparisons.tsv`: by default the headline metric, for methods that differ in one stage."""
    metric = metric or scores.headline
    first, second = np.array(pairs or _one_stage_apart(scores), dtype=np.int64).reshape(-1, 2).T
    values = scores.values[:, :, scores.column(metric)] if len(first) else np.empty((1, 0))
    by_mean = not len(first) or scores.metrics[metric].summary == "mean"
    summary = paired_differences(values[:, first], values[:, second], by_mean, scores.seed)
    differences = values[:, first] - values[:, second]
    p_values = paired_p_values(differences)
    return {
        "suite": _texts([scores.label] * len(first)),
        "metric": _texts([metric] * len(first)),
        "first": _texts(scores.labels)[first],
        "second": _texts(scores.labels)[second],
        "difference": summary.value,
        "first_higher": (differences > 0).sum(axis=0),
        "second_higher": (differences < 0).sum(axis=0),
        "p_value": p_values,
        "low": summary.low,
        "high": summary.high,
        "p_holm": holm(p_values, differences),
    }


def _one_stage_apart(scores: SuiteScores) -> list[tuple[int, int]]:
    """Segmenters that each have their usual merger differ in one stage too."""
    alike: dict[tuple[object, ...], list[int]] = {}
    for row in scores.entered:
        own = scores.methods[row]
        for merger in {own.merger, "auto" if own.merger == own.usual_merger else own.merger}:
            stages = (own.segmenter, own.tuned), merger, own.caller, own.filtered, own.others
            for free in (
                range(len(stages)) if np.isfinite(scores.value(scores.headline)[row]) else ()
            ):
                alike.setdefault((free, *stages[:free], *stages[free + 1 :]), []).append(row)
    if sum(len(rows) * (len(rows) - 1) // 2 for rows in alike.values()) > 2 * MAX_COMPARISONS:
        return []
    pairs = sorted({(a, b) for rows in alike.values() for a, b in combinations(rows, 2) if a != b})
    return pairs if len(pairs) <= MAX_COMPARISONS else []


def leaderboard(scores: SuiteScores, rows: Sequence[int] | None = None) -> Columns:
    """The methods of one suite, or these `rows` of them, best first; and then the controls."""
    order = [row for row in scores.ranking if rows is None or row in rows] + scores.controls
    table: Columns = {"method": _texts(scores.labels)[order]}
    if scores.headline in scores.metrics:
        column = scores.column(scores.headline)
        table[scores.headline] = scores.overall.value[order, column]
        table["low"] = scores.overall.low[order, column]
        table["high"] = scores.overall.high[order, column]
        table["p_vs_best"], table["p_holm"] = scores.p_versus_best[:, order, column]
    shown = [key for key in ON_THE_LEADERBOARD if key in scores.metrics]
    shown = shown or [key for key in scores.metrics if "@" not in key and key != "seconds"]
    table |= {key: scores.value(key)[order] for key in shown}
    if np.isfinite(scores.value("seconds")).any():
        table["ms"] = 1000 * scores.value("seconds")[order]
    notes = ["; ".join(filter(None, (_note([scores], r), setting_of(scores, r)))) for r in order]
    return table | {"note": _texts(notes)} if any(notes) else table


def _note(suites: Sequence[SuiteScores], row: int) -> str:
    if row not in suites[0].contenders:
        return "control"
    entered = [scores for scores in suites if row in scores.entered]
    failed = sum(len(scores.failures.get(row, ())) for scores in suites)
    notes = [f"failed on {failed} of {sum(len(scores.values) for scores in entered)}"] * bool(
        failed
    )
    return "; ".join(notes + ["not run on every suite"] * (len(entered) < len(suites)))


def by_mean_rank(
    suites: Sequence[SuiteScores], rows: Sequence[int], metric: str | None = None
) -> tuple[list[int], Floats]:
    """These rows in that order, and their mean ranks. Those that lack a whole score come last."""
    chosen = np.array(rows, dtype=np.int64)
    standings = [scores.standing(metric or scores.headline)[chosen] for scores in suites]
    mean_rank = np.mean([1 + np.sort(each).searchsorted(each) for each in standings], axis=0)
    wholes = np.array([scores.is_whole(metric or scores.headline)[chosen] for scores in suites])
    order = np.lexsort((mean_rank, ~wholes[wholes.any(axis=1)].all(axis=0)))
    return chosen[order].tolist(), mean_rank[order]


def overview(suites: Sequence[SuiteScores], rows: Sequence[int]) -> Columns:
    """These methods' headline scores side by side, and then the controls'."""
    order, mean_rank = by_mean_rank(suites, rows)
    order += (controls := sorted({row for scores in suites for row in scores.controls}))
    table: Columns = {"method": _texts(suites[0].labels)[order]}
    table["mean rank"] = np.append(mean_rank, [np.nan] * len(controls))
    table |= {scores.label: scores.value(scores.headline)[order] for scores in suites}
    if np.isfinite(suites[0].value("seconds")).any():
        table[f"ms on {suites[0].label}"] = 1000 * suites[0].value("seconds")[order]
    notes = [_note(suites, row) for row in order]
    return table | {"note": _texts(notes)} if any(notes) else table


def settings_table(suites: Sequence[SuiteScores]) -> Columns:
    """What tuning chose."""
    cases = [
        (scores, row) for row in suites[0].contenders for scores in suites if row in scores.tuning
    ]
    return {
        "method": _texts(scores.labels[row] for scores, row in cases),
        "suite": _texts(scores.label for scores, _ in cases),
        "setting": _texts(setting_of(*case) for case in cases),
    }


def with_first_caller(scores: SuiteScores) -> list[int]:
    """The rows that a leaderboard of breakpoints needs: callers do not move those."""
    rows: dict[Stages, int] = {}
    for row in scores.contenders:
        rows.setdefault(scores.methods[row]._replace(caller=""), row)
    return list(rows.values())


def caller_table(suites: Sequence[SuiteScores], after: int) -> Columns:
    """The probes that each caller miscalls, after the segmenter and merger of one row."""
    methods = suites[0].methods
    rows = [i for i, method in enumerate(methods) if method[:2] == methods[after][:2]]
    called = [scores for scores in suites if "miscalled" in scores.metrics]
    return {
        "method": _texts(suites[0].labels)[rows],
        **{scores.label: scores.value("miscalled")[rows] for scores in called},
    }


def metric_table(scores: SuiteScores) -> Columns:
    """A row for each metric, and a column for each of a few methods."""
    defined = scores.overall.replicates[:-1].sum(axis=0)
    shown = [i for i, key in enumerate(scores.metrics) if defined[i] and "@" not in key]
    table: Columns = {
        "metric": _texts(scores.metrics)[shown],
        "summary": _texts(metric.summary for metric in scores.metrics.values())[shown],
    }
    table |= dict(zip(scores.labels[:-1], scores.overall.value[:-1, shown], strict=True))
    if len(scores.methods) == 2:
        table |= {"low": scores.overall.low[0, shown], "high": scores.overall.high[0, shown]}
    return table


def _texts(texts: Iterable[str]) -> np.ndarray:
    return np.array(list(texts), dtype=object)
