"""A tuned row's setting for each replicate, chosen on other replicates than that one."""

from collections.abc import Iterator, Sequence

import numpy as np

from cnseg.harness.cells import Store
from cnseg.harness.rows import Stages
from cnseg.harness.scores import SuiteScores
from cnseg.harness.study import RowRecord, SuiteRecord

FOLDS = 5


def cells_needed(suite: SuiteRecord, row: RowRecord, store: Store) -> Iterator[tuple[int, str]]:
    """The replicates and keys that the store lacks. Once a setting can be chosen, those for it."""

    def lacking(indices: range, keys: list[str]) -> list[tuple[int, str]]:
        return [(i, k) for i in indices for k in keys if k not in store.at(suite.key, i).cells]

    scoring = range(suite.replicates)
    if not (row.stages.tuned and suite.training):
        yield from lacking(scoring, row.keys)
    elif untrained := lacking(_training(suite), row.keys):
        yield from untrained
    else:
        yield from lacking(scoring, [row.keys[choices(suite, row, store)[0]]])


def choices(suite: SuiteRecord, row: RowRecord, store: Store) -> list[int]:
    """For each replicate, the place among the row's keys of the one that it is scored with."""
    count = suite.replicates
    if not row.stages.tuned:
        return [0] * count
    if suite.training:
        return [_best(suite, row, store, list(_training(suite)))] * count
    fold = np.random.default_rng(suite.seed).permutation(count) % FOLDS
    best = [_best(suite, row, store, np.flatnonzero(fold != k).tolist()) for k in range(FOLDS)]
    return [best[k] for k in fold]


def _training(suite: SuiteRecord) -> range:
    return range(suite.replicates, suite.replicates + suite.training)


def _best(suite: SuiteRecord, row: RowRecord, store: Store, indices: list[int]) -> int:
    """Of equals, the first, which on a grid is the method as it was given."""
    return tried(suite, row, store, indices).ranking[0] if indices else 0


def failed_settings(suite: SuiteRecord, row: RowRecord, store: Store) -> dict[str, str]:
    found: dict[str, str] = {}
    for index in _training(suite) or range(suite.replicates):
        for setting, key in zip(row.settings, row.keys, strict=True):
            if reason := store.at(suite.key, index).cells[key].failure:
                found.setdefault(setting, reason)
    return found


def tried(
    suite: SuiteRecord, row: RowRecord, store: Store, indices: Sequence[int] = ()
) -> SuiteScores:
    """Each setting's scores, by default on all the replicates that choose."""
    scored = [
        store.at(suite.key, i) for i in indices or _training(suite) or range(suite.replicates)
    ]
    cells = [[replicate.cells[key] for key in row.keys] for replicate in scored]
    methods = list(map(Stages, row.settings))
    return SuiteScores.gather("", methods, cells, scored, suite.metrics, suite.headline, suite.seed)
