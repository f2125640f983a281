import numpy as np
import pandas as pd
import pytest

import cnseg

NEAR_DIPLOID = [2, 1, 2, 3, 2, 2, 1, 2, 3, 2, 1, 2, 2, 4, 2, 2, 1, 2, 2, 3]
DOUBLED = [4, 2, 4, 3, 4, 4, 2, 6, 3, 4, 2, 4, 5, 4, 3, 4, 2, 4, 6, 3]


def tumour(copies, purity):
    each = np.repeat(copies, 300)
    ratios = np.log2(purity * each + 2 * (1 - purity))
    ratios += np.random.default_rng(0).normal(-ratios.mean(), 0.12, len(each))
    names, places = np.repeat(np.arange(len(copies)) + 1, 300), 1 + 10_000 * np.arange(len(each))
    return cnseg.read(pd.DataFrame({"chromosome": names, "position": places, "t": ratios}))


@pytest.mark.parametrize("purity", [0.4, 0.7, 0.95])
@pytest.mark.parametrize("copies", [NEAR_DIPLOID, DOUBLED])
def test_purity_ploidy_and_copies_are_found(copies, purity):
    result = cnseg.segment(tumour(copies, purity), estimate="purity")
    assert result.qc.purity[0] == pytest.approx(purity, abs=0.03)
    assert result.qc.ploidy[0] == pytest.approx(np.mean(copies), abs=0.1)
    assert result.segments.copy_number.tolist() == copies


def test_a_flat_genome_gets_no_purity():
    (fit,) = cnseg.segment(tumour([2] * 20, 0.7), estimate="purity").fits
    assert not {"purity", "ploidy", "fit_probability"} & fit.facts.keys()


def test_what_is_stated_stands_and_the_rest_follows_it():
    cohort = tumour(NEAR_DIPLOID, 2 / 3)  # which is also 3 + 1 copies at a purity of 1
    qc = cnseg.segment(cohort, estimate="purity", purity=1).qc
    assert (qc.purity[0], qc.ploidy[0]) == (1, pytest.approx(3.05, abs=0.1))
    qc = cnseg.segment(cohort, estimate="purity", ploidy=2).qc
    assert (qc.purity[0], qc.ploidy[0]) == (pytest.approx(2 / 3, abs=0.03), 2)


def test_plasma_is_near_ichorcna(shared):
    real = shared / "data/real"
    tracks = {"gc": real / "gc_hg19_1000kb.wig.gz", "mappability": real / "map_hg19_1000kb.wig.gz"}
    cohort = cnseg.read(real / "MBC_315.ctDNA.reads.wig.gz", **tracks)
    assert cnseg.segment(cohort, estimate="purity").qc.purity[0] == pytest.approx(0.27, abs=0.04)


def test_real_normals_get_no_purity(shared):
    normals = list(cnseg.read(shared / "data/melanoma/normals"))
    for one in normals[::4]:
        others = [normal for normal in normals if normal is not one]
        assert "purity" not in cnseg.segment([one], normals=others, estimate="purity").fits[0].facts
