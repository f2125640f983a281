"""What no change looks like in a sample: its centre and, on X and Y, what its sex explains."""

from dataclasses import dataclass

import numpy as np

from cnseg.model.arrays import Floats, Indices, Mask
from cnseg.model.samples import Probes, Profile
from cnseg.model.segments import Baseline, Segments
from cnseg.pipeline.centre import unaltered_level
from cnseg.pipeline.facts import SampleFacts

X_COPIES = {"female": 2, "male": 1}
STATED_SHIFT = (0.1, 1.3)
"""Where the sexes differ, X's shift lies in this range: arrays compress it, some to a quarter."""
UNSTATED_SHIFT = (0.2, 1.3)
"""The size of a whole-X shift that sex explains. It is least against a reference of both sexes."""
TELLING_SHIFT = 0.3
"""A smaller shift is too little to infer a sex from."""
SAME_LEVEL = 0.15
WHOLE = 0.7
"""A shift is of the whole chromosome when it takes this share off the baseline. Xq has less."""
PART = 0.25
"""Where the sexes are known to differ, a shift of this share of X shows their difference."""
ABSENT = -1.5
"""A Y this far below the baseline is not there."""
PSEUDOAUTOSOMAL_SHARE = 0.04
PSEUDOAUTOSOMAL_LENGTH = 4_000_000


@dataclass(frozen=True)
class _SexChromosome:
    segments: slice
    heights: Floats
    """Each segment's level, from the baseline."""
    sizes: Indices
    dominant: float
    """The height that most of its probes share."""

    @property
    def _off_baseline(self) -> Mask:
        return np.abs(self.heights) >= min(SAME_LEVEL, abs(self.dominant) / 2)

    @property
    def is_shifted(self) -> bool:
        return bool(self.sizes @ self._off_baseline >= WHOLE * self.sizes.sum())

    @property
    def is_shifted_to_its_ends(self) -> bool:
        """Otherwise one long loss or gain explains it as well as sex and a short one would."""
        first, last = self._off_baseline.nonzero()[0][[0, -1]]
        reach = self.sizes[first : last + 1].sum()
        return bool(reach >= (1 - 2 * PSEUDOAUTOSOMAL_SHARE) * self.sizes.sum())

    def shift_within(self, direction: int, limits: tuple[float, float]) -> float:
        """The commonest of the heights within these limits, or 0 if too few probes have one."""
        within = (limits[0] <= direction * self.heights) & (direction * self.heights <= limits[1])
        if self.sizes @ within < PART * self.sizes.sum():
            return 0.0
        return _commonest(self.heights[within], self.sizes[within])


def find_baseline(profile: Profile, segments: Segments, facts: SampleFacts) -> Baseline:
    level = unaltered_level(profile, segments) if facts.centre is None else facts.centre
    neutral = np.full(len(segments), level)
    stated = np.full(len(segments), facts.centre or 0.0)
    x, y = (_observe(profile.probes, segments, name, level) for name in "XY")
    shift = _shift_of_x(x, y, facts) if x else 0.0
    sex = facts.sex or _inferred_sex(x, shift, y, facts.reference_sex)
    if x:
        neutral[x.segments] += shift
        stated[x.segments] += _expected_shift(facts) or 0.0
        if shift:
            paired = _pseudoautosomal(profile.probes, segments, x.segments, level, shift)
            neutral[paired], stated[paired] = level, facts.centre or 0.0
    if y and _is_lacking(y, sex):
        own = slice(*segments.bounds[[y.segments.start, y.segments.stop]])
        mean = np.average(profile.values[own], weights=profile.kernel_weights[own])
        neutral[y.segments] = stated[y.segments] = mean
    elif y and (facts.sex, facts.reference_sex) == ("male", "female"):
        neutral[y.segments] = stated[y.segments] = level + y.dominant
    elif y and y.is_shifted and (facts.sex, facts.reference_sex) != ("male", "male"):
        neutral[y.segments] += y.dominant
    return Baseline(level, neutral, stated, sex)


def lacking_y(probes: Probes, segments: Segments, baseline: Baseline) -> slice | None:
    """The segments of a Y that the sample does not have. Whatever they measure, it is no change."""
    y = _observe(probes, segments, "Y", baseline.level)
    return y.segments if y and _is_lacking(y, baseline.sex) else None


def _is_lacking(y: _SexChromosome, sex: str) -> bool:
    return sex == "female" or (sex == "unknown" and y.dominant < ABSENT)


def segments_on(probes: Probes, segments: Segments, name: str) -> slice | None:
    """The segments of X or Y, on all its arms."""
    names = probes.standard_names
    if name not in names:
        return None
    first = names.index(name)
    ends = probes.offsets[first], probes.offsets[first + names.count(name)]
    return slice(*segments.bounds.searchsorted(ends).tolist())


def _observe(probes: Probes, segments: Segments, name: str, level: float) -> _SexChromosome | None:
    if (own := segments_on(probes, segments, name)) is None:
        return None
    heights, sizes = segments.levels[own] - level, segments.sizes[own]
    return _SexChromosome(own, heights, sizes, _commonest(heights, sizes))


def _commonest(heights: Floats, sizes: Indices) -> float:
    """The median probe's height within the best filled window of heights."""
    if len(heights) == 1:
        return float(heights[0])
    order = heights.argsort()
    heights, filled = heights[order], sizes[order].cumsum()
    below = filled - sizes[order]
    within = filled[heights.searchsorted(heights + 2 * SAME_LEVEL) - 1] - below
    best = within.argmax()
    return float(heights[filled.searchsorted(below[best] + within[best] / 2)])


def _expected_shift(facts: SampleFacts) -> int | None:
    """Of X, in log2: one copy against two is −1, and two against one is 1."""
    if facts.sex is None or facts.reference_sex is None:
        return None
    return X_COPIES[facts.sex] - X_COPIES[facts.reference_sex]


def _shift_of_x(x: _SexChromosome, y: _SexChromosome | None, facts: SampleFacts) -> float:
    """How far from the baseline sex puts an unaltered X."""
    if (expected := _expected_shift(facts)) is not None:
        return x.shift_within(expected, STATED_SHIFT) or expected

    def allows(sex: str, reference: str) -> bool:
        return facts.sex in (None, sex) and facts.reference_sex in (None, reference)

    y_height = y.dominant if y else 0.0
    surplus_y = y_height >= TELLING_SHIFT and allows("male", "female")
    if surplus_y and (shift := x.shift_within(-1, UNSTATED_SHIFT)):
        return shift
    sex, reference = ("female", "male") if x.dominant > 0 else ("male", "female")
    fits = UNSTATED_SHIFT[0] <= abs(x.dominant) <= UNSTATED_SHIFT[1]
    if not (fits and allows(sex, reference) and x.is_shifted):
        return 0.0
    # A male's one Y lies as low as his X where the data count two of each as normal.
    y_agrees = y_height <= -TELLING_SHIFT and (sex == "female" or y_height > ABSENT)
    return x.dominant if facts.sex or y_agrees or x.is_shifted_to_its_ends else 0.0


def _inferred_sex(
    x: _SexChromosome | None, shift: float, y: _SexChromosome | None, reference: str | None
) -> str:
    """Unknown where X and Y disagree, as they do in a tumour that lost or gained either."""
    y_is_absent = y is not None and y.dominant < ABSENT
    if shift <= -TELLING_SHIFT:
        return "unknown" if y_is_absent else "male"
    if shift >= TELLING_SHIFT:
        return "unknown" if y and y.dominant > -TELLING_SHIFT else "female"
    if x and reference and abs(x.dominant) < UNSTATED_SHIFT[0]:
        return reference
    return "female" if x and y_is_absent else "unknown"


def _pseudoautosomal(
    probes: Probes, segments: Segments, x: slice, level: float, shift: float
) -> list[int]:
    """X's tips, where they lie with the autosomes: both sexes have two copies of them."""
    bounds = segments.bounds[x.start : x.stop + 1]
    tips = []
    for tip in {x.start, x.stop - 1}:
        first, stop = segments.bounds[tip : tip + 2]
        if (
            stop - first <= PSEUDOAUTOSOMAL_SHARE * (bounds[-1] - bounds[0])
            and probes.start[stop - 1] - probes.start[first] <= PSEUDOAUTOSOMAL_LENGTH
            and abs(segments.levels[tip] - level) < abs(shift) / 2
        ):
            tips.append(tip)
    return tips
