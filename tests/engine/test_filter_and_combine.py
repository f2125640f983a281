from typing import ClassVar

import numpy as np
import pytest

from cnseg.engine.call_filter import Filter
from cnseg.engine.combined import Combined
from cnseg.engine.masking import to_profile
from cnseg.engine.pipeline import Pipeline, create_segmenter
from cnseg.model.errors import CnsegError, PluginError
from cnseg.plugin import Baseline, Segmentation, Segmenter
from cnseg.plugin.validation import checked_segments
from support import fit_of, sample_of, steps


def filtered(*chromosomes, neutral=0.0, **settings):
    """Each chromosome is rows of (level, probes, call). The residuals' MAD is 0.148."""
    values = [
        np.concatenate([level + np.resize([0.1, -0.1], size) for level, size, _ in rows])
        for rows in chromosomes
    ]
    _, sizes, calls = zip(*(row for rows in chromosomes for row in rows), strict=True)
    profile = to_profile(sample_of(*values))
    segments = checked_segments(np.cumsum(sizes)[:-1], profile)
    neutrals = np.full(len(segments), neutral)
    baseline = Baseline(0.0, neutrals, neutrals)
    segments, calls = Filter(**settings).apply(profile, segments, np.int8(calls), baseline)
    return list(zip(segments.sizes.tolist(), calls.tolist(), strict=True))


FLAT = (0, 100, 0)


def test_a_call_needs_five_probes_and_one_and_a_half_mads():
    assert filtered([FLAT, (0.8, 4, 1), FLAT]) == [(204, 0)]
    assert filtered([FLAT, (0.8, 5, 1), FLAT]) == [(100, 0), (5, 1), (100, 0)]
    assert filtered([FLAT, (-0.21, 50, -1)]) == [(150, 0)]
    assert filtered([FLAT, (-0.23, 50, -1)]) == [(100, 0), (50, -1)]
    assert filtered([FLAT, (0.15, 2, 1)], probes=2, mads=1) == [(100, 0), (2, 1)]


def test_height_is_measured_from_the_baseline():
    assert filtered([(0.5, 100, 0), (0.6, 50, 1)], neutral=0.5) == [(150, 0)]
    assert filtered([(0.5, 100, 0), (0, 50, -1)], neutral=0.5) == [(100, 0), (50, -1)]


def test_a_call_made_of_short_pieces_is_judged_whole():
    assert filtered([FLAT, (0.5, 3, 1), (0.7, 3, 1)]) == [(100, 0), (3, 1), (3, 1)]
    assert filtered([FLAT, (0.5, 3, 1), (-0.7, 3, -1)]) == [(106, 0)]
    assert filtered([FLAT, (0.5, 3, 1)], [(0.7, 3, 1), FLAT]) == [(103, 0), (103, 0)]


def test_a_spike_in_a_gain_is_gained_but_not_amplified():
    assert filtered([(0.5, 50, 1), (3, 1, 2), (0.5, 50, 1)]) == [(50, 1), (1, 1), (50, 1)]


def test_a_strong_event_stands_beside_a_long_faint_one():
    assert filtered([(0.14, 500, 1), (1, 10, 2)]) == [(500, 0), (10, 2)]


@pytest.mark.parametrize("method", ["lrs", "fpop", "adm"])
def test_the_filter_removes_outliers_after_any_method(method):
    values = steps([0, 0.7, 0], [600, 20, 600])
    values[200] = 1.5
    plain, strict = (Pipeline.build(method, "none", filter=f) for f in (None, Filter()))
    assert plain.fit(sample_of(values)).breakpoints.tolist() == [200, 201, 600, 620]
    assert strict.fit(sample_of(values)).breakpoints.tolist() == [600, 620]


class Fixed(Segmenter):
    name: ClassVar[str] = "fixed"
    cuts: tuple[int, ...] = ()

    def segment(self, profile, context):
        return Segmentation(list(self.cuts), np.zeros(len(self.cuts) + 1))


def test_focal_events_are_found_inside_broad_ones_and_filtered():
    values = steps([0, 0.6, 1.2, 0.6], [1000, 400, 8, 592])
    values[300:302] = 1.5
    method = Combined(broad=Fixed(cuts=(1000,)), focal=create_segmenter("lrs"))
    fit = Pipeline.build(method, "none").fit(sample_of(values))
    assert fit.breakpoints.tolist() == [1000, 1400, 1408]


@pytest.mark.parametrize("method", ["cbs+lrs", "rank+fpop", "rank+sara+lrs:max_length=50"])
def test_any_segmenters_combine_and_the_broad_cuts_stay(method):
    chromosomes = steps([0, 0.9, 0, -0.6], [900, 6, 900, 500]), steps([0], [300], seed=1)
    assert create_segmenter(method).label == method
    found = set(fit_of(method, *chromosomes).breakpoints)
    assert found >= {900, 906, 1806, *fit_of(method.split("+")[0], *chromosomes).breakpoints}


def test_the_part_at_fault_is_named():
    with pytest.raises(CnsegError, match="unknown segmenter 'lsr'"):
        create_segmenter("fpop+lsr")
    method = Combined(broad=create_segmenter("fpop"), focal=Fixed(cuts=(999,)))
    with pytest.raises(PluginError, match="'fixed' gave an invalid result"):
        Pipeline.build(method, "none").fit(sample_of(steps([0], [50])))
