"""The patterns that samples share, and how much of each one sample has.

A pattern is a weighted sum of the samples' residuals, kept with its weights. That lets a sample
that was learned from be corrected with the others alone.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cnseg.plugin import Floats, Indices, Learned, Mask
from cnseg_panel.noise import spread
from cnseg_panel.pieces import pieces

FIRST_PIECE, LONGEST_PIECE = 100, 300
"""In bins. Levels are free to differ between pieces, so a change that was missed does no harm."""
ROUNDS = 3
ROBUST_FROM = 2.0
"""In SDs. A bin that lies further out loses weight with the square of its distance."""
MOST_BIAS = 1.5
SIGNATURE_BINS = 64
_PENALTIES = 10.0 ** np.arange(2, -5.1, -0.25)
"""Of equals, the strongest stands."""
_CELLS_AT_ONCE = 4_000_000

Matrix = NDArray[np.float32]
"""By sample and bin. It is the one large array, and is worked on in place."""


def blocks(rows: int, columns: int) -> list[slice]:
    """Of columns, small enough that no temporary array rivals the matrix."""
    step = 1 + _CELLS_AT_ONCE // max(rows, 1)
    return [slice(first, first + step) for first in range(0, columns, step)]


def leading(residuals: Matrix, weights: NDArray[np.floating], most: int) -> Floats:
    """The loadings of the strongest patterns: a row for each, with a column for each sample."""
    return np.linalg.eigh(gram_of(residuals, weights))[1].T[::-1][:most]


def gram_of(residuals: Matrix, weights: NDArray[np.floating]) -> Floats:
    gram = np.zeros((len(residuals), len(residuals)))
    for own in blocks(*residuals.shape):
        scaled = residuals[:, own] * np.sqrt(weights[own], dtype=np.float32)
        gram += scaled @ scaled.T
    return gram


def signature_of(values: NDArray[np.floating]) -> NDArray[np.float32]:
    """A few of a sample's values, or of each row's, by which it is known again."""
    places = np.linspace(0, values.shape[-1] - 1, SIGNATURE_BINS).astype(int)
    return values[..., places].astype(np.float32)


@dataclass(frozen=True)
class Patterns:
    values: Floats
    """By pattern and bin."""
    loadings: Floats
    """By pattern and sample."""
    groups: Indices
    """Patterns of one group are sums of the same residuals."""
    signatures: NDArray[np.float32]

    @classmethod
    def of(cls, learned: Learned) -> "Patterns":
        others = (learned.overall[key] for key in ("loadings", "groups", "signatures"))
        return cls(learned.per_probe["patterns"], *others)

    def mixtures_without(self, values: Floats) -> Floats:
        """A projection onto the mixtures of patterns that hold nothing of this sample."""
        projection, gaps = np.eye(len(self.values)), np.abs(self.signatures - signature_of(values))
        known = np.isfinite(gaps)
        same = known.any(axis=1) & ~(gaps > 1e-5).any(axis=1)
        for group in np.unique(self.groups) if same.any() else ():
            own = self.loadings[:, same] * (self.groups == group)[:, None]
            projection -= own @ np.linalg.pinv(own, rcond=1e-9)
        return projection

    def removed_from(
        self, values: Floats, weights: Floats, kinds: list[Mask], offsets: Indices, allowed: Floats
    ) -> Floats:
        """`values` without their share of the `allowed` mixtures. Bins of weight 0 have no say."""
        if not (len(self.values) and weights.any()):
            return values
        corrected, known = values, np.where(weights > 0, values, 0)
        bounds = np.union1d(offsets, np.arange(0, len(values), FIRST_PIECE))
        for done in range(ROUNDS):
            current = np.where(weights > 0, corrected, 0)
            if done == ROUNDS - 1:
                found = pieces(current, weights, offsets)[0]
                bounds = np.union1d(found, np.arange(0, len(values), LONGEST_PIECE))
            scores = _centred(current, weights, bounds) * np.sqrt(weights)
            weights = weights.copy()
            for kind in kinds:  # each kind of bin has its own depth, and so its own noise
                scale = spread(scores[kind & (weights > 0)])
                weights[kind], scores[kind] = weights[kind] / scale**2, scores[kind] / scale
            robust = weights / np.maximum(np.abs(scores) / ROBUST_FROM, 1) ** 2
            bias = _fitted(self.values, _centred(known, robust, bounds), robust, bounds, allowed)
            corrected = values - bias
        # A strong bias bends, as GC's does, so its square and cube are fitted too.
        held = bias.clip(-MOST_BIAS, MOST_BIAS)
        bent = np.array(
            [kind * own for kind in kinds for own in (held, held * held, held * held * held)]
        )
        left = _centred(known - bias, robust, bounds)
        return corrected - _fitted(bent, left, robust, bounds, np.eye(len(bent)))


def _fitted(
    patterns: Floats, centred: Floats, weights: Floats, bounds: Indices, allowed: Floats
) -> Floats:
    """Ridge regression within the pieces, with the penalty of least generalised CV error."""
    weighted = patterns * weights
    sums = np.add.reduceat(weighted, bounds[:-1], axis=1)
    masses = np.maximum(np.add.reduceat(weights, bounds[:-1]), 1e-300)
    gram = allowed @ (weighted @ patterns.T - (sums / masses) @ sums.T) @ allowed
    sizes, axes = np.linalg.eigh(gram)
    sizes, along = sizes.clip(0), axes.T @ (allowed @ (weighted @ centred))
    typical = max(np.median(np.diag(gram)), sizes[-1] * 1e-6, 1e-12)
    shrink = 1 / (sizes + typical * _PENALTIES[:, None])
    left = weights @ centred**2 - (shrink * (2 - sizes * shrink)) @ along**2
    freedom = np.count_nonzero(weights) - len(masses) - shrink @ sizes
    best = (left.clip(0) / np.maximum(freedom, 1e-3) ** 2).argmin()
    return allowed @ (axes @ (shrink[best] * along)) @ patterns


def _centred(values: Floats, weights: Floats, bounds: Indices) -> Floats:
    masses = np.maximum(np.add.reduceat(weights, bounds[:-1]), 1e-300)
    return values - (np.add.reduceat(values * weights, bounds[:-1]) / masses).repeat(
        np.diff(bounds)
    )
