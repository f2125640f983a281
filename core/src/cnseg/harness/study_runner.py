"""A study, from its first replicate to its result folder."""

import logging
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from cnseg.engine.job import Display
from cnseg.engine.workers import Workers, start_workers
from cnseg.files.result_folder import result_folder
from cnseg.harness.benchmark_result import SCORE_FILES, Benchmark
from cnseg.harness.journal import Journal, fingerprint, methods_of, study_files
from cnseg.harness.scores import SuiteScores
from cnseg.harness.study import Contest, Study, draw_replicate, known_probes
from cnseg.harness.trials import Outcome, Task, run_task
from cnseg.model.errors import CnsegError, PluginError, suggestion

logger = logging.getLogger(__name__)

Outcomes = dict[tuple[str, int], Outcome]
"""By the suite's label and the replicate's index."""


def run_study(
    study: Study,
    config: Mapping[str, Any],
    output: Path | None,
    display: Display,
    *,
    by: Sequence[str],
    report: bool,
    jobs: int | None,
    cluster: str | None,
) -> Benchmark:
    _check_strata(study, by)
    identity = fingerprint(study)
    journal = Journal(output, identity) if output else None
    opened = output and result_folder(output, config, SCORE_FILES, study_files(study), report)
    with opened or nullcontext() as folder:
        outcomes = journal.finished() if journal else {}
        with start_workers(jobs, cluster) as workers:
            _complete(outcomes, study, identity, workers, journal, display)
        suites = [_gather(outcomes, study, contest) for contest in study.contests]
        result = Benchmark(suites, config, study, by)
        if folder and journal:
            methods = {f"{m.kind} {m.label}": m.model_dump(mode="json") for m in methods_of(study)}
            folder.details["methods"] = methods
            result.write(folder)
            folder.commit()
            journal.discard()
    return result


def _check_strata(study: Study, by: Sequence[str]) -> None:
    if by:
        known = {k for c in study.contests for k in draw_replicate(c.suite, 0, study.seed).strata}
        for factor in sorted(set(by) - known):
            raise CnsegError(
                f"no suite here has the stratum '{factor}'. {suggestion(factor, known)}"
            )


def _complete(
    outcomes: Outcomes,
    study: Study,
    identity: str,
    workers: Workers,
    journal: Journal | None,
    display: Display,
) -> None:
    """Add the replicates that `outcomes` lacks."""
    left = [
        (contest, index)
        for contest in study.contests
        for index in range(contest.replicates)
        if (contest.label, index) not in outcomes
    ]
    if done := study.replicates - len(left):
        logger.info("resuming: %d of %d replicates were finished", done, study.replicates)
    started: deque[tuple[str, int]] = deque()

    def tasks() -> Iterator[Task]:
        for contest, index in left:
            try:
                replicate = known_probes(draw_replicate(contest.suite, index, study.seed))
            except PluginError as error:
                outcomes[contest.label, index] = Outcome.of_failure(len(study.contenders), error)
                continue
            started.append((contest.label, index))
            seed = study.seed << 32 | index
            yield Task(
                identity + contest.label, study.contenders, contest.evaluators, replicate, seed
            )

    for outcome in display.track(workers.map(run_task, tasks()), len(left), "benchmarking"):
        key = started.popleft()
        outcomes[key] = outcome
        if journal:
            journal.note(*key, outcome)


def _gather(outcomes: Outcomes, study: Study, contest: Contest) -> SuiteScores:
    return SuiteScores.gather(
        contest.label,
        list(study.contenders),
        contest.evaluators,
        [outcomes.pop((contest.label, index)) for index in range(contest.replicates)],
        contest.suite.headline,
        study.seed,
    )
