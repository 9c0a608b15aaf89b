"""Random notebooks, with a top-to-bottom run in plain IPython as the oracle."""

import json
import random
import subprocess
import sys

import pytest

pytest.importorskip("nbgrader")

from tests.teaching.notebooks import build_source, build_submission, grade_cells  # noqa: E402

pytestmark = pytest.mark.slow

QUESTION_COUNT = 25
RUN_ALL = """\
import json, sys
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output

shell = InteractiveShell.instance()
errors = []
shell.showtraceback = lambda *args, **kwargs: errors.append(True)
passed = {}
for name, source in json.load(sys.stdin):
    errors.clear()
    with capture_output():
        shell.run_cell(source)
    passed[name] = not errors
print(json.dumps(passed))
"""
# In each template, `_N` becomes the question's number.
MODEL = """\
calls_N = 0
def fee_N():
    return 1
def total_N(x):
    global calls_N
    calls_N += 1
    return x + fee_N()"""
ANSWERS = [
    MODEL,
    MODEL,
    MODEL.replace("x + fee_N()", "x + 1"),
    MODEL.replace("return 1", "return 2"),
    MODEL.replace("+= 1", "+= 2"),
    MODEL.replace("x + fee_N()", "x + fee_N() + 0 * len(inputs_N)"),
    MODEL.replace("x + fee_N()", "rows_N(x, fee_N())") + "\nrows_N = lambda a, b: a + b",
]
TESTS = [
    "inputs_N = [1, 2]\nassert [total_N(x) for x in inputs_N] == [2, 3]",
    "inputs_N = [3]\nbefore = calls_N\ntotal_N(inputs_N[0])\nassert calls_N == before + 1",
    "inputs_N = []\nclass Probe:\n    value = total_N(0)\nassert Probe.value == 1",
]
LATER_TESTS = [
    "assert all(total_N(-x) == 1 - x for x in inputs_N)",
    "real, fee_N = fee_N, lambda: 9\ntry:\n    assert total_N(1) == 10\nfinally:\n    fee_N = real",
    "real = fee_N\ndel fee_N\ntry:\n    total_N(1)\nexcept NameError:\n    pass\n"
    "else:\n    raise AssertionError\nfinally:\n    fee_N = real",
    "calls_N = 0\ntotal_N(5)\nassert calls_N == 1",
    "assert 'total_N' in globals() and eval('total_N(1)') == 2",
]
SCRATCH_CELLS = ["inputs_N = [10]", "x = 7", "print(total_N(3))", "before = real = None", "1 / 0"]
MAGICS = ["", "", "%%time\n", "%%capture\n", "%%prun -q\n"]


def generate_notebook(rng):
    """Return a master, and a submission with random answers, scratch cells and magics."""
    master_cells = []
    test_sources = {}
    answers = {}
    added_cells = {}
    for number in range(QUESTION_COUNT):

        def choose_code(templates, suffix=f"_{number}"):
            return rng.choice(MAGICS) + rng.choice(templates).replace("_N", suffix)

        model = MODEL.replace("_N", f"_{number}")
        master_cells.append(f'answer="q{number}"\n# BEGIN SOLUTION\n{model}\n# END SOLUTION')
        answers[f"q{number}"] = choose_code(ANSWERS)
        added_cells[f"q{number}"] = [choose_code(SCRATCH_CELLS) for _ in range(rng.randrange(3))]
        for index, templates in enumerate([TESTS, LATER_TESTS, LATER_TESTS]):
            name = f"t{number}-{index}"
            master_cells.append(f'test="{name}" points=1\npass')
            test_sources[name] = choose_code(templates)
        added_cells[f"t{number}-1"] = [choose_code(SCRATCH_CELLS[1:])]
    source = build_source(*master_cells)
    for cell in source.cells:
        cell.source = test_sources.get(cell.metadata.nbgrader.grade_id, cell.source)
    return source, build_submission(source, answers, added_cells)


@pytest.mark.parametrize("seed", range(3))
def test_a_test_earns_its_point_exactly_if_it_passes_in_run_all(seed, tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    source, submitted_cells = generate_notebook(random.Random(seed))
    request = json.dumps([(cell.name, cell.source) for cell in submitted_cells])
    output = subprocess.check_output([sys.executable, "-c", RUN_ALL], input=request, text=True)
    passed = json.loads(output)
    scores = grade_cells(source, submitted_cells).scores
    assert set(scores.values()) == {0, 1}
    assert scores == {name: float(passed[name]) for name in scores}
