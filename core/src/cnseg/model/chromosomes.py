"""What chromosome names mean: their order, their aliases, and which are X and Y."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

_AFTER_THE_NUMBERS = {"X": 1, "Y": 2, "M": 3, "MT": 3}
_ROLES = {"X": "X", "Y": "Y", "M": "M", "MT": "M", "MITO": "M"}
_UNITS = ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")
_NUMERALS = {"X" * (number // 10) + _UNITS[number % 10]: number for number in range(1, 40)}
_WORM_AUTOSOMES = 5
_HUMAN_AUTOSOMES = 22
_HUMAN_ACCESSION = re.compile(r"^NC_00000?([1-9]|1\d|2[0-4])\.\d+$")
_NUMBER_AS_FLOAT = re.compile(r"\d{1,3}\.0+|\d(\.\d{1,9})?[eE]\+0[01]")


def plain_name(chromosome: str) -> str:
    """Without what saving did to it: numbers with a gap among them get saved as 1.0."""
    name = unicodedata.normalize("NFKC", chromosome)
    return str(round(float(name))) if _NUMBER_AS_FLOAT.fullmatch(name) else name


@lru_cache(maxsize=4096)
def bare_name(chromosome: str) -> str:
    """The name without `chr`, case or leading zeros: equal for two spellings of one chromosome."""
    name = re.sub(r"^CHR(OMOSOME|OM)?[_ ]?(?=.)", "", plain_name(chromosome.strip()).upper())
    return name.lstrip("0") or "0" if name.isdecimal() else name


def natural_order(chromosome: str) -> tuple[int, list[str]]:
    """A sort key: 2 before 10, then X, Y, M and any others."""
    name = bare_name(chromosome)
    parts = [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", name)]
    return (0 if name[:1].isdecimal() else _AFTER_THE_NUMBERS.get(name, 4)), parts


def roman_numerals(chromosomes: Iterable[str]) -> dict[str, int]:
    """By bare name, in a genome that is numbered so. X is 10 in yeast, but not in a worm."""
    found = {name: _NUMERALS[name] for name in map(bare_name, chromosomes) if name in _NUMERALS}
    highest = max((number for name, number in found.items() if name != "X"), default=0)
    return {
        name: number for name, number in found.items() if name != "X" or highest > _WORM_AUTOSOMES
    }


def genome_order(chromosomes: Iterable[str]) -> dict[str, tuple[int, list[str]]]:
    """For each name, the key that sorts it among the others."""
    numbers = roman_numerals(names := set(chromosomes))
    return {name: natural_order(str(numbers.get(bare_name(name), name))) for name in names}


def in_genome_order(chromosomes: Iterable[str]) -> list[str]:
    order = genome_order(chromosomes)
    return sorted(order, key=lambda name: (order[name], name))


@lru_cache(maxsize=64)
def roles(standard: tuple[str, ...]) -> tuple[str, ...]:
    """For each chromosome: X, Y, M for the mitochondrion, or nothing for an autosome."""
    numbers = roman_numerals(standard)
    return tuple("" if name in numbers else _ROLES.get(name, "") for name in standard)


@lru_cache(maxsize=64)
def standard_names(chromosomes: tuple[str, ...], long_23: bool = False) -> tuple[str, ...]:
    """Bare names, with 23 and 24 as X and Y in a genome that is numbered like the human one.

    PLINK goes on to 26. Only a `long_23` tells that from a species with more autosomes.
    """
    names = [_HUMAN_ACCESSION.sub(r"\1", bare_name(chromosome)) for chromosome in chromosomes]
    highest = _HUMAN_AUTOSOMES + (4 if long_23 else 2)
    numbers = {int(name) for name in names if name.isdecimal()}
    numbered_like_human = _HUMAN_AUTOSOMES in numbers and max(numbers) <= highest
    aliases = {"23": "X", "24": "Y"} if numbered_like_human and "X" not in names else {}
    return tuple(aliases.get(name, name) for name in names)


def human_names(chromosomes: Sequence[str]) -> tuple[str, ...]:
    """Standard names for a genome that is taken to be human, even if it lacks chromosome 22."""
    return standard_names(("22", *chromosomes))[1:]
