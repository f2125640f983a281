"""The core's own methods. They use the public contract alone, as any plugin does."""

from cnseg.builtin.baseline_caller import BaselineCaller
from cnseg.builtin.centre_estimator import CentreEstimator
from cnseg.builtin.cluster_merger import ClusterMerger
from cnseg.builtin.copies_estimator import CopiesEstimator
from cnseg.builtin.gc_normaliser import GcNormaliser
from cnseg.builtin.paper_callers import LevelCaller, ThresholdCaller
from cnseg.builtin.sex_estimator import SexEstimator
from cnseg.builtin.weights_normaliser import WeightsNormaliser
from cnseg.plugin import Caller, Estimator, Merger, Normaliser, hookimpl


@hookimpl
def cnseg_normalisers() -> list[type[Normaliser]]:
    return [GcNormaliser, WeightsNormaliser]


@hookimpl
def cnseg_mergers() -> list[type[Merger]]:
    return [ClusterMerger]


@hookimpl
def cnseg_estimators() -> list[type[Estimator]]:
    return [CentreEstimator, CopiesEstimator, SexEstimator]


@hookimpl
def cnseg_callers() -> list[type[Caller]]:
    return [BaselineCaller, LevelCaller, ThresholdCaller]
