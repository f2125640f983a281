"""X and Y in normals of either sex."""

import numpy as np
from numpy.typing import NDArray

from cnseg.plugin import Floats, Mask, Probes, chromosome_roles
from cnseg_panel.patterns import Matrix, gram_of

LEAST_GAP = 0.3
"""Between the sexes' X, in log2. Arrays compress the true gap of 1."""
HALF_WAY = -0.5


def bins_of(probes: Probes, role: str) -> Mask:
    """Those of X, Y or M; or with no role, of the autosomes."""
    roles = np.array(chromosome_roles(probes.standard_names))
    return (roles == role).repeat(np.diff(probes.offsets))


def align_sexes(values: Matrix, probes: Probes) -> bool:
    """Normals of both sexes all get two copies of X, and two of Y or no value there.

    A man's X and Y then both lie one copy down, which is how his sex is told from a loss.
    Returns whether they are of both sexes.
    """
    x, y = bins_of(probes, "X"), bins_of(probes, "Y")
    if not x.any():
        return False
    shifts = _shifts(values[:, x])
    men = shifts < (shifts.max() + shifts.min()) / 2
    if men.any() and (gap := np.median(shifts[~men]) - np.median(shifts[men])) > LEAST_GAP:
        values[np.ix_(men, x | y)] += gap
        values[np.ix_(~men, y)] = np.nan
        return True
    return False


def sex_by_depth(level: Floats, probes: Probes) -> str:
    """That of normals of one sex, where the depths of X and of Y agree on it; else empty."""
    x, y = (level[bins_of(probes, role)] for role in "XY")
    if not (np.isfinite(x).any() and len(y)):
        return ""
    signs = bool(np.nanmedian(x) < HALF_WAY), bool(np.isfinite(y).any())
    return {(True, True): "male", (False, False): "female"}.get(signs, "")


def fill_in_y(residuals: Matrix, probes: Probes, has_y: Mask) -> None:
    """Gives each woman the biases on Y of the men who are most like her elsewhere.

    A pattern is a sum over all the normals, and would otherwise be another one on Y.
    """
    if has_y.any() and not has_y.all():
        y, gram = bins_of(probes, "Y"), gram_of(residuals, bins_of(probes, "").astype(np.float64))
        among_men = gram[np.ix_(has_y, has_y)]
        likeness = gram[np.ix_(~has_y, has_y)] @ np.linalg.inv(among_men + np.eye(len(among_men)))
        residuals[np.ix_(~has_y, y)] = likeness @ residuals[np.ix_(has_y, y)]


def _shifts(values: Matrix) -> NDArray[np.float32]:
    return np.nan_to_num(np.nanmedian(values - np.nanmedian(values, axis=0), axis=1))
