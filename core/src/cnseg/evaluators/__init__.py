"""The core's evaluators."""

from cnseg.evaluators.association import AssociationEvaluator
from cnseg.evaluators.breakpoints import BreakpointEvaluator, PowerEvaluator
from cnseg.evaluators.calls import CallEvaluator, RocEvaluator
from cnseg.evaluators.levels import LevelEvaluator
from cnseg.evaluators.replicates import ReplicatesEvaluator
from cnseg.evaluators.time import TimeEvaluator
from cnseg.plugin import Evaluator, hookimpl


@hookimpl
def cnseg_evaluators() -> list[type[Evaluator]]:
    return [
        AssociationEvaluator,
        BreakpointEvaluator,
        CallEvaluator,
        LevelEvaluator,
        PowerEvaluator,
        ReplicatesEvaluator,
        RocEvaluator,
        TimeEvaluator,
    ]
