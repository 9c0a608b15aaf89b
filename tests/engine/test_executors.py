"""The same numbers on other processes, for a policy that was typed into a notebook."""

import dataclasses
import threading

import numpy as np
import psutil
import pytest
from distributed import Client, LocalCluster
from IPython.core.interactiveshell import InteractiveShell

import bandits

pytestmark = pytest.mark.slow
CELL = """
import numpy as np
import bandits

WEIGHT = 0.7

def bonus(ledger):
    return WEIGHT * np.sqrt(np.log(ledger.t) / (ledger.counts + 1))

def plain(ledger, rng):
    return bandits.argmax(ledger.means + bonus(ledger), rng)

@bandits.compiled
def fast(ledger, rng):
    return bandits.argmax(ledger.means + bonus(ledger), rng)
"""


@pytest.fixture(scope="module")
def notebook():
    shell = InteractiveShell()
    shell.run_cell(CELL).raise_error()
    shell.restore_sys_module_state()
    return shell.user_ns


@pytest.fixture(scope="module")
def client():
    local = {"host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster, Client(cluster) as c:
        yield c


def assert_same(far, near):
    np.testing.assert_equal(dataclasses.asdict(far), dataclasses.asdict(near))


def test_dask_gives_the_same_numbers(client, notebook):
    sweep = [notebook["plain"], notebook["fast"], bandits.GaussianThompson()]
    arguments = sweep, bandits.Testbed(), 1000, 52
    far, near = (
        bandits.compare(*arguments, executor=client.get_executor()),
        bandits.compare(*arguments),
    )
    for label in near:
        assert_same(far[label], near[label])


def test_a_worker_killed_midway_changes_nothing(client, notebook):
    arguments = notebook["fast"], bandits.Testbed(20), 20_000, 1000
    simulation = bandits.simulation.Simulation(*arguments, executor=client.get_executor())
    victim = psutil.Process(min(client.run(lambda: psutil.Process().pid).values()))
    simulation.start()
    while not simulation.fraction:
        threading.Event().wait(0.005)
    victim.kill()
    assert simulation.fraction < 1
    assert simulation.wait(600)
    assert_same(simulation.result(), bandits.simulate(*arguments))


def test_an_error_on_a_worker_reaches_the_caller(client):
    with pytest.raises(ValueError, match="9 is not an arm"):
        bandits.simulate(lambda ledger, rng: 9, bandits.feast(), executor=client.get_executor())
