"""`cnseg plot`, `cnseg.plot` and a result in a notebook."""

import io
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from matplotlib.image import imread

import cnseg
from cnseg.model.segments import Call
from cnseg.pictures.palette import CALL_COLOURS, INK
from cnseg.pictures.style import figure_bytes
from picture_support import AWKWARD_NAMES, known_fit, result_of

SIGNATURES = {"png": b"\x89PNG", "svg": b"<?xml", "pdf": b"%PDF"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("result")
    fits = [known_fit(name, events=[(20 * i, 30, 0.5)]) for i, name in enumerate(AWKWARD_NAMES)]
    result_of(*fits).save(folder, report=False)
    return folder


@pytest.mark.parametrize(
    ("view", "format"),
    [("cohort", "pdf"), ("heatmap", "svg"), ("frequency", "png"), ("profile", "svg")],
)
def test_views_and_formats(cli, folder, tmp_path, view, format):
    path = tmp_path / f"figure.{format.upper()}"
    status, _, error = cli("plot", folder, "--view", view, "--dpi", 60, "-o", path)
    assert (status, error) == (0, "")
    assert path.read_bytes().startswith(SIGNATURES[format])
    assert b"/Type3" not in path.read_bytes()
    if format == "svg":
        ElementTree.parse(path)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--sample", "=1+2"], "Did you mean '=1+1'"),
        (["--region", "chr7"], "no probe lies on chromosome 'chr7'"),
        (["--view", "levels", "--region", "1"], "takes no region"),
        (["--view", "pie"], "--view cannot be 'pie'"),
        (["--width", 50, "--height", 100, "--dpi", 1200], "pixels"),
        (["-o", "figure.bmp"], "must end in .png, .svg or .pdf"),
    ],
)
def test_bad_requests_write_nothing(cli, folder, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    status, _, error = cli("plot", folder, "-o", "figure.png", *arguments)
    assert status == 2
    assert cause in error
    assert not list(tmp_path.iterdir())


def test_too_many_panels_or_rows_are_refused():
    result = result_of(*(known_fit(str(i)) for i in range(60)))
    with pytest.raises(cnseg.CnsegError, match="--sample"):
        result.plot(view="profile")
    with pytest.raises(cnseg.CnsegError, match="a pixel each"):
        result.plot(view="heatmap", height=2, dpi=50)


def test_names_are_drawn_letter_for_letter(folder):
    figure = cnseg.plot(folder, view="heatmap")
    svg = figure_bytes(figure, "svg").decode()
    assert [text.get_text() for text in figure.axes[0].get_yticklabels()] == AWKWARD_NAMES
    assert "Oblique" not in svg  # mathematics would be in italics


def test_the_same_figure_gives_the_same_file(folder, tmp_path):
    paths = [tmp_path / name for name in ("a.svg", "b.svg")]
    for path in paths:
        cnseg.plot(folder, path, sample="=1+1")
    assert paths[0].read_bytes() == paths[1].read_bytes()


def test_a_region_shows_its_own_probes_at_their_positions():
    fit = known_fit()
    (axes,) = result_of(fit).plot(region="chr2:10k-30k").axes
    dots = np.concatenate([line.get_xydata() for line in axes.lines])
    assert dots[:, 1].tolist() == fit.profile.values[209:230].tolist()
    labels = [text.get_text() for text in axes.get_xticklabels()]
    assert axes.get_xticks()[labels.index("20,000")] == int(dots[10, 0])


def test_levels_sorts_probes_with_their_segments():
    fit = known_fit(events=[(10, 20, 0.8), (250, 30, -0.8)], noise=0.01)
    (axes,) = result_of(fit).plot(view="levels").axes
    dots = axes.lines[0].get_xydata()
    in_order = dots[dots[:, 0].argsort(), 1].round(1)
    assert in_order.tolist() == [-0.8] * 30 + [0] * 250 + [0.8] * 20
    assert (np.diff(axes.patches[0].get_data().values) >= 0).all()


@pytest.mark.parametrize("view", ["profile", "heatmap", "frequency"])
def test_one_probe_in_300000_is_seen_even_at_low_resolution(view):
    fit = known_fit(sizes=(300_000,), events=[(100_000, 50_000, 0.5), (120_007, 1, 3.0)])
    figure = result_of(fit).plot(view=view, dpi=72)
    image = imread(io.BytesIO(figure_bytes(figure, "png", dpi=72)))[::-1, :, :3]
    axes = figure.axes[0]
    x0, y0, x1, y1 = (axes.get_position().extents * np.tile(image.shape[1::-1], 2)).astype(int)
    x = x0 + round((x1 - x0) * 120_007 / 300_000)

    def has(colour, pixels):
        return (np.abs(pixels - to_rgb(colour)).max(axis=2) < 0.15).any()

    assert has(CALL_COLOURS[Call.AMPLIFICATION], image[y0:y1, x - 2 : x + 3])
    assert not has(CALL_COLOURS[Call.AMPLIFICATION], image[y0:y1, x + 9 : x + 14])
    if view == "profile":
        assert has(INK, image[(y0 + y1) // 2 + 20 : y1, x - 2 : x + 3])


@pytest.mark.parametrize("view", ["profile", "levels", "cohort"])
def test_a_single_probe_can_be_drawn(view):
    assert result_of(known_fit(sizes=(1,))).plot(view=view)._repr_png_()[:4] == SIGNATURES["png"]


def test_a_notebook_shows_a_summary_with_names_as_text(folder):
    html = cnseg.open_result(folder)._repr_html_()
    assert "&lt;b&gt;x&lt;/b&gt;" in html
    assert "script>" not in html
    assert "data:image/png" in html
    assert ">known</b>" in html
