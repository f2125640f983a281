"""The two groups that a trait makes of a cohort."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from cnseg.cohort.sheet import Sheet, listed
from cnseg.errors import CnsegError
from cnseg.model.arrays import Columns, Mask
from cnseg.readers.text import is_missing, number

logger = logging.getLogger(__name__)

_REFERENCE_CLASSES = ("-", "none", "wt", "wildtype", "wild type", "wild-type", "control", "normal")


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

    def classes(self, cases: Mask) -> list[str]:
        return [self.case if case else self.control for case in cases]

    @property
    def left_out_columns(self) -> Columns:
        return {"sample": list(self.left_out), "reason": list(self.left_out.values())}


def find_groups(
    sheet: Sheet, samples: Sequence[str], contrast: str | None, smallest: int
) -> Groups:
    """`contrast` is `CASE,CONTROL`, or `CASE` for that class against all others."""
    # "none" is a real class, as of a treatment; so is "-" beside "+".
    meant = {"none", "-"} if any(cell[:1] == "+" for cell in sheet.cells) else {"none"}
    spelled = {_class_of(cell): cell for cell in sorted(sheet.cells, key=lambda c: (-len(c), c))}
    class_of = sheet.by_sample(
        samples, lambda c: None if is_missing(c) and c.lower() not in meant else _class_of(c)
    )
    names = {found: spelled[found].removesuffix(".0") for found in set(class_of.values())}
    place = f"{sheet.origin}: '{sheet.column}'"
    case, controls = _contrast(names, contrast, place)

    left_out = {
        sample: f"{sheet.column} is {names[class_of[sample]]}"
        if sample in class_of
        else "no phenotype"
        for sample in samples
        if class_of.get(sample) not in (case, *controls)
    }
    kept = sorted(set(samples) - set(left_out))
    control = names[controls[0]] if len(controls) == 1 else f"not {names[case]}"
    cases = np.array([class_of[sample] == case for sample in kept])
    for name, size in ((names[case], cases.sum()), (control, (~cases).sum())):
        if size < smallest:
            raise CnsegError(
                f"{place} is '{name}' in only {size} of the samples; each group needs {smallest}"
            )
    if unknown := [sample for sample in samples if sample not in class_of]:
        logger.warning("left out, with no value of %s: %s", sheet.column, listed(unknown))
    return Groups(sheet.column, names[case], control, kept, cases, left_out)


def _class_of(cell: str) -> str | float:
    """Equal for `1` and `1.0`, and for `Mutant` and `mutant`."""
    value = number(cell)
    return " ".join(cell.casefold().split()) if value is None or np.isnan(value) else value


def _contrast(
    names: Mapping[str | float, str], contrast: str | None, place: str
) -> tuple[str | float, list[str | float]]:
    """The cases' class, and the controls' classes."""
    classes = sorted(names, key=lambda c: (c not in _REFERENCE_CLASSES, isinstance(c, str), c))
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
        case, control = (_class_of(c.strip()) for c in (contrast[:comma], contrast[comma + 1 :]))
        if case in names and control in names and case != control:
            return case, [control]
    case = _class_of(contrast.strip())
    if case not in names:
        raise CnsegError(f"{place} has the classes {shown}, so the contrast cannot be '{contrast}'")
    return case, [other for other in classes if other != case]
