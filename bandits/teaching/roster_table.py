"""A roster's CSV file: its delimiter, header and rows, and the numbers in its cells."""

import csv
import io
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from bandits.teaching import CommandError, sanitise

MAX_ROSTER_BYTES = 20 * 2**20
MAX_TITLE_ROW_COUNT = 20
MAX_HEADERLESS_COLUMN_COUNT = 3
DELIMITERS = ",;\t|"
FULL_NAME_KEYS = ("student", "fullname", "name", "studentname")
FIRST_NAME_KEYS = ("firstname", "givenname")
LAST_NAME_KEYS = ("lastname", "surname", "familyname")
NAME_KEYS = (*FULL_NAME_KEYS, *FIRST_NAME_KEYS, *LAST_NAME_KEYS)
ALIAS_KEY = re.compile(
    r"(sis|student|user|net|orgdefined)?(user|login)?(id|number|idnumber)"
    r"|username|login|email(address)?"
)
DECIMAL_NUMBER = re.compile(
    r"(?P<integer>\d+|\d{1,3}(?P<separator>[.,'’٬ ])(\d{2,3}(?P=separator))*\d{3})"
    r"((?!(?P=separator))[.,٫](?P<fraction>\d+))?"
)
AMBIGUOUS_NUMBER = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


@dataclass(frozen=True, eq=False)
class Row:
    line_number: int
    cells: list[str]
    keys: list[str]  # the normalized headings

    def get_cell(self, *keys: str) -> str:
        """Return the first non-empty cell under one of `keys`, or ""."""
        cells = (self.cells[self.keys.index(key)] for key in keys if key in self.keys)
        return next(filter(None, cells), "")


@dataclass(frozen=True)
class Table:
    path: Path
    headings: list[str]
    keys: list[str]
    rows: list[Row]
    delimiter: str
    encoding: str


def normalize_heading(heading: str) -> str:
    """Return `heading` without case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", heading).casefold())


def is_identity_key(key: str) -> bool:
    return key in (*NAME_KEYS, "identifier") or bool(ALIAS_KEY.fullmatch(key))


def read_table(path: Path) -> Table:
    """Read a CSV file. Rows above the header are dropped, and a bare list gets a header."""
    if path.stat().st_size > MAX_ROSTER_BYTES:
        raise CommandError(f"{path} exceeds a roster's limit of {MAX_ROSTER_BYTES // 2**20} MB")
    try:
        text = path.read_bytes().decode()
    except UnicodeError as error:
        raise CommandError(f'{path} is not UTF-8 text: save it as "CSV UTF-8"') from error
    if "\0" in text:
        raise CommandError(f'{path} is not plain text: save it as "CSV UTF-8"')
    encoding = "utf-8-sig" if text.startswith("\ufeff") else "utf-8"
    text = text.removeprefix("\ufeff")
    delimiter = max(DELIMITERS, key=lambda option: _score_records(_parse_csv(path, text, option)))
    records = _parse_csv(path, text, delimiter, strict=True)
    if not records:
        raise CommandError(f"{path} lists no students")
    headings = records[min(records)]
    if _count_identity_headings(headings):
        records = {number: cells for number, cells in records.items() if cells != headings}
    else:
        headings, records = _add_header(path, records)
    keys = [normalize_heading(heading) for heading in headings]
    rows = []
    for line_number, cells in records.items():
        if any(cells[len(keys) :]):
            raise CommandError(
                f"{path}, line {line_number}: the row has more cells than the header's "
                f"{len(keys)}. Quote each cell that contains {delimiter!r}."
            )
        padding = [""] * (len(keys) - len(cells))
        rows.append(Row(line_number, cells[: len(keys)] + padding, keys))
    return Table(path, headings, keys, rows, delimiter if len(keys) > 1 else ",", encoding)


def _parse_csv(path: Path, text: str, delimiter: str, strict: bool = False) -> dict[int, list[str]]:
    """Return the non-empty records by line number, starting at the most probable header."""
    stream = io.StringIO(text, newline="")
    reader = csv.reader(stream, delimiter=delimiter, skipinitialspace=True, strict=strict)
    records = {}
    line_number = 1
    try:
        for record in reader:
            cells = [" ".join(cell.split()) for cell in record]
            if any(cells) and not cells[0].lower().startswith("sep="):
                records[line_number] = cells
            line_number = reader.line_num + 1
    except csv.Error as error:
        raise CommandError(
            f"{path}, line {line_number}: invalid CSV ({error}). Check its quotation marks."
        ) from error
    candidates = list(records)[:MAX_TITLE_ROW_COUNT]
    start = max(candidates, key=lambda number: _count_identity_headings(records[number]), default=0)
    return {number: cells for number, cells in records.items() if number >= start}


def _count_identity_headings(cells: list[str]) -> int:
    return sum(is_identity_key(normalize_heading(cell)) for cell in cells)


def _score_records(records: dict[int, list[str]]) -> tuple[int, int, bool]:
    """Rank a delimiter by the header that it produces, then by whether the rows fit the header."""
    header = next(iter(records.values()), [])
    rows_fit = all(len(cells) <= len(header) for cells in records.values())
    return _count_identity_headings(header), len(header), rows_fit


def _add_header(
    path: Path, records: dict[int, list[str]]
) -> tuple[list[str], dict[int, list[str]]]:
    """Convert a bare list to a name column, then the cells that contain a digit or an @."""
    if any(any(cells[MAX_HEADERLESS_COLUMN_COUNT:]) for cells in records.values()):
        raise CommandError(
            f"{path} has no column headed Name, Student, Username, Email or ID. Export it "
            "with the platform's language set to English, or add such a header."
        )
    converted = {}
    for line_number, cells in records.items():
        aliases = [cell for cell in cells if re.search(r"[\d@]", cell)]
        name = ", ".join(cell for cell in cells if cell and cell not in aliases)
        converted[line_number] = [name, *aliases]
    alias_count = max(map(len, converted.values())) - 1
    return ["student"] + ["id"] * alias_count, converted


def parse_maximum(text: str, location: str) -> float:
    """Parse a number in any locale's format: 1,000.00, 1.000,00, 1 000,00 or 1000."""
    if AMBIGUOUS_NUMBER.fullmatch(text):
        raise CommandError(
            f"{location}: the maximum {text!r} could have a thousands separator or a decimal "
            "separator. Write it with two decimal places."
        )
    match = DECIMAL_NUMBER.fullmatch(text)
    if match is None:
        raise CommandError(f"{location}: the maximum must be a number, not {text!r}")
    integer = re.sub(r"\D", "", match["integer"])
    return float(f"{integer}.{match['fraction'] or 0}")


def format_number(value: float) -> str:
    """Format with a decimal point, at most two decimal places, and no grouping or exponent."""
    return f"{value:.2f}".rstrip("0").removesuffix(".")


def write_rows(rows: list[list[str]], delimiter: str, encoding: str) -> bytes:
    """Return a CSV file in which no text is a formula."""
    stream = io.StringIO()
    csv.writer(stream, delimiter=delimiter).writerows(map(_escape_cell, row) for row in rows)
    return stream.getvalue().encode(encoding)


def _escape_cell(cell: str) -> str:
    is_dash_or_number = re.fullmatch(r"-[\d.]*", cell)  # Moodle writes "-" for an empty value
    return cell if is_dash_or_number else sanitise.spreadsheet(cell)
