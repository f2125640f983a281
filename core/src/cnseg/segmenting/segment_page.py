"""The `report.html` of a segmented cohort, and a notebook's view of it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import median_low
from typing import Any

from cnseg.model.quality import qc_columns
from cnseg.model.segments import Call, Fit
from cnseg.pictures import palette
from cnseg.pictures.overview import DETAILS, Overview, Strip
from cnseg.pictures.packing import packed, packed_positions, packed_ratios
from cnseg.pictures.page import render, write_page
from cnseg.pictures.thinning import FOCAL_PROBES, shown_probes, value_range
from cnseg.segmenting.findings import findings

PAGE_PROBES = 2_000_000
"""What the samples share. A probe takes three to five bytes of the page."""
LEAST_PROBES = 1200
"""What each sample has, however large the cohort."""
_NOTEBOOK_ROWS = 8
_PROBES_FOR_A_SEGMENT = 8
"""A segment takes about as much room as this many probes."""


def write_segment_report(
    path: Path,
    fits: Sequence[Fit],
    qc: Sequence[Mapping[str, Any]],
    config: Mapping[str, Any],
    failures: Sequence[Mapping[str, str]] = (),
) -> None:
    """Each fit is read once, and only its segments and its share of the probes are kept.

    `failures` are those of `run.json`: the files and samples that the result lacks.
    """
    strips, samples = [], []
    for fit, row in zip(fits, qc, strict=True):
        share = PAGE_PROBES // len(fits) - _PROBES_FOR_A_SEGMENT * len(fit.segments)
        strips.append(Strip.of(fit))
        samples.append(_sample(fit, max(share, LEAST_PROBES)) | {"poor": is_poor(row)})
    overview = Overview.of(strips)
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
        "segmenting/segment_page.html",
        title="Copy-number report",
        facts=headline(qc, config),
        findings=findings(qc),
        qc=qc_columns(qc),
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


def is_poor(qc: Mapping[str, Any]) -> bool:
    return bool(qc["quality"] == "poor")


def headline(qc: Sequence[Mapping[str, Any]], config: Mapping[str, Any]) -> dict[str, Any]:
    """From each sample's row of `qc.tsv`."""
    each = "" if len(qc) == 1 else ", median"
    return {
        "Samples": len(qc),
        f"Probes{each}": median_low(row["probes"] for row in qc),
        f"Segments{each}": median_low(row["segments"] for row in qc),
        "Poor samples": sum(map(is_poor, qc)),
        "Method": config.get("method"),
    }


def notebook_html(qc: Sequence[Mapping[str, Any]], config: Mapping[str, Any], picture: Any) -> str:
    rows = qc_columns(sorted(qc, key=is_poor, reverse=True)[:_NOTEBOOK_ROWS])
    more, facts = max(len(qc) - _NOTEBOOK_ROWS, 0), headline(qc, config)
    return render("segmenting/notebook.html", facts=facts, picture=picture, columns=rows, more=more)
