"""The base of everything that registers: a name, a citation and frozen parameters."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from cnseg.model.columns import Declared
from cnseg.model.settings import Settings, spell


class Method(Settings):
    """Its fields are its parameters; its docstring's first line describes it."""

    kind: ClassVar[str]
    name: ClassVar[str]
    citation: ClassVar[str] = ""
    needs_tracks: ClassVar[Sequence[str]] = ()
    """A sample without one of these tracks is refused."""
    uses_tracks: ClassVar[Sequence[str]] = ()
    """These are read too, where a file has them."""
    adds_columns: ClassVar[Declared] = {}
    """What a segmenter or estimator adds to segments, or a suite to each probe's truth."""
    adds_facts: ClassVar[Declared] = {}
    """What an estimator finds out about a sample, or a suite knows of it."""

    takes_turns: ClassVar[bool] = False
    """Whether it is quick on a small sample, but for what it does inside `alongside()`."""
    only_when_named: ClassVar[bool] = False
    """Whether a benchmark of all that is installed leaves it out."""

    @classmethod
    def why_unavailable(cls) -> str | None:
        """What this machine lacks to run it, and how to install that; None if nothing."""
        return None

    @classmethod
    def available(cls) -> bool:
        return not cls.why_unavailable()

    @classmethod
    def tool_versions(cls) -> Mapping[str, str]:
        """Of the programs and libraries that it uses, beyond its distribution's dependencies."""
        return {}

    @property
    def label(self) -> str:
        """As a user would write it: the name, and the parameters that were set."""
        stated = [f"{key}={spell(value)}" for key, value in self if key in self.model_fields_set]
        return f"{self.name}:{','.join(stated)}" if stated else self.name
