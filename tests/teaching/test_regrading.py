import signal
import subprocess
import sys
import time

import pytest

from bandits.cli import main as cli
from bandits.teaching import sandbox

pytestmark = pytest.mark.slow


def test_a_manual_mark_survives_every_kind_of_regrade(classroom):
    classroom.write_submission("ada.ipynb", why="Because.")
    classroom.grade(classroom.submission_directory)
    classroom.set_manual_grade("ada", 2.5)
    for again in [
        (),
        (classroom.submission_directory,),
        (classroom.submission_directory, "--force"),
    ]:
        row = classroom.grade(*again)["ada"]
        assert (row["status"], row["why"], row["total"]) == ("graded", "2.5", "9.5")
    assert "Say &lt;more&gt;." in classroom.read_feedback("ada")
    classroom.write_submission("ada.ipynb", why="On second thoughts...")
    row = classroom.grade(classroom.submission_directory)["ada"]
    assert (row["status"], row["why"]) == ("needs marking", "")
    assert "the manual mark for why was given to other work" in row["notes"]
    assert "more" not in classroom.read_feedback("ada")
    assert "2 versions" in row["notes"]


def test_a_longer_limit_reruns_a_notebook_that_ran_out_and_the_result_stands(classroom):
    classroom.write_submission(
        "ada.ipynb", negate=f"import time; time.sleep(3.5)\n{classroom.correct_answers['negate']}"
    )
    assert classroom.grade(classroom.submission_directory, "--timeout", 1)["ada"]["negate"] == "0"
    assert classroom.grade("--timeout", 20)["ada"]["negate"] == "4"
    assert classroom.grade("--timeout", 1)["ada"]["negate"] == "4"


def test_a_late_file_joins_the_sheet_and_names_stay_text(classroom):
    names = ["Zoë Müller", "王小明", "=1+1"]
    for name in names[:2]:
        classroom.write_submission(f"{name}.ipynb")
    classroom.grade(classroom.submission_directory)
    sheet = classroom.grade(classroom.write_submission(f"late/{names[2]}.ipynb"))
    assert {name: row["total"] for name, row in sheet.items()} == dict.fromkeys(
        ["Zoë Müller", "王小明", "'=1+1"], "7"
    )
    assert (classroom.course / "quiz-grades.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    pages = [
        path.read_text(encoding="utf-8") for path in classroom.course.glob("feedback/*/*/*.html")
    ]
    assert all(any(f"<h1>{name}</h1>" in page for page in pages) for name in names)


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_an_interrupted_batch_resumes(classroom, capsys):
    classroom.write_submission("ada.ipynb")
    classroom.write_submission("bob.ipynb", first="import time; time.sleep(600)")
    arguments = classroom.build_arguments(
        classroom.submission_directory, "--jobs", 1, "--timeout", 200
    )
    with subprocess.Popen(
        [sys.executable, "-m", "bandits", *arguments],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as batch:
        while not any(classroom.course.glob("records/quiz/uncommitted/*.json")):
            assert batch.poll() is None
            time.sleep(0.05)
        batch.send_signal(signal.SIGINT)
        assert b"carry on" in batch.communicate(timeout=120)[1]
    assert not (classroom.course / "records/quiz/ada.json").exists()
    sheet = classroom.grade(classroom.submission_directory, "--timeout", 1)
    assert [row["total"] for row in sheet.values()] == ["7", "7"]
    assert "1 unchanged" in capsys.readouterr().out


def test_nbgraders_own_submitted_directory_is_read_and_not_changed(classroom):
    classroom.submission_directory = classroom.course / "submitted"
    paths = [
        classroom.write_submission("ada/quiz/mine.ipynb"),
        classroom.write_submission("ada/other/other.ipynb"),
    ]
    assert classroom.grade(classroom.submission_directory)["ada"]["total"] == "7"
    assert set(classroom.submission_directory.rglob("*.ipynb")) == set(paths)


def test_with_no_sandbox_it_runs_only_when_told_to(classroom, monkeypatch, capsys):
    monkeypatch.setattr(sandbox, "find_unavailable_reason", lambda: "bubblewrap is not installed")
    classroom.write_submission("ada.ipynb")
    assert (
        cli.main(
            [
                "grade",
                "quiz",
                str(classroom.submission_directory),
                "--course",
                str(classroom.course),
            ]
        )
        == 1
    )
    assert "bubblewrap is not installed" in capsys.readouterr().err
    assert not (classroom.course / "autograded").exists()
    assert classroom.grade(classroom.submission_directory)["ada"]["total"] == "7"


def test_the_wrong_course_directory_is_refused(classroom, capsys):
    assert (
        cli.main(
            ["grade", "hw1", str(classroom.submission_directory), "--course", str(classroom.course)]
        )
        == 1
    )
    assert "which holds: quiz" in capsys.readouterr().err
