"""What returns to the learning platform: the file of marks, and the feedback's filenames."""

from collections import Counter
from pathlib import Path

from bandits.teaching import canvas_filenames, sanitise
from bandits.teaching.canvas_filenames import CanvasFilename
from bandits.teaching.journal import COMBINED_FILENAME
from bandits.teaching.roster import Column, Enrolment, Roster, Scores
from bandits.teaching.roster_formats import read_roster
from bandits.teaching.roster_matching import RosterIndex, RosterMatch
from bandits.teaching.roster_table import format_number
from bandits.teaching.student_report import (
    FAILED,
    GRADED,
    MISSING,
    MISSING_OR_GROUPED,
    Report,
)
from bandits.teaching.students import SubmitterIdentity, has_same_name
from bandits.teaching.submission_paths import split_path


def validate_roster(path: Path, column: str | None, assignment_name: str) -> None:
    """Raise `CommandError` if the roster cannot be read, or has no column for the marks."""
    roster = read_roster(path)
    grade_column = roster.find_column(assignment_name, column)
    scores, _ = _scale_scores(roster, grade_column, dict.fromkeys(roster.enrolments, 0.0), 1)
    roster.build_import_file(grade_column, scores, 1)


def apply_roster(
    path: Path, column: str | None, assignment_name: str, reports: list[Report], total: float
) -> tuple[bytes, list[str]]:
    """Update `reports` from the roster. Return the file to import, and lines for the summary."""
    roster = read_roster(path)
    grade_column = roster.find_column(assignment_name, column)
    index = RosterIndex(roster)
    matches = [(report, index.find_match(_list_identities(report))) for report in reports]
    for report, match in matches:
        _apply_match(roster, report, match)
    _report_conflicts(roster, matches)
    has_groups = any(_get_canvas_group(roster, match) for _, match in matches)
    for report, match in matches:
        if has_groups and match.enrolments and not report.sender.tag:
            report.remarks.append("not from Canvas's zip: this mark replaces that of any group")
    final_scores = _collect_final_scores(roster, grade_column, matches)
    scores, scale_lines = _scale_scores(roster, grade_column, final_scores, total)

    matched = {enrolment for _, match in matches for enrolment in match.enrolments}
    unmatched = [
        enrolment
        for enrolment in roster.enrolments
        if enrolment not in matched and not roster.is_placeholder(enrolment)
    ]
    student_count = len(matched) + len(unmatched)
    lines = [
        f"{assignment_name}-import.csv has final marks for {len(scores)} of {student_count}.",
        *scale_lines,
        *roster.list_import_warnings(grade_column, scores),
    ]
    if not any(map(roster.get_status, roster.enrolments)):
        lines += list_draft_warnings(reports)
    has_unmatched_files = any(not match.enrolments for _, match in matches)
    for enrolment in unmatched:
        if has_groups:
            remark = "Canvas exports one file for a group, and lists no groups: check there"
            reports.append(Report(enrolment.label, MISSING_OR_GROUPED, remarks=[remark]))
        else:
            reports.append(_report_missing(roster, grade_column, enrolment, has_unmatched_files))
    content = roster.build_import_file(grade_column, scores, total)
    return content, [sanitise.remove_unprintable(line) for line in lines]


def list_draft_warnings(reports: list[Report]) -> list[str]:
    """Return the summary's lines for a class whose submission statuses are unknown."""
    if not any(report.sender.platform == "moodle" for report in reports):
        return []
    return [
        "Moodle's zip includes drafts, which are graded like the rest. If students must press "
        "Submit, pass the assignment's grading worksheet as --roster."
    ]


def _get_canvas_group(roster: Roster, match: RosterMatch) -> str:
    return match.other_name if roster.platform == "canvas" else ""


def _apply_match(roster: Roster, report: Report, match: RosterMatch) -> None:
    """Copy to `report` what the roster states about its students."""
    if not report.is_chosen and _has_several_groups(report):
        report.require_review("the files may be from several groups: see `bandits versions`")
    if not match.enrolments:
        report.remarks.append("matches no one student on the roster")
        return
    enrolment = match.enrolments[0]
    if _get_canvas_group(roster, match):
        report.remarks.append(f"a group or a changed name: the id belongs to {enrolment.name}")
    elif match.other_name:
        report.remarks.append(f"the roster calls this student {enrolment.name}")
    if not report.is_chosen and _has_ambiguous_file(roster, report):
        report.require_review(
            f"{report.file} may be a namesake's: confirm it with `bandits versions --choose`",
        )
    report.late |= any(map(roster.is_late, match.enrolments))
    for status in filter(None, map(roster.get_status, match.enrolments)):
        if not _is_final_submission(report, status):
            report.is_draft = status.casefold().startswith("draft")
            report.require_review(
                f"Moodle's status is {status!r}, so the mark is not exported: enter it in Moodle, "
                "or pass a new zip and worksheet once the work is submitted",
            )
            break


def _has_several_groups(report: Report) -> bool:
    """Release 0.2.0 put Canvas's groups project_1_1 and project_1_2 in one row."""
    filenames = [_parse_canvas_path(version.file, version.sender) for version in report.versions]
    identities = [filename.identities[0] for filename in filenames if filename]
    return len({identity.name for identity in identities}) > 1


def _has_ambiguous_file(roster: Roster, report: Report) -> bool:
    """Return whether the graded file has only a name, which several students on the roster have."""
    return any(
        sum(has_same_name(version.sender.name, entry.name) for entry in roster.enrolments) > 1
        for version in report.versions
        if report.file in (version.file, COMBINED_FILENAME)
        and report.sender.id
        and not version.sender.id
    )


def _is_final_submission(report: Report, status: str) -> bool:
    """Only a file from outside Moodle's zip is final under a status such as "No submission"."""
    state = status.casefold().split()[0]
    senders = [version.sender for version in report.versions if version.file == report.file]
    is_from_moodle = any(sender.tag for sender in senders or [report.sender])
    return state == "submitted" or (state != "draft" and not is_from_moodle)


def _report_conflicts(roster: Roster, matches: list[tuple[Report, RosterMatch]]) -> None:
    """Require a review of rows that would set the mark of the same student or Canvas group."""
    gradable = [match for report, match in matches if report.status != FAILED]
    student_counts = Counter(enrolment for match in gradable for enrolment in match.enrolments)
    group_counts = Counter(_get_canvas_group(roster, match) for match in gradable)
    for report, match in matches:
        own_count = int(report.status != FAILED)
        labels = [entry.label for entry in match.enrolments if student_counts[entry] > own_count]
        group = _get_canvas_group(roster, match)
        if group and group_counts[group] > own_count:
            labels.append(group)
        if labels:
            report.require_review(f"another row is {labels[0]} too: merge or remove one")


def _collect_final_scores(
    roster: Roster, column: Column, matches: list[tuple[Report, RosterMatch]]
) -> Scores:
    scores = {}
    for report, match in matches:
        for enrolment in match.enrolments:
            if exemption := roster.find_exemption(enrolment, column):
                report.remarks.append(f"not exported, because {enrolment.name} is {exemption}")
            elif report.status == GRADED and report.total is not None:
                scores[enrolment] = report.total
    return scores


def _scale_scores(
    roster: Roster, column: Column, scores: Scores, total: float
) -> tuple[Scores, list[str]]:
    """Return the scores out of the column's maximum, rounded, and lines that state the scale."""
    scaled = {}
    lines = set()
    points = f"{format_number(total)} points"
    for enrolment, score in scores.items():
        maximum = roster.get_maximum(enrolment, column)
        if maximum and total:
            scaled[enrolment] = round(score * maximum / total, 2)
            if maximum != total:
                lines.add(f"The marks are scaled from {points} to its {format_number(maximum)}.")
        else:
            scaled[enrolment] = round(score, 2)
            if column.index is not None:
                lines.add(
                    f"The roster states no maximum for {column.heading!r}, so the marks are out "
                    f"of {points}. Check that the platform's maximum is the same."
                )
    return scaled, sorted(lines)


def _report_missing(
    roster: Roster, column: Column, enrolment: Enrolment, has_unmatched_files: bool
) -> Report:
    status = roster.get_status(enrolment)
    if status.casefold().startswith("submitted"):
        remark = "Moodle lists a submission, but no file matches: download the submissions again"
    elif has_unmatched_files:
        remark = "no file matches this student: check the rows that match nobody"
    else:
        remark = "nothing was handed in"
    return Report(
        enrolment.label, MISSING, remarks=[roster.find_exemption(enrolment, column) or remark]
    )


def _parse_canvas_path(file: str, sender: SubmitterIdentity) -> CanvasFilename | None:
    """Parse the component of a version's path that Canvas named. It can be a student's zip."""
    if sender.platform != "canvas" or not sender.tag:
        return None
    filename = next((part for part in split_path(file) if part.startswith(sender.tag)), "")
    return canvas_filenames.parse_filename(filename)


def _list_identities(report: Report) -> list[SubmitterIdentity]:
    """Return the possible identities of the row's submitter, the most probable first."""
    for version in sorted(report.versions, key=lambda v: v.file == report.file)[::-1]:
        filename = _parse_canvas_path(version.file, version.sender)
        if filename and report.student in (identity.label for identity in filename.identities):
            if version.sender == filename.numbered_group:  # the batch showed it to be a group
                return [version.sender, *filename.identities]
            return filename.identities
    return [report.sender]


def get_feedback_filename(report: Report, assignment: str) -> str:
    """Return the path in the feedback zip by which the platform finds the student."""
    sender = report.sender
    if sender.platform == "canvas":
        if tag := _find_canvas_notebook_tag(report):
            is_zip = tag in report.file and ".zip/" in report.file.lower()
            return f"{tag}feedback.zip" if is_zip else f"{tag}feedback.ipynb"
    elif sender.tag and sender.platform == "moodle":
        return f"{sender.tag}_assignsubmission_file/{assignment}-feedback.html"
    elif sender.tag:
        return f"{sender.tag} - {assignment}-feedback.html"
    return f"{report.key}.html"


def _find_canvas_notebook_tag(report: Report) -> str | None:
    """Return the prefix of the graded attachment or, failing that, of the latest notebook.

    Canvas renames feedback after the attachment whose id it carries, so that of a PDF is no use.
    """
    graded = [version for version in report.versions if version.file == report.file]
    notebooks = [version for version in report.versions if version.file.lower().endswith(".ipynb")]
    for version in (*reversed(graded), *reversed(notebooks)):
        if filename := _parse_canvas_path(version.file, version.sender):
            return filename.longest.tag
    return None
