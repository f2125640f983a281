"""A result folder, as what its command returned."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cnseg.files.result_folder import finish_killed_run
from cnseg.files.run_record import read_record
from cnseg.model.errors import CnsegError
from cnseg.segmenting.result import Result, open_segments

if TYPE_CHECKING:
    from cnseg.harness.benchmark_result import Benchmark


def open_result(folder: str | PathLike[str]) -> Any:
    """The `Result` that `cnseg segment` wrote, or the `Benchmark` of `benchmark` or `score`."""
    folder = Path(folder)
    if folder.is_dir():
        finish_killed_run(folder)
        if (record := read_record(folder))["config"]["command"] in ("benchmark", "score"):
            from cnseg.harness.benchmark_folder import open_benchmark

            return open_benchmark(folder, record)
    return open_segments(folder)


def opened(given: Any) -> "Result | Benchmark":
    if isinstance(given, str | PathLike):
        return open_result(given)
    if not isinstance(given, Result):
        from cnseg.harness.benchmark_result import Benchmark

        if not isinstance(given, Benchmark):
            raise CnsegError("expected what segment() or benchmark() returned, or its folder")
    return given
