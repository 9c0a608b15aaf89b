"""One student's result, as the grade sheet, the export and the feedback show it."""

from dataclasses import dataclass, field

from bandits.teaching.journal import Version
from bandits.teaching.students import SubmitterIdentity

GRADED = "graded"
WAITING = "needs marking"
FAILED = "could not be graded"
MISSING = "missing"
MISSING_OR_GROUPED = "missing or in a group"


@dataclass
class Report:
    student: str
    status: str
    key: str = ""
    sender: SubmitterIdentity = SubmitterIdentity("")
    versions: list[Version] = field(default_factory=list)  # those in their own name, oldest first
    file: str = ""  # of the version that counts
    is_chosen: bool = False  # whether the instructor chose that version
    is_draft: bool = False  # according to Moodle's worksheet
    late: bool = False
    notes: list[str] = field(default_factory=list)  # shown to the student too
    remarks: list[str] = field(default_factory=list)  # shown to the instructor only
    scores: dict[str, float | None] = field(default_factory=dict)  # by cell; None until marked
    overridden: dict[str, float] = field(default_factory=dict)  # automatic scores, by cell
    points: dict[str, float | None] = field(default_factory=dict)  # by question
    total: float | None = None
    comments: dict[str, str] = field(default_factory=dict)  # by cell

    def require_review(self, remark: str) -> None:
        """Add a remark for the instructor, and keep the total from being final."""
        self.remarks.append(remark)
        if self.status == GRADED:
            self.status = WAITING


def format_score(score: float | None) -> str:
    return "" if score is None else f"{round(score, 2):g}"
