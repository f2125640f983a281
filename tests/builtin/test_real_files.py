"""The defaults on public files whose answers are known."""

import re

import numpy as np
import pandas as pd
import pytest

import cnseg
from cnseg.model.segments import call_names


def calls_within(fit, chromosome, start, end):
    probes = fit.profile.probes
    names = probes.chromosome_names(np.arange(len(probes)))
    return (names == chromosome) & (probes.start >= start - 1) & (probes.start <= end)


def test_every_case_gets_its_expected_calls(shared):
    expected = pd.read_csv(shared / "data/cases/expected.tsv", sep="\t", dtype={"chromosome": str})
    for file, spans in expected.groupby("file"):
        cohort = cnseg.read(shared / "data/cases" / file)
        (fit,) = cnseg.segment(
            cohort, reference_sex="female" if spans.options.notna().any() else None
        ).fits
        calls = call_names(fit.probe_calls)
        others = fit.profile.probes.autosomal.repeat(np.diff(fit.profile.offsets))
        for span in spans.dropna(subset="call").itertuples():
            inside = calls_within(fit, span.chromosome, span.start, span.end)
            assert np.isin(calls[inside], span.call.split("|")).mean() > 0.8, span
            others &= ~inside
        assert set(calls[others]) == {"neutral"}, file


@pytest.mark.parametrize(
    ("file", "column", "span", "side"),
    [
        ("p2-20_1.cnr.gz", "log2", ("chr2", 8.8e6, 74.5e6), -1),
        ("ID_bins.bed.gz", "ratio", ("21", 0, 1e9), 1),
        ("example_1_QDNAseq_final_chrX_hg19.bam_ratio.txt.gz", "ratio", ("23", 0, 1e9), -1),
    ],
)
def test_known_changes_are_called(shared, file, column, span, side):
    (fit,) = cnseg.segment(cnseg.read(shared / "data/real" / file, value_column=column)).fits
    assert np.mean(np.sign(fit.probe_calls[calls_within(fit, *span)]) == side) > 0.6


def test_cdkn2a_is_a_segment_inside_its_loss(shared):
    (fit,) = cnseg.segment(cnseg.read(shared / "data/real/p2-20_2.cnr.gz")).fits
    assert np.median(fit.fitted[calls_within(fit, "chr9", 21.97e6, 22.22e6)]) < -0.55


def test_aneuploid_genomes_have_both_gains_and_losses(shared):
    fits = cnseg.segment(
        [
            *cnseg.read(shared / "data/real/neve-four.tsv.gz"),
            cnseg.read(shared / "data/chin.tsv.gz")["S08"],
        ]
    ).fits
    for fit in fits:
        gained, lost = np.mean(fit.probe_calls > 0), np.mean(fit.probe_calls < 0)
        assert 0.05 < min(gained, lost) <= max(gained, lost) < 0.5, fit.name


def test_the_trios_deletions_are_found_in_few_segments(shared):
    result = cnseg.segment(cnseg.read(shared / "data/trio.tsv.gz"))
    calls = (shared / "data/trio-penncnv-calls.txt").read_text()
    deletions = re.findall(r"chr(\d+):(\d+)-(\d+).*cn=[01] (\w+)", calls)
    assert (len(deletions), len(result.segments) <= 37) == (10, True)
    for chromosome, start, end, sample in deletions:
        inside = calls_within(result[sample], chromosome, int(start), int(end))
        assert np.mean(result[sample].probe_calls[inside] < 0) > 0.6, (sample, start)
