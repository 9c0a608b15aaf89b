"""Course directories that earlier releases made from the quiz open with all their marks."""

import shutil
import sys
import zipfile
from pathlib import Path

import nbformat
import pytest

from bandits.cli import main as cli

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("no_kernels")]


def extract_course(classroom, zip_name):
    shutil.rmtree(classroom.course)
    with zipfile.ZipFile(Path(__file__).with_name(zip_name)) as archive:
        archive.extractall(classroom.root)
    return classroom.read_sheet()


def get_marks(sheet):
    columns = ("status", "scale", "why", "total")
    return {name: [row[column] for column in columns] for name, row in sheet.items()}


def test_a_directory_without_a_journal_opens_whole(classroom):
    """In release 0.1.0, an empty file had blanked Cy Wu's row."""
    expected = get_marks(extract_course(classroom, "format1.zip"))
    expected["Cy Wu (73)"] = ["graded", "3", "3", "10"]
    for arguments in [], ["--force"], [classroom.submission_directory]:
        assert get_marks(classroom.grade(*arguments)) == expected
        assert "Say more." in classroom.read_feedback("Ada Ng (71)")
        assert "Good." in classroom.read_feedback("Cy Wu (73)")
    assert "A marker overrode this test, which gave 0." in classroom.read_feedback("Bob Li (72)")
    assert "RefusingExporter" in (classroom.course / "nbgrader_config.py").read_text()
    assert classroom.assign() == 0
    assert get_marks(classroom.grade()) == expected


def test_a_resubmission_in_the_first_command_does_not_inherit_or_erase_a_mark(classroom):
    expected = get_marks(extract_course(classroom, "format1.zip"))
    path = classroom.write_submission("Ada Ng (71).ipynb", why="Another answer.")
    assert classroom.grade(path)["Ada Ng (71)"]["why"] == ""
    assert get_marks(classroom.run_versions("--undo"))["Ada Ng (71)"] == expected["Ada Ng (71)"]


def test_a_directory_with_a_journal_opens_whole(classroom):
    """Release 0.2.0 made it, with a roster, a replaced release, a merge and a removal."""
    expected = get_marks(extract_course(classroom, "format1_journal.zip"))
    for arguments in [], ["--force"], [classroom.root / "1.zip"]:
        assert get_marks(classroom.grade(*arguments)) == expected
    assert "On the second." in classroom.read_feedback("ngada (71)")
    assert '"Li, Bob",72,s72,u72,A,13' in (classroom.course / "quiz-import.csv").read_text()
    assert classroom.run_versions("--undo")["wucy (73)"]["why"] == "2"
    assert classroom.run_versions("--undo")["final"]["why"] == "2.5"
    assert classroom.run_versions("ngada (71)", "--choose", 1)["ngada (71)"]["why"] == "3"
    assert "On the first." in classroom.read_feedback("ngada (71)")


def test_an_archived_mark_waits_after_a_change_of_points(classroom):
    extract_course(classroom, "format1_journal.zip")
    assert classroom.edit_master('"why" points=3', '"why" points=6') == 0
    row = classroom.run_versions("ngada (71)", "--choose", 1)["ngada (71)"]
    assert (row["status"], row["why"]) == ("needs marking", "3")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no ? in a file name")
def test_a_gradebook_that_was_written_outside_its_directory_is_copied_in(classroom):
    expected = get_marks(extract_course(classroom, "format1_journal.zip"))
    (classroom.course / "gradebook.db").rename(classroom.root / "what")
    classroom.course = classroom.course.rename(classroom.root / "what?")
    assert get_marks(classroom.grade()) == expected


def test_stored_marks_stay_accessible_if_their_master_is_now_refused(
    classroom, monkeypatch, capsys
):
    from bandits.teaching import CommandError, assigning

    def reject_master(*args):
        raise CommandError("a test cannot fail")

    expected = get_marks(extract_course(classroom, "format1_journal.zip"))
    monkeypatch.setattr(assigning, "validate_master", reject_master)
    assert get_marks(classroom.grade()) == expected
    assert "a test cannot fail" in capsys.readouterr().err
    assert cli.main(classroom.build_arguments("--force")) == 1
    source_path = classroom.course / "source/quiz/quiz.ipynb"
    nbformat.write(nbformat.reads(source_path.read_text().replace("31415", "7"), 4), source_path)
    assert cli.main(classroom.build_arguments()) == 1
