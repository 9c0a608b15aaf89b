"""Writing an assignment's cells, and a student's scores, to nbgrader's gradebook."""

import json
from collections.abc import Callable
from typing import Any, NamedTuple

from nbformat import NotebookNode
from nbgrader import utils
from nbgrader.api import Comment, Grade, Gradebook, MissingEntry, SubmittedNotebook, new_uuid

from bandits.teaching import CommandError, cells
from bandits.teaching.grading import GradingResult
from bandits.teaching.manual_marks import ManualMarks, Mark


class CellKind(NamedTuple):
    """One of nbgrader's three tables of cells."""

    attribute: str  # of nbgrader's Notebook
    matches: Callable[[NotebookNode], bool]
    update_or_create: Callable[..., Any]
    row_types: list[type]  # what each submission has for such a cell


CELL_KINDS = [
    CellKind("grade_cells", utils.is_grade, Gradebook.update_or_create_grade_cell, [Grade]),
    CellKind(
        "solution_cells", utils.is_solution, Gradebook.update_or_create_solution_cell, [Comment]
    ),
    CellKind("task_cells", utils.is_task, Gradebook.update_or_create_task_cell, [Grade, Comment]),
]


def validate_registered(gradebook: Gradebook, name: str) -> None:
    try:
        gradebook.find_notebook(name, name)
    except MissingEntry:
        raise CommandError(
            f"the gradebook does not have {name}. Restore gradebook.db, which holds the manual "
            "marks, or run `bandits assign` again to start without them."
        ) from None


def find_submission(gradebook: Gradebook, name: str, key: str) -> SubmittedNotebook | None:
    try:
        return gradebook.find_submission_notebook(name, name, key)
    except MissingEntry:
        return None


def create_submission(gradebook: Gradebook, name: str, key: str) -> SubmittedNotebook:
    gradebook.update_or_create_student(key)
    with gradebook.db.no_autoflush:  # or SQLAlchemy warns about the incomplete submission
        (submission,) = gradebook.add_submission(name, key).notebooks
    return submission


def renew_row_ids(submission: SubmittedNotebook) -> None:
    """Make a Formgrader page that still shows the previous version unable to mark the next one."""
    for row in (*submission.grades, *submission.comments):
        row.id = new_uuid()


def save_scores(submission: SubmittedNotebook, result: GradingResult, manual: ManualMarks) -> None:
    """Store the automatic scores and the manual marks, and flag what a marker must check."""
    cells_by_name = cells.index_by_name(result.notebook)
    for grade in submission.grades:
        previous = manual.marks.get(grade.name, Mark())
        grade.auto_score = _get_auto_score(result, cells_by_name[grade.name])
        grade.manual_score = previous.manual_score
        grade.extra_credit = previous.extra_credit
        is_score_changed = grade.auto_score != previous.auto_score
        if previous.manual_score is not None:
            grade.needs_manual_grade = (
                previous.needs_manual_grade
                or (is_score_changed and grade.name in result.scores)
                or _is_rescaled(previous, grade.max_score)
            )
        elif grade.auto_score is None:
            grade.needs_manual_grade = True
        else:
            is_uncertain = grade.name in result.review or grade.name in manual.superseded
            grade.needs_manual_grade = is_uncertain and (
                previous.needs_manual_grade or is_score_changed
            )
    for comment in submission.comments:
        comment.manual_comment = manual.comments.get(comment.name)


def register_cells(gradebook: Gradebook, name: str, reference: NotebookNode) -> list[str]:
    """Store an assignment's cells, and return warnings.

    nbgrader's own SaveCells cannot add or remove a cell once there are submissions.
    """
    gradebook.update_or_create_assignment(name)
    kernelspec = json.dumps(reference.metadata.get("kernelspec", {}))
    notebook = gradebook.update_or_create_notebook(name, name, kernelspec=kernelspec)
    cells_by_name = cells.index_by_name(reference)
    warnings = _delete_removed_cells(gradebook, notebook, cells_by_name)
    for cell_name, cell in cells_by_name.items():
        for kind in CELL_KINDS:
            if kind.matches(cell):
                _save_cell(gradebook, notebook, kind, cell)
        if cells.get_role(cell) != "extra":
            gradebook.update_or_create_source_cell(
                cell_name,
                name,
                name,
                cell_type=cell.cell_type,
                locked=utils.is_locked(cell),
                source=cell.source,
                checksum=cell.metadata.nbgrader.get("checksum"),
            )
    return warnings


def _get_auto_score(result: GradingResult, cell: NotebookNode) -> float | None:
    name = cells.get_name(cell)
    if cells.has_tag(cell, "unanswered") and name not in result.review:
        return 0
    return result.scores.get(name)


def _is_rescaled(mark: Mark, max_score: float) -> bool:
    """Return whether a mark needs checking: 3 of 4 need not mean 3 of 3, or 3 of 8."""
    return bool(mark.manual_score and max_score and mark.max_score not in (None, max_score))


def _save_cell(gradebook: Gradebook, notebook: Any, kind: CellKind, cell: NotebookNode) -> None:
    name = cells.get_name(cell)
    existing = next((row for row in getattr(notebook, kind.attribute) if row.name == name), None)
    fields = {}
    if Grade in kind.row_types:
        fields = {"max_score": cells.get_points(cell), "cell_type": cell.cell_type}
        for grade in existing.grades if existing else ():
            if _is_rescaled(Mark.from_grade(grade), cells.get_points(cell)):
                grade.needs_manual_grade = True
    stored = kind.update_or_create(gradebook, name, notebook.name, notebook.name, **fields)
    if existing is None:
        for submission in notebook.submissions:
            for row_type in kind.row_types:
                gradebook.db.add(row_type(cell_id=stored.id, notebook=submission))


def _delete_removed_cells(
    gradebook: Gradebook, notebook: Any, cells_by_name: dict[str, NotebookNode]
) -> list[str]:
    removed_cells = [
        cell
        for kind in CELL_KINDS
        for cell in getattr(notebook, kind.attribute)
        if cell.name not in cells_by_name or not kind.matches(cells_by_name[cell.name])
    ]
    answer_names = {cell.name for cell in (*notebook.solution_cells, *notebook.task_cells)}
    warnings = []
    for cell in removed_cells:
        manual_count = sum(Mark.from_grade(grade).is_manual for grade in cell.grades)
        manual_count += sum(bool(comment.manual_comment) for comment in cell.comments)
        if manual_count and cell.name in answer_names:
            raise CommandError(
                f"{cell.name} has marks or comments from Formgrader, so it cannot be removed or "
                "renamed. To leave it out of the total, give it no points."
            )
        if manual_count:
            warnings.append(f"{manual_count} manual marks are deleted with the test {cell.name}.")
        for row in (*cell.grades, *cell.comments, cell):
            gradebook.db.delete(row)
    for cell in notebook.source_cells:
        if cell.name not in cells_by_name:
            gradebook.db.delete(cell)
    gradebook.db.commit()
    return warnings
