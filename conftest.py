"""Settings for the whole run, notebooks/ included, which tests/conftest.py does not reach."""

import gc
import os

import pytest

pytest_plugins = ["tests.lesson_kernel"]

# OpenBLAS's idle threads spin, and xdist already uses every core.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
gc.set_threshold(100_000)  # numba's compiler makes millions of objects that live long


def pytest_configure(config):
    """Under xdist, keep a notebook's cells, and a file's tests, in order on one worker."""
    if config.getoption("dist", None) == "load":
        config.option.dist = "loadscope"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup(item):
    """Start each notebook's kernel without progress bars, as when its outputs were stored."""
    with pytest.MonkeyPatch.context() as patch:
        if item.path.suffix == ".ipynb":
            patch.setenv("BANDITS_PROGRESS", "0")
        return (yield)
