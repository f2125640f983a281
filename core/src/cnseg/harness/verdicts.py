"""What a benchmark found, in sentences."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from cnseg.harness.scores import SuiteScores
from cnseg.model.errors import listed

ALPHA = 0.05
_REPLICATES_NAMED = 5


def swept(scores: SuiteScores) -> dict[frozenset[str], list[int]]:
    """By segmenter, the rows of those that ran at several settings."""
    families: dict[frozenset[str], list[int]] = {}
    for row in scores.entered:
        if not scores.methods[row].tuned:
            families.setdefault(scores.methods[row].family, []).append(row)
    return {
        family: rows
        for family, rows in families.items()
        if len({scores.methods[row].segmenter for row in rows}) > 1
    }


def _tuned(scores: SuiteScores) -> set[frozenset[str]]:
    return {scores.methods[row].family for row in scores.tuning}


def eligible(scores: SuiteScores) -> list[int]:
    """Those that may win. A sweep that has a tuned row is judged by that row."""
    tuned = _tuned(scores)
    out = {row for family, rows in swept(scores).items() if family in tuned for row in rows}
    return [row for row in scores.entered if row not in out]


def winner_and_rival(scores: SuiteScores) -> list[int]:
    """The best row, and the best of another segmenter, as far as there are any."""
    allowed, scored = set(eligible(scores)), np.isfinite(scores.value(scores.headline))
    order = [row for row in scores.ranking if row in allowed and scored[row]]
    rivals = (
        r for r in order if scores.methods[r].family.isdisjoint(scores.methods[order[0]].family)
    )
    return [*order[:1], *list(rivals)[:1]]


def verdict(scores: SuiteScores) -> str:
    if not (leaders := winner_and_rival(scores)):
        return f"On {scores.label}, no method has a score."
    metric, winner = scores.headline, leaders[0]
    value, whole = scores.value(metric), scores.is_whole(metric)
    opening, score = f"On {scores.label}, {scores.labels[winner]}", f"{metric}: {value[winner]:.3g}"
    if len(leaders) == 1:
        return f"{opening} is best ({score}), with no other segmenter to beat."
    rival, name = leaders[1], scores.labels[leaders[1]]
    if whole[winner] and not whole[rival]:
        return f"{opening} wins ({score}), as no other segmenter got through every replicate."
    if value[winner] == value[rival]:
        return f"{opening} ties with {name} ({score})."
    p = scores.tests_against(winner, metric, eligible(scores))[1][rival]
    test = f"is {'significant' if p < ALPHA else 'not significant'} (Holm's p = {p:.2g})"
    return f"{opening} wins ({score}), and its lead over {name} ({value[rival]:.3g}) {test}."


def caveats(suites: Sequence[SuiteScores]) -> list[str]:
    untuned = {"+".join(sorted(f)) for s in suites for f in swept(s) if f not in _tuned(s)}
    return [
        f"The best row of {name} is optimistic, since it was picked from a sweep on the replicates "
        "that score it. --tune picks it on others."
        for name in sorted(untuned)
    ] + [
        f"On {s.label}, tuning passed over {listed(list(own.failures), 3)}, which failed: "
        f"{' '.join(next(iter(own.failures.values())).split())}"
        for s in suites
        for own in s.tuning.values()
        if own.failures
    ]


def setting_of(scores: SuiteScores, row: int) -> str:
    """A tuned row's. Where folds differ, each with the number of replicates that it scored."""
    if row not in scores.tuning:
        return ""
    counts = Counter(scores.tuning[row].chosen).most_common()
    parts = [f"{label} on {n}" if len(counts) > 1 else label for label, n in counts]
    failed = len(scores.tuning[row].failures)
    return "; ".join(parts + [f"{failed} of its settings failed"] * bool(failed))


def failure_of(reasons: dict[int, str]) -> str:
    """Each reason, after the replicates on which it was met."""
    met: dict[str, list[int]] = {}
    for index, reason in reasons.items():
        met.setdefault(" ".join(reason.split()), []).append(index)
    parts = []
    for reason, indices in list(met.items())[:_REPLICATES_NAMED]:
        named = ", ".join(map(str, indices[:_REPLICATES_NAMED]))
        more = len(indices) - _REPLICATES_NAMED
        named += f" and {more} more" * (more > 0)
        parts.append(f"replicate{'s' * (len(indices) > 1)} {named}: {reason}")
    return "; ".join(parts) + "; and others" * (len(met) > _REPLICATES_NAMED)


def failures(suites: Sequence[SuiteScores]) -> list[str]:
    """One sentence for all the rows of a suite that failed alike."""
    alike: dict[tuple[str, int, int, str], list[str]] = {}
    for scores in suites:
        for row, reasons in scores.failures.items():
            key = scores.label, len(reasons), len(scores.values), failure_of(reasons)
            alike.setdefault(key, []).append(scores.labels[row])
    return [
        f"{rows[0]}{f' and {len(rows) - 1} more' * (len(rows) > 1)} failed on {count} of {total} "
        f"replicates of {suite}. On {why}"
        for (suite, count, total, why), rows in alike.items()
    ]
