"""The `report.html` of a segmented cohort."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from cnseg.model.segments import Call, Fit
from cnseg.report import palette
from cnseg.report.overview import DETAILS, Overview, Track
from cnseg.report.packing import packed, packed_positions, packed_ratios
from cnseg.report.page import write_page
from cnseg.report.summary import headline, is_poor
from cnseg.report.thinning import FOCAL_PROBES, shown_probes, value_range
from cnseg.results.qc import qc_row

PAGE_PROBES = 2_000_000
"""What the samples share. A probe takes three to five bytes of the page."""
LEAST_PROBES = 1200
"""What each sample has, however large the cohort."""
_PROBES_FOR_A_SEGMENT = 8
"""A segment takes about as much room as this many probes."""


def write_segment_report(
    path: Path,
    fits: Sequence[Fit],
    config: Mapping[str, Any],
    failures: Sequence[Mapping[str, str]] = (),
) -> None:
    """Each fit is read once, and only its segments and its share of the probes are kept.

    `failures` are those of `run.json`: the files and samples that the result lacks.
    """
    tracks, samples, qc = [], [], []
    for fit in fits:
        share = PAGE_PROBES // len(fits) - _PROBES_FOR_A_SEGMENT * len(fit.segments)
        tracks.append(Track.of(fit))
        qc.append(qc_row(fit))
        samples.append(_sample(fit, max(share, LEAST_PROBES)) | {"poor": is_poor(qc[-1])})
    overview = Overview.of(tracks)
    data = {
        "chromosomes": [vars(region) for region in overview.axis.regions],
        "edges": overview.axis.edges,
        "samples": samples,
        "segments": _segments(overview),
        "cohort": _cohort(overview) if len(samples) > 1 else None,
        "calls": {
            call.value: {"name": call.name.lower(), "colour": palette.CALL_COLOURS[call]}
            for call in Call
        },
        "colours": {
            "ink": palette.INK,
            "muted": palette.MUTED,
            "rule": palette.RULE,
            "band": palette.BAND,
            "noData": palette.NO_DATA,
            "heat": palette.HEAT,
        },
        "heatLimit": palette.HEAT_LIMIT,
        "focalProbes": FOCAL_PROBES,
    }
    write_page(
        path,
        "segment.html",
        title="Copy-number report",
        facts=headline(qc, config),
        qc={key: [row[key] for row in qc] for key in qc[0]},
        config=config,
        missing=[failure.get("sample") or Path(failure["file"]).name for failure in failures],
        data=data,
    )


def _sample(fit: Fit, budget: int) -> dict[str, Any]:
    probes, shown = fit.profile.probes, shown_probes(fit, budget)
    return {
        "name": fit.name,
        "probes": len(probes),
        "segments": len(fit.segments),
        "range": value_range(fit),
        "points": {
            "position": packed_positions((probes.start[shown] + probes.end[shown]) // 2),
            "value": packed_ratios(fit.profile.values[shown]),
            "bounds": packed_positions(shown.searchsorted(fit.segments.bounds)),
        },
    }


def _segments(overview: Overview) -> dict[str, Any]:
    table = overview.segments
    return {
        **{key: packed_positions(table[key]) for key in ("start", "end", "left", "right")},
        **{key: packed_ratios(table[key]) for key in ("log2", "level", "neutral", "height")},
        **{key: packed(table[key]) for key in ("chromosome", "probes", "call")},
        **{key: packed(table[key]) for key in DETAILS if key in table},
        "sample": packed_positions(table["sample"]),
    }


def _cohort(overview: Overview) -> dict[str, Any]:
    frequencies = overview.frequencies()
    return {
        "order": packed(overview.painting_order()),
        "edges": packed_positions(frequencies.edges),
        "samples": packed_positions(frequencies.samples),
        **{call.name.lower(): packed_positions(n) for call, n in frequencies.counts.items()},
    }
