"""A command takes effect wholly or not at all, and never at the same time as another."""

import contextlib
import os
import shutil
import sqlite3
import subprocess
import sys

import pytest

pytest.importorskip("nbgrader")

import sqlalchemy  # noqa: E402
from nbgrader.apps import NbGraderAPI  # noqa: E402

from bandits import files  # noqa: E402
from bandits.cli import main as cli  # noqa: E402
from bandits.teaching import configuration, grading, transaction  # noqa: E402

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("no_kernels")]
SEARCH_PATH = os.environ["PATH"]


@pytest.fixture
def marked(classroom):
    """Ada has two versions, marked 3 and 1. The second one counts."""
    for answer, score in ("First.", 3), ("Second.", 1):
        classroom.grade(classroom.write_submission("ada.ipynb", why=answer))
        classroom.set_manual_grade("ada", score)
    classroom.grade()
    return classroom


def read_state(root):
    """Return the files and the gradebook's rows, without what a command recreates or ignores."""
    ignored_names = {"uncommitted", "autograded", ".transaction", ".lock"}
    state = {
        path.relative_to(root): path.read_bytes()
        for path in root.rglob("*")
        if path.is_file() and ignored_names.isdisjoint(path.parts)
        if path.suffix not in (".db", ".db-journal", ".part")
    }
    with contextlib.closing(sqlite3.connect(root / "gradebook.db")) as connection:
        state["rows"] = {row for row in connection.iterdump() if "bandits_last_commit" not in row}
    return state


def record_crash_states(classroom, run_command):
    """Return a copy of the course directory from before each write: what a kill there leaves."""
    snapshots = []

    def take_snapshot(*args):
        snapshots.append(shutil.copytree(classroom.course, classroom.root / f"{len(snapshots)}"))

    def wrap(function):
        return lambda *args, **kwargs: take_snapshot() or function(*args, **kwargs)

    sqlalchemy.event.listen(sqlalchemy.Engine, "commit", take_snapshot)
    try:
        with pytest.MonkeyPatch.context() as patch:
            for name in ("replace", "unlink", "rmdir"):
                patch.setattr(os, name, wrap(getattr(os, name)))
            run_command(classroom)
    finally:
        sqlalchemy.event.remove(sqlalchemy.Engine, "commit", take_snapshot)
    return snapshots


def read_marked_answer(root):
    """Return what Formgrader shows for Ada, or None if it has no notebook."""
    path = root / "autograded/ada/quiz/quiz.ipynb"
    if not path.exists():
        return None
    with configuration.open_gradebook(root) as gradebook:
        score = gradebook.find_grade("why", "quiz", "quiz", "ada").manual_score
    return next(text for text in ("First.", "Second.", "Third.") if text in path.read_text()), score


COMMANDS = {
    "choose": (lambda c: c.run_versions("ada", "--choose", 1), "10"),
    "remove": (lambda c: c.run_versions("ada", "--remove"), None),
    "undo": (lambda c: c.run_versions("--undo"), "10"),
    "grade": (lambda c: c.grade(c.write_submission("ada.ipynb", why="Third."), "--jobs", 1), "7"),
    "assign": (lambda c: c.edit_master('hidden" points=2', 'hidden" points=1'), "7"),
}


@pytest.mark.parametrize("name", COMMANDS)
def test_a_kill_before_any_write_leaves_the_old_state_or_the_new(marked, name):
    run_command, expected_total = COMMANDS[name]
    old_state = read_state(marked.course)
    snapshots = record_crash_states(marked, run_command)
    new_state = read_state(marked.course)
    valid_views = {None, ("First.", 3), ("Second.", 1), ("Third.", None)}
    last_old, first_new = None, None
    for snapshot in snapshots:
        assert read_marked_answer(snapshot) in valid_views
        with transaction.lock_course(snapshot):
            state = read_state(snapshot)
        if first_new is None and state == old_state:
            last_old = snapshot
        else:
            assert state == new_state
            first_new = first_new or snapshot
    for marked.course, total in (last_old, "8"), (first_new, expected_total):
        assert marked.grade().get("ada", {}).get("total") == total
        assert total is None or read_marked_answer(marked.course)


@pytest.fixture
def interrupt_after_commit(monkeypatch):
    def run_interrupted(arguments):
        def fail(*args):
            raise PermissionError("quiz-grades.csv is open in another program")

        with monkeypatch.context() as patch:
            patch.setattr(transaction, "_apply_change", fail)
            assert cli.main(arguments) == 1

    return run_interrupted


def test_repeating_an_interrupted_undo_does_not_undo_twice(marked, interrupt_after_commit, capsys):
    arguments = marked.build_arguments("--undo", command="versions")
    interrupt_after_commit(arguments)
    assert "committed, but a file could not be replaced" in capsys.readouterr().err
    assert cli.main(arguments) == 1
    assert marked.read_sheet()["ada"]["why"] == "3"


def test_recovery_keeps_an_edit_made_after_the_crash(marked, interrupt_after_commit, capsys):
    interrupt_after_commit(marked.build_arguments("ada", "--choose", 1, command="versions"))
    (marked.course / "submitted/ada/quiz/quiz.ipynb").write_text("edited")
    marked.grade()
    (backup_path,) = marked.course.glob("records/edited-*")
    assert backup_path.read_text() == "edited" and str(backup_path) in capsys.readouterr().out


def test_a_command_leaves_the_search_path_as_it_was(marked):
    assert os.environ["PATH"] == SEARCH_PATH


def test_a_refused_command_changes_nothing(marked):
    old_state = read_state(marked.course)
    (marked.root / "roster.csv").write_text("ada\n")
    arguments = marked.build_arguments(marked.root / "none", "--roster", marked.root / "roster.csv")
    assert cli.main(arguments) == 1
    assert read_state(marked.course) == old_state


def test_a_second_command_waits_and_both_batches_count(classroom, monkeypatch):
    arguments = classroom.build_arguments(classroom.write_submission("bob.ipynb"))
    grade_notebook = grading.grade_notebook
    with contextlib.ExitStack() as stack:

        def start_second_command(*args):
            command = [sys.executable, "-m", "bandits", *arguments]
            process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.PIPE))
            stack.callback(process.communicate)
            assert any(b"Waiting for another" in line for line in process.stderr)
            return grade_notebook(*args)

        monkeypatch.setattr(grading, "grade_notebook", start_second_command)
        classroom.grade(classroom.write_submission("ada.ipynb"))
    totals = {name: row["total"] for name, row in classroom.read_sheet().items()}
    assert totals == {"ada": "7", "bob": "7"}


def test_marks_and_edits_made_while_notebooks_run_are_kept(marked, monkeypatch):
    grade_notebook = grading.grade_notebook
    copy_path = marked.course / "submitted/ada/quiz/quiz.ipynb"

    def mark_and_grade(*args):
        marked.set_manual_grade("ada", 2)
        copy_path.write_text(copy_path.read_text().replace("Second.", "Edited."))
        return grade_notebook(*args)

    with monkeypatch.context() as patch:
        patch.setattr(grading, "grade_notebook", mark_and_grade)
        marked.run_versions("ada", "--choose", 1)
    assert "Edited." in copy_path.read_text()
    assert marked.run_versions("ada", "--choose", 2)["ada"]["why"] == "2"


@pytest.mark.parametrize(
    "content, cause", [(b"", "Restore gradebook.db"), (b"x" * 999, "cannot use")]
)
def test_a_damaged_gradebook_is_reported(marked, capsys, content, cause):
    files.write(marked.course / "gradebook.db", content)
    assert cli.main(marked.build_arguments()) == 1
    assert cause in capsys.readouterr().err


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no ? in a file name")
def test_the_gradebook_is_inside_a_directory_with_url_syntax_in_its_name(classroom):
    classroom.course = classroom.root / "parent" / "what? 100%41 #1 {x}"
    assert classroom.assign() == 0
    assert classroom.grade(classroom.write_submission("ada.ipynb"))["ada"]["total"] == "7"
    assert list(classroom.course.parent.iterdir()) == [classroom.course]
    formgrader = NbGraderAPI(configuration.load_layout(classroom.course))
    with formgrader.gradebook as gradebook:
        assert gradebook.find_submission("quiz", "ada").score == 7
