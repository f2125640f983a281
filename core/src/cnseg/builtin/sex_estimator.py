"""A sample's sex, and what it explains on X and Y."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, NamedTuple

import numpy as np

from cnseg.plugin import (
    Baseline,
    Column,
    Estimate,
    Estimator,
    Floats,
    Indices,
    Mask,
    Probes,
    Profile,
    Segments,
    segments_on,
)

STATED_SHIFT = (0.1, 1.3)
"""Where the sexes differ, X's shift lies in this range: arrays compress it, some to a quarter."""
WHOLE_SHIFT, UNCOMPRESSED = (0.55, 1.15), 0.9
"""The same for reads, and for ratios whose fitted compression is at least this."""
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
SOME_Y, NO_Y = -2.5, -3.2
"""Reads so far below a man's still show a Y, as a tumour's normal cells keep it; or show none."""
SAME_COPIES, LIKE_A_LOSS, LIKE_A_GAIN = 0.1, 0.07, 0.22
"""X is lost or gained if such a share of the autosomes lies this near it. Tumours often lose X."""
SEVERAL_LOSSES, LARGE_LOSS = 3, 0.003
"""So many autosomes with such a share of the probes at one loss level show a tumour too."""
UNALTERED = 0.95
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


class _Sexes(NamedTuple):
    """The sample's and the reference's, where they are known."""

    sex: str | None
    reference_sex: str | None


class SexEstimator(Estimator):
    """Infers the sex from X and Y, and where that puts them when they are unaltered."""

    name: ClassVar[str] = "sex"
    takes_turns: ClassVar[bool] = True
    citation: ClassVar[str] = "cnseg's own method."
    uses_facts: ClassVar[Sequence[str]] = ("centre", "sex", "reference_sex", "compression")
    adds_facts: ClassVar[Mapping[str, Column]] = {"sex": Column("female or male", str)}

    def estimate(
        self, profile: Profile, segments: Segments, baseline: Baseline, facts: Mapping[str, Any]
    ) -> Estimate:
        level, known = baseline.level, _Sexes(facts.get("sex"), facts.get("reference_sex"))
        x, y = (_observe(profile.probes, segments, name, level) for name in "XY")
        unmeasured = [own] if (own := segments_on(profile.probes, segments, "M")) else []
        if not (x or y or unmeasured):
            return Estimate()
        neutral, stated, absent = baseline.neutral.copy(), baseline.stated.copy(), None
        if counted := "counted" in facts and y is not None:
            known = known._replace(sex=known.sex or _sex_by_reads(y, known.reference_sex))
        is_whole = "counted" in facts or facts.get("compression", 0) >= UNCOMPRESSED
        limits = WHOLE_SHIFT if is_whole else STATED_SHIFT
        near = partial(_autosomes_near, profile, segments, level)
        shift = _shift_of_x(x, y, known, near, limits) if x else 0.0
        sex = known.sex or _inferred_sex(x, shift, y, None if counted else known.reference_sex)
        if x:
            neutral[x.segments] += shift
            stated[x.segments] += _expected_shift(known) or 0.0
            if shift:
                paired = _pseudoautosomal(profile.probes, segments, x.segments, level, shift)
                neutral[paired], stated[paired] = level, baseline.stated[paired]
        if y and (sex == "female" or (sex is None and y.dominant < ABSENT)):
            unmeasured.append(y.segments)
        elif y and counted and known == ("male", "female"):  # the normals count two of Y
            one_copy = y.shift_within(-1, WHOLE_SHIFT) or -1
            neutral[y.segments] = stated[y.segments] = level + one_copy
        elif y and y.dominant < ABSENT:
            pass  # a man's, and so it was lost
        elif y and known == ("male", "female"):
            neutral[y.segments] = stated[y.segments] = level + y.dominant
        elif y and y.is_shifted and known != ("male", "male"):
            neutral[y.segments] += y.dominant
        # A Y that is not there, and the mitochondrion, have no copy number to be called against.
        for own in unmeasured:
            probes = slice(*segments.bounds[[own.start, own.stop]])
            mean = np.average(profile.values[probes], weights=profile.kernel_weights[probes])
            neutral[own] = stated[own] = mean
            absent = np.zeros(len(segments), dtype=bool) if absent is None else absent
            absent[own] = True
        return Estimate({"sex": sex}, neutral=neutral, stated=stated, absent=absent)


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


def _sex_by_reads(y: _SexChromosome | None, reference: str | None) -> str | None:
    """A Y shows a man whatever has become of his X."""
    if y and y.dominant > SOME_Y - (reference == "female"):
        return "male"
    return "female" if y and y.dominant < NO_Y and reference == "male" else None


def _expected_shift(facts: _Sexes) -> int | None:
    """Of X, in log2: one copy against two is −1, and two against one is 1."""
    if facts.sex is None or facts.reference_sex is None:
        return None
    return (facts.sex == "female") - (facts.reference_sex == "female")


def _shift_of_x(
    x: _SexChromosome,
    y: _SexChromosome | None,
    facts: _Sexes,
    autosomes_near: Callable[[float], Floats],
    limits: tuple[float, float],
) -> float:
    """How far from the baseline sex puts an unaltered X."""
    if (expected := _expected_shift(facts)) is not None:
        return x.shift_within(expected, limits) or expected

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
    if facts.sex or y_agrees:
        return x.dominant
    alike = autosomes_near(x.dominant)
    if alike.sum() >= (LIKE_A_LOSS if sex == "male" else LIKE_A_GAIN):
        return 0.0
    if sex == "male" and np.count_nonzero(alike >= LARGE_LOSS) >= SEVERAL_LOSSES:
        return 0.0
    # Without a Y it is a male only in a tumour, which can have lost that.
    if sex == "male" and y_height <= ABSENT and autosomes_near(0.0).sum() > UNALTERED:
        return 0.0
    return x.dominant if x.is_shifted_to_its_ends else 0.0


def _autosomes_near(profile: Profile, segments: Segments, level: float, height: float) -> Floats:
    """By chromosome, the share of all autosomal probes that lie there at about this height."""
    chromosomes = profile.probes.chromosome_of(segments.bounds[:-1])
    sizes = segments.sizes * profile.probes.autosomal[chromosomes]
    near = np.abs(segments.levels - level - height) < SAME_COPIES
    return np.bincount(chromosomes, sizes * near) / max(sizes.sum(), 1)


def _inferred_sex(
    x: _SexChromosome | None, shift: float, y: _SexChromosome | None, reference: str | None
) -> str | None:
    """Unknown where X and Y disagree, as they do in a tumour that lost or gained either."""
    y_is_absent = y is not None and y.dominant < ABSENT
    if shift <= -TELLING_SHIFT:
        return None if y_is_absent else "male"
    if shift >= TELLING_SHIFT:
        return None if y and y.dominant > -TELLING_SHIFT else "female"
    if x and reference and abs(x.dominant) < UNSTATED_SHIFT[0]:
        return reference
    return "female" if x and y_is_absent else None


def _pseudoautosomal(
    probes: Probes, segments: Segments, x: slice, level: float, shift: float
) -> list[int]:
    """X's tips, where they lie on the autosomes' side: both sexes have two copies of them."""
    bounds = segments.bounds[x.start : x.stop + 1]
    tips = []
    for tip in {x.start, x.stop - 1}:
        first, stop = segments.bounds[tip : tip + 2]
        if (
            stop - first <= PSEUDOAUTOSOMAL_SHARE * (bounds[-1] - bounds[0])
            and probes.start[stop - 1] - probes.start[first] <= PSEUDOAUTOSOMAL_LENGTH
            and (segments.levels[tip] - level) / shift < 0.5
        ):
            tips.append(tip)
    return tips
