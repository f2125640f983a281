"""`cnseg import`."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, ClassVar

from pydantic import Field

from cnseg.engine.job import Display, Job, Positional
from cnseg.engine.pipeline import Pipeline, estimators_for
from cnseg.files.annotation import Annotation
from cnseg.files.inputs import read_samples
from cnseg.files.outside_tables import SegmentTable
from cnseg.files.run_record import RECORD
from cnseg.files.sample_sheet import read_facts
from cnseg.files.scale import linear_centre
from cnseg.files.segment_files import write_fits
from cnseg.model.columns import Declared
from cnseg.model.errors import CnsegError, listed
from cnseg.model.facts import SampleFacts, StatedFacts, name_finder
from cnseg.model.samples import Sample
from cnseg.model.segment_table import IMPORTED_COLUMNS
from cnseg.model.segments import Fit
from cnseg.model.settings import OneOrMore, UserPath, validated
from cnseg.segmenting.findings import findings
from cnseg.segmenting.imported_fits import Importer
from cnseg.segmenting.result import Result, finish, holds_segments, open_segments, segment_folder
from cnseg.tables.opening import input_files
from cnseg.tables.probe_table import ReadOptions

AnyPath = str | PathLike[str]


def import_segments(
    segments: AnyPath | Iterable[AnyPath], output: AnyPath, **options: Any
) -> Result:
    """Make a result folder of tables of segments. `options` are those of `cnseg import`."""
    inputs = [segments] if isinstance(segments, str | PathLike) else list(segments)
    return validated(ImportJob, {"inputs": inputs, "output": output, **options}).run(Display())


class ImportJob(SampleFacts, Job):
    """Make a result of another tool's segments, or of a segments.tsv that you have edited."""

    command: ClassVar[str] = "import"

    inputs: Annotated[list[UserPath], OneOrMore, Positional("SEGMENTS...")]
    """SEG, .cns or GATK files, or a segments.tsv; or folders of them."""
    output: UserPath
    """The folder to write."""
    probes: Annotated[list[UserPath], OneOrMore] = Field([])
    """The log ratios, or the result, that the segments came from. Repeat it for each file. By
    default, the result in whose folder the table lies, if any."""
    threshold: float = Field(0.2, ge=0)
    """Without calls or probes, the least distance of a gain or loss from the baseline, in log2."""
    sample_sheet: UserPath | None = None
    """A table of sample, and any of sex, reference_sex, centre, purity and ploidy."""
    genes: UserPath | None = None
    """A BED, GTF or refFlat file of genes."""
    cytobands: UserPath | None = None
    """A cytoband file, as UCSC gives it."""
    encoding: str | None = None
    """Of text that is not UTF-8 or UTF-16, such as cp1252 for Windows' Latin."""
    report: bool = True
    """Write report.html."""

    def run(self, display: Display) -> Result:
        reading = validated(ReadOptions, {"encoding": self.encoding})
        side_files = [path for path in (self.sample_sheet, self.genes, self.cytobands) if path]
        files = input_files(self.inputs, side_files)
        earlier = self._earlier(files)
        probe_files = [] if earlier or not self.probes else input_files(self.probes)
        annotation = Annotation.read(self.genes, self.cytobands)
        annotation = annotation.or_else(earlier.annotation) if earlier else annotation
        pipeline, importers = self._pipeline(), dict[str, Importer]()
        for path in files:
            importer = Importer(
                _checked(SegmentTable.read(path, self.encoding)), pipeline, self.threshold
            )
            for name in importer.table.rows:
                if (first := importers.setdefault(name, importer)) is not importer:
                    raise CnsegError(
                        f"both {first.table.table.source.path} and {path} have '{name}'"
                    )

        samples = read_samples(probe_files, reading) if probe_files else None
        fits = display.track(_fits(importers, earlier, samples), len(importers), "importing")
        declared: Declared = {**IMPORTED_COLUMNS, **pipeline.declared}
        config = self.config | ({"probes": [str(earlier.folder)]} if earlier else {})
        read = [*files, *probe_files, *side_files, *([earlier.folder / RECORD] if earlier else [])]
        with segment_folder(self.output, config, read, self.report) as folder:
            annotation.save(folder.staging)
            write_fits(folder.staging, map(annotation.added_to, fits), declared)
            result = finish(folder)
        display.say(
            f"Imported {len(importers)} sample{'s' * (len(importers) != 1)} into {self.output}"
        )
        for line in findings(result.qc_rows):
            display.say(line)
        return result

    def _earlier(self, files: list[Path]) -> "_Earlier | None":
        """The result whose probes the segments lie on."""
        places = self.probes or list({path.parent for path in files})
        if len(places) != 1 or not (places[0].is_dir() and holds_segments(places[0])):
            return None
        if places[0].resolve() == self.output.resolve():
            raise CnsegError(
                f"{self.output} holds the probes, and must stay; choose another folder"
            )
        return _Earlier(Path(os.path.abspath(places[0])))

    def _pipeline(self) -> Pipeline:
        defaults = SampleFacts(**{key: getattr(self, key) for key in SampleFacts.model_fields})
        sheet = self.sample_sheet
        rows = read_facts(sheet, defaults, {}, self.encoding) if sheet else {}
        facts = StatedFacts(defaults.model_dump(exclude_none=True), rows)
        return Pipeline(estimators=estimators_for(()), facts=facts)


class _Earlier:
    def __init__(self, folder: Path) -> None:
        self.folder, self.result = folder, open_segments(folder, edited=True)
        self.annotation = self.result.annotation


def _checked(table: SegmentTable) -> SegmentTable:
    if "centred" not in table.table and (centre := linear_centre(table.level)):
        cause = f"its values are positive and around {centre:.3g}, so they are no log2 ratios"
        raise table.table.source.error(cause)
    return table


def _fits(
    importers: dict[str, Importer], earlier: _Earlier | None, samples: Iterable[Sample] | None
) -> Iterator[Fit]:
    if not earlier and samples is None:
        yield from (importer.alone(name) for name, importer in importers.items())
        return
    find, left = name_finder(importers), dict(importers)
    pairs: Iterable[tuple[Sample, Fit | None]] = ((sample, None) for sample in samples or ())
    if earlier:
        pairs = ((_sample_of(fit), fit) for fit in earlier.result.fits)
    for sample, before in pairs:
        if (name := find(sample.name)) and (importer := left.pop(name, None)):
            yield importer.on_probes(replace(sample, name=name), before)
    if left:
        raise CnsegError(f"the probes have no sample named {listed(list(left), 3)}")


def _sample_of(fit: Fit) -> Sample:
    profile = fit.profile
    return Sample(fit.name, profile.probes, profile.values, profile.weights, profile.tracks)
