"""Exporting from Python, and what every export shares: its samples, and staged files."""

import logging
from collections.abc import Callable
from contextlib import ExitStack
from os import PathLike
from pathlib import Path
from typing import Any

from cnseg.errors import CnsegError
from cnseg.exports import bed, gistic, seg, tables, vcf
from cnseg.exports.files import Request
from cnseg.jobs.base import Display
from cnseg.jobs.export import ExportOptions
from cnseg.jobs.options import validated
from cnseg.result import Result, open_result
from cnseg.results.folder import RECORD, read_record, result_file

logger = logging.getLogger(__name__)
_WRITERS: dict[str, Callable[[Request], None]] = {
    "seg": seg.write_seg,
    "cbioportal": seg.write_cbioportal,
    "gistic": gistic.write_gistic,
    "bed": bed.write_bed,
    "cns": bed.write_cns,
    "vcf": vcf.write_vcf,
    "genes": tables.write_genes,
    "arms": tables.write_arms,
    "bands": tables.write_bands,
}


def export(
    result: Result | str | PathLike[str], to: str, output: str | PathLike[str], **options: Any
) -> list[Path]:
    """Write a result, or the folder of one, for another tool; return the files written.

    `to` and `options` are those of `cnseg export`.
    """
    settings = validated(ExportOptions, {"to": to, "output": output, **options})
    return write_export(result if isinstance(result, Result) else Path(result), settings, Display())


def write_export(source: Result | Path, options: ExportOptions, display: Display) -> list[Path]:
    """Its files appear together, once all are whole."""
    result = source if isinstance(source, Result) else open_result(source)
    chosen = sorted(set(map(result.index, options.sample))) or range(len(result.fits))
    inputs = [path for path in (options.genes, options.cytobands) if path]
    if isinstance(source, Path):
        record = read_record(source)
        inputs += [source / name for name in (RECORD, *record["files"])]
        inputs += map(Path, record.get("inputs", ()))
        if record.get("failures") and not options.sample:
            logger.warning("%s lacks the inputs that failed, which its %s lists", source, RECORD)
    protected = {path.resolve() for path in inputs}
    written = []
    with ExitStack() as staged:

        def stage(path: Path) -> Path:
            if path.exists() and not path.is_file():
                raise CnsegError(f"{path} is not a regular file; name a file to write")
            written.append(path)
            return staged.enter_context(result_file(path, protected & {path.resolve()}))

        fits = display.track(map(result.fits.__getitem__, chosen), len(chosen), "exporting")
        _WRITERS[options.to](Request(fits, len(chosen), options, stage))
    return written
