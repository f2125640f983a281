"""The harness's timings. Needs Rscript with DNAcopy.

    python benchmarks/harness.py [--replicates N]

Without --replicates, each study runs at its full size.
"""

import argparse
import subprocess
import sys
import tempfile
import time
import tomllib
from pathlib import Path

import cnseg

STUDY_2005 = Path(__file__).parent.parent / "examples" / "willenbrock-2005.toml"
DNACOPY = """
table <- read.delim(commandArgs(TRUE)[1])
data <- DNAcopy::CNA(as.matrix(table[-(1:2)]), table$chromosome, table$position)
cat(system.time(DNAcopy::segment(data, verbose = 0))[["elapsed"]])
"""


def command_seconds(*arguments):
    """Wall time of a whole command, with its start-up and its report."""
    started = time.perf_counter()
    command = [sys.executable, "-m", "cnseg", *map(str, arguments)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started


def dnacopy_seconds(folder, replicates):
    cnseg.simulate("tumour", replicates=replicates, output=folder)
    command = ["Rscript", "-e", DNACOPY, str(folder / "profiles.tsv")]
    return float(subprocess.run(command, check=True, capture_output=True, text=True).stdout)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replicates", type=int)
    replicates = parser.parse_args().replicates
    cnseg.benchmark(replicates=1)  # compiles

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        size = ["--replicates", replicates] if replicates else []
        seconds = command_seconds("benchmark", *size, "-o", folder / "default")
        print(f"default benchmark: {seconds:.1f} s")
        for method in ("fpop:penalty=3", "cbs:alpha=0.001", "joint:sensitivity=low"):
            added = command_seconds("benchmark", "--method", method, "-o", folder / "default")
            print(f"adding {method}: {added:.1f} s, {added / seconds:.0%} of that")
        crossed = command_seconds("benchmark", "--cross", *size, "-o", folder / "cross")
        print(f"with --cross: {crossed:.1f} s")

        study = tomllib.loads(STUDY_2005.read_text())
        samples = replicates or study["replicates"]
        options = [f"--{key}={item}" for key in ("method", "merge", "call") for item in study[key]]
        options += [f"--suite={study['suite']}", f"--replicates={samples}"]
        ours = command_seconds("benchmark", *options, "-o", folder / "2005")
        theirs = dnacopy_seconds(folder / "samples", samples)
        print(f"2005 study of {samples} samples: {ours:.1f} s (bar: DNAcopy alone, {theirs:.1f} s)")


if __name__ == "__main__":
    main()
