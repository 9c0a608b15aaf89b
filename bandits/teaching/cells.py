"""The role of each cell of an assignment, according to its nbgrader metadata.

The hand-in check imports this module, and students have no nbgrader.
"""

from collections.abc import Sequence
from typing import Any

from nbformat import NotebookNode


def _get_field(cell: NotebookNode, name: str) -> Any:
    return cell.metadata.get("nbgrader", {}).get(name)


def get_name(cell: NotebookNode) -> str:
    return str(_get_field(cell, "grade_id") or "")


def get_role(cell: NotebookNode) -> str:
    """One of "answer", "test", "given" (the instructor's other cells) and "extra" (a student's)."""
    if _get_field(cell, "solution"):
        return "answer"
    if _get_field(cell, "grade") and cell.cell_type == "code":
        return "test"
    is_given = any(_get_field(cell, name) for name in ("locked", "grade", "task"))
    return "given" if is_given else "extra"


def get_points(cell: NotebookNode) -> float:
    return float(_get_field(cell, "points") or 0)


def get_question(cell: NotebookNode) -> str:
    """Return the question that the master gives a test of a merged notebook, or else ""."""
    return str(cell.metadata.get("question", ""))


def is_student_cell(cell: NotebookNode) -> bool:
    return get_role(cell) in ("answer", "extra")


def is_written(cell: NotebookNode) -> bool:
    """Return whether this is an answer that a person grades."""
    return bool(_get_field(cell, "solution") and _get_field(cell, "grade"))


def has_tag(cell: NotebookNode, tag: str) -> bool:
    return tag in cell.metadata.get("tags", [])


def get_code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def index_by_name(notebook: NotebookNode) -> dict[str, NotebookNode]:
    return {get_name(cell): cell for cell in notebook.cells if get_name(cell)}


def get_errors(cell: NotebookNode) -> list[str]:
    outputs = [output for output in cell.get("outputs", []) if output.output_type == "error"]
    return [output.evalue.removeprefix("AssertionError: ") for output in outputs]


def group_by_question(notebook: NotebookNode) -> dict[str, list[NotebookNode]]:
    """Return the cells that carry points, by question."""
    groups: dict[str, list[NotebookNode]] = {}
    for question, section in _split_into_sections(notebook.cells).items():
        for cell in section:
            if _get_field(cell, "grade") or _get_field(cell, "task"):
                groups.setdefault(question or get_name(cell), []).append(cell)
    return groups


def sort_by_question(notebook_cells: Sequence[NotebookNode]) -> list[NotebookNode]:
    """Return the cells in order, with any test that a student moved put back under its answer."""
    return [cell for section in _split_into_sections(notebook_cells).values() for cell in section]


def _split_into_sections(notebook_cells: Sequence[NotebookNode]) -> dict[str, list[NotebookNode]]:
    """Start a section at each answer or task. The first section, "", has neither."""
    sections: dict[str, list[NotebookNode]] = {"": []}
    moved_tests = []
    question = ""
    for cell in notebook_cells:
        if get_role(cell) == "answer" or _get_field(cell, "task"):
            question = get_name(cell)
        if get_question(cell) in ("", question):
            sections.setdefault(question, []).append(cell)
        else:
            moved_tests.append(cell)
    for cell in moved_tests:
        sections.get(get_question(cell), sections[""]).append(cell)
    return sections
