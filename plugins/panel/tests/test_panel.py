import json
from dataclasses import replace

import numpy as np
import pytest

import cnseg
from cnseg.plugin import find_probes
from cnseg_panel.against_panel import _take_out
from cnseg_panel.odd_normals import _joined
from cnseg_panel.patterns import Patterns
from count_support import Lab, called


@pytest.fixture
def lab():
    return Lab()


def height(fit, lab, span):
    chosen = np.zeros(lab.size, bool)
    chosen[span] = True
    chosen = chosen[find_probes(fit.profile.probes, lab.cohort(s=lab.counts())[0].probes)]
    return fit.profile.values[chosen].mean()


def test_shared_waves_go_and_changes_stay(lab):
    half = [(lab.span(name), h) for name, h in zip("1234", (-0.5, 0.4, -0.5, 0.4), strict=True)]
    changes = [*half, (lab.span("6", 100, 110), -1.0)]
    result = cnseg.segment(lab.cohort(t=lab.counts(*changes)), normals=lab.normals(), centre=None)
    (fit,) = result.fits
    assert [name for name, _ in called(result)] == list("12346")
    assert fit.segments.residuals(fit.profile)[:2400].std() < 0.105  # counting alone gives 0.09
    for span, planted in half:
        assert height(fit, lab, span) - height(fit, lab, lab.span("7")) == pytest.approx(
            planted, rel=0.05
        )


@pytest.mark.parametrize("male", [False, True])
@pytest.mark.parametrize("men", [0, 6, 12])
def test_any_mix_of_sexes(lab, male, men):
    normals = lab.cohort(**{f"n{i}": lab.counts(male=i < men) for i in range(12)})
    result = cnseg.segment(lab.cohort(t=lab.counts(male=male)), normals=normals)
    assert called(result, autosomes_only=False) == []
    if men == 6:
        assert result.qc.sex[0] == ("male" if male else "female")


@pytest.mark.parametrize("count", [1, 2, 3])
def test_few_normals(lab, count):
    lab.waves *= 0.2
    result = cnseg.segment(
        lab.cohort(t=lab.counts((lab.span("2", 50, 90), -1))), normals=lab.normals(count)
    )
    assert called(result) == [("2", "loss")]


@pytest.mark.parametrize("count", [0, 1])
@pytest.mark.parametrize("planted", [-1, 0.58])
def test_the_variant_of_one_of_few_normals_is_not_reversed(lab, count, planted):
    lab.waves *= 0.2
    lab.level *= 0.5
    carrier = {"carrier": lab.counts((lab.span("3", 100, 140), planted))}
    normals = lab.normals(count, **carrier)
    tumour = lab.cohort(t=lab.counts((lab.span("5", 100, 140), -planted)))
    assert [name for name, _ in called(cnseg.segment(tumour, normals=normals))] == ["5"]


def test_a_tumour_among_two_normals_leaves_no_trace(lab):
    lab.waves *= 0.2
    stray = lab.counts((lab.span("1"), -0.5), (lab.span("2", 100), 0.4), (lab.span("4"), -0.5))
    tumour = lab.cohort(t=lab.counts((lab.span("4", 0, 150), -0.5)))
    assert called(cnseg.segment(tumour, normals=lab.normals(1, stray=stray))) == [("4", "loss")]


def test_a_path_after_the_normals_is_not_taken_for_a_sample(cli):
    assert "'b' could be a normal or a sample" in cli("segment", "t", "--normals", "a", "b")[2]


@pytest.mark.parametrize("count", [3, 11])
@pytest.mark.parametrize("bins", [8, 60])
def test_a_normals_variant_neither_shows_nor_hides_a_change(lab, count, bins):
    span = lab.span("3", 100, 100 + bins)
    lab.waves *= 0.2 if count == 3 else 1  # so few normals cannot show four biases
    # Only the carrier has the tumours' bias, so their correction leans on that normal.
    bias = slice(None), lab.rng.normal(0, 0.15, lab.size)
    carrier = lab.counts(bias, (span, -1))
    tumours = lab.cohort(a=lab.counts(bias), b=lab.counts(bias, (span, -1)))
    a, b = cnseg.segment(tumours, normals=lab.normals(count, carrier=carrier)).fits
    assert not a.calls[a.profile.probes.chromosome_of(a.segments.bounds[:-1]) == 2].any()
    assert b.calls[b.profile.probes.chromosome_of(b.segments.bounds[:-1]) == 2].tolist() == [
        0,
        -1,
        0,
    ]


def test_outlying_normals_are_named(lab, caplog):
    tumour = lab.counts((lab.span("1"), 0.5), (lab.span("4"), -0.5))
    normals = lab.normals(noisy=lab.counts(noise=1.0), mislabelled=tumour)
    assert called(cnseg.segment(lab.cohort(t=lab.counts()), normals=normals)) == []
    assert "'noisy', as it is" in caplog.text
    assert "'mislabelled', as 2" in caplog.text
    assert caplog.text.count("does not learn") == 2


def test_empty_bins_are_deleted_only_where_normals_have_reads(lab):
    lab.level[lab.span("5", 40, 60)] = -12
    result = cnseg.segment(
        lab.cohort(t=lab.counts((lab.span("2", 40, 44), -30))), normals=lab.normals()
    )
    assert called(result) == [("2", "deletion")]


def test_a_sample_of_the_panel_keeps_its_own_noise(lab):
    normals = lab.normals()
    (fit,) = cnseg.segment([normals[0]], normals=normals).fits
    assert fit.profile.noise > 0.07


def test_a_matched_normal_removes_what_is_inherited(lab, tmp_path):
    inherited, acquired = (lab.span("2", 50, 90), -1), (lab.span("4", 50, 90), 0.58)
    tumours = lab.cohort(paired=lab.counts(inherited, acquired), alone=lab.counts(inherited))
    (sheet := tmp_path / "sheet.csv").write_text("sample,normal\npaired,Blood\nalone,\n")
    normals = lab.normals(blood=lab.counts(inherited))
    result = cnseg.segment(tumours, normals=normals, sample_sheet=sheet)
    assert called(result) == [("4", "gain"), ("2", "loss")]
    result.save(tmp_path / "out", report=False)
    assert cnseg.run(tmp_path / "out", tmp_path / "again").segments.equals(result.segments)
    with pytest.raises(cnseg.CnsegError, match="the normal 'Blood', which --normals lacks"):
        cnseg.segment(tumours, normals=lab.normals(), sample_sheet=sheet)


def test_a_saved_panel_gives_the_same_and_is_recorded(lab, cli, tmp_path):
    (tmp_path / "normals").mkdir()
    for name in ("t", *(f"normals/{i}" for i in range(5))):
        lab.bins.assign(count=lab.counts((lab.span("1"), 0.5 * (name == "t")))).to_csv(
            tmp_path / f"{name}.csv"
        )
    assert cli("panel", tmp_path / "normals", "-o", tmp_path / "lab.panel")[0] == 0
    for name in ("normals", "lab.panel"):
        options = "--normals", tmp_path / name, "--no-report", "-o", tmp_path / f"{name}-out"
        assert cli("segment", tmp_path / "t.csv", *options)[0] == 0
    direct, saved = (
        cnseg.open_result(tmp_path / f"{name}-out") for name in ("normals", "lab.panel")
    )
    assert direct.segments.equals(saved.segments)
    assert (
        str(tmp_path / "lab.panel")
        in json.loads((tmp_path / "lab.panel-out/run.json").read_text())["inputs"]
    )

    with np.load(tmp_path / "lab.panel") as arrays:
        np.savez(tmp_path / "newer.npz", **dict(arrays) | {"overall/version": 99})
    status, _, error = cli(
        "segment", tmp_path / "t.csv", "--normals", tmp_path / "newer.npz", "-o", tmp_path / "o"
    )
    assert (status, "newer cnseg" in error) == (2, True)


def test_other_bins_or_another_kind_of_value_are_refused(lab):
    other = Lab(width=100_000, step=100_000)
    with pytest.raises(cnseg.CnsegError, match=r"sample 't': only 0% of its bins.*1:1-100000"):
        cnseg.segment(other.cohort(t=other.counts()), normals=lab.normals(3))
    with pytest.raises(cnseg.CnsegError, match="holds ratios, but the normals hold read counts"):
        cnseg.segment(lab.cohort(t=lab.level), normals=lab.normals(3))
    with pytest.raises(cnseg.CnsegError, match="normals do not have the same bins"):
        cnseg.segment(
            lab.cohort(t=lab.counts()),
            normals=[lab.normals(1)[0], other.cohort(o=other.counts())[0]],
        )


def test_arrays_keep_their_zero_and_gain_from_either_normaliser():
    result = cnseg.benchmark("batch", "joint", normalise=["auto", "panel", "cohort"], replicates=2)
    errors = result.leaderboard().set_index("method")["errors"]
    assert (
        max(errors["joint --normalise panel"], errors["joint --normalise cohort"])
        < 0.7 * errors["joint"]
    )

    (replicate,) = cnseg.simulate("batch:tumours=1").replicates[:1]
    shifted = replace(replicate.samples[0], values=replicate.samples[0].values + 1)
    assert cnseg.segment([shifted], normals=replicate.normals).qc.baseline[0] == pytest.approx(
        1, abs=0.05
    )


def test_the_cohort_leaves_a_change_that_most_samples_have(lab):
    spans = lab.span("2", 100, 200), lab.span("5", 100, 106)
    columns = {
        f"t{i}": lab.rng.normal(0, 0.1, 3) @ lab.waves + lab.rng.normal(0, 0.08, lab.size)
        for i in range(20)
    }
    for values in list(columns.values())[:17]:
        values[spans[0]] -= 0.5
        values[spans[1]] += 0.9
    fits = cnseg.segment(lab.cohort(**columns), normalise="cohort").fits
    for span, planted in zip(spans, (-0.5, 0.9), strict=True):
        assert np.mean([fit.profile.values[span] for fit in fits[:17]]) == pytest.approx(
            planted, rel=0.05
        )
        assert abs(np.mean([fit.profile.values[span] for fit in fits[17:]])) < 0.1
    # A sample's own noise cannot be removed, unless it is learned from itself.
    assert 0.075 < np.median([fit.profile.noise for fit in fits]) < 0.1


def test_the_fit_within_pieces_is_least_squares_with_a_level_for_each():
    rng = np.random.default_rng(0)
    values, bounds, weights = (
        rng.normal(size=(3, 900)),
        np.array([0, 200, 900]),
        rng.uniform(1, 2, 900),
    )
    y = [1, -2, 0.5] @ values + np.repeat([3, -1], [200, 700]) + rng.normal(0, 0.01, 900)
    design = np.vstack([values, np.arange(900) < 200, np.arange(900) >= 200]).T
    plain = (
        np.linalg.lstsq(design * np.sqrt(weights)[:, None], y * np.sqrt(weights))[0][:3] @ values
    )
    patterns = Patterns(values, np.zeros((3, 0)), np.zeros(3, int), np.zeros((0, 64)))
    corrected = patterns.removed_from(y, weights, [np.ones(900, bool)], bounds, np.eye(3))
    assert corrected == pytest.approx(y - plain, abs=2e-3)


def test_melanomas(shared):
    folder = shared / "data/melanoma"
    tumours = cnseg.read(sorted(folder.glob("tumours/TR_95*")))
    result = cnseg.segment(tumours, normals=folder / "normals")
    assert len(result.segments) < 130
    assert result.qc.sex[0] == "female"
    assert {("chr1", "gain"), ("chr10", "loss")} <= set(called(result, autosomes_only=False))


@pytest.mark.parametrize("men", [6, 12])
def test_the_normals_give_the_reference_sex_and_a_lost_y_is_called(lab, men):
    normals = lab.cohort(**{f"n{i}": lab.counts(male=i < men) for i in range(12)})
    tumour = lab.cohort(t=lab.counts((lab.span("Y"), -3), male=True))
    result = cnseg.segment(tumour, normals=normals, sex="male", reference_sex="male")
    assert {name for name, _ in called(result, autosomes_only=False)} == {"Y"}


@pytest.mark.parametrize("men", [6, 12])
@pytest.mark.parametrize(
    ("male", "name", "height"), [(True, "X", 0.85), (True, "Y", -1.0), (False, "X", -0.85)]
)
def test_reads_on_y_tell_the_sex_from_a_change_of_a_whole_x_or_y(lab, men, male, name, height):
    normals = lab.cohort(**{f"n{i}": lab.counts(male=i < men) for i in range(12)})
    result = cnseg.segment(
        lab.cohort(t=lab.counts((lab.span(name), height), male=male)), normals=normals
    )
    assert called(result, autosomes_only=False) == [(name, "gain" if height > 0 else "loss")]


def test_the_y_that_the_cohort_leaves_noisy_gets_no_calls(lab):
    lab.waves *= 0.2
    men = lab.cohort(**{f"m{i}": lab.counts(male=True) for i in range(8)})
    assert "Y" not in dict(called(cnseg.segment(men, normalise="cohort"), autosomes_only=False))


def test_a_chromosome_that_the_normals_lack_is_named(lab, caplog):
    bins = lab.bins.assign(**{f"n{i}": lab.counts() for i in range(4)})
    cnseg.segment(lab.cohort(t=lab.counts()), normals=cnseg.read(bins[bins.chromosome != "2"]))
    assert "'t' has no result on chromosome '2'" in caplog.text


@pytest.mark.parametrize("height", [0, -1])
def test_two_normals_that_disagree_get_a_notice(lab, caplog, height):
    lab.waves *= 0.2
    other = lab.counts((lab.span("1"), height), (lab.span("2"), height))
    cnseg.segment(lab.cohort(t=lab.counts()), normals=lab.normals(1, other=other))
    assert ("is one a tumour" in caplog.text) == bool(height)


@pytest.mark.parametrize(("seen", "left"), [(-1, 0), (-0.4, 0), (0, 0), (-2, -1), (0.5, 0.5)])
def test_taking_out_an_inherited_loss_never_makes_a_gain(seen, left):
    inside = np.repeat([0.0, 1.0, 0.0], 60)
    _take_out(values := seen * inside, -inside)
    assert values == pytest.approx(left * inside)


def test_a_trisomy_that_waves_cut_into_pieces_is_one_variant():
    pieces = np.repeat([0, 0.55, 0.27, 0.45, 0.6, 0, -0.1, -1], 3)
    assert _joined(pieces)[::3] == pytest.approx([0, *[0.4675] * 4, 0, -0.1, -1])


def test_a_lost_arm_of_a_mans_x_is_no_gain_of_the_other(lab):
    tumour = lab.cohort(t=lab.counts((lab.span("X", 120), -0.4), male=True))
    assert called(cnseg.segment(tumour, normals=lab.normals()), False) == [("X", "loss")]


def test_a_sample_with_few_of_the_panels_bins_gets_a_notice(lab, caplog):
    cnseg.segment(cnseg.read(lab.bins.assign(t=lab.counts())[:900]), normals=lab.normals(4))
    assert "only 30% of the normals' bins" in caplog.text


def test_an_input_that_is_a_normal_too_is_named(lab, cli, tmp_path):
    (folder := tmp_path / "all").mkdir()
    for name in "nt":
        lab.bins.assign(**{name: lab.counts()}).to_csv(folder / f"{name}.csv", index=False)
    said = cli("segment", folder, "--normals", folder / "n.csv", "-o", tmp_path / "out")[2]
    assert "are not segmented: 'n.csv'" in said


def test_a_womans_gained_xp_is_found_against_men(shared):
    folder = shared / "data/melanoma"
    men = [n for n in cnseg.read(folder / "normals") if n.values[-150:].mean() > -3]
    tumour = cnseg.read(sorted(folder.glob("tumours/TR_55_T.*")))
    rows = cnseg.segment(tumour, normals=men).segments.query("chromosome == 'chrX'")
    assert len(men) == 16
    assert rows.query("call == 'gain'").probes.sum() == pytest.approx(550, abs=50)
