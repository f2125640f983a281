"""The cohort analyses from Python. `options` are those of the commands of the same names."""

from collections.abc import Iterable
from typing import Any, TypeVar

from cnseg.cohort.association import Association, find_association
from cnseg.cohort.classification import Classification, cross_validate
from cnseg.cohort.concordance import Concordance, Results, find_concordance
from cnseg.cohort.options import (
    AssociationOptions,
    ClassificationOptions,
    ConcordanceOptions,
    TraitOptions,
)
from cnseg.cohort.sheet import SheetLike
from cnseg.cohort.study import Study
from cnseg.contracts.method import Method
from cnseg.jobs.base import Display
from cnseg.jobs.options import validated
from cnseg.model.samples import Sample
from cnseg.result import Result

Options = TypeVar("Options", bound=TraitOptions)


def associate(
    cohort: Iterable[Sample] | Result,
    phenotypes: SheetLike,
    trait: str | None = None,
    **options: Any,
) -> Association:
    """Find the probes and regions at which two classes of samples differ.

    `cohort` is from `cnseg.read`; or from `cnseg.segment`, whose segments are then used as they
    stand. `phenotypes` is a file or DataFrame with the column `trait`, or a Series or mapping by
    sample name.
    """
    return find_association(*_study(AssociationOptions, cohort, phenotypes, trait, options))


def classify(
    cohort: Iterable[Sample] | Result,
    phenotypes: SheetLike,
    trait: str | None = None,
    **options: Any,
) -> Classification:
    """Measure how well copy number predicts a sample's class. Arguments are as for `associate`."""
    return cross_validate(*_study(ClassificationOptions, cohort, phenotypes, trait, options))


def concordance(
    results: Results,
    replicates: "SheetLike | None" = None,
    **options: Any,
) -> Concordance:
    """Compare the calls of results, or of their folders, between methods and between replicates.

    A mapping gives the results their names. `replicates` gives each sample's individual, in any
    form that `associate` takes phenotypes in.
    """
    settings = validated(ConcordanceOptions, options)
    return find_concordance(results, replicates, settings, Display())


def _study(
    model: type[Options],
    cohort: Iterable[Sample] | Result,
    phenotypes: SheetLike,
    trait: str | None,
    options: dict[str, Any],
) -> tuple[Study, Options]:
    if "merge" in options:
        options["merge"] = options["merge"] or "none"
    instances = {key: value for key, value in options.items() if isinstance(value, Method)}
    labels = {key: method.label for key, method in instances.items()}
    settings = validated(model, options | labels | {"trait": trait})
    if isinstance(cohort, Result):
        settings = settings.following(cohort.config)
    return Study.of(cohort, phenotypes, settings, instances, Display()), settings
