"""The commands that the command line and configs both run."""

from importlib import import_module

from cnseg.engine.job import Job

COMMANDS = {
    "segment": "segmenting",
    "benchmark": "harness",
    "simulate": "harness",
    "score": "harness",
    "associate": "cohort",
    "classify": "cohort",
    "concordance": "cohort",
    "export": "segmenting",
    "plot": "segmenting",
}
"""With the package of each."""


def job_type(command: str) -> type[Job]:
    """The class `NameJob`, from the module of the command's name."""
    module = import_module(f"cnseg.{COMMANDS[command]}.{command}")
    return getattr(module, f"{command.title()}Job")
