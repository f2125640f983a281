"""The migration from format 1, which kept each sample's segments in `probes.parquet`'s footer."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from cnseg.files.fit_store import PROBES, StoredFits, stored_form
from cnseg.files.parquet import StoredTable
from cnseg.files.run_record import damaged
from cnseg.model.arrays import Columns, segment_means
from cnseg.model.columns import Column
from cnseg.model.samples import Probes, Profile
from cnseg.model.segments import Baseline, Fit, Segments

_FOOTER_KEY = b"cnseg.fits"
_DECLARED = {"copy_number": Column("Copies in the tumour's cells", int)}
_ROUNDING = 1e-5
"""Of a mean, since the probes are stored as 32-bit floats."""


def migrated(folder: Path) -> StoredFits:
    """In memory: the folder stays as it is."""
    probes, entries, groups = StoredTable(folder / PROBES), [], []
    try:
        for group, line in enumerate(probes.metadata.metadata[_FOOTER_KEY].splitlines()):
            entry, rows = stored_form(_fit(json.loads(line), probes.read(group)))
            entries.append(entry | {"group": group, "row": 0})
            groups.append(rows)
    except (LookupError, TypeError, ValueError):
        raise damaged(probes.path) from None
    return StoredFits(entries, _DECLARED, probes, groups.__getitem__)


def _fit(kept: dict[str, Any], read: Columns) -> Fit:
    arrays = {key: np.array(value) for key, value in kept.items() if isinstance(value, list)}
    probes = Probes(tuple(kept["chromosomes"]), arrays["offsets"], read["start"], read["end"])
    profile = Profile(probes, read["log2"], read.get("weight"))
    # With no checksum to go by, the probes must give the means that were found in them.
    means = segment_means(profile.values, profile.weights, arrays["bounds"])
    if not np.allclose(means, arrays["means"], _ROUNDING, _ROUNDING):
        raise ValueError("other probes")
    segments = Segments(
        arrays["bounds"],
        arrays["means"],
        arrays["levels"],
        read["smoothed"] if kept["has_smoothed"] else None,
        {key: np.array(evidence) for key, evidence in kept["evidence"].items()},
        {key: arrays[key] for key in _DECLARED if key in arrays},
    )
    baseline = Baseline(kept["baseline"], arrays["neutral"], arrays["stated"], kept["sex"])
    facts = {"centre": kept["baseline"]} | (
        {} if kept["sex"] == "unknown" else {"sex": kept["sex"]}
    )
    calls = arrays["calls"].astype(np.int8)
    return Fit(kept["name"], profile, segments, baseline, calls, kept["masked"], facts)
