"""Centroid clustering of segments: within each chromosome, then across the genome."""

import math
from itertools import pairwise

import numpy as np

from cnseg.plugin import (
    Floats,
    Indices,
    Profile,
    Segments,
    inline,
    kernel,
    median,
    new_tournament,
    set_key,
    winner,
)
from cnseg_glad.criterion import (
    closeness,
    inlier_moments,
    joined,
    misfit,
    moments_at,
    noise,
    set_moments,
)


def merged_levels(
    profile: Profile, segments: Segments, penalties: tuple[float, float], most: int, reach: float
) -> Floats:
    """For each segment, the median of its cluster's probes."""
    values, bounds = profile.values, segments.bounds
    table = _group_moments(values.copy(), bounds.copy(), reach)
    zone, zones = np.empty(len(segments), np.int64), 0
    for first, end in pairwise(bounds.searchsorted(profile.offsets).tolist()):
        sigma = noise(values[bounds[first] : bounds[end]])
        zone[first:end] = zones + _labels(table[first:end], sigma, penalties[0], most)
        zones = int(zone[first:end].max()) + 1

    table = _group_moments(*_grouped(values, segments, zone), reach)
    cluster = _labels(table, noise(values), penalties[1], most)[zone]
    probes, ends = _grouped(values, segments, cluster)
    return np.array([median(probes[a:b]) for a, b in pairwise(ends.tolist())])[cluster]


def _labels(table: Floats, sigma: float, penalty: float, most: int) -> Indices:
    order = table[:, 1].argsort(kind="stable")
    labels = np.empty(len(table), np.int64)
    labels[order] = cluster_sorted(table[order], sigma, penalty, most)
    return labels


def _grouped(values: Floats, segments: Segments, labels: Indices) -> tuple[Floats, Indices]:
    """The values in order of their segments' labels, and each label's bounds among them."""
    order = labels.argsort(kind="stable")
    sizes = segments.sizes[order]
    starts = np.append(0, sizes.cumsum())
    source = np.arange(len(values)) + (segments.bounds[order] - starts[:-1]).repeat(sizes)
    return values[source], starts[labels[order].searchsorted(np.arange(labels.max() + 2))]


@kernel
def _group_moments(probes: Floats, bounds: Indices, reach: float) -> Floats:
    """A row of moments for each `probes[bounds[i]:bounds[i + 1]]`. Reorders the probes."""
    table = np.empty((len(bounds) - 1, 3))
    for i in range(len(table)):
        set_moments(table, i, inlier_moments(probes[bounds[i] : bounds[i + 1]], reach))
    return table


@kernel
def cluster_sorted(table: Floats, sigma: float, penalty: float, most: int) -> Indices:
    """A cluster for each row of moments, which are in order of their means and are overwritten.

    GLAD applies the centroid update to plain, not squared, distances. On a line, that makes the
    distance of two clusters the gap between their means less each one's `spread`: half the mean
    distance among its members. The closest two are always neighbours.
    """
    count = len(table)
    before, after = np.empty(count + 1, np.int64), np.empty(count + 1, np.int64)
    gaps, spread, labels = np.empty(count), np.zeros(count), np.empty(count, np.int64)
    probes = 0.0
    for i in range(count):
        before[i], after[i] = i - 1, i + 1
        gaps[i] = table[i, 1] - table[i - 1, 1] if i else math.inf
        probes += table[i, 0]
    tournament = new_tournament(gaps)
    best = math.inf

    for clusters in range(count, 0, -1):
        if clusters <= most:
            score = _criterion(table, after, sigma, penalty * math.log(probes))
            if not score > best:
                best = score
                _label(after, labels)
        if clusters == 1:
            break
        right, _ = winner(tournament)
        left, beyond = before[right], after[right]
        low, high = moments_at(table, left), moments_at(table, right)
        p, q = low[0] / (low[0] + high[0]), high[0] / (low[0] + high[0])
        spread[left] = p * p * spread[left] + q * q * spread[right] + p * q * (high[1] - low[1])
        set_moments(table, left, joined(low, high))
        after[left], before[beyond] = beyond, left
        set_key(tournament, right, math.inf)
        for i in (left, beyond):
            if 0 < i < count:
                gap = table[i, 1] - table[before[i], 1]
                set_key(tournament, i, gap - spread[i] - spread[before[i]])
    return labels


@inline
def _criterion(table: Floats, after: Indices, sigma: float, weight: float) -> float:
    cluster = moments_at(table, 0)
    score, i = misfit(cluster, sigma), after[0]
    if i == len(table):
        return score + weight  # GLAD charges a single cluster as it would two equal ones
    while i < len(table):
        below, cluster = cluster, moments_at(table, i)
        score += misfit(cluster, sigma) + weight * closeness(below, cluster, sigma)
        i = after[i]
    return score


@inline
def _label(after: Indices, labels: Indices) -> None:
    label, end = -1, 0
    for i in range(len(labels)):
        if i == end:
            label, end = label + 1, after[i]
        labels[i] = label
