"""Importing submissions. Each file becomes a version of its student's, and none is discarded."""

import contextlib
import json
from dataclasses import replace
from pathlib import Path

from bandits.files import digest
from bandits.teaching import (
    CommandError,
    SubmissionError,
    lessons,
    merging,
    parsing,
    students,
    submissions,
)
from bandits.teaching.course import Assignment, read_notebook
from bandits.teaching.journal import COMBINED_FILENAME, Journal, Version
from bandits.teaching.records import Record, load_records
from bandits.teaching.student_keys import resolve_keys
from bandits.teaching.students import SubmitterIdentity
from bandits.teaching.submissions import SubmittedFile
from bandits.teaching.transaction import Transaction

NOT_A_NOTEBOOK = "not a notebook"  # stored in journals


class SubmissionImporter:
    def __init__(self, assignment: Assignment, transaction: Transaction) -> None:
        self.assignment = assignment
        self.transaction = transaction
        self.journal = Journal(assignment, transaction)
        self.imported_ids: set[str] = set()  # of the batch, including versions that were known
        self._source = read_notebook(assignment.source_path)
        self._releases = assignment.read_releases()
        self._exercise_names = self._source.metadata.get("bandits", {}).get("exercises")
        self._wrong_assignment_versions: set[Version] = set()

    def merge_version(self, version: Version) -> merging.MergedNotebook:
        return merging.merge_submission(self._parse(version), self._source, self._releases)

    def import_submitted_directory(self) -> None:
        """Import the notebooks in submitted/ that the journal does not have."""
        description = "importing the notebooks in submitted/"
        records = load_records(self.assignment).values()
        if not self.journal.path.exists():
            versions = [version for record in records for version in self._migrate(record)]
            self.journal.add_versions(description, versions, permanent=True)
            return
        students_by_key = self.journal.build_students()
        versions = []
        for record in records:
            student = students_by_key.get(record.key)
            path = self.assignment.get_path("submitted", record.key)
            if student and not student.removed and record.work and path.exists():
                known_digests = {record.work, *(version.digest for version in student.versions)}
                if digest(path.read_bytes()) not in known_digests:
                    versions.append(self._import_local_file(record, path))
        self.journal.add_versions(description, versions)

    def import_batch(self, origin: Path, encoding: str) -> None:
        """Import a directory, a zip or one file, as one entry of the journal."""
        # If one account has two rows, the last counts, and that must be the one with a notebook.
        rows = sorted(
            self.journal.build_students().values(), key=lambda s: bool(s.gradable_versions)
        )
        # A merge moves the files that a row has, and not those that its submitter sends later.
        known_versions = [
            (version, row.key if version in row.identifying_versions else version.key)
            for row in rows
            for version in row.versions
        ]
        known = [(version.sender, key) for version, key in known_versions]
        identities = [identity for identity, _ in known]
        with submissions.open_submissions(origin, self.assignment, identities, encoding) as batch:
            keys = resolve_keys([identity for identity, _ in batch], known)
            versions = [self._import_file(keys[sender], sender, file) for sender, file in batch]
        self._validate_batch(origin, versions)
        self.imported_ids = {version.id for version in versions if version.sender.tag}

        known_tags = {(key, identity.tag) for identity, key in known}
        known_files = {(key, v.digest, bool(v.cause)) for v, key in known_versions}
        new_versions = []
        for version in versions:
            file = (version.key, version.digest, bool(version.cause))
            tag = version.sender.tag
            if file not in known_files or (tag and (version.key, tag) not in known_tags):
                known_files.add(file)
                new_versions.append(version)
        self.journal.add_versions(f"importing {origin.name}", new_versions)

    def combine_lesson_files(self) -> None:
        """Give a student with several files one more version, with the answers from all of them."""
        if not self._exercise_names:
            return
        for student in self.journal.build_students().values():
            versions = [v for v in student.gradable_versions if v.file != COMBINED_FILENAME]
            if len(versions) < 2 or student.removed:
                continue
            code_cells = []
            for version in versions:
                with contextlib.suppress(SubmissionError):  # reported when that version is graded
                    answers = lessons.extract_answers(self._parse(version), self._exercise_names)
                    code_cells += [{"cell_type": "code", "source": cell.source} for cell in answers]
            content = json.dumps({"cells": code_cells}).encode()
            if digest(content) not in [version.digest for version in student.versions]:
                self.journal.store_content(content)
                is_late = any(version.sender.late for version in versions)
                identity = replace(student.identifying_versions[-1].sender, late=is_late)
                version = Version(student.key, COMBINED_FILENAME, digest(content), identity)
                self.journal.add_derived_version(version)

    def _validate_batch(self, origin: Path, versions: list[Version]) -> None:
        """Refuse a batch in which most students submitted another assignment."""
        wrong = [
            version
            for version in versions
            if version in self._wrong_assignment_versions and not version.file.endswith(".py")
        ]
        gradable_keys = {version.key for version in versions if not version.cause}
        if len({version.key for version in wrong}) > len(gradable_keys):
            raise CommandError(f"{origin} was not imported, for most of it is the {wrong[0].cause}")

    def _migrate(self, record: Record) -> list[Version]:
        """Return a student's versions in a directory from release 0.1.0, which had no journal."""
        default_path = self.assignment.get_path("submitted", record.key)
        paths = sorted(default_path.parent.glob("*.ipynb"))
        versions = [self._import_local_file(record, path) for path in paths]
        graded_versions = [version for version in versions if version.digest == record.work]
        identity = students.parse_label(record.student)
        placeholder = Version(record.key, default_path.name, record.work, identity, record.cause)
        return graded_versions[:1] or versions or [placeholder]

    def _import_local_file(self, record: Record, path: Path) -> Version:
        file = submissions.describe_local_file(path, path.name)
        return self._import_file(record.key, students.parse_label(record.student), file)

    def _import_file(self, key: str, identity: SubmitterIdentity, file: SubmittedFile) -> Version:
        version = Version(key, str(file), digest(str(file).encode()), identity)
        if not file.is_notebook:
            return replace(version, cause=NOT_A_NOTEBOOK)
        try:
            content = file.read()
            version = replace(version, digest=digest(content))
            self.journal.store_content(content)
            self.merge_version(version)
        except SubmissionError as error:
            version = replace(version, cause=str(error))
            if isinstance(error, parsing.WrongAssignmentError):
                self._wrong_assignment_versions.add(version)
        return version

    def _parse(self, version: Version) -> list[parsing.StudentCell]:
        content = self.journal.read_content(version)
        return parsing.parse_submission(content, self.assignment.name, version.file)
