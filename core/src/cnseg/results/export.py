"""`cnseg export`."""

import logging
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

from pydantic import BeforeValidator, Field
from pydantic.fields import FieldInfo

from cnseg.engine.blame import blaming
from cnseg.engine.job import Display, Job, Positional
from cnseg.engine.masking import require_tracks
from cnseg.engine.registry import installed, parse_spec
from cnseg.engine.specs import files_of
from cnseg.files.inputs import FileCohort
from cnseg.files.loose_files import loose_files
from cnseg.files.run_record import RECORD
from cnseg.model.errors import CnsegError, InvalidResultError
from cnseg.model.segments import Fit
from cnseg.model.settings import OneOrMore, Settings, UserPath, validated
from cnseg.plugin.exporting import Exporter, Output
from cnseg.results.opening import opened
from cnseg.segmenting.origins import Stored
from cnseg.segmenting.result import Result

if TYPE_CHECKING:
    from cnseg.harness.benchmark_result import Benchmark

_PARAMETERS = ("genes", "cytobands", "values", "arm_share", "vcf_version")
"""Options that are short for the exporter's parameter of that name."""
_PACKED = (".gz", ".bgz", ".bz2", ".zst", ".zip", ".bcf", ".xlsx")

logger = logging.getLogger(__name__)


def export(
    result: "Result | Benchmark | str | PathLike[str]",
    to: str | Exporter,
    output: str | PathLike[str],
    **options: Any,
) -> list[Path]:
    """Write a result, or the folder of one, for another tool; return the files written.

    `to` and `options` are those of `cnseg export`. `to` may also be an instance.
    """
    label = to.label if isinstance(to, Exporter) else to
    settings = validated(ExportOptions, {"to": label, "output": output, **options})
    return settings.carry_out(result, Display(), to if isinstance(to, Exporter) else None)


class ExportOptions(Settings):
    to: str
    """The exporter, as NAME or NAME:key=value: seg, gistic, cbioportal, bed, vcf, cns, genes,
    gene-means, arms, bands, or a plugin's. For a benchmark: latex or markdown, perhaps with
    :metric=NAME."""
    output: UserPath
    """The file to write; a table may be .xlsx. For cns with several samples, a folder."""
    sample: Annotated[list[str], OneOrMore] = Field([])
    """Export only this sample. May be repeated."""
    genes: UserPath | None = None
    """A BED, GTF or refFlat file of genes; by default, the result's own."""
    cytobands: UserPath | None = None
    """A cytoband file, as UCSC gives it; by default, the result's own."""
    values: str | None = None
    """What the table of genes holds: log2, the default, call, copies, major or minor."""
    arm_share: float | None = None
    """How much of an arm's measured length must be gained, or lost, for a call; by default 0.8."""
    vcf_version: Annotated[str | None, BeforeValidator(lambda v: v and str(v))] = None
    """4.4, the default, or 4.2 for older readers."""
    _context: Any = None

    def model_post_init(self, context: Any) -> None:
        self._context = context  # a config's folder, for the paths among `to`'s parameters

    def carry_out(
        self, given: Any, display: Display, exporter: Exporter | None = None
    ) -> list[Path]:
        if not isinstance(result := opened(given), Result):
            return self.write_table(result)
        if not exporter and parse_spec(self.to)[0] in {"latex", "markdown"} - set(
            installed().names(Exporter)
        ):
            raise CnsegError(
                f"the export to {self.to} is for a benchmark, and this result holds segments"
            )
        return self.write(exporter or self.exporter(result), result, display)

    def write_table(self, benchmark: "Benchmark") -> list[Path]:
        from cnseg.harness.paper_tables import FORMATS, PaperTable

        name, parameters = parse_spec(self.to)
        others = (
            self.sample or self.genes or self.cytobands or self.output.suffix.lower() in _PACKED
        )
        if name.lower() not in FORMATS or parameters.keys() - {"metric"} or others:
            raise CnsegError(
                "a benchmark is exported as plain text, to latex or markdown. Their one parameter "
                "is the metric, as in latex:metric=miscalled"
            )
        text = FORMATS[name.lower()](PaperTable.of(benchmark.suites, parameters.get("metric")))
        with loose_files(self.output) as stage:
            stage(self.output).write_text(text, encoding="utf-8", errors="backslashreplace")
        return [self.output]

    def exporter(self, result: Result) -> Exporter:
        name, parameters = parse_spec(self.to)
        registry = installed("exporters")
        if name not in registry.names(Exporter):
            registry = installed()
        fields = registry.find(Exporter, name).model_fields
        for key in _PARAMETERS:
            value = getattr(self, key)
            if key in fields and value is not None:
                parameters[key] = value
            elif (
                key in fields
                and key not in parameters
                and _takes_the_results(fields[key], key, result)
            ):
                parameters[key] = str(result.annotation_files[key])
            elif key in fields and fields[key].is_required() and key not in parameters:
                raise CnsegError(f"the export to {name} needs --{key} FILE")
            elif isinstance(value, Path):
                takers = [
                    n
                    for n in registry.names(Exporter)
                    if key in registry.find(Exporter, n).model_fields
                ]
                raise CnsegError(f"--{key} is for the exports to {', '.join(takers)}")
        return registry.build(Exporter, name, parameters, self._context)

    def write(self, exporter: Exporter, result: Result, display: Display) -> list[Path]:
        if (suffix := self.output.suffix.lower()) in _PACKED and suffix not in exporter.packs_as:
            raise CnsegError(
                f"the export to {exporter.name} is plain text, so it cannot end in {suffix}"
            )
        chosen = sorted(set(map(result.index, self.sample))) or range(len(result.fits))
        inputs, written = files_of(exporter), dict[Path, Path]()
        if isinstance(origin := result.origin, Stored):
            inputs += map(Path, origin.record.get("inputs", ()))
            if origin.record.get("failures") and not self.sample:
                notice = "%s lacks the inputs that failed, which its %s lists"
                logger.warning(notice, origin.folder, RECORD)
        elif origin and isinstance(origin.cohort, FileCohort):
            inputs += origin.cohort.stamps

        def fits() -> Iterator[Fit]:
            for index in display.track(chosen, len(chosen), "exporting"):
                fit = result.fits[index]
                require_tracks(exporter, fit.name, fit.profile.tracks)
                yield fit

        def file(path: Path) -> Path:
            return written.setdefault(path, stage(path))

        with loose_files(self.output, inputs) as stage, blaming(exporter):
            exporter.export(fits(), Output(self.output, len(chosen), file))
            if not written or not all(map(Path.is_file, written.values())):
                raise InvalidResultError(
                    "it must write to each `output.file()`, and to one at least"
                )
        return list(written)


def _takes_the_results(field: FieldInfo, key: str, result: Result) -> bool:
    """Bands that nobody asked for would add a column to a format that is read by position."""
    return key in result.annotation_files and (key == "genes" or field.is_required())


class ExportJob(ExportOptions, Job):
    """Write a result in another tool's format, by gene, arm or band, or as a paper's table."""

    command: ClassVar[str] = "export"

    result: Annotated[UserPath, Positional("DIR")]
    """The folder that `cnseg segment`, `benchmark` or `score` wrote."""

    def run(self, display: Display) -> list[Path]:
        written = self.carry_out(self.result, display)
        shown = " and ".join(map(str, written))
        display.say(
            f"Wrote {shown}"
            if len(written) <= 2
            else f"Wrote {len(written)} files in {self.output}"
        )
        return written
