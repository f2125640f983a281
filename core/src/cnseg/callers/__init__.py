"""The core's callers."""

from cnseg.callers.baseline import BaselineCaller
from cnseg.callers.papers import LevelCaller, ThresholdCaller
from cnseg.plugin import Caller, hookimpl


@hookimpl
def cnseg_callers() -> list[type[Caller]]:
    return [BaselineCaller, LevelCaller, ThresholdCaller]
