"""`cnseg simulate`."""

from pathlib import Path
from typing import Annotated, Any, ClassVar

from pydantic import Field, ValidationInfo, field_validator

from cnseg.engine.job import Display, Job, Positional
from cnseg.engine.specs import Spec, expand, written
from cnseg.files.inputs import AnyPath
from cnseg.harness.simulation import Simulation
from cnseg.model.errors import CnsegError
from cnseg.model.settings import Settings, UserPath, validated
from cnseg.plugin.evaluation import Suite
from cnseg.plugin.segmentation import DEFAULT_SEED


def simulate(suite: Spec | Suite, *, output: AnyPath | None = None, **options: Any) -> Simulation:
    """A suite's profiles and their truth. `options` are `replicates` and `seed`."""
    found, settings = one_suite(suite), validated(SimulateOptions, options)
    simulation = Simulation.draw(found, settings.replicates, settings.seed)
    if output is not None:
        folder = Path(output).expanduser().absolute()
        config = {"command": SimulateJob.command, **settings.model_dump(), "suite": written(found)}
        simulation.save(folder, config, found)
    return simulation


def one_suite(spec: Spec | Suite, context: object = None) -> Suite:
    suite, *others = expand(Suite, [spec], context)
    if others:
        raise CnsegError(f"suite '{suite.name}': a sweep is several suites; simulate one at a time")
    return suite


class SimulateOptions(Settings):
    replicates: int | None = Field(None, ge=1, le=100_000)
    """By default the suite's own number, or one where a replicate is a whole cohort."""
    seed: int = Field(DEFAULT_SEED, ge=0, lt=2**31)
    """A benchmark with this seed scores the same profiles."""


class SimulateJob(SimulateOptions, Job):
    """Write simulated profiles and their truth, as profiles.tsv and truth.tsv."""

    command: ClassVar[str] = "simulate"

    suite: Annotated[Spec, Positional("SUITE")]
    """NAME or NAME:key=value,key=value, such as tumour, wavy or germline."""
    output: UserPath
    """The folder to write."""

    @field_validator("suite")
    @classmethod
    def _one_suite(cls, spec: Spec, info: ValidationInfo) -> Spec:
        return written(one_suite(spec, info.context))

    def run(self, display: Display) -> "Simulation":
        suite = one_suite(self.suite)
        simulation = Simulation.draw(suite, self.replicates, self.seed)
        simulation.save(self.output, self.config, suite)
        display.say(f"Simulated {len(simulation.cohort)} samples into {self.output}")
        return simulation
