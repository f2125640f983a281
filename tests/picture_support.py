"""Results with known segments, for the tests of pages and plots."""

import numpy as np

from cnseg.files.annotation import Annotation
from cnseg.files.regions import Regions
from cnseg.model.samples import Probes, Profile
from cnseg.model.segments import Baseline, Fit
from cnseg.plugin.validation import Segmentation, checked_segments
from cnseg.segmenting.result import Result

AWKWARD_NAMES = ["<b>x</b>", "</script>", "$a_b$", "=1+1", "<!--<script>", "$\\nonsense{$"]
BANDS = "chr17\t0\t24000000\tp11\nchr17\t24000000\t30000000\tq11.1\n"
BANDS += "chr17\t30000000\t32000000\tq11.2\nchr17\t32000000\t81000000\tq12\n"
GENES = Annotation(Regions.of("genes", [("ERBB2", "chr17", 37_800_001, 37_900_000)]))
REGIONS = {
    "chr17:34-36M": "chr17:34,000,000-36,000,000",
    "17:34M-36": "chr17:34,000,000-36,000,000",
    "Chr17: 34.5 - 36 Mb ": "chr17:34,500,000-36,000,000",
    "17:500000-2M": "chr17:500,000-2,000,000",
    "17:500k..2,000,000": "chr17:500,000-2,000,000",
    "17:1-50M": "chr17:100,000-50,000,000",
    "17:70M–9G": "chr17:70,000,000-80,000,000",
    "chr17:37,850,000": "chr17:37,350,000-38,350,000",
    "23:200kb": "chrX:100,000-700,000",
    "erbb2": "chr17:37,300,001-38,400,000",
    "17q11": "chr17:24,000,001-32,000,000",
    "CHR17Q": "chr17:24,000,001-80,000,000",
    "17q3": "is named '17q3'",
    "17:36M-34M": "ends before it starts",
    "17:90-95M": "span 100,000-80,000,000",
    "17:x": "like chr8",
    "9:1-2": "probe lies on chromosome '9'",
    "MYC": "chromosome or gene is named 'MYC'",
}
"""For `wide_fit`, in a page and in a figure: what is shown, or a part of the complaint."""


def with_bands(folder):
    (path := folder / "bands.txt").write_text(BANDS)
    return GENES.or_else(Annotation.read(None, path))


def wide_fit(name="s", events=()):
    return known_fit(name, (800, 100), events, ("chr17", "chrX"), 100_000)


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
