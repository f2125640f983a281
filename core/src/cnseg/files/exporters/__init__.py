"""The core's exporters."""

from cnseg.files.exporters.bed import BedExporter, CnsExporter
from cnseg.files.exporters.gene_means import GeneMeansExporter
from cnseg.files.exporters.gistic import GisticExporter
from cnseg.files.exporters.seg import CbioportalExporter, SegExporter
from cnseg.files.exporters.sheets import ArmsExporter, BandsExporter, GenesExporter
from cnseg.files.exporters.vcf import VcfExporter
from cnseg.plugin import Exporter, hookimpl


@hookimpl
def cnseg_exporters() -> list[type[Exporter]]:
    return [
        SegExporter,
        CbioportalExporter,
        GisticExporter,
        BedExporter,
        CnsExporter,
        VcfExporter,
        GenesExporter,
        GeneMeansExporter,
        ArmsExporter,
        BandsExporter,
    ]
