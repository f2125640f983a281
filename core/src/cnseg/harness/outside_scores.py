"""`cnseg score`: outside tools' files through the evaluators."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from math import nan
from pathlib import Path

import numpy as np

from cnseg.engine.specs import distinct
from cnseg.harness.cells import Cell, Scored
from cnseg.harness.outside_segments import SegmentFile, in_short_gaps
from cnseg.harness.replicates import known_probes
from cnseg.harness.rows import UNSEGMENTED, Stages
from cnseg.harness.scores import SuiteScores
from cnseg.harness.study import described_by
from cnseg.harness.suites.own_files import read_truth, read_with_truth
from cnseg.harness.trials import ScoreSheet, no_refit
from cnseg.model.errors import CnsegError
from cnseg.model.samples import Sample
from cnseg.plugin.evaluation import Evaluator, Replicate, Suite
from cnseg.plugin.segmentation import Caller

logger = logging.getLogger(__name__)


def segment_table(path: Path) -> Path:
    return path / "segments.tsv" if path.is_dir() else path


def score_files(
    truth_table: Path,
    segments: list[Path],
    profiles: Path | None,
    caller: Caller | float,
    evaluators: Sequence[Evaluator],
    tolerance: int,
    seed: int,
) -> SuiteScores:
    """A number for `caller` is a threshold on the level, for files that hold no calls."""
    files = [SegmentFile.read(segment_table(path)) for path in segments]
    if profiles:
        pairs = read_with_truth(profiles, truth_table)
    else:  # stand-ins that hold no values, so that no evaluator mistakes the truth for data
        truths = read_truth(truth_table).values()
        pairs = [(Sample(s.name, s.probes, np.zeros(len(s.values))), s.values) for s in truths]
    for file in files:
        file.check_rows([sample.name for sample, _ in pairs])
    scored = [pair for pair in pairs if any(pair[0].name in file.rows for file in files)]
    if len(scored) < len(pairs):
        logger.warning("%d samples have no segment, and are not scored", len(pairs) - len(scored))
    for path, file in zip(segments, files, strict=True):
        if lacking := len(scored) - len(file.rows):
            logger.warning("%s lacks %d of the samples, which count as unaltered", path, lacking)

    cells = []
    for index, (sample, truth) in enumerate(scored):
        if not profiles:
            uncovered = np.all(
                [f.row_of_each(sample.name, sample.probes) < 0 for f in files], axis=0
            )
            sample = replace(sample, values=np.where(in_short_gaps(uncovered), nan, 0))
        if not np.isfinite(sample.values + truth).any():
            raise CnsegError(f"{truth_table} has no value for the segments of '{sample.name}'")
        replicate = known_probes(Replicate([sample], [truth], tolerance=tolerance))
        (sample,) = replicate.samples
        sheet = ScoreSheet(replicate, evaluators, seed << 32 | index)
        fits = (f.fit(sample, f.row_of_each(sample.name, sample.probes), caller) for f in files)
        own = [sheet.of_fits([fit], nan, no_refit) for fit in fits]
        cells.append([*own, sheet.of_reference(UNSEGMENTED) if profiles else Cell()])
    methods = list(map(Stages, [*_short_names(segments), UNSEGMENTED]))
    known = [Scored()] * len(cells), described_by(evaluators), Suite.headline, seed
    return SuiteScores.gather(truth_table.name, methods, cells, *known, references=1)


def _short_names(paths: list[Path]) -> list[str]:
    names = [path.name for path in paths]
    return distinct(
        f"{p.parent.name}/{p.name}" if names.count(p.name) > 1 else p.name for p in paths
    )
