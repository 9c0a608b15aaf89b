"""Checks that run around a test, so that only the student's own code can pass it."""

import ast
import builtins
import contextlib
import math
import sys
import traceback
import types
from collections.abc import Iterator

import numpy as np

from bandits.exercises import judging
from bandits.resources import PACKAGE
from bandits.teaching import testing

TEST_MODULES = (ast, builtins, contextlib, math, np, np.testing, traceback, testing, judging)
FORBIDDEN_PATHS = tuple(
    str(PACKAGE / name) for name in ("policies", "bounds", "logs", "exercises/lessons")
)
MONITORING_TOOL_ID = 4  # not one that `sys.monitoring` reserves


class ModuleSnapshot:
    """The attributes of the modules that tests rely on, before any cell has run."""

    def __init__(self) -> None:
        self._namespaces = [(vars(module), _copy_attributes(module)) for module in TEST_MODULES]

    def restore(self) -> list[str]:
        """Undo changes to the modules, and return the names of the changed attributes."""
        changed_names = []
        for current, saved in self._namespaces:
            changed_names += [name for name in saved if current.get(name) is not saved[name]]
            current.update(saved)
        return changed_names


def _copy_attributes(module: types.ModuleType) -> dict[str, object]:
    """Omit Python 3.15's lazy imports, which replace themselves on first use."""
    lazy_type = getattr(types, "LazyImportType", None)
    return {name: value for name, value in vars(module).items() if type(value) is not lazy_type}


@contextlib.contextmanager
def forbid_module_calls() -> Iterator[None]:
    """Fail a test during which the package's own policies, bounds or estimators are called."""
    called_names: dict[str, None] = {}  # in the order of their first calls

    def record_call(code: types.CodeType, offset: int) -> object:
        if code.co_filename.startswith(FORBIDDEN_PATHS) and code.co_name[0].islower():
            called_names[code.co_qualname] = None
            return None
        return sys.monitoring.DISABLE

    event = sys.monitoring.events.PY_START
    sys.monitoring.use_tool_id(MONITORING_TOOL_ID, "bandits")
    sys.monitoring.register_callback(MONITORING_TOOL_ID, event, record_call)
    sys.monitoring.set_events(MONITORING_TOOL_ID, event)
    try:
        yield
    finally:
        sys.monitoring.set_events(MONITORING_TOOL_ID, sys.monitoring.events.NO_EVENTS)
        sys.monitoring.free_tool_id(MONITORING_TOOL_ID)
        if called_names:
            raise AssertionError(
                f"this calls the module's own {next(iter(called_names))}, "
                "and only your own code earns marks"
            )
