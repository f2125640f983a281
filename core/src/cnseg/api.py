"""Segmenting from Python."""

from collections.abc import Iterable
from typing import Any

from cnseg.contracts.method import Method
from cnseg.contracts.segmentation import Caller, Merger, Segmenter
from cnseg.errors import CnsegError
from cnseg.jobs.options import PipelineOptions, validated
from cnseg.model.samples import Cohort, Sample
from cnseg.pipeline.run import DEFAULT_CALLER, DEFAULT_SEGMENTER
from cnseg.result import Result
from cnseg.workers import start_workers


def segment(
    cohort: Cohort | Iterable[Sample],
    method: str | Segmenter = DEFAULT_SEGMENTER,
    *,
    merge: str | Merger | None = "auto",
    call: str | Caller = DEFAULT_CALLER,
    **options: Any,
) -> Result:
    """Segment, merge and call each sample of a cohort from `cnseg.read`.

    A method is written as on the command line, or is an instance, registered or not. `options` are
    those of `cnseg segment`, such as `jobs` and `seed`.
    """
    methods = {"method": method, "merge": merge or "none", "call": call}
    labels = {key: m.label if isinstance(m, Method) else m for key, m in methods.items()}
    settings = validated(PipelineOptions, labels | options)
    pipeline = settings.pipeline(**methods)
    samples = list(cohort)
    if not samples or not all(isinstance(sample, Sample) for sample in samples):
        raise CnsegError("segment() takes a cohort of at least one sample, as cnseg.read() returns")
    with start_workers(settings.jobs, settings.cluster) as workers:
        fits = list(workers.map(pipeline.fit, samples))
    return Result(fits, {"command": "segment", **settings.model_dump(mode="json")})
