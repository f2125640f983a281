import json

import numpy as np
import pytest

import cnseg
from cnseg.engine.registry import installed
from cnseg.plugin import Segmenter
from cnseg_peers.dnacopy import Dnacopy
from cnseg_peers.pelt import Pelt
from support import breakpoint_f1, fit_of, read_segments, steps

needs_dnacopy = pytest.mark.skipif(not Dnacopy.available(), reason="needs R with DNAcopy")
needs_ruptures = pytest.mark.skipif(not Pelt.available(), reason="needs ruptures")


def test_they_run_only_when_named():
    assert {"dnacopy", "pelt"} <= set(installed().names(Segmenter)) - set(
        installed().usual(Segmenter)
    )


def test_without_r_the_reason_is_listed(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "Not available: the program Rscript was not found. Install R with" in cli("methods")[1]
    status, _, error = cli("benchmark", "--method", "dnacopy", "-o", tmp_path / "out")
    assert (status, "apt install r-bioc-dnacopy" in error) == (2, True)


@needs_dnacopy
@pytest.mark.parametrize("options", ["", ":smooth=true,undo=sd,undo_sd=2", ":alpha=0.001"])
def test_dnacopy_and_cbs_agree(options):
    cohort = cnseg.simulate("wavy:chromosomes=10", replicates=6).cohort
    theirs, ours = (cnseg.segment(cohort, m + options, merge="none") for m in ("dnacopy", "cbs"))
    assert breakpoint_f1(ours.segments, theirs.segments) > 0.93


@needs_dnacopy
def test_dnacopy_gives_its_own_segments(shared):
    result = cnseg.segment(
        cnseg.read(shared / "data/coriell.tsv.gz"), "dnacopy", merge="none", gap=0
    )
    assert (
        breakpoint_f1(result.segments, read_segments(shared / "reference/coriell.cbs.tsv.gz"))
        > 0.95
    )


@needs_dnacopy
def test_the_record_has_the_programs_versions(tmp_path):
    cnseg.benchmark("tumour:chromosomes=2", "dnacopy", replicates=1, output=tmp_path, report=False)
    assert {"R", "DNAcopy"} < set(json.loads((tmp_path / "run.json").read_text())["libraries"])


@needs_ruptures
@pytest.mark.parametrize("seed", range(3))
def test_pelt_gives_what_ruptures_plain_search_does(seed):
    import ruptures

    fit = fit_of("pelt", values := steps([0, 0.3, -0.2, 0], [40, 12, 30, 50], seed=seed))
    search = ruptures.Pelt("l2", min_size=2, jump=1).fit(values / fit.profile.noise)
    assert fit.breakpoints.tolist() == search.predict(2 * np.log(len(values)))[:-1]
