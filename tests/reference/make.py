"""Writes the profiles here, and what the R originals make of them.

python tests/reference/make.py RSCRIPT_WITH_DNACOPY RSCRIPT_WITH_CGHFLASSO
"""

import subprocess
import sys
from pathlib import Path

import cnseg

HERE = Path(__file__).parent
READ = "t <- read.delim(commandArgs(TRUE)[1]); y <- as.matrix(t[-(1:2)]); set.seed(1)\n"
WRITE = """
write.table(found, commandArgs(TRUE)[2], sep = intToUtf8(9), quote = FALSE, row.names = FALSE)
"""
DNACOPY = """
data <- DNAcopy::CNA(y, t$chromosome, t$position, sampleid = colnames(y))
found <- with(DNAcopy::segment(%s, verbose = 0)$output,
              data.frame(sample = ID, chromosome = chrom, probes = num.mark, log2 = seg.mean))
"""
CGHFLASSO = """
fits <- cghFLasso::cghFLasso(y, chromosome = t$chromosome, nucleotide.position = t$position)
runs <- rle(round(c(fits$Esti.CopyN), 4))
found <- data.frame(probes = runs$lengths, log2 = runs$values)
"""


def main(with_dnacopy, with_cghflasso):
    profiles = cnseg.simulate("wavy:chromosomes=6", replicates=8, seed=16).profiles
    profiles.to_csv(table := HERE / "profiles.tsv", sep="\t", index=False, float_format="%.4f")
    for name, rscript, code in (
        ("dnacopy", with_dnacopy, DNACOPY % "data"),
        (
            "dnacopy-undone",
            with_dnacopy,
            DNACOPY % "DNAcopy::smooth.CNA(data), undo.splits = 'sdundo', undo.SD = 2",
        ),
        ("cghflasso", with_cghflasso, CGHFLASSO),
    ):
        command = [rscript, "-e", READ + code + WRITE, table, HERE / f"{name}.tsv"]
        subprocess.run(command, check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
