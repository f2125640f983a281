"""The tables and figures that go into a paper."""

import re
from typing import ClassVar, get_args

import numpy as np
import pytest

import cnseg
from cnseg.harness.figures.series import MOST_SERIES
from cnseg.harness.figures.views import VIEWS
from cnseg.pictures.plot_options import ViewOfScores
from harness_support import CLEAN, QUIET, Blind, Jumps, score

pytestmark = pytest.mark.xdist_group("paper")
AWKWARD = r"a_b & 5% \x{$}|<i>"


class Named(Blind):
    name: ClassVar[str] = "named"
    text: str


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    suites = ["resolution:chromosomes=2,lengths=5,20", "germline:probes=1000,snr=3"]
    methods = [Jumps(height=0.5), Jumps(height=0.7), Named(text=AWKWARD)]
    options = {"merge": ["none", "cluster"], "filter": True, "tune": True, "report": False}
    output = tmp_path_factory.mktemp("paper")
    cnseg.benchmark(
        [*suites, "association:probes=60"], methods, replicates=2, output=output, **options
    )
    return output


@pytest.mark.parametrize("view", get_args(ViewOfScores))
def test_every_view_is_written(cli, folder, tmp_path, view):
    assert view in VIEWS
    chosen = ["--method", f"named:text={AWKWARD}", "--suite", "resolution"] * (view == "losses")
    status, _, error = cli("plot", folder, "--view", view, *chosen, "-o", tmp_path / "a.pdf")
    assert status == 0, error
    assert (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["plot", "--view=heatmap"], "Its views are leaderboard"),
        (["plot", "--method=jumps (tund)"], "Did you mean 'jumps (tuned)'"),
        (["plot", "--view=power", "--suite=resolution"], "needs the suite germline"),
        (["export", "--to=vcf"], "latex or markdown"),
        (["export", "--to=latex:metric=erors"], "Did you mean 'errors'"),
    ],
)
def test_what_does_not_apply_is_refused(cli, folder, tmp_path, arguments, complaint):
    status, _, error = cli(*arguments, folder, "-o", tmp_path / "a.svg")
    assert (status, complaint in error, list(tmp_path.iterdir())) == (2, True, []), error


def test_the_tables_hold_the_scores_and_keep_text_as_text(folder, tmp_path):
    (markdown,), (latex,) = (
        cnseg.export(folder, to, tmp_path / to) for to in ("markdown", "latex")
    )
    line = next(s for s in markdown.read_text("utf-8").splitlines() if "| jumps (tuned) |" in s)
    own = score(cnseg.open_result(folder), "jumps (tuned)", "errors")
    shown = list(map(float, re.findall(r"[\d.]+", line.split("|")[2])))
    assert shown == pytest.approx(list(own[["value", "low", "high"]]), abs=0.051)
    assert r"a\_b \& 5% \\x{\$}\|\<i\>" in markdown.read_text("utf-8")
    text = latex.read_text("utf-8")
    assert r"a\_b \& 5\% \textbackslash{}x\{\$\}\textbar{}\textless{}i\textgreater{}" in text
    assert "-{}-merge cluster" in text


def test_a_figure_has_no_colour_twice_and_names_what_it_leaves_out():
    methods = [Jumps(height=0.1 * i) for i in range(1, MOST_SERIES + 3)]
    figure = cnseg.benchmark(CLEAN, methods, replicates=1, **QUIET).plot(view="time")
    assert len({line.get_color() for line in figure.axes[0].lines}) == MOST_SERIES
    assert figure.get_suptitle().count("jumps:height") == 2


def test_the_losses_are_the_largest():
    result = cnseg.benchmark(CLEAN, [Blind(), Jumps()], replicates=9, **QUIET)
    errors = result.replicates.query("method == 'blind'")["errors"].to_numpy()
    figure = result.plot(view="losses", method="blind")
    shown = [int(axes.get_xlabel().split()[-1]) for axes in figure.axes[::2]]
    assert shown == np.argsort(-errors, kind="stable")[:3].tolist()
