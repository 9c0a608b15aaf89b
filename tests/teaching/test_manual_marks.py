"""A manual mark applies to the code or text that the marker saw, and to nothing else."""

import itertools
import random

import pytest

pytest.importorskip("nbgrader")

from nbgrader.api import MissingEntry  # noqa: E402

from bandits.teaching.configuration import open_gradebook  # noqa: E402

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("no_kernels")]

CODE = {  # the scores of the tests scale-visible and scale-hidden
    "scale = lambda x: FACTOR": (1, 0),
    "scale = lambda x: FACTOR * x": (1, 2),
    "scale = lambda x: x * FACTOR": (1, 2),
}
CONSTANT, CORRECT, REORDERED = CODE


def set_comment(classroom, key, cell_name, text):
    with open_gradebook(classroom.course) as gradebook:
        gradebook.find_comment(cell_name, "quiz", "quiz", key).manual_comment = text
        gradebook.db.commit()


def test_a_deduction_and_its_comment_do_not_apply_to_corrected_code(classroom):
    classroom.grade(classroom.write_submission("ada.ipynb", scale=CORRECT, why="Same."))
    classroom.set_manual_grade("ada", 0, cell="scale-hidden")
    classroom.set_manual_grade("ada", 2)
    set_comment(classroom, "ada", "scale", "Hard-coded.")
    classroom.write_submission("ada.ipynb", scale=REORDERED, why="Same.")
    for arguments in [classroom.submission_directory], [], ["--force"]:
        row = classroom.grade(*arguments)["ada"]
        assert (row["status"], row["scale"], row["why"]) == ("needs marking", "3", "2")
        assert "the manual mark for scale-hidden was given to other work" in row["notes"]
    assert "Hard-coded." not in classroom.read_feedback("ada")
    classroom.set_manual_grade("ada", 2, cell="scale-hidden")
    row = classroom.grade()["ada"]
    assert (row["status"], row["total"]) == ("graded", "9")


def test_a_deduction_that_makes_another_version_better_waits_for_a_choice(classroom):
    classroom.grade(classroom.write_submission("ada.ipynb", scale=CORRECT))
    classroom.grade(classroom.write_submission("ada.ipynb", scale=CONSTANT))
    classroom.set_manual_grade("ada", 0, cell="negate-part")
    row = classroom.grade()["ada"]
    assert row["status"] == "needs marking" and "compare ada.ipynb" in row["notes"]


def test_a_low_mark_that_a_later_version_could_exceed_waits_for_a_choice(classroom):
    classroom.grade(classroom.write_submission("ada.ipynb", why="No idea."))
    classroom.grade(classroom.write_submission("ada.ipynb", scale=CONSTANT, why="Symmetry."))
    classroom.set_manual_grade("ada", 0)
    assert classroom.grade()["ada"]["status"] == "needs marking"
    classroom.set_manual_grade("ada", 1)
    assert classroom.grade()["ada"]["status"] == "graded"


def test_a_deduction_makes_an_earlier_version_wait_when_it_returns(classroom):
    classroom.grade(classroom.write_submission("ada.ipynb", scale=CORRECT))
    classroom.grade(classroom.write_submission("ada.ipynb", scale=REORDERED))
    classroom.set_manual_grade("ada", 0, cell="scale-hidden")
    assert classroom.run_versions("ada", "--choose", 1)["ada"]["status"] == "needs marking"


def test_a_merge_keeps_a_deduction_on_equal_code(classroom):
    classroom.grade(classroom.write_submission("final.ipynb"))
    classroom.set_manual_grade("final", 0, cell="scale-hidden")
    classroom.grade(classroom.write_submission("ada.ipynb"))
    assert classroom.run_versions("final", "--merge-into", "ada")["ada"]["total"] == "5"
    assert classroom.grade("--force")["ada"]["total"] == "5"


def test_a_merge_does_not_restore_a_deduction_that_was_cleared(classroom):
    classroom.grade(classroom.write_submission("ada.ipynb", why="First."))
    classroom.set_manual_grade("ada", 0, cell="scale-hidden")
    classroom.grade(classroom.write_submission("ada.ipynb", why="Second."))
    classroom.set_manual_grade("ada", None, cell="scale-hidden")
    classroom.grade(classroom.write_submission("final.ipynb", scale=CONSTANT))
    assert classroom.run_versions("final", "--merge-into", "ada")["ada"]["scale"] == "3"


def test_a_page_that_shows_the_previous_version_cannot_mark_the_next(classroom):
    classroom.grade(classroom.write_submission("ada.ipynb", why="First."))
    with open_gradebook(classroom.course) as gradebook:
        grade_id = gradebook.find_grade("why", "quiz", "quiz", "ada").id
    classroom.grade("--force")
    with open_gradebook(classroom.course) as gradebook:
        assert gradebook.find_grade_by_id(grade_id).name == "why"
    classroom.grade(classroom.write_submission("ada.ipynb", why="Second."))
    with open_gradebook(classroom.course) as gradebook, pytest.raises(MissingEntry):
        gradebook.find_grade_by_id(grade_id)


def test_an_archived_mark_waits_after_a_change_of_points(classroom):
    classroom.grade(classroom.write_submission("ada.ipynb", why="First."))
    classroom.set_manual_grade("ada", 3)
    classroom.run_versions("ada", "--remove")
    assert classroom.edit_master('"why" points=3', '"why" points=8') == 0
    row = classroom.run_versions("--undo")["ada"]
    assert (row["status"], row["why"]) == ("needs marking", "3")


def test_a_blank_answer_waits_when_another_file_arrives_later(classroom):
    classroom.write_submission("ada/quiz.ipynb")
    classroom.write_submission("bob/quiz.ipynb")
    assert classroom.grade(classroom.submission_directory)["ada"]["why"] == "0"
    (classroom.submission_directory / "ada/essay.pdf").write_text("%PDF")
    assert classroom.grade(classroom.submission_directory)["ada"]["status"] == "needs marking"


class Model:
    """The rules of the manual, in dictionaries. A version is a pair of code and an essay."""

    def __init__(self):
        self.steps = []
        self.marks = {}  # by student, cell name and the marked content

    def list_versions(self, student):
        return [value for action, who, value in self.steps if (action, who) == ("add", student)]

    def get_version(self, student):
        """Return the version that counts, or None if the student has no row."""
        steps = [(action, value) for action, who, value in self.steps if who == student]
        presence = [action for action, _ in steps if action != "choose"]
        if not presence or presence[-1] == "remove":
            return None
        if choices := [value for action, value in steps if action == "choose"]:
            return choices[-1]
        return max(reversed(self.list_versions(student)), key=lambda v: sum(CODE[v[0]]))

    def get_scores(self, student):
        code, essay = self.get_version(student)
        visible_score, hidden_score = CODE[code]
        hidden_score = self.marks.get((student, "scale-hidden", code), hidden_score)
        return str(visible_score + hidden_score), str(self.marks.get((student, "why", essay), ""))


@pytest.mark.parametrize("seed", range(4))
def test_random_commands_agree_with_a_model(classroom, seed):
    rng = random.Random(seed)
    model = Model()
    students = ["ada", "bob"]
    possible_versions = list(itertools.product(CODE, ["One.", "Two."]))
    for _ in range(25):
        student = rng.choice(students)
        versions = model.list_versions(student)
        current = model.get_version(student)
        action = rng.choice(["add", "add", "mark", "mark", "choose", "remove", "undo", "force"])
        if action == "undo" and len(model.steps) > 1:
            classroom.run_versions("--undo")
            model.steps.pop()
        elif action == "add" or current is None:
            code, essay = version = rng.choice(possible_versions)
            classroom.grade(classroom.write_submission(f"{student}.ipynb", scale=code, why=essay))
            if version not in versions:
                model.steps.append(("add", student, version))
        elif action == "mark":
            for cell_name, content in zip(("scale-hidden", "why"), current, strict=True):
                if rng.random() < 0.7:
                    score = model.marks[student, cell_name, content] = rng.randrange(3)
                    classroom.set_manual_grade(student, score, cell=cell_name)
            classroom.grade()
        elif action == "choose":
            index = rng.randrange(len(versions))
            classroom.run_versions(student, "--choose", index + 1)
            model.steps.append(("choose", student, versions[index]))
        elif action == "remove":
            classroom.run_versions(student, "--remove")
            model.steps.append(("remove", student, None))
        else:
            classroom.grade("--force")
        sheet = classroom.read_sheet()
        expected = {name: model.get_scores(name) for name in students if model.get_version(name)}
        assert {name: (row["scale"], row["why"]) for name, row in sheet.items()} == expected
        assert all(row["why"] or row["status"] == "needs marking" for row in sheet.values())
