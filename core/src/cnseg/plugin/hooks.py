"""The hooks through which a plugin registers its classes: `cnseg_KINDs`, one for each kind."""

import pluggy

from cnseg.plugin.estimation import Estimator
from cnseg.plugin.evaluation import Evaluator, Suite
from cnseg.plugin.exporting import Exporter
from cnseg.plugin.method import Method
from cnseg.plugin.normalisation import Normaliser
from cnseg.plugin.reading import Reader
from cnseg.plugin.segmentation import Caller, Merger, Segmenter

API_VERSION = 4
"""It rises when the contract gains something. A plugin states its least as `CNSEG_API_VERSION`."""

PROJECT = "cnseg"
hookimpl = pluggy.HookimplMarker(PROJECT)

KINDS = (Reader, Normaliser, Segmenter, Merger, Estimator, Caller, Exporter, Suite, Evaluator)
HOOKS: dict[str, type[Method]] = {f"cnseg_{base.kind}s": base for base in KINDS}
"""Each takes no argument, and returns subclasses of its base."""
