"""Results with known segments, for the tests of pages and plots."""

import numpy as np

from cnseg.model.samples import Probes, Profile
from cnseg.model.segments import Baseline, Fit
from cnseg.plugin.validation import Segmentation, checked_segments
from cnseg.segmenting.result import Result

AWKWARD_NAMES = ["<b>x</b>", "</script>", "$a_b$", "=1+1", "<!--<script>", "$\\nonsense{$"]


def known_fit(name="s", sizes=(200, 100), events=(), names=None, spacing=1000, noise=0.1, **more):
    """A flat genome with `events` of (first probe, probes, level), segmented and called exactly.

    Probe `i` of a chromosome lies at `spacing * (i + 1)`. Arms continue their chromosome.
    """
    names = tuple(names or (f"chr{i + 1}" for i in range(len(sizes))))
    offsets = np.cumsum([0, *sizes])
    firsts = offsets[[names.index(chromosome) for chromosome in names]]
    start = spacing * (np.arange(offsets[-1]) - firsts.repeat(sizes) + 1)
    signal = np.zeros(offsets[-1])
    for first, count, level in events:
        signal[first : first + count] = level
    values = signal + np.random.default_rng(0).normal(0, noise, len(signal))
    profile = Profile(Probes(names, offsets, start, start), values)
    breakpoints = np.setdiff1d(np.flatnonzero(np.diff(signal)) + 1, offsets)
    levels = signal[np.union1d(breakpoints, offsets[:-1])]
    segments = checked_segments(Segmentation(breakpoints, levels, **more), profile)
    calls = (np.sign(levels) * np.where(np.abs(levels) >= 1, 2, 1)).astype(np.int8)
    zeros = np.zeros(len(segments))
    return Fit(name, profile, segments, Baseline(0.0, zeros, zeros), calls)


def result_of(*fits):
    return Result(fits, {"command": "segment", "method": "known"})
