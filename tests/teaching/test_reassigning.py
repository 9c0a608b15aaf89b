"""Changing an assignment that has been handed out, or graded."""

import re

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bandits.cli import main as cli

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("no_kernels")]

NEGATE = '# %% answer="negate"'
EDITS = {  # the old text, the new, and what it does to the total of a student with right answers
    "a visible test": ("scale(1) == FACTOR", "scale(2) == 2 * FACTOR", 0),
    "a hidden test": ("31415", "50", 0),
    "the wording": ("# Scale by", "# Multiply by", 0),
    "a new given cell": ('# %% tags=["instance"]', '# %%\nUNIT = 1\n\n# %% tags=["instance"]', 0),
    "a new test": (NEGATE, f'# %% test="scale-zero" points=5\nassert scale(0) == 0\n\n{NEGATE}', 5),
    "a test removed": ('# %% test="negate-part" points=4', "# %%", -4),
    "more points": ('"scale-hidden" points=2', '"scale-hidden" points=3', 1),
}


@pytest.fixture
def graded(classroom):
    classroom.write_submission("ada.ipynb", why="Because.")
    classroom.grade(classroom.submission_directory)
    classroom.set_manual_grade("ada", 2.5)
    return classroom


@settings(max_examples=6)
@given(st.lists(st.sampled_from(list(EDITS)), min_size=2, max_size=3, unique=True))
def test_no_edit_loses_a_mark_or_adds_a_note(new_classroom, edit_names):
    classroom, total = new_classroom(), 7
    classroom.write_submission("ada.ipynb", why="Because.")
    classroom.grade(classroom.submission_directory)
    classroom.set_manual_grade("ada", 2.5)
    for count, (old, new, gain) in enumerate(map(EDITS.get, edit_names)):
        classroom.write_submission(f"late{count}.ipynb")  # on each of the releases
        assert classroom.edit_master(old, new) == 0
        total += gain
    for student, row in classroom.grade(classroom.submission_directory).items():
        assert (row["status"], row["notes"]) == ("graded", "")
        assert float(row["total"]) == total + 2.5 * (student == "ada")
    assert "Say &lt;more&gt;." in classroom.read_feedback("ada")


def test_an_edited_test_regrades_the_class_but_the_seed_is_fixed(classroom, capsys):
    classroom.write_submission("ada.ipynb", scale="def scale(x):\n    return min(x, 100) * FACTOR")
    assert classroom.grade(classroom.submission_directory)["ada"]["scale"] == "1"
    assert classroom.edit_master("31415", "50") == 0
    assert classroom.grade()["ada"]["scale"] == "3"
    assert classroom.assign("--force", "--seed", "1") == 1
    assert "own course directory" in capsys.readouterr().err


@pytest.mark.parametrize("points, status", [(2, "needs marking"), (0, "graded")])
def test_no_mark_stands_above_a_questions_new_points(graded, points, status):
    assert graded.edit_master('"why" points=3', f'"why" points={points}') == 0
    row = graded.grade()["ada"]
    assert (row["status"], row["why"], row["total"]) == (status, str(points), str(7 + points))


def test_a_written_answer_that_has_marks_cannot_be_renamed(graded, capsys):
    assert graded.edit_master('answer="why"', 'answer="how"') == 1
    assert "has marks or comments" in capsys.readouterr().err
    assert graded.grade()["ada"]["why"] == "2.5"


def test_an_edit_in_source_is_used_and_is_never_erased_unsaid(graded, capsys):
    source = graded.course / "source/quiz/quiz.ipynb"
    text = source.read_text().replace("2 * sum(", "STEP * sum(")
    notebook = nbformat.reads(text.replace('"points": 4', '"points": 3'), 4)
    notebook.cells.insert(0, nbformat.v4.new_code_cell("STEP = 1.5"))
    nbformat.write(notebook, source)
    assert graded.grade()["ada"]["negate"] == "3"
    assert graded.assign() == 1
    assert re.search(r"differs in: given-\w+, negate-part\.", capsys.readouterr().err)
    edited = source.read_bytes()
    assert graded.assign("--force") == 0
    kept = capsys.readouterr().out.split("with any edits, is in ")[1].split(".\n")[0]
    assert (graded.course / kept / "source.ipynb").read_bytes() == edited


def test_an_edit_to_a_hidden_test_in_source_is_validated(graded, capsys):
    source = graded.course / "source/quiz/quiz.ipynb"
    source.write_text(source.read_text().replace("31415 * FACTOR", "31416 * FACTOR"))
    assert cli.main(graded.build_arguments()) == 1
    assert "fails in the cell 'scale-hidden'" in capsys.readouterr().err
