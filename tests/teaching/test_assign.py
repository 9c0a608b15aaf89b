import importlib.util
import json
import subprocess
import sys

import pytest

from bandits import resources
from bandits.cli import main as cli
from bandits.teaching import sandbox

pytestmark = pytest.mark.slow


def release(classroom):
    return (classroom.course / "release/quiz/quiz.ipynb").read_text()


def test_the_list_names_every_master_and_loads_no_grader():
    code = "import sys, bandits.cli.main as c; c.main(['assign'])\n"
    code += "import bandits.teaching.preview; assert 'nbgrader' not in sys.modules"
    listed = subprocess.check_output([sys.executable, "-X", "utf8", "-c", code], encoding="utf-8")
    assert [line[:3] for line in listed.splitlines()[1:8]] == [f"hw{n}" for n in range(1, 8)]


def test_without_nbgrader_it_says_what_to_install(monkeypatch, capsys, tmp_path):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    assert cli.main(["assign", "hw1", "--course", str(tmp_path)]) == 1
    assert ".[teach]" in capsys.readouterr().err


def test_an_unknown_name_gets_the_known_ones(capsys, tmp_path):
    assert cli.main(["assign", "hw99", "--course", str(tmp_path)]) == 1
    assert "hw1_ledger" in capsys.readouterr().err


def test_the_release_gives_nothing_away(classroom):
    text = release(classroom)
    for secret in ("FACTOR * x", "31415", "symmetry", "SEED", "quiz.py"):
        assert secret not in text
    assert set(json.loads(text)["metadata"]["bandits"]) == {"format", "assignment", "preview"}


def test_a_new_seed_needs_force_and_is_then_remembered(classroom, capsys):
    assert classroom.assign("--seed", "5") == 1
    assert "--force" in capsys.readouterr().err and "Scale by 2." in release(classroom)
    assert classroom.assign("--seed", "5", "--force") == 0
    assert classroom.assign() == 0
    assert "Scale by 7." in release(classroom) and "FACTOR = 7" in release(classroom)


@pytest.mark.parametrize(
    "old, new, message",
    [
        ("return -x", "return x", "fails in the cell 'negate-part'"),
        ("BEGIN HIDDEN TESTS", "BEGIN HIDDEN TEST", "misspelt"),
        ("# END SOLUTION", "", "no end solution"),
        ('"scale-hidden" points=2', '"scale-hidden"', "needs points"),
        ('"scale-hidden"', '"scale-visible"', "Duplicate grade id"),
        ("FACTOR * x", "FACTOR * negate(-x)", "out of order"),
        ("2 + SEED", "object()", "plain numbers"),
    ],
)
def test_a_faulty_master_is_refused_and_nothing_is_replaced(classroom, capsys, old, new, message):
    before = release(classroom)
    classroom.master.write_text(classroom.master.read_text().replace(old, new))
    assert classroom.assign("--force") == 1
    assert message in capsys.readouterr().err
    assert release(classroom) == before


def test_apparmor_is_recognised_when_the_work_is_set(classroom, monkeypatch, capsys, tmp_path):
    failure = subprocess.CompletedProcess([], 1, "", "bwrap: setting up uid map: Permission denied")
    (tmp_path / "restrict").write_text("1\n")
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "linux")
        patch.setattr(sandbox.shutil, "which", lambda name: "/opt/bwrap")
        patch.setattr(sandbox.subprocess, "run", lambda *args, **options: failure)
        patch.setattr(sandbox, "APPARMOR", tmp_path / "restrict")
        fault = sandbox.find_unavailable_reason.__wrapped__()
        (tmp_path / "restrict").write_text("0\n")
        assert "AppArmor" not in sandbox.find_unavailable_reason.__wrapped__()
    monkeypatch.setattr(sandbox, "find_unavailable_reason", lambda: fault)
    assert classroom.assign() == 0
    assert "profile bwrap /opt/bwrap flags=(unconfined) { userns, }" in capsys.readouterr().err


def test_data_files_reach_the_release_and_the_grader(classroom):
    (classroom.course / "source/quiz/factor.txt").write_text("2")
    (classroom.course / "source/quiz/quiz.py").write_text(classroom.master.read_text())
    assert classroom.assign() == 0
    assert not (classroom.course / "release/quiz/quiz.py").exists()
    assert (classroom.course / "release/quiz/factor.txt").read_text() == "2"
    classroom.write_submission(
        "ada.ipynb", scale="def scale(x):\n    return x * int(open('factor.txt').read())"
    )
    assert classroom.grade(classroom.submission_directory)["ada"]["scale"] == "3"


def test_the_master_in_the_guide_works(classroom):
    guide = (resources.folder("docs") / "instructors.md").read_text(encoding="utf-8")
    classroom.master = classroom.root / "guide.py"
    classroom.master.write_text(guide.split("```python\n")[1].split("```")[0])
    assert classroom.assign("--seed", "7") == 0
    assert "Each night costs 17." in (classroom.course / "release/guide/guide.ipynb").read_text()


def test_a_master_in_nbgraders_own_form_gives_the_same_release(classroom):
    before = release(classroom)
    classroom.master = (classroom.course / "source/quiz/quiz.ipynb").rename(
        classroom.root / "quiz.ipynb"
    )
    assert classroom.assign() == 0
    assert release(classroom) == before
