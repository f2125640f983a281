"""Fitting the model to one genome by expectation-maximisation."""

import numpy as np

from cnseg.plugin import Floats, lanes, median
from cnseg_joint import constants
from cnseg_joint import model as m
from cnseg_joint.genome import Genome
from cnseg_joint.levels import update_levels
from cnseg_joint.model import Evidence, Model
from cnseg_joint.noise import fit_tails, fit_waves


def learn(genome: Genome, min_step: float, waves: bool) -> Model:
    chain, noise, seen = _first_guess(genome, constants.FIRST_WAVE_SHARE * waves)
    model = Model(_next_chain(genome, chain, seen, noise, min_step), noise, constants.FIRST_POWER)
    least_white = constants.LEAST_WHITE * noise[:, m.WHITE]
    for done in range(constants.ROUNDS):
        _, evidence = genome.smooth(model, glance=done < constants.GLANCES)
        power, factor = fit_tails(evidence.surprises, genome.sd)
        noise[:, m.WHITE] = np.maximum(factor * noise[:, m.WHITE], least_white)
        if waves:
            fit_waves(evidence.waves, genome.loudness, noise)
        model = Model(
            _next_chain(genome, model.chain, evidence.levels, noise, min_step), noise, power
        )
    return model


def has_wave(model: Model) -> bool:
    return bool(model.noise[:, [m.FAST_VARIANCE, m.SLOW_VARIANCE]].any())


def _first_guess(genome: Genome, wave_share: float) -> tuple[lanes.Rows, Floats, Floats]:
    """Every probe at the median, as if about one change had been seen on each chromosome."""
    chain = np.full((m.CHAIN_ROWS, lanes.WIDTH), median(genome.profile.values), np.float32)
    noise = np.zeros((len(genome.loudness), m.NOISE_COLUMNS))
    noise[:, m.WHITE] = genome.sd**2 * genome.loudness
    noise[:, m.FAST_VARIANCE] = wave_share * noise[:, m.WHITE]
    noise[:, m.FAST_MEMORY] = constants.FIRST_WAVE_MEMORY
    seen = Evidence.empty(0).levels
    seen[[m.PROBES, m.WEIGHT, m.SQUARES], 0] = len(genome.profile)
    seen[m.EXITS, 0] = len(genome.loudness)
    return chain, noise, seen


def _next_chain(
    genome: Genome, chain: lanes.Rows, seen: Floats, noise: Floats, min_step: float
) -> lanes.Rows:
    wave_sd = float((noise[:, m.FAST_VARIANCE] + noise[:, m.SLOW_VARIANCE]).min() ** 0.5)
    step = max(
        min_step,
        constants.STEP_IN_NOISE * genome.sd,
        min(constants.STEP_IN_WAVES * wave_sd, constants.WAVE_CREST),
    )
    return update_levels(chain, seen, genome.low, genome.high, genome.sd, step)
