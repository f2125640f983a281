"""A job is one command with its settings, whether from the command line or from a config.

Job modules stay light: what a job needs to do its work, it imports in `run`.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cnseg.jobs.base import Job

COMMANDS = (
    "segment",
    "benchmark",
    "simulate",
    "score",
    "associate",
    "classify",
    "concordance",
    "export",
    "plot",
)


def job_type(command: str) -> "type[Job]":
    """The class `NameJob` in the module `cnseg.jobs.name`."""
    found: type[Job] = getattr(import_module(f"{__name__}.{command}"), f"{command.title()}Job")
    return found
