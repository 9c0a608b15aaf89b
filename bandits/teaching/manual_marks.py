"""Manual marks and comments. Each belongs to the code or text that the marker saw.

The gradebook has one version of each student's. When a version leaves it, its marks are archived.
When a version enters it, each cell gets the latest archived mark that was given to equal content.
"""

import json
from dataclasses import astuple, dataclass, field
from pathlib import Path
from typing import Any

from nbformat import NotebookNode
from nbgrader.api import Grade, SubmittedNotebook

from bandits.teaching import SubmissionError, cells
from bandits.teaching.course import Assignment, read_notebook
from bandits.teaching.importing import SubmissionImporter
from bandits.teaching.journal import Student, Version
from bandits.teaching.transaction import Transaction


@dataclass(frozen=True)
class Mark:
    """The state of one grade. An archive stores the fields as a list, in this order."""

    auto_score: float | None = None
    manual_score: float | None = None
    extra_credit: float | None = None
    needs_manual_grade: bool = True
    max_score: float | None = None  # release 0.2.0 did not archive it

    @classmethod
    def from_grade(cls, grade: Grade) -> "Mark":
        scores = (grade.auto_score, grade.manual_score, grade.extra_credit)
        return cls(*scores, grade.needs_manual_grade, grade.max_score)

    @property
    def is_manual(self) -> bool:
        return self.manual_score is not None or bool(self.extra_credit)


@dataclass
class ManualMarks:
    """What applies to one version. Everything is indexed by cell name."""

    marks: dict[str, Mark] = field(default_factory=dict)
    comments: dict[str, str | None] = field(default_factory=dict)
    superseded: dict[str, str] = field(default_factory=dict)  # a marked file with other content


def read_marks(submission: SubmittedNotebook) -> ManualMarks:
    return ManualMarks(
        {grade.name: Mark.from_grade(grade) for grade in submission.grades},
        {comment.name: comment.manual_comment for comment in submission.comments},
    )


class MarkArchive:
    def __init__(self, importer: SubmissionImporter) -> None:
        self._importer = importer
        paths = importer.journal.directory.glob("*.marks.json")
        # Release 0.2.0 stored no sequence number.
        sequence_numbers = (json.loads(path.read_bytes()).get("sequence", 0) for path in paths)
        self._sequence_number = max(sequence_numbers, default=0) + 1

    def save(self, version_id: str, submission: SubmittedNotebook, keys: set[str]) -> None:
        """`keys` are those of the versions whose marks `submission` has been showing."""
        current = read_marks(submission)
        fields = {
            "grades": {name: astuple(mark) for name, mark in current.marks.items()},
            "comments": current.comments,
            "keys": sorted(keys),
            "sequence": self._sequence_number,
        }
        self._importer.transaction.write(self._get_path(version_id), json.dumps(fields).encode())

    def find_marks(self, student: Student, version: Version) -> ManualMarks:
        """Return the archived marks that apply to `version`, from any of the student's versions."""
        versions = student.versions + self._importer.journal.list_undone_versions(student.key)
        archives = [(fields, v) for v in versions if (fields := self._load(v))]
        archives.sort(key=lambda pair: (pair[0].get("sequence", 0), pair[1].id == version.id))
        applicable = ManualMarks()
        own_content = self._extract_content(version) if archives else {}
        origin_keys: dict[tuple[str, str], str] = {}  # of each applicable manual mark and comment
        for fields, marked_version in archives:
            content = self._extract_content(marked_version)
            equal_names = {name for name in content if content[name] == own_content.get(name)}
            # The lack of a mark clears only one that the marker was shown, so not across a merge.
            clearable_keys = [None, marked_version.key, *fields.get("keys", [])]
            for name, values in fields["grades"].items():
                mark = Mark(*values)
                if name not in equal_names:
                    if mark.is_manual:
                        applicable.superseded[name] = marked_version.file
                elif mark.is_manual:
                    applicable.marks[name] = mark
                    origin_keys["mark", name] = marked_version.key
                elif origin_keys.get(("mark", name)) in clearable_keys:
                    applicable.marks[name] = mark
            for name, comment in fields["comments"].items():
                if name in equal_names and comment:
                    applicable.comments[name] = comment
                    origin_keys["comment", name] = marked_version.key
                elif name in equal_names and origin_keys.get(("comment", name)) in clearable_keys:
                    applicable.comments[name] = None
        for name in applicable.superseded:
            if not applicable.marks.get(name, Mark()).is_manual:
                applicable.marks.pop(name, None)  # so that it waits for the marker
        return applicable

    def _extract_content(self, version: Version) -> dict[str, object]:
        try:
            return _extract_marked_content(self._importer.merge_version(version).notebook)
        except SubmissionError:
            return {}

    def _load(self, version: Version) -> dict[str, Any]:
        path = self._importer.transaction.resolve(self._get_path(version.id))
        return json.loads(path.read_bytes()) if path.exists() else {}

    def _get_path(self, version_id: str) -> Path:
        return self._importer.journal.directory / f"{version_id}.marks.json"


def migrate_archives(transaction: Transaction, assignment: Assignment) -> None:
    """Add the current maximum to each mark that release 0.2.0 archived, before it can change."""
    for path in assignment.records_directory.glob("versions/*.marks.json"):
        fields = json.loads(path.read_bytes())
        if "sequence" not in fields:
            for name, cell in cells.index_by_name(read_notebook(assignment.release_path)).items():
                if name in fields["grades"]:
                    fields["grades"][name].append(cells.get_points(cell))
            transaction.write(path, json.dumps(fields | {"sequence": 0}).encode())


def _extract_marked_content(notebook: NotebookNode) -> dict[str, object]:
    """Return, by cell name, the part of the student's work that a mark on the cell judges."""

    def get_content(cell: NotebookNode) -> object:
        return cell.source.rstrip(), cell.get("attachments")

    student_cells = [cell for cell in notebook.cells if cells.is_student_cell(cell)]
    all_content = [get_content(cell) for cell in student_cells]
    code_content = [get_content(cell) for cell in student_cells if cell.cell_type == "code"]
    content: dict[str, object] = {}
    for name, cell in cells.index_by_name(notebook).items():
        if cells.get_role(cell) == "given" or cells.has_tag(cell, "unanswered"):
            content[name] = all_content  # a task, or an answer that is somewhere else
        elif cells.get_role(cell) == "test" or cells.is_written(cell) and cell.cell_type == "code":
            content[name] = code_content  # any code cell can change its result
        else:
            content[name] = get_content(cell)
    return content
