"""Whether the breakpoints are where they should be."""

from collections.abc import Mapping
from typing import ClassVar

from cnseg.builtin.paper_callers import CITATION
from cnseg.harness.evaluators.per_sample import SampleEvaluator, ratio
from cnseg.harness.suites import germline
from cnseg.plugin import Field, Fit, Metric, Replicate, TrueSegments, read_only

OFFSETS = (0, 1, 2)
_SENSITIVITY = "Share of true breakpoints found, at the suite's tolerance"
_FDR = "Share of found breakpoints that are false, at the suite's tolerance"


def _at_offset(w: int) -> dict[str, Metric]:
    near = f"within {w} probes" if w > 1 else ("at the exact probe", "within 1 probe")[w]
    return {
        f"sensitivity_w{w}": Metric(f"Share of true breakpoints found {near}", "higher"),
        f"fdr_w{w}": Metric(f"Share of found breakpoints with no true one {near}", "lower"),
        f"missed_w{w}": Metric(f"True breakpoints not found {near}", "lower", "mean"),
        f"false_w{w}": Metric(f"Found breakpoints with no true one {near}", "lower", "mean"),
    }


_NAMES = {w: tuple(_at_offset(w)) for w in OFFSETS}


class BreakpointEvaluator(SampleEvaluator):
    """Sensitivity and FDR of breakpoints, matched one to one at offsets of 0, 1 and 2 probes."""

    name: ClassVar[str] = "breakpoints"
    citation: ClassVar[str] = CITATION
    reads_calls: ClassVar[bool] = False
    metrics: ClassVar[Mapping[str, Metric]] = {
        "errors": Metric(
            "Missed plus false breakpoints, at the suite's tolerance", "lower", "mean"
        ),
        "mean_sensitivity": Metric(_SENSITIVITY, "higher", "mean"),
        "mean_fdr": Metric(_FDR, "lower", "mean"),
        "median_sensitivity": Metric(_SENSITIVITY, "higher"),
        "median_fdr": Metric(_FDR, "lower"),
        **{name: metric for w in OFFSETS for name, metric in _at_offset(w).items()},
    }

    def score(self, fit: Fit, truth: TrueSegments, replicate: Replicate) -> Mapping[str, float]:
        from cnseg.harness.evaluators.counting_kernels import count_matches

        bounds = read_only(fit.segments.bounds)
        found, true = len(bounds) - len(truth.offsets), len(truth.bounds) - len(truth.offsets)
        near = count_matches(bounds, truth.bounds, truth.offsets, replicate.tolerance)
        scores: dict[str, float] = {"errors": found + true - 2 * near}
        scores["mean_sensitivity"] = scores["median_sensitivity"] = ratio(near, true)
        scores["mean_fdr"] = scores["median_fdr"] = (found - near) / max(found, 1)
        for w, names in _NAMES.items():
            hits = count_matches(bounds, truth.bounds, truth.offsets, w)
            fdr = (found - hits) / max(found, 1)
            scores.update(
                zip(names, (ratio(hits, true), fdr, true - hits, found - hits), strict=True)
            )
        return scores


class PowerEvaluator(SampleEvaluator):
    """Alterations of which both ends are found, and breakpoints that are near no true one."""

    name: ClassVar[str] = "power"
    citation: ClassVar[str] = germline.CITATION
    reads_calls: ClassVar[bool] = False
    metrics: ClassVar[Mapping[str, Metric]] = {
        "power": Metric("Share of alterations with a breakpoint near each end", "higher", "mean"),
        "false_breakpoints": Metric("Found breakpoints far from any true one", "lower", "mean"),
    }

    within: int = Field(germline.TOLERANCE, ge=0, le=10**6)
    """How many probes an end may be off."""

    def score(self, fit: Fit, truth: TrueSegments, replicate: Replicate) -> Mapping[str, float]:
        from cnseg.harness.evaluators.counting_kernels import count_strays, detected_runs

        bounds = read_only(fit.segments.bounds)
        arguments = bounds, truth.bounds, truth.offsets, self.within
        detected = detected_runs(*arguments)[truth.levels != 0].tolist()
        scores = {
            "power": ratio(sum(detected), len(detected)),
            "false_breakpoints": count_strays(*arguments),
        }
        if "widths" in replicate.extras:
            for width, found in zip(replicate.extras["widths"].tolist(), detected, strict=True):
                scores[f"power@width={width:g}"] = found
        return scores
