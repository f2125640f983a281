"""From files to samples."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cnseg.engine.blame import blamed, blaming
from cnseg.engine.registry import installed
from cnseg.files.allele_files import holds_alleles_alone, sort_inputs
from cnseg.files.allele_tracks import AlleleTracks
from cnseg.files.run_record import damaged, is_damaged_part, stamp
from cnseg.files.scale import in_log2
from cnseg.files.side_tracks import SideTracks
from cnseg.files.tidying import Tidier, joined
from cnseg.model.errors import CnsegError
from cnseg.model.samples import Cohort, Sample
from cnseg.model.settings import validated
from cnseg.plugin.reading import Reader, checked_table
from cnseg.tables.assembly import NoTableError
from cnseg.tables.frames import frame_error, read_frame
from cnseg.tables.opening import input_files, sources
from cnseg.tables.probe_table import ProbeTable, ReadOptions
from cnseg.tables.source import Source

if TYPE_CHECKING:
    import pandas as pd

_MANY_VALUES = 4_000_000

AnyPath = str | os.PathLike[str]


@dataclass(frozen=True, eq=False, repr=False)
class FileCohort(Cohort):
    """One that remembers its files, so that a result of it can say how to repeat it."""

    options: ReadOptions
    stamps: Mapping[Path, tuple[int, ...] | None]
    """Each file's, from before it was read."""


def read(source: "AnyPath | Iterable[AnyPath] | pd.DataFrame", **options: Any) -> Cohort:
    """The samples of a file, a folder, a list of either, or a DataFrame.

    `options` are those of `cnseg segment` that concern reading, such as `scale` and `snp_map`.
    """
    settings = validated(ReadOptions, options)
    given: Any = [source] if isinstance(source, str | os.PathLike) else source
    if hasattr(given, "iloc") and hasattr(given, "columns"):
        tables = read_frame(given, _with_tracks(settings))
        converted = (in_log2(table, settings, frame_error) for table in tables)
        tidier, side_tracks = Tidier(settings.average_repeats), SideTracks(settings)
        samples = [side_tracks.added_to(s) for t in converted for s in tidier.tidy(t, frame_error)]
        alleles = AlleleTracks(*settings.allele_files, settings)
        samples = [alleles.added_to(sample, len(samples) == 1) for sample in samples]
        alleles.tell_of_the_rest()
        return Cohort(samples)
    paths = list(given) if isinstance(given, Iterable) else []
    if not paths or not all(isinstance(path, str | os.PathLike) for path in paths):
        raise CnsegError("read() takes a path, a list of paths or a DataFrame")
    files = input_files([Path(os.path.expanduser(path)) for path in paths], settings.reading_files)
    stamps = {path.absolute(): stamp(path) for path in files}
    return FileCohort(tuple(read_samples(files, settings)), settings, stamps)


def read_samples(
    files: Iterable[Path],
    options: ReadOptions,
    on_failure: Callable[[Path, CnsegError], None] | None = None,
    file_of: dict[str, Path] | None = None,
    track: Callable[[list[list[Path]]], Iterable[list[Path]]] = iter,
    are_normals: bool = False,
) -> Iterator[Sample]:
    """One file's samples after another's, so that memory does not grow with the number of files.

    With `on_failure`, a file that cannot be read is passed to it, and gives no sample at all.
    `file_of` is filled with each sample's file. `track` may show the progress.
    """
    chosen = installed().create(Reader, options.format) if options.format else None
    options, tidier = _with_tracks(options), Tidier(options.average_repeats)
    file_of = {} if file_of is None else file_of
    side_tracks = SideTracks(options)
    files, beside, beside_normals = sort_inputs(list(files))
    named, of_normals = options.allele_files
    if are_normals:
        named, beside_normals, of_normals = named + of_normals + beside_normals, [], []
    alleles = AlleleTracks(beside + named, beside_normals + of_normals, options)
    for parts in track(wholes := _in_wholes(files)):
        path = parts[0]
        try:
            samples = read_whole(parts, chosen, options, tidier)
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
        alone = len(wholes) == len(samples) == 1 and not are_normals
        yield from (alleles.added_to(side_tracks.added_to(sample), alone) for sample in samples)
    if not are_normals:
        alleles.tell_of_the_rest()


def _with_tracks(options: ReadOptions) -> ReadOptions:
    named = {spec.partition("=")[0] for spec in options.track}
    others = [track for track in installed().tracks() if track not in named]
    return options.model_copy(update={"track": [*options.track, *others]})


def _in_wholes(files: Iterable[Path]) -> list[list[Path]]:
    """Each file alone, or with the other parts of its sample that lie in its folder."""
    readers, wholes = _installed_readers(), dict[object, list[Path]]()
    for path in files:
        name = next(filter(None, (reader.whole_of(path) for reader in readers)), None)
        wholes.setdefault((path.parent, name) if name else path, []).append(path)
    return list(wholes.values())


def read_whole(
    parts: list[Path], chosen: Reader | None, options: ReadOptions, tidier: Tidier
) -> list[Sample]:
    found = [pair for path in parts for pair in _tables_in(path, chosen, options)]
    if not found:
        raise CnsegError(f"{parts[0]}: it holds no sample")
    if len(parts) > 1:
        found = [(found[0][0], joined([table for _, table in found], found[0][0].error))]
    samples = [sample for source, table in found for sample in tidier.tidy(table, source.error)]
    if sum(len(sample.values) for sample in samples) > _MANY_VALUES:
        import pyarrow as pa

        del found
        pa.default_memory_pool().release_unused()  # or it keeps what parsing needed
    return samples


def _tables_in(
    path: Path, chosen: Reader | None, options: ReadOptions
) -> list[tuple[Source, ProbeTable]]:
    if path.suffix == ".parquet" and is_damaged_part(path):
        raise damaged(path)
    found, notes = [], []
    for source in sources(path, options.encoding):
        if not chosen and holds_alleles_alone(source):
            raise source.error("it holds alleles and no ratios; give it with --baf, beside those")
        reader = chosen or _reader_for(source)
        try:
            with blaming(reader):
                tables = [checked_table(table) for table in reader.read(source, options)]
        except NoTableError as error:  # a workbook's other sheets may hold one
            notes.append(error)
            continue
        found += [(source, in_log2(table, options, source.error)) for table in tables]
    if notes and not found:
        raise notes[0]
    return found


def _installed_readers() -> list[Reader]:
    return _readers(tuple([entry.method for entry in installed().entries.values()]))


def _reader_for(source: Source) -> Reader:
    for reader in _installed_readers():
        try:
            if reader.recognises(source):
                return reader
        except Exception as error:
            raise blamed(reader, error) from error
    raise source.error("no installed reader recognises it")


@cache
def _readers(methods: tuple[type, ...]) -> list[Reader]:
    """Plugins' before the core's, whose formats theirs may refine; and generic ones last."""
    readers = [method() for method in methods if issubclass(method, Reader)]
    return sorted(readers, key=lambda r: (r.generic, r.__module__.startswith(f"{__package__}.")))


def cohort_of(given: Any) -> Cohort:
    """What a call from Python was given, checked."""
    samples = tuple(given) if isinstance(given, Iterable) else ()
    if not samples or not all(isinstance(sample, Sample) for sample in samples):
        raise CnsegError("expected a cohort of at least one sample, as cnseg.read() returns")
    name, count = Counter(sample.name for sample in samples).most_common(1)[0]
    if count > 1:
        raise CnsegError(f"{count} samples are named '{name}', and each needs a name of its own")
    return given if isinstance(given, FileCohort) else Cohort(samples)
