"""The default beside the other segmenters, as users run them and tuned: the README's table.

    python benchmarks/rivals.py [--suite SPEC]...

Each suite given, such as `labels:profiles=P,labels=L`, comes before the default ones. A rival is
tuned on the very replicates that score it, and afresh for each suite, which favours the rival.
"""

import argparse

import cnseg
from cnseg.engine.pipeline import DEFAULT_MERGER, DEFAULT_SEGMENTER
from cnseg.engine.registry import installed
from cnseg.harness.benchmark import DEFAULT_SUITES
from cnseg.harness.rows import REFERENCES
from cnseg.plugin import Segmenter
from timing import header, row

GRIDS = [
    "cbs:alpha=0.0001,0.001,0.01,0.05,smooth=false,true",
    "cbs:smooth=true,undo=sd,undo_sd=1,2,3",
    "fpop:penalty=1,1.5,2,3,4,6,9,14,20",
    "glad:smoothing_alpha=0.001,0.01,penalty=4,8,16",
    "sara:threshold=2,3,4",
]


def errors(suite, methods, merge):
    """By method, the suite's ranking metric. Wrong labels are summed over the profiles."""
    result = cnseg.benchmark(suite, methods, merge=merge, call="baseline", seed=2027)
    by_method = result.replicates[~result.replicates.method.isin(REFERENCES)].groupby("method")
    if "wrong_labels" in result.replicates:
        return by_method.wrong_labels.sum().astype(int).sort_values()
    return by_method.errors.mean().sort_values()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suite", action="append", default=[])
    others = [name for name in installed().usual(Segmenter) if name != DEFAULT_SEGMENTER]
    header("Suite", DEFAULT_SEGMENTER, "cbs", "Best other", "Which", "Best tuned", "Which")
    for suite in (*parser.parse_args().suite, *DEFAULT_SUITES):
        ours = errors(suite, DEFAULT_SEGMENTER, "none")
        usual = errors(suite, others, DEFAULT_MERGER)
        tuned = errors(suite, GRIDS, [DEFAULT_MERGER, "gladmerge"])
        best = [cell for found in (usual, tuned) for cell in (found.iloc[0], found.index[0])]
        row(suite, ours.iloc[0], usual["cbs"], *best)


if __name__ == "__main__":
    main()
