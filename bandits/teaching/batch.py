"""Making the gradebook agree with the journal."""

import shutil
from dataclasses import replace

from bandits.teaching import gradebook, sandbox
from bandits.teaching.course import serialize_notebook
from bandits.teaching.grading import GradingResult
from bandits.teaching.importing import SubmissionImporter
from bandits.teaching.journal import Student, Version
from bandits.teaching.manual_marks import MarkArchive, read_marks
from bandits.teaching.parallel import map_concurrently
from bandits.teaching.records import Record, get_record_path, load_records, save_record
from bandits.teaching.result_cache import ResultCache
from bandits.teaching.version_selection import Outcome, VersionSelector


class GradebookUpdater:
    def __init__(self, importer: SubmissionImporter) -> None:
        self._importer = importer
        self._assignment = importer.assignment
        self._transaction = importer.transaction
        self._gradebook = importer.transaction.gradebook
        self._cache = ResultCache(self._assignment.records_directory / "uncommitted")
        self._archive = MarkArchive(importer)
        self._archived_keys: set[str] = set()
        all_students = importer.journal.build_students()
        self._students = {key: s for key, s in all_students.items() if not s.removed}
        self._previous_records = load_records(self._assignment)
        _migrate_version_ids(self._previous_records, list(all_students.values()))
        # A student who has just received another row's files re-enters, to get its marks too.
        self._merged_keys = self._previous_records.keys() - all_students.keys()
        self._receiving_keys = {
            key
            for key, student in self._students.items()
            if any(version.key in self._merged_keys for version in student.versions)
        }

    def update(
        self, context: sandbox.ExecutionContext, job_count: int | None, force: bool
    ) -> dict[str, Record]:
        """Run what has changed, stage the results, and return each student's record."""
        gradebook.validate_registered(self._gradebook, self._assignment.name)
        outcomes = self._run_submissions(context, job_count, force)
        records = {outcome.record.key: outcome.record for outcome in outcomes}
        outgoing_records = [
            record
            for key, record in self._previous_records.items()
            if key not in records
            or records[key].version != record.version
            or key in self._receiving_keys
        ]
        if outgoing_records or any(outcome.version for outcome in outcomes):
            self._transaction.lock_gradebook()  # not earlier, so marking can go on during the runs
        # Archive first, since a merge or its undoing moves a version to another student.
        for record in outgoing_records:
            self._archive_marks(record)
            if record.key not in records or not records[record.key].version:
                self._remove_student(record.key)
        for outcome in outcomes:
            if outcome.version:
                result = self._cache.load(outcome.cache_key)
                self._save_scores(outcome.record, outcome.version, result)
                self._save_notebooks(outcome.record.key, outcome.version, result)
            save_record(self._transaction, self._assignment, outcome.record)
        self._transaction.remove(self._cache.directory)

        if skipped_count := sum(not (o.run_count or o.record.cause) for o in outcomes):
            print(f"{skipped_count} unchanged since they were graded, and not run again.")
        return records

    def _run_submissions(
        self, context: sandbox.ExecutionContext, job_count: int | None, force: bool
    ) -> list[Outcome]:
        if force and self._cache.directory.exists():
            shutil.rmtree(self._cache.directory)
        assignment = self._assignment
        entered_keys = {
            key
            for key in self._students.keys() - self._receiving_keys
            if assignment.get_path("autograded", key).exists()
            and gradebook.find_submission(self._gradebook, assignment.name, key)
        }
        source_digest = assignment.compute_source_digest(assignment.source_path.read_bytes())
        selector = VersionSelector(
            self._importer, context, self._cache, source_digest, entered_keys, force
        )

        def select_version(student: Student) -> Outcome:
            record = Record(student.key, student.label)
            if student.gradable_versions and student.key in self._previous_records:
                record = replace(self._previous_records[student.key], student=student.label)
            return selector.select_version(student, record)

        return map_concurrently(select_version, list(self._students.values()), context, job_count)

    def _archive_marks(self, record: Record) -> None:
        submission = gradebook.find_submission(self._gradebook, self._assignment.name, record.key)
        if submission and record.version:
            student = self._students.get(record.key)
            keys = {version.key for version in student.versions} if student else set()
            self._archive.save(record.version, submission, keys - self._merged_keys | {record.key})
            self._archived_keys.add(record.key)
            gradebook.renew_row_ids(submission)
            self._transaction.invalidate(self._assignment.get_path("autograded", record.key))

    def _remove_student(self, key: str) -> None:
        """Remove a student from Formgrader and the feedback. Their versions and marks remain."""
        if gradebook.find_submission(self._gradebook, self._assignment.name, key):
            self._gradebook.remove_submission(self._assignment.name, key)
        for step in ("autograded", "feedback"):
            self._transaction.remove(self._assignment.get_path(step, key).parent)
        self._transaction.remove(get_record_path(self._assignment, key))

    def _save_scores(self, record: Record, version: Version, result: GradingResult) -> None:
        name = self._assignment.name
        manual = self._archive.find_marks(self._students[record.key], version)
        submission = gradebook.find_submission(self._gradebook, name, record.key)
        if submission is None:
            submission = gradebook.create_submission(self._gradebook, name, record.key)
        elif record.key not in self._archived_keys:
            manual = replace(read_marks(submission), superseded=manual.superseded)
        gradebook.save_scores(submission, result, manual)
        record.notes = result.notes
        record.remarks = [
            f"the manual mark for {grade.name} was given to other work, in {filename}"
            for grade in submission.grades
            if grade.needs_manual_grade and (filename := manual.superseded.get(grade.name))
        ]

    def _save_notebooks(self, key: str, version: Version, result: GradingResult) -> None:
        graded_path = self._assignment.get_path("autograded", key)
        self._transaction.write(graded_path, serialize_notebook(result.notebook))
        # Formgrader counts these copies. One that is not stored as a version has new edits.
        journal = self._importer.journal
        copy_path = self._assignment.get_path("submitted", key)
        is_replaceable = copy_path.exists() and journal.has_content(copy_path.read_bytes())
        if is_replaceable or not copy_path.parent.exists():
            self._transaction.write(copy_path, journal.read_content(version))


def _migrate_version_ids(records: dict[str, Record], students: list[Student]) -> None:
    """Give each record from release 0.1.0 the id of the version that was imported for it."""
    for student in students:
        for version in student.gradable_versions:
            record = records.get(version.key)
            if record and not record.version and version.batch == 0:
                record.version = version.id
