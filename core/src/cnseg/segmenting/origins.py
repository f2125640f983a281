"""Where a result came from, which its saved folder must tell for `cnseg run` to repeat it."""

import logging
import shutil
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cnseg.engine.combined import parts_of
from cnseg.engine.pipeline import Pipeline
from cnseg.engine.registry import installed
from cnseg.files.learned_file import learned_name, save_learned
from cnseg.files.result_folder import ResultFolder, is_for_repeats
from cnseg.files.run_record import RECORD, checksum, read_record
from cnseg.model.samples import Cohort
from cnseg.segmenting.pipeline_options import PipelineOptions

logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Computed:
    """In this process, from Python."""

    cohort: Cohort
    settings: PipelineOptions
    pipeline: Pipeline
    side_files: Mapping[str, str]
    """Their checksums, from when they were read."""

    @classmethod
    def now(cls, cohort: Cohort, settings: PipelineOptions, pipeline: Pipeline) -> "Computed":
        named = settings.sample_sheet, settings.cytobands, settings.genes
        paths = (path for path in named if path and path.is_file())
        return cls(cohort, settings, pipeline, {str(path): checksum(path) for path in paths})

    def record_in(self, folder: ResultFolder) -> None:
        from cnseg.files.kept_inputs import keep_copy, keep_samples

        keep_samples(folder, self.cohort)
        folder.details["inputs"] = dict(self.side_files)
        record_methods(folder, self.pipeline, self.pipeline.learned)
        folder.config["normals"] = list(map(learned_name, self.pipeline.learned))
        if self.pipeline.matched:
            folder.config["normals"] += [
                keep_copy(folder, "normals", list(self.pipeline.matched.values()))
            ]


@dataclass(frozen=True, eq=False)
class Stored:
    folder: Path
    record: Mapping[str, Any]

    @property
    def is_there(self) -> bool:
        return (self.folder / RECORD).is_file() and read_record(self.folder) == self.record

    def record_in(self, folder: ResultFolder) -> None:
        kept = ("methods", "failures", "versions", "libraries", "code", "inputs", "unregistered")
        folder.details |= {key: self.record[key] for key in kept if key in self.record}
        for name in filter(is_for_repeats, self.record["files"]):
            if not self.is_there:
                logger.warning(
                    "%s is gone with its inputs, so this copy cannot be repeated", self.folder
                )
                break
            (folder.staging / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(self.folder / name, folder.staging / name)


Origin = Computed | Stored


def record_methods(folder: ResultFolder, pipeline: Pipeline, learners: Iterable[str]) -> None:
    """Every method's parameters, and what these normalisers learned."""
    methods: dict[str, Any] = {"normalisers": [], "estimators": []}
    for method in pipeline.methods:
        entry = {"name": method.name, **method.model_dump()}
        if (several := methods.get(f"{method.kind}s")) is not None:
            several.append(entry)
        else:
            methods[method.kind] = entry
    folder.details["methods"] = methods
    folder.record_code(pipeline.methods)
    known = {entry.method for entry in installed().entries.values()}
    if strangers := {type(p) for m in pipeline.methods for p in parts_of(m)} - known:
        folder.details["unregistered"] = sorted(method.__name__ for method in strangers)
    for name in learners:
        save_learned(folder.staging / learned_name(name), name, pipeline.learned[name])
