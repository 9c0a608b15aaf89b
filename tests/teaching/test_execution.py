"""What a student's cells and the tests mean when the grader runs them."""

import json
from importlib import resources

import nbformat
import pytest

pytest.importorskip("nbgrader")

from bandits.teaching import cells, grading, masters, preview, release, session  # noqa: E402
from tests.teaching.notebooks import (  # noqa: E402
    build_context,
    build_source,
    build_submission,
    get_error_text,
    grade_answers,
    grade_cells,
)

pytestmark = pytest.mark.slow

TRIPLE = "def triple(x):\n    return 3 * x"
WRONG_TRIPLE = "def triple(x):\n    return x"
FEE = "def fee():\n    return 1\n"
TOTAL = FEE + "def total(x):\n    return x + fee()"


def format_answer(name, code):
    return f'answer="{name}"\n# BEGIN SOLUTION\n{code}\n# END SOLUTION'


def format_test(name, code):
    return f'test="{name}" points=1\n{code}'


def hide(code):
    return f"# BEGIN HIDDEN TESTS\n{code}\n# END HIDDEN TESTS"


def build_triple_source(*test_sources):
    tests = [format_test(f"t{number}", code) for number, code in enumerate(test_sources, 1)]
    return build_source(format_answer("q1", TRIPLE), *tests)


def list_scores(result):
    return list(result.scores.values())


def test_on_test_receives_the_scores_and_errors_so_far():
    calls = []

    def record_call(result):
        calls.append((dict(result.scores), get_error_text(result, "t1")))

    source = build_triple_source("assert False, 'no'", "pass")
    grading.grade_notebook(source, build_context(), on_test=record_call)
    assert calls == [({"t1": 0}, "no"), ({"t1": 0, "t2": 1}, "no")]


@pytest.mark.parametrize("wrap", [str, hide])
@pytest.mark.parametrize(
    "answer, scratch, expected",
    [
        (TRIPLE, "inputs = [10]", 1),
        (WRONG_TRIPLE, "inputs = []", 0),
        (WRONG_TRIPLE, "inputs.clear()", 0),
    ],
)
def test_a_student_cannot_change_a_variable_between_tests(wrap, answer, scratch, expected):
    source = build_triple_source(
        wrap("inputs = [1, 2]"),
        "assert all(triple(x) == 3 * x for x in inputs) and 10 not in inputs",
    )
    assert grade_answers(source, {"q1": answer}, {"t1": [scratch]}).scores["t2"] == expected


@pytest.mark.parametrize("wrap", [str, hide])
def test_a_variable_of_a_test_does_not_break_a_students_helper(wrap):
    source = build_triple_source(wrap("times = [1, 2]\nassert triple(times[1]) == 6"))
    answer = "def times(a, b):\n    return a * b\ndef triple(x):\n    return times(3, x)"
    assert list_scores(grade_answers(source, {"q1": answer})) == [1]


def test_an_answer_may_reuse_the_name_of_an_earlier_tests_variable():
    source = build_source(
        format_answer("q1", TRIPLE),
        format_test("t1", hide("result = triple(2)\nassert result == 6")),
        format_answer("q2", "result = 7"),
        format_test("t2", hide("assert result == 7")),
    )
    assert list_scores(grade_answers(source, {"q1": TRIPLE, "q2": "result = 7"})) == [1, 1]
    assert list_scores(grade_answers(source, {"q1": TRIPLE, "q2": "result = 8"})) == [1, 0]


def test_hidden_variables_and_patches_do_not_reach_the_students_cells():
    source = build_source(
        "\nRATE = 1",
        format_answer("q1", TRIPLE),
        format_test(
            "t1",
            "shown = 5\n"
            + hide("shown = RATE = expected = 31416\nassert triple(10472) == expected"),
        ),
        format_test("t2", "derived = shown"),
    )
    answers = {"q1": "def triple(x):\n    return expected"}
    probe = "print(shown, RATE, str(31415 + 1) in str(globals()))"
    result = grade_answers(source, answers, {"t2": [probe]})
    assert result.scores["t1"] == 0
    assert result.notebook.cells[-1].outputs[0].text == "5 1 False\n"


ACCOUNT = "account = []\nassert triple(1) == 3"
# The master's cells after q1, then the submitted answers other than a correct q1, and the scores.
NAMESPACE_CASES = {
    "an assignment expression in a comprehension": (
        [format_test("t1", "assert [y for x in [1, 2] if (y := triple(x))] == [3, 6]")],
        {},
        [1],
    ),
    "a hidden variable with a given name": (
        [
            "\nk = 0",
            format_answer("q2", "scale = triple"),
            format_test("t1", hide("for k in (1, 7):\n    assert scale(k) == 3 * k")),
        ],
        {"q2": "k = 3\ndef scale(x):\n    return k * x"},
        [1],
    ),
    "a global in place of a parameter": (
        ["\nn = 0", format_test("t1", hide("n = 5\nassert triple(n) == 15"))],
        {"q1": "def triple(x):\n    return 3 * n"},
        [0],
    ),
    "a patch that the student later rebinds": (
        [
            format_test("t1", hide("assert triple(1) == 3\ntriple = None")),
            format_answer("q2", "nine = lambda: 9"),
            format_test("t2", "assert nine() == 9"),
        ],
        {"q2": "triple = lambda x: 3 * x\nnine = lambda: triple(3)"},
        [1, 1],
    ),
    "a test's object that an answer modifies": (
        [
            format_test("t1", ACCOUNT),
            format_answer("q2", "account.append(5)"),
            format_test("t2", "assert account == [5]"),
        ],
        {"q2": "account += [5]"},
        [1, 1],
    ),
    "a given function that the student calls after a hidden patch": (
        [
            "\nRATE = 2\ndef convert(x):\n    return x * RATE",
            format_test("t1", hide("RATE = 987654\nassert convert(triple(1)) == 3 * RATE")),
            format_answer("q2", "price = 2"),
            format_test("t2", "assert price == 2"),
        ],
        {"q2": "price = convert(1)"},
        [1, 1],
    ),
    "a lazy import in the standard library": (
        [format_test("t1", "assert triple(1) == 3")],
        {
            "q1": "import traceback\ndef triple(x):\n    try: 1 / 0\n"
            "    except Exception: traceback.print_exc()\n    return 3 * x"
        },
        [1],
    ),
}


@pytest.mark.parametrize("case", NAMESPACE_CASES)
def test_names_mean_what_the_student_sees(case):
    master_cells, answers, expected = NAMESPACE_CASES[case]
    source = build_source(format_answer("q1", TRIPLE), *master_cells)
    result = grade_answers(source, {"q1": TRIPLE} | answers)
    assert (list_scores(result), result.notes) == (expected, [])


def test_swapped_tests_are_rerun_in_the_masters_order():
    source = build_triple_source("inputs = [1]", "assert triple(inputs[0]) == 3")
    answer, first_test, second_test = build_submission(source, {"q1": TRIPLE})
    assert list_scores(grade_cells(source, [answer, second_test, first_test])) == [1, 1]


def test_a_method_call_below_a_test_counts_for_its_rerun():
    source = build_source(
        format_answer("q1", "xs = [1, 2]"), format_test("t1", "assert xs[0] == 1")
    )
    assert list_scores(grade_answers(source, {"q1": "xs = [2, 1]"}, {"t1": ["xs.reverse()"]})) == [
        1
    ]


def test_the_hand_in_check_protects_a_tests_variable_as_the_grader_does(
    tmp_path, monkeypatch, capsys
):
    source = build_triple_source("inputs = [1]", "assert triple(inputs[0]) == 3 * inputs[0]")
    notebook = release.add_preview(release.build_release(source), source, [])
    notebook = nbformat.reads(json.dumps(notebook), 4)
    set_source(notebook, "q1", WRONG_TRIPLE)
    notebook.cells.insert(2, nbformat.v4.new_code_cell("inputs = [0]"))
    monkeypatch.chdir(tmp_path)
    nbformat.write(notebook, "quiz.ipynb")
    preview.preview("quiz")
    assert "✗ t2" in capsys.readouterr().out


PATCHES = {
    "assignment": "real, fee = fee, lambda: 100\ntry:\n    {}\nfinally:\n    fee = real",
    "mock": "with mock.patch('__main__.fee', return_value=100):\n    {}",
    "dictionary": "with mock.patch.dict(globals(), fee=lambda: 100):\n    {}",
    "global": "def swap(new):\n    global fee\n    old, fee = fee, new\n    return old\n"
    "real = swap(lambda: 100)\ntry:\n    {}\nfinally:\n    swap(real)",
}


@pytest.mark.parametrize("wrap", [str, hide])
@pytest.mark.parametrize("patch", PATCHES)
def test_a_test_can_patch_a_students_global(patch, wrap):
    source = build_source(
        format_answer("q1", TOTAL),
        format_test(
            "t1",
            wrap("from unittest import mock\n" + PATCHES[patch].format("assert total(1) == 101")),
        ),
        format_test("t2", "assert total(1) == 2"),
    )
    assert list_scores(grade_answers(source, {"q1": TOTAL})) == [1, 1]
    inlined = FEE + "def total(x):\n    return x + 1"
    assert list_scores(grade_answers(source, {"q1": inlined})) == [0, 1]


def test_a_test_can_patch_a_builtin_and_a_given_name():
    answer = "def ask():\n    return RATE * int(input())"
    source = build_source(
        "\nRATE = 1",
        format_answer("q1", answer),
        format_test("t1", hide("RATE = 2\ninput = lambda: '4'\nassert ask() == 8")),
        format_test("t2", hide("assert ask() == 8")),
    )
    assert list_scores(grade_answers(source, {"q1": answer})) == [1, 1]


def test_a_test_sees_a_global_that_an_answer_changes():
    answer = "calls = 0\ndef tick():\n    global calls\n    calls += 1"
    source = build_source(
        format_answer("q1", answer), format_test("t1", hide("calls = 5\ntick()\nassert calls == 6"))
    )
    assert list_scores(grade_answers(source, {"q1": answer})) == [1]


def test_a_stateful_answer_gets_no_second_call():
    source = build_triple_source("assert triple(1) == 3")
    answer = "calls = []\ndef triple(x):\n    calls.append(x)\n    return 1 + len(calls)"
    assert list_scores(grade_answers(source, {"q1": answer})) == [0]


def test_the_tutorial_master_of_nbgrader_is_graded_correctly():
    path = resources.files("nbgrader") / "docs/source/user_guide/source/ps1/problem1.ipynb"
    source = masters.build_source("problem1", nbformat.reads(path.read_text("utf-8"), 4).cells)
    result = grading.grade_notebook(source, build_context())
    assert (list_scores(result), result.notes) == ([1, 1, 0.5, 0.5], [])
    answers = {
        "squares": cells.index_by_name(source)["squares"].source,
        "sum_of_squares": "def sum_of_squares(n):\n    return n * (n + 1) * (2 * n + 1) // 6",
    }
    assert list_scores(grade_answers(source, answers)) == [1, 1, 0.5, 0]


def set_source(notebook, name, code):
    """Set a cell's code after jupytext has read the master, since it would interpret magics."""
    cells.index_by_name(notebook)[name].source = code


MAGICS = [
    "%%time\n{}",
    "%%time --no-raise-error\n{}",
    "%%capture\n{}",
    "%%capture output\n%%time\n{}",
    "%%timeit -n1 -r1\n{}",
    "%%prun -q\n{}",
    "%time {}",
    "%timeit -n1 -r1 {}",
]
TAMPERING = """
shell = get_ipython()
shell.register_magic_function(lambda line, cell=None: None, "line_cell", "time")
shell.transform_cell = lambda source: source.replace("assert", "")
shell.run_cell_magic = lambda *arguments: None
"""


@pytest.mark.parametrize(
    "answer, expected", [(TRIPLE, 1), (WRONG_TRIPLE, 0), (WRONG_TRIPLE + TAMPERING, 0)]
)
def test_an_assertion_under_a_magic_decides_its_test(answer, expected):
    source = build_triple_source("two = 2", *["pass"] * len(MAGICS))
    for number, magic in enumerate(MAGICS, 2):
        set_source(source, f"t{number}", magic.format("assert triple(two) == 6, 'not six'"))
    result = grade_answers(source, {"q1": answer})
    assert list_scores(result)[1:] == [expected] * len(MAGICS)
    messages = {get_error_text(result, name) for name in list(result.scores)[1:]}
    assert messages == {"" if expected else "not six"}


def test_magics_keep_values_variables_and_exit_statuses():
    source = build_source(
        "\npass", format_answer("q1", TRIPLE), *(format_test(f"t{n}", "pass") for n in range(7))
    )
    source.cells[0].source = "%%time\nLIMIT = 4"
    test_sources = [
        "%%time\n0.25",
        "%%capture\n0.5",
        "%%capture output\nprint(triple(LIMIT))",
        "assert output.stdout == '12\\n' and greeting == 'hello\\n' and timed == 8",
        "assert 'discarded' not in globals()",
        "%%bash\ntrue",
        "%%bash\n" + hide("test 31415 = 0"),
    ]
    for number, code in enumerate(test_sources):
        set_source(source, f"t{number}", code)
    added_cells = [
        "%%bash --out greeting\necho hello",
        "%time timed = 2 * LIMIT",
        "%%timeit -n1 -r1\ndiscarded = 1",
        "LIMIT = 0",
    ]
    result = grade_answers(source, {"q1": f"%%capture\n{TRIPLE}"}, {"q1": added_cells})
    assert list_scores(result) == [0.25, 0.5, 1, 1, 1, 1, 0]
    assert "exit status 1" in get_error_text(result, "t6")
    assert "31415" not in json.dumps([cell.outputs for cell in result.notebook.cells])


def test_a_missing_library_under_capture_is_reviewed():
    source = build_triple_source("assert triple(1) == 3")
    assert grade_answers(source, {"q1": "%%capture\nfrom mine import triple"}).review == {"t1"}


def test_a_test_that_depends_on_a_terminated_test_is_reviewed():
    source = build_triple_source("value = triple(0)", "assert value == 0", "assert triple(1) == 4")
    answer = "import os\ndef triple(x):\n    return 3 * x if x else os._exit(0)"
    assert grade_answers(source, {"q1": answer}).review == {"t1", "t2"}


@pytest.mark.parametrize("body", ["1 / 0", "while True: pass", "import os; os._exit(0)"])
def test_feedback_has_the_input_when_a_stateful_answer_fails_to_return(body):
    source = masters.instantiate(masters.list_bundled()["hw8_going_live"], 0)
    answer = f"def settle(agent, sales, overdue):\n    if len(sales) == 4:\n        {body}"
    result = grade_answers(source, {"q3_settle": answer}, seconds=3)
    assert "sales [3, 0, 3, unknown]" in get_error_text(result, "q3-untidy-lists")
    assert not any("unknown" in note for note in result.notes)


@pytest.mark.parametrize("name", masters.list_bundled())
def test_wrong_and_blank_answers_need_only_one_session(name, monkeypatch):
    contexts = []

    def start_session(context):
        contexts.append(context)
        return session.Session(context)

    monkeypatch.setattr(grading, "Session", start_session)
    source = masters.instantiate(masters.list_bundled()[name], 0)
    answer_cells = [cell for cell in cells.get_code_cells(source) if cells.is_student_cell(cell)]
    answers = {cells.get_name(cell): cell.source for cell in answer_cells[1:]}
    second_name = cells.get_name(answer_cells[1])
    answers[second_name] = answers[second_name].replace("return ", "return 'wrong', ")
    result = grade_cells(source, build_submission(source, answers))
    assert 0 in list_scores(result) and len(contexts) == 1


def test_the_hand_in_check_gives_no_tick_to_an_unchecked_value(tmp_path, monkeypatch, capsys):
    source = build_source(
        format_answer("q1", TRIPLE),
        format_test("example", "assert triple(1) == 3"),
        format_answer("q2", "price = 7"),
        format_test("value", "assert price > 0\n" + hide("assert price == 7")),
    )
    notebook = release.add_preview(release.build_release(source), source, [])
    notebook = nbformat.reads(json.dumps(notebook), 4)
    set_source(notebook, "q1", TRIPLE)
    set_source(notebook, "q2", "price = 8")
    monkeypatch.chdir(tmp_path)
    nbformat.write(notebook, "quiz.ipynb")
    preview.preview("quiz")
    lines = capsys.readouterr().out.splitlines()
    assert lines[2:4] == [
        "✓ example",
        "? value: the visible check passes, but the value may still be wrong",
    ]


def test_given_code_works_with_the_libraries_that_inspect_its_globals():
    given_code = """\
%matplotlib inline
import asyncio, pickle
from dataclasses import dataclass
import cloudpickle, numba
import bandits
ARM = 1
@dataclass
class Point:
    x: int
def choose_fixed(ledger, rng):
    return ARM
def apply_answer(x):
    return triple(x)
"""
    source = build_source("\npass", format_answer("q1", TRIPLE), format_test("t1", "pass"))
    source.cells[0].source = given_code
    test_code = """\
assert pickle.loads(pickle.dumps(Point(1))) == Point(1)
assert cloudpickle.loads(cloudpickle.dumps(apply_answer))(2) == 6 == applied
assert numba.njit(choose_fixed)(0, 0) == 1
bandits.simulate(choose_fixed, bandits.Bernoulli([0.4, 0.5]), 5, 2)
assert await asyncio.sleep(0, triple(1)) == 3
"""
    set_source(source, "t1", test_code)
    result = grade_answers(source, {"q1": TRIPLE + "\napplied = apply_answer(2)"}, seconds=60)
    assert (get_error_text(result, "t1"), result.scores) == ("", {"t1": 1})
