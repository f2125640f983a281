"""The core's readers."""

from cnseg.contracts.hooks import hookimpl
from cnseg.contracts.reading import Reader
from cnseg.readers.arrays import AgilentReader, IlluminaReader, PennCnvReader
from cnseg.readers.frames import ParquetReader
from cnseg.readers.sequencing import CnvkitReader, GatkReader
from cnseg.readers.table import TableReader
from cnseg.readers.tracks import BedGraphReader, IgvReader


@hookimpl
def cnseg_readers() -> list[type[Reader]]:
    return [
        ParquetReader,
        AgilentReader,
        IlluminaReader,
        PennCnvReader,
        GatkReader,
        CnvkitReader,
        BedGraphReader,
        IgvReader,
        TableReader,
    ]
