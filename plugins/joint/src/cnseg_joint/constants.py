"""Every constant of the method, in the order of its steps."""

# The model
STRAY_DENSITY = 5e-4
"""Of a stray probe, per unit of log2: one probe in 500, anywhere in a range of 4."""

# Windows
WINDOW, MARGIN = 32_768, 1024
"""Long chromosomes are smoothed in windows, which bounds memory. The chain forgets in a margin."""
LEAST_NOISE = 0.01

# Learning
LEAST_WHITE = 0.65**2
"""The noise may shrink only so far below its first estimate: rounded values would collapse it."""
STEP_IN_NOISE, STEP_IN_WAVES, WAVE_CREST = 0.5, 6.0, 0.17
"""Levels lie at least this many SDs of the noise apart, and of the wave, up to `WAVE_CREST`."""
FIRST_POWER = 8
FIRST_WAVE_SHARE, FIRST_WAVE_MEMORY = 0.1, 0.9
ROUNDS, GLANCES = 5, 2
GLANCE_SHARE, LEAST_GLANCE = 0.25, 30_000
"""The first `GLANCES` rounds are rough anyway, and see only this share, or so many probes."""

# Shared levels
IN_USE = 0.3
"""A level that is expected to hold this many probes keeps its place."""
MOST_IN_USE = 22
FINE_GRID = 5.0
"""Spare levels lie evenly within this many noise SDs of the commonest, and ever wider beyond."""
NOVELTY = 2.0
"""The prior's worth, in segments, for levels that were not seen."""
DISCOUNT = 1.25
"""Taken off each level's entries, so that one doubtful event cannot vouch for itself."""
EVENT_EVIDENCE = 50.0
SHORTEST_EVENT = 15.0
"""Before it is seen, an event is expected to be long enough to notice: its squared z-score is
`EVENT_EVIDENCE`, or it has `SHORTEST_EVENT` probes."""
SCALE_PROBES = 100.0
"""The prior's worth, in probes, for the noise at a level."""
FAR_LEVEL, FAR_SCATTER = 1.0, 0.2
"""Amplifications and homozygous deletions scatter by this share of their log2 beyond 1."""
# The chance that the commonest level is the next one, and any level's chance of ending at a probe,
# are capped so that `STAY` remains positive.
MOST_RETURNS, MOST_EXITS = 0.9, 0.09

# Noise and waves
POWERS = (2, 3, 4, 5, 8, 16, 32)
"""The tails to choose from: 3, 5, 7, 9, 15, 31 and 63 degrees of freedom."""
REACHES = (2.0, 4.0, 8.0, 16.0, 32.0, 64.0, 128.0, 256.0, 512.0)
"""The lags, in probes, at which a wave's autocorrelation may fall to 1/e."""
SLOW_REACH, STRONGEST_SLOW_WAVE = 32.0, 0.04
"""A wave of this reach has at most this SD, in log2. A stronger one would hide lost arms."""
WAVE_PENALTY = 10.0
"""The χ² that a wave must explain. Adjacent octaves overlap, so this is about 2.5 SDs."""
OWN_WAVE_PROBES = 2000
"""A chromosome of this many probes counts as much as the genome towards its own wave."""
LOUDNESS_PROBES = 2000
"""Enough to measure a chromosome's noise on."""
LOUDNESS_DOUBT = 3.0
"""Over √n, this is 2.5 standard errors of the logarithm of a median of n differences."""
QUIETEST, LOUDEST = 0.5, 10.0

# Smoothing
NEGLIGIBLE_JUMP = 1e-4
CLIP = 3.0
"""Residuals are cut off at this many SDs before the wave is measured on them."""

# Narrow events
FAR_IN_SDS, FAR_IN_LOG2 = 6.0, 0.5
"""Both probes lie at least this far beyond the levels on either side."""

# Decoding
MIN_PROBES = 2
"""The chain leaves a lone probe to `lone.py`."""
NEAR, FAR = 2, 8
"""A breakpoint is put where it is likeliest to be right to within `NEAR` probes; misses of up to
`FAR` probes count for less and less."""
REACH = 25.0
"""A step of d noise SDs is looked for within REACH/d² probes, twice its 95% interval."""
COVERAGE = 0.98
"""The share of a breakpoint's probability that its interval holds."""
LIKELY = 0.5
"""A step is kept if a jump near it is this likely."""
LOOKED_BACK = 4
"""A new candidate can change the support of only so many before it."""

# The revision. Where noise is not ideal, the constants named DOUBTED are added to a threshold.
ODDS = 0.4
"""On the chain's prior odds of a change: its levels were fitted to the changes that they judge."""
RIGOUR_POWER = 0.05
"""The thresholds follow the sensitivity's odds to the minus this power."""
STRAY_SDS = 3.0
ROUGHNESS_PROBES = 30.0
"""The prior's worth, in probes, for a segment's own noise."""
BLOCK_SDS, FEWEST_BLOCKS, ENOUGH_BLOCKS = 2.5, 8, 50_000
LEAST_VARIANCE = 0.7
USUAL_CORRELATION = 0.05
"""Of real arrays' residuals at lags 1 to 4."""
GAUSSIAN_TAILS, USUAL_TAILS = 0.003, 0.012
"""The shares of probes beyond `STRAY_SDS`."""
LEAST_TAIL_EVIDENCE, MOST_TAIL_EVIDENCE = -5.0, 2.0
"""In log odds. Long tails alone leave room for noise that is independent."""
SURE_ENOUGH = 0.2
"""A probability this near 0 or 1 counts as certain."""
CHAIN_Z, SPLIT_Z, SEARCH_COST = 2.8, 3.7, 4.0
NARROWEST_SPLIT = 3
FAINTEST_LOSS = 0.1
"""As a share of the ratio."""
DOUBTED_STEP, DOUBTED_LENGTH, DOUBTED_SPLIT, DOUBTED_SHOULDER = 0.4, 0.28, 2.1, 2.3
SHOULDER_SHARE = 0.65
"""A step is a shoulder beside one the same way that is at least this share of its size."""
UNEVEN_RESPONSE = 0.08
"""The SD of a level, as a share of its distance from the commonest."""
LEAST_REACH = 12
OWN_LEVEL_Z = 3.0

# Lone probes. Densities are for one probe and one unit of log2.
LONE_CHANGE_DENSITY, HIGHEST_CHANGE = 1e-10, 8.0
"""For each base of a probe's width, and the greatest height of a real change."""
CLONE_WIDTH = 100_000
STRAY_REACH = 0.3
"""In log2, the mean distance of a stray probe."""
GROSS_GAIN_DENSITY, GROSS_LOSS_DENSITY = 1e-6, 3e-5
"""Of errors of any size. A probe that fails reads low."""
LONE_CHANGES = 2
"""So many far probes in a sample may all be real."""
LONE_CHANCE = 0.75
