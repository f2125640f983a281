"""From a profile's tracks to each probe's allele frequency, and what is known of its genotype."""

import re

import numpy as np

from cnseg.model.arrays import Floats, Mask
from cnseg.model.samples import (
    ALLELE_DEPTH,
    ALLELE_DIFFERENCE,
    BAF,
    GENOTYPE,
    NORMAL_BAF,
    Profile,
    Tracks,
)

BEYOND = 0.5
"""Noise takes an array's frequencies outside 0 to 1. Further out lie codes for none, such as 2."""
HETEROZYGOUS_WITHIN, HOMOZYGOUS_BEYOND = 0.15, 0.35
"""The distance of a normal's frequency from its centre."""
NEAR_CENTRE, MOST_BIAS = 0.25, 0.06
ONE_SIDED, AT_THE_MIRROR, PILED_UP = 0.005, 0.01, 0.02
"""Mirrored frequencies have hardly a share on one side of 0.5, but such a share close to it."""
BAND_PROBES, BAND_QUANTILE = 60, 0.7
"""Two probes in three are homozygous, so this quantile lies in the outer band."""
ONLY_B, BOTH_WITHIN, MOST_GAINED, FEWEST_COMPARED, FEWEST_READS = 0.97, 0.2, 0.15, 50, 10
"""About a third of the sites at which one person has only B are heterozygous in another."""
_TWO_ALLELES = re.compile(r"([A-Z0-9])[/| ]?([A-Z0-9])")


def frequencies_of(profile: Profile) -> Floats:
    """NaN where a probe has none."""
    if (given := profile.tracks.get(BAF)) is not None and given.dtype != object:
        return _as_shares(given)
    differences = profile.tracks.get(ALLELE_DIFFERENCE)
    if differences is None or differences.dtype == object:
        return np.full(len(profile), np.nan)
    return _from_differences(differences)


def _as_shares(given: Floats) -> Floats:
    few = given[:: 1 + len(given) // 2000]
    in_percent = np.count_nonzero(few > 5) > 0.1 * np.count_nonzero(few == few)
    shares = given / 100 if in_percent else given
    return np.where(np.abs(shares - 0.5) < 0.5 + BEYOND, shares, np.nan)


def _from_differences(differences: Floats) -> Floats:
    """A − B, in copies. At homozygous sites that is the total, which turns it into a share."""
    places = np.flatnonzero(np.isfinite(differences))
    if not (count := len(places) // BAND_PROBES):
        return np.full(len(differences), np.nan)
    blocks = places[: count * BAND_PROBES].reshape(count, -1)
    totals = np.quantile(np.abs(differences[blocks]), BAND_QUANTILE, axis=1)
    totals = np.interp(np.arange(len(differences)), blocks.mean(axis=1), totals)
    return 0.5 - differences / (2 * np.maximum(totals, 0.1))


def genotypes_of(profile: Profile) -> tuple[Mask, Mask] | None:
    """The heterozygous and the homozygous probes, where a normal or genotypes tell."""
    if (normal := profile.tracks.get(NORMAL_BAF)) is not None and normal.dtype != object:
        normal = _as_shares(normal)
        away = np.abs(normal - allele_centre(normal[np.abs(normal - 0.5) < NEAR_CENTRE]))
        return away <= HETEROZYGOUS_WITHIN, away > HOMOZYGOUS_BEYOND
    if (given := profile.tracks.get(GENOTYPE)) is None:
        return None
    if given.dtype != object:
        heterozygous = 0.5 if np.count_nonzero(given == 0.5) else 1.0  # a share, or a count
        return given == heterozygous, (given >= 0) & (given != heterozygous)
    cells = given.tolist()
    kinds = {cell: _zygosity(cell) for cell in set(cells)}
    found = np.fromiter(map(kinds.__getitem__, cells), np.int8, len(cells))
    return found == 2, found == 1


def why_two_people(tracks: Tracks) -> str | None:
    """A tumour loses alleles, but seldom gains the reference's where the normal has none."""
    if not all(name in tracks and tracks[name].dtype != object for name in (BAF, NORMAL_BAF)):
        return None
    own, reads = _as_shares(tracks[BAF]), tracks.get(ALLELE_DEPTH)
    compared = (_as_shares(tracks[NORMAL_BAF]) > ONLY_B) & np.isfinite(own)
    if reads is not None and reads.dtype != object:
        compared &= reads >= FEWEST_READS
    if np.count_nonzero(compared) < FEWEST_COMPARED:
        return None
    if (share := np.mean(np.abs(own[compared] - 0.5) < BOTH_WITHIN)) <= MOST_GAINED:
        return None
    return (
        f"are not of one person: {share:.0%} of the normal's homozygous sites are heterozygous in "
        "the sample. Give its own normal, or none"
    )


def _zygosity(genotype: str) -> int:
    """How many different alleles `AB`, `0/1` or `het` names; 0 for no call."""
    text = genotype.upper()
    if text[:3] in ("HET", "HOM"):
        return 1 + (text[:3] == "HET")
    found = _TWO_ALLELES.fullmatch(text)
    return len(set(found.groups())) if found and text not in ("NC", "NN") else 0


def allele_centre(heterozygous: Floats) -> float:
    """Dyes and the reference genome favour one allele a little. Mirrored values have one side."""
    few = heterozygous[:: 1 + len(heterozygous) // 20_000]
    if not len(few):
        return 0.5
    # Under imbalance the median lies in the gap between two bands, but the quartiles lie in them.
    low, high = np.quantile(few, (0.25, 0.75))
    bias = float(low + high) / 2 - 0.5
    if min(np.mean(few > 0.5), np.mean(few < 0.5)) <= ONE_SIDED:
        piled_up = np.mean(np.abs(few - 0.5) < AT_THE_MIRROR) > PILED_UP
        return 0.5 if piled_up or abs(bias) > MOST_BIAS else 0.5 + bias
    return 0.5 + min(max(bias, -MOST_BIAS), MOST_BIAS)
