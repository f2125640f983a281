"""What a user can state about a sample: by option for all, or for each in a sample sheet."""

import logging
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from cnseg.model.errors import CnsegError
from cnseg.model.samples import Sample
from cnseg.model.settings import Settings

_SEXES = {"f": "female", "xx": "female", "m": "male", "xy": "male"}
_INVISIBLE = re.compile("[\u200b-\u200f\u2060\ufeff\xad]")

logger = logging.getLogger(__name__)


def _spelt_out(sex: Any) -> Any:
    return _SEXES.get(sex.lower(), sex.lower()) if isinstance(sex, str) else sex


Sex = Annotated[Literal["female", "male"], BeforeValidator(_spelt_out)]


class SampleFacts(Settings):
    sex: Sex | None = None
    """The samples' sex; by default it is inferred for each."""
    reference_sex: Sex | None = None
    """The sex of the reference that they were measured against."""
    centre: float | None = Field(None, ge=-100, le=100)
    """The log2 ratio of unaltered autosomes; by default it is found from each sample's levels."""
    purity: float | None = Field(None, ge=0.01, le=1)
    """The share of tumour cells. With the ploidy, it adds a column of whole copy numbers."""
    ploidy: float | None = Field(None, ge=1, le=20)
    """The tumour's copies at the baseline or, if it is no whole number, their genome-wide mean."""


def folded(name: str) -> str:
    """Equal for names that differ only in letter case, Unicode form or invisible marks."""
    return _INVISIBLE.sub("", unicodedata.normalize("NFD", name)).casefold()


def name_finder(names: Iterable[str]) -> Callable[[str], str | None]:
    """Gives the name itself if it is there, or else the only one that is written like it."""
    alike: dict[str, list[str]] = {}
    for name in dict.fromkeys(names):
        alike.setdefault(folded(name), []).append(name)
    return partial(_find_name, alike)


def _find_name(alike: Mapping[str, list[str]], name: str) -> str | None:
    found = alike.get(folded(name), [])
    return name if name in found else found[0] if len(found) == 1 else None


class StatedFacts:
    """The facts of every sample: its row of the sample sheet, or else the options."""

    def __init__(
        self, for_all: Mapping[str, Any], rows: Mapping[str, Mapping[str, Any]] | None = None
    ) -> None:
        self._for_all, self._rows = for_all, rows or {}
        self._row_of = name_finder(self._rows)

    @property
    def normals(self) -> list[str]:
        """The names of the matched normals."""
        return list(dict.fromkeys(row["normal"] for row in self._rows.values() if "normal" in row))

    def of(self, sample: str) -> dict[str, Any]:
        row = self._row_of(sample) if self._rows else None
        return dict(self._for_all if row is None else self._rows[row])

    def matched(self, samples: Iterable[Sample]) -> Iterator[Sample]:
        """Passes the samples on, and tells the user of those that lack a row of their own."""
        unlisted, taken = [], dict[str, str]()
        for sample in samples:
            if (row := self._row_of(sample.name)) is None:
                unlisted.append(sample.name)
            elif taken.setdefault(row, sample.name) != sample.name:
                raise CnsegError(
                    f"the sample sheet's row '{row}' could mean the sample '{taken[row]}' or "
                    f"'{sample.name}'; give each a row"
                )
            yield sample
        if unlisted and self._rows:
            notice = "the sample sheet does not list %d of the samples, such as '%s'"
            logger.warning(notice, len(unlisted), unlisted[0])
