"""A benchmark's folder: what a run finds there, and what it leaves."""

from collections.abc import Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

from cnseg.engine.provenance import digest, libraries_in
from cnseg.engine.registry import installed
from cnseg.files.result_folder import ResultFolder
from cnseg.files.run_record import RECORD, is_as_written, read_record, relocated
from cnseg.harness.benchmark_result import Benchmark
from cnseg.harness.cells import STORE, Cell, Store
from cnseg.harness.joining import Study
from cnseg.harness.replicates import redrawn
from cnseg.harness.rows import KIND_OF_KEY, REFERENCES, Stages
from cnseg.harness.scores import SuiteScores, Tuning
from cnseg.harness.study import StudyRecord
from cnseg.harness.tuning import choices, failed_settings, tried
from cnseg.model.errors import CnsegError
from cnseg.model.settings import validated

_OF_THE_STUDY = (*KIND_OF_KEY, "cross", "filter", "tune", "replicates", "seed")


def open_benchmark(folder: Path, record: Mapping[str, Any]) -> Benchmark:
    store = Store()
    return result_of(read_study(folder, store), store, record["config"])


def read_study(folder: Path | None, store: Store) -> Study:
    """That of the result in a folder, if there is one. Its cells go into `store`."""
    if folder is None or not (folder / RECORD).is_file():
        return Study.after(StudyRecord(), {})
    record = relocated(read_record(folder), folder)
    for name in [STORE] if "study" in record else ["scores.tsv", "replicates.tsv"]:
        if not ((folder / name).is_file() and is_as_written(folder, name, record)):
            raise CnsegError(
                f"{folder / name} is missing or damaged; restore it, or choose another folder"
            )
    if "study" not in record:
        from cnseg.harness.tabled_scores import study_from_tables

        return Study.after(study_from_tables(folder, record, store), {})
    store.read(folder / STORE)
    return Study.after(study_in(record, folder), record.get("code", {}))


def study_in(record: Mapping[str, Any], path: Path) -> StudyRecord:
    try:
        return validated(StudyRecord, record["study"])
    except CnsegError as error:
        raise CnsegError(f"{path}: its record of the study is damaged: {error}") from None


def asked_by(config: Mapping[str, Any]) -> str:
    return digest([config.get(key) for key in _OF_THE_STUDY])


def result_of(study: Study, store: Store, config: Mapping[str, Any]) -> Benchmark:
    return Benchmark(
        [_scores(study, store, label) for label in study.suites], config, config.get("by", ())
    )


def _scores(study: Study, store: Store, label: str) -> SuiteScores:
    suite, rows = study.suites[label], list(study.rows.values())
    scored = [store.at(suite.key, index) for index in range(suite.replicates)]
    chosen = {name: choices(suite, study.rows[name], store) for name in suite.rows}
    columns: list[Sequence[Cell | None]] = [
        [s.cells.get(row.keys[k]) for s, k in zip(scored, chosen[name], strict=True)]
        if name in chosen
        else [None] * len(scored)
        for name, row in study.rows.items()
    ]
    columns += [[s.cells.get(key) for s in scored] for key in REFERENCES]
    return SuiteScores.gather(
        label,
        [*(row.stages for row in rows), *map(Stages, REFERENCES)],
        list(zip(*columns, strict=True)),
        scored,
        suite.metrics,
        suite.headline,
        suite.seed,
        references=len(REFERENCES),
        tuning={
            place: Tuning(
                [row.settings[k] for k in chosen[name]],
                suite.training,
                partial(tried, suite, row, store),
                failed_settings(suite, row, store),
            )
            for place, (name, row) in enumerate(study.rows.items())
            if row.stages.tuned and name in chosen
        },
        redraw=partial(redrawn, cache(study.suite_maker(label)), suite.seed, scored),
    )


def write_study(folder: ResultFolder, study: Study, store: Store) -> None:
    used = {name for suite in study.suites.values() for name in suite.methods}
    used |= {name for row in study.rows.values() for name in row.methods}
    code = {name: own for name, own in study.code.items() if name in used}
    versions = {own["distribution"]: own["version"] for own in code.values() if "version" in own}
    record = StudyRecord(suites=study.suites, rows=study.rows, asked=asked_by(folder.config))
    pipelines = (pipeline for row in study.contenders.values() for pipeline in row.pipelines)
    methods = [method for pipeline in pipelines for method in pipeline.methods]
    methods += [m for c in study.contests.values() for m in (c.suite, *c.evaluators)]
    folder.inputs[:] = study.inputs
    folder.details |= {
        "versions": installed().versions() | versions,
        "methods": {f"{m.kind} {m.label}": m.model_dump(mode="json") for m in methods},
        "libraries": libraries_in(code),
        "code": code,
        "inputs": {path: own for s in study.suites.values() for path, own in s.inputs.items()},
        "study": record.model_dump(mode="json"),
    }
    wanted: dict[str, set[str]] = {}
    for suite in study.suites.values():
        keys = (key for row in suite.rows for key in study.rows[row].keys)
        wanted.setdefault(suite.key, set(REFERENCES)).update(keys)
    store.write(folder.staging / STORE, wanted)
