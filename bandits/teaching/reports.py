"""The grade sheet, the platform's import file and the summary, generated from the gradebook."""

import csv
import io
import json
import shlex
import sysconfig
from collections import Counter
from pathlib import Path

from nbformat import NotebookNode
from nbgrader.api import SubmittedNotebook

from bandits.teaching import CommandError, cells, export, gradebook, pages, sanitise
from bandits.teaching.course import Assignment, read_notebook
from bandits.teaching.importing import SubmissionImporter
from bandits.teaching.journal import COMBINED_FILENAME, Student, Version
from bandits.teaching.records import Record
from bandits.teaching.student_report import FAILED, GRADED, WAITING, Report, format_score
from bandits.teaching.transaction import Transaction
from bandits.teaching.version_selection import RankingKey

ROSTER_PATH = "roster/roster.csv"
COLUMN_PATH = "roster/column.json"
DRAFTS_PATH = "roster/drafts.json"


def save_roster(
    transaction: Transaction, assignment: Assignment, path: Path | None, column: str | None
) -> None:
    """Validate a roster, and store it and its column's title for every later command."""
    if not (path or column):
        return
    stored_path, stored_column = _load_roster(transaction, assignment)
    path = path or stored_path
    if path is None:
        raise CommandError("--column needs a roster: add --roster FILE")
    column = column or stored_column
    export.validate_roster(path, column, assignment.name)
    transaction.write(assignment.records_directory / ROSTER_PATH, path.read_bytes())
    transaction.write(assignment.records_directory / COLUMN_PATH, json.dumps(column).encode())


def write_reports(importer: SubmissionImporter, records: dict[str, Record]) -> str:
    """Stage the sheets and the pages, and return a summary."""
    transaction = importer.transaction
    assignment = importer.assignment
    release = read_notebook(assignment.release_path)
    questions = cells.group_by_question(release)
    students = importer.journal.build_students()
    reports = []
    for key, record in records.items():
        submission = gradebook.find_submission(transaction.gradebook, assignment.name, key)
        reports.append(_build_report(students[key], record, submission, questions))

    paths = {"Grade sheet": assignment.root / f"{assignment.name}-grades.csv"}
    roster_path, column = _load_roster(transaction, assignment)
    if roster_path:
        draft_ids = _hold_back_drafts(importer, reports, records)
        total = sum(map(cells.get_points, release.cells))
        content, export_lines = export.apply_roster(
            roster_path, column, assignment.name, reports, total
        )
        _save_draft_ids(importer, reports, draft_ids)
        paths["To import"] = assignment.root / f"{assignment.name}-import.csv"
        transaction.write(paths["To import"], content)
    else:
        export_lines = export.list_draft_warnings(reports)
    reports.sort(key=lambda report: report.student.casefold())
    transaction.write(paths["Grade sheet"], _format_sheet(list(questions), reports))
    paths |= pages.write_pages(transaction, assignment, release, reports)

    lines = _summarize_reports(reports)
    lines += [f"{title + ':':<14}{path}" for title, path in paths.items()] + export_lines
    if any(report.status == WAITING for report in reports):
        lines += _format_marking_steps(assignment)
    return "\n".join(lines)


def _load_roster(
    transaction: Transaction, assignment: Assignment
) -> tuple[Path | None, str | None]:
    """Return the stored roster's path, and the title of its column."""
    roster_path = transaction.resolve(assignment.records_directory / ROSTER_PATH)
    column_path = transaction.resolve(assignment.records_directory / COLUMN_PATH)
    if not (roster_path.exists() and column_path.exists()):
        return None, None
    return roster_path, json.loads(column_path.read_bytes())


def _hold_back_drafts(
    importer: SubmissionImporter, reports: list[Report], records: dict[str, Record]
) -> set[str]:
    """Return the ids of the Moodle drafts, which stay so until Moodle's zip has them again."""
    path = importer.assignment.records_directory / DRAFTS_PATH
    stored_ids = json.loads(path.read_bytes()) if path.exists() else []
    draft_ids = set(stored_ids) - importer.imported_ids
    for report in reports:
        is_draft = records[report.key].version in draft_ids
        if is_draft and report.status != FAILED and not report.is_chosen:
            report.require_review(
                f"{report.file} was a draft: grade a new zip, or choose with `bandits versions`"
            )
    return draft_ids


def _save_draft_ids(
    importer: SubmissionImporter, reports: list[Report], draft_ids: set[str]
) -> None:
    """Store `draft_ids`, and the versions that the roster now shows to be drafts."""
    versions = [version for report in reports if report.is_draft for version in report.versions]
    all_ids = draft_ids | {version.id for version in versions if version.sender.tag}
    path = importer.assignment.records_directory / DRAFTS_PATH
    importer.transaction.write(path, json.dumps(sorted(all_ids)).encode())


def _build_report(
    student: Student,
    record: Record,
    submission: SubmittedNotebook | None,
    questions: dict[str, list[NotebookNode]],
) -> Report:
    report = Report(
        student.label, GRADED, student.key, student.identity, student.identifying_versions
    )
    if record.cause or submission is None:
        report.status = FAILED
        report.notes = [record.cause]
        report.late = report.sender.late
        return report
    report.notes = list(record.notes)
    for grade in submission.grades:
        is_unmarked = grade.auto_score is None and grade.manual_score is None
        max_score = grade.max_score + (grade.extra_credit or 0)
        report.scores[grade.name] = None if is_unmarked else min(grade.score, max_score)
        if grade.auto_score is not None and grade.score != grade.auto_score:
            report.overridden[grade.name] = grade.auto_score
        if grade.needs_manual_grade:
            report.status = WAITING
            if grade.manual_score is not None:
                report.remarks.append(f"{grade.name} has changed since it was marked")
            elif not is_unmarked:
                report.remarks.append(f"check {grade.name}")
    if report.status == WAITING:
        report.remarks += record.remarks
    for question, members in questions.items():
        scores = [report.scores[cells.get_name(cell)] for cell in members]
        report.points[question] = None if None in scores else sum(filter(None, scores))
    report.total = sum(filter(None, report.scores.values()))
    report.comments = {comment.name: comment.manual_comment for comment in submission.comments}
    _describe_versions(report, student, record)
    return report


def _describe_versions(report: Report, student: Student, record: Record) -> None:
    """Report which version counts, and ask the instructor where that is ambiguous."""
    copies = [version for version in student.gradable_versions if version.id == record.version]
    others = [version for version in student.gradable_versions if version.id != record.version]
    graded = copies[0]
    latest = student.versions[-1]
    report.file = graded.file
    report.is_chosen = student.chosen is not None
    report.late = all(version.sender.late for version in copies)
    if others:
        reason = "as you chose" if student.chosen else "the best"
        report.remarks.append(f"{len(others) + 1} versions: graded {graded.file}, {reason}")
    if report.late and not all(version.sender.late for version in others):
        report.remarks.append("another version was on time")
    if latest.batch > graded.batch and latest.id != graded.id:
        reason = "you chose another" if student.chosen else "it is no better"
        report.remarks.append(
            f"{latest.file} came later and does not count: {latest.cause or reason}"
        )
    if student.chosen or any(version.file == COMBINED_FILENAME for version in student.versions):
        return
    deduction = sum(
        max(0, score - (report.scores[name] or 0)) for name, score in report.overridden.items()
    )
    is_fully_marked = None not in report.scores.values()
    later_versions = student.versions[student.versions.index(copies[-1]) :]
    for other in others:
        max_points = RankingKey(*record.merits.get(other.id, ())).max_points
        has_better_revision = (
            is_fully_marked and other in later_versions and max_points > (report.total or 0)
        )
        if has_better_revision or _may_be_better(other, graded, record, deduction):
            report.require_review(f"compare {other.file}, and choose with `bandits versions`")


def _may_be_better(other: Version, graded: Version, record: Record, deduction: float) -> bool:
    """`deduction` is what a marker took from the graded version's automatic scores."""
    other_key = RankingKey(*record.merits.get(other.id, ()))
    graded_key = RankingKey(*record.merits.get(graded.id, ()))
    is_paired = Path(other.file).stem == Path(graded.file).stem and other_key == graded_key
    if (other.batch, other.sender.when) == (graded.batch, graded.sender.when):
        return bool(other_key.has_answers) and not is_paired  # it may be another student's
    return (
        bool(other_key.has_answers) and other_key.test_points > graded_key.test_points - deduction
    )


def _format_sheet(question_names: list[str], reports: list[Report]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["student", "status", *question_names, "total", "notes", "late"])
    for report in reports:
        scores = map(format_score, [*map(report.points.get, question_names), report.total])
        name = sanitise.spreadsheet(report.student)
        notes = sanitise.spreadsheet("; ".join(report.remarks + report.notes))
        writer.writerow([name, report.status, *scores, notes, "late" if report.late else ""])
    return text.getvalue().encode("utf-8-sig")  # Excel needs the BOM to read UTF-8


def _summarize_reports(reports: list[Report]) -> list[str]:
    counts = Counter(dict.fromkeys([GRADED, WAITING, FAILED], 0))
    counts.update(report.status for report in reports)
    lines = [", ".join(f"{count} {status}" for status, count in counts.items())]
    for report in reports:
        notes = report.remarks + report.notes
        if report.late:
            notes.insert(0, "late")
        if notes:
            line = f"  {report.student} ({report.status}): {'; '.join(notes)}"
            lines.append(sanitise.remove_unprintable(line))
    return lines


def _format_marking_steps(assignment: Assignment) -> list[str]:
    scripts_directory = Path(sysconfig.get_path("scripts"))
    grade_command = [str(scripts_directory / "bandits"), "grade", assignment.name, "--course", "."]
    return [
        "To mark what is waiting (Nbgrader > Formgrader > Manual Grading):",
        f"  {shlex.join(['cd', str(assignment.root)])}",
        f"  {shlex.join([str(scripts_directory / 'jupyter'), 'lab'])}",
        "Then, to bring those marks into the sheet:",
        f"  {shlex.join(grade_command)}",
    ]
