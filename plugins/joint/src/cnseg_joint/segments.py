"""From a profile to its segments: the chain first, then the revision with own levels."""

from itertools import pairwise

import numpy as np

from cnseg.plugin import Context, Floats, Indices, Profile, Segmentation
from cnseg_joint import constants
from cnseg_joint.decode import decode
from cnseg_joint.describe import certainties, final_levels
from cnseg_joint.fit import has_wave, learn
from cnseg_joint.genome import Genome
from cnseg_joint.lone import believed_probes
from cnseg_joint.model import LEVEL, START, Model, Posterior
from cnseg_joint.pairs import admit_extreme_pairs
from cnseg_joint.revise import CHAIN, END, revise
from cnseg_joint.scales import OCTAVES, Noise, block_variances, doubt_of, misfit, robust_sums


class Proposal:
    """The chain's segments, and their revision as if the noise were ideal."""

    def __init__(self, genome: Genome, model: Model, rigour: float) -> None:
        profile, weights, sd = genome.profile, genome.weights, genome.sd
        offsets = profile.offsets.copy()
        self.smoothed, decoded = _decoded(genome, model, offsets)
        self.bounds, self.levels, self.chances, self.intervals = decoded
        self.kinds = np.full(len(self.bounds), CHAIN)
        self.kinds[self.bounds.searchsorted(offsets)] = END

        self.sums = robust_sums(profile.values, weights, self.bounds, self.levels, offsets, sd)
        variance, self.inflation = block_variances(self.sums, self.bounds, sd, OCTAVES)
        centre = float(model.chain[LEVEL, model.chain[START].argmax()])
        autosomes = int(offsets[np.append(profile.probes.autosomal, False).argmin()])
        ideal = Noise(variance, np.ones(OCTAVES), 0.0, centre, autosomes)
        self.revised = revise(self.sums, ideal, self.bounds, self.kinds, rigour)
        measured = profile.values, weights, self.sums
        correlation, tails = misfit(*measured, self.revised[0], sd, variance)
        if tails > 0:  # such noise may have been cut so finely that no correlation is left
            correlation = max(correlation, misfit(*measured, self.bounds, sd, variance)[0])
        doubt = doubt_of(correlation + tails)
        self.noise = ideal._replace(doubt=doubt)


def _decoded(
    genome: Genome, model: Model, offsets: Indices
) -> tuple[Floats, tuple[Indices, Floats, Floats, Indices]]:
    """Of the posterior only the mean is kept, to leave memory for the revision."""
    posterior = Posterior.empty(len(genome.profile))
    genome.smooth(model, posterior)
    known = posterior, offsets, model.chain, genome.sd
    admit_extreme_pairs(genome.profile.values, *known, genome.weights)
    return posterior.mean, decode(*known)


def segment(profile: Profile, context: Context, odds: float, min_step: float) -> Segmentation:
    genome, rigour = Genome(profile, context), odds**-constants.RIGOUR_POWER
    model = learn(genome, min_step, waves=True)
    found = Proposal(genome, model.with_odds(odds * constants.ODDS), rigour)
    if has_wave(model) and not found.noise.doubt:  # it was faint, long segments
        del found  # or both would be in memory
        found = Proposal(
            genome, learn(genome, min_step, waves=False).with_odds(odds * constants.ODDS), rigour
        )

    sums, noise, (bounds, kinds) = found.sums, found.noise, found.revised
    if noise.doubt:
        # Waves are overstated around too few segments, and understated around too many.
        inflation = (found.inflation + block_variances(sums, bounds, genome.sd, OCTAVES)[1]) / 2
        noise = noise._replace(inflation=1 + noise.doubt * (inflation - 1))
        bounds, kinds = revise(sums, noise, found.bounds, found.kinds, rigour)

    names, goes_on = profile.probes.chromosomes, np.zeros(len(bounds) - 1, dtype=bool)
    goes_on[bounds.searchsorted(profile.offsets[1:-1])] = [a == b for a, b in pairwise(names)]
    shared = found.levels[found.bounds.searchsorted((bounds[:-1] + bounds[1:]) // 2, "right") - 1]
    levels = final_levels(sums, noise, bounds, kinds, shared, goes_on, min_step)
    source = found.bounds.searchsorted(bounds)
    chances, intervals = found.chances[source], found.intervals[source]
    certainties(sums, noise, bounds, kinds, chances, intervals)

    smoothed, is_chains = found.smoothed, kinds <= CHAIN
    for s in np.flatnonzero(
        (levels != shared) | ~(is_chains[:-1] & is_chains[1:]) | (np.diff(source) != 1)
    ):
        smoothed[bounds[s] : bounds[s + 1]] = levels[s]
    # A level that several share moves to their mean, now that others have left it.
    homes = np.sort(levels).searchsorted(levels)
    totals, weights = (np.bincount(homes, np.diff(part[bounds]))[homes] for part in sums[:2])
    levels = totals / weights
    for probe in believed_probes(genome, bounds, levels).tolist():
        for cut in {probe, probe + 1} - set(bounds.tolist()):
            at = bounds.searchsorted(cut)
            bounds, kinds = np.insert(bounds, at, cut), np.insert(kinds, at, CHAIN)
            levels, chances = (
                np.insert(levels, at, levels[at - 1]),
                np.insert(chances, at, constants.LONE_CHANCE),
            )
            intervals = np.insert(intervals, at, cut, axis=0)
        levels[bounds.searchsorted(probe)] = smoothed[probe] = profile.values[probe]
    inner = kinds != END
    return Segmentation(
        bounds[inner], levels, smoothed, probabilities=chances[inner], intervals=intervals[inner]
    )
