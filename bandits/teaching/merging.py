"""The notebook to grade: a student's cells in their order, with the instructor's restored."""

import copy
import itertools
import re
from dataclasses import dataclass, replace
from typing import Any

from nbformat import NotebookNode, v4

from bandits.teaching import cells, lessons, sanitise, scopes
from bandits.teaching.parsing import StudentCell, WrongAssignmentError

PROSE = re.compile(r"[#\"']|[^ -~\t]|([A-Za-z]+,? ){7}")  # a code line that may hold prose

type CellsByName = dict[str, NotebookNode]


@dataclass
class MergedNotebook:
    notebook: NotebookNode
    notes: list[str]
    stray_text: bool  # whether a written answer that looks blank may be somewhere else
    answered: bool


def merge_submission(
    submitted_cells: list[StudentCell], source: NotebookNode, releases: list[NotebookNode]
) -> MergedNotebook:
    """`releases` are all that students were given, the current one first."""
    grading_metadata: dict[str, Any] = {}
    if _has_solutions(source, releases[0]):
        grading_metadata["scopes"] = scopes.compute_scopes(source)
    if exercise_names := source.metadata.get("bandits", {}).get("exercises"):
        lesson_cells = lessons.extract_answers(submitted_cells, exercise_names)
        submitted_cells = lessons.select_required_cells(lesson_cells, exercise_names)
        grading_metadata["lesson_cells"] = lessons.describe_rerun(lesson_cells)

    texts = {_normalize_whitespace(cell.source) for cell in submitted_cells}
    base_release = max(releases, key=lambda release: _compute_similarity(release, texts))
    base_cells = cells.index_by_name(base_release)
    current_cells = cells.index_by_name(releases[0])
    aligned_cells = _align_cells(submitted_cells, base_release)
    named_cells = {cell.name: cell for cell in aligned_cells if cell.name}
    if all(cells.get_role(base_cells[name]) == "given" for name in named_cells):
        raise WrongAssignmentError(
            "wrong assignment: it has none of this one's answer or test cells"
        )
    edited_names = {
        name
        for name, cell in named_cells.items()
        if _normalize_whitespace(cell.source) != _normalize_whitespace(base_cells[name].source)
    }

    layout = _map_to_current_release(aligned_cells, base_cells, current_cells, edited_names)
    _insert_missing_cells(layout, current_cells)
    _move_given_cells_before_tests(layout, current_cells)
    for index, cell in enumerate(layout):
        if cell.name and cells.is_written(current_cells[cell.name]) and not cell.source:
            _merge_adjacent_markdown(layout, index)
    notebook = _build_notebook(layout, source, releases[0])
    notebook.metadata["bandits"] = grading_metadata

    notes = []
    restored_names = [
        name
        for name, cell in base_cells.items()
        if cells.get_role(cell) != "answer"
        and (name in edited_names or (cell.source and name not in named_cells))
    ]
    if restored_names and not exercise_names:
        notes.append(f"edited or deleted cells were restored: {', '.join(restored_names)}")
    answered = any(cell.source for cell in layout)
    if not answered:
        notes.append("it holds no answers: perhaps it was not saved")
    has_new_written_question = any(
        cells.is_written(cell) and name not in base_cells for name, cell in current_cells.items()
    )
    stray_text = has_new_written_question or _has_stray_text(layout, base_release)
    return MergedNotebook(notebook, notes, stray_text, answered)


def _has_solutions(source: NotebookNode, release: NotebookNode) -> bool:
    """Return False if `source` is only the release, as in the hand-in check."""
    return [cell.source for cell in source.cells] != [cell.source for cell in release.cells]


def _normalize_whitespace(source: str) -> str:
    """Return a cell's text without the spacing that editors and jupytext change."""
    return "\n".join(line.rstrip() for line in source.splitlines() if line.strip())


def _compute_similarity(release: NotebookNode, texts: set[str]) -> int:
    locked_cells = [cell for cell in release.cells if not cells.is_student_cell(cell)]
    return sum(1 if _normalize_whitespace(cell.source) in texts else -1 for cell in locked_cells)


def _align_cells(submitted_cells: list[StudentCell], release: NotebookNode) -> list[StudentCell]:
    """Return the cells with each of the release's names on at most one, and no other names."""
    release_cells = cells.index_by_name(release)
    names_by_text: dict[str, list[str]] = {"": []}
    for node in release.cells:
        if text := _normalize_whitespace(node.source):
            names_by_text.setdefault(text, []).append(cells.get_name(node))
    aligned_cells: list[StudentCell] = []
    indices: dict[str, int] = {}
    for cell in submitted_cells:
        text = _normalize_whitespace(cell.source)
        name = cell.name
        if name not in release_cells:  # some editors drop metadata
            name = next(
                (match for match in names_by_text.get(text, ()) if match not in indices), ""
            )
        if name and name not in indices:
            indices[name] = len(aligned_cells)
            aligned_cells.append(replace(cell, name=name))
        elif text not in names_by_text:
            if name and _normalize_whitespace(aligned_cells[indices[name]].source) in names_by_text:
                aligned_cells[indices[name]] = StudentCell(True, "")  # the work is in this copy
                indices[name] = len(aligned_cells)
                aligned_cells.append(cell)
            else:
                aligned_cells.append(replace(cell, name=""))
    return aligned_cells


def _map_to_current_release(
    aligned_cells: list[StudentCell],
    base_cells: CellsByName,
    current_cells: CellsByName,
    edited_names: set[str],
) -> list[StudentCell]:
    """Return the cells under their current names. Only what the student wrote keeps its source."""
    given_names_by_source = {  # a given cell's name changes with its position
        cell.source: name for name, cell in current_cells.items() if cells.get_role(cell) == "given"
    }
    layout: list[StudentCell] = []
    for cell in aligned_cells:
        if not cell.name:
            layout.append(cell)
            continue
        base_cell = base_cells[cell.name]
        role = cells.get_role(base_cell)
        name = given_names_by_source.get(base_cell.source, "") if role == "given" else cell.name
        if name not in current_cells or cells.get_role(current_cells[name]) != role:
            name = ""
        text = cell.source if cell.name in edited_names else ""
        if role != "answer" or not name:  # the edit may hold an import, or a written answer
            if not cell.code:
                base_lines = base_cell.source.splitlines()
                text = "\n".join(line for line in text.splitlines() if line not in base_lines)
            layout.append(replace(cell, name="", source=text))
            text = ""
        layout.append(replace(cell, name=name, source=text))
    return layout


def _insert_missing_cells(layout: list[StudentCell], current_cells: CellsByName) -> None:
    """Insert each missing cell after the one that it follows in the release."""
    previous_name = None
    for name in current_cells:
        names = [cell.name for cell in layout]
        if name not in names:
            index = names.index(previous_name) + 1 if previous_name else 0
            layout.insert(index, StudentCell(False, "", name))
        previous_name = name


def _move_given_cells_before_tests(layout: list[StudentCell], current_cells: CellsByName) -> None:
    """Make each given code cell precede the tests that follow it in the release."""
    release_order = list(current_cells.items())
    for release_index, (name, node) in enumerate(release_order):
        if cells.get_role(node) == "given" and node.cell_type == "code":
            indices = {cell.name: index for index, cell in enumerate(layout)}
            test_indices = [
                indices[later_name]
                for later_name, later_node in release_order[release_index:]
                if cells.get_role(later_node) == "test"
            ]
            layout.insert(min([indices[name], *test_indices]), layout.pop(indices[name]))


def _merge_adjacent_markdown(layout: list[StudentCell], answer_index: int) -> None:
    """Move into a blank written answer the text cells that the student added next to it."""
    parts = {
        index: layout[index]
        for side in (range(answer_index - 1, -1, -1), range(answer_index + 1, len(layout)))
        for index in itertools.takewhile(lambda index: not layout[index].name, side)
        if layout[index].source and not layout[index].code
    }
    text = "\n\n".join(parts[index].source for index in sorted(parts))
    attachments: dict[str, dict[str, str]] = {}
    for index in sorted(parts):
        attachments |= parts[index].attachments
        layout[index] = StudentCell(False, "")
    layout[answer_index] = StudentCell(False, text, layout[answer_index].name, attachments)


def _has_stray_text(layout: list[StudentCell], base_release: NotebookNode) -> bool:
    if any(cell.source and not (cell.code or cell.name) for cell in layout):
        return True
    released_lines = {line for cell in base_release.cells for line in cell.source.splitlines()}
    code_lines = {line for cell in layout if cell.code for line in cell.source.splitlines()}
    return any(PROSE.search(line) for line in code_lines - released_lines)


def _build_notebook(
    layout: list[StudentCell], source: NotebookNode, release: NotebookNode
) -> NotebookNode:
    released_cells = cells.index_by_name(release)
    source_cells = cells.index_by_name(source)
    questions = {
        cells.get_name(node): question
        for question, nodes in cells.group_by_question(release).items()
        for node in nodes
    }
    nodes = []
    for cell in layout:
        if cell.name:
            node = _build_named_cell(cell, released_cells[cell.name], source_cells[cell.name])
            if cells.get_role(node) == "test":
                node.metadata["question"] = questions[cell.name]
            nodes.append(node)
        elif cell.source:
            nodes.append(v4.new_code_cell(cell.source) if cell.code else _build_markdown_cell(cell))
    for index, node in enumerate(nodes):
        node.id = f"cell-{index}"
    metadata = {key: value for key, value in source.metadata.items() if key == "kernelspec"}
    notebook: NotebookNode = v4.new_notebook(cells=nodes, metadata=metadata)
    return notebook


def _build_named_cell(
    submitted_cell: StudentCell, released_cell: NotebookNode, source_cell: NotebookNode
) -> NotebookNode:
    cell = copy.deepcopy(released_cell)
    if cells.get_role(cell) != "answer":
        cell.source = source_cell.source
        cell.metadata["released"] = released_cell.source
    elif not submitted_cell.source:
        cell.metadata["tags"] = ["unanswered"]
    elif cell.cell_type == "code":
        cell.source = submitted_cell.source
    else:
        markdown_cell = _build_markdown_cell(submitted_cell)
        cell.source = markdown_cell.source
        if "attachments" in markdown_cell:
            cell.attachments = markdown_cell.attachments
    return cell


def _build_markdown_cell(submitted_cell: StudentCell) -> NotebookNode:
    text = submitted_cell.source
    if submitted_cell.code:
        text = re.sub(r"(?m)^# ?", "", text)
    attachments = submitted_cell.attachments
    cell: NotebookNode = v4.new_markdown_cell(sanitise.markdown(text, list(attachments)))
    if attachments:
        cell.attachments = attachments
    return cell
