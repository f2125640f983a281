"""Faults that users of other tools report, each ruled out under default settings."""

import json

import numpy as np
import pandas as pd
import pytest

import cnseg
from cnseg.engine.pipeline import DEFAULT_SEGMENTER
from support import read_segments, steps

PROBES = 120


@pytest.fixture(params=["cbs", DEFAULT_SEGMENTER])
def method(request):
    return request.param


def genome(levels=None, seed=0, noise=0.1, chromosomes=(*"12345678", "X")):
    """A table of one sample, `s`; `levels` gives a chromosome a level, or one for each probe."""
    signal = [np.broadcast_to((levels or {}).get(name, 0.0), PROBES) for name in chromosomes]
    return pd.DataFrame(
        {
            "chromosome": np.repeat(chromosomes, PROBES),
            "position": np.tile(np.arange(1, PROBES + 1) * 10_000, len(chromosomes)),
            "s": steps(np.concatenate(signal), 1, noise, seed),
        }
    )


def event(level, first=40, stop=80, around=0.0):
    return np.repeat([around, level, around], [first, stop - first, PROBES - stop])


def segments(table, method, **options):
    return cnseg.segment(cnseg.read(table), method, **options).segments


def calls(table, method, **options):
    altered = segments(table, method, **options).query("call != 'neutral'")
    return list(zip(altered.chromosome, altered.call, strict=True))


def test_a_rerun_gives_the_same_result_whatever_the_workers_and_companions(method):
    alone = genome({"2": event(0.12), "5": event(-0.5)}).drop(index=range(300, 330))
    company = genome().assign(**{f"c{i}": genome(seed=i).s for i in range(12)}, s=alone.s)
    expected = segments(alone, method, jobs=1)
    for jobs in (1, 3):
        found = segments(company.iloc[::-1, ::-1], method, jobs=jobs).query("sample == 's'")
        pd.testing.assert_frame_equal(found.reset_index(drop=True), expected, check_exact=True)


def test_weights_stay_with_their_values_through_sorting_and_masking(method):
    table = genome().assign(weight=1.0)
    table.loc[200:229, ["s", "weight"]] = 0.6, 1e-4
    table.loc[::7, "s"], table.loc[::11, "weight"] = np.nan, 0
    fit = cnseg.segment(cnseg.read(table.sample(frac=1, random_state=0)), method).fits[0]
    assert ((fit.profile.values == 0.6) == (fit.profile.weights < 0.01)).all()
    assert not fit.calls.any()


def test_missing_values_tiny_chromosomes_and_constant_data_stay_whole(method):
    table = genome().assign(flat=0.25, zero=0.0).drop(index=[*range(1, 120), *range(123, 240)])
    table.loc[240:400, "s"], table.loc[500, "s"] = np.nan, np.inf
    found = segments(table, method)
    assert found.groupby("sample").size().to_dict() == {"s": 8, "flat": 9, "zero": 9}
    assert set(found.query("sample != 's'").call) == {"neutral"}


def test_unsorted_repeated_and_overlapping_probes_give_disjoint_segments(method):
    table = pd.concat([genome({"2": event(1)}, seed) for seed in (0, 1)])
    table = table.assign(end=table.position + 45_000).sample(frac=1, random_state=0)
    found = segments(table, method)
    assert found.query("chromosome == '2'").probes.tolist() == [40, 40, 40]
    assert (found.start <= found.end).all()
    assert not (found.start <= found.groupby("chromosome").end.shift()).any()


@pytest.mark.parametrize("shift", [0.0, 0.3, 0.6])
def test_the_baseline_is_neither_between_levels_nor_on_a_lost_half(method, shift):
    table = genome(dict.fromkeys("1234", -0.6))
    assert calls(table.assign(s=table.s + shift), method) == [(name, "loss") for name in "1234"]


@pytest.mark.parametrize("stated", [(), ("--sex", "male", "--reference-sex", "female")])
def test_commands_agree_on_sex_and_a_male_x_is_no_loss(tmp_path, cli, method, stated):
    genome({"X": -0.7, "3": event(-0.7)}).to_csv(tmp_path / "t.csv", index=False)
    out, vcf = tmp_path / "out", tmp_path / "t.vcf"
    arguments = ("--method", method, "--no-report", *stated, "-o", out)
    assert cli("segment", tmp_path / "t.csv", *arguments)[0] == 0
    assert read_segments(out / "qc.tsv").sex.tolist() == ["male"]
    assert cnseg.open_result(out).qc.sex.tolist() == ["male"]
    assert read_segments(out / "segments.tsv").query("call != 'neutral'").chromosome.tolist() == [
        "3"
    ]
    assert cli("export", out, "--to", "vcf", "-o", vcf)[0] == 0
    assert [line[0] for line in vcf.read_text().splitlines() if line[0] != "#"] == ["3"]


def test_one_event_is_one_row(method):
    waves = 0.04 * np.sin(np.arange(PROBES) / 6)
    for seed in range(5):
        found = segments(genome({"2": event(-0.8, 10, 110) + waves}, seed), method)
        assert found.query("call == 'loss'").probes.tolist() == [100]


def test_a_gc_rich_gene_is_not_deleted_unless_it_is(method):
    rng = np.random.default_rng(1)  # not the stream of the noise
    gc = rng.normal(0.45, 0.07, 9 * PROBES).clip(0.25, 0.75)
    gc[160:180] = rng.normal(0.68, 0.03, 20)
    dropout = -12 * np.maximum(gc - 0.45, 0) ** 2
    plain, deleted = genome(), genome({"2": event(-0.8, 40, 60)})
    biased = plain.assign(gc=gc, s=plain.s + dropout)
    assert ("2", "loss") in calls(biased, method, gc_correction=False)
    assert calls(biased, method) == []
    assert calls(deleted.assign(gc=gc, s=deleted.s + dropout), method) == [("2", "loss")]
    assert calls(deleted.assign(gc=gc), method) == [("2", "loss")]


def test_no_segment_bridges_a_centromere(method):
    table = genome()
    table.loc[table.position > 500_000, "position"] += 8_000_000
    found = segments(table, method)
    assert len(found) == 18
    assert (found.end - found.start < 1_000_000).all()


@pytest.mark.parametrize("call", ["baseline", "threshold", "level"])
def test_a_single_unaltered_sample_has_no_calls(method, call):
    found = segments(genome(chromosomes=("1",)), method, call=call)
    assert found.call.tolist() == ["neutral"]


def test_a_batch_names_what_it_lost_keeps_the_rest_and_fails(tmp_path, cli, method):
    batch, out = tmp_path / "batch", tmp_path / "out"
    batch.mkdir()
    genome().assign(blank=np.nan).to_csv(batch / "a.csv", index=False)
    (batch / "b.csv").write_text("chromosome,position,t\n1,100,0.1\n1,200,oops\n")
    genome().rename(columns={"s": "u"}).to_csv(batch / "c.csv", index=False)
    status, _, error = cli("segment", batch, "--method", method, "--no-report", "-o", out)
    assert status == 2
    assert "b.csv, line 3" in error
    assert "a.csv: sample 'blank' has no usable value" in error
    assert read_segments(out / "qc.tsv")["sample"].tolist() == ["s", "u"]
    failures = json.loads((out / "run.json").read_text())["failures"]
    assert sorted(f["file"] for f in failures) == [str(batch / "a.csv"), str(batch / "b.csv")]
