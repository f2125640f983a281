"""`haar` beside CNVkit's, in one run: agreement and speed.

    python benchmarks/haar.py CNVKIT_PYTHON FILE...

CNVKIT_PYTHON is an interpreter that has cnvkit. Each file is any that cnseg reads.
"""

import argparse
import pickle
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import cnseg
from timing import header, row, run, seconds

CNVKIT = """
import logging, pickle, sys, time
import pandas as pd
from cnvlib.cnary import CopyNumArray
from cnvlib.segmentation import do_segmentation, haar
logging.disable()
tables = pickle.load(open(sys.argv[1], "rb"))
arrays = [CopyNumArray(pd.DataFrame(table), {"sample_id": "s"}) for table in tables]
started = time.perf_counter()
for array in arrays:
    haar.segment_haar(array, 0.0001)
alone, started = time.perf_counter() - started, time.perf_counter()
found = [do_segmentation(array, "haar", skip_outliers=0).data for array in arrays]
print(alone, time.perf_counter() - started)
pickle.dump([list(zip(f.chromosome, f.start.tolist())) for f in found], open(sys.argv[1], "wb"))
"""


def as_cnr(profile):
    """Each arm is a chromosome, and a probe's start is its index."""
    index = np.arange(len(profile))
    table = {"chromosome": profile.probes.chromosome_of(index) + 1, "start": index}
    table |= {"end": index + 1, "gene": "-", "log2": profile.values, "depth": 1.0}
    table |= {"weight": profile.kernel_weights}
    return pd.DataFrame(table).astype({"chromosome": str}).to_dict("list")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python")
    parser.add_argument("files", nargs="+", type=Path)
    options = parser.parse_args()
    header("File", "F1", "ms", "× CNVkit's kernel", "× its whole step")
    for path in options.files:
        cohort = cnseg.read(path)

        def ours(cohort=cohort):
            return cnseg.segment(cohort, "haar", merge="none", jobs=1).fits

        with tempfile.TemporaryDirectory() as folder:
            shared = Path(folder, "profiles")
            shared.write_bytes(pickle.dumps([as_cnr(fit.profile) for fit in ours()]))
            alone, whole = map(float, run(options.python, "-c", CNVKIT, shared).split())
            found = pickle.loads(shared.read_bytes())
        agreed = total = 0
        for fit, starts in zip(ours(), found, strict=True):
            theirs = np.setdiff1d([start for _, start in starts], fit.profile.offsets)
            agreed += 2 * len(np.intersect1d(theirs, fit.breakpoints))
            total += len(theirs) + len(fit.breakpoints)
        time = seconds(ours)
        row(path.name, agreed / total, 1e3 * time, round(alone / time), round(whole / time))


if __name__ == "__main__":
    main()
