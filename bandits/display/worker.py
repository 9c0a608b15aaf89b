"""Work that goes on between cells, in short steps that a new move or the stop button can end.

The steps run on the kernel's own event loop. So matplotlib, which is not thread-safe, is never used
from two threads, and a move made while a cell runs waits its turn.
"""

import asyncio
import signal
import sys
import threading
import time
from collections.abc import Callable, Generator
from types import FrameType

from bandits.interrupts import raise_interrupt

Steps = Generator[float]  # After each step, the seconds to pause.

busy: set["Worker"] = set()


def in_colab() -> bool:
    """Colab is reported to show a widget's changes only while a cell or a callback runs."""
    return "google.colab" in sys.modules


class Worker:
    """Does one job at a time. With no loop to use, it finishes the job within the call."""

    def __init__(self, failed: Callable[[BaseException], None]) -> None:
        self._failed = failed
        self._steps: Steps | None = None
        self._next: asyncio.Handle | None = None
        self._stepping = False
        try:
            self.loop = None if in_colab() else asyncio.get_running_loop()
        except RuntimeError:  # A script or a test, rather than a kernel.
            self.loop = None

    def start(self, steps: Steps) -> None:
        """Drop the job in hand, and begin this one. A front end may call from another thread."""
        if self.loop is not None:
            self.loop.call_soon_threadsafe(self._begin, steps)
            return
        try:
            for pause in steps:
                time.sleep(pause)
        except (Exception, KeyboardInterrupt) as error:
            steps.close()
            self._failed(error)

    def cancel(self) -> None:
        """Drop the job in hand, if there is one."""
        if self._steps is not None and self._next is not None:
            self._next.cancel()
            self._steps.close()
        self._steps = None
        busy.discard(self)
        if not busy:
            _swap_handler(_interrupted, signal.SIG_IGN)

    def _begin(self, steps: Steps) -> None:
        self.cancel()
        busy.add(self)
        self._steps, self._next = steps, asyncio.get_running_loop().call_soon(self._step, steps)

    def _step(self, steps: Steps) -> None:
        _swap_handler(signal.SIG_IGN, _interrupted)  # Between cells, the kernel ignores the button.
        try:
            try:
                self._stepping = True
                pause = next(steps)
            finally:
                self._stepping = False
            self._next = asyncio.get_running_loop().call_later(pause, self._step, steps)
        except StopIteration:
            self.cancel()
        except (Exception, KeyboardInterrupt) as error:
            self._abandon(error)

    def _abandon(self, error: BaseException) -> None:
        if self._steps is not None:
            self.cancel()
            self._failed(error)


def _interrupted(signal_number: int, frame: FrameType | None) -> None:
    """The stop button ends every job: one in mid-step at once, and the others before their next."""
    for worker in busy:
        assert worker.loop is not None
        worker.loop.call_soon_threadsafe(worker._abandon, KeyboardInterrupt())
    if any(worker._stepping for worker in busy):
        raise_interrupt(signal_number, frame)


def _swap_handler(old: object, new: Callable[..., None] | signal.Handlers) -> None:
    main = threading.current_thread() is threading.main_thread()
    if main and signal.getsignal(signal.SIGINT) is old:
        signal.signal(signal.SIGINT, new)
