"""A tumour's purity and ploidy."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from cnseg.plugin import Baseline, Column, Estimate, Estimator, Profile, Segments, hookimpl

CNSEG_API_VERSION = 2


class Purity(Estimator):
    """Finds the purity and ploidy at which the segments' ratios best fit whole copy numbers."""

    name: ClassVar[str] = "purity"
    citation: ClassVar[str] = "cnseg's own method."
    uses_facts: ClassVar[Sequence[str]] = ("centre",)
    adds_facts: ClassVar[Mapping[str, Column]] = {
        "purity": Column("The share of tumour cells"),
        "ploidy": Column("Their mean copy number on the autosomes"),
        "fit_probability": Column("That the purity is right to 0.05, and the ploidy to 0.3"),
    }

    def estimate(
        self, profile: Profile, segments: Segments, baseline: Baseline, facts: Mapping[str, Any]
    ) -> Estimate:
        from cnseg_alleles.lattice import best_fit

        if {"purity", "ploidy"} <= facts.keys():
            return Estimate()
        found = best_fit(
            profile, segments, baseline.level, facts.get("purity"), facts.get("ploidy")
        )
        return Estimate(found and dict(zip(self.adds_facts, found, strict=True)))


@hookimpl
def cnseg_estimators() -> list[type[Estimator]]:
    return [Purity]
