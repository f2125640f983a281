"""From files to samples."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from cnseg.contracts.reading import ProbeTable, ReadOptions
from cnseg.model.samples import Cohort, Sample
from cnseg.pipeline.clean import tidy


def read(source: Any, **options: Any) -> Cohort:
    import pandas as pd

    if not isinstance(source, pd.DataFrame):
        source = pd.read_csv(source, sep="\t", dtype={"chromosome": str})
    codes, names = pd.factorize(source["chromosome"].astype(str))
    start = source["position"].to_numpy(np.int64)
    values = {str(name): source[name].to_numpy(np.float64) for name in source.columns[2:]}
    return Cohort(tidy(ProbeTable(list(names), codes, start, start, values)))


def input_files(paths: Iterable[Path]) -> list[Path]:
    return list(paths)


def read_samples(files: Iterable[Path], options: ReadOptions) -> Iterator[Sample]:
    for path in files:
        yield from read(path)
