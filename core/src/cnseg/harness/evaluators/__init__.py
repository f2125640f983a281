"""The core's evaluators."""

from cnseg.harness.evaluators.breakpoints import BreakpointEvaluator, PowerEvaluator
from cnseg.harness.evaluators.calls import CallEvaluator, RocEvaluator
from cnseg.harness.evaluators.labels import LabelEvaluator
from cnseg.harness.evaluators.levels import LevelEvaluator
from cnseg.harness.evaluators.time import TimeEvaluator
from cnseg.harness.evaluators.tumour_fits import AllelicCopiesEvaluator, FitEvaluator
from cnseg.plugin import Evaluator, hookimpl


@hookimpl
def cnseg_evaluators() -> list[type[Evaluator]]:
    return [
        AllelicCopiesEvaluator,
        BreakpointEvaluator,
        CallEvaluator,
        FitEvaluator,
        LabelEvaluator,
        LevelEvaluator,
        PowerEvaluator,
        RocEvaluator,
        TimeEvaluator,
    ]
