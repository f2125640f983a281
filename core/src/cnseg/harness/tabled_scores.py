"""A folder of scores that has only its tables: one of `cnseg score`, or a benchmark of format 1."""

import csv
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from cnseg.engine.pipeline import DEFAULT_CALLER, DEFAULT_MERGER, create_segmenter
from cnseg.engine.registry import installed
from cnseg.harness.cells import Cell, Scored, Store
from cnseg.harness.rows import REFERENCES, Stages
from cnseg.harness.study import RowRecord, StudyRecord, SuiteRecord
from cnseg.model.errors import CnsegError
from cnseg.plugin.evaluation import Evaluator

_OLD_LABEL = re.compile(r"(.+?)(?: --merge (.+?))?(?: --call (.+?))?( --filter)?")
_LEADING = ("suite", "replicate", "method", "stratum")


def study_from_tables(folder: Path, record: Mapping[str, Any], store: Store) -> StudyRecord:
    """Its cells go into `store`, under their labels for keys."""
    try:
        return _study(folder, record["config"], store)
    except (KeyError, ValueError, TypeError, csv.Error) as error:
        raise CnsegError(f"the tables in {folder} are not as cnseg wrote them: {error}") from None


def _study(folder: Path, config: Mapping[str, Any], store: Store) -> StudyRecord:
    metrics: dict[str, dict[str, None]] = {}
    failures: dict[str, dict[str, tuple[int, str]]] = {}
    counts: dict[str, int] = {}
    labels: dict[str, None] = {}
    for line in _lines(folder / "replicates.tsv"):
        suite, index, label, strata = (line.pop(key) for key in _LEADING)
        known = {key: float(value) for key, value in line.items() if value}
        cell = Cell(tuple(known), np.array(list(known.values()), "<f8").tobytes())
        pairs = (pair.partition("=")[::2] for pair in strata.split(",") if pair)
        store.keep(suite, int(index), Scored(dict(pairs), cells={label: cell}))
        counts[suite], labels[label] = max(counts.get(suite, 0), int(index) + 1), None
    for line in _lines(folder / "scores.tsv"):
        suite, labels[line["method"]] = line["suite"], None
        counts[suite] = max(counts.get(suite, 0), int(line["replicates"]))
        if line["metric"] == "failed":
            failures.setdefault(suite, {})[line["method"]] = int(line["value"]), line["note"]
        else:
            metrics.setdefault(suite, {})[line["metric"]] = None
    for suite, own in failures.items():  # which replicates failed was not recorded
        for label, (times, reason) in own.items():
            cells = [store.at(suite, i).cells.get(label, Cell()) for i in range(times)]
            for place, cell in enumerate(cells):
                store.keep(suite, place, Scored(cells={label: cell._replace(failure=reason)}))

    rows = {label: _row(label, config) for label in labels if label not in REFERENCES}
    evaluators = [entry.method for entry in installed().entries.values()]
    described = {k: m for e in evaluators if issubclass(e, Evaluator) for k, m in e.metrics.items()}
    specs = config.get("suite") or []
    suites = {
        label: SuiteRecord(
            suite=specs[place] if len(specs) == len(counts) else label,
            key=label,
            seed=config.get("seed", 0),
            replicates=count,
            evaluators=config.get("evaluator") or [],
            headline=next(iter(metrics.get(label, ["errors"]))),
            metrics=described,
            rows=[row.stages.label for row in rows.values()],
        )
        for place, (label, count) in enumerate(counts.items())
    }
    return StudyRecord(suites=suites, rows={row.stages.label: row for row in rows.values()})


def _lines(path: Path) -> Iterator[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        yield from csv.DictReader(file, delimiter="\t")


def _row(label: str, config: Mapping[str, Any]) -> RowRecord:
    """In format 1 a bare name was unmerged. The row gets the name that a user would type."""
    if config["command"] != "benchmark":
        return RowRecord(stages=Stages(label), recipe={}, keys=[label])
    segmenter, merger, caller, filtered = _OLD_LABEL.fullmatch(label).groups()  # type: ignore[union-attr]
    usual = DEFAULT_MERGER
    with suppress(CnsegError):
        usual = "none" if create_segmenter(segmenter).shares_levels else usual
    stages = Stages(
        segmenter, merger or "none", caller or DEFAULT_CALLER, bool(filtered), "", usual
    )
    recipe = {"method": [segmenter], "merge": [stages.merger], "call": [stages.caller]}
    recipe |= {key: config.get(key, []) for key in ("normalise", "estimate")}
    return RowRecord(stages=stages, recipe=recipe, keys=[label])
