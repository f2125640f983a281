"""The core's readers."""

from cnseg.files.readers.browser_tracks import BedGraphReader, IgvReader
from cnseg.files.readers.coverage import MosdepthReader, WigReader
from cnseg.files.readers.generic import ParquetReader, TableReader
from cnseg.files.readers.microarrays import (
    AffymetrixReader,
    AgilentReader,
    IlluminaReader,
    PennCnvReader,
)
from cnseg.files.readers.pileup import PileupReader
from cnseg.files.readers.sequencing import CnvkitReader, GatkReader
from cnseg.plugin.hooks import hookimpl
from cnseg.plugin.reading import Reader


@hookimpl
def cnseg_readers() -> list[type[Reader]]:
    return [
        ParquetReader,
        WigReader,
        MosdepthReader,
        AffymetrixReader,
        AgilentReader,
        IlluminaReader,
        PennCnvReader,
        PileupReader,
        GatkReader,
        CnvkitReader,
        BedGraphReader,
        IgvReader,
        TableReader,
    ]
