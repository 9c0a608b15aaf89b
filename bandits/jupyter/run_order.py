"""An IPython extension that explains an error caused by running cells out of order.

If a cell above assigns the undefined name and has not run, advice replaces the traceback. Any other
error, such as a misspelt name, keeps its traceback. The cells come from the saved notebook.
"""

import ast
import builtins
import dis
import json
import linecache
import os
import warnings
from pathlib import Path
from traceback import walk_tb
from types import TracebackType
from typing import Any

ADVICE = (
    "A cell above defines `{name}`, but it has not finished running since the kernel started.\n"
    "To run the cells above, choose Run → Run All Above Selected Cell. Then run this cell again."
)

_completed_sources: set[str] = set()  # of the cells that have run without an error


def load_ipython_extension(shell: Any) -> None:
    shell.events.register("post_run_cell", record_completed_cell)
    shell.set_custom_exc((NameError, AttributeError), show_error)


def record_completed_cell(result: Any) -> None:
    if result is not None and result.success:
        _completed_sources.add(result.info.raw_cell)


def show_error(
    shell: Any,
    error_type: type[Exception],
    error: Exception,
    traceback: TracebackType,
    tb_offset: int | None = None,
) -> None:
    """The handler for `set_custom_exc`, which fixes its parameters."""
    *_, (frame, line_number) = walk_tb(traceback)
    name = get_missing_name(error)
    is_notebook_global = frame.f_globals is shell.user_global_ns and name not in frame.f_globals
    if name and is_notebook_global and is_assigned_by_skipped_cell(shell, name):
        line = linecache.getline(frame.f_code.co_filename, line_number).strip()
        lines = [f"NameError: name {name!r} is not defined, in: {line}", ADVICE.format(name=name)]
        vars(error)["_render_traceback_"] = lambda: lines  # IPython shows these lines instead
    shell.showtraceback((error_type, error, traceback), tb_offset=tb_offset)


def get_missing_name(error: Exception) -> str | None:
    """The name behind `error`. A built-in of that name, like `display`, gives AttributeError."""
    if isinstance(error, AttributeError):
        return next((name for name, value in vars(builtins).items() if value is error.obj), None)
    return getattr(error, "name", None)


def is_assigned_by_skipped_cell(shell: Any, name: str) -> bool:
    current_id = getattr(shell, "parent_header", {}).get("metadata", {}).get("cellId")
    return any(
        name in find_assigned_names(shell.transform_cell(source))
        for source in read_sources_above(current_id)
        if source not in _completed_sources
    )


def read_sources_above(cell_id: str | None) -> list[str]:
    """The source of each code cell above that cell, in the kernel's saved notebook."""
    try:
        cells = json.loads(Path(os.environ["JPY_SESSION_NAME"]).read_bytes())["cells"]
        cell_index = [cell["id"] for cell in cells].index(cell_id)
        code_cells = [cell for cell in cells[:cell_index] if cell["cell_type"] == "code"]
        return ["".join(cell["source"]) for cell in code_cells]
    except (KeyError, OSError, TypeError, ValueError):  # a console, a rename or an unsaved cell
        return []


def find_assigned_names(source: str) -> set[str]:
    """The globals that running `source` assigns and does not delete."""
    try:
        with warnings.catch_warnings(action="ignore"):
            code = compile(source, "<cell>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    except (SyntaxError, ValueError):
        return set()
    names = set()
    for instruction in dis.get_instructions(code):
        if instruction.opname in ("STORE_NAME", "STORE_GLOBAL"):
            names.add(instruction.argval)
        elif instruction.opname in ("DELETE_NAME", "DELETE_GLOBAL"):
            names.discard(instruction.argval)
    return names
