import csv
import json
import os
import shutil
import zipfile

import nbformat
import pytest

from bandits.cli import main as cli
from bandits.teaching import grading, sandbox
from tests.teaching.in_process import InProcessSession

QUIZ = """\
# %% [markdown]
# # Quiz
# Scale by <<FACTOR>>.

# %% tags=["instance"]
SEED = 0
FACTOR = 2 + SEED

# %% answer="scale"
def scale(x):
    # BEGIN SOLUTION
    return FACTOR * x
    # END SOLUTION

# %% test="scale-visible" points=1
assert scale(1) == FACTOR

# %% test="scale-hidden" points=2
# BEGIN HIDDEN TESTS
assert scale(31415) == 31415 * FACTOR, "try larger numbers"
# END HIDDEN TESTS

# %% answer="negate"
def negate(x):
    # BEGIN SOLUTION
    return -x
    # END SOLUTION

# %% test="negate-part" points=4
2 * sum(negate(x) == -x for x in (0, 5))

# %% [markdown]
# Why?
#
# BEGIN MARK SCHEME
# Look for symmetry.
# END MARK SCHEME

# %% [markdown] answer="why" points=3
# By symmetry.
"""
CORRECT_ANSWERS = {
    "scale": "def scale(x):\n    return x * FACTOR",
    "negate": "def negate(x):\n    return 0 - x",
}


class Classroom:
    """A course folder with the quiz assigned, and a folder that students hand their work in to."""

    correct_answers = CORRECT_ANSWERS

    def __init__(self, root):
        self.root, self.course, self.submission_directory = root, root / "course", root / "inbox"
        self.master = root / "quiz.py"
        self.submission_directory.mkdir(exist_ok=True)

    def build_notebook(self, **changes):
        """The release, with right code answers but for `changes`. None deletes a cell."""
        notebook = json.loads((self.course / "release/quiz/quiz.ipynb").read_bytes())
        sources = CORRECT_ANSWERS | {name.replace("_", "-"): text for name, text in changes.items()}
        for cell in notebook["cells"]:
            name = cell["metadata"].get("nbgrader", {}).get("grade_id")
            cell["source"] = sources.get(name, cell["source"])
        notebook["cells"] = [cell for cell in notebook["cells"] if cell["source"] is not None]
        return notebook

    def write_submission(self, path, *, first=None, **changes):
        notebook = self.build_notebook(**changes)
        if first:
            notebook["cells"].insert(0, nbformat.v4.new_code_cell(first))
        return self.save(path, notebook)

    def save(self, path, notebook):
        (self.submission_directory / path).parent.mkdir(parents=True, exist_ok=True)
        (self.submission_directory / path).write_text(json.dumps(notebook))
        return self.submission_directory / path

    def write_zip(self, name, members):
        """An export. Each member is a notebook, or text."""
        with zipfile.ZipFile(self.root / name, "w") as archive:
            for path, content in members.items():
                archive.writestr(path, content if isinstance(content, str) else json.dumps(content))
        return self.root / name

    def assign(self, *more):
        return cli.main(["assign", str(self.master), "--course", str(self.course), *more])

    def edit_master(self, old, new):
        assert old in self.master.read_text()
        self.master.write_text(self.master.read_text().replace(old, new))
        return self.assign("--force")

    def build_arguments(self, *more, command="grade"):
        unsafe = ["--no-sandbox"] if sandbox.find_unavailable_reason() else []
        return [command, "quiz", *map(str, more), "--course", str(self.course), *unsafe]

    def grade(self, *more):
        assert cli.main(self.build_arguments(*more)) == 0
        return self.read_sheet()

    def run_versions(self, *more):
        assert cli.main(self.build_arguments(*more, command="versions")) == 0
        return self.read_sheet()

    def set_manual_grade(self, student, score, cell="why", comment="Say <more>."):
        """What Formgrader does when a mark and a comment are typed in."""
        from nbgrader.api import Gradebook

        with Gradebook(f"sqlite:///{self.course}/gradebook.db", "bandits") as gradebook:
            grade = gradebook.find_grade(cell, "quiz", "quiz", student)
            grade.manual_score, grade.needs_manual_grade = score, False
            if cell == "why":
                gradebook.find_comment(cell, "quiz", "quiz", student).manual_comment = comment
            gradebook.db.commit()

    def read_sheet(self):
        with (self.course / "quiz-grades.csv").open(encoding="utf-8-sig", newline="") as file:
            return {row["student"]: row for row in csv.DictReader(file)}

    def read_feedback(self, key):
        return (self.course / "feedback" / key / "quiz/quiz.html").read_text(encoding="utf-8")


@pytest.fixture(scope="session")
def new_classroom(tmp_path_factory):
    pytest.importorskip("nbgrader", reason="the extra `teach` is not installed")
    first = Classroom(tmp_path_factory.mktemp("assigned"))
    first.master.write_text(QUIZ)
    assert cli.main(["assign", str(first.master), "--course", str(first.course)]) == 0

    def copy():
        root = tmp_path_factory.mktemp("classroom")
        shutil.copytree(first.root, root, dirs_exist_ok=True)
        return Classroom(root)

    return copy


@pytest.fixture
def classroom(new_classroom):
    return new_classroom()


@pytest.fixture(scope="module")
def no_kernels():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(grading, "Session", InProcessSession)
        yield


@pytest.fixture(scope="session")
def bubblewrap():
    if fault := sandbox.find_unavailable_reason():
        (pytest.fail if os.environ.get("BANDITS_REQUIRE_SANDBOX") == "1" else pytest.skip)(fault)
