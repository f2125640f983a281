"""Segmenting from Python."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from cnseg.contracts.method import Method
from cnseg.contracts.segmentation import Caller, Merger, Segmenter
from cnseg.errors import CnsegError
from cnseg.jobs.options import PipelineOptions, validated
from cnseg.model.samples import Cohort, Sample
from cnseg.pipeline.batch import fit_samples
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
    those of `cnseg segment`, such as `jobs`, `sex` and `gap`.
    """
    methods = {"method": method, "merge": merge or "none", "call": call}
    labels = {key: m.label if isinstance(m, Method) else m for key, m in methods.items()}
    settings = validated(PipelineOptions, labels | options)
    pipeline = settings.pipeline(**methods)
    samples = list(cohort) if isinstance(cohort, Iterable) else []
    if not samples or not all(isinstance(sample, Sample) for sample in samples):
        raise CnsegError("segment() takes a cohort of at least one sample, as cnseg.read() returns")
    name, count = Counter(sample.name for sample in samples).most_common(1)[0]
    if count > 1:
        raise CnsegError(f"{count} samples are named '{name}'")
    with start_workers(settings.jobs, settings.cluster) as workers:
        fits = list(fit_samples(pipeline, samples, workers))
    return Result(fits, {"command": "segment", **settings.model_dump(mode="json")})
