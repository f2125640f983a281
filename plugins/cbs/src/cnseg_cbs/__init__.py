"""Circular binary segmentation, as DNAcopy does it."""

from dataclasses import replace
from typing import ClassVar, Literal

import numpy as np

from cnseg.plugin import (
    Chromosome,
    ChromosomeSegmenter,
    Context,
    Field,
    Indices,
    Profile,
    Segmentation,
    Segmenter,
    TuningGrid,
    hookimpl,
    segment_means,
)


class Cbs(ChromosomeSegmenter):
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

    def segment(self, profile: Profile, context: Context) -> Segmentation:
        from cnseg_cbs.tails import breakpoint_p_values

        if not self.weighted:
            profile = replace(profile, weights=None)
        if self.smooth:
            from cnseg_cbs.outliers import smooth_outliers

            profile = replace(profile, values=smooth_outliers(profile))
        breakpoints = np.asarray(super().segment(profile, context).breakpoints)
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

    def segment_chromosome(self, chromosome: Chromosome) -> Indices:
        values, weights = chromosome.values, chromosome.kernel_weights
        if self.stop == "mbic":
            from cnseg_cbs.mbic_stop import split_while_mbic_falls

            breakpoints = split_while_mbic_falls(values, weights, self.min_width)
        else:
            from cnseg_cbs.splitting import split_while_significant

            hybrid = self.p_method == "hybrid"
            breakpoints = split_while_significant(
                values,
                weights,
                self.alpha,
                self.permutations,
                self.min_width,
                hybrid,
                chromosome.seed,
            )
        if self.undo == "prune":
            from cnseg_cbs.undo import prune

            return prune(values, weights, breakpoints, self.undo_prune)
        return breakpoints


@hookimpl
def cnseg_segmenters() -> list[type[Segmenter]]:
    return [Cbs]
