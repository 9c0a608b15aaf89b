"""The program that Gradescope runs for each submission, as root in a new container.

Everything that a student sees at once, including the choice among several files, comes from runs
without the hidden tests. Those runs finish before the hidden run starts, so no file or process
that the hidden run leaves behind can affect them.
"""

import contextlib
import functools
import json
import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

from bandits import files
from bandits.teaching import SubmissionError, cells, grading, merging, parsing, sandbox, scopes

NOBODY_UID = 65534  # Gradescope's containers allow no sandbox, so students' code runs as this user
RUNTIME_DIRECTORIES = ("python", "venv")  # all that students' code may read under the root
# Fractions of Gradescope's timeout, counted from the start. The remainder covers the harness.
VISIBLE_DEADLINE_FRACTION = 0.4
HIDDEN_DEADLINE_FRACTION = 0.9
NOT_RUN_MESSAGE = "The autograder stopped before this test finished: ask for a regrade."
REVIEW_MESSAGE = "A limit of the autograder may have caused this: ask for a regrade."


@dataclass(frozen=True)
class Settings:
    """The content of settings.json in the zip."""

    cell_seconds: int
    megabytes: int
    timeout_seconds: float
    visible_tests: list[str]


def restrict_permissions(root: Path) -> None:
    """Deny other users every entry of `root` except the Python installation.

    This covers submission_metadata.json, which holds the hidden results of earlier submissions.
    """
    root.chmod(0o755)
    for path in root.iterdir():
        if path.name not in RUNTIME_DIRECTORIES:
            path.chmod(path.stat().st_mode & 0o700)


class Autograder:
    """Grades the submission under `root`, and keeps results.json up to date."""

    def __init__(self, root: Path, user_id: int | None) -> None:
        self._start_time = time.monotonic()
        self._root = root
        source_directory = root / "source"
        self._source = nbformat.read(source_directory / "source.ipynb", as_version=4)
        releases = json.loads((source_directory / "releases.json").read_bytes())
        self._releases = [nbformat.from_dict(release) for release in releases]
        self._settings = Settings(**json.loads((source_directory / "settings.json").read_bytes()))
        self._data_paths = sorted((source_directory / "data").glob("*"))
        self._limits = sandbox.Limits(
            self._settings.cell_seconds, self._settings.megabytes, sandboxed=False, user=user_id
        )
        self._submissions: dict[str, list[parsing.StudentCell]] = {}  # by filename
        self._merged_notebooks: dict[str, merging.MergedNotebook] = {}  # without hidden tests
        self._visible_results: dict[str, grading.GradingResult] = {}
        self._hidden_result: grading.GradingResult | None = None
        self._file_errors: list[str] = []

    def grade_submission(self) -> None:
        self._write_results(NOT_RUN_MESSAGE)
        self._load_submissions()
        if not self._submissions:
            reason = "; ".join(self._file_errors) or "there is no notebook in it"
            self._write_json({"score": 0, "output": f"This could not be graded, because {reason}."})
            return
        for index, (filename, merged) in enumerate(self._merged_notebooks.items(), start=1):
            self._run_notebook(
                merged.notebook,
                VISIBLE_DEADLINE_FRACTION * index / len(self._submissions),
                functools.partial(self._record_visible_result, filename),
            )
        submitted_cells = self._submissions[self._select_filename()]
        merged = merging.merge_submission(submitted_cells, self._source, self._releases)
        self._run_notebook(merged.notebook, HIDDEN_DEADLINE_FRACTION, self._record_hidden_result)

    def _load_submissions(self) -> None:
        """Parse each file that is a notebook of this assignment, and record the others' errors."""
        directory = self._root / "submission"
        metadata = self._source.metadata.bandits
        for path in sorted(directory.rglob("*"), reverse=True):
            relative_path = path.relative_to(directory)
            if path.suffix.lower() not in (".ipynb", ".py"):
                continue
            if any(part.startswith(".") for part in relative_path.parts):
                continue
            if path.is_symlink() or not path.is_file():  # a link could point to the model solution
                continue
            try:
                parsed = parsing.parse_submission(path.read_bytes(), metadata.assignment, path.name)
                merging.merge_submission(parsed, self._source, self._releases)
            except SubmissionError as error:
                self._file_errors.append(f"{relative_path}: {error}")
            else:
                self._submissions[relative_path.as_posix()] = parsed
        if self._submissions and "exercises" in metadata:  # the answers may span several lessons
            all_cells = [cell for parsed in self._submissions.values() for cell in parsed]
            self._submissions = {", ".join(self._submissions): all_cells}
        visible_source = nbformat.v4.new_notebook(
            cells=self._releases[0].cells, metadata=self._source.metadata
        )
        for filename, parsed in self._submissions.items():
            merged = merging.merge_submission(parsed, visible_source, self._releases)
            # Only the solutions show which names a test patches, and the release has none.
            merged.notebook.metadata.bandits["scopes"] = scopes.compute_scopes(self._source)
            self._merged_notebooks[filename] = merged

    def _run_notebook(
        self,
        notebook: NotebookNode,
        deadline_fraction: float,
        record_result: Callable[[grading.GradingResult], None],
    ) -> None:
        """Grade `notebook` until its deadline, and record the result after each test."""
        context = sandbox.ExecutionContext(self._limits, self._data_paths)
        deadline = self._start_time + deadline_fraction * self._settings.timeout_seconds
        timer = threading.Timer(deadline - time.monotonic(), context.stop.set)
        record_result(grading.GradingResult(notebook))
        timer.start()
        try:
            with contextlib.suppress(CancelledError):
                record_result(grading.grade_notebook(notebook, context, on_test=record_result))
        except SubmissionError as error:
            print(error)  # only instructors see standard output
        finally:
            timer.cancel()

    def _record_visible_result(self, filename: str, result: grading.GradingResult) -> None:
        self._visible_results[filename] = result
        self._write_results(self._format_summary())

    def _record_hidden_result(self, result: grading.GradingResult) -> None:
        self._hidden_result = result
        self._write_results(self._format_summary())

    def _select_filename(self) -> str:
        """Return the file with the most points on visible code, then with the most answers."""

        def compute_ranking_key(filename: str) -> tuple[float, int, bool]:
            result = self._visible_results[filename]
            answer_count = sum(
                cells.get_role(cell) == "answer" and not cells.has_tag(cell, "unanswered")
                for cell in result.notebook.cells
            )
            return sum(result.scores.values()), answer_count, filename.endswith(".ipynb")

        return max(self._visible_results, key=compute_ranking_key)

    def _format_summary(self) -> str:
        filename = self._select_filename()
        lines = [f"Graded {filename}."]
        if other_filenames := [name for name in self._submissions if name != filename]:
            lines.append(
                f"Not graded: {', '.join(other_filenames)}. "
                "To have another file graded, submit it alone."
            )
        lines += self._merged_notebooks[filename].notes
        lines += self._visible_results[filename].notes
        return "\n".join(lines)

    def _write_results(self, summary: str) -> None:
        visible_result = None
        if self._visible_results:
            visible_result = self._visible_results[self._select_filename()]
        entries = []
        for name, cell in cells.index_by_name(self._source).items():
            if name in self._settings.visible_tests:
                entries.append(_build_test_entry(cell, visible_result, "visible"))
            elif cells.get_role(cell) == "test":
                entries.append(_build_test_entry(cell, self._hidden_result, "after_published"))
        results: dict[str, Any] = {"output": summary, "output_format": "text", "tests": entries}
        if not entries:  # Gradescope requires either tests or a score
            results["score"] = 0
        self._write_json(results)

    def _write_json(self, results: dict[str, Any]) -> None:
        files.write(self._root / "results/results.json", json.dumps(results).encode())


def _build_test_entry(
    test: NotebookNode, result: grading.GradingResult | None, visibility: str
) -> dict[str, Any]:
    name = cells.get_name(test)
    score = 0.0
    messages = [NOT_RUN_MESSAGE]
    if result is not None and name in result.scores:
        score = result.scores[name]
        messages = cells.get_errors(cells.index_by_name(result.notebook)[name])
        if name in result.review:
            messages.append(REVIEW_MESSAGE)
    return {
        "name": name,
        "score": score,
        "max_score": cells.get_points(test),
        "output": "\n".join(messages),
        "output_format": "text",
        "visibility": visibility,
    }


if __name__ == "__main__":
    restrict_permissions(Path.cwd())
    Autograder(Path.cwd(), NOBODY_UID).grade_submission()
