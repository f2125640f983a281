"""Benchmarks, simulations and scores from Python."""

from os import PathLike
from pathlib import Path
from typing import Any

from cnseg.contracts.evaluation import Suite
from cnseg.harness.result import Benchmark
from cnseg.harness.simulation import Simulation
from cnseg.harness.specs import Spec, expand, files_of, written
from cnseg.jobs.base import Display
from cnseg.jobs.benchmark import KIND_OF_KEY, BenchmarkOptions
from cnseg.jobs.options import validated
from cnseg.jobs.score import ScoreJob
from cnseg.jobs.simulate import SimulateJob, SimulateOptions, one_suite

Location = str | PathLike[str]


def benchmark(
    suite: Any = (), method: Any = (), *, output: Location | None = None, **options: Any
) -> Benchmark:
    """Rank methods on suites. `options` are those of `cnseg benchmark`, such as `replicates`.

    Each of `suite`, `method`, `merge`, `call` and `evaluator` is one item or a list. An item is
    written as on the command line or in a config, or is an instance, registered or not. With
    `output`, the result folder is written and an interrupted run resumes.
    """
    options |= {"suite": suite, "method": method}
    lists = {key: _listed(options.pop(key, ())) for key in KIND_OF_KEY}
    settings = validated(BenchmarkOptions, options)
    study = settings.study(**lists)
    config = settings.record(study) | {
        key: [written(method) for method in expand(KIND_OF_KEY[key], lists[key])]
        for key in ("suite", "evaluator")
    }
    folder = None if output is None else Path(output).expanduser().absolute()
    config["output"] = folder and str(folder)
    return settings.carry_out(study, config, folder, Display())


def _listed(items: Any) -> list[Any]:
    listed = items if isinstance(items, list | tuple) else [items]
    return ["none" if item is None else item for item in listed]


def simulate(suite: Spec | Suite, *, output: Location | None = None, **options: Any) -> Simulation:
    """A suite's profiles and their truth. `options` are `replicates` and `seed`."""
    found, settings = one_suite(suite), validated(SimulateOptions, options)
    simulation = Simulation.draw(found, settings.replicates, settings.seed)
    if output is not None:
        folder = Path(output).expanduser().absolute()
        config = {"command": SimulateJob.command, **settings.model_dump(), "suite": written(found)}
        simulation.save(folder, config | {"output": str(folder)}, files_of(found))
    return simulation


def score(truth: Location, segments: Location | list[Location], **options: Any) -> Benchmark:
    """Score SEG files or result folders. `options` are those of `cnseg score`."""
    return validated(ScoreJob, options | {"truth": truth, "segments": segments}).run(Display())
