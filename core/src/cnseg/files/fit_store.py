"""Every fit, whole, so that a result folder needs its inputs no longer. See docs/results.md."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import lru_cache
from pathlib import Path
from typing import Any, overload

import numpy as np
import pyarrow as pa

from cnseg.files.parquet import StoredTable, parquet_writer
from cnseg.model.arrays import Columns
from cnseg.model.columns import Column, Declared, stacked
from cnseg.model.quality import fits_table, qc_row
from cnseg.model.samples import Probes, Profile
from cnseg.model.segment_table import (
    BREAKPOINT_COLUMNS,
    CORE_COLUMNS,
    SEGMENT_HEADER,
    STORED_ONLY,
    as_shown,
    in_order,
    segment_columns,
)
from cnseg.model.segments import MARKERS, Baseline, Fit, Segments
from cnseg.tables.column_grid import Labels

PROBES = "probes.parquet"
SEGMENTS = "segments.parquet"
TRACKS = "tracks.parquet"
SAMPLES = "samples.json"
PLACES = {"sample": str, "chromosome": str, "start": np.int64, "end": np.int64}
_PROBE_KINDS = PLACES | dict.fromkeys(("log2", "weight", "smoothed"), np.float32)
_TRACK_KINDS = {"number": np.float64, "text": str}
_HIDDEN = dict.fromkeys(STORED_ONLY, np.float64) | {"opens_arm": np.int8}
_SEGMENT_KINDS = PLACES | {"probes": np.int64, "log2": np.float64, "level": np.float64}
_SEGMENT_KINDS |= {"call": np.int8, "centred": np.float64}
_ROWS_IN_A_GROUP = 1 << 14
_KINDS = {kind.__name__: kind for kind in (float, int, bool, str)}


def places(name: str, probes: Probes) -> Columns:
    chromosomes = Labels.of(probes.chromosomes)
    return {
        "sample": Labels([name], np.zeros(len(probes), np.int32)),
        "chromosome": Labels(chromosomes.names, chromosomes.codes.repeat(np.diff(probes.offsets))),
        "start": probes.start,
        "end": probes.end,
    }


def stored_form(fit: Fit) -> tuple[dict[str, Any], Columns]:
    """A fit's entry in `samples.json`, and its rows of `segments.parquet`."""
    segments, rows = fit.segments, segment_columns(fit)
    del rows["extent"]  # it follows from the others
    if not fit.has_probes:
        rows |= {"probes": segments.sizes, MARKERS: segments.columns[MARKERS]}
    entry = {
        "qc": {key: None if value != value else value for key, value in qc_row(fit).items()},
        "facts": dict(fit.facts),
        "columns": [key for key in rows if key not in SEGMENT_HEADER],
        "smoothed": segments.smoothed is not None,
        "tracks": {},
        "tables": dict(fit.tables),
    }
    rows |= {"call": fit.calls, "neutral": fit.baseline.neutral, "stated": fit.baseline.stated}
    rows["opens_arm"] = segments.opens_chromosome(fit.profile)
    return entry, rows | {key: segments.evidence[key] for key in segments.evidence.keys() & _HIDDEN}


def store_fits(folder: Path, fits: Iterable[Fit], declared: Declared) -> None:
    """As they arrive, so that memory grows neither with the cohort's probes nor its segments."""
    added = {**declared, **{k: c for k, c in CORE_COLUMNS.items() if k != "extent"}}
    kinds = _SEGMENT_KINDS | {k: str if c.kind is str else np.float64 for k, c in added.items()}
    entries, waiting, count, group, tracks = [], [], 0, 0, 0
    with ExitStack() as files:
        write_probes = files.enter_context(parquet_writer(folder / PROBES, _PROBE_KINDS))
        write_segments = files.enter_context(parquet_writer(folder / SEGMENTS, kinds | _HIDDEN))
        for fit in fits:
            profile, (entry, rows) = fit.profile, stored_form(fit)
            values = {"log2": profile.values, "weight": profile.weights, "smoothed": fit.smoothed}
            write_probes(places(fit.name, profile.probes) | values)
            for name, track in profile.tracks.items():
                if not tracks:
                    write_track = files.enter_context(parquet_writer(folder / TRACKS, _TRACK_KINDS))
                write_track({"text" if track.dtype == object else "number": track})
                entry["tracks"][name], tracks = tracks, tracks + 1
            entries.append(entry | {"group": group, "row": count})
            waiting.append(rows)
            if (count := count + len(fit.segments)) >= _ROWS_IN_A_GROUP:
                write_segments(stacked(waiting))
                waiting, count, group = [], 0, group + 1
        if waiting:
            write_segments(stacked(waiting))
    described = {k: {"meaning": c.meaning, "kind": c.kind.__name__} for k, c in declared.items()}
    text = json.dumps({"declared": described, "samples": entries}, allow_nan=False)
    (folder / SAMPLES).write_text(text, encoding="ascii")


class StoredFits(Sequence[Fit]):
    """Fits that are read one at a time, as they are asked for."""

    def __init__(
        self,
        entries: Sequence[Mapping[str, Any]],
        declared: Declared,
        probes: StoredTable,
        segments: Callable[[int], Columns],
        tracks: StoredTable | None = None,
    ) -> None:
        self.declared, self._entries, self._probes, self._tracks = declared, entries, probes, tracks
        self._group = lru_cache(maxsize=1)(segments)
        self.qc: list[dict[str, Any]] = [
            {k: np.nan if v is None else v for k, v in e["qc"].items()} for e in entries
        ]

    @classmethod
    def open(cls, folder: Path) -> "StoredFits":
        pa.default_memory_pool().release_unused()  # the inputs that these fits stand in for
        index = json.loads((folder / SAMPLES).read_bytes())
        declared = {
            k: Column(c["meaning"], _KINDS[c["kind"]]) for k, c in index["declared"].items()
        }
        tracks = (
            StoredTable(folder / TRACKS) if any(e["tracks"] for e in index["samples"]) else None
        )
        probes, segments = StoredTable(folder / PROBES), StoredTable(folder / SEGMENTS)
        return cls(index["samples"], declared, probes, segments.read, tracks)

    def segment_tables(self) -> Iterator[Columns]:
        """`segments.tsv` in parts, without reading a probe."""
        added = in_order(key for entry in self._entries for key in entry["columns"])
        for group in range(self._entries[-1]["group"] + 1):
            rows = self._group(group)
            size = len(rows["call"])
            gaps = {
                k: np.full(size, "" if self._is_text(k) else np.nan) for k in added if k not in rows
            }
            yield as_shown({key: (rows | gaps)[key] for key in (*SEGMENT_HEADER, *added)})

    def candidate_fits(self) -> Columns:
        """`fits.tsv`."""
        return fits_table((e["qc"]["sample"], e.get("tables", {})) for e in self._entries)

    def _is_text(self, column: str) -> bool:
        return {**self.declared, **CORE_COLUMNS}.get(column, Column()).kind is str

    def __len__(self) -> int:
        return len(self._entries)

    @overload
    def __getitem__(self, index: int) -> Fit: ...
    @overload
    def __getitem__(self, index: slice) -> list[Fit]: ...
    def __getitem__(self, index: int | slice) -> Fit | list[Fit]:
        chosen = range(len(self))[index]
        return self._read(chosen) if isinstance(chosen, int) else list(map(self._read, chosen))

    def _read(self, index: int) -> Fit:
        entry, qc = self._entries[index], self.qc[index]
        own = slice(entry["row"], entry["row"] + qc["segments"])
        rows = {key: column[own].copy() for key, column in self._group(entry["group"]).items()}
        bounds, opens = np.append(0, rows["probes"].cumsum()), rows["opens_arm"] != 0
        wanted = ["start", "end", "log2", "weight", *["smoothed"] * entry["smoothed"]]
        read, offsets = self._probes.read(index, wanted), bounds[np.append(opens, True)]
        probes = Probes(tuple(rows["chromosome"][opens]), offsets, read["start"], read["end"])
        tracks = {
            name: next(iter(self._tracks.read(group).values()))
            for name, group in entry["tracks"].items()
            if self._tracks
        }
        on_breakpoints = [
            k.removeprefix("start_") for k in entry["columns"] if k in BREAKPOINT_COLUMNS
        ]
        evidence = {key: rows[key if key in _HIDDEN else f"start_{key}"] for key in on_breakpoints}
        columns = {key: rows[key] for key in entry["columns"] if key not in BREAKPOINT_COLUMNS}
        return Fit(
            qc["sample"],
            Profile(probes, read["log2"], read.get("weight"), tracks),
            Segments(bounds, rows["log2"], rows["level"], read.get("smoothed"), evidence, columns),
            Baseline(qc["baseline"], rows["neutral"], rows["stated"], qc["sex"]),
            rows["call"],
            qc["masked"],
            entry["facts"],
            self.declared,
            entry.get("tables", {}),
        )
