"""The log of submitted files and of decisions about them. Undoing removes the last entry."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from bandits.files import digest
from bandits.teaching import CommandError, SubmissionError
from bandits.teaching.course import Assignment
from bandits.teaching.masters import FORMAT
from bandits.teaching.records import read_versioned_json
from bandits.teaching.students import SubmitterIdentity, get_name_variants
from bandits.teaching.transaction import Transaction

COMBINED_FILENAME = "all files together"  # of a version that is derived from the others


@dataclass(frozen=True)
class Version:
    """One submitted file. The field names are keys of the stored JSON."""

    key: str  # of the student to whom it was first attributed
    file: str
    digest: str
    sender: SubmitterIdentity
    cause: str = ""  # why it is not a notebook of this assignment
    batch: int = 0  # the index of the entry that added it

    @property
    def id(self) -> str:
        return digest(f"{self.key}/{self.digest}".encode())[:16]


@dataclass
class Student:
    key: str
    label: str
    versions: list[Version] = field(default_factory=list)  # oldest first
    chosen: Version | None = None  # by the instructor
    removed: bool = False

    @property
    def gradable_versions(self) -> list[Version]:
        return [version for version in self.versions if not version.cause]

    @property
    def identifying_versions(self) -> list[Version]:
        """Omits files from a merged row, unless only they have a platform's id."""
        own_versions = [version for version in self.versions if version.key == self.key]
        has_own_id = any(v.sender.id for v in own_versions if v.file != COMBINED_FILENAME)
        if has_own_id or not any(v.sender.id for v in self.versions):
            return own_versions
        return self.versions

    @property
    def identity(self) -> SubmitterIdentity:
        """The latest identity that the platform gave."""
        identities = [version.sender for version in reversed(self.identifying_versions)]
        return max(identities, key=lambda identity: (bool(identity.tag), identity.id))


class Journal:
    def __init__(self, assignment: Assignment, transaction: Transaction) -> None:
        self.directory = assignment.records_directory / "versions"
        self.path = self.directory / "journal.json"
        self.entries: list[dict[str, Any]] = []
        self._undone_versions: list[dict[str, Any]] = []
        self._transaction = transaction
        if self.path.exists():
            stored = read_versioned_json(self.path)
            self.entries = stored["entries"]
            self._undone_versions = stored.get("undone", [])

    def build_students(self) -> dict[str, Student]:
        """Replay the entries, and return the students by key, removed ones included."""
        students: dict[str, Student] = {}
        for batch, entry in enumerate(self.entries):
            for fields in entry.get("add", []):
                version = _parse_version(fields | {"batch": batch})
                label = version.sender.label
                student = students.setdefault(version.key, Student(version.key, label))
                student.versions.append(version)
                if not version.cause:
                    student.removed = False
            if "choose" in entry:
                student = students[entry["key"]]
                student.chosen = next(v for v in student.versions if v.id == entry["choose"])
            elif "remove" in entry:
                students[entry["key"]].removed = True
            elif "merge" in entry:
                students[entry["merge"]].versions += students.pop(entry["key"]).versions
        for student in students.values():
            student.versions.sort(key=lambda version: (version.batch, version.sender.when))
            # The platform's timestamps take precedence over the order of importing.
            if all(version.sender.when for version in student.versions):
                student.versions.sort(key=lambda version: version.sender.when)
        return students

    def find_student(self, query: str) -> Student:
        """Return the one student with this label, key, name or platform id."""
        students = self.build_students().values()
        matches = [
            student
            for student in students
            if query.casefold() in (student.label.casefold(), student.key.casefold())
        ] or [
            student
            for student in students
            if query == student.identity.id
            or get_name_variants(query) & get_name_variants(student.identity.name)
        ]
        if len(matches) != 1:
            labels = ", ".join(student.label for student in matches) or "nobody in the sheet"
            raise CommandError(f"{query!r} must name one student, and names {labels}")
        return matches[0]

    def add_versions(self, description: str, versions: list[Version], **fields: Any) -> None:
        if versions:
            self.append(description, add=[asdict(version) for version in versions], **fields)

    def add_derived_version(self, version: Version) -> None:
        """Add to the last entry, so that the version is undone with the step that caused it."""
        self.entries[-1].setdefault("add", []).append(asdict(version))
        self._save()

    def append(self, description: str, **fields: Any) -> None:
        self.entries.append({"what": description} | fields)
        self._save()

    def undo(self) -> str:
        """Remove the last entry, and return its description. Its files remain stored."""
        if not self.entries or self.entries[-1].get("permanent"):
            raise CommandError("there is nothing to undo")
        entry = self.entries.pop()
        self._undone_versions += entry.get("add", [])
        self._save()
        return str(entry["what"])

    def list_undone_versions(self, key: str) -> list[Version]:
        return [_parse_version(fields) for fields in self._undone_versions if fields["key"] == key]

    def get_content_path(self, content_digest: str) -> Path:
        return self.directory / f"{content_digest[:16]}.ipynb"

    def store_content(self, content: bytes) -> None:
        self._transaction.write(self.get_content_path(digest(content)), content)

    def has_content(self, content: bytes) -> bool:
        return self._transaction.resolve(self.get_content_path(digest(content))).exists()

    def read_content(self, version: Version) -> bytes:
        try:
            return self._transaction.resolve(self.get_content_path(version.digest)).read_bytes()
        except OSError as error:
            raise SubmissionError("its file is missing from the course directory") from error

    def _save(self) -> None:
        stored = {"format": FORMAT, "entries": self.entries, "undone": self._undone_versions}
        self._transaction.write(self.path, json.dumps(stored, indent=1).encode())


def _parse_version(fields: dict[str, Any]) -> Version:
    fields = fields | {"sender": SubmitterIdentity(**fields["sender"])}
    return Version(**fields)
