"""The messages that the grader and the runner exchange, one JSON object per line."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypedDict

OUT_OF_MEMORY = "ran out of memory"


class Scope(TypedDict):
    """What the master shows about the names in one of the instructor's cells."""

    patchable_names: list[str]  # the answers above define these, or functions above read them
    reassigned_names: list[str]  # an answer above bound these after any earlier test did
    shared_names: list[str]  # an answer below reads these, and may modify their values


EMPTY_SCOPE = Scope(patchable_names=[], reassigned_names=[], shared_names=[])


@dataclass(frozen=True)
class Request:
    """A cell to run. The fields after `source` apply to the instructor's cells."""

    role: str  # a role from `cells.get_role`, "stub", or a tournament's "enter" or "play"
    source: str
    may_use_module: bool = False
    visible_statement_count: int = 0  # leading statements that the student's notebook also has
    scope: Scope = field(default_factory=lambda: EMPTY_SCOPE)


@dataclass(frozen=True)
class Reply:
    text: str = ""
    displays: Sequence[tuple[str, str]] = ()  # plain text, and a PNG in base64 or ""
    error: str | None = None
    error_type: str = ""  # the exception's class name
    points: float | None = None
    environment_fault: str = ""  # a cause of failure that the student's machine may not have
    terminated: bool = False  # whether the cell ended its session
