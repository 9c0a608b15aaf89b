"""Storing a lesson's outputs, with a real kernel."""

import os

import nbformat
import pytest
from nbclient.exceptions import CellExecutionError

from tools.refresh import WIDGET_VIEW, LessonError, lessons, refresh

pytestmark = pytest.mark.slow


@pytest.fixture
def script(tmp_path):
    return tmp_path / "01_trial.py"


def test_the_same_lesson_gives_the_same_file_with_the_picture_and_no_widget(script):
    script.write_text(
        "# %%\nprint(1, flush=True)\nprint(2)\n"
        "# %%\nimport ipywidgets\nslider = ipywidgets.IntSlider()\n"
        "display(slider._repr_mimebundle_() | {'image/png': 'AAAA'}, raw=True)\n"
    )
    stored = script.with_suffix(".ipynb")
    refresh(script)
    first = stored.read_text()
    refresh(script)
    assert stored.read_text() == first
    printed, shown = (cell.outputs for cell in nbformat.reads(first, 4).cells)
    assert [output.text for output in printed] == ["1\n2\n"]
    assert shown[0].data["image/png"] == "AAAA"
    assert WIDGET_VIEW not in first and "widget-state" not in first


@pytest.mark.parametrize(
    "code, cause",
    [
        ("1 / 0", "ZeroDivisionError"),
        ("import warnings\nwarnings.warn('careful')", "careful"),
        (
            "import ipywidgets\nbutton, hidden = ipywidgets.Button(), ipywidgets.Output()\n"
            "button.on_click(hidden.capture()(lambda _: 1 / 0))\nbutton.click()",
            "ZeroDivisionError",
        ),
    ],
    ids=["error", "warning", "callback"],
)
def test_a_lesson_with_a_fault_is_not_stored(script, code, cause):
    script.write_text(f"# %%\n{code}\n")
    with pytest.raises((LessonError, CellExecutionError), match=cause):
        refresh(script)
    assert not script.with_suffix(".ipynb").exists()


def test_an_output_widget_gets_no_message_while_its_cell_runs(script):
    script.write_text(
        "# %%\nimport ipywidgets\nwidget = ipywidgets.Output()\nwith widget:\n    print(1)\n"
        "# %%\nassert widget.outputs == ()\n"
    )
    refresh(script)
    assert nbformat.read(script.with_suffix(".ipynb"), 4).cells[0].outputs[0].text == "1\n"


def test_edits_made_in_the_notebook_alone_are_not_overwritten(script):
    script.write_text("# %%\nold = 1\n")
    os.utime(script, (1e9, 1e9))
    stored = script.with_suffix(".ipynb")
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("new = 1")]), stored)
    with pytest.raises(LessonError, match="newer edits"):
        refresh(script)
    assert "new = 1" in stored.read_text()


def test_lessons_are_chosen_by_number():
    assert [path.name for path in lessons(["1"])] == ["01_the_feast.py"]
    with pytest.raises(SystemExit, match="no lesson '77'"):
        lessons(["77"])
