"""The `report.html` of a segmented cohort, and a notebook's view of it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import median_low
from typing import Any

import numpy as np

from cnseg.files.annotation import Annotation
from cnseg.files.regions import REACH, WIDEST_GAP
from cnseg.model.columns import Column, Declared
from cnseg.model.quality import QC_MEANINGS, qc_columns
from cnseg.model.samples import Probes
from cnseg.model.segment_table import DESCRIPTIONS
from cnseg.model.segments import Call, Fit
from cnseg.pictures import palette
from cnseg.pictures.allele_data import (
    LOWEST_SCORE,
    has_alleles,
    has_copies,
    highest_copies,
    landscape_cells,
    shown_alleles,
)
from cnseg.pictures.genome_axis import FLANK, bands_in, genes_in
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
    annotation: Annotation | None = None,
) -> None:
    """Each fit is read once, and only its segments and its share of the probes are kept.

    `failures` are those of `run.json`: the files and samples that the result lacks.
    """
    strips, samples, sites, declared = [], [], [], dict[str, Column]()
    for fit, row in zip(fits, qc, strict=True):
        share = PAGE_PROBES // len(fits) - _PROBES_FOR_A_SEGMENT * len(fit.segments)
        strips.append(Strip.of(fit))
        declared |= fit.declared
        budget = max(share // (1 + has_alleles(fit)), LEAST_PROBES)
        samples.append(_sample(fit, budget) | {"poor": is_poor(row), "probes": row["probes"]})
        sites.append(_sites(fit, budget) if has_alleles(fit) else None)
        if len(samples) == 1:
            annotation = (annotation or Annotation()).with_genes_of(fit)
    overview = Overview.of(strips)
    for sample, own in zip(samples, sites, strict=True):
        if own:
            places = packed_positions(overview.axis.place_probes(own[0]))
            sample["sites"] = {"place": places, "frequency": own[1]}
    data = {
        "chromosomes": [vars(region) for region in overview.axis.regions],
        "edges": overview.axis.edges,
        "samples": samples,
        "segments": _segments(overview),
        "notes": _notes(overview),
        "genes": _genes(overview, annotation),
        "bands": [
            [band.region.chromosome, band.name, band.region.start, band.region.end]
            for band in bands_in(annotation or Annotation())
        ],
        "flank": FLANK,
        "reach": REACH,
        "widestGap": WIDEST_GAP,
        "lowestScore": LOWEST_SCORE,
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
            "landscape": palette.LANDSCAPE,
            "major": palette.MAJOR,
            "minor": palette.MINOR,
            "loh": palette.LOH,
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
        meanings=_meanings(qc, declared),
        described=[key for key in DESCRIPTIONS if key in overview.segments],
        config=config,
        missing=[failure.get("sample") or Path(failure["file"]).name for failure in failures],
        data=data,
    )


def _sample(fit: Fit, budget: int) -> dict[str, Any]:
    probes, shown = fit.profile.probes, shown_probes(fit, budget)
    return {
        "name": fit.name,
        "baseline": fit.baseline.level,
        "noise": fit.profile.noise,
        "highestCopies": highest_copies(fit) if has_copies(fit) else None,
        "fits": fit.tables.get("fits"),
        "landscape": landscape_cells(fit) if "fits" in fit.tables else None,
        "segments": len(fit.segments),
        "range": value_range(fit),
        "points": {
            "position": packed_positions((probes.start[shown] + probes.end[shown]) // 2),
            "value": packed_ratios(fit.profile.values[shown]),
            "bounds": packed_positions(shown.searchsorted(fit.segments.bounds)),
        },
    }


def _sites(fit: Fit, budget: int) -> tuple[Probes, dict[str, Any]] | None:
    shown, frequencies = shown_alleles(fit)
    if not len(shown):
        return None
    step, keep = 1 + len(shown) // budget, np.zeros(len(fit.profile), dtype=bool)
    keep[shown[::step]] = True
    return fit.profile.probes.select(keep), packed_ratios(frequencies[::step])


def _notes(overview: Overview) -> dict[str, dict[int, str]]:
    """The text columns, for the segments that are listed."""
    table = overview.segments
    listed = np.flatnonzero((table["call"] != 0) | (table.get("loh", 0) == 1))
    return {
        key: {s: text for s, text in zip(listed.tolist(), table[key][listed], strict=True) if text}
        for key in DESCRIPTIONS
        if key in table
    }


def _genes(overview: Overview, annotation: Annotation | None) -> dict[str, Any]:
    index = {name: i for i, name in enumerate(overview.axis.names)}
    genes = [g for g in genes_in(annotation or Annotation()) if g.region.chromosome in index]
    rows = [(index[g.region.chromosome], g.region.start, g.region.end) for g in genes]
    columns = map(packed_positions, np.array(rows, np.int64).reshape(-1, 3).T)
    places = dict(zip(("chromosome", "start", "end"), columns, strict=True))
    return {"names": [gene.name for gene in genes], "places": places}


def _meanings(qc: Sequence[Mapping[str, Any]], declared: Declared) -> dict[str, str]:
    known = {key: column.meaning for key, column in declared.items()} | QC_MEANINGS
    return {key: known[key] for key in qc_columns(qc) if known.get(key)}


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
        "Method": config.get("method", "imported"),
    }


def notebook_html(qc: Sequence[Mapping[str, Any]], config: Mapping[str, Any], picture: Any) -> str:
    rows = qc_columns(sorted(qc, key=is_poor, reverse=True)[:_NOTEBOOK_ROWS])
    more, facts = max(len(qc) - _NOTEBOOK_ROWS, 0), headline(qc, config)
    return render("segmenting/notebook.html", facts=facts, picture=picture, columns=rows, more=more)
