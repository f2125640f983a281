"""Each segment's major and minor copies, and the share of the tumour's cells that have them."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from cnseg.plugin import Baseline, Columns, Floats, Profile, Segments, inline, kernel, normal_copies
from cnseg_alleles.imbalance import Imbalances
from cnseg_alleles.lattice import SUBCLONAL, likelihood_at, stroma_of, student
from cnseg_alleles.prior import MAJOR, MINOR, MOST_COPIES, POOLED
from cnseg_alleles.steps import STEP, STEPS
from cnseg_alleles.whole_genome import errors_of

CELL_FRACTIONS = np.arange(2, 10) / 10
FURTHER = 0.3
"""Each further copy between a subclone and the rest of the tumour makes it so much less likely."""
USUAL_STATE = 5.0
"""How much likelier a segment is to have the baseline's state than its prior says."""
APART = 3.0
"""That holds only within so many errors of the baseline."""
SAME_LEVEL, LOST, NO_SIGNAL = 0.05, -0.25, -2.0
ONE_ALLELE = 0.4
"""Without a fit, the imbalance from which only one allele is left."""
CLEAR_IMBALANCE, GAIN_PER_IMBALANCE = 0.06, 0.5
"""An imbalance that no gain explains, even a compressed one, is a lost allele in some cells."""
IN_SIGHT = 0.06
"""Normal cells must keep a tumour's lost allele so far from the homozygous sites to tell it."""
_PRIOR = np.zeros((MOST_COPIES + 1, MOST_COPIES + 1))
_PRIOR[MAJOR, MINOR] = np.sqrt(POOLED[:, 0])  # flattened, as it is of all kinds of genome at once


def allelic_columns(
    profile: Profile, segments: Segments, baseline: Baseline, facts: Mapping[str, Any]
) -> Columns:
    imbalances = Imbalances.of(profile, segments.bounds)
    heights, normal = segments.means - baseline.neutral, normal_copies(profile, segments, baseline)
    columns: Columns = {}
    if facts.keys() >= {"purity", "ploidy", "compression"}:
        columns = _copies(profile, segments, heights, normal, imbalances, facts)
    if imbalances is None:
        return {key: own for key, own in columns.items() if key not in ("major", "minor")}

    lost = imbalances.homozygous & (heights < LOST)
    known = np.isfinite(imbalances.estimates)
    roh = imbalances.is_run & ~lost
    mosaic = imbalances.is_long & (imbalances.estimates > CLEAR_IMBALANCE)
    mosaic &= heights < GAIN_PER_IMBALANCE * imbalances.estimates
    loh = np.where(known | lost, (imbalances.estimates > ONE_ALLELE) | mosaic | lost, np.nan)
    if columns:
        if (
            imbalances.sites.genotyped
            or facts["purity"] / 2 < STEP * imbalances.sites.band - IN_SIGHT
        ):
            roh = imbalances.is_run
        else:
            roh[:], runs = False, imbalances.is_run
            columns["major"][runs], columns["minor"][runs] = columns["copy_number"][runs], 0
        unknown = (roh | ~known) & (columns["copy_number"] > 1) & (normal == 2)
        columns["major"][unknown] = columns["minor"][unknown] = np.nan
        one_left = (columns["minor"] == 0) & (columns["major"] > 0)
        loh = np.where(np.isnan(columns["minor"]), np.nan, one_left)
    # A man's X has one allele to begin with, and without a signal there is none to measure.
    paired = (normal == 2) & ~_is_single_x(profile, segments, baseline, imbalances)
    paired &= bool(columns) | (heights > NO_SIGNAL)
    found = {"baf": imbalances.frequencies, **columns, "loh": loh, "roh": roh}
    return found | {key: np.where(paired, found[key], np.nan) for key in ("loh", "roh")}


def _is_single_x(
    profile: Profile, segments: Segments, baseline: Baseline, imbalances: Imbalances
) -> Any:
    on_x = np.array(profile.probes.standard_names) == "X"
    on_x = on_x[profile.probes.chromosome_of(segments.bounds[:-1])]
    sizes = segments.sizes * on_x
    return on_x & (baseline.sex != "female") & (sizes @ imbalances.homozygous > 0.9 * sizes.sum())


def _copies(
    profile: Profile,
    segments: Segments,
    heights: Floats,
    normal: Floats,
    imbalances: Imbalances | None,
    facts: Mapping[str, Any],
) -> Columns:
    stroma, compression = float(stroma_of(facts["purity"])), facts["compression"]
    ratios, sizes = np.exp2((heights / compression).clip(-20, 20)), segments.sizes * (normal == 2)
    usual = facts["ploidy"]
    if usual % 1 and sizes.any():
        usual = (usual + stroma) / np.average(ratios.clip(max=64), weights=sizes) - stroma
    usual = max(round(usual), 1)
    alleles = imbalances.likelihoods.copy() if imbalances else np.ones((len(segments), STEPS))
    alleles[normal != 2] = 1
    slope = np.log(2) / compression * errors_of(profile, segments, heights)
    dna = (usual + stroma) * ratios

    # The baseline's state is the one that most of its probes have.
    at_baseline = sizes * (np.abs(heights) < SAME_LEVEL)
    minors = np.arange(usual // 2 + 1)
    steps = np.rint((STEPS - 1) * (usual - 2 * minors) / (usual + stroma)).astype(np.int64)
    votes = np.bincount(alleles[:, steps[::-1]].argmax(axis=1), at_baseline, len(minors))
    rest = usual - (minor := minors[::-1][votes.argmax()]), minor
    major, minor, cells = _states(dna, dna * slope, alleles, stroma, *rest).T
    total = np.floor((major + minor) * normal / 2 + 0.5)
    single = normal == 1
    if single.any():  # whole copies of one chromosome, and not halves of a pair's
        total[single], cells[single] = np.rint((dna[single] - stroma) / 2).clip(0), 1
    major, minor = np.where(normal == 2, major, total), np.where(normal == 2, minor, 0 * total)
    cells = np.where(normal > 0, cells, np.nan)
    return {"copy_number": total, "major": major, "minor": minor, "cell_fraction": cells}


@kernel
def _states(
    dna: Floats, errors: Floats, alleles: Floats, stroma: float, rest_major: int, rest_minor: int
) -> Floats:
    """Each segment's likeliest major, minor and cell fraction. Other cells have the `rest`."""
    found = np.empty((len(dna), 3))
    rest = rest_major + rest_minor
    for s in range(len(dna)):
        copies, best = max(dna[s] - stroma, 0.0), -1.0
        low = int(copies)
        # A subclone lies beyond the mean of all cells, as seen from the rest.
        for total in range(max(min(low, rest) - 2, 0), min(max(low, rest), MOST_COPIES) + 4):
            total = total if low <= MOST_COPIES else round(copies)
            for minor in range(min(total // 2, MOST_COPIES) + 1):
                major, chance = total - minor, _prior(total - minor, minor)
                is_rest = major == rest_major and minor == rest_minor
                if is_rest and abs(copies - rest) < APART * errors[s]:
                    chance *= USUAL_STATE
                clonal = (
                    (1 - SUBCLONAL)
                    * chance
                    * _fit(copies, errors, alleles, s, stroma, major, minor)
                )
                if clonal > best:
                    best, found[s, 0], found[s, 1], found[s, 2] = clonal, major, minor, 1.0
                apart = abs(major - rest_major) + abs(minor - rest_minor)
                if not apart or low > MOST_COPIES:
                    continue
                mean, peak, cells = 0.0, -1.0, 1.0
                for share in CELL_FRACTIONS:
                    more = rest_major + share * (major - rest_major)
                    fewer = rest_minor + share * (minor - rest_minor)
                    fit = _fit(copies, errors, alleles, s, stroma, more, fewer)
                    mean += fit / len(CELL_FRACTIONS)
                    if fit > peak:
                        peak, cells = fit, share
                subclonal = SUBCLONAL * chance * FURTHER ** (apart - 1) * mean
                if subclonal > best:
                    best, found[s, 0], found[s, 1], found[s, 2] = subclonal, major, minor, cells
    return found


@inline
def _prior(major: int, minor: int) -> float:
    return _PRIOR[major, minor] if major + minor <= MOST_COPIES else 0.02 / math.sqrt(1 + minor)


@inline
def _fit(
    copies: float,
    errors: Floats,
    alleles: Floats,
    s: int,
    stroma: float,
    major: float,
    minor: float,
) -> float:
    imbalance = abs(major - minor) / (2 * (major + minor + stroma))
    return student((copies - major - minor) / errors[s]) * likelihood_at(alleles, s, imbalance)
