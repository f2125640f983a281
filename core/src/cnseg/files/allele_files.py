"""Files that hold alleles and no ratios: a VCF, allele counts, or a table of frequencies."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from cnseg.files.readers.pileup import PileupReader, frequencies, read_pileup
from cnseg.files.readers.sequencing import sam_sample
from cnseg.files.tidying import Tidier
from cnseg.files.vcf_depths import VcfHeader, is_vcf, read_vcf
from cnseg.model.samples import ALLELE_DEPTH, BAF, Sample
from cnseg.tables.assembly import probe_tables, table_grid
from cnseg.tables.column_roles import TRACK_SPELLINGS, Layout, find_layout, named_roles
from cnseg.tables.delimited import TextGrid
from cnseg.tables.opening import sources
from cnseg.tables.probe_table import ProbeTable, ReadOptions
from cnseg.tables.source import Source
from cnseg.tables.text import find_roles

NORMAL = re.compile(r"(?<![a-z])(normal|germline|blood)(?![a-z])", re.IGNORECASE)
_OF_ALLELES = re.compile(r"\.vcf(\.\w+)?$|alleliccounts|\.hets\.", re.IGNORECASE)
_BAF = re.compile(r"(?<![a-z])baf(?![a-z])")
_COUNTS = {"ref_count": ("refreads", "refdepth"), "alt_count": ("altreads", "altdepth")}


def sort_inputs(files: Sequence[Path]) -> tuple[list[Path], list[Path], list[Path]]:
    """By their names: those of samples, those of their alleles, and those of their normals'.

    A table of frequencies is named like its table of log ratios, as ASCAT's are.
    """
    by_name = {(path.parent, path.name.lower()): path for path in files}
    alleles, unused = [], set[Path]()
    for path in files:
        twins = (_BAF.sub(word, path.name.lower()) for word in ("logr", "lrr"))
        ratios = {by_name.get((path.parent, name), path) for name in twins} - {path}
        if ratios or _OF_ALLELES.search(path.name):
            alleles.append(path)
            unused |= ratios if NORMAL.search(path.name) else set()
    if not (samples := [path for path in files if path not in {*alleles, *unused}]):
        return list(files), [], []
    normals = [path for path in alleles if NORMAL.search(path.name)]
    return samples, [path for path in alleles if path not in normals], normals


def holds_alleles_alone(source: Source) -> bool:
    head = source.head.lower()
    return is_vcf(source) or ("ref_count" in head and "alt_count" in head and "log" not in head)


def names_in(path: Path, options: ReadOptions) -> dict[str, bool]:
    """Its samples, each with whether it is a normal that comes with the others."""
    source = next(sources(path, options.encoding))
    if is_vcf(source):
        header = VcfHeader.of(source)
        normals = header.normals or [name for name in header.samples if NORMAL.search(name)]
        return {name: name in normals and len(header.samples) > 1 for name in header.samples}
    grid = table_grid(source, ReadOptions())
    if find_roles(grid.header, _COUNTS):
        return {sam_sample(source) or source.stem: False}
    names = [sample.name for sample in read_alleles(path, options)]
    paired = PileupReader().recognises(source) and len(names) > 1
    return {name: paired and not i for i, name in enumerate(names)}


def read_alleles(path: Path, options: ReadOptions) -> list[Sample]:
    """Their values are frequencies."""
    source, tidier = next(sources(path, options.encoding)), Tidier()
    return [sample for table in _tables(source) for sample in tidier.tidy(table, source.error)]


def _tables(source: Source) -> Iterable[ProbeTable]:
    if is_vcf(source):
        return [read_vcf(source)]
    if PileupReader().recognises(source):
        table, files = read_pileup(source, ReadOptions())
        names = [f"{source.stem}.File{i + 1}" for i in range(len(files))]
        names[-1] = source.stem if len(files) < 3 else names[-1]
        values = {name: baf for name, (_, baf) in zip(names, files, strict=True)}
        tracks = {name: {ALLELE_DEPTH: n} for name, (n, _) in zip(names, files, strict=True)}
        return [replace(table, values=values, tracks=tracks)]
    grid = table_grid(source, ReadOptions())
    if counts := find_roles(grid.header, _COUNTS):
        return [_from_counts(source, grid, counts)]
    named = find_roles(grid.header, {BAF: TRACK_SPELLINGS[BAF]})
    layout = find_layout(grid, ReadOptions(value_column=[grid.header[i] for i in named.values()]))
    values_of = dict.fromkeys(layout.values, source.stem) if named else layout.values
    return probe_tables(grid, replace(layout, values=values_of, maybe_samples=[]))


def _from_counts(source: Source, grid: TextGrid, counts: dict[str, int]) -> ProbeTable:
    if len(counts) < len(_COUNTS):
        raise source.error("it needs both of the columns REF_COUNT and ALT_COUNT")
    roles = named_roles(grid.header, ReadOptions())
    places = {role: roles[role] for role in ("chromosome", "start")}
    (table,) = probe_tables(grid, Layout(places, {i: role for role, i in counts.items()}))
    reads, baf = frequencies(table.values["ref_count"], table.values["alt_count"], source)
    name = sam_sample(source) or source.stem
    return replace(table, values={name: baf}, tracks={name: {ALLELE_DEPTH: reads}})
