"""Against results of DNAcopy 1.72.3 and cghFLasso 0.2-1 that `make.py` has stored here."""

from pathlib import Path

import numpy as np
import pytest

import cnseg
from support import breakpoint_f1, read_segments

HERE = Path(__file__).parent


def segmented(method):
    return cnseg.segment(cnseg.read(HERE / "profiles.tsv"), method, merge="none")


@pytest.mark.parametrize(
    ("method", "name"),
    [("cbs", "dnacopy"), ("cbs:smooth=true,undo=sd,undo_sd=2", "dnacopy-undone")],
)
def test_cbs_finds_dnacopys_breakpoints(method, name):
    assert breakpoint_f1(segmented(method).segments, read_segments(HERE / f"{name}.tsv")) >= 0.97


def test_flasso_gives_cghflassos_fitted_values():
    theirs = read_segments(HERE / "cghflasso.tsv")
    ours = np.concatenate([fit.fitted for fit in segmented("flasso:tuning=smoothing").fits])
    assert np.corrcoef(ours, theirs.log2.repeat(theirs.probes))[0, 1] > 0.9999
