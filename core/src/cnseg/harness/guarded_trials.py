"""A replicate in an isolated process. What loses the process fails, and the rest runs again."""

from dataclasses import replace

from cnseg.engine.combined import parts_of
from cnseg.engine.isolation import Isolation, LostProcessError
from cnseg.harness.cells import Cell
from cnseg.harness.trials import Task, run_task

_ROWS_SPARED = 2
"""An evaluator that loses a process on more of a replicate's rows is not asked about the rest."""


def run_guarded(isolation: Isolation, task: Task) -> dict[str, Cell]:
    if not isinstance(task.plan, bytes):
        return run_task(task)
    failed, strikes = dict[str, Cell](), 0
    while task.keys:
        try:
            return failed | isolation.call(run_task, task)
        except LostProcessError as loss:
            reason = f"{loss.method or 'the harness'} {loss.how}"
            kind, _, name = loss.method.partition(" ")
            if kind == "evaluator" and name.strip("'") not in task.lost:
                without = replace(task, lost={**task.lost, name.strip("'"): reason})
                strikes += 1
                keys = (
                    task.keys if strikes > _ROWS_SPARED or loss.row < 0 else [task.keys[loss.row]]
                )
                failed |= run_guarded(isolation, replace(without, keys=keys))
            else:
                failed |= dict.fromkeys(_victims(task, loss), Cell(failure=reason, fatal=True))
            task = replace(task, keys=[key for key in task.keys if key not in failed])
    return failed


def _victims(task: Task, loss: LostProcessError) -> list[str]:
    """The row that was at work, and those that would reach the same method by the same way."""
    if loss.row < 0:
        return list(task.keys)
    pipelines, key = task.methods.pipelines, task.keys[loss.row]
    methods = pipelines[key].methods if key in pipelines else []
    for depth, method in enumerate(methods, 1):
        if any(f"{part.kind} '{part.name}'" == loss.method for part in parts_of(method)):
            way = list(map(id, methods[:depth]))
            others = (other for other in task.keys if other in pipelines)
            return [k for k in others if list(map(id, pipelines[k].methods[:depth])) == way]
    return [key]
