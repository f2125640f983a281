"""The row of `qc.tsv`."""

from typing import Any

from cnseg.model.segments import Fit


def qc_row(fit: Fit) -> dict[str, Any]:
    return {
        "sample": fit.name,
        "probes": len(fit.profile),
        "masked": fit.masked,
        "segments": len(fit.segments),
        "breakpoints": len(fit.breakpoints),
        "baseline": fit.baseline.level,
    }
