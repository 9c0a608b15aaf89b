"""Each learning platform's export of grades, and the file that its importer accepts.

A file to import has only the identity columns, the assignment's column and the rows with a score.
Importers apply every cell that they are given: a stale cell reverts a grade, and a blank one
deletes it, on Canvas for the student's whole group.
"""

import re
from abc import ABC, abstractmethod
from collections import defaultdict
from pathlib import Path

from bandits.teaching import CommandError, roster_table
from bandits.teaching.roster import Column, Enrolment, Roster, Scores, is_points_row
from bandits.teaching.roster_table import Row, Table, format_number, parse_maximum
from bandits.teaching.students import has_same_name

MIN_WORKSHEET_COLUMN_COUNT = 5


class PlatformRoster(Roster, ABC):
    """A platform's export. Importers compare headings exactly, so they are not copied from it."""

    @classmethod
    @abstractmethod
    def matches(cls, table: Table) -> bool:
        """Return whether `table` has this format."""

    @abstractmethod
    def build_record(self, enrolment: Enrolment, column: Column, score: str) -> dict[str, str]:
        """Return one student's cells by heading, in the importer's order."""

    def build_rows(self, column: Column, scores: Scores, total: float) -> list[list[str]]:
        rows = [list(self.build_record(self.enrolments[0], column, ""))]
        for enrolment in self.enrolments:
            if enrolment in scores:
                record = self.build_record(enrolment, column, format_number(scores[enrolment]))
                rows.append(list(record.values()))
        return rows

    def build_import_file(self, column: Column, scores: Scores, total: float) -> bytes:
        rows = self.build_rows(column, scores, total)
        return roster_table.write_rows(rows, ",", self.table.encoding)

    def parse_id(self, row: Row, key: str, pattern: str) -> str:
        """Return the first group of `pattern` in the row's cell under `key`."""
        cell = row.get_cell(key)
        match = re.fullmatch(pattern, cell)
        if match is None:
            raise CommandError(
                f"{self.format_location(row)}: {cell!r} is not a {self.platform.title()} id. "
                "Export the file again in English, and pass it unedited."
            )
        return match[1]


class CanvasGradebook(PlatformRoster):
    platform = "canvas"
    grade_heading = re.compile(r"(?P<title>.+?) ?[(（]\d+[)）]")

    @classmethod
    def matches(cls, table: Table) -> bool:
        """Class lists have the columns Student, ID and Section too, so they do not suffice."""
        keys = set(table.keys)
        if "id" not in keys or not keys & {"student", "lastname"}:
            return False
        if keys & {"sisloginid", "sisuserid"}:
            return True
        has_assignment = any(map(cls.grade_heading.fullmatch, table.headings))
        has_points_row = any(map(is_points_row, table.rows))
        # A spreadsheet can rewrite an id as 1.05E+13, which `get_id` reports.
        ids = filter(None, (row.get_cell("id") for row in table.rows))
        has_numeric_ids = all(re.fullmatch(r"[1-9][\d.,]*(E\+\d+)?", cell) for cell in ids)
        return "section" in keys and has_numeric_ids and (has_assignment or has_points_row)

    def is_student_row(self, row: Row) -> bool:
        return super().is_student_row(row) and row.get_cell("id") != ""

    def get_id(self, row: Row) -> str:
        return self.parse_id(row, "id", r"0*([0-9]+)")

    def is_placeholder(self, enrolment: Enrolment) -> bool:
        """The Test Student's name is translated, but its login is always a SHA-1 digest."""
        has_digest_login = re.fullmatch(r"[0-9a-f]{40}", enrolment.row.get_cell("sisloginid"))
        is_test_student = has_digest_login or has_same_name(enrolment.name, "Test Student")
        return bool(is_test_student) and not enrolment.row.get_cell("sisuserid")

    def find_exemption(self, enrolment: Enrolment, column: Column) -> str:
        if column.get_cell(enrolment.row) == "N/A":
            return "N/A on the roster: not assigned to this student, or still anonymous"
        return super().find_exemption(enrolment, column)

    def get_maximum(self, enrolment: Enrolment, column: Column) -> float | None:
        if self.points_row is None and self.parse_title(column):
            raise CommandError(
                f"{self.table.path} has no Points Possible row, so the maximum of "
                f"{column.heading!r} is unknown. Export it again, and pass it unedited."
            )
        return super().get_maximum(enrolment, column)

    def build_record(self, enrolment: Enrolment, column: Column, score: str) -> dict[str, str]:
        heading = re.sub(r" ?[(（](\d+)[)）]$", r" (\1)", column.heading)
        return {
            "Student": enrolment.name,
            "ID": enrolment.id,
            **_copy_cells(enrolment.row, "SIS User ID", "SIS Login ID", "Section"),
            heading: score,
        }

    def build_rows(self, column: Column, scores: Scores, total: float) -> list[list[str]]:
        header, *rows = super().build_rows(column, scores, total)
        maximum = self.get_maximum(self.enrolments[0], column)
        points = format_number(total if maximum is None else maximum)
        return [header, ["Points Possible", "", "", "", "", points], *rows]


class MoodleWorksheet(PlatformRoster):
    """An assignment's grading worksheet."""

    platform = "moodle"

    @classmethod
    def matches(cls, table: Table) -> bool:
        identifiers = (row.get_cell("identifier") for row in table.rows)
        has_participant = any(cell.startswith("Participant") for cell in identifiers)
        has_columns = {"identifier", "grade"} <= set(table.keys)
        return has_columns and (has_participant or "gradecanbechanged" in table.keys)

    def is_student_row(self, row: Row) -> bool:
        return bool(re.search(r"\d", row.get_cell("identifier")))

    def get_id(self, row: Row) -> str:
        return self.parse_id(row, "identifier", r"\D*([0-9]+)")

    def get_status(self, enrolment: Enrolment) -> str:
        return enrolment.row.get_cell("status")

    def is_late(self, enrolment: Enrolment) -> bool:
        return bool(re.search(r"(?i)\blate\b", self.get_status(enrolment)))

    def find_column(self, assignment_name: str, title: str | None) -> Column:
        return Column("Grade", self.table.keys.index("grade"))

    def get_maximum(self, enrolment: Enrolment, column: Column) -> float | None:
        if "scale" in self.table.keys:
            raise CommandError(f"{self.table.path}: the maximum must be a number, not a scale")
        return super().get_maximum(enrolment, column)

    def build_record(self, enrolment: Enrolment, column: Column, score: str) -> dict[str, str]:
        return {
            **_copy_cells(enrolment.row, "Identifier", "Full name"),
            column.heading: score,
            **_copy_cells(enrolment.row, "Last modified (grade)"),
        }

    def list_import_warnings(self, column: Column, scores: Scores) -> list[str]:
        skipped: dict[str, list[str]] = defaultdict(list)
        for enrolment, score in scores.items():
            maximum = self.get_maximum(enrolment, column)
            if enrolment.row.get_cell("gradecanbechanged").casefold() == "no":
                skipped["Moodle ignores a mark for a locked grade"].append(enrolment.label)
            elif score == 0:
                skipped["Moodle 5.3 ignores a mark of 0"].append(enrolment.label)
            elif maximum is not None and score > maximum:
                skipped["Moodle ignores a mark above the maximum"].append(enrolment.label)
        return [
            f"{cause} in an uploaded worksheet. Enter these in Moodle: {'; '.join(labels)}"
            for cause, labels in skipped.items()
        ]


class MoodleGradebook(PlatformRoster):
    """The gradebook's export. It states neither a maximum nor a submission status."""

    grade_heading = re.compile(r"(?i)(?!course total)([^:]+: )?(?P<title>.+?) ?[(（]Real[)）]")
    timestamp_heading = "Last downloaded from this course"

    @classmethod
    def matches(cls, table: Table) -> bool:
        has_timestamp = roster_table.normalize_heading(cls.timestamp_heading) in table.keys
        pattern = re.compile(r"(?i)(: .+|^course total) ?[(（]Real[)）]$")
        return has_timestamp or any(map(pattern.search, table.headings))

    def get_maximum(self, enrolment: Enrolment, column: Column) -> float | None:
        if re.search(r"(?i)\((Percentage|Letter|Feedback)\)$", column.heading):
            raise CommandError(f"Moodle imports points: choose (Real), not {column.heading!r}")
        return super().get_maximum(enrolment, column)

    def build_record(self, enrolment: Enrolment, column: Column, score: str) -> dict[str, str]:
        row = enrolment.row
        record = {
            heading: cell
            for heading, key, cell in zip(self.table.headings, row.keys, row.cells, strict=True)
            if roster_table.is_identity_key(key)
        }
        # With the timestamp, Moodle rejects a file that is older than a grade that it replaces.
        return record | {column.heading: score} | _copy_present_cells(row, self.timestamp_heading)


class BlackboardGradebook(PlatformRoster):
    grade_heading = re.compile(r"(?i)(?P<title>.+?) ?\[(?P<details>[^\[\]]*)\] ?(\| ?\d+)?")
    can_add_column = False

    @classmethod
    def matches(cls, table: Table) -> bool:
        pattern = re.compile(r"(?i)\[Total Pts:|\] ?\| ?\d+$")
        return any(map(pattern.search, table.headings))

    def get_maximum(self, enrolment: Enrolment, column: Column) -> float | None:
        match = re.search(
            r"(?i)\[Total Pts: ?((?P<points>[\d.,]+)( Score)?|100 Percentage)\]", column.heading
        )
        if match is None:
            raise CommandError(
                f"the heading {column.heading!r} does not state a maximum score. Choose a column "
                "that is displayed as Score and is not calculated, and download it in English."
            )
        points = re.sub(r",(?=\d{3}\b)", "", match["points"] or "100")  # English grouping
        return parse_maximum(points, f"the heading {column.heading!r}")

    def build_record(self, enrolment: Enrolment, column: Column, score: str) -> dict[str, str]:
        headings = ("Last Name", "First Name", "Username", "Student ID")
        return _copy_present_cells(enrolment.row, *headings) | {column.heading: score}


class BrightspaceGradebook(PlatformRoster):
    grade_heading = re.compile(r"(?i)(?P<title>.+) Points Grade( ?<.*>)?")
    can_add_column = False

    @classmethod
    def matches(cls, table: Table) -> bool:
        has_points_column = any(map(cls.grade_heading.fullmatch, table.headings))
        has_details = any(heading.endswith(">") for heading in table.headings)
        is_export = has_points_column and (has_details or "orgdefinedid" in table.keys)
        return is_export or "endoflineindicator" in table.keys

    def get_maximum(self, enrolment: Enrolment, column: Column) -> float | None:
        if not self.parse_title(column):
            raise CommandError(f"Brightspace imports a Points Grade, not {column.heading!r}")
        match = re.search(r"(?i)Max ?Points: ?([^\s>]+)", column.heading)
        return parse_maximum(match[1], f"the heading {column.heading!r}") if match else None

    def build_record(self, enrolment: Enrolment, column: Column, score: str) -> dict[str, str]:
        record = _copy_present_cells(enrolment.row, "OrgDefinedId", "Username")
        if not record:
            raise CommandError(
                f"{self.table.path} needs a Username or an OrgDefinedId column, "
                "by which Brightspace identifies a student"
            )
        return record | {column.heading: score, "End-of-Line Indicator": "#"}


FORMATS: tuple[type[PlatformRoster], ...] = (
    CanvasGradebook,
    MoodleWorksheet,
    BlackboardGradebook,
    BrightspaceGradebook,
    MoodleGradebook,
)


def read_roster(path: Path) -> Roster:
    """Read a platform's export or a class list. Raise `CommandError` if it cannot be used."""
    table = roster_table.read_table(path)
    for roster_format in FORMATS:
        if roster_format.matches(table):
            return roster_format(table)
    if _is_translated_worksheet(table):
        raise CommandError(
            f"{path} looks like a Moodle grading worksheet that is not in English, so its drafts "
            "and its maximum cannot be read. Set your language in Moodle to English for both the "
            "download and the upload. If it is a class list, head its column of names Name."
        )
    return Roster(table)


def _is_translated_worksheet(table: Table) -> bool:
    """In every language, a worksheet's rows start with the word for "Participant" and a number.

    Usernames can share a prefix too, so require a maximum such as 100,00 or "-" for a date.
    """
    first_key = table.keys[0]
    has_other_id = roster_table.is_identity_key(first_key) and first_key not in ("id", "identifier")
    has_names = not set(table.keys).isdisjoint(roster_table.NAME_KEYS)
    if has_other_id or has_names or len(table.keys) < MIN_WORKSHEET_COLUMN_COUNT:
        return False
    matches = [re.fullmatch(r"(\D{3,})\d+", row.cells[0]) for row in table.rows]
    prefixes = {match[1] if match else None for match in matches}
    has_worksheet_cell = (
        any(re.fullmatch(r"-|\d+[.,]00", cell) for cell in row.cells) for row in table.rows
    )
    return len(prefixes) == 1 and all(matches) and all(has_worksheet_cell)


def _copy_cells(row: Row, *headings: str) -> dict[str, str]:
    return {heading: row.get_cell(roster_table.normalize_heading(heading)) for heading in headings}


def _copy_present_cells(row: Row, *headings: str) -> dict[str, str]:
    present = [name for name in headings if roster_table.normalize_heading(name) in row.keys]
    return _copy_cells(row, *present)
