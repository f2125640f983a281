"""Alleles from other files, matched to the samples and placed on their probes."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cnseg.files.allele_files import names_in, read_alleles
from cnseg.model.alleles import why_two_people
from cnseg.model.arrays import Floats, Indices, median
from cnseg.model.errors import CnsegError, listed
from cnseg.model.facts import folded
from cnseg.model.probe_grid import ProbeKeys, find_probes
from cnseg.model.samples import ALLELE_DEPTH, BAF, NORMAL_BAF, Probes, Sample
from cnseg.tables.probe_table import ReadOptions

FEWEST_NORMAL_READS = 10
LEAST_MINOR, LEAST_MINOR_IN_A_NORMAL = 0.06, 0.35
"""The frequencies from which a site may be heterozygous."""
DEEPEST = 2.0
"""A site with so many times the usual reads may lie in a repeat, and is the last choice."""
_LEAST_PLACED = 0.01

logger = logging.getLogger(__name__)


class _Entry(NamedTuple):
    path: Path
    name: str


class AlleleTracks:
    """Reads each file when a sample needs it."""

    def __init__(
        self, files: Sequence[Path], of_normals: Sequence[Path], options: ReadOptions
    ) -> None:
        self._own: list[_Entry] = []
        self._normals = [_Entry(p, name) for p in of_normals for name in names_in(p, options)]
        self._paired: dict[Path, _Entry] = {}
        for path in files:
            for name, is_normal in names_in(path, options).items():
                if is_normal:
                    self._paired.setdefault(path, _Entry(path, name))
                else:
                    self._own.append(_Entry(path, name))
        self._read = lru_cache(maxsize=2)(partial(read_alleles, options=options))
        self._without: list[str] = []
        self._served = 0

    def added_to(self, sample: Sample, alone: bool) -> Sample:
        """`alone` says that it is the run's only sample, which then needs no name in common."""
        if not (self._own or self._normals):
            return sample
        own = _matching(self._own, sample.name, alone)
        normal = self._normal_for(own, sample.name, alone)
        if own is None and not (normal and BAF in sample.tracks):
            self._without.append(sample.name)
            return sample
        self._served += 1
        if own and not _matching([own], sample.name, alone=False):
            logger.info("'%s' gets the alleles of '%s' in %s", sample.name, own.name, own.path)
        theirs = normal and self._sample(normal)
        if own is None:
            assert theirs
            tracks = {NORMAL_BAF: _at(sample.probes, theirs)}
        else:
            tracks = _placed(self._sample(own), theirs, sample.probes, own.path)
        return replace(sample, tracks={**sample.tracks, **tracks})

    def tell_of_the_rest(self) -> None:
        if not self._without:
            return
        there = listed([entry.name for entry in self._own or self._normals], 3)
        cause = f"no file of alleles is of {listed(self._without, 3)}; they are of {there}"
        if not self._served:
            raise CnsegError(f"{cause}. Begin each file's name with its sample's and a point")
        logger.warning("%s", cause)

    def _normal_for(self, own: _Entry | None, sample: str, alone: bool) -> _Entry | None:
        if own and own.path in self._paired:
            return self._paired[own.path]
        if found := _matching(self._normals, own.name if own else sample, alone):
            return found
        # ASCAT's two tables have their people in one order.
        in_two_tables = len({entry.path for entry in self._own + self._normals}) == 2
        if own and in_two_tables and len(self._own) == len(self._normals):
            return self._normals[self._own.index(own)]
        return _matching(self._normals, sample, alone)

    def _sample(self, entry: _Entry) -> Sample:
        return next(sample for sample in self._read(entry.path) if sample.name == entry.name)


def _matching(entries: Sequence[_Entry], sample: str, alone: bool) -> _Entry | None:
    """By name; or else by the file's name up to a point."""
    name = folded(sample)
    for found in (
        [entry for entry in entries if entry.name == sample],
        [entry for entry in entries if folded(entry.name) == name],
        [entry for entry in entries if folded(entry.path.name).startswith(f"{name}.")],
    ):
        if len(found) > 1 and found[0].name == found[1].name:
            raise CnsegError(f"both {found[0].path} and {found[1].path} have '{sample}'s alleles")
        if len(found) == 1:
            return found[0]
    return entries[0] if alone and len(entries) == 1 else None


def _at(probes: Probes, normal: Sample) -> Floats:
    at = find_probes(probes, normal.probes)
    enough = normal.tracks.get(ALLELE_DEPTH, np.inf) >= FEWEST_NORMAL_READS
    return np.where(at < 0, np.nan, np.where(enough, normal.values, np.nan)[at])


def _placed(sites: Sample, normal: Sample | None, bins: Probes, path: Path) -> dict[str, Floats]:
    """One site for each bin. An average of several would make noise look like imbalance."""
    tracks = {BAF: sites.values, **{k: own for k, own in sites.tracks.items() if k == ALLELE_DEPTH}}
    is_heterozygous = np.abs(sites.values - 0.5) < 0.5 - LEAST_MINOR
    if normal:
        tracks[NORMAL_BAF] = _at(sites.probes, normal)
        if cause := why_two_people(tracks):  # the bins will hold few homozygous sites to show it
            raise CnsegError(f"'{sites.name}' and the normal '{normal.name}' {cause}")
        is_heterozygous = np.abs(tracks[NORMAL_BAF] - 0.5) <= 0.5 - LEAST_MINOR_IN_A_NORMAL
    held = _bins_of(sites.probes, bins)
    if np.count_nonzero(held >= 0) <= _LEAST_PLACED * min(len(held), len(bins)):
        raise CnsegError(f"hardly a site of {path} lies in a probe or bin of its sample")
    rows = np.flatnonzero((held >= 0) & np.isfinite(sites.values))
    reads = tracks.get(ALLELE_DEPTH, np.ones(len(held)))[rows]
    worth = np.where(reads > DEEPEST * median(reads), 0, reads)
    rows = rows[np.lexsort((-worth, ~is_heterozygous[rows], held[rows]))]
    rows = rows[np.diff(held[rows], prepend=-1) != 0]
    placed = {name: np.full(len(bins), np.nan) for name in tracks}
    for name, track in tracks.items():
        placed[name][held[rows]] = track[rows]
    return placed


def _bins_of(sites: Probes, bins: Probes) -> Indices:
    """For each site, the last bin that starts at or before it, if that holds it; or else -1."""
    key_of = ProbeKeys()
    starts, places = key_of(bins), key_of(sites)
    at = starts.searchsorted(places, "right") - 1
    return np.where((at >= 0) & (places - starts[at] <= (bins.end - bins.start)[at]), at, -1)
