"""A simulation that follows its sliders.

A move reruns only the policies that it affects. Slow work goes on in the engine's threads, while
the picture shows what is known so far.
"""

import functools
import hashlib
import pickle
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import cloudpickle
from matplotlib.axes import Axes

from bandits.display import charts
from bandits.display.canvas import Board
from bandits.display.controls import Control
from bandits.display.sliders import Live
from bandits.display.worker import Steps
from bandits.engine import paused
from bandits.interrupts import uninterruptible
from bandits.protocols import labelled
from bandits.results import Comparison
from bandits.simulation import Simulation
from bandits.tracebacks import short_traceback

Panel = str | Callable[[Axes, Comparison], object]

_PATIENCE = 0.2  # Seconds to wait for the finished picture before showing an unfinished one.
_LOOK_EVERY, _REDRAW_EVERY = 0.03, 0.4
_FEW_RUNS = 8  # The fewest whose band is worth showing.
_PREVIEW_ROUNDS = 1000


@dataclass
class Setup:
    """What to simulate at one setting of the sliders, and what to draw over it."""

    policies: Any
    bandit: Any
    horizon: int
    _: KW_ONLY
    delay: int = 0
    batch: int = 1
    bounds: charts.Bounds | None = None
    logx: bool = False
    logy: bool = False
    title: str = ""
    colours: charts.Colours | None = None
    maths: bool = False

    def __post_init__(self) -> None:
        several = isinstance(self.policies, Mapping | list | tuple)
        self.policies = labelled(self.policies if several else [self.policies])

    def draw(self, ax: Axes, panel: Panel, results: Comparison) -> None:
        """Draw one panel. The built-in ones leave the legend to the caller."""
        look: Any = {"colours": self.colours, "maths": self.maths, "legend": False, "ax": ax}
        if callable(panel):
            panel(ax, results)
        elif panel == "pulls":
            charts.pulls(results, **look)
        elif panel == "histogram":
            charts.histogram(results, **look)
        else:
            regret = panel == "regret"
            extras: Any = {"bounds": self.bounds, "logy": self.logy} if regret else {}
            charts.curves(results, panel, smooth=True, logx=self.logx, **look, **extras)
            if regret and not self.logy and all(r.regret.min() >= 0 for r in results.values()):
                ax.set_ylim(bottom=0)


class _Jobs:
    """A simulation for each policy. It takes over those of `earlier` that it can use."""

    def __init__(self, setup: Setup, horizon: int, runs: int, seed: int, earlier: "_Jobs | None"):
        self._runs = runs
        spare = dict(earlier.by_key) if earlier else {}
        self.by_key: dict[object, Simulation] = {}
        self._by_label: dict[str, Simulation] = {}
        for label, policy in setup.policies.items():
            job = policy, setup.bandit, horizon, runs, seed
            key = _fingerprint((job, setup.delay, setup.batch))
            if key in spare:
                self.by_key[key] = spare.pop(key)
            elif key not in self.by_key:
                self.by_key[key] = Simulation(*job, delay=setup.delay, batch=setup.batch)
            self._by_label[label] = self.by_key[key]
        for stale in spare.values():
            stale.cancel()
        for key, simulation in self.by_key.items():
            if earlier is None or key not in earlier.by_key:
                simulation.start()

    def wait(self, seconds: float) -> bool:
        """Wait a while, and say whether all are done. Raise the failure of any."""
        deadline = time.monotonic() + seconds
        done = [job.wait(max(0, deadline - time.monotonic())) for job in self.by_key.values()]
        return all(done)

    def cancel(self) -> None:
        for job in self.by_key.values():
            job.cancel()

    @property
    def fraction(self) -> float:
        return sum(job.fraction for job in self.by_key.values()) / len(self.by_key)

    @property
    def begun(self) -> bool:
        """Whether every policy has made a pull, and so none is waiting for the compiler."""
        return all(job.fraction > 0 for job in self.by_key.values())

    def results(self) -> Comparison | None:
        """The runs finished so far, once every policy has enough."""
        found = Comparison()
        for label, job in self._by_label.items():
            result = job.result()
            if result is None or result.runs < min(self._runs, _FEW_RUNS):
                return None
            result.name, found[label] = label, result
        return found


def _fingerprint(job: object) -> object:
    """Equal for equal work. cloudpickle includes a notebook function's code and its globals."""
    try:
        return hashlib.sha256(cloudpickle.dumps(job)).digest()
    except (pickle.PicklingError, TypeError):
        return object()  # Equal to nothing, so the work is always done afresh.


class LiveComparison(Live):
    """A live comparison of policies. `.numbers` maps each policy's label to its result."""

    def __init__(
        self,
        setup: Callable[..., Any],
        panels: Sequence[Panel],
        runs: int,
        seed: int,
        controls: dict[str, Control],
        caption: str,
    ) -> None:
        self.runs, self.seed, self.panels = runs, seed, panels
        self._function, self._board = setup, Board(panels)
        self._jobs: _Jobs | None = None
        self._preview: _Jobs | None = None
        super().__init__(self._board, controls, caption)

    def setup_at(self, **values: Any) -> Setup:
        """What would be simulated with the controls at these values."""
        setup = self._function(**values)
        if isinstance(setup, tuple) and len(setup) == 3:
            return Setup(*setup)
        if not isinstance(setup, Setup):
            raise TypeError("Return `policies, bandit, horizon`, or a display.Setup of them.")
        return setup

    @uninterruptible  # a simulation that has started must be in `_jobs`, or nothing can stop it
    def _begin(self, values: dict[str, Any]) -> _Jobs:
        self.setup = setup = self.setup_at(**values)
        self._drop_preview()
        self._jobs = _Jobs(setup, setup.horizon, self.runs, self.seed, self._jobs)
        return self._jobs

    def _finish(self, values: dict[str, Any]) -> None:
        jobs = self._begin(values)
        while not jobs.wait(0.1):  # Short waits, so that an interrupt gets through everywhere.
            pass
        self._draw(jobs.results())

    def _approach(self, values: dict[str, Any]) -> Steps:
        jobs, redraw_at = self._begin(values), 0.0
        jobs.wait(_PATIENCE)  # Holding the kernel this long lets a drag show pictures on its way.
        while not jobs.wait(0):
            yield _LOOK_EVERY  # A move that is waiting drops this work here.
            if time.monotonic() > redraw_at and not jobs.wait(0) and self._show_progress(jobs):
                redraw_at = time.monotonic() + _REDRAW_EVERY
        self._drop_preview()
        self._draw(jobs.results())

    def _show_progress(self, jobs: _Jobs) -> bool:
        """Draw the finished runs or else a few short ones. Say whether there were any."""
        results, status = jobs.results(), f"unfinished, {jobs.fraction:.0%} done"
        if results is None:
            horizon = min(self.setup.horizon, _PREVIEW_ROUNDS)
            self._preview = self._preview or _Jobs(self.setup, horizon, _FEW_RUNS, self.seed, None)
            self._preview.wait(0)
            results, status = self._preview.results(), f"preview with T = {horizon:,.0f}; {status}"
        if results is None:
            news = (
                "Working…" if jobs.begun else "Compiling, which takes a few seconds the first time…"
            )
            self.screen.say(news, "stale")
            return False
        with paused():  # Drawing would take many times as long beside a policy in plain Python.
            self._draw(results, status)
            self._send(self._board.render())
        return True

    def _drop_preview(self) -> None:
        if self._preview:
            self._preview.cancel()
        self._preview = None

    def _stop(self) -> None:
        self._drop_preview()
        if self._jobs:
            self._jobs.cancel()
        self._jobs = None

    def _draw(self, results: Comparison | None, status: str = "") -> None:
        assert results is not None
        names = {panel for panel in self.panels if isinstance(panel, str)}
        smoothed = bool(names & {"reward", "optimal"})
        band = charts.band_name([result.runs for result in results.values()], smooth=smoothed)
        band = band if names - {"histogram"} else ""
        draw = functools.partial(self.setup.draw, results=results)
        self._board.update(draw, self.setup.title, band, status)
        self.numbers, self.note = results, " · ".join(filter(None, [band, status]))


@short_traceback
def experiment(
    setup: Callable[..., Any],
    *,
    caption: str,
    show: Panel | Sequence[Panel] = "regret",
    runs: int = 200,
    seed: int = 0,
    **controls: Control,
) -> LiveComparison:
    """Simulate and draw whatever `setup(**values)` returns: `policies, bandit, horizon`.

    `show` names the panels: "regret", "reward", "optimal", "pulls", "histogram", or a function
    `(ax, results)` of your own.
    """
    panels = [show] if isinstance(show, str) or callable(show) else list(show)
    known = [*charts.CURVES, "pulls", "histogram"]
    if not panels or not all(callable(panel) or panel in known for panel in panels):
        raise ValueError(f"show takes functions, or names from: {', '.join(known)}. Not {show!r}.")
    return LiveComparison(setup, panels, runs, seed, controls, caption)
