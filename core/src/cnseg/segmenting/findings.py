"""The few things about a result that a person should hear at once."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from cnseg.model.errors import listed

CLOSE_BASELINE = 0.8
"""Below this probability, the other reading of a genome is named."""
_NAMED = 5


def findings(qc: Sequence[Mapping[str, Any]]) -> list[str]:
    """From the rows of `qc.tsv`."""
    lines = []
    if poor := [row["sample"] for row in qc if row["quality"] == "poor"]:
        lines.append(f"Poor quality, by noise or missing values: {listed(poor, _NAMED)}")
    if (sexes := Counter(row["sex"] for row in qc)).keys() != {"unknown"}:
        lines.append(f"Sex: {', '.join(f'{count} {sex}' for sex, count in sorted(sexes.items()))}")
    if tumours := [row for row in qc if "fit_probability" in row]:
        lines += map(_fit_of, sorted(tumours, key=lambda row: row["fit_probability"])[:_NAMED])
    if len(tumours) > _NAMED:
        lines.append(f"{len(tumours) - _NAMED} more tumours have a likelier fit; see qc.tsv")
    close = [
        r for r in qc if "other_centre" in r and r.get("baseline_probability", 1) < CLOSE_BASELINE
    ]
    alone = " to that sample alone" if len(qc) > 1 else ""
    for row in sorted(close, key=lambda row: row["baseline_probability"])[:_NAMED]:
        lines.append(
            f"The baseline of '{row['sample']}' is a close call: {row['baseline']:z.2f}, with "
            f"probability {row['baseline_probability']:.2f}. For the other reading, give "
            f"--centre {row['other_centre']:z.2f}{alone}"
        )
    if len(close) > _NAMED:
        lines.append(f"{len(close) - _NAMED} more baselines are close; see other_centre in qc.tsv")
    return lines


def _fit_of(row: Mapping[str, Any]) -> str:
    fit = ", ".join(f"{key} {row[key]:.2f}" for key in ("purity", "ploidy") if key in row)
    chance = row["fit_probability"]
    doubt = "; fits.tsv has the others" * (chance < CLOSE_BASELINE)
    return f"'{row['sample']}' has {fit or 'a fit'}, with probability {chance:.2f}{doubt}"
