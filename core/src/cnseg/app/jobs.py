"""The commands that the command line and configs both run."""

import ast
from importlib import import_module
from pathlib import Path
from typing import Any

from cnseg.engine.job import Job

COMMANDS = {
    "segment": "segmenting",
    "import": "segmenting",
    "panel": "segmenting",
    "benchmark": "harness",
    "simulate": "harness",
    "score": "harness",
    "associate": "cohort",
    "classify": "cohort",
    "concordance": "cohort",
    "export": "results",
    "plot": "results",
}
"""With the package of each."""
_MODULES = {"import": "importing"}
"""Where Python does not allow the command's name."""


def job_type(command: str) -> type[Job]:
    """The class `NameJob`, from the module of the command's name."""
    module = import_module(f"cnseg.{COMMANDS[command]}.{_MODULES.get(command, command)}")
    return getattr(module, f"{command.title()}Job")


def summary(command: str) -> str:
    """The first line of its help, from its source: importing every job would slow `--help`."""
    source = Path(__file__).parents[1] / COMMANDS[command] / f"{_MODULES.get(command, command)}.py"
    classes = {getattr(node, "name", ""): node for node in ast.parse(source.read_bytes()).body}
    job: Any = classes[f"{command.title()}Job"]
    return str(ast.get_docstring(job)).partition("\n")[0]
