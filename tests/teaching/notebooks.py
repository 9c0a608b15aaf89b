"""Small masters and submissions, built and graded in memory."""

import jupytext

from bandits.teaching import cells, grading, masters, merging, release, sandbox
from bandits.teaching.parsing import StudentCell


def build_context(seconds=10):
    is_sandboxed = sandbox.find_unavailable_reason() is None
    return sandbox.ExecutionContext(sandbox.Limits(seconds, sandboxed=is_sandboxed))


def build_source(*master_cells):
    """Each cell is its jupytext header, such as `test="t1" points=1`, a newline, and its code."""
    text = "\n\n".join(f"# %% {cell}" for cell in master_cells)
    return masters.build_source("quiz", jupytext.reads(text, "py:percent").cells)


def build_submission(source, answers, added_cells=None):
    """Return the release with `answers` filled in, and `added_cells` below the cells they name."""
    submitted_cells = []
    for cell in release.build_release(source).cells:
        name = cells.get_name(cell)
        is_code = cell.cell_type == "code"
        submitted_cells.append(StudentCell(is_code, answers.get(name, cell.source), name))
        submitted_cells += [StudentCell(True, code) for code in (added_cells or {}).get(name, [])]
    return submitted_cells


def merge_cells(source, submitted_cells):
    return merging.merge_submission(submitted_cells, source, [release.build_release(source)])


def grade_cells(source, submitted_cells, seconds=10):
    notebook = merge_cells(source, submitted_cells).notebook
    return grading.grade_notebook(notebook, build_context(seconds))


def grade_answers(source, answers, added_cells=None, seconds=10):
    return grade_cells(source, build_submission(source, answers, added_cells), seconds)


def get_error_text(result, name):
    return "\n".join(cells.get_errors(cells.index_by_name(result.notebook)[name]))
