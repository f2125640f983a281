"""Methods that the core has never heard of, on the public contract alone."""

import json
from typing import ClassVar

import numpy as np

from cnseg.plugin import (
    ChromosomeSegmenter,
    Column,
    Estimate,
    Estimator,
    Evaluator,
    Exporter,
    Learned,
    Metric,
    Normaliser,
    Probes,
    Replicate,
    Sample,
    Segmentation,
    Suite,
    hookimpl,
    segment_columns,
    side_by_side,
)


class Imbalance(ChromosomeSegmenter):
    """Cuts where a second track steps."""

    name = "imbalance"
    needs_tracks = ("baf",)
    adds_columns: ClassVar = {"loh": Column("One allele is gone", bool)}

    def segment_chromosome(self, chromosome):
        baf = chromosome.tracks["baf"]
        known = np.flatnonzero(~np.isnan(baf))
        lost = np.abs(baf[known] - 0.5) > 0.25
        changes = np.flatnonzero(np.diff(lost)) + 1
        return Segmentation(known[changes], columns={"loh": lost[np.append(0, changes)]})


class Shared(Normaliser):
    """Subtracts what the normals share."""

    name = "shared"
    learns_from = "normals"

    def learn(self, profiles):
        probes, values = side_by_side(profiles)
        return Learned(probes, {"median": np.nanmedian(values, axis=0)})

    def normalise(self, profile, learned):
        return profile.with_values(profile.values - learned.on(profile)["median"])


class Peers(Shared):
    """Subtracts what the run's own samples share."""

    name = "peers"
    learns_from = "samples"


class Summary(Estimator):
    """Counts the probes without heterozygosity, and names each segment's side."""

    name = "summary"
    uses_facts = ("centre",)
    adds_facts: ClassVar = {"loh_probes": Column("Probes in lost segments", int)}
    adds_columns: ClassVar = {"side": Column("Of the baseline", str)}

    def estimate(self, profile, segments, baseline, facts):
        lost = segments.sizes @ segments.columns.get("loh", np.zeros(len(segments)))
        sides = np.where(segments.means > facts["centre"] + 0.3, "above", "")
        return Estimate({"loh_probes": lost}, {"side": sides})


class JsonLines(Exporter):
    """A line for each sample."""

    name = "jsonl"
    column: str = "loh"

    def export(self, fits, output):
        with output.file().open("w") as stream:
            for fit in fits:
                entries = segment_columns(fit)[self.column].tolist()
                print(json.dumps([fit.name, entries, sorted(fit.profile.tracks)]), file=stream)


class Neutral(Suite):
    """A gain, and a loss of heterozygosity that keeps both copies, under a wave."""

    name = "neutral"
    adds_columns: ClassVar = {"loh": Column("One allele is gone", bool)}
    adds_facts: ClassVar = {"loh_probes": Column("How many probes have lost one", int)}

    def simulate(self, index, rng):
        probes, wave = Probes.spaced([100] * 3), np.sin(np.arange(300) / 5)
        truth, loh = np.repeat([0.0, 0.6], [200, 100]), np.arange(300) // 30 == 1
        baf = np.where(loh, 0.95, 0.5) + rng.normal(0, 0.01, 300)
        baf[1::7] = np.nan
        sample = Sample(
            f"s{index}", probes, truth + wave + rng.normal(0, 0.05, 300), tracks={"baf": baf}
        )
        normals = [Sample(f"n{i}", probes, wave + rng.normal(0, 0.05, 300)) for i in range(5)]
        for normal in normals:
            normal.values[150] = np.nan
        return Replicate(
            [sample], [truth], columns=[{"loh": loh}], facts=[{"loh_probes": 30}], normals=normals
        )


class Alleles(Evaluator):
    """Compares the declared columns and facts."""

    name = "alleles"
    metrics: ClassVar = {"wrong_loh": Metric(better="lower"), "wrong_count": Metric(better="lower")}

    def evaluate(self, trial):
        (fit,), (truth,), (facts,) = trial.fits, trial.replicate.columns, trial.replicate.facts
        found = fit.segments.per_probe(fit.segments.columns.get("loh", 0 * fit.calls))
        wrong_count = abs(fit.facts["loh_probes"] - facts["loh_probes"])
        return {"wrong_loh": (found != truth["loh"]).sum(), "wrong_count": wrong_count}


@hookimpl
def cnseg_segmenters():
    return [Imbalance]


@hookimpl
def cnseg_normalisers():
    return [Shared, Peers]


@hookimpl
def cnseg_estimators():
    return [Summary]


@hookimpl
def cnseg_exporters():
    return [JsonLines]


@hookimpl
def cnseg_suites():
    return [Neutral]


@hookimpl
def cnseg_evaluators():
    return [Alleles]
