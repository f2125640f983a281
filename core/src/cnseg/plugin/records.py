"""The records and errors of the layers below that a plugin may use."""

from pydantic import Field

from cnseg.model.alleles import allele_centre, frequencies_of, genotypes_of
from cnseg.model.arrays import (
    Calls,
    Columns,
    Floats,
    Indices,
    Mask,
    mad,
    median,
    read_only,
    segment_means,
)
from cnseg.model.chromosomes import roles as chromosome_roles
from cnseg.model.columns import Column
from cnseg.model.covariate_bias import covariate_bias
from cnseg.model.errors import CnsegError
from cnseg.model.probe_grid import find_probes, side_by_side
from cnseg.model.samples import (
    ALLELE_DEPTH,
    ALLELE_DIFFERENCE,
    ALLELE_TRACKS,
    BAF,
    COUNTED_READS,
    GENOTYPE,
    MATCHED_NORMAL,
    NORMAL_BAF,
    Probes,
    Profile,
    Sample,
    noise_sd,
)
from cnseg.model.segment_table import segment_columns
from cnseg.model.segments import Baseline, Call, Fit, Segments
from cnseg.model.settings import UserPath
from cnseg.model.sex_chromosomes import normal_copies, segments_on
from cnseg.tables.probe_table import ProbeTable, ReadOptions
from cnseg.tables.source import Source
