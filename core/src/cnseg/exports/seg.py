"""SEG, as IGV and as cBioPortal read it."""

import logging
import re
from collections.abc import Iterator

from cnseg.exports.columns import human_columns
from cnseg.exports.files import Request, Row, rows_of, write_lines
from cnseg.results.segments import SEG_HEADER, seg_columns, segment_columns
from cnseg.results.tables import TableWriter, open_text

logger = logging.getLogger(__name__)
_CBIOPORTAL_ID = re.compile(r"[A-Za-z0-9._-]+")


def write_seg(request: Request) -> None:
    """The same as `segments.seg`."""
    with open_text(request.stage(request.options.output)) as stream:
        table = TableWriter(stream)
        for fit in request.fits:
            table.write(seg_columns(segment_columns(fit)))


def write_cbioportal(request: Request) -> None:
    """Its coordinates are half-open: it would not load a segment whose start is its end."""
    odd_names = []

    def rows() -> Iterator[Row]:
        yield list(SEG_HEADER.values())
        for fit, columns in human_columns(request.fits, "cBioPortal"):
            if not _CBIOPORTAL_ID.fullmatch(fit.name):
                odd_names.append(fit.name)
            yield from rows_of(
                columns, ("sample", "chromosome", "start0", "end0", "probes", "value")
            )

    write_lines(request.stage(request.options.output), rows())
    if odd_names:
        logger.warning(
            "cBioPortal's sample IDs have only letters, digits, points, underscores and hyphens; "
            "it may refuse %d of these, such as '%s'",
            len(odd_names),
            odd_names[0],
        )
