"""The errors that users meet. Each carries one message that names the place and the cause."""

from collections.abc import Callable, Iterable, Sequence
from difflib import get_close_matches

from pydantic import ValidationError


class CnsegError(Exception):
    """Bad input or settings: the command line prints the message and exits 2."""


class PluginError(CnsegError):
    """A plugin raised, or returned something that the contract forbids."""


class InvalidResultError(ValueError):
    """A method's result breaks the contract. The engine adds the method's name."""


def suggestion(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the valid name nearest to `word`, or lists them all."""
    names = sorted(choices)
    if nearest := get_close_matches(word.lower(), names, n=1, cutoff=0.5):
        return f"Did you mean '{nearest[0]}'?"
    shown = ", ".join(names[:30]) + (", ..." if len(names) > 30 else "")
    return f"Choose from: {shown}." if names else "There are none to choose from."


def explain(error: ValidationError, keys: Iterable[str], spell: Callable[[str], str] = repr) -> str:
    """Pydantic's complaints as one line; `spell` writes a key as the user typed it."""
    complaints = []
    # One for each key: a bad item would also be reported as a list that is too short.
    by_key = {problem["loc"][:1]: problem for problem in reversed(error.errors())}
    for problem in reversed(by_key.values()):
        key = spell(str(problem["loc"][0])) if problem["loc"] else ""
        cause = problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "extra_forbidden":
            unknown = str(problem["loc"][-1])
            complaints.append(f"unknown key '{unknown}'. {suggestion(unknown, keys)}")
        elif problem["type"] == "missing":
            complaints.append(f"{key} is required")
        else:
            complaints.append(f"{key} cannot be {problem['input']!r}: {cause}" if key else cause)
    return "; ".join(complaints)


def listed(names: Sequence[str], most: int = 10) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(f"'{name}'" for name in names[:most]) + more
