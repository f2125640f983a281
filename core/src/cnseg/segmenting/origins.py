"""Where a result came from, which its saved folder must tell for `cnseg run` to repeat it."""

import shutil
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cnseg.engine.pipeline import Pipeline
from cnseg.files.learned_file import learned_name, save_learned
from cnseg.files.result_folder import ResultFolder, is_for_repeats
from cnseg.files.run_record import RECORD, read_record
from cnseg.model.samples import Cohort
from cnseg.segmenting.pipeline_options import PipelineOptions


@dataclass(frozen=True, eq=False)
class Computed:
    """In this process, from Python."""

    cohort: Cohort
    settings: PipelineOptions
    pipeline: Pipeline

    def record_in(self, folder: ResultFolder) -> None:
        from cnseg.files.kept_inputs import keep_samples

        keep_samples(folder, self.cohort)
        folder.inputs += filter(None, (self.settings.sample_sheet, self.settings.cytobands))
        record_methods(folder, self.pipeline, self.pipeline.learned)
        folder.config["normals"] = list(map(learned_name, self.pipeline.learned))


@dataclass(frozen=True, eq=False)
class Stored:
    folder: Path
    record: Mapping[str, Any]

    @property
    def is_there(self) -> bool:
        return (self.folder / RECORD).is_file() and read_record(self.folder) == self.record

    def record_in(self, folder: ResultFolder) -> None:
        kept = ("methods", "failures", "versions", "inputs")
        folder.details |= {key: self.record[key] for key in kept if key in self.record}
        for name in filter(is_for_repeats, self.record["files"] if self.is_there else ()):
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
    for name in learners:
        save_learned(folder.staging, name, pipeline.learned[name])
