"""For students: what the grader will see in the saved notebook, with the visible tests alone."""

import contextlib
import os
import re
import time
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from bandits.teaching import analysis, cells, grading, merging, parsing, sandbox

CODE_LINE = re.compile(r"(?m)^\s*[^#\s]")
HIDDEN_TEST_COMMENT = re.compile(r"(?i)#.*\bhidden\b")


def preview(assignment: str) -> None:
    """Grade the copy of this assignment in the current directory that was saved last."""
    if "NBGRADER_EXECUTION" in os.environ:  # the grader is running this cell
        return
    for path in sorted(Path().glob("*.ipynb"), key=lambda path: -path.stat().st_mtime):
        with contextlib.suppress(ValueError, KeyError, AttributeError):
            metadata = nbformat.read(path, as_version=4).metadata["bandits"]
            if metadata["assignment"] == assignment and "preview" in metadata:
                print(_build_report(path, assignment, metadata["preview"]))
                return
    print(f"There is no saved copy of {assignment} in {Path.cwd()}. Save this notebook there.")


def _build_report(path: Path, assignment: str, preview_metadata: NotebookNode) -> str:
    release = nbformat.v4.new_notebook(cells=preview_metadata.cells)
    merged = merging.merge_submission(
        parsing.parse_submission(path.read_bytes(), assignment), release, [release]
    )
    merged.notebook.metadata.bandits["scopes"] = preview_metadata.get("scopes")  # not in 0.2.0
    files = [Path(name).resolve() for name in preview_metadata.files if Path(name).exists()]
    result = grading.grade_notebook(
        merged.notebook, sandbox.ExecutionContext(sandbox.Limits(sandboxed=False), files)
    )
    variable_names = _find_answer_variables(merged.notebook)
    lines = [f"{path.name}, as saved at {time.ctime(path.stat().st_mtime)}", ""]
    for name, cell in cells.index_by_name(result.notebook).items():
        if cells.is_written(cell):
            is_blank = cells.has_tag(cell, "unanswered")
            lines.append(f"✗ {name}: no answer in its cell" if is_blank else f"✓ {name}: answered")
        elif name in result.scores and CODE_LINE.search(cell.source):
            if result.scores[name] < cells.get_points(cell) or cells.get_errors(cell):
                lines += [f"✗ {name}", *(f"    {error}" for error in cells.get_errors(cell))]
            elif _may_be_partial(cell, variable_names):
                lines.append(
                    f"? {name}: the visible check passes, but the value may still be wrong"
                )
            else:
                lines.append(f"✓ {name}")
    notes = [f"Note: {note}." for note in merged.notes + result.notes]
    return "\n".join([*lines, "", *notes, "The grader also runs the hidden tests."])


def _find_answer_variables(notebook: NotebookNode) -> set[str]:
    """Return the names that the student's cells bind, other than by `def` or `class`."""
    variable_names: set[str] = set()
    given_names: set[str] = set()
    for cell in cells.get_code_cells(notebook):
        names = analysis.find_global_names(cell.source)
        if cells.is_student_cell(cell):
            variable_names |= names.bound - names.defined
        elif cells.get_role(cell) == "given":
            given_names |= names.bound
    return variable_names - given_names


def _may_be_partial(test: NotebookNode, variable_names: set[str]) -> bool:
    """Return whether a hidden part may check what the visible part of `test` does not.

    A release does not record which tests have hidden parts. But a visible test of a variable can
    check only its plausibility, since an exact check would disclose the answer.
    """
    reads_variable = not variable_names.isdisjoint(analysis.find_global_names(test.source).inputs)
    return reads_variable or HIDDEN_TEST_COMMENT.search(test.source) is not None
