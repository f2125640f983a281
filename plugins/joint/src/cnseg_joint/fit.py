"""Fitting the model to one genome by expectation-maximisation."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from cnseg.plugin import (
    Context,
    Floats,
    Indices,
    Profile,
    Segmentation,
    kernel,
    lanes,
    median,
    noise_sd,
)
from cnseg_joint import model as m
from cnseg_joint.decode import admit_extreme_pairs, decode
from cnseg_joint.levels import update_levels
from cnseg_joint.model import Evidence, Model, Posterior
from cnseg_joint.noise import OWN_NOISE_PROBES, SLOW_REACH, fit_tails, fit_waves
from cnseg_joint.smoother import smooth_windows

WINDOW, MARGIN = 32_768, 1024
"""Long chromosomes are smoothed in windows, which bounds memory. The chain forgets in a margin."""
LEAST_NOISE = 0.01
LEAST_WHITE = 0.65**2
"""The noise may shrink only so far below its first estimate: rounded values would collapse it."""
STEP_IN_NOISE, STEP_IN_WAVES, WAVE_CREST = 0.2, 6.0, 0.17
"""Levels lie at least this many SDs of the noise apart, and of the wave, up to `WAVE_CREST`."""
FIRST_POWER = 8
FIRST_WAVE_SHARE, FIRST_WAVE_MEMORY = 0.5, 0.9
MOST_ROUNDS = 6
SETTLED = 0.3
"""The gain in log-likelihood at which learning stops."""
LONG_SEGMENT = 200
LEVEL_COST = 3.0
"""The log-likelihood that a further level must earn."""

_NO_POSTERIOR = Posterior.empty(0)


@dataclass(frozen=True)
class Round:
    model: Model
    log_likelihood: float = -np.inf
    """Of the model before this one."""
    gain: float = np.inf
    levels_in_use: int = 1
    mean_length: float = 0.0
    is_wavy: bool = False


class Genome:
    """A profile, with what every round needs of it."""

    def __init__(self, profile: Profile, context: Context, min_step: float) -> None:
        self.profile, self.context, self.min_step = profile, context, min_step
        self.sd = max(profile.weighted_noise, LEAST_NOISE)
        self.loudness = _loudness(profile, self.sd)
        self.low, self.high = _supported_range(profile.values)
        self.batches = _batches(profile.offsets)

    def learn(self) -> Model:
        """Start by taking small changes for waves, and let the evidence say otherwise."""
        best = self._settle(self._start(FIRST_WAVE_SHARE), waves=True)
        noise = best.model.noise[0]
        variances, memories = noise[m.FAST_VARIANCE :: 2], noise[m.FAST_MEMORY :: 2]
        only_slow = variances.any() and memories[variances > 0].min() >= np.exp(-1 / SLOW_REACH)
        if only_slow and best.mean_length > LONG_SEGMENT:
            # Faint, long segments look just like a slow wave: see if they explain it better.
            plain = self._settle(self._start(0.0), waves=False)
            extra_levels = max(plain.levels_in_use - best.levels_in_use, 1)
            gain = plain.log_likelihood - best.log_likelihood
            if gain > LEVEL_COST * extra_levels and not plain.is_wavy:
                return plain.model
        return best.model

    def _settle(self, latest: Round, waves: bool) -> Round:
        for _ in range(MOST_ROUNDS):
            latest = self._improve(latest, waves)
            if latest.gain < SETTLED:
                break
        return latest

    def segment(self, model: Model, odds: float) -> Segmentation:
        """Decode, with the prior odds of every change multiplied by `odds`."""
        chain = model.chain.copy()
        leaving = odds * chain[m.LEAVE]
        chain[m.LEAVE] = leaving / (leaving + chain[m.STAY])
        chain[m.STAY] = 1 - chain[m.LEAVE]
        posterior = Posterior.empty(len(self.profile))
        self._smooth(model._replace(chain=chain), posterior)
        values, offsets = self.profile.values, self.profile.offsets.copy()
        admit_extreme_pairs(values, self.profile.kernel_weights, offsets, chain, self.sd, posterior)
        breakpoints, levels, probabilities, intervals = decode(
            values, posterior, offsets, chain, self.sd
        )
        return Segmentation(
            breakpoints, levels, posterior.mean, probabilities=probabilities, intervals=intervals
        )

    def _start(self, wave_share: float) -> Round:
        """Every probe at the median, as if about one change had been seen on each chromosome."""
        chain = np.full((m.CHAIN_ROWS, lanes.WIDTH), median(self.profile.values), np.float32)
        seen = Evidence.empty(0).levels
        seen[[m.PROBES, m.WEIGHT, m.SQUARES], 0] = len(self.profile)
        seen[m.EXITS, 0] = len(self.loudness)
        noise = np.zeros((len(self.loudness), m.NOISE_COLUMNS))
        noise[:, m.WHITE] = self.sd**2 * self.loudness
        noise[:, m.FAST_VARIANCE] = wave_share * noise[:, m.WHITE]
        noise[:, m.FAST_MEMORY] = FIRST_WAVE_MEMORY
        return Round(Model(self._levels(chain, seen, noise), noise, FIRST_POWER))

    def _improve(self, last: Round, waves: bool) -> Round:
        log_likelihood, evidence = self._smooth(last.model, _NO_POSTERIOR)
        power, factor = fit_tails(evidence.surprises, self.sd)
        noise = last.model.noise.copy()
        noise[:, m.WHITE] = np.maximum(
            factor * noise[:, m.WHITE], LEAST_WHITE * self.sd**2 * self.loudness
        )
        is_wavy = fit_waves(evidence.waves, self.loudness, noise if waves else noise.copy())
        model = Model(self._levels(last.model.chain, evidence.levels, noise), noise, power)
        gain = abs(log_likelihood - last.log_likelihood)
        visits = evidence.levels[m.ENTRIES] + evidence.levels[m.STARTS]
        in_use, length = int(np.count_nonzero(visits > 0.5)), len(self.profile) / visits.sum()
        return Round(model, log_likelihood, gain, in_use, length, is_wavy)

    def _levels(self, chain: lanes.Rows, seen: Floats, noise: Floats) -> lanes.Rows:
        step = max(
            self.min_step, STEP_IN_NOISE * self.sd, min(STEP_IN_WAVES * _wave_sd(noise), WAVE_CREST)
        )
        return update_levels(chain, seen, self.low, self.high, self.sd, step)

    def _smooth(self, model: Model, posterior: Posterior) -> tuple[float, Evidence]:
        values, weights = self.profile.values, self.profile.kernel_weights

        def smooth(windows: Indices) -> tuple[float, Evidence]:
            evidence = Evidence.empty(len(self.loudness))
            return smooth_windows(values, weights, windows, model, evidence, posterior), evidence

        (log_likelihood, evidence), *rest = self.context.map(smooth, self.batches, len(values))
        for more_likelihood, more in rest:
            log_likelihood += more_likelihood
            for total, part in zip(evidence, more, strict=True):
                total += part
        return log_likelihood, evidence


def _wave_sd(noise: Floats) -> float:
    return float((noise[:, m.FAST_VARIANCE] + noise[:, m.SLOW_VARIANCE]).min() ** 0.5)


def _loudness(profile: Profile, sd: float) -> Floats:
    """Each chromosome's noise variance against the genome's; 1 where it is too short to tell."""
    loudness = np.ones(len(profile.offsets) - 1)
    for c, (low, high) in enumerate(pairwise(profile.offsets.tolist())):
        if high - low > OWN_NOISE_PROBES // 4:
            ratio = (
                max(
                    noise_sd(
                        profile.values[low:high],
                        None if profile.weights is None else profile.weights[low:high],
                    ),
                    LEAST_NOISE,
                )
                / sd
            )
            loudness[c] = ratio ** (2 * (high - low) / (high - low + OWN_NOISE_PROBES))
    return loudness


@kernel
def _supported_range(values: Floats) -> tuple[float, float]:
    """The lowest and the highest value that two neighbours both reach."""
    low, high = np.inf, -np.inf
    for i in range(len(values)):
        a, b = values[i], values[i - 1]
        low, high = min(low, max(a, b)), max(high, min(a, b))
    return low, high


def _batches(offsets: Indices) -> list[Indices]:
    """The windows of `smooth_windows`, in groups of about `WINDOW` probes for the threads."""
    windows = np.array(
        [
            (
                c,
                max(first - MARGIN, low),
                min(first + WINDOW + MARGIN, high),
                first,
                min(first + WINDOW, high),
            )
            for c, (low, high) in enumerate(pairwise(offsets.tolist()))
            for first in range(low, high, WINDOW)
        ]
    )
    return np.split(windows, np.flatnonzero(np.diff(windows[:, 3] // WINDOW)) + 1)
