"""From paths to sources."""

import csv
import io
import os
import stat
from collections.abc import Iterable, Iterator
from pathlib import Path

from cnseg.model.errors import CnsegError, suggestion
from cnseg.tables.source import COMPRESSED, MAX_BYTES, Source

MAX_WORKBOOK_CELLS = 50_000_000
_READ_AT_ONCE = 1 << 18
_ZIP = b"PK\x03\x04"
_LITTER = ("thumbs.db", "desktop.ini", ".tbi", ".csi", ".idx")


def input_files(paths: Iterable[Path], aside: Iterable[Path | None] = ()) -> list[Path]:
    """Each file once, with a folder standing for the files directly in it, but hidden ones.

    `aside` are files that options name, such as a sample sheet, which may lie among the inputs.
    """
    files = []
    for path in paths:
        if path.is_dir():
            inside = sorted(filter(_is_data, path.iterdir()))
            if not inside:
                raise CnsegError(f"{path}: the folder holds no file")
            files += inside
        elif path.exists():
            files.append(path)
        else:
            raise _no_such_file(path)
    skipped = {path.resolve() for path in aside if path}
    if not (files := [path for path in dict.fromkeys(files) if path.resolve() not in skipped]):
        raise CnsegError(
            "the inputs hold no file of log ratios but those that an option names, such as "
            "--normals"
        )
    return files


def _no_such_file(path: Path) -> CnsegError:
    hint = suggestion(path.name, os.listdir(path.parent) if path.parent.is_dir() else [])
    return CnsegError(f"{path}: no such file" + (f". {hint}" if hint.startswith("Did") else ""))


def _is_data(path: Path) -> bool:
    hidden = path.name.startswith((".", "~$")) or path.name.lower().endswith(_LITTER)
    return not hidden and not path.is_dir()


def sources(path: Path, encoding: str | None = None) -> Iterator[Source]:
    """The file, or each sheet if it is a workbook."""
    try:
        status = path.stat()
        small = status.st_size <= _READ_AT_ONCE and path.suffix not in COMPRESSED
        if stat.S_ISREG(status.st_mode) and not small:
            source = Source(path, None, encoding)
        else:  # a pipe can be read only once
            with open(path, "rb") as stream:
                source = Source(path, _drained(path, stream), encoding)
    except FileNotFoundError:
        raise _no_such_file(path) from None
    except OSError as error:
        raise CnsegError(f"{path}: it cannot be read: {error.strerror}") from None
    if not source.magic:
        raise source.error("the file is empty")
    if source.magic.startswith(_ZIP):
        yield from _sheets(source)
    else:
        yield source


def _drained(path: Path, stream: io.BufferedReader) -> bytes:
    blocks = []
    while block := stream.read(_READ_AT_ONCE):
        blocks.append(block)
        if len(blocks) * _READ_AT_ONCE > MAX_BYTES:
            raise CnsegError(f"{path}: it is over the limit of {MAX_BYTES >> 30} GB")
    return b"".join(blocks)


def _sheets(source: Source) -> list[Source]:
    from python_calamine import CalamineWorkbook

    sheets, cells = [], 0
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(source.whole(text=False)))
        for name in book.sheet_names:
            sheet, text = book.get_sheet_by_name(name, load_merged_cells=False), io.StringIO()
            if (
                cells := cells + (sheet.total_height + 1) * (sheet.total_width + 1)
            ) > MAX_WORKBOOK_CELLS:
                raise source.error(f"it is over the limit of {MAX_WORKBOOK_CELLS:,} cells")
            # A workbook has only floats, but a name or a count must be written as it shows.
            csv.writer(text, delimiter="\t", lineterminator="\n").writerows(
                [int(c) if type(c) is float and c.is_integer() else c for c in row]
                for row in sheet.to_python(skip_empty_area=False)
            )
            sheets.append(Source(source.path, text.getvalue().encode()))
    except CnsegError:
        raise
    except Exception as error:  # not all are of its own class
        raise source.error(
            f"it is a zip archive but no readable xlsx workbook ({error}); unpack or save it again"
        ) from None
    return sheets
