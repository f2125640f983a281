"""How altered each group's genomes are, and where (the 2005 paper, section 5)."""

from typing import Any

import numpy as np
import pandas as pd

from cnseg.builtin.paper_callers import LevelCaller, ThresholdCaller
from cnseg.cohort.rank_sum import rank_sum_p
from cnseg.cohort.trait_study import Snapshots, TraitStudy
from cnseg.model.arrays import Calls
from cnseg.model.segments import Fit

PAPER_MADS = 2.5
"""The paper's threshold on real data."""


class Alterations:
    """Tallies samples as they are segmented, in the order of the study's groups."""

    def __init__(self, study: TraitStudy) -> None:
        self._study = study
        self._rows: list[dict[str, Any]] = []
        # By group, with the controls first, and by probe.
        self._gained, self._lost, self._measured = np.zeros((3, 2, len(study.grid.probes)))

    def add(self, stages: Snapshots) -> None:
        fit, merged = stages.final, stages.merged
        group, calls = int(self._study.groups.cases[len(self._rows)]), fit.probe_calls
        columns = self._study.grid.columns(fit.profile.probes)
        self._gained[group, columns] += calls > 0
        self._lost[group, columns] += calls < 0
        self._measured[group, columns] += 1

        row: dict[str, Any] = {"breakpoints": len(stages.segmented.breakpoints(fit.profile))}
        if self._study.merges:
            row["breakpoints_merged"] = len(merged.breakpoints)
        row["altered"] = _share_altered(fit, calls)
        callers: list[ThresholdCaller | LevelCaller] = []
        if fit.has_probes:  # both rules need them
            callers.append(ThresholdCaller(mads=PAPER_MADS, on="probes"))
            if self._study.has_merged_levels:  # or the level rule would call every segment but one
                callers.append(LevelCaller())
        for caller in callers:
            called = caller.call(merged.profile, merged.segments, merged.baseline)
            row[f"altered_{caller.name}"] = _share_altered(merged, called)
        self._rows.append(row)

    def frequencies(self) -> pd.DataFrame:
        """For each probe, the share of each group's measured samples that gain or lose it."""
        with np.errstate(invalid="ignore"):
            gain, loss = self._gained / self._measured, self._lost / self._measured
        shares = {"case_gain": gain[1], "case_loss": loss[1]}
        return pd.DataFrame(shares | {"control_gain": gain[0], "control_loss": loss[0]})

    def samples(self) -> pd.DataFrame:
        groups = self._study.groups
        names = pd.DataFrame({"sample": groups.samples, "class": groups.classes(groups.cases)})
        return names.join(pd.DataFrame(self._rows))

    def comparison(self) -> pd.DataFrame:
        """For each measure, the groups' medians and the two-sided rank-sum test."""
        rows, cases = [], self._study.groups.cases
        for measure, values in pd.DataFrame(self._rows).items():
            groups = values[cases], values[~cases]
            p_value = rank_sum_p(values.to_numpy(), cases)
            rows.append((measure, groups[0].median(), groups[1].median(), p_value))
        table = pd.DataFrame(rows, columns=["measure", "case_median", "control_median", "p_value"])
        named, differences = self._study.groups, table["case_median"] - table["control_median"]
        return table.assign(higher_in=named.higher_in(differences.to_numpy()), **named.names)


def _share_altered(fit: Fit, calls: Calls) -> float:
    """Of the autosomal probes, if there are any. `calls` are by segment or by probe."""
    probes, bounds = fit.profile.probes, fit.segments.bounds
    lengths = np.ones(len(probes))
    if not fit.has_probes:  # a segment then counts by its length
        lengths[:] = 0
        lengths[bounds[:-1]] = probes.end[bounds[1:] - 1] - probes.start[bounds[:-1]] + 1
    by_probe = calls if len(calls) == len(probes) else fit.segments.per_probe(calls)
    counted = probes.autosomal.repeat(np.diff(probes.offsets))
    return float(np.average(by_probe != 0, weights=lengths * (counted | ~counted.any())))
