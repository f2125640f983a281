"""The core's readers."""

from cnseg.files.readers.browser_tracks import BedGraphReader, IgvReader
from cnseg.files.readers.generic import ParquetReader, TableReader
from cnseg.files.readers.microarrays import AgilentReader, IlluminaReader, PennCnvReader
from cnseg.files.readers.sequencing import CnvkitReader, GatkReader
from cnseg.plugin.hooks import hookimpl
from cnseg.plugin.reading import Reader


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
