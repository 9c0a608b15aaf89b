"""The test case that an answer is running on, for a grader that may have to terminate it."""

import contextlib
from collections.abc import Callable, Iterator

listeners: list[Callable[[str], None]] = []  # each gets the current description, or "" for none
_active_cases: list[Callable[[], str]] = []


@contextlib.contextmanager
def track_case(describe: Callable[[], str]) -> Iterator[None]:
    """Report `describe()` to the listeners for the duration, unless an outer case is active."""
    reported_listeners = [] if _active_cases else listeners
    for listener in reported_listeners:
        listener(describe())
    _active_cases.append(describe)
    try:
        yield
    finally:
        _active_cases.pop()
        for listener in reported_listeners:
            listener("")
