"""What report.html adds to `cnseg segment`, in seconds and bytes.

python benchmarks/report.py INPUT... [--method M] [--repeats N]
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def seconds(*arguments):
    started = time.perf_counter()
    command = [sys.executable, "-m", "cnseg", "segment", *arguments]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="+", type=Path)
    parser.add_argument("--method", default="cbs")
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    print("input\twithout_s\twith_s\tadded_s\tpage_mb")
    for path in options.inputs:
        with tempfile.TemporaryDirectory() as folder:
            run = (path, "--method", options.method, "-o", folder)
            seconds(*run)  # compiles the method
            pairs = [(seconds(*run, "--no-report"), seconds(*run)) for _ in range(options.repeats)]
            size = Path(folder, "report.html").stat().st_size / 1e6
        bare, full = map(statistics.median, zip(*pairs, strict=True))
        print(f"{path.name}\t{bare:.2f}\t{full:.2f}\t{full - bare:.2f}\t{size:.1f}")


if __name__ == "__main__":
    main()
