"""A run's suites and rows, joined with those that its folder holds already."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from cnseg.engine.provenance import Code, Provenance
from cnseg.engine.registry import installed
from cnseg.engine.specs import expand, files_of, labels, written
from cnseg.files.run_record import checksum
from cnseg.harness.cells import Store
from cnseg.harness.rows import Contender, from_recipe
from cnseg.harness.study import (
    MAX_TRIALS,
    Contest,
    RowRecord,
    StudyRecord,
    SuiteRecord,
    evaluators_for,
    key_of,
)
from cnseg.harness.tuning import cells_needed
from cnseg.model.errors import CnsegError, listed
from cnseg.plugin.evaluation import Evaluator, Suite

logger = logging.getLogger(__name__)


@dataclass
class Study:
    """All that the result will hold. Only what may have to run is made from its record."""

    suites: dict[str, SuiteRecord]
    rows: dict[str, RowRecord]
    code: dict[str, Code]
    provenance: Provenance = field(default_factory=Provenance)
    contests: dict[str, Contest] = field(default_factory=dict)
    contenders: dict[str, Contender] = field(default_factory=dict)

    @classmethod
    def after(cls, earlier: StudyRecord, code: Mapping[str, Code]) -> "Study":
        return cls(dict(earlier.suites), dict(earlier.rows), dict(code))

    def enter(self, row: Contender) -> None:
        self.contenders[row.stages.label] = row
        self.rows[row.stages.label] = RowRecord.of(row, self.provenance)
        self.code |= self.provenance.of_all(row.pipelines[0].methods)

    def hold(self, contest: Contest, rows: Sequence[str]) -> None:
        """The suite keeps the rows that it had."""
        earlier = self.suites[contest.label].rows if contest.label in self.suites else []
        rows = list(dict.fromkeys([*earlier, *rows]))
        inputs = {str(path): checksum(path) for path in files_of(contest.suite) if path.is_file()}
        self.contests[contest.label] = contest
        self.suites[contest.label] = SuiteRecord.of(
            contest, self.provenance, rows=rows, inputs=inputs
        )
        self.code |= self.provenance.of_all([contest.suite, *contest.evaluators])

    def complete(self, store: Store) -> None:
        """Makes each earlier row and suite that lacks a cell, so that no row mixes two versions.

        Making one may show that its code has changed, and so that more is lacking.
        """
        named, asked = set(self.contenders), set(self.contests)
        while lacking := [
            (suite, row)
            for suite, record in self.suites.items()
            for row in record.rows
            if (suite not in self.contests or row not in self.contenders)
            and any(cells_needed(record, self.rows[row], store))
        ]:
            for suite, row in lacking:
                if suite not in self.contests:
                    with _needed_again(f"the suite '{suite}'"):
                        self.hold(self.contest(suite), ())
                if row not in self.contenders:
                    with _needed_again(f"'{row}' on {suite}"):
                        self._check_installed(self.rows[row].methods)
                        self.enter(from_recipe(self.rows[row].stages, self.rows[row].recipe))
        if again := [row for row in self.contenders if row not in named]:
            why = "a suite's seed, replicates, evaluators, files or code are not as they were"
            logger.warning("the folder's %s must run too, as %s", listed(again), why)
        if others := [suite for suite in self.contests if suite not in asked]:
            logger.warning("a row has changed, so it runs again on %s too", listed(others))

    def contest(self, label: str, evaluators: Sequence[Evaluator] = ()) -> Contest:
        """One of the folder's, perhaps with other evaluators."""
        record = self.suites[label]
        self._check_installed(
            [m for m in record.methods if not evaluators or m.startswith("suite")]
        )
        return contest_from(
            label, record.model_copy(update={"evaluators": evaluators or record.evaluators})
        )

    def _check_installed(self, methods: Sequence[str]) -> None:
        for name in filter(self.code.__contains__, methods):
            if not (home := self.code[name].get("distribution")):
                raise CnsegError(f"the {name} was an instance, which no plugin provides")
            if tuple(name.split(" ", 1)) not in installed().entries:
                raise CnsegError(f"the folder needs the {name}. Install {home}, which provided it")

    @contextmanager
    def watched(self, store: Store) -> Iterator[None]:
        """Scores from code that was edited while they were made are of no one version."""
        try:
            yield
        finally:
            now = self.provenance.with_files_read_again()
            edited = [
                label
                for label, row in self.contenders.items()
                if key_of(row.pipelines[0], now) != self.rows[label].keys[0]
            ]
            if edited:
                store.revoke({key for label in edited for key in self.rows[label].keys})
        if edited:
            raise CnsegError(
                f"the code of {listed(edited, 3)} changed during the run, so those scores were "
                "dropped. Give the command again; the other scores are kept for it"
            )

    def label_for(self, label: str, suite: Suite) -> str:
        """Files of one name may be other files, and then they are another suite."""
        if not (files := [path for path in files_of(suite) if path.is_file()]):
            return label
        own, base = sorted(map(checksum, files)), labels([suite])[0]
        for other, record in self.suites.items():
            same = record.suite == written(suite) or sorted(record.inputs.values()) == own
            if same and other.removeprefix(base)[:2] in ("", " (") and other.startswith(base):
                return other
        free = (f"{base} ({n})" for n in count(2) if f"{base} ({n})" not in self.suites)
        return next(free) if label in self.suites else label

    def check_size(self) -> None:
        trials = sum(
            suite.replicates * len(self.rows[row].keys)
            for suite in self.suites.values()
            for row in suite.rows
        )
        if trials > MAX_TRIALS:
            raise CnsegError(
                f"these replicates and methods make {trials:,} trials, and a study may have "
                f"{MAX_TRIALS:,}. Ask for fewer of either"
            )

    @property
    def inputs(self) -> list[Path]:
        methods = [m for row in self.contenders.values() for p in row.pipelines for m in p.methods]
        methods += [m for c in self.contests.values() for m in (c.suite, *c.evaluators)]
        return sorted({file for method in methods for file in files_of(method)})

    def suite_maker(self, label: str) -> Callable[[], Suite]:
        if label in self.contests:
            return lambda: self.contests[label].suite
        return lambda: expand(Suite, [self.suites[label].suite])[0]


def contest_from(label: str, record: SuiteRecord) -> Contest:
    (suite,), evaluators = expand(Suite, [record.suite]), expand(Evaluator, record.evaluators)
    evaluators = evaluators_for(evaluators, suite.evaluators)
    return Contest(label, suite, suite.count(record.replicates), evaluators, record.seed)


@contextmanager
def _needed_again(what: str) -> Iterator[None]:
    try:
        yield
    except CnsegError as error:
        raise CnsegError(
            f"the folder holds {what}, which would have to run again to be comparable, but "
            f"cannot: {str(error).rstrip('.?')}. Nothing was changed. Keep the folder's seed, "
            "replicates, evaluators "
            "and version of cnseg, or choose another folder"
        ) from None
