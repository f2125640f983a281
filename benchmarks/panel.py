"""Counts and panels beside CNVkit, and the cohort normaliser.

    python benchmarks/panel.py melanoma FOLDER [CNVKIT]
    python benchmarks/panel.py cohort TABLE...
    python benchmarks/panel.py size

FOLDER has `tumours`, `normals`, `arrays.seg` and CNVkit's `reference-tr.cnn.gz`. CNVKIT is the
program cnvkit.py, which needs R with DNAcopy.
"""

import gzip
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

import cnseg
from cnseg.plugin import COUNTED_READS, find_probes
from timing import CNSEG, header, peak_gb, row, run, seconds, tumours

STEP = 100_000
AUTOSOMES = [f"chr{number}" for number in range(1, 23)]


def on_a_grid(segments):
    grid = np.full((22, 2500), np.nan)
    for name, start, end, value in segments[["chromosome", "start", "end", "log2"]].itertuples(
        index=False
    ):
        if (name := f"chr{str(name).removeprefix('chr')}") in AUTOSOMES:
            grid[AUTOSOMES.index(name), -(-start // STEP) : end // STEP + 1] = value
    return grid.ravel()


def distances(segments, arrays):
    """For each tumour, the RMS difference from its array, each centred on its median."""
    for name, own in segments.groupby("sample"):
        pair = np.array([on_a_grid(own), on_a_grid(arrays[arrays["sample"] == name])])
        pair = pair[:, np.isfinite(pair).all(axis=0)]
        if pair.size:
            yield np.sqrt(np.mean(np.diff(pair - np.median(pair, axis=1)[:, None], axis=0) ** 2))


def planted(sample, heights):
    reads = sample.tracks[COUNTED_READS] * 2**heights
    return replace(sample, values=sample.values + heights, tracks={COUNTED_READS: reads})


def left_out_in_turn(normals):
    """Each normal against a panel of the others: as it is, and with changes planted in it."""
    rng, counts, missed, kept = np.random.default_rng(0), [], [], []
    for normal in normals:
        probes, others = normal.probes, [other for other in normals if other is not normal]
        focal, broad = np.zeros((2, len(probes)))
        firsts = [
            rng.integers(low, high - 10)
            for low, high in zip(probes.offsets[:22], probes.offsets[1:], strict=False)
        ]
        for first in firsts[::2]:
            focal[first : first + 10] = -1
        for c in rng.permutation(22)[:11]:  # half of the genome
            broad[probes.offsets[c] : probes.offsets[c + 1]] = rng.choice([-0.5, 0.4])
        versions = [
            replace(planted(normal, h), name=str(i))
            for i, h in enumerate((0 * focal, focal, broad))
        ]
        plain, lost, altered = (result := cnseg.segment(versions, normals=others)).fits
        counts.append(result.segments.query("sample == '0'").chromosome.isin(AUTOSOMES).sum())
        at = find_probes(lost.profile.probes, probes)
        for first in firsts[::2]:
            calls = lost.probe_calls[(first <= at) & (at < first + 10)]
            missed.append(not (calls < 0).sum() > len(calls) / 2 if len(calls) >= 8 else np.nan)
        for fit, heights in ((lost, focal[at]), (altered, broad[at])):
            rise = fit.profile.values - plain.profile.values
            rise -= np.median(rise[heights == 0])
            kept.append(np.mean(rise[heights != 0] / heights[heights != 0]))
    print(f"autosomal segments in a normal: median {np.median(counts):g}, at most {max(counts)}")
    print(f"10-bin losses missed: {np.nansum(missed):g} of {np.isfinite(missed).sum()}")
    print(f"others that lay in masked bins: {np.isnan(missed).sum()}")
    print(f"least height kept: {min(kept[::2]):.1%} of those, {min(kept[1::2]):.1%} of broad ones")


def with_cnvkit(program, folder, scratch):
    def unpacked(path):
        (plain := scratch / path.stem).write_bytes(gzip.decompress(path.read_bytes()))
        return plain

    reference, tables, taken = unpacked(folder / "reference-tr.cnn.gz"), [], 0.0
    for targets in sorted(folder.glob("tumours/*.targetcoverage.*")):
        pair = [
            unpacked(targets.with_name(targets.name.replace(".target", kind)))
            for kind in (".target", ".antitarget")
        ]
        started = time.perf_counter()
        run(program, "fix", *pair, reference, "-o", scratch / "a.cnr")
        run(program, "segment", "--drop-low-coverage", scratch / "a.cnr", "-o", scratch / "a.cns")
        taken += time.perf_counter() - started
        tables.append(
            pd.read_csv(scratch / "a.cns", sep="\t").assign(sample=targets.name.partition(".")[0])
        )
    return pd.concat(tables), taken


def melanoma(folder, cnvkit=None):
    folder = Path(folder)
    arrays = pd.read_csv(
        folder / "arrays.seg",
        sep="\t",
        header=0,
        names=["sample", "chromosome", "start", "end", "probes", "log2"],
    )
    header("Tool", "Median distance", "Geometric mean", "Seconds")
    with tempfile.TemporaryDirectory() as name:
        out = Path(name, "out")
        command = [
            *CNSEG,
            "segment",
            folder / "tumours",
            "--normals",
            folder / "normals",
            "-o",
            out,
        ]
        taken = seconds(lambda: run(*command), 3)
        results = {"cnseg": (cnseg.open_result(out).segments, taken)}
        results |= {"CNVkit": with_cnvkit(cnvkit, folder, Path(name))} if cnvkit else {}
    for tool, (segments, taken) in results.items():
        found = list(distances(segments, arrays))
        row(tool, float(np.median(found)), float(np.exp(np.log(found).mean())), taken)
    left_out_in_turn(list(cnseg.read(folder / "normals")))


def cohort(*tables):
    """Residuals are around the segments that were found without the normaliser."""
    header("Cohort", "Residual variance removed", "Recurrent gains kept", "Recurrent losses kept")
    for path in tables:
        samples = cnseg.read(path)
        before, after = (cnseg.segment(samples, normalise=own).fits for own in ([], "cohort"))
        squares, heights, calls = np.zeros(2), [], np.sign([fit.probe_calls for fit in before])
        for old, new in zip(before, after, strict=True):
            means = [old.segments.recut(f.profile, old.segments.bounds).means for f in (old, new)]
            means = [old.segments.per_probe(own) for own in means]
            squares += [
                np.sum((f.profile.values - m) ** 2) for f, m in zip((old, new), means, strict=True)
            ]
            heights.append([own - old.baseline.level for own in means])
        old, new = np.transpose(heights, (1, 0, 2))
        recurrent = [(calls == sign) & ((calls == sign).mean(axis=0) >= 0.25) for sign in (1, -1)]
        kept = [float(new[own].sum() / old[own].sum()) for own in recurrent]
        row(Path(path).name, float(1 - squares[1] / squares[0]), *kept)


def size():
    header("500 normals of", "Seconds", "Peak, GB")
    for bins in (25_000, 250_000):
        with tempfile.TemporaryDirectory() as folder:
            for sample in tumours(bins, 500, changes=0):
                reads = np.random.default_rng(0).lognormal(5, 0.3, bins) * 2 ** (
                    sample.values - np.median(sample.values)
                )
                table = {
                    "chromosome": sample.probes.chromosome_names(np.arange(bins)),
                    "start": sample.probes.start,
                }
                table |= {"end": sample.probes.start + 999, "count": reads.round().astype(int)}
                csv.write_csv(pa.table(table), Path(folder, f"{sample.name}.csv"))
            started = time.perf_counter()
            peak = peak_gb(*CNSEG, "panel", folder, "-o", Path(folder, "panel.npz"))
            row(f"{bins:,} bins", time.perf_counter() - started, peak)


if __name__ == "__main__":
    {"melanoma": melanoma, "cohort": cohort, "size": size}[sys.argv[1]](*sys.argv[2:])
