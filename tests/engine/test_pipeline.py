"""Cleaning, arms, GC, sex, copy numbers and QC, with a segmenter that is told the truth."""

from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cnseg
from cnseg import CnsegError, PluginError
from cnseg.builtin.gc_normaliser import GcNormaliser
from cnseg.engine.masking import to_profile
from cnseg.files.tidying import Tidier
from cnseg.model.samples import Profile
from cnseg.plugin import Caller, Learned, Merger, Segmentation, Segmenter
from cnseg.tables.probe_table import ProbeTable
from support import read_segments, sample_of, steps


class Exact(Segmenter):
    """Cuts data without noise wherever it changes."""

    name: ClassVar[str] = "exact"

    def segment(self, profile, context):
        return np.flatnonzero(np.diff(profile.values)) + 1


class Told(Segmenter):
    name: ClassVar[str] = "told"
    answer: Any = ()

    def segment(self, profile, context):
        if isinstance(self.answer, Exception):
            raise self.answer
        return self.answer


def table(**chromosomes):
    """Chromosomes 1 to 4 at zero, then these; each is 100 probes, spread evenly over its levels."""
    levels = {name: [0] for name in "1234"} | chromosomes
    return pd.concat(
        pd.DataFrame(
            {
                "chromosome": name,
                "position": np.arange(1, 101) * 10_000,
                "s": np.repeat(own, 100 // len(own)).astype(float),
            }
        )
        for name, own in levels.items()
    )


def result(frame, **options):
    return cnseg.segment(cnseg.read(frame), Exact(), merge="none", **options)


def column(frame, name, chromosome, **options):
    found = result(frame, **options).segments
    return found[found.chromosome == chromosome][name].tolist()


ROWS = st.lists(
    st.tuples(
        st.integers(0, 3),
        st.integers(1, 5),
        st.floats(-3, 3) | st.sampled_from([np.nan, np.inf]),
        st.sampled_from([0.0, 0.3, 1.0, 7.0, np.nan]),
    ),
    min_size=1,
    max_size=40,
)
SPELLINGS = ["X", "10", "chr2", "2"]


def tidied(rows):
    codes, start, values, weights = map(np.array, zip(*rows, strict=True))
    table = ProbeTable(SPELLINGS, codes, start, start, {"s": values}, {"s": weights})
    return Tidier().tidy(table)[0]


@given(ROWS)
def test_cleaning_gives_the_weighted_mean_at_each_position_in_genome_order(rows):
    groups = {}
    for code, start, value, weight in rows:
        if np.isfinite(value) and weight > 0:
            groups.setdefault(([23, 10, 2, 2][code], start), []).append((value, weight))
    if not groups:
        with pytest.raises(CnsegError, match="no usable value"):
            to_profile(tidied(rows))
        return
    profile = to_profile(tidied(rows))
    places = sorted(groups)
    means = [
        np.average([v for v, _ in groups[p]], weights=[w for _, w in groups[p]]) for p in places
    ]
    totals = np.array([sum(w for _, w in groups[p]) for p in places])
    names = profile.probes.chromosome_names(np.arange(len(profile)))
    assert names.tolist() == [{2: "chr2", 10: "10", 23: "X"}[c] for c, _ in places]
    assert profile.probes.start.tolist() == [start for _, start in places]
    assert profile.values == pytest.approx(means)
    assert profile.kernel_weights == pytest.approx(totals / totals.mean())
    assert not profile.values.flags.writeable


@given(ROWS, st.randoms())
def test_row_order_changes_no_bit(rows, random):
    first, second = tidied(rows), tidied(random.sample(rows, len(rows)))
    np.testing.assert_array_equal(first.values, second.values)


def spaced(spacing, gaps):
    frame = table()[:100].assign(position=np.arange(1, 101) * spacing)
    for after, gap in gaps.items():
        frame.loc[after:, "position"] += gap
    return frame


@pytest.mark.parametrize(
    ("frame", "options", "parts"),
    [
        (spaced(10_000, {30: 6_000_000, 60: 9_000_000}), {}, [60, 40]),
        (spaced(10_000, {30: 4_000_000}), {}, [100]),
        (spaced(1_000_000, {30: 30_000_000}), {}, [100]),
        (spaced(10_000, {30: 4_000_000, 60: 9_000_000}), {"gap": "3Mb"}, [30, 30, 40]),
        (spaced(10_000, {60: 9_000_000}), {"gap": 0}, [100]),
    ],
)
def test_gaps_split_a_chromosome(frame, options, parts):
    assert column(frame, "probes", "1", **options) == parts


def test_cytobands_split_arms_and_an_arm_boundary_is_no_breakpoint(tmp_path):
    bands = tmp_path / "bands.txt"
    bands.write_text("chr1\t0\t250000\tp1\tacen\nchr1\t250000\t2000000\tq1\tacen\n")
    assert column(table(), "probes", "1", cytobands=bands) == [25, 75]
    assert result(table(), cytobands=bands).qc.breakpoints[0] == 0
    with pytest.raises(CnsegError, match="are they of this genome"):
        result(table().assign(chromosome="scaffold"), cytobands=bands)


@pytest.mark.parametrize("name", ["chin", "coriell", "trio", "simulated/dense"])
def test_profiles_that_are_compared_with_other_tools_stay_unsplit(shared, name):
    result = cnseg.segment(cnseg.read(shared / f"data/{name}.tsv.gz"), Told(), merge="none")
    assert not result.segments.duplicated(["sample", "chromosome"]).any()


def gc_error(gc, signal, bias):
    """The largest error that correction leaves at any probe, but for a constant."""
    values = steps(signal + bias, 1, noise=0.15)
    probes = sample_of(*np.split(values, 10)).probes
    corrected = GcNormaliser().normalise(Profile(probes, values, tracks={"gc": gc}), Learned())
    error = (values - corrected.values) - bias
    return np.quantile(np.abs(error - np.median(error)), 0.99)


@pytest.mark.parametrize("slope", [0, 3])
@pytest.mark.parametrize("local", [0.01, 0.04])
def test_gc_correction_keeps_changes_that_follow_gc(slope, local):
    regional = np.tile([0.38, 0.52], 10).repeat(500)
    gc = regional + np.random.default_rng(1).normal(0, local, len(regional))
    assert gc_error(gc, np.where(regional > 0.45, 0.58, 0), slope * (gc - 0.45)) < 0.1


def test_gc_correction_follows_slow_waves_in_percent():
    gc = 45 + 8 * np.sin(np.arange(10_000) / 40)
    assert gc_error(gc, np.tile([0, -0.5], 4).repeat(1250), 0.03 * (gc - 45)) < 0.05


def test_gc_that_varies_only_with_a_change_corrects_nothing():
    gc = np.tile([0.4, 0.6], 10).repeat(100)
    assert gc_error(gc, gc * 3, np.zeros(len(gc))) == 0


MALE = {"sex": "male", "reference_sex": "female"}
SAME = {"sex": "female", "reference_sex": "female"}


@pytest.mark.parametrize(
    ("x", "options", "calls", "sex"),
    [
        ([-0.6], {}, ["neutral"], "male"),
        ([0.9], {}, ["neutral"], "female"),
        ([-0.25], {}, ["neutral"], "unknown"),
        ([-2.0], {}, ["deletion"], "unknown"),
        ([0, 0, -0.6, -0.6, -0.6], {}, ["neutral", "loss"], "unknown"),
        ([-0.6, -0.6, -0.6, 0, -0.6], {}, ["neutral", "gain", "neutral"], "male"),
        ([0] + [-0.8] * 49, {}, ["neutral", "neutral"], "male"),
        ([-0.6], SAME, ["loss"], "female"),
        ([-0.6], {"sex": "F"}, ["loss"], "female"),
        ([-0.6], {"reference_sex": "male"}, ["loss"], "unknown"),
        ([0], {"reference_sex": "male"}, ["neutral"], "male"),
        ([-0.5], MALE, ["neutral"], "male"),
        ([-0.25], MALE, ["neutral"], "male"),
        ([0.2], {"sex": "female", "reference_sex": "male"}, ["neutral"], "female"),
        ([0], MALE, ["gain"], "male"),
        ([-0.6, -0.6, 0, 0, 0], MALE, ["neutral", "gain"], "male"),
        ([0, -0.6, -0.6, -0.6, -0.6], {}, ["neutral", "loss"], "unknown"),
        ([0.6, 0.6, 0.6, 0.6, 0], {}, ["gain", "neutral"], "unknown"),
        ([0, -0.6, -0.6, -0.6, -0.6], {"sex": "male"}, ["gain", "neutral"], "male"),
        ([-1.0], MALE | {"call": "threshold"}, ["neutral"], "male"),
    ],
)
def test_x_is_called_against_what_sex_explains(x, options, calls, sex):
    found = result(table(X=x), **options)
    assert found.segments.query("chromosome == 'X'").call.tolist() == calls
    assert (found.qc.sex[0], found.qc.baseline[0]) == (sex, 0)


@pytest.mark.parametrize(
    ("x", "y", "options", "calls"),
    [
        (-0.8, [2.5], {}, ["neutral"]),
        (-0.8, [2, 2, 2, 1], MALE, ["neutral", "loss"]),
        (0, [-2], {"sex": "male", "reference_sex": "male"}, ["deletion"]),
        (0, [-4, -1], SAME, ["neutral"]),
        (-0.7, [-4, -4, -4, -2], {}, ["neutral"]),
        (0.9, [-4, -1], {"call": "threshold:on=probes"}, ["neutral"]),
    ],
)
def test_y_is_called_only_where_there_is_one(x, y, options, calls):
    assert column(table(X=[x], Y=y), "call", "Y", **options) == calls


@pytest.mark.parametrize(
    ("x", "y", "calls"),
    [
        ([0, -0.6, -0.6, -0.6, -0.6], -3, ["neutral", "loss"]),
        ([0, -0.6, -0.6, -0.6, -0.6], 0, ["neutral", "loss"]),
        ([0, -0.8, -0.8, -0.8, -0.8], -0.8, ["gain", "neutral"]),
        ([-0.8, -0.8, 0, 0, 0], 2, ["neutral", "gain"]),
        ([0, 0.8, 0.8, 0.8, 0.8], -3, ["loss", "neutral"]),
    ],
)
def test_y_tells_which_part_of_x_changed(x, y, calls):
    assert column(table(X=x, Y=[y]), "call", "X") == calls


def test_the_noise_on_a_females_y_is_no_change_in_an_export():
    assert column(table(X=[0], Y=[-6, -3]), "centred", "Y") == pytest.approx([0])


def test_segments_do_not_overlap_across_arms(tmp_path):
    bands = tmp_path / "bands.txt"
    bands.write_text("chr1\t0\t250000\tp1\tacen\nchr1\t250000\t2000000\tq1\tacen\n")
    frame = table().assign(end=lambda f: f.position + 50_000)
    assert column(frame, "end", "1", cytobands=bands) == [259_999, 1_050_000]


class SureOfSome(Segmenter):
    name: ClassVar[str] = "sure"

    def segment(self, profile, context):
        if not profile.values.any():
            return []
        return Segmentation([5], p_values=[0.01], intervals=[[4, 6]])


@pytest.mark.parametrize("order", [1, -1])
def test_evidence_for_only_some_samples_is_kept(tmp_path, order):
    samples = [sample_of(np.zeros(10), name="flat"), sample_of(np.repeat([0, 1], 5), name="step")]
    found = cnseg.segment(samples[::order], SureOfSome(), merge="none")
    found.save(tmp_path)
    for segments in (found.segments, read_segments(tmp_path / "segments.tsv")):
        known = segments[["sample", "start_p_value", "start_earliest"]].dropna()
        assert known.to_numpy().tolist() == [["step", 0.01, 5000]]


def test_a_stated_centre_moves_calls_but_not_values():
    found = result(table(**{"4": [0.5]}), centre=0.5).segments
    assert found.call.tolist() == ["loss"] * 3 + ["neutral"]
    assert found.log2.tolist() == [0, 0, 0, 0.5]
    assert found.centred.tolist() == [-0.5, -0.5, -0.5, 0]


@pytest.mark.parametrize(("base", "ploidy"), [(2, 2), (4, 4), (3, 3.1)])
def test_copy_numbers_are_those_that_made_the_ratios(base, ploidy):
    def log2(copies, normal=2):
        return np.log2((0.6 * np.array(copies) + 0.4 * normal) / (0.6 * base + 0.8))

    frame = table(**{"4": log2([0, 1, 5, 7])}, X=log2([base / 2] * 3 + [base * 2], normal=1))
    options = MALE | {"purity": 0.6, "ploidy": ploidy}
    assert column(frame, "copy_number", "1", **options) == [base]
    assert column(frame, "copy_number", "4", **options) == [0, 1, 5, 7]
    assert column(frame, "copy_number", "X", **options)[1] == base * 2


def test_a_sample_sheet_overrides_options_for_its_samples(tmp_path, caplog):
    frame = table(X=[-1]).assign(t=lambda f: f.s, u=lambda f: f.s)
    sheet = tmp_path / "sheet.csv"
    sheet.write_text("Sample;Sex;Purity;Ploidy\ns;M;1;2\nt;;;\n")
    x = result(frame, sample_sheet=sheet, **SAME).segments.query("chromosome == 'X'")
    assert x.call.tolist() == ["neutral", "loss", "loss"]
    assert x.copy_number.fillna(-1).tolist() == [1, -1, -1]
    assert "does not list 1 of the samples, such as 'u'" in caplog.text
    sheet.write_text("sample,purity,ploidy\ns,60,2\n")
    with pytest.raises(CnsegError, match=r"sheet\.csv, line 2: 'purity' cannot be 60"):
        result(frame, sample_sheet=sheet)
    with pytest.raises(CnsegError, match="need the ploidy too"):
        result(frame, purity=0.5)


def test_qc_measures_noise_waves_and_change():
    quiet = steps([0, 0.6], [15_000, 5_000], noise=0.1)
    wavy = quiet + 0.1 * np.sin(np.arange(20_000) / 50)
    noisy = steps([0, 0.6], [15_000, 5_000], noise=0.4)
    holed = np.where(np.arange(20_000) < 8000, np.nan, quiet)
    samples = [sample_of(v, name=str(i)) for i, v in enumerate((quiet, wavy, noisy))]
    qc = cnseg.segment(samples, Told(answer=[15_000]), merge="none").qc
    assert qc.dlrs.tolist() == pytest.approx([0.1, 0.1, 0.4], rel=0.05)
    assert qc["mad"][0] == pytest.approx(0.1, rel=0.05)
    assert qc.waviness[0] < 0.015 < 0.06 < qc.waviness[1]
    assert qc.altered[0] == pytest.approx(0.25, abs=0.001)
    assert qc.quality.tolist() == ["ok", "ok", "poor"]
    qc = cnseg.segment([sample_of(holed)], Told(), merge="none").qc
    assert (qc.missing[0], qc.quality[0]) == (0.4, "poor")


class TooFewLevels(Merger):
    name: ClassVar[str] = "few"

    def merge(self, profile, segments):
        return []


class WildCalls(Caller):
    name: ClassVar[str] = "wild"

    def call(self, profile, segments, baseline):
        return [3]


@pytest.mark.parametrize(
    ("methods", "message"),
    [
        ({"method": Told(answer=[5, 5])}, "segmenter 'told'.*increasing"),
        ({"method": Told(answer=[10])}, "segmenter 'told'.*between 1 and 9"),
        ({"method": Told(answer=[2.5])}, "segmenter 'told'.*integers"),
        ({"method": Told(answer=None)}, "segmenter 'told'.*integers"),
        ({"method": Told(answer=Segmentation([5], levels=[0, np.nan]))}, "'told'.*finite"),
        ({"method": Told(answer=KeyError("k"))}, "segmenter 'told' failed with KeyError"),
        ({"merge": TooFewLevels()}, "merger 'few'.*expected 1 levels"),
        ({"call": WildCalls()}, "caller 'wild'.*between -2"),
    ],
)
def test_a_faulty_result_names_the_sample_and_the_plugin(methods, message):
    with pytest.raises(PluginError, match=f"on sample 's'.*{message}"):
        cnseg.segment([sample_of(np.zeros(10))], **{"method": Told(), "merge": "none"} | methods)


@pytest.mark.parametrize("method", ["fpop", "sara", "lrs", "adm", "rank", "flasso", "cbs", "joint"])
def test_a_sample_gives_the_same_alone_and_in_a_batch(method):
    rng = np.random.default_rng(0)
    samples = [
        sample_of(*np.split(steps([0, 1, 0], [30, 20 + i, 40], seed=i), [1, 60]), name=str(i))
        for i in range(9)
    ]
    samples[2] = replace(samples[2], values=samples[2].values.round(1))
    samples[4] = replace(samples[4], weights=rng.uniform(0.5, 2, len(samples[4].values)))
    together = cnseg.segment(samples, method, jobs=2)
    for sample, fit in zip(samples, together.fits, strict=True):
        (alone,) = cnseg.segment([sample], method).fits
        assert fit.profile.noise == alone.profile.noise
        assert fit.segments.bounds.tolist() == alone.segments.bounds.tolist()
        assert fit.fitted == pytest.approx(alone.fitted, abs=1e-12)
