"""The grid on which imbalances, and a site's distance from 0.5, are counted."""

import numpy as np

from cnseg.plugin import Floats

STEP, STEPS = 0.01, 51
IMBALANCES: Floats = STEP * np.arange(STEPS, dtype=np.float64)
INNER = 36
"""In steps. A site at a smaller distance may well be heterozygous."""
STRAY = 0.005
"""The share of sites that have any frequency at all."""
