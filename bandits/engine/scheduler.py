"""Split a program's runs into blocks, and play them here, on threads, or on an executor."""

import math
import pickle
import threading
from collections.abc import Iterator, Sequence
from concurrent import futures
from itertools import takewhile
from typing import Any, Self

import numpy as np

from bandits.checks import whole
from bandits.engine.limits import cores
from bandits.engine.program import Program, Seeds
from bandits.engine.progress import Progress, progress_bar

MOST_BLOCKS = 128
BLOCK_WORK = 4_000_000  # pulls × (K + 8) that make the cost of handing out a block negligible


def split(seeds: Seeds, horizon: int, arms: int) -> list[Seeds]:
    """Blocks that depend on the experiment's size alone, so that workers cannot change a result."""
    pulls = len(seeds) * horizon
    worthwhile = max(pulls * (arms + 8) / BLOCK_WORK, 2 if pulls > 20_000 else 1)
    most = min(len(seeds), max(len(seeds) // 8, 8), MOST_BLOCKS)  # each keeps its own curves
    return np.array_split(seeds, 2 ** int(math.log2(min(worthwhile, most))))


class Job[Shared]:
    """A program at work, which can be watched or called off."""

    def __init__(self, program: Program[Shared], blocks: list[Seeds], threads: Any, executor: Any):
        if executor is not None and not hasattr(executor, "submit"):
            raise TypeError(f"executor must be a concurrent.futures.Executor, not {executor!r}.")
        self.program, self._blocks, self.executor = program, blocks, executor
        self._threads = cores() if threads is None else whole("threads", threads)
        self._futures: list[futures.Future[Any]] = [futures.Future() for _ in blocks]
        self._progress = [Progress() for _ in blocks]
        self._queue = zip(blocks, self._progress, self._futures, strict=False)

    @property
    def fraction(self) -> float:
        """How much of the work is done, from 0 to 1."""
        if self.executor:
            return sum(future.done() for future in self._futures) / len(self._futures)
        pulls = sum(map(len, self._blocks)) * self.program.horizon
        return sum(progress.played for progress in self._progress) / pulls

    def start(self) -> Self:
        """Begin in the background."""
        if self.executor:
            import cloudpickle  # it carries code from a notebook, which pickle cannot

            program = cloudpickle.dumps(self.program)
            self._futures = [self.executor.submit(_remotely, program, x) for x in self._blocks]
        else:
            threading.Thread(target=self.run, daemon=True).start()
        return self

    def run(self) -> None:
        """Play plain Python here, where the debugger works, and machine code on other threads."""
        try:
            self.program.prepare(np.concatenate(self._blocks))
        except BaseException as error:
            return self._futures[0].set_exception(error)
        if not self.program.machine:
            return self._work()
        for _ in self._blocks[: self._threads]:  # this thread stays free to hear an interrupt
            threading.Thread(target=self._work, daemon=True).start()

    def _work(self) -> None:
        for seeds, progress, future in self._queue:
            try:
                output = None if progress.stopped else self.program.play(seeds, progress)
                future.set_result(None if progress.stopped else (output, self.program.obstacle))
            except BaseException as error:
                future.set_exception(error)
                self.cancel()

    def wait(self, timeout: float | None = None) -> bool:
        """Whether the work is over, after at most `timeout` seconds. Raises what went wrong."""
        done, pending = futures.wait(self._futures, timeout, futures.FIRST_EXCEPTION)
        for future in self._futures:
            if future in done and not future.cancelled() and (error := future.exception()):
                self.cancel()
                raise error
        for _, obstacle in () if pending else self._finished():
            self.program.explain(obstacle)
        return not pending

    def cancel(self) -> None:
        """Stop soon. The blocks that are finished are kept."""
        for part in self._futures if self.executor else self._progress:
            part.cancel()

    def outputs(self) -> list[Shared]:
        """The blocks that are finished, up to the first that is not."""
        return [output for output, _ in self._finished()]

    def _finished(self) -> Iterator[Any]:
        results = (x.done() and not x.cancelled() and x.result() for x in self._futures)
        return takewhile(bool, results)


def finish(jobs: Sequence[Job[Any]], progress: bool) -> None:
    """See the jobs through. An error or an interrupt stops them all."""
    try:
        with progress_bar(lambda: sum(job.fraction for job in jobs) / len(jobs), progress):
            for job in jobs:
                if job.executor:
                    job.start()
            for job in jobs:
                if not job.executor:
                    job.run()
                while not job.wait(0.1):  # short waits let an interrupt through on any system
                    pass
                if len(job.outputs()) < len(job._blocks):
                    raise RuntimeError("The executor cancelled some of the runs.")
    finally:
        for job in jobs:
            job.cancel()


def _remotely(serialised: bytes, seeds: Seeds) -> tuple[Any, str]:
    program = pickle.loads(serialised)
    program.prepare(seeds)
    return program.play(seeds, Progress()), program.obstacle
