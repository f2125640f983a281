"""The few figures that head the page and a notebook's view of a result."""

from collections.abc import Mapping, Sequence
from statistics import median_low
from typing import Any


def is_poor(qc: Mapping[str, Any]) -> bool:
    return bool(qc["quality"] == "poor")


def headline(qc: Sequence[Mapping[str, Any]], config: Mapping[str, Any]) -> dict[str, Any]:
    """From each sample's row of `qc.tsv`."""
    each = "" if len(qc) == 1 else ", median"
    return {
        "Samples": len(qc),
        f"Probes{each}": median_low(row["probes"] for row in qc),
        f"Segments{each}": median_low(row["segments"] for row in qc),
        "Poor samples": sum(map(is_poor, qc)),
        "Method": config.get("method"),
    }
