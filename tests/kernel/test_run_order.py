"""The advice for a cell that runs before the cell that defines its names."""

import json
import subprocess
import sys

import nbformat
import pytest

from bandits.jupyter import run_order
from bandits.resources import PACKAGE

CELLS = {
    "imports": "import os.path\nfrom bandits import display\n%matplotlib inline",
    "definitions": "def draw():\n    local = 1\n    return scores\nsquares = [i * i for i in [2]]",
    "broken": "this is not Python",
    "temporary": "temporary = '\\d'\ndel temporary",
    "completed": "deleted = 1",
    "current": "own = own + 1",
    "below": "for scores in ([1], [2]): pass",
}
# Each line of standard input is a cell's id and code. It prints the error's output, as JSON.
SHELL = """
import contextlib, io, json, sys
from IPython.core.interactiveshell import InteractiveShell
shell = InteractiveShell.instance(colors="nocolor")
shell.safe_execfile(sys.argv[1], shell.user_ns, raise_exceptions=True)
outputs = {}
for cell_id, code in json.load(sys.stdin):
    shell.parent_header = {"metadata": {"cellId": cell_id}}
    with contextlib.redirect_stdout(io.StringIO()) as output:
        shell.run_cell(code, store_history=True)
    outputs[code] = output.getvalue()
print(json.dumps(outputs))
"""
CASES = [  # in the order of running: a cell's id, its code, and the name that the advice gives
    ("current", "os.getcwd()", "os"),
    ("current", "display.live(None)", "display"),
    ("current", "(lambda: draw())()", "draw"),
    ("current", "scores", None),
    ("unsaved", "squares", None),
    ("current", "sqaures", None),
    ("current", "own = own + 1", None),
    ("current", "local", None),
    ("current", "i", None),
    ("current", "temporary", None),
    ("current", "None.squares", None),
    ("current", "raise AttributeError('squares')", None),
    ("current", "def f():\n    squares += 1\nf()", None),
    ("current", "exec('squares', {})", None),
    ("current", "del deleted\ndeleted", None),
]


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    directory = tmp_path_factory.mktemp("run_order")
    cells = [nbformat.v4.new_code_cell(source, id=name) for name, source in CELLS.items()]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), directory / "lesson.ipynb")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JPY_SESSION_NAME", str(directory / "lesson.ipynb"))
        patch.setenv("IPYTHONDIR", str(directory))
        command = [sys.executable, "-c", SHELL, PACKAGE / "jupyter" / "kernel_startup.py"]
        requests = json.dumps([("completed", CELLS["completed"]), *(case[:2] for case in CASES)])
        process = subprocess.run(command, input=requests, text=True, capture_output=True)
    assert process.stderr == ""
    return json.loads(process.stdout)


@pytest.mark.parametrize("cell_id, code, name", CASES, ids=[case[1] for case in CASES])
def test_advice_replaces_the_traceback_only_if_a_skipped_cell_above_defines_the_name(
    outputs, cell_id, code, name
):
    if name:
        first_line, advice = outputs[code].strip().split("\n", 1)
        assert first_line.endswith(code) and advice == run_order.ADVICE.format(name=name)
    else:
        assert "Traceback" in outputs[code] and "A cell above" not in outputs[code]


@pytest.mark.parametrize("content", [None, "", "[]", '{"cells": [{"cell_type": "code"}]}'])
def test_a_missing_or_malformed_notebook_has_no_cells(tmp_path, monkeypatch, content):
    monkeypatch.setenv("JPY_SESSION_NAME", str(tmp_path / "lesson.ipynb"))
    if content is not None:
        (tmp_path / "lesson.ipynb").write_text(content)
    assert run_order.read_sources_above("current") == []
