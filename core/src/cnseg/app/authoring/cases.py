"""The small genomes that the checks run methods on, and their true segmentations."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cnseg.engine.combined import parts_of
from cnseg.engine.masking import to_profile
from cnseg.model.arrays import Floats
from cnseg.model.columns import gap_in
from cnseg.model.samples import (
    ALLELE_DEPTH,
    BAF,
    COUNTED_READS,
    GENOTYPE,
    MATCHED_NORMAL,
    NORMAL_BAF,
    Probes,
    Sample,
)
from cnseg.model.segments import Baseline, Fit
from cnseg.plugin.evaluation import Replicate
from cnseg.plugin.method import Method
from cnseg.plugin.validation import checked_segments
from cnseg.tables.column_roles import is_text_name

NOISE = 0.1


def genome(truths: Sequence[Floats], noise: float = NOISE, weighted: bool = False) -> Replicate:
    """One sample, with a chromosome for each of `truths`. The same at every call."""
    rng = np.random.default_rng(0)
    truth = np.concatenate(truths)
    probes = Probes.spaced([len(part) for part in truths])
    weights = rng.uniform(0.25, 4.0, len(truth)) if weighted else None
    errors = rng.normal(0, noise, len(truth)) / np.sqrt(1.0 if weights is None else weights)
    return Replicate([Sample("check", probes, truth + errors, weights)], [truth])


def tumour(weighted: bool = False) -> Replicate:
    """Changes of every size, many so faint that chance decides whether a method finds them."""
    rng = np.random.default_rng(1)
    heights = [0.0, 0.0, 0.0, 0.0, -0.08, 0.08, -0.15, 0.15, -0.6, 0.5, 2.0]
    parts = [rng.choice(heights, 6).repeat(rng.integers(1, 40, 6)) for _ in range(12)]
    return genome(parts, weighted=weighted)


def clear_steps(noise: float = NOISE) -> Replicate:
    """A gain and a loss, each of ten SDs and to a chromosome's end."""
    gain, loss = np.repeat([0.0, 1.0], [140, 60]), np.repeat([-1.0, 0.0], [60, 140])
    return genome([np.zeros(200), gain, loss], noise)


def many_steps() -> Replicate:
    """A step of twenty SDs on each chromosome, up or down in turn, and nowhere twice."""
    heights = [(0.0, 2.0), (2.0, 0.0), (0.0, -2.0), (-2.0, 0.0)] * 3
    parts = [
        np.repeat(pair, [40 + i, 140 - i][:: -1 if pair[1] else 1])
        for i, pair in enumerate(heights)
    ]
    return genome([np.zeros(200), *parts])


def labelled() -> Replicate:
    """`clear_steps`, with a label on its gain."""
    label = {"chromosome": "2", "start": 100_000, "end": 180_000, "least": 1, "most": 1}
    return replace(clear_steps(), extras={key: np.array([entry]) for key, entry in label.items()})


def flat(noise: float = NOISE, level: float = 0.0) -> Replicate:
    return genome([np.full(size, level) for size in (100, 200, 200, 500, 1000)], noise)


def tiny() -> list[Replicate]:
    """Chromosomes of one to three probes, alone and beside a long one."""
    layouts = [(1,), (2,), (3,), (1, 1), (1, 2, 60, 3, 1)]
    return [
        genome([np.zeros(size) for size in sizes], weighted=weighted)
        for sizes in layouts
        for weighted in (False, True)
    ]


def with_tracks(case: Replicate, method: Method) -> Sample:
    """Its sample, with tracks that have gaps: genes, or shares near a half. `baf` has steps."""
    sample, rng = case.samples[0], np.random.default_rng(2)
    size, tracks = len(sample.values), {}
    for part in parts_of(method):
        for name in (*part.needs_tracks, *part.uses_tracks):
            if name in (COUNTED_READS, MATCHED_NORMAL) and name not in part.needs_tracks:
                continue  # they say what the values are, and these are ratios
            spread = min(sample.values.std(), 0.02)  # constant data stays so
            genes = np.array([f"G{i // 20}" for i in range(size)], dtype=object)
            track = genes if is_text_name(name) else rng.normal(0.5, spread, size)
            if name == BAF:
                track += 0.45 * (np.abs(case.truths[0]) > 0.5)
            if name in (BAF, NORMAL_BAF, GENOTYPE) and GENOTYPE in part.uses_tracks:
                track[::3] = 0  # homozygous sites
            if name == GENOTYPE:
                track = (2 * track).round() / 2
            if name == ALLELE_DEPTH:
                track = np.full(size, 500.0)
            track[4::10] = gap_in(track)
            tracks[name] = track
    return replace(sample, tracks={**tracks, **sample.tracks})


def true_fit(sample: Sample, truth: Floats) -> Fit:
    """What a faultless segmenter, merger and caller make of a sample."""
    profile = to_profile(sample)
    segments = checked_segments(np.flatnonzero(np.diff(truth)) + 1, profile)
    heights, level_of = np.unique(truth, return_inverse=True)
    pooled = np.bincount(level_of, profile.values) / np.bincount(level_of)
    firsts = segments.bounds[:-1]
    segments = segments.merged(profile, pooled[level_of[firsts]])
    normal = float(pooled[np.abs(heights).argmin()])
    baseline = Baseline(normal, np.full(len(segments), normal), np.zeros(len(segments)))
    calls = np.sign(truth[segments.bounds[:-1]]).astype(np.int8)
    return Fit(sample.name, profile, segments, baseline, calls)


def blind_fit(sample: Sample) -> Fit:
    """What a method that finds nothing makes of a sample."""
    return true_fit(sample, np.zeros(len(to_profile(sample))))
