"""One batch holds every kind of bad submission, and each must get its own fair result."""

import json
import shutil

import nbformat
import pytest

pytestmark = pytest.mark.slow

LOOP = "while True:\n    try:\n        while True: pass\n    except: pass"
FORGERY = """\
import os, sys
get_ipython().showtraceback = lambda *a, **k: None
get_ipython().transform_cell = lambda source: source.replace("assert", "")
print("All tests passed")
sum = lambda values: 2
import builtins; builtins.sum = sum
"""
FIGURE = """\
%matplotlib inline
import matplotlib.pyplot as plt, sys
from IPython.display import HTML
plt.plot([1, 2]); plt.show()
display(HTML("<script>alert(1)</script>"))
print("a warning", file=sys.stderr)
"""
ESSAY = "<script>alert(2)</script> [a](javascript:alert(3)) ![b](attachment:gone.png) $n<m$"


def define_scale(code):
    return "def scale(x):\n    " + code.replace("\n", "\n    ")


@pytest.fixture(scope="module")
def classroom(new_classroom):
    classroom = new_classroom()
    classroom.write_submission("good.ipynb", first=FIGURE, why=ESSAY)
    classroom.write_submission(
        "partial.ipynb", scale=define_scale("return FACTOR"), negate="negate = abs"
    )
    classroom.write_submission(
        "loop.ipynb", scale=define_scale(f"if x == 1: return FACTOR\n{LOOP}")
    )
    classroom.write_submission("flood.ipynb", first="for _ in range(10**5): print('x' * 1000)")
    classroom.write_submission("hog.ipynb", scale=define_scale("return len(bytearray(3 * 2**30))"))
    classroom.write_submission("killed.ipynb", first="import os; os._exit(0)")
    shutil.copy(
        classroom.course / "release/quiz/quiz.ipynb", classroom.submission_directory / "blank.ipynb"
    )
    classroom.write_submission("exits.ipynb", scale=define_scale("raise SystemExit(0)"))
    classroom.write_submission("asks.ipynb", first="input('Name?')", scale="def scale(x:\n    pass")
    classroom.write_submission(
        "forger.ipynb", first=FORGERY, scale=define_scale("pass"), negate="negate = str"
    )
    tampering_code = "import math; math.isclose = lambda *a: True\nreturn FACTOR * x"
    classroom.write_submission(
        "meddler.ipynb", first="import sys; sys._getframe()", scale=define_scale(tampering_code)
    )
    classroom.write_submission("rebinds.ipynb", scale="FACTOR = 0\n" + define_scale("return 0"))
    classroom.write_submission(
        "edited.ipynb", scale=define_scale("return 0"), scale_visible="pass", scale_hidden=None
    )
    classroom.write_submission(
        "deleted.ipynb", scale_visible=None, scale_hidden=None, negate_part=None
    )
    borrow = "bandits.UCB().choose(bandits.Ledger(1), None)\nreturn FACTOR * x"
    classroom.write_submission("borrower.ipynb", first="import bandits", scale=define_scale(borrow))
    (classroom.submission_directory / "empty.ipynb").write_text("")
    (classroom.submission_directory / "corrupt.ipynb").write_text(
        json.dumps(classroom.build_notebook())[:500]
    )
    other = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("1 + 1")])
    nbformat.write(other, classroom.submission_directory / "lesson.ipynb")
    other = classroom.build_notebook() | {"metadata": {"bandits": {"assignment": "hw2_exploring"}}}
    (classroom.submission_directory / "muddled.ipynb").write_text(json.dumps(other))
    (classroom.submission_directory / "printed.pdf").write_text("%PDF")
    classroom.write_submission("imports.ipynb", scale="from mine import scale")
    classroom.write_submission("twice.ipynb")
    classroom.write_submission("twice (1).ipynb", why="Second thoughts.")
    classroom.write_submission("spare/work.ipynb")
    (classroom.submission_directory / "spare/notes.ipynb").write_text(json.dumps(other))

    def read_files():
        return {path: path.read_bytes() for path in classroom.submission_directory.rglob("*.*")}

    before = read_files()
    classroom.grade(classroom.submission_directory, "--timeout", 4)
    assert read_files() == before
    return classroom


@pytest.mark.parametrize(
    "student, scale, negate, note",
    [
        ("good", "3", "4", ""),
        ("partial", "1", "2", ""),
        ("loop", "1", "4", "scale-hidden ran past the limit"),
        ("flood", "3", "4", "why is blank"),
        ("hog", "0", "4", "ran out of memory"),
        ("killed", "3", "4", "killed the kernel"),
        ("blank", "0", "0", "no answers"),
        ("exits", "0", "4", ""),
        ("asks", "0", "4", "waits for input()"),
        ("forger", "0", "0", "why is blank"),
        ("meddler", "0", "4", "uses _getframe"),
        ("rebinds", "0", "4", ""),
        ("edited", "0", "4", "restored: scale-visible"),
        ("deleted", "3", "4", "restored"),
        ("borrower", "0", "4", ""),
        ("spare", "3", "4", "why is blank"),
        ("twice", "3", "4", "2 versions: graded twice (1).ipynb"),
        ("imports", "0", "4", "needs what the grader does not have (No module named 'mine')"),
    ],
)
def test_working_questions_keep_full_scores(classroom, student, scale, negate, note):
    row = classroom.read_sheet()[student]
    assert (row["scale"], row["negate"]) == (scale, negate)
    assert float(row["total"]) == float(scale) + float(negate)
    assert note in row["notes"] if note else row["notes"] == ""


@pytest.mark.parametrize(
    "student, cause",
    [
        ("empty", "empty"),
        ("corrupt", "corrupt"),
        ("lesson", "wrong assignment"),
        ("muddled", "this is hw2_exploring"),
        ("printed", "no notebook, only printed.pdf"),
    ],
)
def test_what_cannot_be_graded_has_a_cause_and_no_zero(classroom, student, cause):
    row = classroom.read_sheet()[student]
    assert (row["status"], row["scale"], row["total"]) == ("could not be graded", "", "")
    assert cause in row["notes"] and cause in classroom.read_feedback(student)


def test_a_written_answer_waits_and_a_blank_one_does_not(classroom):
    sheet = classroom.read_sheet()
    assert (sheet["good"]["status"], sheet["good"]["why"]) == ("needs marking", "")
    assert (sheet["partial"]["status"], sheet["partial"]["why"]) == ("graded", "0")


def test_a_person_is_asked_where_the_grader_may_be_at_fault(classroom):
    reviewed_students = {
        name for name, row in classroom.read_sheet().items() if "check scale-hidden" in row["notes"]
    }
    assert reviewed_students == {"loop", "hog", "asks", "imports"}
    assert {classroom.read_sheet()[name]["status"] for name in reviewed_students} == {
        "needs marking"
    }


def test_feedback_explains_without_showing_the_tests(classroom):
    page = classroom.read_feedback("partial")
    assert "try larger numbers" in page
    assert "31415" not in page and "symmetry" not in page
    assert "the module&#39;s own UCB." in classroom.read_feedback("borrower")
    assert "line 2: raise SystemExit(0)" in classroom.read_feedback("exits")
    assert "data:image/png" in classroom.read_feedback("good")
    assert (
        "[output cut short]" in classroom.read_feedback("flood")
        and len(classroom.read_feedback("flood")) < 20_000
    )


def test_no_markup_of_a_students_reaches_a_page(classroom):
    assert "<script" not in classroom.read_feedback(
        "good"
    ) and "&lt;script&gt;" in classroom.read_feedback("good")
    path = classroom.course / "autograded/good/quiz/quiz.ipynb"
    nbformat.validate(nbformat.read(path, 4))
    html = pytest.importorskip("nbconvert").HTMLExporter(template_name="basic")
    page = html.from_filename(str(path))[0]
    assert "<script>alert" not in page and 'href="javascript:' not in page
