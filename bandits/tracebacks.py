"""Show a learner their own lines when something goes wrong, and not ours."""

import functools
import logging
import sys
import traceback
from collections.abc import Callable
from itertools import dropwhile
from types import FrameType, TracebackType

LIBRARIES = {"numba", "llvmlite", "numpy", "pandas", "distributed", *sys.stdlib_module_names}


def short_traceback[**Arguments, Answer](
    function: Callable[Arguments, Answer],
) -> Callable[Arguments, Answer]:
    """Keep only the user's frames, and what they call. The logger's level DEBUG keeps them all."""

    @functools.wraps(function)
    def shortened(*arguments: Arguments.args, **options: Arguments.kwargs) -> Answer:
        __tracebackhide__ = True  # IPython and pytest then leave out this frame too
        try:
            return function(*arguments, **options)
        except BaseException as error:
            if not logging.getLogger("bandits").isEnabledFor(logging.DEBUG):
                error.__traceback__ = _users_part(error.__traceback__)
            raise

    return shortened


def _users_part(whole: TracebackType | None) -> TracebackType | None:
    def package(entry: tuple[FrameType, int]) -> str:
        return str(entry[0].f_globals.get("__name__")).partition(".")[0]

    entries = [entry for entry in traceback.walk_tb(whole) if package(entry) != "bandits"]
    kept = None
    for frame, line in reversed(list(dropwhile(lambda x: package(x) in LIBRARIES, entries))):
        kept = TracebackType(kept, frame, frame.f_lasti, line)
    return kept
