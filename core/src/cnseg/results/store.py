"""`probes.parquet`: every fit, whole, so that a result folder needs its inputs no longer.

Each sample is one row group of probes. Its segments are in the file's metadata.
"""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, overload

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from cnseg.errors import CnsegError
from cnseg.model.samples import Probes, Profile
from cnseg.model.segments import Baseline, Fit, Segments

STORE = "probes.parquet"
_FITS_KEY = "cnseg.fits"
_NAMES = pa.dictionary(pa.int32(), pa.string())
_SCHEMA = pa.schema(
    [
        ("sample", _NAMES),
        ("chromosome", _NAMES),
        ("start", pa.int64()),
        ("end", pa.int64()),
        ("log2", pa.float32()),
        ("weight", pa.float32()),
        ("smoothed", pa.float32()),
    ]
)


class FitWriter:
    def __init__(self, path: Path) -> None:
        self._summaries: list[str] = []
        self._file = pa.OSFile(os.fsencode(path), "wb")  # pyarrow takes text to be UTF-8
        self._writer = pq.ParquetWriter(
            self._file,
            _SCHEMA,
            use_dictionary=["sample", "chromosome"],
            column_encoding={"start": "DELTA_BINARY_PACKED", "end": "DELTA_BINARY_PACKED"},
            write_statistics=False,
            store_schema=False,
        )

    def write(self, fit: Fit) -> None:
        profile, probes, n = fit.profile, fit.profile.probes, len(fit.profile)
        names, codes = np.unique(np.array(probes.chromosomes), return_inverse=True)
        columns = [
            _names(np.zeros(n, np.int32), [fit.name]),
            _names(codes.astype(np.int32).repeat(np.diff(probes.offsets)), names.tolist()),
            _numbers(probes.start, np.int64),
            _numbers(probes.end, np.int64),
            _numbers(profile.values, np.float32),
            pa.nulls(n, pa.float32())
            if profile.weights is None
            else _numbers(profile.weights, np.float32),
            _numbers(fit.smoothed, np.float32),
        ]
        self._writer.write_table(pa.Table.from_arrays(columns, schema=_SCHEMA), row_group_size=n)
        self._summaries.append(json.dumps(_summary(fit), default=np.ndarray.tolist))

    def close(self) -> None:
        self._writer.add_key_value_metadata({_FITS_KEY: "\n".join(self._summaries)})
        self._writer.close()
        self._file.close()


# Both build on buffers because `pa.array` imports pandas, which takes longer than a small run.
def _numbers(values: np.ndarray, dtype: type) -> Any:
    buffer = pa.py_buffer(np.ascontiguousarray(values, dtype))
    return pa.Array.from_buffers(pa.from_numpy_dtype(dtype), len(values), [None, buffer])


def _names(codes: np.ndarray, names: list[str]) -> Any:
    encoded = [name.encode() for name in names]
    offsets = pa.py_buffer(np.cumsum([0, *map(len, encoded)], dtype=np.int32))
    dictionary = pa.StringArray.from_buffers(len(names), offsets, pa.py_buffer(b"".join(encoded)))
    return pa.DictionaryArray.from_arrays(_numbers(codes, np.int32), dictionary, safe=False)


def _summary(fit: Fit) -> dict[str, Any]:
    segments = fit.segments
    return {
        "name": fit.name,
        "chromosomes": fit.profile.probes.chromosomes,
        "offsets": fit.profile.offsets,
        "bounds": segments.bounds,
        "means": segments.means,
        "levels": segments.levels,
        "evidence": dict(segments.evidence),
        "has_smoothed": segments.smoothed is not None,
        "baseline": fit.baseline.level,
        "neutral": fit.baseline.neutral,
        "stated": fit.baseline.stated,
        "sex": fit.baseline.sex,
        "calls": fit.calls,
        "masked": fit.masked,
        "copy_number": fit.copy_number,
    }


class StoredFits(Sequence[Fit]):
    """Fits that are read one at a time, as they are asked for."""

    def __init__(self, path: Path) -> None:
        pa.default_memory_pool().release_unused()  # the inputs that these fits stand in for
        try:
            self._file = pq.ParquetFile(pa.OSFile(os.fsencode(path)), pre_buffer=False)
            self._summaries = self._file.metadata.metadata[_FITS_KEY.encode()].splitlines()
        except (pa.ArrowInvalid, KeyError, TypeError):
            raise CnsegError(f"{path} is damaged; run `cnseg segment` again") from None

    @property
    def names(self) -> list[str]:
        """The samples' names, without reading their probes."""
        return [json.loads(summary)["name"] for summary in self._summaries]

    def __len__(self) -> int:
        return len(self._summaries)

    @overload
    def __getitem__(self, index: int) -> Fit: ...
    @overload
    def __getitem__(self, index: slice) -> list[Fit]: ...
    def __getitem__(self, index: int | slice) -> Fit | list[Fit]:
        groups = range(len(self))
        if isinstance(index, slice):
            return [self._read(group) for group in groups[index]]
        return self._read(groups[index])

    def _read(self, group: int) -> Fit:
        kept = json.loads(self._summaries[group])

        def column(name: str, dtype: type) -> Any:
            """In batches, so that Arrow never holds a second copy."""
            values, filled = np.empty(kept["offsets"][-1], dtype), 0
            for batch in self._file.iter_batches(row_groups=[group], columns=[name]):
                if batch[0].null_count:
                    return None
                values[filled : filled + len(batch)] = np.from_dlpack(batch[0])
                filled += len(batch)
            return values

        probes = Probes(
            tuple(kept["chromosomes"]),
            np.array(kept["offsets"]),
            column("start", np.int64),
            column("end", np.int64),
        )
        segments = Segments(
            np.array(kept["bounds"]),
            np.array(kept["means"]),
            np.array(kept["levels"]),
            column("smoothed", np.float64) if kept["has_smoothed"] else None,
            {key: np.array(evidence) for key, evidence in kept["evidence"].items()},
        )
        return Fit(
            kept["name"],
            Profile(probes, column("log2", np.float64), column("weight", np.float64)),
            segments,
            Baseline(
                kept["baseline"], np.array(kept["neutral"]), np.array(kept["stated"]), kept["sex"]
            ),
            np.array(kept["calls"], dtype=np.int8),
            kept["masked"],
            None if kept["copy_number"] is None else np.array(kept["copy_number"]),
        )
