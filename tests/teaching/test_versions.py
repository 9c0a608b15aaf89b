"""Every student has one row, no file displaces better work, and every step can be undone."""

import io
import shutil
import zipfile

import jupytext
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bandits.cli import main as cli

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("no_kernels")]

WORK = {7: {}, 5: {"scale": "scale = lambda x: FACTOR"}, 4: {"scale": "scale = None"}}
NAMES = {
    "moodle": "{name}_{id}_assignsubmission_file/quiz.ipynb",
    "canvas": "{sortable}_{id}_90{id}{step}_quiz.ipynb",
    "brightspace": "{id}-500 - {name} - Oct {step}, 2026 922 AM/quiz.ipynb",
    "by hand": "{name} ({id}).ipynb",
}
CLASS = [("Eve Adams", "adamseve", 105), ("Li Wei", "weili", 7), ("Li Wei", "weili", 8)]
BATCH = st.dictionaries(st.sampled_from(CLASS), st.sampled_from([*WORK, "corrupt"]), min_size=1)


def totals(sheet):
    return {name: row["total"] for name, row in sheet.items()}


@settings(max_examples=8)
@given(st.sampled_from(list(NAMES)[:3]), st.lists(st.tuples(BATCH, st.booleans()), max_size=2))
def test_whatever_comes_in_whatever_order_the_best_work_counts(new_classroom, platform, batches):
    classroom, best, history = new_classroom(), {}, []
    for step, (batch, by_hand) in enumerate([(dict.fromkeys(CLASS, 4), False), *batches], 1):
        members = {}
        for (name, sortable, number), work in batch.items():
            form = NAMES["by hand" if by_hand else platform]
            path = form.format(name=name, sortable=sortable, id=number, step=step)
            sound = work in WORK
            members[path] = classroom.build_notebook(**WORK[work]) if sound else "{" * step
            if sound:
                members[path]["metadata"]["saved"] = step
            best[number] = max(best.get(number, 0), work if sound else 0)
        history.append(totals(classroom.grade(classroom.write_zip(f"{step}.zip", members))))
        assert {int(name.split("(")[1][:-1]): int(t) for name, t in history[-1].items()} == best
    assert totals(classroom.grade(classroom.root / "1.zip")) == history[-1]
    if batches:
        assert totals(classroom.run_versions("--undo")) == history[-2]


def test_another_assignments_zip_changes_nothing(classroom, capsys):
    classroom.write_submission("ada.ipynb")
    before = classroom.grade(classroom.submission_directory)
    other = classroom.build_notebook() | {"metadata": {"bandits": {"assignment": "hw2"}}}
    wrong = classroom.write_zip("hw2.zip", {"ada.ipynb": other, "bob.ipynb": other})
    assert cli.main(classroom.build_arguments(wrong)) == 1
    assert "this is hw2" in capsys.readouterr().err
    assert classroom.grade() == before


def test_an_untouched_copy_or_the_paired_script_blocks_nothing(classroom):
    classroom.write_submission("ada/answers.ipynb")
    shutil.copy(
        classroom.course / "release/quiz/quiz.ipynb", classroom.submission_directory / "ada"
    )
    jupytext.write(
        jupytext.read(classroom.submission_directory / "ada/answers.ipynb"),
        classroom.submission_directory / "ada/answers.py",
    )
    row = classroom.grade(classroom.submission_directory)["ada"]
    assert (row["status"], row["total"]) == ("graded", "7")


def test_two_answered_files_at_once_wait_for_a_choice(classroom, capsys):
    classroom.write_submission("ada.ipynb")
    classroom.write_submission("ada (1).ipynb", **WORK[5])
    row = classroom.grade(classroom.submission_directory)["ada"]
    assert (row["status"], row["total"]) == ("needs marking", "7")
    classroom.run_versions("ada")
    assert "  1  ada (1).ipynb, 5 points from the tests" in capsys.readouterr().out
    row = classroom.run_versions("ada", "--choose", 1)["ada"]
    assert (row["status"], row["total"]) == ("graded", "5")
    assert classroom.grade(classroom.submission_directory, "--force")["ada"]["total"] == "5"


def test_each_version_keeps_its_own_marks_and_comments(classroom):
    classroom.grade(classroom.write_submission("ada.ipynb", why="First."))
    classroom.set_manual_grade("ada", 3, comment="On the first.")
    assert (
        classroom.grade(classroom.write_submission("ada.ipynb", why="Second."))["ada"]["status"]
        == "needs marking"
    )
    classroom.set_manual_grade("ada", 1, comment="On the second.")
    row = classroom.run_versions("ada", "--choose", 1)["ada"]
    assert (row["status"], row["why"]) == (
        "graded",
        "3",
    ) and "the first" in classroom.read_feedback("ada")
    assert classroom.run_versions("--undo")["ada"][
        "why"
    ] == "1" and "the second" in classroom.read_feedback("ada")


def test_a_row_can_be_removed_or_merged_and_brought_back_with_its_marks(classroom):
    classroom.write_submission("ada.ipynb", **WORK[5])
    classroom.write_submission("final.ipynb", why="Because.")
    classroom.grade(classroom.submission_directory)
    classroom.set_manual_grade("final", 2)
    assert totals(classroom.run_versions("final", "--remove")) == {"ada": "5"}
    assert totals(classroom.grade(classroom.submission_directory)) == {"ada": "5"}
    assert not (classroom.course / "feedback/final/quiz").exists()
    assert totals(classroom.run_versions("--undo")) == {"ada": "5", "final": "9"}
    assert totals(classroom.run_versions("final", "--merge-into", "ada")) == {"ada": "9"}
    assert totals(classroom.grade(classroom.submission_directory)) == {"ada": "9"}


def test_a_file_named_by_hand_finds_its_student_but_not_between_namesakes(classroom):
    paths = ["adamseve_LATE_105_9001_q.ipynb", "weili_7_9002_q.ipynb", "weili_8_9003_q.ipynb"]
    classroom.grade(
        classroom.write_zip("canvas.zip", dict.fromkeys(paths, classroom.build_notebook(**WORK[4])))
    )
    assert classroom.read_sheet()["adamseve (105)"]["late"] == "late"
    classroom.write_submission("Eve Adams (105).ipynb", **WORK[5])
    classroom.write_submission("Li Wei.ipynb")
    assert totals(classroom.grade(classroom.submission_directory)) == {
        "adamseve (105)": "5",
        "weili (7)": "4",
        "weili (8)": "4",
        "Li Wei": "7",
    }
    assert (
        classroom.grade(classroom.write_submission("Eve Adams.ipynb"))["adamseve (105)"]["total"]
        == "7"
    )


def test_a_blank_written_answer_waits_if_it_may_be_elsewhere(classroom):
    classroom.write_submission("ada.ipynb", first="# Why? Because it mirrors.")
    classroom.write_submission("bob/quiz.ipynb")
    (classroom.submission_directory / "bob/essay.pdf").write_text("%PDF")
    classroom.write_submission("cy.ipynb")
    marks = {
        name: (row["status"], row["why"])
        for name, row in classroom.grade(classroom.submission_directory).items()
    }
    waiting = ("needs marking", "")
    assert marks == {"ada": waiting, "bob": waiting, "cy": ("graded", "0")}


def test_an_edit_in_submitted_is_one_more_version(classroom):
    classroom.grade(classroom.write_submission("ada.ipynb", scale="def scale(x) return FACTOR * x"))
    copy = classroom.course / "submitted/ada/quiz/quiz.ipynb"
    copy.write_text(copy.read_text().replace("(x) return", "(x): return"))
    assert classroom.grade()["ada"]["total"] == "7"
    assert classroom.run_versions("--undo")["ada"]["total"] == "4"


def test_canvas_feedback_on_a_students_zip_is_a_zip(classroom):
    own_zip = classroom.write_zip("own.zip", {"quiz.ipynb": classroom.build_notebook()})
    own_zip.rename(classroom.submission_directory / "ngada_71_9001_work.zip")
    assert totals(classroom.grade(classroom.submission_directory)) == {"ngada (71)": "7"}
    feedback = zipfile.Path(classroom.course / "quiz-feedback.zip", "ngada_71_9001_feedback.zip")
    page = zipfile.Path(io.BytesIO(feedback.read_bytes()), "feedback.html")
    assert "7 / 10" in page.read_text(encoding="utf-8")


def test_moodles_zip_without_a_worksheet_gets_a_warning_about_drafts(classroom, capsys):
    classroom.write_submission("Ada Ng_71_assignsubmission_file/quiz.ipynb")
    classroom.grade(classroom.submission_directory)
    assert "includes drafts" in capsys.readouterr().out


def write_worksheet(classroom, *rows):
    path = classroom.root / "worksheet.csv"
    lines = [f"Participant {number},{name},{status},,10\n" for number, name, status in rows]
    path.write_text("Identifier,Full name,Status,Grade,Maximum Grade\n" + "".join(lines))
    return path


def read_exported_marks(classroom):
    lines = (classroom.course / "quiz-import.csv").read_text().splitlines()[1:]
    return {line.split(",")[0]: line.split(",")[2] for line in lines}


def test_a_merge_moves_files_and_not_a_platforms_account(classroom):
    roster = write_worksheet(classroom, (71, "Eve", "Submitted"), (72, "Bob", "Submitted"))
    classroom.write_submission("Eve_71_assignsubmission_file/quiz.ipynb", **WORK[4])
    classroom.write_submission("Bob_72_assignsubmission_file/quiz.ipynb")
    classroom.grade(classroom.submission_directory, "--roster", roster)
    classroom.run_versions("Bob", "--merge-into", "Eve")
    classroom.run_versions("Eve", "--choose", 2)
    classroom.grade(classroom.submission_directory)
    assert read_exported_marks(classroom) == {"Participant 71": "7"}
    with zipfile.ZipFile(classroom.course / "quiz-feedback.zip") as archive:
        assert archive.namelist() == ["Eve_71_assignsubmission_file/quiz-feedback.html"]
    classroom.write_submission("Bob_72_assignsubmission_file/quiz.ipynb", **WORK[5])
    classroom.grade(classroom.submission_directory)
    assert read_exported_marks(classroom) == {"Participant 71": "7", "Participant 72": "5"}


def test_a_draft_does_not_become_final_without_a_new_zip(classroom):
    classroom.write_submission("Eve_71_assignsubmission_file/quiz.ipynb", **WORK[5])
    roster = write_worksheet(classroom, (71, "Eve", "Draft (not submitted)"))
    classroom.grade(classroom.submission_directory, "--roster", roster)
    write_worksheet(classroom, (71, "Eve", "Submitted for grading"))
    assert "was a draft" in classroom.grade("--roster", roster)["Eve (71)"]["notes"]
    assert read_exported_marks(classroom) == {}
    classroom.write_submission("Eve_71_assignsubmission_file/quiz.ipynb")
    classroom.grade(classroom.submission_directory)
    assert read_exported_marks(classroom) == {"Participant 71": "7"}
    classroom.run_versions("--undo")
    assert read_exported_marks(classroom) == {}
    classroom.write_submission("Eve_71_assignsubmission_file/quiz.ipynb", **WORK[5])
    classroom.grade(classroom.submission_directory)
    assert read_exported_marks(classroom) == {"Participant 71": "5"}


def test_a_file_with_a_name_that_two_students_have_waits_for_confirmation(classroom):
    roster = write_worksheet(classroom, (71, "Li Wei", "Submitted"), (72, "Li Wei", "Submitted"))
    classroom.write_submission("Li Wei_71_assignsubmission_file/quiz.ipynb", **WORK[4])
    classroom.grade(classroom.submission_directory, "--roster", roster)
    classroom.grade(classroom.write_submission("Li Wei.ipynb"))
    assert read_exported_marks(classroom) == {}
    classroom.run_versions("Li Wei (71)", "--choose", 2)
    assert read_exported_marks(classroom) == {"Participant 71": "7"}
