"""The two groups that a trait makes of a cohort."""

import logging
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cnseg.files.sample_sheet import Sheet, class_of
from cnseg.model.arrays import Columns, Floats, Mask
from cnseg.model.errors import CnsegError, listed

logger = logging.getLogger(__name__)

_CONTROL_WORDS = (
    r"\b(low|lo|lower|early|primary|pre|before|sensitive|alive|living|remission|stable|mss)\b",
    r"-$|(neg|free)\b|\b(negative|absent|no|not|non|false|without|never)\b"
    r"|^(un|non)(affect|mutat|treat|expos|amplif|methyl|alter|respon|smok|carrier|tumou?r)",
    r"(?<!ab)normal|control|ctrl|healthy|wild|wt\b|\b(none|con|ctl|benign|ref|reference|baseline)\b"
    r"|\b(placebo|vehicle|sham|intact|diploid|neutral)\b",
)
"""What people call the class that the other is compared with, from the least sure to the most."""


@dataclass(frozen=True, eq=False)
class Groups:
    trait: str
    case: str
    control: str
    """The two classes. A positive statistic means more copies in the cases."""
    samples: list[str]
    """Those in either group, sorted, so that no result depends on the order of the input."""
    cases: Mask
    """For each of `samples`, whether it is a case."""
    left_out: Mapping[str, str]
    """For each other sample, the reason."""

    def describe(self, case: bool) -> str:
        size = np.count_nonzero(self.cases == case)
        return f"{self.trait} = {self.case if case else self.control} ({size} samples)"

    @property
    def summary(self) -> str:
        others = f"; {len(self.left_out)} left out" if self.left_out else ""
        return f"{self.describe(case=True)} against {self.describe(case=False)}{others}"

    @property
    def names(self) -> dict[str, str]:
        """For a table whose other columns speak of cases and controls."""
        return {"case_class": self.case, "control_class": self.control}

    def higher_in(self, differences: Floats) -> NDArray[Any]:
        """The class that has more, for each difference of cases less controls; None for neither."""
        sides = np.nan_to_num(np.sign(differences)).astype(np.int8)
        return np.array([None, self.case, self.control], dtype=object)[sides]

    def classes(self, cases: Mask) -> list[str]:
        return [self.case if case else self.control for case in cases]

    @property
    def left_out_columns(self) -> Columns:
        return {"sample": list(self.left_out), "reason": list(self.left_out.values())}


def find_groups(
    sheet: Sheet, samples: Sequence[str], contrast: str | None, smallest: int
) -> Groups:
    """`contrast` is `CASE,CONTROL`, or `CASE` for that class against all others."""
    classes, names = sheet.classes(samples)
    place = f"{sheet.origin}: '{sheet.column}'"
    case, controls = _contrast(names, contrast, place)

    left_out = {
        sample: f"{sheet.column} is {names[classes[sample]]}"
        if sample in classes
        else "no phenotype"
        for sample in samples
        if classes.get(sample) not in (case, *controls)
    }
    kept = sorted(set(samples) - set(left_out))
    control = names[controls[0]] if len(controls) == 1 else f"not {names[case]}"
    cases = np.array([classes[sample] == case for sample in kept])
    for name, size in ((names[case], cases.sum()), (control, (~cases).sum())):
        if size < smallest:
            raise CnsegError(
                f"{place} is '{name}' in only {size} of the samples; each group needs {smallest}"
            )
    if unknown := [sample for sample in samples if sample not in classes]:
        logger.warning("left out, with no value of %s: %s", sheet.column, listed(unknown))
    return Groups(sheet.column, names[case], control, kept, cases, left_out)


def _control_marks(name: str | float, classes: Iterable[str | float]) -> int:
    """Of two classes, the one with more of these is the controls'."""
    words = str(name).replace("_", " ")
    marks = [bool(re.search(pattern, words)) for pattern in _CONTROL_WORDS]
    negated = [
        str(c) for c in classes if re.fullmatch(rf"(un|non|not)\W*{re.escape(str(c))}", words)
    ]
    if negated:  # "unaffected" is a control, but "unhealthy" is none
        return -1 if re.search(_CONTROL_WORDS[-1], negated[0]) else 2 ** len(marks)
    return sum(2**rank for rank, found in enumerate(marks) if found) * isinstance(name, str)


def _contrast(
    names: Mapping[str | float, str], contrast: str | None, place: str
) -> tuple[str | float, list[str | float]]:
    """The cases' class, and the controls' classes."""
    classes = sorted(names, key=lambda c: (-_control_marks(c, names), isinstance(c, str), c))
    shown = listed([names[found] for found in classes])
    if len(classes) < 2:
        found = f"only one class, {shown}," if classes else "no value"
        raise CnsegError(f"{place} has {found} among the samples; a comparison needs two")
    if contrast is None:
        if len(classes) > 2:
            raise CnsegError(
                f"{place} has {len(classes)} classes: {shown}. Name two with --contrast "
                "CASE,CONTROL, or one to compare with all the others"
            )
        return classes[1], [classes[0]]
    for comma in (
        at for at, letter in enumerate(contrast) if letter == ","
    ):  # a class may hold one
        case, control = (class_of(c.strip()) for c in (contrast[:comma], contrast[comma + 1 :]))
        if case in names and control in names and case != control:
            return case, [control]
    case = class_of(contrast.strip())
    if case not in names:
        raise CnsegError(f"{place} has the classes {shown}, so the contrast cannot be '{contrast}'")
    return case, [other for other in classes if other != case]
