"""The `report.html` of a segmented cohort."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from cnseg.model.segments import Fit


def write_segment_report(path: Path, fits: Sequence[Fit], config: Mapping[str, Any]) -> None:
    pass
