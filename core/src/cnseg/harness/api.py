"""Benchmarks, simulations and scores from Python."""

from os import PathLike
from pathlib import Path
from typing import Any

from cnseg.contracts.evaluation import Suite
from cnseg.errors import CnsegError
from cnseg.harness.result import Benchmark
from cnseg.harness.run import run_study
from cnseg.harness.simulation import Simulation
from cnseg.harness.specs import Spec, expand, written
from cnseg.jobs.base import Display
from cnseg.jobs.benchmark import KIND_OF_KEY, BenchmarkOptions
from cnseg.jobs.options import validated
from cnseg.jobs.score import ScoreJob
from cnseg.jobs.simulate import SimulateJob, SimulateOptions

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
    return run_study(
        study, settings, config | {"output": folder and str(folder)}, folder, Display()
    )


def _listed(items: Any) -> list[Any]:
    listed = items if isinstance(items, list | tuple) else [items]
    return ["none" if item is None else item for item in listed]


def simulate(suite: Spec | Suite, *, output: Location | None = None, **options: Any) -> Simulation:
    """A suite's profiles and their truth. `options` are `replicates` and `seed`."""
    found, *others = expand(Suite, [suite])
    if others:
        raise CnsegError("a sweep is several suites, and one is simulated at a time")
    if output is not None:
        job = validated(SimulateJob, options | {"suite": written(found), "output": output})
        return job.run(Display())
    settings = validated(SimulateOptions, options)
    return Simulation.draw(found, settings.replicates, settings.seed)


def score(truth: Location, segments: Location | list[Location], **options: Any) -> Benchmark:
    """Score SEG files or result folders. `options` are those of `cnseg score`."""
    return validated(ScoreJob, options | {"truth": truth, "segments": segments}).run(Display())
