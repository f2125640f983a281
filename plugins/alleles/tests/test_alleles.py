import numpy as np
import pandas as pd
import pytest
from scipy import stats

import cnseg
from allele_support import DIPLOID, DOUBLED, EACH, segmented, tumour_table
from cnseg_alleles import lattice, prior
from cnseg_alleles.kernels import changes, summed
from cnseg_alleles.sites import STATES
from cnseg_alleles.steps import IMBALANCES, STEPS


def states(result):
    return list(result.segments[["major", "minor"]].itertuples(index=False, name=None))


@pytest.mark.parametrize("genotyped", [True, False])
@pytest.mark.parametrize(("purity", "compression"), [(0.35, 1), (0.7, 0.55), (1.0, 0.55)])
@pytest.mark.parametrize("copies", [DIPLOID, DOUBLED])
def test_the_fit_and_the_copies_are_found(copies, purity, compression, genotyped):
    result = segmented(tumour_table(copies, purity, compression, genotyped))
    qc = result.qc.iloc[0]
    assert qc.purity == pytest.approx(purity, abs=0.04)
    assert qc.ploidy == pytest.approx(np.sum(copies) / len(copies), abs=0.15)
    assert qc.compression == pytest.approx(compression, rel=0.12)
    assert states(result) == copies
    assert result.segments.loh.tolist() == [minor == 0 for _, minor in copies]
    assert result.candidate_fits.probability.is_monotonic_decreasing
    assert result.candidate_fits.purity[0] == qc.purity


def test_a_copy_neutral_loss_makes_breakpoints_only_with_alleles():
    copies = np.repeat(DIPLOID, EACH, axis=0)
    copies[100:300] = 2, 0
    table = tumour_table(copies, 0.5)
    found = segmented(table).segments.query("chromosome == '1'")
    assert found.loh.tolist() == [False, True, False]
    assert found.call.tolist() == ["neutral"] * 3
    assert found.probes.tolist() == pytest.approx([100, 200, EACH - 300], abs=8)
    assert segmented(table, filter=True).segments.loh.sum() == segmented(table).segments.loh.sum()
    plain = segmented(table.drop(columns=["baf", "genotype"]))
    assert segmented(table, alleles=False).segments.equals(plain.segments)
    assert segmented(table, method="cbs").segments.query("chromosome == '1'").probes.size == 1


@pytest.mark.parametrize("lower", [(1, 1), (1, 0)])
def test_alleles_tell_a_half_gained_genome_from_a_half_lost_one(lower):
    higher = (2, 1) if lower == (1, 1) else (1, 1)
    result = segmented(tumour_table([lower, higher] * 8, 0.6))
    assert set(result.segments.call) == {"neutral", "gain" if lower == (1, 1) else "loss"}


def test_a_subclone_gets_its_share_and_its_call():
    result = segmented(tumour_table([*DIPLOID, (1, 0.3), (1.3, 1)], 0.8))
    last = result.segments.tail(2)
    assert states(result)[-2:] == [(1, 0), (2, 1)]
    assert last.cell_fraction.tolist() == pytest.approx([0.7, 0.3], abs=0.11)
    assert last.call.tolist() == ["loss", "gain"]
    assert result.qc.purity[0] == pytest.approx(0.8, abs=0.03)


@pytest.mark.parametrize("genotyped", [True, False])
@pytest.mark.parametrize("depth", [15, 60, 400])
def test_noise_is_no_imbalance_and_a_flat_genome_has_no_purity(depth, genotyped):
    result = segmented(tumour_table([(1, 1)] * 12, 1, genotyped=genotyped, depth=depth))
    assert result.segments.baf.tolist() == [0.5] * 12
    assert "purity" not in result.qc
    assert result.candidate_fits.empty


@pytest.mark.parametrize("genotyped", [True, False])
@pytest.mark.parametrize("is_tumour", [False, True])
def test_a_run_of_homozygosity_is_reported_as_that(genotyped, is_tumour):
    copies = DIPLOID if is_tumour else [(1, 1)] * 6
    result = segmented(tumour_table(copies, 0.5, genotyped=genotyped, run=slice(100, 350)))
    (run,) = result.segments.query("roh == True").itertuples()
    assert (run.chromosome, run.call, run.probes) == ("1", "neutral", pytest.approx(250, abs=15))
    assert result.fits[0].facts.get("purity") == (
        pytest.approx(0.5, abs=0.03) if is_tumour else None
    )
    assert (run.loh is pd.NA) if is_tumour else run.loh


def test_what_is_stated_stands_and_the_other_is_fitted():
    table = tumour_table(DIPLOID, 0.75)  # which is also the doubled genome at a purity of 0.6
    result = segmented(table, purity=0.6)
    assert states(result) == [(2 * major, 2 * minor) for major, minor in DIPLOID]
    assert segmented(table, ploidy=4).qc.purity[0] == pytest.approx(0.6, abs=0.03)
    both = segmented(table, purity=0.74, ploidy=2)
    assert (both.qc.purity[0], both.qc.ploidy[0], states(both)) == (0.74, 2, DIPLOID)


def test_without_a_usable_site_the_ratios_serve_and_a_notice_says_so(caplog):
    table = tumour_table(DIPLOID, 0.7, genotyped=False)
    plain = segmented(table.drop(columns="baf")).segments
    for useless in (np.nan, 0.0):
        caplog.clear()
        assert segmented(table.assign(baf=useless)).segments.equals(plain)
        assert "sample 't': too few of its allele frequencies" in caplog.text


def test_a_lost_x_is_no_man():
    table = tumour_table([*DIPLOID, (1, 0)], 0.85)
    result = segmented(table.replace({"chromosome": {len(DIPLOID) + 1: "X"}}))
    assert (result.qc.sex[0], result.segments.call.iloc[-1]) == ("female", "loss")


def test_a_normal_with_no_heterozygous_x_is_a_mans():
    table = tumour_table([*DIPLOID, (1, 1)], 0.6, run=slice(-EACH, None))
    table = table.replace({"chromosome": {len(DIPLOID) + 1: "X"}})
    result = segmented(table.rename(columns={"genotype": "normal_baf"}))
    assert (result.qc.sex[0], result.segments.copy_number.iloc[-1]) == ("male", 1)


@pytest.mark.parametrize("purity", [0.6, 0.9, 1.0])
def test_one_copy_neutral_loss_is_enough_for_the_purity(purity):
    result = segmented(tumour_table([(2, 0), *[(1, 1)] * 21], purity))
    assert (result.qc.purity[0], result.qc.compression[0]) == (pytest.approx(purity, abs=0.03), 1)
    assert result.segments.loh.tolist() == [True] + [False] * 21


@pytest.mark.parametrize(("state", "is_lost"), [((2, 0), True), ((1, 0), True), ((3, 1), False)])
def test_a_small_change_in_some_cells_has_its_loh_without_a_fit(state, is_lost):
    copies = np.ones((22 * EACH, 2))
    copies[:150] = state
    result = segmented(tumour_table(copies, 0.6))
    assert "purity" not in result.qc
    assert result.segments.loh.tolist() == [is_lost] + [False] * 22


def test_an_inherited_deletion_in_a_few_regions_gives_no_purity():
    copies = np.ones((3 * EACH, 2))
    copies[100:170] = 1, 0
    table = tumour_table(copies, 1.0)
    assert "purity" not in segmented(table.assign(position=table.position // 5)).qc


@pytest.mark.parametrize("depth", [300, 3000])
def test_a_bias_towards_the_reference_is_no_imbalance(depth):
    table = tumour_table([(1, 1)] * 11, 1.0)
    chances = table.genotype.replace(0.5, 0.45)
    result = segmented(table.assign(baf=np.random.default_rng(0).binomial(depth, chances) / depth))
    assert ("purity" in result.qc, set(result.segments.baf)) == (False, {0.5})


def test_the_plasma_samples_1p_is_lost_under_its_fit_too(shared):
    real = shared / "data/real"
    tracks = {"gc": real / "gc_hg19_1000kb.wig.gz", "mappability": real / "map_hg19_1000kb.wig.gz"}
    sample = cnseg.read(real / "MBC_315.ctDNA.reads.wig.gz", **tracks)
    rows = cnseg.segment(sample, estimate="purity").segments
    assert set(rows.query("chromosome == '1' and start < 120e6").call) == {"loss"}


def test_changes_are_the_best_partition():
    rng, penalty = np.random.default_rng(0), 900
    table = rng.integers(-500, 0, (9, STATES)).astype(np.int32)
    table[0] = 0
    codes = rng.choice(9, 12).repeat(6).astype(np.int16) * (rng.random(72) < 0.7)
    best = [0]
    for stop in range(1, len(codes) + 1):
        ways = (best[i] + table[codes[i:stop]].sum(axis=0).max() for i in range(stop))
        best.append(max(ways) - penalty)
    bounds = changes(codes, table, np.array([0, len(codes)]), penalty)
    assert len(bounds) > 3
    assert (summed(codes, table, bounds).max(axis=1) - penalty).sum() == best[-1]


def test_the_lattice_is_a_sum_over_states():
    height, error, purity, compression = 0.21, 0.03, 0.6, 0.7
    alleles = np.exp(-0.5 * ((IMBALANCES - 0.12) / 0.03) ** 2)
    measured = lattice.Measured(*map(np.array, ([height], [error], [1.0], [alleles])))
    point = lattice.Points(*np.array([[purity], [2.0], [compression], [0.0]]))
    stroma = 2 * (1 - purity) / purity
    dna = (2 + stroma) * 2 ** (height / compression)
    copies, slope = dna - stroma, dna * np.log(2) / compression
    clonal = sum(
        share
        * stats.t.pdf(copies, 7, a + b, slope * error)
        * np.interp((a - b) / (2 * (a + b + stroma)), IMBALANCES, alleles)
        for a, b, share in zip(prior.MAJOR, prior.MINOR, prior.POOLED[:, 0], strict=True)
        if abs(a + b - copies) < 1
    )
    near = np.interp(copies, np.arange(9), np.bincount(prior.TOTAL, prior.POOLED[:, 0]))
    between = near * alleles[: round((STEPS - 1) * copies / dna) + 1].mean()
    between /= np.hypot(1, slope * error / stats.t.pdf(0, 7))
    expected = slope * ((1 - lattice.SUBCLONAL) * clonal + lattice.SUBCLONAL * between)
    found = lattice.log_likelihoods(measured, point, prior.POOLED)
    assert found[0, 0] == pytest.approx(np.log(expected), abs=1e-3)


def test_the_stomach_tumour_is_near_facets(shared):
    result = cnseg.segment(cnseg.read(shared / "data/alleles/stomach.csv.gz"))
    assert result.qc.purity[0] == pytest.approx(0.9, abs=0.04)
    assert result.qc.ploidy[0] == pytest.approx(2.08, abs=0.1)
    neutral = result.segments.query("loh == True and call == 'neutral' and probes > 500")
    assert set(neutral.chromosome) == {"3", "6"}


def test_the_affymetrix_tumours_lower_level_is_disomic(shared):
    result = cnseg.segment(cnseg.read(next((shared / "data/real").glob("Affy*"))))
    rows = result.segments.query("probes > 300")
    assert set(zip(rows.log2 > 0.08, rows.copy_number, rows.call, strict=True)) == {
        (False, 2, "neutral"),
        (True, 3, "gain"),
    }


def test_the_trios_child_has_deletions_and_nothing_else(shared):
    result = cnseg.segment(cnseg.read(shared / "data/alleles/offspring.txt.gz"))
    rows = result.segments.query("chromosome != 'X'")
    assert rows.start[rows.call != "neutral"].tolist() == [3974670, 55127597, 81181640, 10440279]
    assert set(rows.baf[rows.call == "neutral"]) == {0.5}
    assert "purity" not in result.qc


def test_copy_neutral_loss_is_found_in_the_h1395_pools(shared):
    suite = {"name": "resampled", "pools": shared / "data/alleles/h1395-pools.tsv.gz"}
    drawn = cnseg.simulate(suite, replicates=24)
    found = {"0.7": [], "1": []}
    for fit, replicate in zip(cnseg.segment(drawn.cohort).fits, drawn.replicates, strict=True):
        true, loh = replicate.columns[0], fit.segments.per_probe(fit.segments.columns["loh"])
        found.get(replicate.strata["purity"], []).extend(
            loh[(true["major"] == 2) & (true["minor"] == 0)] == 1
        )
    assert min(map(np.mean, found.values())) > 0.85
