"""Segmenters that are a function in R."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from cnseg.model.samples import Profile
from cnseg.plugin import processes
from cnseg.plugin.programs import ProgramSegmenter

_SERVER = Path(__file__).with_name("r_functions.R")
_PRINT_VERSIONS = (
    'cat("version R", format(getRversion()), fill = TRUE); '
    "for (name in commandArgs(TRUE)) if (nzchar(system.file(package = name))) "
    'cat("version", name, format(utils::packageVersion(name)), fill = TRUE)'
)


class RSegmenter(ProgramSegmenter):
    """Calls an R function on each chromosome's `values`, or on a genome's `probes`."""

    command: ClassVar[Sequence[str | Path]] = ("Rscript", _SERVER)
    installation: ClassVar[str] = "Install R."

    function: ClassVar[str | Path]
    """R code, or a file of it, whose last expression is the function."""
    packages: ClassVar[Sequence[str]] = ()
    """The R packages that it needs, which are attached first."""

    @classmethod
    def why_unavailable(cls) -> str | None:
        if reason := super().why_unavailable():
            return reason
        if lacking := [name for name in cls.packages if name not in cls.tool_versions()]:
            hint = "" if cls.installation == RSegmenter.installation else cls.installation
            return f"R lacks the package {', '.join(lacking)}. {hint}".strip()
        return None

    @classmethod
    def tool_versions(cls) -> Mapping[str, str]:
        program = "--default-packages=NULL", "-e", _PRINT_VERSIONS
        printed = processes.output_of(cls.command[0], *program, *cls.packages)
        return dict(re.findall(r"^version (\S+) (\S+)", printed, re.MULTILINE))

    def serving_command(self) -> tuple[str, ...]:
        """Each method has its own process, so that none sees what another has defined."""
        return (*super().serving_command(), self.name, *self.packages)

    def write_input(self, folder: Path, profile: Profile, seed: int) -> None:
        """As doubles, which R reads exactly and at no cost to the method's time."""
        columns = {k: c for k, c in self.columns_of(profile).items() if c.dtype != object}
        np.array(list(columns.values()), "<f8").tofile(folder / "probes.bin")
        code = self.function
        request = {
            "code": code.read_text(encoding="utf-8") if isinstance(code, Path) else code,
            "columns": list(columns),
            "weighted": profile.weights is not None,
            "seed": seed,
            "parameters": self.model_dump(mode="json"),
        }
        (folder / "request.R").write_text(_literal(request), encoding="utf-8")


def _literal(value: Any) -> str:
    """JSON's numbers and quoted strings are R's too."""
    if isinstance(value, dict):
        return f"list({', '.join(f'{_literal(k)} = {_literal(v)}' for k, v in value.items())})"
    if isinstance(value, list):
        return f"c({', '.join(map(_literal, value))})"
    if value is None or isinstance(value, bool):
        return "NULL" if value is None else str(value).upper()
    return json.dumps(value, ensure_ascii=False)
