"""Notebooks as students really leave them: cells copied, moved, retyped or stripped."""

import contextlib
import copy
import json

import jupytext
import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell, new_markdown_cell

pytest.importorskip("nbgrader")

from bandits.teaching import SubmissionError, cells, grading, merging, parsing, sandbox  # noqa: E402
from bandits.teaching.course import Assignment, read_notebook  # noqa: E402

pytestmark = pytest.mark.slow

SCALE_INDEX = 2  # the first answer cell's position


@pytest.fixture(scope="module")
def classroom(new_classroom):
    classroom = new_classroom()
    assignment = Assignment(classroom.course, "quiz")
    classroom.source = read_notebook(assignment.source_path)
    classroom.releases = assignment.read_releases()
    return classroom


def merge(classroom, notebook):
    return merging.merge_submission(
        parsing.parse_submission(json.dumps(notebook).encode(), "quiz"),
        classroom.source,
        classroom.releases,
    )


def get_merged_cells(classroom, notebook):
    return merge(classroom, notebook).notebook.cells


def get_last_scale_source(result):
    return [cell.source for cell in result if cell.source.startswith("def scale")][-1]


def test_prose_beside_its_cell_is_the_answer(classroom):
    notebook = classroom.build_notebook()
    notebook["cells"].append(new_markdown_cell("Because."))
    last = get_merged_cells(classroom, notebook)[-1]
    assert (cells.get_name(last), last.source) == ("why", "Because.")


def test_a_notebook_with_no_metadata_is_still_recognised(classroom):
    notebook = classroom.build_notebook(why="Because.") | {"metadata": {}}
    for cell in notebook["cells"]:
        cell["metadata"] = {}
    result = get_merged_cells(classroom, notebook)
    assert (
        get_last_scale_source(result) == classroom.correct_answers["scale"]
        and result[-1].source == "Because."
    )


def test_an_import_added_to_a_locked_cell_is_kept(classroom):
    sources = [
        cell.source
        for cell in get_merged_cells(classroom, classroom.build_notebook(given_1="import math"))
    ]
    assert sources[1:3] == ["import math", "FACTOR = 2"]


@given(st.lists(st.integers(0, 8), max_size=15), st.text(max_size=5))
def test_whatever_is_done_to_the_cells_the_tests_are_the_instructors(classroom, indices, text):
    notebook = classroom.build_notebook()
    notebook["cells"] = [copy.deepcopy(notebook["cells"][i]) for i in [SCALE_INDEX, *indices]]
    for cell in notebook["cells"][1::2]:
        cell["source"], cell["metadata"]["nbgrader"]["points"] = text, 99

    def list_tests(notebook_cells):
        return [
            (c.source, cells.get_points(c)) for c in notebook_cells if cells.get_role(c) == "test"
        ]

    result = get_merged_cells(classroom, notebook)
    assert sorted(list_tests(result)) == sorted(list_tests(classroom.source.cells))
    roles = [cells.get_role(cell) for cell in result]
    assert [cell.source for cell in result].index("FACTOR = 2") < roles.index("test")


def test_a_cell_of_no_known_type_is_corrupt_and_not_taken_for_prose(classroom):
    notebook = classroom.build_notebook()
    notebook["cells"][SCALE_INDEX]["cell_type"] = "Code"
    with pytest.raises(SubmissionError, match="corrupt"):
        get_merged_cells(classroom, notebook)


KEYS = st.sampled_from(["cells", "metadata", "source", "cell_type", "nbgrader", "attachments"])
JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner),
)


@given(JSON)
def test_any_other_json_is_refused_with_a_cause(classroom, value):
    for notebook in (value, {"cells": [value]}):
        with pytest.raises(SubmissionError):
            get_merged_cells(classroom, notebook)


def grade(classroom, notebook):
    limits = sandbox.Limits(sandboxed=False)
    return grading.grade_notebook(
        merge(classroom, notebook).notebook, sandbox.ExecutionContext(limits)
    )


def find_index(notebook, name):
    names = [cell["metadata"].get("nbgrader", {}).get("grade_id") for cell in notebook["cells"]]
    return names.index(name)


def prepend_code(notebook, name, text):
    cell = notebook["cells"][find_index(notebook, name)]
    cell["source"] = text + "\n" + "".join(cell["source"])


def move_cells(notebook, names, before):
    moved = [notebook["cells"].pop(find_index(notebook, name)) for name in names]
    index = find_index(notebook, before)
    notebook["cells"][index:index] = moved


NEGATE = ["negate", "negate-part"]
EDITS = {
    "questions swapped": lambda n: move_cells(n, NEGATE, "scale"),
    "import in a test": lambda n: prepend_code(n, "scale-visible", "import math"),
    "import in a given cell": lambda n: prepend_code(n, "given-1", "import math"),
    "import at the top": lambda n: n["cells"].insert(0, new_code_cell("import math")),
    "helper at the end": lambda n: n["cells"].append(new_code_cell("def one(): return 1")),
    "helper in a question": lambda n: prepend_code(n, "negate", "def one(): return 1"),
    "input": lambda n: prepend_code(n, "scale", "name = input('Name?')\nprint(name)"),
    "a name reused": lambda n: n["cells"].append(new_code_cell("negate = None")),
    "no metadata": lambda n: [cell.update(metadata={}) for cell in n["cells"]],
}


def compute_expected_score(notebook):
    """The points that the notebook deserves after its own Run All. `negate` is always right."""
    names = {"input": lambda prompt: "Ada", "print": id}
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            with contextlib.suppress(Exception):
                exec("".join(cell["source"]), names)
    with contextlib.suppress(Exception):
        return 4 + 3 * (names["scale"](31415) == 62830)
    return 4


@settings(max_examples=10)
@given(st.sets(st.sampled_from(list(EDITS)), min_size=3), st.sampled_from([None, -1, 0, 3]))
def test_a_notebook_that_works_gets_its_marks_and_no_other_does(classroom, edits, offset):
    notebook = classroom.build_notebook(
        scale="def scale(x):\n    return math.prod([x, FACTOR, one()])",
        negate="def negate(x):\n    return -x",
    )
    answer = notebook["cells"][SCALE_INDEX]["source"]
    if offset is not None:  # in a new cell, above the stub or below its tests
        notebook["cells"][SCALE_INDEX]["source"] = classroom.releases[0].cells[SCALE_INDEX].source
        if offset != 0:
            notebook["cells"].insert(SCALE_INDEX + abs(offset), new_code_cell(answer))
    for edit in sorted(edits, key=list(EDITS).index):
        EDITS[edit](notebook)
    assert sum(grade(classroom, notebook).scores.values()) == compute_expected_score(notebook)


def test_a_stub_does_not_replace_an_answer_above_it(classroom):
    notebook = classroom.build_notebook(scale=classroom.releases[0].cells[SCALE_INDEX].source)
    notebook["cells"].insert(SCALE_INDEX, new_code_cell(classroom.correct_answers["scale"]))
    assert grade(classroom, notebook).scores["scale-hidden"] == 2


def test_an_answer_may_need_a_name_from_below_or_from_a_visible_test(classroom):
    notebook = classroom.build_notebook(scale="scale = lambda x, by=by: x * by * unit")
    notebook["cells"].append(new_code_cell("by, unit = FACTOR, 1"))
    graded = grade(classroom, notebook)
    assert sum(graded.scores.values()) == 7 and "cells below" in graded.notes[0]


def test_a_students_own_value_of_a_given_name_never_reaches_a_test(classroom):
    notebook = classroom.build_notebook(
        given_1="FACTOR = 2 ", scale="FACTOR = 0\nscale = lambda x: 0"
    )
    notebook["cells"].insert(0, new_code_cell("FACTOR = 2"))
    notebook["cells"].append(notebook["cells"].pop(find_index(notebook, "given-1")))
    assert grade(classroom, notebook).scores["scale-visible"] == 0


ESSAY = "Because it mirrors."
ESSAY_CELLS = {
    "text": lambda: new_markdown_cell(ESSAY),
    "comment": lambda: new_code_cell(f"# {ESSAY}"),
    "string": lambda: new_code_cell(repr(ESSAY)),
}


@given(st.integers(0, 8), st.sampled_from([*ESSAY_CELLS, "inside", "retyped"]))
def test_a_written_answer_reaches_the_marker_wherever_it_was_typed(classroom, index, form):
    notebook = classroom.build_notebook()
    assert not merge(classroom, notebook).stray_text
    cell = notebook["cells"][index]
    if form in ESSAY_CELLS:
        notebook["cells"].insert(index, ESSAY_CELLS[form]())
    else:
        cell["cell_type"] = "code" if form == "retyped" else cell["cell_type"]
        cell["source"] = "".join(cell["source"]) + f"\n# {ESSAY}"
    result = merge(classroom, notebook)
    assert any(ESSAY in cell.source for cell in result.notebook.cells)
    assert result.stray_text or ESSAY in cells.index_by_name(result.notebook)["why"].source


@pytest.mark.parametrize("metadata", ["all", "-all"])
def test_the_paired_script_is_the_same_work(classroom, metadata):
    notebook = nbformat.reads(json.dumps(classroom.build_notebook(why=ESSAY)), 4)
    form = {"extension": ".py", "format_name": "percent", "cell_metadata_filter": metadata}
    submitted_cells = parsing.parse_submission(
        jupytext.writes(notebook, form).encode(), "quiz", "quiz.py"
    )
    result = merging.merge_submission(submitted_cells, classroom.source, classroom.releases)
    assert result.notes == [] and cells.index_by_name(result.notebook)["why"].source == ESSAY
    assert get_last_scale_source(result.notebook.cells) == classroom.correct_answers["scale"]


def test_the_preview_shows_the_graders_verdicts_on_the_saved_file(classroom, monkeypatch, capsys):
    wrong = "def negate(x):\n    return 1 / 0"
    classroom.write_submission("mine.ipynb", negate=wrong, negate_part="pass")
    monkeypatch.chdir(classroom.submission_directory)
    exec("".join(classroom.build_notebook()["cells"][-1]["source"]), {})
    output = capsys.readouterr().out
    for line in ("mine.ipynb", "✓ scale-visible", "✗ negate-part", "return 1 / 0", "✗ why"):
        assert line in output
    assert "scale-hidden" not in output


def test_feedback_lists_a_moved_test_under_its_question(new_classroom):
    classroom = new_classroom()
    notebook = classroom.build_notebook()
    move_cells(notebook, ["negate"], "scale-hidden")
    classroom.save("ada.ipynb", notebook)
    classroom.grade(classroom.submission_directory)
    page = classroom.read_feedback("ada")
    markers = ['id="scale"', "✓ scale-visible", "✓ scale-hidden", 'id="negate"', "✓ negate-part"]
    assert sorted(markers, key=page.index) == markers
