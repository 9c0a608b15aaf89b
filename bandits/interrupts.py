"""Make the stop button safe: in IPython, defer KeyboardInterrupt until a critical section ends.

An interrupt normally raises at whatever line is running. A library that is half imported then stays
broken until the kernel restarts, and a context manager that is half entered never restores what it
changed. The critical sections are therefore:

- any import;
- `__enter__` and `__exit__`, within a call from this package, and likewise `__array__`, whose
  interruption matplotlib reports as a ValueError;
- functions marked `@uninterruptible`.

User code is never critical, also when a critical section calls it, so its loops can be stopped.
Importing this module installs the handler. Outside IPython, no handler is installed.
"""

import os
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from types import CodeType, FrameType
from typing import Any

_LIBRARY_PREFIXES = ("<", os.path.dirname(os.__file__) + os.sep, os.path.dirname(__file__) + os.sep)
_uninterruptible_code: set[CodeType] = set()


def uninterruptible[Function: Callable[..., Any]](function: Function) -> Function:
    """Mark a short function as a critical section. It is not wrapped, so it has no overhead."""
    _uninterruptible_code.add(function.__code__)
    return function


def call_in_thread[Result](function: Callable[[], Result]) -> Result:
    """For a long critical section: an interrupt ends the wait, while `function` continues."""
    future: Future[Result] = Future()

    def run_function() -> None:
        try:
            future.set_result(function())
        except BaseException as error:
            future.set_exception(error)

    thread = threading.Thread(target=run_function, daemon=True)
    thread.start()
    while thread.is_alive():
        thread.join(timeout=0.1)  # on Windows, a wait without a timeout cannot be interrupted
    return future.result()


def raise_interrupt(signal_number: int, frame: FrameType | None) -> None:
    """A SIGINT handler: raise KeyboardInterrupt now, or when the critical section ends."""
    critical_frame = _find_critical_frame(frame)
    if critical_frame is None:
        sys.setprofile(None)  # cancel a deferred interrupt, so that only one is raised
        raise KeyboardInterrupt

    def raise_on_next_call(frame: FrameType, event: str, _: object) -> None:
        if event == "call":
            raise_interrupt(signal_number, frame)

    def wait_for_return(frame: FrameType, event: str, _: object) -> None:
        if event != "return" or frame is not critical_frame:
            return
        # Raising at the return would skip `__exit__`, or reach the C code that asked for an array.
        if frame.f_code.co_name in ("__enter__", "__array__"):
            sys.setprofile(raise_on_next_call)
        else:
            raise KeyboardInterrupt  # which also removes the profile function

    sys.setprofile(wait_for_return)


def _find_critical_frame(frame: FrameType | None) -> FrameType | None:
    """The outermost frame that begins a critical section, with no user code running inside it."""
    critical_frame = method_frame = None
    while frame is not None and not _is_user_code(frame):
        code = frame.f_code
        if code.co_filename.startswith("<frozen importlib") or code in _uninterruptible_code:
            critical_frame, method_frame = frame, None
        elif code.co_name in ("__enter__", "__exit__", "__array__"):
            method_frame = frame
        elif method_frame and frame.f_globals.get("__name__", "").startswith("bandits."):
            critical_frame, method_frame = method_frame, None
        frame = frame.f_back
    return critical_frame


def _is_user_code(frame: FrameType) -> bool:
    file_name = frame.f_code.co_filename
    is_library = file_name.startswith(_LIBRARY_PREFIXES) or "-packages" + os.sep in file_name
    return not is_library or frame.f_globals.get("__name__") == "__main__"


def _install_handler() -> None:
    """Replace Python's default handler, which the kernel sets again before each cell."""
    is_main_thread = threading.current_thread() is threading.main_thread()
    if is_main_thread and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, raise_interrupt)


if "IPython" in sys.modules and (_shell := sys.modules["IPython"].get_ipython()):
    _shell.events.register("pre_execute", _install_handler)
    _install_handler()
