"""SEG, as IGV and as cBioPortal read it."""

import logging
import re
from collections.abc import Iterable, Iterator
from typing import ClassVar

from cnseg.files.exporters.coordinates import human_columns
from cnseg.files.exporters.rows import Row, rows_of, write_lines
from cnseg.model.segment_table import SEG_HEADER, seg_table
from cnseg.plugin import Exporter, Fit, Output, segment_columns, write_table

logger = logging.getLogger(__name__)
_CBIOPORTAL_ID = re.compile(r"[A-Za-z0-9._-]+")


class SegExporter(Exporter):
    """SEG for IGV: the same as segments.seg."""

    name: ClassVar[str] = "seg"

    def export(self, fits: Iterable[Fit], output: Output) -> None:
        parts = list(map(segment_columns, fits))
        write_table(output.file(), seg_table(lambda: parts))


class CbioportalExporter(Exporter):
    """SEG for cBioPortal, which is half-open, as it would not load a segment of one position."""

    name: ClassVar[str] = "cbioportal"

    def export(self, fits: Iterable[Fit], output: Output) -> None:
        odd_names = []

        def rows() -> Iterator[Row]:
            yield list(SEG_HEADER.values())
            for fit, columns in human_columns(fits, "cBioPortal"):
                if not _CBIOPORTAL_ID.fullmatch(fit.name):
                    odd_names.append(fit.name)
                yield from rows_of(
                    columns, ("sample", "chromosome", "start0", "end0", "probes", "value")
                )

        write_lines(output.file(), rows())
        if odd_names:
            logger.warning(
                "cBioPortal's sample IDs have only letters, digits, points, underscores and "
                "hyphens; it may refuse %d of these, such as '%s'",
                len(odd_names),
                odd_names[0],
            )
