"""CBS-BIC: the same arcs, best first, for as long as the modified BIC falls."""

import math

import numpy as np

from cnseg.plugin import Floats, Indices, best_interval, kernel, mbic, weighted_prefix_sums
from cnseg_cbs.tails import sum_of_squares

EXACT_FIT = 1e-12
"""Less than this share of the sum of squares is rounding error."""


@kernel
def split_while_mbic_falls(values: Floats, weights: Floats, min_width: int) -> Indices:
    n = len(values)
    sums, weight_sums = weighted_prefix_sums(values, weights)
    centre = sums[n] / weight_sums[n]
    rss = sum_of_squares(values, weights, centre)
    least_rss, log_lengths = EXACT_FIT * rss, 0.0

    def explained(low: int, high: int) -> float:
        weight = weight_sums[high] - weight_sums[low]
        return (sums[high] - sums[low] - centre * weight) ** 2 / weight

    # Each segment's ends, its best arc's ends and that arc's score; then which are yet to search.
    segments, scores = np.zeros((n, 4), np.int64), np.zeros(n)
    segments[0, 1] = n
    count, chosen, searched = 1, 0, 1
    while rss > least_rss:
        for k in range(searched - 1, count):
            s = chosen if k < searched else k
            low, high = segments[s, 0], segments[s, 1]
            mean = (sums[high] - sums[low]) / (weight_sums[high] - weight_sums[low])
            scores[s], start, end = best_interval(
                sums[low : high + 1], weight_sums[low : high + 1], mean, True, min_width, 0.0
            )
            segments[s, 2], segments[s, 3] = low + start, low + end
        searched, chosen = count, int(scores[:count].argmax())
        low, high, start, end = segments[chosen]

        # Cut at both ends of the arc, or at only one if that gives the lower criterion.
        best = (mbic(n, rss, count - 1, log_lengths), rss, log_lengths, low, high)
        for first, second in ((start, end), (start, high), (low, end)):
            left, logs = rss + explained(low, high), log_lengths - math.log((high - low) / n)
            cuts, narrowest = count - 2, n
            for a, b in ((low, first), (first, second), (second, high)):
                if a < b:
                    left, logs = left - explained(a, b), logs + math.log((b - a) / n)
                    cuts, narrowest = cuts + 1, min(narrowest, b - a)
            criterion = mbic(n, max(left, least_rss), cuts, logs)
            if cuts >= count and narrowest >= min_width and criterion < best[0]:
                best = (criterion, left, logs, first, second)
        _, rss, log_lengths, first, second = best
        segments[chosen, 0], segments[chosen, 1] = first, second
        for a, b in ((low, first), (second, high)):
            if a < b:
                segments[count, 0], segments[count, 1] = a, b
                count += 1
        if count == searched:
            break

    opens = np.zeros(n, np.bool_)
    for s in range(count):
        opens[segments[s, 0]] = segments[s, 0] > 0
    return np.nonzero(opens)[0]
