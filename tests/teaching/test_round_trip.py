"""From a platform's exports to the grade sheet and the feedback that it imports."""

import csv
import json
import re
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

pytest.importorskip("nbgrader")

from bandits.cli import main as cli  # noqa: E402
from bandits.teaching import pages  # noqa: E402

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Essay (11),Quiz (12),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,5.00,20.00,(read only)
"Adams, Eve",105,s1,eadams,A,4.00,,80
"Wei, Li",7,s2,liwei,A,3.00,,60
"Wei, Li",8,s3,liwei2,B,,EX,
"Ng, Ada",9,s4,ang,B,5.00,,100
"Oh, Cy",10,s5,cyoh,B,,1.00,
"""
MOODLE = """\
\ufeffIdentifier,Full name,Email address,Status,Grade,Maximum Grade,Last modified (grade)
Participant 71,Ada Ng,ada@example.org,Submitted for grading - 2 hours late,,"100,00",-
Participant 72,Bob Li,bob@example.org,No submission,,"100,00",-
"""
PARTIAL_ANSWERS = {"scale": "scale = lambda x: FACTOR"}


def read_import_rows(classroom):
    """Return the rows of the file to import, without its header."""
    with (classroom.course / "quiz-import.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))[1:]


def write_roster(classroom, text):
    path = classroom.root / "roster.csv"
    path.write_text(text, encoding="utf-8")
    return path


@pytest.mark.slow
@pytest.mark.usefixtures("no_kernels")
class TestPlatforms:
    def test_canvas(self, classroom, capsys):
        members = {
            "adamseve_LATE_105_9001_quiz.ipynb": classroom.build_notebook(why="$x^2$ is **even**."),
            "adamseve_LATE_105_9005_report.pdf": "%PDF",
            "weili_7_9002_quiz.ipynb": classroom.build_notebook(**PARTIAL_ANSWERS),
            "weili_8_9003_quiz.ipynb": classroom.build_notebook(),
            "ngada_11_9004_quiz.ipynb": classroom.build_notebook(),
        }
        sheet = classroom.grade(
            classroom.write_zip("c.zip", members), "--roster", write_roster(classroom, CANVAS)
        )
        missing = [name for name, row in sheet.items() if row["status"] == "missing"]
        assert missing == ["Ng, Ada (9)", "Oh, Cy (10)"] and sheet["adamseve (105)"]["late"]
        assert "matches no one student" in sheet["ngada (11)"]["notes"]
        assert "scaled from 10 points to its 20" in capsys.readouterr().out
        expected = [
            ["Points Possible", "", "", "", "", "20"],
            ["Wei, Li", "7", "s2", "liwei", "A", "10"],
        ]
        assert read_import_rows(classroom) == expected
        classroom.set_manual_grade("adamseve (105)", 2.5)
        classroom.grade()
        expected.insert(1, ["Adams, Eve", "105", "s1", "eadams", "A", "19"])
        assert read_import_rows(classroom) == expected
        with zipfile.ZipFile(classroom.course / "quiz-feedback.zip") as archive:
            # Canvas takes the first two numbers of a name for the user and the attachment.
            numbers = [re.findall(r"(?<=_)\d+(?=_)", name) for name in archive.namelist()]
            assert numbers == [["105", "9001"], ["11", "9004"], ["7", "9002"], ["8", "9003"]]
            (cell,) = json.loads(archive.read(archive.namelist()[0]))["cells"]
        assert "9.5 / 10" in "".join(cell["outputs"][0]["data"]["text/html"])
        page = classroom.read_feedback("adamseve (105)")
        assert "<msup>" in page and "<strong>even</strong>" in page and "<p>Why?</p>" in page
        summary = (classroom.course / "quiz-class.html").read_text()
        assert re.search(r"<td>1</td><td>scale-hidden</td><td><pre>try larger numbers", summary)

    def test_moodle(self, classroom):
        export = classroom.write_zip(
            "m.zip", {"Ada Ng_71_assignsubmission_file/q.ipynb": classroom.build_notebook()}
        )
        sheet = classroom.grade(export, "--roster", write_roster(classroom, MOODLE))
        assert (sheet["Ada Ng (71)"]["late"], sheet["Bob Li (72)"]["status"]) == ("late", "missing")
        assert read_import_rows(classroom) == [["Participant 71", "Ada Ng", "70", "-"]]
        with zipfile.ZipFile(classroom.course / "quiz-feedback.zip") as archive:
            assert archive.namelist() == ["Ada Ng_71_assignsubmission_file/quiz-feedback.html"]

    def test_a_students_zip_in_a_blackboard_export(self, classroom):
        student_zip = classroom.write_zip("own.zip", {"hw/quiz.ipynb": classroom.build_notebook()})
        student_zip.rename(
            classroom.submission_directory / "Quiz_ang_attempt_2026-03-01-10-00-00_hw.zip"
        )
        path = write_roster(classroom, "Username,Quiz [Total Pts: 20 Score] |2\nang,\n")
        sheet = classroom.grade(classroom.submission_directory, "--roster", path)
        assert sheet["ang"]["total"] == "7"
        assert read_import_rows(classroom) == [["ang", "14"]]

    def test_a_plain_list_and_two_rows_for_one_student(self, classroom):
        for name in ("Eve Adams", "ada ng", "Ng Ada"):
            classroom.write_submission(f"{name}.ipynb")
        sheet = classroom.grade(
            classroom.submission_directory,
            "--roster",
            write_roster(classroom, "Adams, Eve\nAda Ng\n=Bo\n"),
        )
        assert "merge or remove" in sheet["Ng Ada"]["notes"]
        assert read_import_rows(classroom) == [
            ["Adams, Eve", "7"],
            ["Ada Ng", ""],
            ["'=Bo", ""],
        ]

    def test_a_column_is_never_guessed(self, classroom, capsys):
        path = write_roster(classroom, CANVAS.replace("Quiz (12)", "Week 1 (12)"))
        classroom.write_submission("weili_7_9002_quiz.ipynb")
        assert (
            cli.main(classroom.build_arguments(classroom.submission_directory, "--roster", path))
            == 1
        )
        assert "--column: Essay (11); Week 1 (12)" in capsys.readouterr().err
        classroom.grade(classroom.submission_directory, "--roster", path, "--column", "week 1")
        assert read_import_rows(classroom)[1][-1] == "14"


ATTACKS = ["<script>", "<img src=x onerror=a>", "[a](javascript:a)", "![a](http://a.invalid/a)"]
LATEX = ["$", "$$", "\\text{", "}", "\\href{javascript:a}{", "\\frac", "\n\n", '"', "x"]


@given(st.lists(st.sampled_from(ATTACKS + LATEX), max_size=8).map("".join), st.booleans())
def test_no_text_becomes_a_script_or_fetches_an_image(text, typeset):
    for source in (text, f"$\\text{{{text}}}$"):
        assert not re.search(
            r"<(script|img)|<[^>]*(javascript|onerror)", pages.render_markdown(source, typeset)
        )
