"""`cnseg associate`, `classify` and `concordance`, and the suites that rank methods by them."""

from cnseg.cohort.association_evaluator import AssociationEvaluator
from cnseg.cohort.association_suite import AssociationSuite
from cnseg.cohort.replicates_evaluator import ReplicatesEvaluator
from cnseg.cohort.replicates_suite import ReplicatesSuite
from cnseg.plugin.evaluation import Evaluator, Suite
from cnseg.plugin.hooks import hookimpl


@hookimpl
def cnseg_suites() -> list[type[Suite]]:
    return [AssociationSuite, ReplicatesSuite]


@hookimpl
def cnseg_evaluators() -> list[type[Evaluator]]:
    return [AssociationEvaluator, ReplicatesEvaluator]
