"""Other people's programs, run as they are, so that a comparison can include the real thing."""

from cnseg.plugin import Segmenter, hookimpl
from cnseg_peers.ascat import Ascat
from cnseg_peers.dnacopy import Dnacopy
from cnseg_peers.pelt import Pelt

CNSEG_API_VERSION = 4


@hookimpl
def cnseg_segmenters() -> list[type[Segmenter]]:
    return [Ascat, Dnacopy, Pelt]
