"""A result that is saved from Python names or keeps its inputs, so that it can be repeated."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from cnseg.files.fit_store import PLACES, places
from cnseg.files.inputs import FileCohort
from cnseg.files.parquet import parquet_writer
from cnseg.files.result_folder import KEPT_INPUTS, ResultFolder
from cnseg.files.run_record import stamp
from cnseg.files.sample_sheet import Sheet
from cnseg.model.samples import Cohort, Sample
from cnseg.tables.writing import write_table


def keep_samples(folder: ResultFolder, cohort: Cohort) -> None:
    """Their files if those are as they were read, and else a copy of every digit."""
    if isinstance(cohort, FileCohort) and all(
        s and s == stamp(p) for p, s in cohort.stamps.items()
    ):
        folder.config |= cohort.options.model_dump(mode="json")
        folder.config["inputs"] = list(map(str, cohort.stamps))
        folder.inputs += [*cohort.stamps, *cohort.options.reading_files]
        return
    tracks = dict.fromkeys(name for sample in cohort for name in sample.tracks)
    kept = keep_copy(folder, "samples", cohort.samples)
    folder.config |= {"inputs": [kept], "scale": "log2", "track": list(tracks)}


def keep_copy(folder: ResultFolder, stem: str, cohort: Sequence[Sample]) -> str:
    path = f"{KEPT_INPUTS}/{stem}.parquet"
    tracks = {name: track for sample in cohort for name, track in sample.tracks.items()}
    kinds: dict[str, type] = {
        name: str if track.dtype == object else np.float64 for name, track in tracks.items()
    }
    kinds = PLACES | {"log2": np.float64, "weight": np.float64} | kinds
    with parquet_writer(kept_path(folder, path), kinds) as write:
        for s in cohort:
            write(places(s.name, s.probes) | {"log2": s.values, "weight": s.weights, **s.tracks})
    return path


def keep_sheet(folder: ResultFolder, option: str, sheet: Sheet) -> None:
    folder.config[option] = name = f"{KEPT_INPUTS}/{option}.tsv"
    write_table(kept_path(folder, name), {"sample": sheet.names, sheet.column: sheet.cells})


def kept_path(folder: ResultFolder, name: str) -> Path:
    (folder.staging / KEPT_INPUTS).mkdir(exist_ok=True)
    return folder.staging / name
