"""Sweeps on a real Dask cluster of local processes."""

import os
import signal

import numpy as np
import pytest
from distributed import Client, LocalCluster

import clearway

VARIANTS = [{}, {"clearance": 0}, {"radius": 0.5}]


@pytest.fixture(scope="module")
def client():
    cluster = LocalCluster(
        n_workers=2,
        threads_per_worker=2,
        processes=True,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    )
    with cluster, Client(cluster) as client:
        yield client


def test_a_sweep_equals_local_batches_and_each_worker_prepares_once(client, warehouse, ends):
    planner = clearway.Planner(warehouse, radius=0.22)
    swept = list(clearway.sweep(client, planner, *ends, VARIANTS, chunk_size=7))
    assert [row[:2] for row in swept] == [(v, q) for v in range(3) for q in range(100)]
    local = [one for variant in VARIANTS for one in planner.replace(**variant).plan_batch(*ends)]
    for (_, _, result), expected in zip(swept, local, strict=True):
        assert type(result) is type(expected)
        assert isinstance(result, clearway.PlanError) or np.array_equal(result.path, expected.path)
    counts = client.run(lambda: clearway.cluster._prepared.cache_info().misses)
    assert max(counts.values()) == 1


def test_a_bad_variant_raises_its_error(client, planner):
    with pytest.raises(clearway.InputError, match="margin is -1"):
        list(clearway.sweep(client, planner, [(1, 1)], [(9, 1)], [{"margin": -1}]))


def test_no_result_is_lost_when_a_worker_is_killed(client, warehouse, ends):
    planner = clearway.Planner(warehouse, radius=0.22)
    starts, goals = (np.tile(column, (20, 1)) for column in ends)
    results, killed = [], None
    for _, query, (length, worker) in clearway.sweep(
        client, planner, starts, goals, keep=lambda plan: (plan.length, os.getpid()), chunk_size=20
    ):
        results.append((query, length))
        if query == 500:
            os.kill(killed := worker, signal.SIGKILL)
    assert results == list(enumerate(plan.length for plan in planner.plan_batch(starts, goals)))
    assert killed not in client.run(os.getpid).values()
