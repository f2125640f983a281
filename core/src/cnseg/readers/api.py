"""From files to samples."""

import os
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cnseg.contracts.reading import ProbeTable, Reader, ReadOptions, checked_table
from cnseg.contracts.source import Source
from cnseg.errors import CnsegError
from cnseg.jobs.options import validated
from cnseg.model.samples import Cohort, Sample
from cnseg.pipeline.clean import Tidier
from cnseg.pipeline.guard import blaming
from cnseg.readers.files import input_files, sources
from cnseg.readers.frames import frame_error, read_frame
from cnseg.readers.scale import in_log2
from cnseg.readers.table import NoTableError
from cnseg.registry import installed

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["input_files", "read", "read_samples"]

_MANY_VALUES = 4_000_000

AnyPath = str | os.PathLike[str]


def read(source: "AnyPath | Iterable[AnyPath] | pd.DataFrame", **options: Any) -> Cohort:
    """The samples of a file, a folder, a list of either, or a DataFrame.

    `options` are those of `cnseg segment` that concern reading, such as `scale` and `snp_map`.
    """
    settings = validated(ReadOptions, options)
    given: Any = [source] if isinstance(source, str | os.PathLike) else source
    if hasattr(given, "iloc") and hasattr(given, "columns"):
        return Cohort(_samples(read_frame(given, settings), settings, frame_error, Tidier()))
    paths = list(given) if isinstance(given, Iterable) else []
    if not paths or not all(isinstance(path, str | os.PathLike) for path in paths):
        raise CnsegError("read() takes a path, a list of paths or a DataFrame")
    files = input_files([Path(os.path.expanduser(path)) for path in paths], [settings.snp_map])
    return Cohort(list(read_samples(files, settings)))


def read_samples(
    files: Iterable[Path],
    options: ReadOptions,
    on_failure: Callable[[Path, CnsegError], None] | None = None,
    file_of: dict[str, Path] | None = None,
) -> Iterator[Sample]:
    """One file's samples after another's, so that memory does not grow with the number of files.

    With `on_failure`, a file that cannot be read is passed to it, and gives no sample at all.
    `file_of` is filled with each sample's file.
    """
    chosen = installed().create(Reader, options.format) if options.format else None
    tidier = Tidier()
    file_of = {} if file_of is None else file_of
    for path in files:
        try:
            samples = _read_file(path, chosen, options, tidier)
        except CnsegError as error:
            if on_failure is None:
                raise
            on_failure(path, error)
            continue
        for sample in samples:
            if first := file_of.get(sample.name):
                places = f"two sheets of {path}" if first == path else f"{first} and {path}"
                raise CnsegError(f"two samples are named '{sample.name}', in {places}")
            file_of[sample.name] = path
        yield from samples


def _read_file(
    path: Path, chosen: Reader | None, options: ReadOptions, tidier: Tidier
) -> list[Sample]:
    samples: list[Sample] = []
    notes = []
    for source in sources(path):
        reader = chosen or _reader_for(source)
        try:
            with blaming(reader):
                tables = [checked_table(table) for table in reader.read(source, options)]
        except NoTableError as error:  # a workbook's other sheets may hold one
            notes.append(error)
            continue
        samples += _samples(tables, options, source.error, tidier)
    if not samples:
        raise notes[0] if notes else CnsegError(f"{path}: it holds no sample")
    if sum(len(sample.values) for sample in samples) > _MANY_VALUES:
        import pyarrow as pa

        pa.default_memory_pool().release_unused()  # or it keeps what parsing needed
    return samples


def _samples(
    tables: Iterable[ProbeTable],
    options: ReadOptions,
    error: Callable[[str], CnsegError],
    tidier: Tidier,
) -> list[Sample]:
    return [sample for table in tables for sample in tidier.tidy(in_log2(table, options, error))]


def _reader_for(source: Source) -> Reader:
    for reader in _readers(tuple([entry.method for entry in installed().entries.values()])):
        try:
            if reader.recognises(source):
                return reader
        except Exception:
            with blaming(reader):
                raise
    raise source.error("no installed reader recognises it")


@cache
def _readers(methods: tuple[type, ...]) -> list[Reader]:
    """Plugins' before the core's, whose formats theirs may refine; and generic ones last."""
    readers = [method() for method in methods if issubclass(method, Reader)]
    return sorted(readers, key=lambda r: (r.generic, r.__module__.startswith(f"{__package__}.")))
