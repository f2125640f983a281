"""From the likelihood of every purity and ploidy to a few ranked fits."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from cnseg.plugin import Columns, Estimate, Floats, Indices, Profile, Segments
from cnseg_alleles import prior
from cnseg_alleles.imbalance import Imbalances
from cnseg_alleles.lattice import Measured, Points, log_likelihoods
from cnseg_alleles.sex import sex_by_alleles
from cnseg_alleles.whole_genome import Genome

COMMONEST_COPIES = np.arange(1.0, 7)
COMPRESSIONS = 1.07 ** np.arange(-17, 2)
UNCOMPRESSED = 0.5
"""The prior probability that ratios are not compressed, as those of sequencing are not."""
LIKELY_UNCOMPRESSED = 1 / 3
SHIFTS = np.array([-0.012, 0.0, 0.012])
GLANCE, SURVIVORS, RUNNERS_UP = 30, 250, 12
"""Every point is scored on so many segments. The best are then scored on all, by kind of genome."""
MISLED = {True: 0.03, False: 0.06}
"""With alleles and without: the share of genomes in which a wrong fit looks certain."""
PURITY_WITHIN, PLOIDY_WITHIN, SAME_BASELINE = 0.05, 0.3, 0.04
FEWEST_FITS, MOST_FITS, LEAST_PROBABILITY = 3, 6, 1e-4
PURITY_CELL, PLOIDY_CELL, HIGHEST_PLOIDY, LOWEST_SCORE = 0.04, 0.2, 7.0, -40.0
"""The landscape's grid."""
NO_SITES = "too few of its allele frequencies can be used, so only its ratios were"


def estimate_fit(
    profile: Profile, segments: Segments, facts: Mapping[str, Any], needs_alleles: bool
) -> Estimate:
    imbalances = Imbalances.of(profile, segments.bounds)
    if imbalances is None and needs_alleles:
        return Estimate(notice=NO_SITES)
    columns = {"baf": imbalances.frequencies} if imbalances else None
    sex = {"sex": sex_by_alleles(profile, imbalances.sites, facts) if imbalances else None}
    genome = Genome.of(profile, segments, imbalances)
    stated = {"purity", "ploidy"} & facts.keys()
    if genome is None or "fit_probability" in facts or not (stated or genome.is_tumour):
        return Estimate(sex, columns)

    points = _grid(facts, with_alleles=bool(imbalances))
    ploidies = genome.ploidies(points)
    scores, best = _posterior(genome.measured, points, _log_priors(points, ploidies, facts))
    fits = _ranked(genome, points.chosen(best), ploidies[best], scores[best])
    fits["probability"] = fits["probability"] * (1 - MISLED[bool(imbalances)])
    for key in stated:
        fits[key] = np.full(len(fits[key]), facts[key])
    found = {key: fits[key][0] for key in ("purity", "ploidy", "compression")}
    if len(stated) < 2:
        found["fit_probability"] = fits["probability"][0]
    if "centre" not in facts:
        alike = np.abs(fits["baseline"] - fits["baseline"][0]) < SAME_BASELINE
        found["centre"] = fits["baseline"][0]
        found["baseline_probability"] = fits["probability"][alike].sum()
    landscape = _landscape(points.purity, ploidies, scores)
    return Estimate(found | sex, columns, fits=fits, landscape=landscape)


def _grid(facts: Mapping[str, Any], with_alleles: bool) -> Points:
    """Only alleles can tell a low purity from compression."""
    purities = np.arange(4, 101, 1 + with_alleles) / 100
    axes = [
        purities,
        COMMONEST_COPIES,
        *((COMPRESSIONS, [0.0]) if with_alleles else ([1.0], SHIFTS)),
    ]
    for axis, key in ((0, "purity"), (2, "compression")):
        axes[axis] = [facts[key]] if key in facts else axes[axis]
    if facts.get("ploidy", 0) > COMMONEST_COPIES[-1] - 1:
        axes[1] = np.arange(1.0, facts["ploidy"] + 2)
    return Points(*(own.ravel() for own in np.meshgrid(*axes, indexing="ij")))


def _log_priors(points: Points, ploidies: Floats, facts: Mapping[str, Any]) -> Floats:
    z = (points.purity - prior.USUAL_PURITY) / prior.PURITY_SPREAD
    chances = prior.ANY_PURITY + np.exp(-0.5 * z * z)
    chances *= (points.compression == 1) * UNCOMPRESSED + (1 - UNCOMPRESSED) / len(COMPRESSIONS)
    if "ploidy" not in facts:
        beyond = np.maximum(ploidies - prior.HIGH_PLOIDY, 0) / prior.HIGH_PLOIDY_SPREAD
        return np.log(chances) - 0.5 * beyond * beyond
    # A whole number may be the copies at the baseline, which the mean lies only near.
    within = PLOIDY_WITHIN / (3 if facts["ploidy"] % 1 else 1.5)
    return np.log(chances) - 0.5 * ((ploidies - facts["ploidy"]) / within) ** 2


def _posterior(measured: Measured, points: Points, priors: Floats) -> tuple[Floats, Indices]:
    """Each point's log posterior, with the best at 0; and the points that were scored in full."""
    glanced = priors + log_likelihoods(measured.first(GLANCE), points, prior.POOLED)[:, 0]
    order = np.argsort(-glanced)
    runners_up = (
        order[points.copies[order] == own][:RUNNERS_UP] for own in np.unique(points.copies)
    )
    best = np.unique(np.concatenate([order[:SURVIVORS], *runners_up]))
    by_kind = log_likelihoods(measured, points.chosen(best), prior.KINDS)
    full = priors[best] + np.logaddexp.reduce(by_kind + np.log(prior.KIND_SHARES), axis=1)
    scores = glanced - glanced.max()
    scores[best] = full - full.max()
    return scores, best


def _ranked(genome: Genome, points: Points, ploidies: Floats, scores: Floats) -> Columns:
    """Each fit is the window that holds the most of what is left of the posterior."""
    chances = np.exp(np.maximum(scores, -600))
    chances /= chances.sum()
    near = np.abs(points.purity[:, None] - points.purity) < PURITY_WITHIN + 1e-9
    near &= np.abs(ploidies[:, None] - ploidies) <= PLOIDY_WITHIN
    windows, rows, peaks = near.astype(np.float64), list[Any](), []
    is_peak = (near * chances).max(axis=1) == chances
    while len(rows) < MOST_FITS and chances.any():
        mode = near[(windows @ chances).argmax()] * chances
        chances = chances - mode
        peak, mass = int(mode.argmax()), mode.sum()
        if rows and not is_peak[peak] and mass < 0.02:
            continue  # the flank of a better fit
        if len(rows) >= FEWEST_FITS and mass < LEAST_PROBABILITY:
            break
        peaks.append(peak)
        *means, compression = (
            mode @ own / mass for own in (points.purity, ploidies, points.compression)
        )
        # Where the ratios leave it open, a mean would only be that of the prior.
        is_whole = mode @ (points.compression == 1) > LIKELY_UNCOMPRESSED * mass
        rows.append((*means, 1.0 if is_whole else compression, mass))
    purity, ploidy, compression, probability = np.array(rows).T
    return {
        "purity": purity.round(3),
        "ploidy": np.clip(ploidy, 1, 20).round(3),
        "compression": compression.round(3),
        "probability": probability,
        "baseline": genome.baselines(points.chosen(np.array(peaks)), ploidy),
    }


def _landscape(purities: Floats, ploidies: Floats, scores: Floats) -> Columns:
    """The best score in each cell that is not hopeless."""
    order = np.flatnonzero((scores > LOWEST_SCORE) & (ploidies < HIGHEST_PLOIDY) & (ploidies > 0.9))
    order = order[np.argsort(-scores[order])]
    x, y = np.rint(ploidies[order] / PLOIDY_CELL), np.ceil(purities[order] / PURITY_CELL - 1e-6)
    _, first = np.unique(x * 1000 + y, return_index=True)
    return {
        "purity": ((y[first] - 0.5) * PURITY_CELL).round(3),
        "ploidy": (x[first] * PLOIDY_CELL).round(3),
        "score": scores[order[first]].round(1),
    }
