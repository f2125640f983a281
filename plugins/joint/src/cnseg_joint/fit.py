"""Fitting the model to one genome by expectation-maximisation."""

from typing import NamedTuple

import numpy as np

from cnseg.plugin import Floats, Indices, alongside, kernel, lanes, median
from cnseg_joint import constants
from cnseg_joint import model as m
from cnseg_joint.genome import NO_POSTERIOR, Genome
from cnseg_joint.levels import update_levels
from cnseg_joint.model import Evidence, Model, Posterior, empty_evidence
from cnseg_joint.noise import fit_tails, fit_waves
from cnseg_joint.smoother import smooth_windows


class Limits(NamedTuple):
    """What stays the same from round to round."""

    low: float
    high: float
    sd: float
    min_step: float
    waves: bool
    loudness: Floats
    least_white: Floats


def learn(genome: Genome, min_step: float, waves: bool) -> Model:
    chain, noise, seen = _first_guess(genome, constants.FIRST_WAVE_SHARE * waves)
    least_white = constants.LEAST_WHITE * noise[:, m.WHITE]
    limits = Limits(
        genome.low, genome.high, genome.sd, float(min_step), waves, genome.loudness, least_white
    )
    model = Model(_next_chain(chain, seen, noise, limits), noise, constants.FIRST_POWER)
    if (windows := genome.one_batch) is not None:
        with alongside():
            return _rounds(
                genome.profile.values, genome.weights, windows, model, limits, NO_POSTERIOR
            )
    for done in range(constants.ROUNDS):
        _, evidence = genome.smooth(model, glance=done < constants.GLANCES)
        model = _next_model(model, evidence, limits)
    return model


@kernel
def _rounds(
    values: Floats, weights: Floats, windows: Indices, model: Model, limits: Limits, none: Posterior
) -> Model:
    """A small genome's, in one call: Python between them would keep other threads waiting."""
    for _ in range(constants.ROUNDS):
        evidence = empty_evidence(len(windows))
        smooth_windows(values, weights, windows, model, evidence, none)
        model = _next_model(model, evidence, limits)
    return model


@kernel
def _next_model(model: Model, evidence: Evidence, limits: Limits) -> Model:
    noise, (power, factor) = model.noise, fit_tails(evidence.surprises, limits.sd)
    for c in range(len(noise)):
        noise[c, m.WHITE] = max(factor * noise[c, m.WHITE], limits.least_white[c])
    if limits.waves:
        fit_waves(evidence.waves, limits.loudness, noise)
    return Model(_next_chain(model.chain, evidence.levels, noise, limits), noise, power)


def has_wave(model: Model) -> bool:
    return bool(model.noise[:, [m.FAST_VARIANCE, m.SLOW_VARIANCE]].any())


def _first_guess(genome: Genome, wave_share: float) -> tuple[lanes.Rows, Floats, Floats]:
    """Every probe at the median, as if about one change had been seen on each chromosome."""
    chain = np.full((m.CHAIN_ROWS, lanes.WIDTH), median(genome.profile.values), np.float32)
    noise = np.zeros((len(genome.loudness), m.NOISE_COLUMNS))
    noise[:, m.WHITE] = genome.sd**2 * genome.loudness
    noise[:, m.FAST_VARIANCE] = wave_share * noise[:, m.WHITE]
    noise[:, m.FAST_MEMORY] = constants.FIRST_WAVE_MEMORY
    seen = empty_evidence(0).levels
    seen[[m.PROBES, m.WEIGHT, m.SQUARES], 0] = len(genome.profile)
    seen[m.EXITS, 0] = len(genome.loudness)
    return chain, noise, seen


@kernel
def _next_chain(chain: lanes.Rows, seen: Floats, noise: Floats, limits: Limits) -> lanes.Rows:
    wave = np.inf
    for c in range(len(noise)):
        wave = min(wave, noise[c, m.FAST_VARIANCE] + noise[c, m.SLOW_VARIANCE])
    step = max(
        limits.min_step,
        constants.STEP_IN_NOISE * limits.sd,
        min(constants.STEP_IN_WAVES * wave**0.5, constants.WAVE_CREST),
    )
    return update_levels(chain, seen, limits.low, limits.high, limits.sd, step)
