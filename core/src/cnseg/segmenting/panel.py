"""`cnseg panel`."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, ClassVar

from pydantic import Field

from cnseg.engine.job import Display, Job, Positional
from cnseg.engine.pipeline import DEFAULT_PANEL, Pipeline, normalisers_for
from cnseg.files.inputs import cohort_of, read_samples
from cnseg.files.learned_file import save_learned
from cnseg.files.loose_files import loose_files
from cnseg.model.errors import CnsegError
from cnseg.model.samples import Cohort, Sample
from cnseg.model.settings import OneOrMore, UserPath, validated
from cnseg.plugin.normalisation import Normaliser
from cnseg.tables.opening import input_files
from cnseg.tables.probe_table import ReadOptions


def panel(normals: Any, output: str | PathLike[str], **options: Any) -> Path:
    """Save a panel of normals, from paths or a cohort. `options` are those of `cnseg panel`."""
    if not isinstance(normals, Cohort):
        return validated(PanelJob, {"normals": normals, "output": output, **options}).run(Display())
    job = validated(PanelJob, {"normals": output, "output": output, **options})
    return job.save(cohort_of(normals), [], Display())


class PanelJob(ReadOptions, Job):
    """Learn from normal samples once, and save a panel that --normals takes."""

    command: ClassVar[str] = "panel"

    normals: Annotated[list[UserPath], OneOrMore, Positional("NORMAL...")] = Field(min_length=1)
    """Files of normal samples, or folders of them."""
    output: UserPath
    """The file to write, such as panel.npz."""
    normalise: str = DEFAULT_PANEL
    """The normaliser that learns, as NAME or NAME:key=value."""

    def run(self, display: Display) -> Path:
        named = self.output in self.normals
        files = input_files(self.normals, [*self.reading_files, None if named else self.output])
        normals = read_samples(
            files, self, track=lambda own: display.track(own, len(own), "reading")
        )
        return self.save(normals, [*files, *self.reading_files], display)

    def save(self, normals: Iterable[Sample], inputs: list[Path], display: Display) -> Path:
        pipeline = Pipeline(normalisers_for([self.normalise]))
        learners: list[Normaliser] = pipeline.learns_from("normals")
        if not learners:
            raise CnsegError(f"the normaliser '{self.normalise}' does not learn from normals")
        with loose_files(self.output, inputs) as stage:
            staged, name = stage(self.output), learners[0].name
            save_learned(staged, name, pipeline.having_learned((), lambda: normals).learned[name])
        display.say(f"Wrote {self.output}")
        return self.output
