"""Fitting the model to one genome by expectation-maximisation."""

from typing import NamedTuple

import numpy as np

from cnseg.plugin import Floats, lanes, median
from cnseg_joint import model as m
from cnseg_joint.genome import Genome
from cnseg_joint.levels import update_levels
from cnseg_joint.model import Evidence, Model
from cnseg_joint.noise import SLOW_REACH, fit_tails, fit_waves

LEAST_WHITE = 0.65**2
"""The noise may shrink only so far below its first estimate: rounded values would collapse it."""
STEP_IN_NOISE, STEP_IN_WAVES, WAVE_CREST = 0.2, 6.0, 0.17
"""Levels lie at least this many SDs of the noise apart, and of the wave, up to `WAVE_CREST`."""
FIRST_POWER = 8
FIRST_WAVE_SHARE, FIRST_WAVE_MEMORY = 0.5, 0.9
MOST_ROUNDS = 6
SETTLED = 0.3
"""The gain in log-likelihood at which learning stops."""
PLAIN_COST, SEGMENT_COST = 5.0, 1.0
"""The log-likelihood by which a model with no wave must win: this much, and for each further
segment that it needs."""


class Fitted(NamedTuple):
    model: Model
    log_likelihood: float
    segments: float
    is_wavy: bool
    """Whether its residuals hold a wave."""


def learn(genome: Genome, min_step: float) -> Model:
    """Start by taking small changes for waves, and let the evidence say otherwise."""
    best = _settle(genome, min_step, waves=True)
    if _is_only_slow(best.model.noise[0]):
        # Faint, long segments look just like a slow wave: see if they explain it better.
        plain = _settle(genome, min_step, waves=False)
        cost = PLAIN_COST + SEGMENT_COST * max(plain.segments - best.segments, 0)
        if plain.log_likelihood > best.log_likelihood + cost and not plain.is_wavy:
            return plain.model
    return best.model


def _settle(genome: Genome, min_step: float, waves: bool) -> Fitted:
    chain, noise, seen = _first_guess(genome, FIRST_WAVE_SHARE * waves)
    model = Model(_next_chain(genome, chain, seen, noise, min_step), noise, FIRST_POWER)
    least_white, before = LEAST_WHITE * noise[:, m.WHITE], -np.inf
    for _ in range(MOST_ROUNDS):
        log_likelihood, evidence = genome.smooth(model)
        power, factor = fit_tails(evidence.surprises, genome.sd)
        noise[:, m.WHITE] = np.maximum(factor * noise[:, m.WHITE], least_white)
        is_wavy = fit_waves(evidence.waves, genome.loudness, noise if waves else noise.copy())
        model = Model(
            _next_chain(genome, model.chain, evidence.levels, noise, min_step), noise, power
        )
        if abs(log_likelihood - before) < SETTLED:
            break
        before = log_likelihood
    return Fitted(model, log_likelihood, evidence.levels[[m.ENTRIES, m.STARTS]].sum(), is_wavy)


def _first_guess(genome: Genome, wave_share: float) -> tuple[lanes.Rows, Floats, Floats]:
    """Every probe at the median, as if about one change had been seen on each chromosome."""
    chain = np.full((m.CHAIN_ROWS, lanes.WIDTH), median(genome.profile.values), np.float32)
    noise = np.zeros((len(genome.loudness), m.NOISE_COLUMNS))
    noise[:, m.WHITE] = genome.sd**2 * genome.loudness
    noise[:, m.FAST_VARIANCE] = wave_share * noise[:, m.WHITE]
    noise[:, m.FAST_MEMORY] = FIRST_WAVE_MEMORY
    seen = Evidence.empty(0).levels
    seen[[m.PROBES, m.WEIGHT, m.SQUARES], 0] = len(genome.profile)
    seen[m.EXITS, 0] = len(genome.loudness)
    return chain, noise, seen


def _next_chain(
    genome: Genome, chain: lanes.Rows, seen: Floats, noise: Floats, min_step: float
) -> lanes.Rows:
    wave_sd = float((noise[:, m.FAST_VARIANCE] + noise[:, m.SLOW_VARIANCE]).min() ** 0.5)
    step = max(min_step, STEP_IN_NOISE * genome.sd, min(STEP_IN_WAVES * wave_sd, WAVE_CREST))
    return update_levels(chain, seen, genome.low, genome.high, genome.sd, step)


def _is_only_slow(noise: Floats) -> bool:
    variances, memories = noise[m.FAST_VARIANCE :: 2], noise[m.FAST_MEMORY :: 2]
    return bool(variances.any() and memories[variances > 0].min() >= np.exp(-1 / SLOW_REACH))
