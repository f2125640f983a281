"""The hooks through which a plugin registers its classes. They do nothing else."""

from collections.abc import Sequence

import pluggy

from cnseg.contracts.evaluation import Evaluator, Suite
from cnseg.contracts.reading import Reader
from cnseg.contracts.segmentation import Caller, Merger, Segmenter

PROJECT = "cnseg"
hookspec = pluggy.HookspecMarker(PROJECT)
hookimpl = pluggy.HookimplMarker(PROJECT)

KINDS = (Segmenter, Merger, Caller, Evaluator, Suite, Reader)


@hookspec
def cnseg_segmenters() -> Sequence[type[Segmenter]] | None:
    """Methods that cut a profile into segments."""


@hookspec
def cnseg_mergers() -> Sequence[type[Merger]] | None:
    """Methods that give segments common levels."""


@hookspec
def cnseg_callers() -> Sequence[type[Caller]] | None:
    """Methods that call gains and losses."""


@hookspec
def cnseg_evaluators() -> Sequence[type[Evaluator]] | None:
    """Methods that score a result against the truth."""


@hookspec
def cnseg_suites() -> Sequence[type[Suite]] | None:
    """Sources of profiles whose truth is known."""


@hookspec
def cnseg_readers() -> Sequence[type[Reader]] | None:
    """File formats."""
