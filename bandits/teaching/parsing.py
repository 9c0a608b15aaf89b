"""Reading the cells of a file that a student submitted."""

import json
from dataclasses import dataclass, field
from typing import Any

import jupytext

from bandits.teaching import SubmissionError, sanitise

MAX_CELL_COUNT = 1000


class WrongAssignmentError(SubmissionError):
    """The file is a notebook, but not of this assignment."""


@dataclass(frozen=True)
class StudentCell:
    """All that is taken from a student's cell. Its outputs and points are never read."""

    code: bool
    source: str
    name: str = ""
    attachments: dict[str, dict[str, str]] = field(default_factory=dict)


def parse_submission(
    content: bytes, assignment: str | None, filename: str = ""
) -> list[StudentCell]:
    """Return the cells of a notebook, or of the script that jupytext pairs with it."""
    if not content.strip():
        raise SubmissionError("the file is empty")
    try:
        if filename.lower().endswith(".py") and not content.startswith(b"{"):
            script = content.decode("utf-8-sig", errors="replace")
            notebook = jupytext.reads(script, "py:percent" if "# %%" in script else "py")
        else:
            notebook = json.loads(content)
        metadata = notebook.get("metadata", {}).get("bandits", {})
        actual_assignment = metadata.get("assignment", assignment)
        submitted_cells = [_parse_cell(cell) for cell in notebook["cells"]]
    except Exception as error:  # JSON, YAML, nbformat and jupytext each raise their own
        raise SubmissionError("the file is corrupt, or is not a Jupyter notebook") from error
    if assignment and actual_assignment != assignment:
        name = sanitise.text(str(actual_assignment))[:60]
        raise WrongAssignmentError(f"wrong assignment: this is {name}")
    if len(submitted_cells) > MAX_CELL_COUNT:
        raise SubmissionError(f"the notebook has more than {MAX_CELL_COUNT} cells")
    return submitted_cells


def _parse_cell(cell: dict[str, Any]) -> StudentCell:
    attachments = {
        name: {mime_type: data}
        for name, bundle in (cell.get("attachments") or {}).items()
        for mime_type, data in bundle.items()
        if mime_type in ("image/png", "image/jpeg") and sanitise.is_base64(data)
    }
    name = (cell.get("metadata", {}).get("nbgrader") or {}).get("grade_id", "")
    is_code = {"code": True, "markdown": False, "raw": False}[cell["cell_type"]]
    return StudentCell(is_code, sanitise.text("".join(cell["source"])), str(name), attachments)
