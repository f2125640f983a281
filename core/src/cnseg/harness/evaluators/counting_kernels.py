"""Scoring on segments, not on probes: its cost does not grow with a profile's length."""

import numpy as np

from cnseg.plugin import Floats, Indices, inline, kernel, sort_in_place


@kernel
def count_matches(found: Indices, true: Indices, offsets: Indices, within: int) -> int:
    """Pairs of breakpoints, one to one and on one chromosome, at most `within` probes apart.

    `found` and `true` are bounds, so both hold all of `offsets`.
    """
    count = i = j = 0
    for chromosome in range(len(offsets) - 1):
        end = offsets[chromosome + 1]
        i, j = i + 1, j + 1
        while found[i] < end or true[j] < end:
            if found[i] < end and true[j] < end and abs(found[i] - true[j]) <= within:
                count, i, j = count + 1, i + 1, j + 1
            elif found[i] < true[j]:
                i += 1
            else:
                j += 1
    return count


@kernel
def count_strays(found: Indices, true: Indices, offsets: Indices, within: int) -> int:
    """Found breakpoints that have no true one on their chromosome within `within` probes."""
    count = i = j = 0
    for chromosome in range(len(offsets) - 1):
        low, high = offsets[chromosome], offsets[chromosome + 1]
        i += 1
        while found[i] < high:
            while true[j] < max(found[i] - within, low + 1):
                j += 1
            count += true[j] > min(found[i] + within, high - 1)
            i += 1
    return count


@kernel
def detected_runs(found: Indices, true: Indices, offsets: Indices, within: int) -> Floats:
    """For each true run, 1 if bounds on its chromosome lie near both its start and its end."""
    detected = np.zeros(len(true) - 1)
    chromosome = first = 0
    for run in range(len(detected)):
        start, end = true[run], true[run + 1]
        if start == offsets[chromosome + 1]:
            chromosome += 1
        low, high = offsets[chromosome], offsets[chromosome + 1]
        # A chromosome's end is no finding, unless the run reaches it.
        while found[first] < max(start - within, low + (start > low)):
            first += 1
        last = first + 1
        if found[first] > min(start + within, high - 1):
            continue
        while found[last] < min(end - within, high):
            last += 1
        if end == high or found[last] <= min(end + within, high - 1):
            detected[run] = 1.0
    return detected


@inline
def _pieces(
    found: Indices, values: Floats, true: Indices, levels: Floats
) -> tuple[Floats, Floats, Floats]:
    """Where neither the result nor the truth changes: each piece's size, value and true level."""
    room = len(values) + len(levels)
    sizes, ours, theirs = np.empty(room), np.empty(room), np.empty(room)
    count = i = j = 0
    while i < len(values):
        end = min(found[i + 1], true[j + 1])
        sizes[count] = end - max(found[i], true[j])
        ours[count], theirs[count] = values[i], levels[j]
        count, i, j = count + 1, i + (found[i + 1] == end), j + (true[j + 1] == end)
    return sizes[:count], ours[:count], theirs[:count]


@inline
def _grouped(keys: Floats, sizes: Floats) -> tuple[Floats, Floats, Floats]:
    """The keys in order, the size of each group at its first key, and each key's group."""
    ordered, totals, groups = np.empty(len(keys)), np.zeros(len(keys)), np.empty(len(keys))
    for i in range(len(keys)):
        ordered[i] = keys[i]
    sort_in_place(ordered)
    for i in range(len(keys)):
        low, high = 0, len(keys)
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if ordered[middle] < keys[i] else (low, middle)
        totals[low] += sizes[i]
        groups[i] = low
    return ordered, totals, groups


@inline
def _pairs_within(sizes: Floats) -> float:
    pairs = 0.0
    for size in sizes:
        pairs += size * (size - 1) / 2
    return pairs


@inline
def _weighted_median(values: Floats, sizes: Floats, total: int) -> float:
    ordered, totals, _ = _grouped(values, sizes)
    lower = upper = passed = 0.0
    for i in range(len(ordered)):
        if totals[i] and passed <= (total - 1) // 2:
            lower = ordered[i]
        if totals[i] and passed <= total // 2:
            upper = ordered[i]
        passed += totals[i]
    return (lower + upper) / 2


@kernel
def level_errors(
    found: Indices, values: Floats, true: Indices, levels: Floats
) -> tuple[float, float, float]:
    """The sum of squared errors, the median absolute error, and the share of discordant pairs."""
    sizes, ours, theirs = _pieces(found, values, true, levels)
    _, our_sizes, our_groups = _grouped(ours, sizes)
    _, true_sizes, true_groups = _grouped(theirs, sizes)
    errors, both, squares = np.empty(len(sizes)), np.empty(len(sizes)), 0.0
    for i in range(len(sizes)):
        errors[i] = abs(ours[i] - theirs[i])
        squares += sizes[i] * errors[i] ** 2
        both[i] = our_groups[i] * len(sizes) + true_groups[i]
    agreed = _pairs_within(_grouped(both, sizes)[1])
    discordant = _pairs_within(our_sizes) + _pairs_within(true_sizes) - 2 * agreed
    probes = found[-1]
    return (
        squares,
        _weighted_median(errors, sizes, probes),
        discordant / (probes * (probes - 1) / 2),
    )


@kernel
def call_counts(
    found: Indices, calls: Floats, true: Indices, levels: Floats
) -> tuple[float, float, float, float]:
    """Probes that are altered; altered and called; unaltered but called; called the wrong way."""
    sizes, ours, theirs = _pieces(found, calls, true, levels)
    altered = hits = false = reversed_ = 0.0
    for i in range(len(sizes)):
        if theirs[i] != 0:
            altered += sizes[i]
            hits += sizes[i] * (ours[i] != 0)
            reversed_ += sizes[i] * (ours[i] * theirs[i] < 0)
        elif ours[i] != 0:
            false += sizes[i]
    return altered, hits, false, reversed_


@kernel
def altered_probes(found: Indices, true: Indices, levels: Floats) -> Floats:
    """For each segment, how many of its probes are truly altered."""
    counts = np.zeros(len(found) - 1)
    i = j = 0
    while i < len(counts):
        end = min(found[i + 1], true[j + 1])
        counts[i] += (end - max(found[i], true[j])) * (levels[j] != 0)
        i, j = i + (found[i + 1] == end), j + (true[j + 1] == end)
    return counts


@kernel
def roc(
    scores: Floats, order: Indices, positives: Floats, negatives: Floats, grid: Floats
) -> tuple[float, Floats]:
    """The area under the ROC curve, and its height at each of the increasing rates in `grid`.

    Item `i` stands for `positives[i]` and `negatives[i]` probes; `order` sorts `scores`.
    """
    all_positive = all_negative = 0.0
    for i in range(len(scores)):
        all_positive, all_negative = all_positive + positives[i], all_negative + negatives[i]
    heights = np.empty(len(grid))
    for point in range(len(grid)):
        heights[point] = 1.0 if all_positive and all_negative else np.nan
    area = x = y = hits = false = 0.0
    point = 0
    for rank in range(len(order) - 1, -1, -1):
        item = order[rank]
        hits, false = hits + positives[item], false + negatives[item]
        if rank and scores[order[rank - 1]] == scores[item]:
            continue  # no threshold parts a tie
        next_x, next_y = false / all_negative, hits / all_positive
        while point < len(grid) and grid[point] < next_x:
            heights[point] = y + (next_y - y) * (grid[point] - x) / (next_x - x)
            point += 1
        area += (next_x - x) * (y + next_y) / 2
        x, y = next_x, next_y
    return area, heights
