from typing import TYPE_CHECKING, Annotated, ClassVar

from pydantic import Field, ValidationInfo, field_validator

from cnseg.contracts.evaluation import Suite
from cnseg.contracts.method import Settings, UserPath
from cnseg.contracts.segmentation import DEFAULT_SEED
from cnseg.harness.specs import Spec, expand, files_of, written
from cnseg.jobs.base import Display, Job, Positional

if TYPE_CHECKING:
    from cnseg.harness.simulation import Simulation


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
        suite, *others = expand(Suite, [spec], info.context)
        if others:
            raise ValueError("a sweep is several suites, and one is simulated at a time")
        return written(suite)

    def run(self, display: Display) -> "Simulation":
        from cnseg.harness.simulation import Simulation
        from cnseg.results.folder import result_folder

        (suite,) = expand(Suite, [self.suite])
        with result_folder(self.output, self.config, files_of(suite)) as staging:
            simulation = Simulation.draw(suite, self.replicates, self.seed)
            simulation.write(staging)
        display.say(f"Simulated {len(simulation.cohort)} samples into {self.output}")
        return simulation
