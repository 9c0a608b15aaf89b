"""An interrupt at any moment leaves the process as it was, so that the same call then works."""

import contextlib
import gc
import importlib
import itertools
import signal
import sys
import threading
import time
import warnings

import matplotlib
import numpy as np
import pytest
from jupyter_client.manager import start_new_kernel

import bandits
from bandits import display, exercises
from bandits.display.pictures import new_figure
from bandits.interrupts import call_in_thread, raise_interrupt

COINS = bandits.Bernoulli([0.9, 0.8])
TIMEOUT_SECONDS = 300


@contextlib.contextmanager
def interrupt_at_call(call_index):
    """Run the SIGINT handler as that Python call begins. Yields the iterator that counts calls."""
    call_indexes = itertools.count()

    def trace_call(frame, event, argument):
        if next(call_indexes) == call_index:
            raise_interrupt(signal.SIGINT, frame)

    gc.disable()  # Python discards an exception in a finalizer, and with it the interrupt.
    sys.settrace(trace_call)
    try:
        yield call_indexes
    finally:
        sys.settrace(None)
        sys.setprofile(None)
        gc.enable()


def count_calls(function):
    with interrupt_at_call(None) as call_indexes:
        function()
        return next(call_indexes)


def run_interrupted(function, call_index):
    """Return whether `function` raised KeyboardInterrupt."""
    with interrupt_at_call(call_index):
        try:
            function()
        except KeyboardInterrupt:
            return True
        except RuntimeError as error:  # from `threading`, if interrupted as it takes a lock back
            assert isinstance(error.__context__, KeyboardInterrupt)
        finally:
            sys.settrace(None)
    return False


def get_global_state():
    return dict.copy(matplotlib.rcParams), warnings.filters.copy(), np.geterr(), sys.stdout


def wait_for_new_threads(earlier_threads):
    for thread in set(threading.enumerate()) - earlier_threads:
        if thread.ident is not None:
            thread.join(TIMEOUT_SECONDS)
            assert not thread.is_alive()


def build_simulation():
    return lambda: bandits.simulate(bandits.UCB(), COINS, 100, 8).final_regret.tolist()


def build_chart():
    result = bandits.simulate(bandits.UCB(), COINS, 100, 8)
    return lambda: display.curves(result).png


def build_live_figure():
    live = display.live(lambda ax, K: ax.plot([0, K]), K=display.K(3), caption="")
    return lambda: (live.set(K=5), live.screen.image.value)[1]


def build_experiment():
    def setup(T):
        return [bandits.UCB(), bandits.Thompson()], COINS, T

    live = display.experiment(setup, T=display.T(100), runs=8, caption="")

    def move_slider():
        live.set(T=20)
        live.set(T=100)
        return live.screen.image.value

    return move_slider


def build_exercise_check():
    exercise = exercises.find("regret_so_far")
    return lambda: exercise.verdict(exercise.solution)


def build_ranking():
    import pandas as pd

    table = pd.DataFrame({"arm": ["A", "B"] * 50, "reward": [0, 1, 1, 1, 0] * 20})
    return lambda: repr(bandits.rank_arms(bandits.read_log(table)))


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")  # in a finalizer
@pytest.mark.parametrize(
    "build_call, interrupt_count",
    [
        (build_simulation, 100),
        (build_chart, 8),
        (build_live_figure, 15),
        (build_experiment, 15),
        (build_exercise_check, 20),
        (build_ranking, 15),
    ],
)
def test_a_call_gives_the_same_result_after_an_interrupt(build_call, interrupt_count, caplog):
    function = build_call()
    expected, state, threads = function(), get_global_state(), set(threading.enumerate())
    call_indexes = np.random.default_rng(0).integers(count_calls(function), size=interrupt_count)
    interrupted_count = 0
    for call_index in call_indexes:
        interrupted_count += run_interrupted(function, call_index)
        wait_for_new_threads(threads)
        assert get_global_state() == state, call_index
        assert function() == expected, call_index
    assert interrupted_count > interrupt_count / 2  # the number of calls varies a little
    assert "plain Python" not in caplog.text


def test_the_figure_style_is_restored_after_an_interrupt_at_any_call():
    def create_figure():
        new_figure(1, 1, None)

    state = get_global_state()
    for call_index in range(0, count_calls(create_figure), 7):
        run_interrupted(create_figure, call_index)
        assert get_global_state() == state, call_index


def test_an_agent_records_a_reward_wholly_or_not_at_all():
    for call_index in itertools.count():
        agent = bandits.Agent(bandits.ConstantStep(), ["A", "B"], seed=0)
        decision = agent.choose()
        is_interrupted = run_interrupted(lambda: agent.record(decision.id, 1.0), call_index)  # noqa: B023
        assert agent._ledger.counts.sum() == 1 - len(agent.pending)
        if not is_interrupted:
            break
    assert call_index > 10


@pytest.fixture
def import_package(tmp_path, monkeypatch):
    """Write a package, as a library or as the user's own, and return a function that imports it."""

    def write_package(directory_name, source):
        package = tmp_path / directory_name / "example_package"
        package.mkdir(parents=True)
        (package / "__init__.py").write_text(source)
        (package / "part.py").write_text("value = 1")
        monkeypatch.syspath_prepend(package.parent)
        return lambda: importlib.import_module("example_package")

    previous_handler = signal.signal(signal.SIGINT, raise_interrupt)
    yield write_package
    signal.signal(signal.SIGINT, previous_handler)
    for name in "example_package", "example_package.part":
        sys.modules.pop(name, None)


SELF_INTERRUPTING = """
import signal
from . import part
signal.raise_signal(signal.SIGINT)
signal.raise_signal(signal.SIGINT)
is_complete = True
"""


def test_a_library_is_imported_whole_before_the_interrupt_is_raised(import_package):
    with pytest.raises(KeyboardInterrupt):
        import_package("site-packages", SELF_INTERRUPTING)()
    package = sys.modules["example_package"]
    assert package.is_complete and package.part.value == 1
    assert sys.getprofile() is None


def test_the_users_own_module_is_interrupted_at_once(import_package):
    with pytest.raises(KeyboardInterrupt):
        import_package("notebooks", SELF_INTERRUPTING)()
    assert "example_package" not in sys.modules


def test_call_in_thread_returns_or_raises_as_the_function_does():
    assert call_in_thread(threading.current_thread) is not threading.current_thread()
    with pytest.raises(ZeroDivisionError):
        call_in_thread(lambda: 1 / 0)


FIRST_CELL = """
import bandits
print("started", flush=True)
coins = bandits.Bernoulli([0.9, 0.8])
result = bandits.simulate(bandits.UCB(), coins, horizon=1000, runs=50, progress=False)
from bandits import display
picture = display.curves(result)
table = result.to_frame()
"""


def interrupt_cell(manager, client, code, delay_seconds):
    """Press stop that long after the cell first prints, and return the error that ended it."""
    message_id = client.execute(
        f"{code}\nwhile True: __import__('time').sleep(0.01)", stop_on_error=False
    )
    while True:
        message = client.get_iopub_msg(timeout=TIMEOUT_SECONDS)
        if message["parent_header"].get("msg_id") == message_id:
            if message["msg_type"] == "error":
                return message["content"]["ename"]
            if message["content"].get("text", "").startswith("started"):
                time.sleep(delay_seconds)
                manager.interrupt_kernel()


@pytest.mark.slow
@pytest.mark.parametrize("first_delay_seconds", [0.02, 0.15, 0.4, 0.8])
def test_a_new_kernel_survives_the_stop_button_at_many_delays(first_delay_seconds):
    expected = bandits.simulate(bandits.UCB(), COINS, horizon=1000, runs=50).regret[-1]
    manager, client = start_new_kernel(startup_timeout=TIMEOUT_SECONDS)
    try:
        for delay_seconds in first_delay_seconds, 0.0, 0.05, 0.1, 0.2, 0.3:
            assert interrupt_cell(manager, client, FIRST_CELL, delay_seconds) == "KeyboardInterrupt"
        messages = []
        code = f"{FIRST_CELL}\nprint(result.regret[-1])"
        client.execute_interactive(code, output_hook=messages.append, timeout=TIMEOUT_SECONDS)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    outputs = [message["content"] for message in messages]
    text = "".join(output.get("text") or output.get("evalue", "") for output in outputs)
    assert text == f"started\n{expected}\n"
