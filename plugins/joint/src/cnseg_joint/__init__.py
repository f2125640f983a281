"""One fit for the whole genome, with shared levels and a model of the array's own noise."""

from typing import ClassVar, Literal

from cnseg.plugin import Context, Field, Profile, Segmentation, Segmenter, hookimpl

ODDS = {"lowest": 0.01, "low": 0.08, "normal": 0.4, "high": 1.2, "highest": 4.0}
"""What each sensitivity multiplies the prior odds of a breakpoint by. Normal is below 1 because
the levels were fitted to the very changes that they now judge."""


class Joint(Segmenter):
    """Fits the whole genome with shared levels, and learns its noise, tails and waves."""

    name: ClassVar[str] = "joint"
    citation: ClassVar[str] = "cnseg's own method."
    shares_levels: ClassVar[bool] = True

    sensitivity: Literal["lowest", "low", "normal", "high", "highest"] = "normal"
    """Higher finds more faint and narrow changes, and makes more false calls."""
    min_step: float = Field(0.08, gt=0)
    """The least difference between two levels, in log2. Noise and waves may raise it."""

    def segment(self, profile: Profile, context: Context) -> Segmentation:
        from cnseg_joint.decode import decode
        from cnseg_joint.fit import learn
        from cnseg_joint.genome import Genome
        from cnseg_joint.model import Posterior
        from cnseg_joint.pairs import admit_extreme_pairs

        genome, posterior = Genome(profile, context), Posterior.empty(len(profile))
        model = learn(genome, self.min_step).with_odds(ODDS[self.sensitivity])
        genome.smooth(model, posterior)
        known = profile.values, posterior, profile.offsets.copy(), model.chain, genome.sd
        admit_extreme_pairs(*known, genome.weights)
        breakpoints, levels, probabilities, intervals = decode(*known)
        return Segmentation(
            breakpoints, levels, posterior.mean, probabilities=probabilities, intervals=intervals
        )


@hookimpl
def cnseg_segmenters() -> list[type[Segmenter]]:
    return [Joint]
