"""A class list: its students, the column for the scores, and the file to import."""

import re
from dataclasses import dataclass
from typing import ClassVar

from bandits.teaching import CommandError, roster_table
from bandits.teaching.roster_table import Row, Table, format_number, normalize_heading
from bandits.teaching.students import SubmitterIdentity

FOOTER_LABELS = ("total", "average", "overallaverage")  # of a row that is otherwise numeric


@dataclass(frozen=True, eq=False)
class Enrolment:
    """One student's row of the roster."""

    row: Row
    name: str
    id: str  # the platform's id, which the submissions' filenames contain too
    aliases: frozenset[str]  # usernames, email addresses and student numbers, case-folded
    group: str

    @property
    def label(self) -> str:
        return SubmitterIdentity(self.name, self.id).label


@dataclass(frozen=True)
class Column:
    """The column that receives the scores."""

    heading: str
    index: int | None = None  # None if the roster does not have it yet

    def get_cell(self, row: Row) -> str:
        return "" if self.index is None else row.cells[self.index]


type Scores = dict[Enrolment, float]


class Roster:
    """A class list from no known platform. Subclasses override what their platform defines."""

    platform: ClassVar[str] = ""  # set if `Enrolment.id` is the id in that platform's filenames
    grade_heading: ClassVar[re.Pattern[str] | None] = None  # has a group named "title"
    can_add_column: ClassVar[bool] = True

    def __init__(self, table: Table) -> None:
        self.table = table
        self.points_row = next(filter(is_points_row, table.rows), None)
        enrolments = map(self._parse_enrolment, filter(self.is_student_row, table.rows))
        self.enrolments = [entry for entry in enrolments if normalize_heading(entry.label)]
        if not self.enrolments:
            raise CommandError(f"{table.path} lists no students")

    def _parse_enrolment(self, row: Row) -> Enrolment:
        identifiers = [
            cell.removeprefix("#")  # Brightspace's prefix
            for key, cell in zip(row.keys, row.cells, strict=True)
            if cell and roster_table.ALIAS_KEY.fullmatch(key)
        ]
        first_name = row.get_cell(*roster_table.FIRST_NAME_KEYS)
        last_name = row.get_cell(*roster_table.LAST_NAME_KEYS)
        name = (
            row.get_cell(*roster_table.FULL_NAME_KEYS)
            or f"{first_name} {last_name}".strip()
            or next(iter(identifiers), "")
        )
        local_parts = [identifier.partition("@")[0] for identifier in identifiers]
        aliases = frozenset(alias.casefold() for alias in identifiers + local_parts)
        return Enrolment(row, name, self.get_id(row), aliases, row.get_cell("group"))

    def is_student_row(self, row: Row) -> bool:
        letters = "".join(filter(str.isalpha, "".join(row.cells)))
        return row is not self.points_row and letters.casefold() not in FOOTER_LABELS

    def get_id(self, row: Row) -> str:
        return ""

    def is_placeholder(self, enrolment: Enrolment) -> bool:
        """Return whether the row is an account from which no submission is expected."""
        return False

    def is_late(self, enrolment: Enrolment) -> bool:
        return False

    def get_status(self, enrolment: Enrolment) -> str:
        """Return the platform's submission status, or "" if the roster has none."""
        return ""

    def find_exemption(self, enrolment: Enrolment, column: Column) -> str:
        """Return why the student's cell must not be overwritten, or ""."""
        is_excused = column.get_cell(enrolment.row).casefold() in ("ex", "excused")
        return "excused on the roster" if is_excused else ""

    def find_column(self, assignment_name: str, title: str | None) -> Column:
        """Return the column named `title` or, without one, named after the assignment."""
        columns = [
            Column(heading, index)
            for index, heading in enumerate(self.table.headings)
            if not roster_table.is_identity_key(self.table.keys[index])
        ]
        titles = {column: parsed for column in columns if (parsed := self.parse_title(column))}
        names = [title] if title else [assignment_name, assignment_name.partition("_")[0]]
        matches: list[Column] = []
        for name in names:
            key = normalize_heading(name)
            matches = [column for column in columns if column.heading == name] or [
                column
                for column in columns
                if key in map(normalize_heading, (column.heading, titles.get(column, "")))
            ]
            if matches:
                break
        if len(matches) == 1:
            return matches[0]
        if choices := matches or list(titles):
            headings = "; ".join(column.heading for column in choices)
            raise CommandError(f"say which column takes the marks, with --column: {headings}")
        if not self.can_add_column:
            raise CommandError(
                f"{self.table.path} has no column of points: create the item on the platform, "
                "and export its grades as points"
            )
        return Column(title or assignment_name)

    def parse_title(self, column: Column) -> str:
        match = self.grade_heading.fullmatch(column.heading) if self.grade_heading else None
        return match["title"] if match else ""

    def get_maximum(self, enrolment: Enrolment, column: Column) -> float | None:
        """Return the column's maximum score, or None if the roster does not state it."""
        if self.points_row and (text := column.get_cell(self.points_row)):
            return roster_table.parse_maximum(text, self.format_location(self.points_row))
        if "maximumgrade" in self.table.keys:
            text = enrolment.row.get_cell("maximumgrade")
            return roster_table.parse_maximum(text, self.format_location(enrolment.row))
        return None

    def format_location(self, row: Row) -> str:
        return f"{self.table.path}, line {row.line_number}"

    def build_import_file(self, column: Column, scores: Scores, total: float) -> bytes:
        """Return the identity columns and `column`. Other columns could be stale."""
        keys = self.table.keys
        indices = [index for index, key in enumerate(keys) if roster_table.is_identity_key(key)]
        rows = [[*(self.table.headings[index] for index in indices), column.heading]]
        for enrolment in self.enrolments:
            score = scores.get(enrolment)
            cell = column.get_cell(enrolment.row) if score is None else format_number(score)
            rows.append([*(enrolment.row.cells[index] for index in indices), cell])
        return roster_table.write_rows(rows, self.table.delimiter, self.table.encoding)

    def list_import_warnings(self, column: Column, scores: Scores) -> list[str]:
        """Return a line for each kind of score that the platform's importer would not accept."""
        return []


def is_points_row(row: Row) -> bool:
    return "pointspossible" in map(normalize_heading, row.cells)
