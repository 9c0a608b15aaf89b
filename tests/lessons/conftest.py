import contextlib
import functools
import importlib.util
import sys
import warnings

import matplotlib.pyplot as plt
import pytest
from IPython import get_ipython

from bandits import display
from bandits.resources import folder


def run_script(number):
    (script,) = folder("notebooks").glob(f"{number}_*.py")
    spec = importlib.util.spec_from_file_location(f"lesson_{number}", script)
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    plt.switch_backend("agg")
    with contextlib.chdir(script.parent), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "FigureCanvasAgg is non-interactive")
        exec(compile(script.read_bytes(), script, "exec"), vars(module))
    plt.close("all")
    return vars(module)


@pytest.fixture(scope="session")
def initial_controls():
    """The controls of each live figure as its lesson left them, before any test moved them."""
    return {}


@pytest.fixture(scope="session")
def lesson(initial_controls):
    """`lesson("04")` gives the variables of that lesson, which runs once, as a dict.

    In nbval's kernel it has already run: see tests/lesson_kernel.py.
    """

    @functools.cache
    def get_variables(number):
        shell = get_ipython()
        if hasattr(shell, "kernel"):
            assert get_variables.cache_info().currsize == 0, "the kernel has run only one lesson"
            variables = shell.user_ns
        else:
            variables = run_script(number)
        for value in variables.values():
            if isinstance(value, display.Live):
                initial_controls[value] = value.controls
        return variables

    return get_variables
