"""The outcome of grading each student. The marks themselves are in the gradebook."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from bandits.teaching import CommandError
from bandits.teaching.course import Assignment
from bandits.teaching.masters import FORMAT
from bandits.teaching.transaction import Transaction


@dataclass
class Record:
    """The field names are keys of the stored JSON."""

    key: str  # the student's id in nbgrader, and the name of their directories
    student: str
    cause: str = ""  # why the submission could not be graded
    notes: list[str] = field(default_factory=list)  # from running it
    remarks: list[str] = field(default_factory=list)  # on manual marks that no longer apply
    work: str = ""  # the digest of the version that is in the gradebook
    terms: str = ""  # a digest of the other inputs to its scores
    stopped_by: list[int] = field(default_factory=list)  # the seconds and MB that it exceeded
    version: str = ""  # that version's id
    merits: dict[str, list[float]] = field(default_factory=dict)  # a `RankingKey` by version id
    format: int = FORMAT


def load_records(assignment: Assignment) -> dict[str, Record]:
    records = {}
    for path in sorted(assignment.records_directory.glob("*.json")):
        try:
            record = Record(**read_versioned_json(path))
        except (ValueError, KeyError, TypeError) as error:
            raise CommandError(f"{path} is damaged: delete it, and grade again") from error
        records[record.key] = record
    return records


def save_record(transaction: Transaction, assignment: Assignment, record: Record) -> None:
    content = json.dumps(asdict(record), indent=1).encode()
    transaction.write(get_record_path(assignment, record.key), content)


def get_record_path(assignment: Assignment, key: str) -> Path:
    return assignment.records_directory / f"{key}.json"


def read_versioned_json(path: Path) -> dict[str, Any]:
    fields: dict[str, Any] = json.loads(path.read_bytes())
    if fields["format"] > FORMAT:
        raise CommandError(f"{path} was written by a later release of bandits: upgrade")
    return fields
