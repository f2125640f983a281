"""Finished replicates, noted as they arrive, so that an interrupted benchmark can resume."""

import base64
import hashlib
import json
import logging
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from cnseg.engine.registry import installed
from cnseg.engine.specs import files_of
from cnseg.files.run_record import checksum
from cnseg.harness.study import Study
from cnseg.harness.trials import Outcome
from cnseg.plugin.method import Method

_PREFIX = ".cnseg-resume-"

logger = logging.getLogger(__name__)


def methods_of(study: Study) -> list[Method]:
    methods = [method for pipeline in study.contenders.values() for method in pipeline.methods]
    methods += [m for contest in study.contests for m in (contest.suite, *contest.evaluators)]
    return list({id(method): method for method in methods}.values())


def study_files(study: Study) -> list[Path]:
    return sorted({file for method in methods_of(study) for file in files_of(method)})


def fingerprint(study: Study) -> str:
    """Of all that a replicate's scores depend on. More replicates leave it as it is."""
    methods = methods_of(study)
    # A plugin under development changes without a new version, so its source counts too.
    modules = {type(method).__module__ for method in methods}
    modules |= {type(part).__module__ for m in methods for _, part in m if isinstance(part, Method)}
    identity = [
        study.seed,
        list(study.contenders),
        [(contest.label, contest.evaluators) for contest in study.contests],
        methods,
        installed().versions(),
        [checksum(path) for path in (*study_files(study), *_sources(modules)) if path.is_file()],
    ]
    return hashlib.sha256(repr(identity).encode(errors="backslashreplace")).hexdigest()[:24]


def _sources(modules: Iterable[str]) -> list[Path]:
    packages = {sys.modules.get(module.partition(".")[0]) for module in modules}
    homes = [Path(home) for package in packages if (home := getattr(package, "__file__", None))]
    return sorted(
        source
        for home in homes
        for source in (home.parent.rglob("*.py") if home.stem == "__init__" else [home])
    )


class Journal:
    """One line for each replicate, in a hidden file that is named after the study's fingerprint."""

    def __init__(self, folder: Path, fingerprint: str) -> None:
        self._path = folder / f"{_PREFIX}{fingerprint}"

    def finished(self) -> dict[tuple[str, int], Outcome]:
        if not self._path.exists():
            if any(self._path.parent.glob(f"{_PREFIX}*")):
                logger.warning(
                    "starting afresh: the run in %s had other settings, inputs or plugins",
                    self._path.parent,
                )
            return {}
        outcomes = {}
        with self._path.open("rb") as lines:
            for line in lines:
                with suppress(ValueError):  # the line that the interruption cut short
                    suite, index, strata, metrics, rows, data, failures = json.loads(line)
                    values = np.frombuffer(base64.b64decode(data), "<f8").reshape(rows, -1)
                    outcomes[suite, index] = Outcome(strata, metrics, values, dict(failures))
        return outcomes

    def note(self, suite: str, index: int, outcome: Outcome) -> None:
        data = base64.b64encode(outcome.values.astype("<f8").tobytes()).decode()
        entry: list[Any] = [suite, index, outcome.strata, outcome.metrics, len(outcome.values)]
        with self._path.open("a", encoding="ascii") as file:
            file.write("\n" + json.dumps([*entry, data, list(outcome.failures.items())]))

    def discard(self) -> None:
        for path in self._path.parent.glob(f"{_PREFIX}*"):
            path.unlink(missing_ok=True)
