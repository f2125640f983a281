"""A sample's segments on the scales and coordinates that other tools expect."""

import logging
from collections.abc import Iterable, Iterator

import numpy as np

from cnseg.model.chromosomes import bare_name, human_names, in_genome_order
from cnseg.model.segment_table import half_open
from cnseg.plugin import CnsegError, Columns, Fit, Floats, normal_copies, segment_columns

ALREADY_CENTRED = 0.05
"""A baseline this close to zero is left alone: the shift would be mostly noise."""
HUMAN = frozenset([*map(str, range(1, 23)), "X", "Y"])

logger = logging.getLogger(__name__)


def export_columns(fit: Fit) -> Columns:
    """The columns of `segments.tsv`, and these:

    `value`, the log2 ratio with unaltered at zero; `start0` and `end0`, 0-based and half-open;
    `standard`, the chromosome as 1, 2, ..., X, Y.
    """
    columns = segment_columns(fit)
    probes, neutral = fit.profile.probes, fit.baseline.neutral
    columns["value"] = columns["log2"] - np.where(np.abs(neutral) > ALREADY_CENTRED, neutral, 0)
    blocks = probes.chromosome_of(fit.segments.bounds[:-1])
    columns["standard"] = np.array(probes.standard_names, dtype=object)[blocks]
    columns["start0"], columns["end0"] = half_open(columns)
    return columns


def merged_columns(fits: Iterable[Fit]) -> Iterator[tuple[Fit, Columns]]:
    """For a file in genome order, where `chr1` and `1` must be one: the first spelling serves.

    Illumina's `XY` is no contig: its positions are those of the pseudoautosomal regions on X.
    """
    spelling: dict[str, str] = {}
    for fit in fits:
        columns = export_columns(fit)
        paired = columns["standard"] == "XY"
        spelling = (
            dict(zip(columns["standard"][::-1], columns["chromosome"][::-1], strict=True))
            | spelling
        )
        if paired.any():
            columns["standard"][paired] = "X"
            spelling.setdefault("X", columns["chromosome"][paired][0][:-1])
        names = map(spelling.__getitem__, columns["standard"])
        yield fit, columns | {"chromosome": np.array(list(names), dtype=object)}


def total_copies(fit: Fit, columns: Columns) -> Floats:
    """Whole copies where purity and ploidy give them; otherwise as in a pure diploid sample."""
    normal = normal_copies(fit.profile, fit.segments, fit.baseline)
    estimate = np.nan_to_num(normal, nan=1) * np.exp2(columns["value"])  # a Y of unknown sex
    if fit.copy_number is None:
        return estimate
    return np.where(np.isnan(fit.copy_number), estimate, fit.copy_number)


def human_columns(fits: Iterable[Fit], tool: str) -> Iterator[tuple[Fit, Columns]]:
    """For a tool that knows only 1 to 22, X and Y, without `chr`. It takes 23 and 24 as X and Y.

    The further column `last` is the start of each segment's last probe.
    """
    left_out: set[str] = set()
    for fit in fits:
        columns, probes, last = export_columns(fit), fit.profile.probes, fit.segments.bounds[1:] - 1
        columns["last"] = probes.start[last]
        columns["standard"] = np.array(human_names(probes.standard_names), dtype=object)[
            probes.chromosome_of(last)
        ]
        known = np.array([name in HUMAN for name in columns["standard"]])
        if not known.any():
            raise CnsegError(
                f"{tool} takes only chromosomes 1 to 22, X and Y; sample '{fit.name}' has none"
            )
        left_out.update(columns["chromosome"][~known])
        columns["chromosome"] = np.array(list(map(bare_name, columns["chromosome"])), dtype=object)
        yield fit, {key: column[known] for key, column in columns.items()}
    if left_out:
        names = in_genome_order(left_out)
        shown = ", ".join(names[:10]) + (f" and {len(names) - 10} more" if names[10:] else "")
        logger.warning("%s takes only chromosomes 1 to 22, X and Y; left out: %s", tool, shown)
