import numpy as np
import pytest

import cnseg
from count_support import Lab, called


def test_bias_is_corrected_and_what_cannot_be_mapped_is_masked():
    lab = Lab()
    gc = 0.42 + 0.04 * lab.waves[1]
    mappability = lab.rng.uniform(0.85, 1, lab.size)
    mappability[lab.span("1", 100, 130)] = 0.02
    lab.level, lab.waves = 6 * (gc - 0.42) + np.log2(mappability), 0 * lab.waves
    reads = lab.counts((lab.span("2", 50, 150), 0.58), (lab.span("3", 50, 55), -30))
    result = cnseg.segment(lab.cohort(t=reads, gc=gc, mappability=mappability))
    assert called(result) == [("2", "gain"), ("3", "deletion")]
    assert result.qc.dlrs[0] < 0.09  # counting alone gives 0.083
    profile = result.fits[0].profile
    assert np.corrcoef(profile.weights[:600], profile.tracks["gc"][:600])[0, 1] > 0.3


def test_with_nothing_known_an_empty_bin_is_masked(caplog):
    lab = Lab()
    lab.level, lab.waves = 0 * lab.level, 0 * lab.waves
    gap = [(lab.span("1", 100, 130), -30), (lab.span("1", 130, 131), -3), (lab.span("2", 299), -3)]
    assert called(cnseg.segment(lab.cohort(t=lab.counts(*gap)))) == []


def test_counts_are_never_segmented_as_ratios():
    captured = Lab(width=200)
    cohort = captured.cohort(t=captured.counts())
    with pytest.raises(cnseg.CnsegError, match=r"captured targets.*--normals"):
        cnseg.segment(cohort)
    with pytest.raises(cnseg.CnsegError, match="no normaliser has made ratios"):
        cnseg.segment(cohort, normalise="none")
    assert len(cnseg.segment(cohort, normalise="counts:targeted=true").segments)


def test_a_glioma(shared):
    rows = cnseg.segment(cnseg.read(shared / "data/real/lgg150-counts.tsv.gz")).segments
    egfr = rows.query("chromosome == '7' and start < 55.1e6 < end")
    (deletion,) = rows.query("call == 'deletion'").itertuples()
    assert egfr.call.tolist() == ["amplification"]
    assert (deletion.chromosome, deletion.start < 21.97e6 < deletion.end) == ("9", True)


def test_plasma(shared):
    real = shared / "data/real"
    tracks = {"gc": real / "gc_hg19_1000kb.wig.gz", "mappability": real / "map_hg19_1000kb.wig.gz"}
    rows = cnseg.segment(cnseg.read(real / "MBC_315.ctDNA.reads.wig.gz", **tracks)).segments
    assert "deletion" not in set(rows.call)
    assert set(rows.query("chromosome == '1' and start < 120e6").call) == {"loss"}
