"""What the page and the plots share: the axis, thinning, frequencies and colours."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.colors import to_rgb

from cnseg.model.errors import CnsegError
from cnseg.model.segments import Call
from cnseg.pictures.genome_axis import GenomeAxis, Region, bands_in, genes_in
from cnseg.pictures.overview import Overview, Strip
from cnseg.pictures.palette import CALL_COLOURS
from cnseg.pictures.thinning import shown_probes, value_range
from picture_support import GENES, REGIONS, known_fit, wide_fit, with_bands

events = st.lists(
    st.tuples(st.integers(0, 299), st.integers(1, 120), st.sampled_from([-2, -0.5, 0.5, 2])),
    max_size=6,
)


def axis_of(*fits):
    return GenomeAxis.of(*(fit.profile.probes for fit in fits))


def test_one_axis_for_arms_spellings_and_different_probe_sets():
    arms = known_fit(sizes=(10, 10, 5), names=("chr2", "chr2", "chrX"))
    numbered = known_fit(sizes=(30, 4, 4, 9), names=("2", "10", "22", "23"))
    axis = axis_of(arms, numbered)
    assert axis.names == ["2", "10", "22", "X"]
    assert (axis.regions[0], axis.regions[3]) == (Region("2", 1000, 30000), Region("X", 1000, 9000))
    assert (np.diff(axis.place_probes(arms.profile.probes)) > 0).all()
    assert axis.place(["chrX", "23"], [1000, 1000]).tolist() == [axis.edges[3]] * 2


@pytest.mark.parametrize(
    "text", ["chr1:5000-150000", "1:5,000-150,000", " CHR1: 5k - 0.15Mb ", "chr01:5kb..150K"]
)
def test_regions_as_people_write_them(text):
    assert axis_of(known_fit()).find(text) == Region("1", 5000, 150_000)


@pytest.mark.parametrize(("text", "shown"), REGIONS.items())
def test_regions_as_in_the_page(text, shown, tmp_path):
    axis, genes, bands = axis_of(wide_fit()), genes_in(GENES), bands_in(with_bands(tmp_path))
    if shown.startswith("chr") and ":" in shown:
        region = axis.find(text, genes, bands)
        assert f"chr{region.chromosome}:{region.start:,}-{region.end:,}" == shown
    else:
        with pytest.raises(CnsegError, match=shown):
            axis.find(text, genes, bands)


def test_a_region_is_cut_to_the_probes():
    axis = axis_of(known_fit())
    assert axis.find("2") == axis.find("chr2:1-9G") == Region("2", 1000, 100_000)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("chr9:1-5", "no probe lies on chromosome 'chr9'"),
        ("chr1:five", "is not written like"),
        ("chr1:9000-2000", "ends before it starts"),
        ("chr1:5M-6M", "span 1,000-200,000"),
    ],
)
def test_bad_regions(text, cause):
    with pytest.raises(CnsegError, match=cause):
        axis_of(known_fit()).find(text)


@given(events, st.integers(1, 400), st.integers(0, 149), st.integers(150, 300))
def test_thinning_keeps_every_segment_within_its_budget(events, budget, first, stop):
    fit = known_fit(events=events)
    shown = shown_probes(fit, budget, first, stop)
    wanted = set(fit.segments.containing(np.arange(first, stop)))
    assert set(fit.segments.containing(shown)) == wanted
    assert (np.diff(shown) > 0).all()
    assert first <= shown[0] <= shown[-1] < stop
    assert len(shown) <= 1.5 * budget + len(wanted)


def test_thinning_keeps_focal_events_whether_found_or_missed_and_the_true_spread():
    fit = known_fit(sizes=(200_000,), events=[(5003, 1, 2), (70_001, 30, -0.3)])
    values = fit.profile.values.copy()
    values[123_457] += 1.0
    values[150_016:150_032] += 0.2  # no single probe of these stands out
    fit = replace(fit, profile=replace(fit.profile, values=values))
    shown = shown_probes(fit, 2000)
    assert {5003, 123_457, *range(70_001, 70_031), *range(150_016, 150_032)} <= set(shown)
    assert len(shown) <= 2000
    assert np.median(np.abs(values[shown])) == pytest.approx(np.median(np.abs(values)), rel=0.15)


def test_the_range_holds_levels_but_not_an_absurd_one():
    low, high = value_range(known_fit(events=[(5, 3, 3.0), (50, 1, -25.0)]))
    assert 3 < high < 4
    assert low == -4


def test_the_range_ignores_a_y_that_is_expected_to_be_absent():
    lost = known_fit(names=("1", "Y"), events=[(200, 100, -3.0)])
    assert value_range(lost)[0] < -3
    assert value_range(replace(lost, calls=0 * lost.calls)) == (-1, 1)


@given(st.lists(events, min_size=1, max_size=5))
def test_frequencies_count_the_calls_at_each_probe(cohort):
    fits = [known_fit(events=events) for events in cohort]
    overview = Overview.of(map(Strip.of, fits))
    frequencies = overview.frequencies()
    places = overview.axis.place_probes(fits[0].profile.probes)
    steps = frequencies.edges.searchsorted(places, side="right") - 1
    calls = np.array([fit.probe_calls for fit in fits])
    expected = {1: calls > 0, 2: calls == 2, -1: calls < 0, -2: calls == -2}
    for call, called in expected.items():
        assert (frequencies.counts[Call(call)][steps] == called.sum(axis=0)).all()


def test_a_sample_without_a_chromosome_does_not_dilute_its_frequency():
    fits = [known_fit(events=[(200, 100, 0.5)]), known_fit(sizes=(200,))]
    frequencies = Overview.of(map(Strip.of, fits)).frequencies()
    assert frequencies.samples.tolist() == [2, 1]
    assert frequencies.counts[Call.GAIN].tolist() == [0, 1]


def test_segments_lie_where_the_table_has_them():
    fit = known_fit(sizes=(10, 10), names=("1", "1"), events=[(0, 4, 0.5)])
    table = Overview.of([Strip.of(fit)]).segments
    assert (table["left"][1:] - table["right"][:-1]).tolist() == [999, 999]


# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
VISIONS = {
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritanopia": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}


@pytest.mark.parametrize("vision", VISIONS)
def test_calls_stay_apart_for_colour_blind_readers(vision):
    def distance(*colours):
        seen = (np.array([to_rgb(c) for c in colours]) ** 2.2 @ np.array(VISIONS[vision]).T).clip(0)
        return np.linalg.norm(np.subtract(*seen ** (1 / 2.2)))

    assert min(distance(*pair) for pair in combinations(CALL_COLOURS.values(), 2)) > 0.15
    if vision == "deuteranopia":
        assert distance("#d62728", "#6b7f2a") < 0.15  # a red and a green that do not
