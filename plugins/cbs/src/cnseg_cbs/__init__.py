"""Circular binary segmentation, as DNAcopy does it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import ClassVar, Literal

import numpy as np

from cnseg.plugin import (
    Batch,
    BatchSegmenter,
    Context,
    Field,
    Floats,
    Indices,
    Profile,
    Segmentation,
    Segmenter,
    TuningGrid,
    alongside,
    hookimpl,
    segment_means,
)

CNSEG_API_VERSION = 4


class Cbs(BatchSegmenter):
    """Circular binary segmentation: split at the arc with the largest t, while significant."""

    name: ClassVar[str] = "cbs"
    citation: ClassVar[str] = (
        "Olshen AB, Venkatraman ES, Lucito R, Wigler M (2004). Biostatistics 5:557-572. "
        "Venkatraman ES, Olshen AB (2007). Bioinformatics 23:657-663."
    )
    tuning_grid: ClassVar[TuningGrid] = (
        {"alpha": (0.0001, 0.001, 0.01, 0.05), "smooth": (False, True)},
        {"smooth": (True,), "undo": ("sd",), "undo_sd": (1, 2, 3)},
    )

    alpha: float = Field(0.01, gt=0, lt=1)
    """The significance level of each split."""
    permutations: int = Field(10_000, ge=100, le=10_000_000)
    """The most that one test may use."""
    p_method: Literal["hybrid", "permutation"] = "hybrid"
    """Above 200 probes, hybrid approximates the long arcs' share of the p-value."""
    min_width: int = Field(2, ge=2, le=5)
    """The fewest probes in an arc."""
    weighted: bool = True
    """Use the probes' weights, where the input has them."""
    stop: Literal["alpha", "mbic"] = "alpha"
    """What ends the splitting: the test at alpha, or the modified BIC (CBS-BIC)."""
    smooth: bool = False
    """First pull lone outliers in towards their neighbours."""
    undo: Literal["none", "sd", "prune"] = "none"
    """Afterwards remove the splits that are small (sd) or that explain little (prune)."""
    undo_sd: float = Field(3.0, gt=0)
    """With undo=sd, the least step between neighbours' medians, in noise SDs."""
    undo_prune: float = Field(0.05, gt=0)
    """With undo=prune, the share by which a chromosome's sum of squares may grow."""

    def segment_together(self, profiles: Sequence[Profile], context: Context) -> list[Segmentation]:
        prepared = list(map(self._prepared, profiles))
        found = super().segment_together(prepared, context)
        return list(map(self._finished, prepared, found))

    def segment_batch(self, batch: Batch) -> Indices:
        if self.stop == "mbic":
            from cnseg_cbs.mbic_stop import split_while_mbic_falls

            found = _one_by_one(batch, lambda x, w, _: split_while_mbic_falls(x, w, self.min_width))
        else:
            from cnseg_cbs.splitting import split_each

            test = self.alpha, self.permutations, self.min_width, self.p_method == "hybrid"
            found = batch.run(split_each, batch.weights, *test, batch.seeds)
        if self.undo != "prune":
            return found
        from cnseg_cbs.undo import prune

        def pruned(values: Floats, weights: Floats, first: int) -> Indices:
            own = found[slice(*found.searchsorted((first, first + len(values))))] - first
            return prune(values, weights, own, self.undo_prune)

        return _one_by_one(batch, pruned)

    def _prepared(self, profile: Profile) -> Profile:
        if not self.weighted:
            profile = replace(profile, weights=None)
        if not self.smooth:
            return profile
        from cnseg_cbs.outliers import smooth_outliers

        return replace(profile, values=smooth_outliers(profile))

    def _finished(self, profile: Profile, found: Segmentation) -> Segmentation:
        from cnseg_cbs.tails import breakpoint_p_values

        breakpoints = np.asarray(found.breakpoints)
        if self.undo == "sd":
            from cnseg_cbs.undo import undo_small_steps

            breakpoints = undo_small_steps(profile, breakpoints, self.undo_sd)
        bounds = np.sort(np.concatenate((breakpoints, profile.offsets)))
        levels = segment_means(profile.values, profile.weights, bounds)
        opened = bounds.searchsorted(breakpoints)
        p_values = breakpoint_p_values(
            profile.values, profile.kernel_weights, bounds, levels, opened
        )
        return Segmentation(breakpoints, levels, p_values=p_values)


def _one_by_one(batch: Batch, cut: Callable[[Floats, Floats, int], Indices]) -> Indices:
    """`cut` gets a chromosome's values, its weights and its first probe."""
    spans = pairwise(batch.offsets.tolist())
    with alongside():
        return np.concatenate([a + cut(batch.values[a:b], batch.weights[a:b], a) for a, b in spans])


@hookimpl
def cnseg_segmenters() -> list[type[Segmenter]]:
    return [Cbs]
