"""From a suite to the replicates that methods get."""

import logging
import zlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from math import isclose

import numpy as np

from cnseg.engine.arms import Arms
from cnseg.engine.blame import blaming
from cnseg.engine.pipeline import Pipeline, Stage
from cnseg.engine.stages import Draft
from cnseg.harness.cells import Scored
from cnseg.model.errors import CnsegError
from cnseg.model.probe_grid import find_probes
from cnseg.model.samples import usable_probes
from cnseg.plugin.evaluation import Replicate, Suite, checked_replicate

logger = logging.getLogger(__name__)


def count_replicates(suite: Suite, asked: int | None) -> int:
    with blaming(suite):
        count, cells = suite.count(asked), suite.design_cells
    if count % cells:
        logger.warning(
            "suite '%s' takes its %d kinds of replicate in turn, so %d do not hold them equally; "
            "%d would",
            *(suite.name, cells, count, count + -count % cells),
        )
    return count


def signature(replicate: Replicate) -> float:
    """Nearly the same on any machine that draws the same values."""
    return float(sum(np.abs(sample.values).sum() for sample in replicate.samples))


def redrawn(
    suite: Callable[[], Suite], seed: int, scored: Sequence[Scored], index: int
) -> Replicate:
    """The replicate that was scored."""
    replicate = known_probes(draw_replicate(suite(), index, seed))
    check_the_same(replicate, scored[index], f"replicate {index} of {suite().name}")
    return replicate


def check_the_same(replicate: Replicate, scored: Scored, name: str) -> None:
    if scored.probes and not isclose(scored.signature, signature(replicate), rel_tol=1e-7):
        raise CnsegError(
            f"{name} is not the one that the folder's rows were scored on: its files or numpy have "
            "changed, or the suite draws from more than its `rng`. Run into another folder"
        )


def draw_replicate(suite: Suite, index: int, seed: int) -> Replicate:
    """The same for a seed, suite name and index, so that a sweep over a suite is paired too."""
    rng = np.random.default_rng([seed, zlib.crc32(suite.name.encode()), index])
    with blaming(suite):
        return checked_replicate(suite.simulate(index, rng), suite)


def known_probes(replicate: Replicate) -> Replicate:
    """Without the probes that have no usable value or no truth, and split into arms.

    The truth is then split where the segments must be, and no centromere counts as a breakpoint.
    """
    pairs = zip(replicate.samples, replicate.truths, strict=True)
    keep = [usable_probes(sample.values + truth, sample.weights) for sample, truth in pairs]
    if not all(mask.all() for mask in keep):
        replicate = replicate.select(keep)
    samples = [replace(sample, probes=Arms().split(sample.probes)) for sample in replicate.samples]
    return replace(replicate, samples=samples)


def normalised(pipeline: Pipeline, replicate: Replicate) -> tuple[Replicate, list[Draft]]:
    """Its samples, ready to segment; and itself without the probes that a normaliser masked."""
    taught = pipeline.having_learned(replicate.samples, lambda: replicate.normals)
    drafts = [taught.through(Stage.NORMALISE, sample) for sample in replicate.samples]
    if any(len(draft.profile) < draft.measured for draft in drafts):
        pairs = zip(replicate.samples, drafts, strict=True)
        keep = [find_probes(sample.probes, draft.profile.probes) >= 0 for sample, draft in pairs]
        replicate = replicate.select(keep)
    return replicate, drafts
