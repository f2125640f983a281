"""Runs on a real Dask scheduler and worker processes, all on this machine's loopback."""

import os
import signal
import sys
import threading
import time

import pandas as pd
import pytest

import cnseg
from cnseg.engine import cluster
from cnseg.engine.registry import Registry
from cnseg.engine.workers import start_workers
from support import sample_of, steps

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.xdist_group("cluster")


@pytest.fixture(scope="module")
def dask():
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(n_workers=2, **options) as local, local.get_client() as client:
        yield client


def cohort(count):
    return [sample_of(steps([0, 0.3], [900, 60], 0.2, i), name=f"s{i}") for i in range(count)]


def test_a_killed_worker_changes_no_result(dask):
    samples, address = cohort(400), dask.scheduler.address
    local = cnseg.segment(samples, "cbs")  # first, or each worker would compile it too
    victim, pid = dask.run(os.getpid).popitem()
    killed_at = []

    def executed():
        return dask.run(lambda dask_worker: dask_worker.state.executed_count, workers=[victim])

    def kill_in_mid_run():
        deadline = time.monotonic() + 120
        while executed()[victim] < 3 and time.monotonic() < deadline:
            time.sleep(0.005)
        os.kill(pid, signal.SIGKILL)
        killed_at.append(time.monotonic())

    killer = threading.Thread(target=kill_in_mid_run)
    killer.start()
    remote = cnseg.segment(samples, "cbs", cluster=address)
    assert killed_at, "the run ended before the worker was killed"
    killer.join()
    pd.testing.assert_frame_equal(remote.segments, local.segments)


def test_a_benchmark_gives_the_local_scores(dask, cli, tmp_path):
    arguments = ("benchmark", "--suite", "tumour", "--method", "fpop", "--replicates", 6)
    assert cli(*arguments, "-o", tmp_path / "local")[0] == 0
    assert cli(*arguments, "--cluster", dask.scheduler.address, "-o", tmp_path / "remote")[0] == 0
    local, remote = (
        pd.read_csv(tmp_path / name / "scores.tsv", sep="\t").query("metric != 'seconds'")
        for name in ("local", "remote")
    )
    pd.testing.assert_frame_equal(remote, local)


@pytest.mark.parametrize(
    ("ours", "message"),
    [({"cnseg-new": "1.0"}, r"cnseg-new 1\.0.* has none"), ({"cnseg": "99"}, "99.* has version")],
)
def test_a_worker_with_other_plugins_is_an_error(dask, monkeypatch, ours, message):
    monkeypatch.setattr(Registry, "versions", lambda self: ours)
    with pytest.raises(cnseg.CnsegError, match=message):
        cnseg.segment(cohort(1), "cbs", cluster=dask.scheduler.address)


def test_a_worker_that_cannot_import_a_method_is_an_error(dask, tmp_path, monkeypatch):
    (tmp_path / "only_here.py").write_text("def task(item):\n    return item\n")
    monkeypatch.syspath_prepend(tmp_path)
    task = __import__("only_here").task
    with start_workers(cluster=dask.scheduler.address) as workers:  # noqa: SIM117
        with pytest.raises(cnseg.CnsegError, match=r"lacks a plugin.*only_here"):
            list(workers.map(task, [1]))


def test_without_dask_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(cnseg.CnsegError, match=r"\[cluster\]"), cluster.connect("unused"):
        pass


def test_a_lost_scheduler_is_one_message(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 2)
    options = {"host": "127.0.0.1", "dashboard_address": None, "processes": False}
    # Closing the cluster would otherwise wait half a minute for its dead scheduler.
    impatient = pytest.importorskip("dask").config.set({"distributed.comm.timeouts.connect": "2s"})
    with impatient, distributed.LocalCluster(n_workers=1, protocol="tcp://", **options) as local:

        def items():
            yield from (0.01, 0.01, 0.5)
            local.sync(local.scheduler.close)
            yield from [0.01] * 5

        with pytest.raises(cnseg.CnsegError, match=r"scheduler at .* is lost"):  # noqa: SIM117
            with start_workers(cluster=local.scheduler_address) as workers:
                list(workers.map(time.sleep, items()))
