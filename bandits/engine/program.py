"""Repeat one run's loop: as machine code where that does the same, and otherwise as written."""

import functools
import importlib.util
import inspect
import logging
import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from bandits.checks import whole
from bandits.engine.copying import fresh
from bandits.engine.progress import PlainProgress, Progress
from bandits.engine.snapshot import CannotCompile, Snapshot
from bandits.interrupts import call_in_thread

Seeds = np.ndarray[Any, np.dtype[np.uint64]]

# A user's code is played both ways for this many rounds, runs or seconds, whichever ends first.
OPENING_ROUNDS, OPENING_RUNS, OPENING_SECONDS = 20_000, 200, 1.0
NO_NUMBA = "numba is not installed, or is switched off"

_versions: dict[str, Any] = {}  # for each digest its machine code, or why there is none
_locks: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)


def compiled[Marked](code: Marked) -> Marked:
    """Let `simulate` turn this function or class into machine code. Only its speed changes.

    Called directly, it stays ordinary Python. A subclass needs the decorator too.
    """
    if not (inspect.isfunction(code) or inspect.isclass(code)):
        raise TypeError(f"@compiled goes above a `def` or a `class`, but it was given {code!r}.")
    code._bandits_compiled = True  # type: ignore[union-attr]
    return code


def is_compiled(thing: object) -> bool:
    """Whether this function, or this object's own class, carries the mark."""
    return "_bandits_compiled" in vars(thing if inspect.isfunction(thing) else type(thing))


def seeds(runs: int, seed: Any) -> Seeds:
    """Each run's own random state. More runs leave the first ones as they were."""
    if seed is not None and not isinstance(seed, np.random.Generator | np.random.SeedSequence):
        seed = whole("seed", seed, low=0)
    return np.random.default_rng(seed).integers(2**64, size=(runs, 4), dtype=np.uint64)


class Program[Shared]:
    """Calls `function(*players, *others, shared, progress, rng)` once for each seed.

    Each run gets its own copy of the players and the others. All get one object, `blank(runs)`,
    and leave their results in its arrays. The function calls `progress.advance()` in each round,
    and returns whether to play another run. It is compiled if every player is marked.
    """

    def __init__(
        self,
        function: Callable[..., bool],
        players: Sequence[Any],
        others: Sequence[Any],
        blank: Callable[[int], Shared],
        horizon: int,
    ) -> None:
        self.function, self.blank, self.horizon = function, blank, horizon
        self.objects = fresh((*players, *others))  # safe from edits while runs are under way
        self.marked = all(map(is_compiled, players))
        self.machine: Any = None
        self.obstacle = ""  # why marked code runs as plain Python

    def run(self, seeds: Seeds) -> Shared:
        """Do it all in this thread."""
        self.prepare(seeds)
        shared = self.play(seeds, Progress())
        self.explain(self.obstacle)
        return shared

    def prepare(self, seeds: Seeds) -> None:
        """Find machine code that can be trusted, or the reason why there is none."""
        try:
            if self.marked:
                self.machine = self._trusted(seeds[:OPENING_RUNS])
        except CannotCompile as obstacle:
            self.obstacle = str(obstacle)

    def _trusted(self, seeds: Seeds) -> Any:
        if not _numba_works():
            raise CannotCompile(NO_NUMBA)
        snapshot = Snapshot(self.function, (*self.objects, self.blank(1), Progress()))
        snapshot.refuse_sharing()
        depth = min(self.horizon * min(len(seeds), 4), OPENING_ROUNDS) if snapshot.users else 1
        with _locks[snapshot.digest]:
            if isinstance(machine := _versions.get(snapshot.digest), str):
                raise CannotCompile(machine)
            try:  # a comparison is repeated only where the last was on a much smaller experiment
                if not machine or depth > 4 * machine.depth:
                    machine = _versions[snapshot.digest] = self._try_out(snapshot, machine, seeds)
                    machine.depth = depth
            except CannotCompile as obstacle:
                _versions[snapshot.digest] = str(obstacle)
                raise
        return machine

    def _try_out(self, snapshot: Snapshot, machine: Any, seeds: Seeds) -> Any:
        """Play the opening as plain Python, which shows each attribute's type. Then compare."""
        ends: list[Any] = []
        progress = Progress(OPENING_ROUNDS if snapshot.users else 2)
        timer = threading.Timer(OPENING_SECONDS, progress.cancel)
        timer.start()
        try:
            self._plain(seeds, progress, ends)
        finally:
            timer.cancel()
        snapshot.undo_changes_to_globals()
        played = [Snapshot(self.function, (*end[:-3], progress)) for end in ends]
        again = *self.objects, self.blank(len(seeds)), Progress(progress.played + ends[-1][-1])

        def compile_and_verify() -> Any:
            with _locks["numba"]:  # whose registries are not safe across threads
                from bandits.engine.jit.machine import Machine  # numba takes a while to import

                compiled_loop = machine or Machine(snapshot, played, again)
            if snapshot.users:
                compiled_loop.compare(again, seeds, ends[-1][:-1])
            return compiled_loop

        return call_in_thread(compile_and_verify)

    def play(self, seeds: Seeds, progress: Progress) -> Shared:
        """Play a block of runs. Plain Python has the last word on any trouble in machine code."""
        if machine := self.machine:
            shared = self.blank(len(seeds))
            if not (trouble := machine.play((*self.objects, shared, progress), seeds)):
                return shared
            if run := trouble[0]:  # it comes first, since it will most likely fail again
                self._plain(seeds[run : run + 1], progress, [])
            self.machine, self.obstacle, progress.counters[0] = None, str(trouble[1]), 0
        return self._plain(seeds, progress, [])

    def _plain(self, seeds: Seeds, progress: Progress, ends: list[Any]) -> Shared:
        """Play as written. `ends` gets the arguments and answer of the first runs and the last."""
        shared, rng = self.blank(len(seeds)), np.random.Generator(np.random.SFC64(0))
        start = rng.bit_generator.state
        for seed in seeds:
            rng.bit_generator.state = {**start, "state": {"state": seed}}
            arguments = *fresh(self.objects), shared, PlainProgress(progress), rng
            ends[4:] = [(*arguments, going := self.function(*arguments))]
            if not going:
                break
        return shared

    def explain(self, obstacle: str) -> None:
        """Say why marked code ran as plain Python: once, until that code is defined anew."""
        code = [getattr(x, "__dict__", {}).get("choose", type(x)) for x in self.objects]
        if obstacle:
            _note(obstacle, *code * (obstacle != NO_NUMBA))


@functools.lru_cache(maxsize=100)
def _note(obstacle: str, *code: Any) -> None:
    logging.getLogger("bandits").warning("Running as plain Python, which is slower: %s.", obstacle)


@functools.cache
def _numba_works() -> bool:
    if importlib.util.find_spec("numba") is None:
        return False
    try:
        numba = call_in_thread(lambda: importlib.import_module("numba"))
    except ImportError:
        return False
    return not numba.config.DISABLE_JIT
