"""The loops, which numba compiles on first use."""

from cnseg.plugin import Floats, kernel


@kernel
def best_cut(values: Floats, weights: Floats) -> tuple[int, float]:
    """The index at which the weighted means on either side differ most, and the score there.

    The score is their difference over its standard error, where a probe of weight 1 has SD 1.
    """
    weight = total = 0.0
    for i in range(len(values)):
        weight += weights[i]
        total += weights[i] * values[i]

    best, best_score = 0, 0.0
    left_weight = left_total = 0.0
    for cut in range(1, len(values)):
        left_weight += weights[cut - 1]
        left_total += weights[cut - 1] * values[cut - 1]
        right_weight = weight - left_weight
        difference = left_total / left_weight - (total - left_total) / right_weight
        score = abs(difference) * (left_weight * right_weight / weight) ** 0.5
        if score > best_score:
            best, best_score = cut, score
    return best, best_score
