"""One sample against a panel of normals."""

import logging

import numpy as np

from cnseg.plugin import (
    COUNTED_READS,
    MATCHED_NORMAL,
    CnsegError,
    Floats,
    Indices,
    Learned,
    Mask,
    Profile,
    find_probes,
    median,
)
from cnseg_panel.counts import as_ratios
from cnseg_panel.few_normals import SAME_HEIGHT, settle_doubts, steps_at
from cnseg_panel.noise import LEAST_SD, counting_noise, variances
from cnseg_panel.normals import SHARED_BINS, VERSION, centre, kinds_of
from cnseg_panel.odd_normals import VARIANT_HEIGHT, variants_in
from cnseg_panel.patterns import Patterns
from cnseg_panel.pieces import pieces
from cnseg_panel.sexes import bins_of

ABSENT = -2.0
"""A matched normal that lies this low has no copy there, so nothing can be measured."""
FEWEST_OF_THE_PANEL = 0.6

logger = logging.getLogger("cnseg.panel")


def places_in(learned: Learned, profile: Profile) -> Indices:
    """Each of the profile's bins among those that were learned from, or -1."""
    assert learned.probes
    at = find_probes(profile.probes, learned.probes)
    at[learned.probes.end[at] != profile.probes.end] = -1
    if (share := np.mean(at >= 0)) < SHARED_BINS:
        first = int(at.argmin())
        example = (
            f"{profile.probes.chromosome_names(np.array([first]))[0]}:{profile.probes.start[first]}"
        )
        raise CnsegError(
            f"only {share:.0%} of its bins are among those of the panel, which lacks "
            f"{example}-{profile.probes.end[first]}, for one. All must have the same bins, "
            "so CNVkit's normals need both of their files"
        )
    return at


def laid_out(values: Floats, at: Indices, size: int) -> Floats:
    spread_out = np.full(size, np.nan)
    spread_out[at[at >= 0]] = values[at >= 0]
    return spread_out


def against_panel(profile: Profile, learned: Learned) -> Profile:
    if learned.overall["version"] > VERSION:
        raise CnsegError("the panel was made by a newer cnseg; upgrade to use it")
    counted, probes = COUNTED_READS in profile.tracks, learned.probes
    if counted != learned.overall["counted"]:
        ours, theirs = ("read counts", "ratios")[:: 1 if counted else -1]
        raise CnsegError(f"it holds {ours}, but the normals hold {theirs}")
    assert probes
    at, kinds = places_in(learned, profile), kinds_of(probes, counted)
    if (share := np.count_nonzero(at >= 0) / len(probes)) < FEWEST_OF_THE_PANEL:
        logger.warning(
            "a sample has only %.0f%% of the normals' bins; is its antitarget file missing?",
            100 * share,
        )
    given = laid_out(profile.values, at, len(probes))
    values, weights = _corrected(given, learned, kinds)
    if MATCHED_NORMAL in profile.tracks:
        normal = laid_out(profile.tracks[MATCHED_NORMAL], at, len(probes))
        _take_out(values, _germline(normal, learned, kinds))

    used, expected = np.isfinite(values), None
    terms = [learned.per_probe["spread"] ** 2]
    # Where much was taken away, the sample is least like the normals.
    bias = given - learned.per_probe["level"] - values
    centre(bias, kinds, used)
    terms.append(bias**2 + LEAST_SD)
    levels = pieces(values, weights * used, probes.offsets)[1]
    if counted:
        expected = (laid_out(profile.tracks[COUNTED_READS], at, len(probes)) + 0.5) * 2**-values
        terms.append(counting_noise(expected))
    elif profile.weights is not None:
        terms.append(1 / laid_out(profile.weights, at, len(probes)))
    for own in (kind & used for kind in kinds if (kind & used).any()):
        weights[own] = 1 / variances((values - levels)[own], *(term[own] for term in terms))
    values = np.where(at < 0, np.nan, values[at])
    return as_ratios(profile, values, weights[at], None if expected is None else expected[at])


def _corrected(given: Floats, learned: Learned, kinds: list[Mask]) -> tuple[Floats, Floats]:
    assert learned.probes
    patterns, autosomes = Patterns.of(learned), bins_of(learned.probes, "")
    values = given - learned.per_probe["level"]
    before = _middle(values, autosomes)
    centre(values, kinds, autosomes)
    weights = np.isfinite(values) / learned.per_probe["spread"] ** 2
    # A woman's Y is noise alone, and must not bend the fit.
    voting = weights * ~bins_of(learned.probes, "Y")
    allowed = patterns.mixtures_without(given)
    values = patterns.removed_from(values, voting, kinds, learned.probes.offsets, allowed)
    if "doubt" in learned.per_probe:
        settle_doubts(values, learned.per_probe, autosomes)
    # Ratios keep their own zero, which a stated centre may rely on.
    return values - _middle(values, autosomes) + (
        0 if learned.overall["counted"] else before
    ), weights


def _middle(values: Floats, autosomes: Mask) -> float:
    known = values[autosomes & np.isfinite(values)]
    return median(known) if len(known) else 0.0


def _germline(normal: Floats, learned: Learned, kinds: list[Mask]) -> Floats:
    """The matched normal's own variants on the autosomes."""
    assert learned.probes
    (values, weights), autosomes = _corrected(normal, learned, kinds), bins_of(learned.probes, "")
    heights = variants_in(values - _middle(values, autosomes), weights, learned.probes.offsets)
    return heights * (autosomes & (np.abs(heights) > VARIANT_HEIGHT))


def _take_out(values: Floats, germline: Floats) -> None:
    """The sample's own step goes, up to about the variant's height.

    It may be less than that: the patterns can hold a part of the variant, and have taken it away.
    """
    for own, height, step in steps_at(values, germline):
        if abs(step - height) > SAME_HEIGHT:
            step = np.clip(step, min(height, 0), max(height, 0))
        values[own] -= step if height > ABSENT else np.nan
