"""Another tool's segments, laid over the probes of a truth table."""

from dataclasses import replace

import numpy as np

from cnseg.engine.masking import to_profile
from cnseg.engine.pipeline import Stage, estimators_for
from cnseg.files.outside_tables import SegmentTable
from cnseg.harness.rows import UNSPLIT
from cnseg.model.arrays import Indices, Mask, segment_means
from cnseg.model.errors import suggestion
from cnseg.model.samples import Sample
from cnseg.model.segments import Baseline, Fit, Segments
from cnseg.plugin.segmentation import Caller

MAX_MISSING_RUN = 20
"""Without the profiles, a gap between segments of up to so many probes is taken as missing data."""


class SegmentFile(SegmentTable):
    """A SEG file, or cnseg's own `segments.tsv`, whose calls then count."""

    def check_rows(self, known: list[str]) -> None:
        for name, rows in self.rows.items():
            if name not in known:
                cause = f"the truth has no sample '{name}'. {suggestion(name, known)}"
                raise self.table.error(int(rows[0]), cause)
        for row in np.flatnonzero(np.isnan(self.level) | np.isnan(self.calls) & self.has_calls):
            raise self.table.error(int(row), "a segment needs a value, and a call like the rest")

    @property
    def has_calls(self) -> bool:
        return not np.isnan(self.calls).all()

    def fit(self, sample: Sample, rows: Indices, caller: Caller | float) -> Fit:
        """Probes in no segment are unaltered. A number for `caller` is a threshold on the level."""
        profile = to_profile(sample)
        levels = np.where(rows < 0, 0, self.level[rows])
        if self.has_calls:
            calls = np.where(rows < 0, 0, self.calls[rows])
        else:
            limit = caller if isinstance(caller, float) else np.inf
            calls = np.sign(levels) * (np.abs(levels) > limit)
        changes = np.flatnonzero((levels[1:] != levels[:-1]) | (calls[1:] != calls[:-1])) + 1
        bounds = np.union1d(changes, profile.offsets)
        means = segment_means(profile.values, profile.weights, bounds)
        segments = Segments(bounds, means, levels[bounds[:-1]])
        if isinstance(caller, Caller):
            return _called(caller, sample, segments)
        zeros = np.zeros(len(segments))
        baseline = Baseline(0.0, zeros, zeros)
        return Fit(sample.name, profile, segments, baseline, calls[bounds[:-1]].astype(np.int8))


def _called(caller: Caller, sample: Sample, segments: Segments) -> Fit:
    pipeline = replace(UNSPLIT, estimators=estimators_for(()), caller=caller)
    draft = pipeline.start(sample)
    draft.segments = segments
    return pipeline.run(draft, first=Stage.ESTIMATE).fit(pipeline.declared)


def in_short_gaps(uncovered: Mask) -> Mask:
    """The uncovered probes that a tool left out because it had no value for them."""
    edges = np.flatnonzero(np.diff(uncovered, prepend=False, append=False))
    sizes = edges[1::2] - edges[::2]
    short = uncovered.copy()
    short[uncovered] = (sizes <= MAX_MISSING_RUN).repeat(sizes)
    return short
