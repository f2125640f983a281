"""How common each pair of major and minor copies is, in each kind of genome."""

from pathlib import Path

import numpy as np

MOST_COPIES = 8
"""More count as this many."""
MAJOR, MINOR = np.array(
    [(total - m, m) for total in range(MOST_COPIES + 1) for m in range(total // 2 + 1)]
).T.copy()
TOTAL = MAJOR + MINOR

TABLE = Path(__file__).with_name("prior.tsv")
"""A row for each kind: its share of tumours, and then each state's share of its genome."""
UNSEEN = (
    {(1, 1): 0.5, (2, 1): 0.38, (2, 2): 0.04, (3, 1): 0.03, (2, 0): 0.02, (1, 0): 0.01},
    {(1, 0): 0.58, (1, 1): 0.36, (2, 0): 0.02, (2, 1): 0.02},
)
"""Hyperdiploid and near-haploid genomes, as children's cancers have. The table is of adults'."""
UNSEEN_SHARE, FLOOR = 0.02, 1e-3

_STATES = list(zip(MAJOR.tolist(), MINOR.tolist(), strict=True))
_ADDED = [[UNSEEN_SHARE, *(kind.get(state, FLOOR) for state in _STATES)] for kind in UNSEEN]
_ROWS = np.vstack((np.loadtxt(TABLE), _ADDED))
KIND_SHARES, KINDS = _ROWS[:, 0] / _ROWS[:, 0].sum(), _ROWS[:, 1:].T.copy()
POOLED = KINDS @ KIND_SHARES[:, None]

HIGH_PLOIDY, HIGH_PLOIDY_SPREAD = 5.5, 0.4
"""Beyond this the prior falls, as nearly any levels lie close to some high copy numbers."""
USUAL_PURITY, PURITY_SPREAD, ANY_PURITY = 0.6, 0.2, 0.15
"""The prior is normal around the first, with a floor for plasma and cell lines."""
