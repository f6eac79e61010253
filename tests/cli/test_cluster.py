"""A real Dask cluster, with worker processes on 127.0.0.1."""

import os
import shlex
import signal
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest
from click.testing import CliRunner
from pandas.testing import assert_frame_equal

import mmdcore as mmd
from mmdcore.cli import main

distributed = pytest.importorskip("distributed", reason="needs the cluster extra")


@pytest.fixture(scope="module")
def client():
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


def tasks_run(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def screen(n_jobs):
    x, x_external = mmd.simulate.gaussian_design(p=150)
    m = mmd.simulate.decoy_metabolites(x_external, 1200)
    y = x[:, :30].sum(axis=1) + np.random.default_rng(0).normal(size=len(x))
    return mmd.two_stage(x, y, x_external, m, repeats=1, stability=[3], n_jobs=n_jobs)


@pytest.mark.parametrize("analysis", ["pathways", "mediation"])
def test_the_command_line_gives_a_local_runs_bytes(client, demo_folder, analysis, tmp_path):
    local, before = mmd.load(demo_folder / analysis), tasks_run(client)
    arguments = shlex.split(local.command)[1:]
    extra = ["--scheduler", client.scheduler.address, "--out", str(tmp_path)]
    assert CliRunner().invoke(main, arguments + extra, catch_exceptions=False).exit_code == 0
    assert tasks_run(client) > before
    for path in tmp_path.glob("*.tsv"):
        assert path.read_bytes() == (demo_folder / analysis / path.name).read_bytes()


def test_shared_matrices_reach_each_worker_once(client):
    def arrivals(dask_worker):
        keys = (key for log in dask_worker.transfer_incoming_log for key in log["keys"])
        return [key for key in keys if str(key).startswith("mmdcore-shared")]

    with joblib.parallel_config(backend="dask"):
        screen(-1)
    received = client.run(arrivals).values()
    assert any(received)
    assert all(len(keys) == len(set(keys)) for keys in received)


def test_a_worker_killed_midway_changes_no_bit(client):
    start, (address, victim) = tasks_run(client), client.run(os.getpid).popitem()

    def kill_midway():
        while tasks_run(client) < start + 8:
            time.sleep(0.01)
        os.kill(victim, signal.SIGKILL)
        return not finished.is_set()

    finished = threading.Event()
    with ThreadPoolExecutor(1) as pool, joblib.parallel_config(backend="dask"):
        killed_midway = pool.submit(kill_midway)
        remote = screen(-1)
        finished.set()
    assert killed_midway.result()
    assert address not in client.nthreads()
    local = screen(1)
    assert_frame_equal(remote.table, local.table, check_exact=True)
    assert_frame_equal(remote.roles, local.roles, check_exact=True)


def test_a_scheduler_that_does_not_answer_is_named(demo_folder, tmp_path, monkeypatch):
    monkeypatch.setattr("mmdcore.cli.cluster.SECONDS_TO_CONNECT", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        arguments = shlex.split(mmd.load(demo_folder / "mediation").command)[1:]
        done = CliRunner().invoke(
            main, [*arguments, "--scheduler", address, "--out", str(tmp_path)]
        )
    assert done.exit_code == 2
    assert f"No Dask scheduler answers at {address}" in done.output
