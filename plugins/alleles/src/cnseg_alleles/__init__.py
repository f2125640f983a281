"""Both alleles: loss of heterozygosity, a tumour's purity and ploidy, and whole copy numbers."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from cnseg.plugin import (
    ALLELE_DIFFERENCE,
    ALLELE_TRACKS,
    BAF,
    Baseline,
    Column,
    Estimate,
    Estimator,
    Profile,
    Segmentation,
    Segments,
    hookimpl,
)

CNSEG_API_VERSION = 4

_FREQUENCIES = (BAF, ALLELE_DIFFERENCE)
_BAF = {"baf": Column("The minor allele's frequency at heterozygous sites; 0.5 is balance")}


class Purity(Estimator):
    """Finds a tumour's purity and ploidy from its ratios, and from its alleles if it has them."""

    name: ClassVar[str] = "purity"
    citation: ClassVar[str] = "cnseg's own method."
    uses_tracks: ClassVar[Sequence[str]] = ALLELE_TRACKS
    uses_facts: ClassVar[Sequence[str]] = ()
    adds_columns: ClassVar[Mapping[str, Column]] = _BAF
    adds_facts: ClassVar[Mapping[str, Column]] = {
        "purity": Column("The share of tumour cells"),
        "ploidy": Column("Their mean copy number on the autosomes"),
        "compression": Column("What the platform multiplies log ratios by"),
        "fit_probability": Column("That the purity is right to 0.05, and the ploidy to 0.3"),
        "sex": Column("female or male", str),
        "centre": Column("The unaltered autosomes' level"),
        "baseline_probability": Column("That of the chosen level, against the sample's others"),
    }

    def estimate(
        self, profile: Profile, segments: Segments, baseline: Baseline, facts: Mapping[str, Any]
    ) -> Estimate:
        from cnseg_alleles.fits import estimate_fit

        return estimate_fit(profile, segments, facts, needs_alleles=bool(self.acts_on))


class Alleles(Purity):
    """Adds the breakpoints that allele frequencies show, and then does what purity does."""

    name: ClassVar[str] = "alleles"
    takes_turns: ClassVar[bool] = True
    acts_on: ClassVar[Sequence[str]] = _FREQUENCIES

    def recut(self, profile: Profile, segments: Segments) -> Segmentation | None:
        from cnseg_alleles.breakpoints import with_allelic_breakpoints

        return with_allelic_breakpoints(profile, segments)


class Allelic(Estimator):
    """Gives each segment its alleles' copies, by the fit, and marks lost heterozygosity."""

    name: ClassVar[str] = "allelic"
    takes_turns: ClassVar[bool] = True
    citation: ClassVar[str] = "cnseg's own method."
    uses_tracks: ClassVar[Sequence[str]] = ALLELE_TRACKS
    uses_facts: ClassVar[Sequence[str]] = ("centre", "sex", "purity", "ploidy", "compression")
    adds_columns: ClassVar[Mapping[str, Column]] = {
        **_BAF,
        "copy_number": Column("Copies in the tumour's cells", int),
        "major": Column("The copies of the commoner allele", int),
        "minor": Column("The copies of the rarer allele", int),
        "cell_fraction": Column("The share of the tumour's cells that have those copies"),
        "loh": Column("Whether only one allele is left", bool),
        "roh": Column("Whether it is a run of homozygosity, which every cell has", bool),
    }

    def estimate(
        self, profile: Profile, segments: Segments, baseline: Baseline, facts: Mapping[str, Any]
    ) -> Estimate:
        if "compression" not in facts and profile.tracks.keys().isdisjoint(_FREQUENCIES):
            return Estimate()
        from cnseg_alleles.copies import allelic_columns

        return Estimate(columns=allelic_columns(profile, segments, baseline, facts))


@hookimpl
def cnseg_estimators() -> list[type[Estimator]]:
    return [Alleles, Allelic, Purity]
