"""Sliders, buttons, errors and exercises in real JupyterLab."""

import hashlib
from contextlib import contextmanager

import pytest

from bandits import exercises

pytestmark = pytest.mark.slow
NAME = "eighth_night_average"
ANSWER = f'exercises.check("{NAME}", 79)'

SLOW_EXPERIMENT = """
import bandits
from bandits import display

def setup(T, arms):
    return bandits.Thompson(), bandits.Bernoulli(arms), T

arms = display.choice({"fifty": [0.2, 0.8] * 25, "impossible": [0.2, 8]}, label="arms")
lab = display.experiment(setup, T=display.T(10), arms=arms, runs=8, caption="$x$ <b>y</b> $z$")
lab.runs = 20_000
lab
"""


TWO_PANELS = """
from bandits import display

def draw(axes, K, T, method):
    axes[0].plot([0, K])
    return K, T

method = display.choice(["stochastic, shrinking", "batch"])
lab = display.live(draw, K=display.K(9), T=display.T(100_000), method=method, columns=2, caption="")
lab
"""


@contextmanager
def window(lab, width, height):
    """A window of this size, with the file browser open."""
    usual = lab.page.viewport_size
    lab.page.set_viewport_size({"width": width, "height": height})
    lab.page.evaluate("jupyterapp.shell.expandLeft()")
    try:
        yield
    finally:
        lab.page.set_viewport_size(usual)
        lab.page.evaluate("jupyterapp.shell.collapseLeft()")


def shows_the_kernels_picture(notebook, control):
    digest = "print(__import__('hashlib').sha256(lab.screen.image.value).hexdigest())"
    return hashlib.sha256(notebook.image_bytes(control)).hexdigest() == notebook.ask(digest)


def test_lesson_04_follows_its_sliders(lab, wait_until):
    notebook = lab.open("04")
    notebook.run_all()
    sliders = notebook.controls(notebook.find("display.experiment("))
    for name, slider in zip("KTc", sliders, strict=True):
        picture, value = (
            notebook.image_bytes(slider),
            float(notebook.ask(f"print(lab.values['{name}'])")),
        )
        notebook.press(slider, "ArrowRight")
        notebook.settle()
        assert notebook.image_bytes(slider) != picture
        assert float(notebook.ask(f"print(lab.values['{name}'])")) > value

    # A drag through the heaviest settings ends on the picture of where it stops.
    notebook.drag(sliders[1], 1, 0.2)
    wait_until(lambda: notebook.reading(sliders[1]) == "60", "the box")
    horizons = "print(*{result.horizon for result in lab.numbers.values()})"
    wait_until(lambda: notebook.ask(horizons) == "60", "the last move")
    notebook.settle()
    assert notebook.ask(horizons) == "60"
    wait_until(lambda: shows_the_kernels_picture(notebook, sliders[1]), "the last picture")
    assert notebook.errors() == []


def test_lesson_01s_feast_is_played_with_the_buttons(lab):
    notebook = lab.open("01")
    cell = notebook.find("Game()")
    notebook.run(notebook.find("import Game"))
    notebook.run(cell)
    game = notebook.cell(cell)
    with window(lab, 1280, 800):
        notebook.cell(cell).locator(".bandits-feast").scroll_into_view_if_needed()
        for winery in game.locator(".bandits-winery").all():
            bar, button = (winery.locator(x).bounding_box() for x in (".bandits-glass", "button"))
            assert (
                button["x"] <= bar["x"] < bar["x"] + bar["width"] <= button["x"] + button["width"]
            )
            assert 100 < bar["y"] < button["y"] < 740
    served = [night % 9 for night in range(49)]
    for winery in served:
        game.get_by_role("button", name=f"{winery} ").click()
    game.get_by_text("The feast is over").wait_for()
    assert notebook.ask("print([winery for winery, score in game.nights])") == str(served)

    game.get_by_role("button", name="New feast").click()
    game.get_by_text("Night 1 of 49").wait_for()
    assert notebook.errors() == []


def test_typed_values_track_clicks_and_a_narrow_window(lab, wait_until):
    notebook = lab.create("controls", TWO_PANELS)
    notebook.run(0)
    arms, rounds, method = notebook.controls(0)

    def arrives_at(K):
        wait_until(lambda: notebook.ask("print(lab.numbers[0])") == str(K), f"K = {K}")
        wait_until(lambda: notebook.reading(arms) == str(K), f"{K} in the box")
        wait_until(lambda: shows_the_kernels_picture(notebook, arms), "its picture")

    notebook.type(arms, "12")
    arrives_at(12)
    for bad in "51", "twelve":
        notebook.type(arms, bad)
        notebook.root.get_by_text(f"from 2 to 50, not '{bad}'").wait_for()
        arrives_at(12)

    # Under a heading, JupyterLab's own ← collapses the section.
    lab.command("notebook:insert-heading-above")
    arms, rounds, method = notebook.controls(1)
    arms.locator(".noUi-base").click()
    arrives_at(26)
    lab.page.keyboard.press("ArrowLeft")
    arrives_at(25)
    for key in "Home", "ArrowLeft", "ArrowRight":
        lab.page.keyboard.press(key)
    arrives_at(3)
    assert not any(cell["metadata"].get("jp-MarkdownHeadingCollapsed") for cell in notebook.cells())
    wait_until(lambda: notebook.picture(arms).evaluate("i => i.naturalWidth") == 1720, "sharpness")

    with window(lab, 800, 1300):
        first, second = notebook.cell(1).locator(".bandits-strip").all()
        second.wait_for()
        above, below = first.bounding_box(), second.bounding_box()
        assert below["y"] >= above["y"] + above["height"] - 1 and above["width"] > 0.8 * 430
        for control in arms, rounds, method:
            box = notebook.box(control).bounding_box()
            assert box["x"] + box["width"] <= above["x"] + above["width"] + 1
        for value in notebook.box(rounds).locator("input"), notebook.box(method):
            assert value.evaluate("box => box.scrollWidth <= box.clientWidth")
    assert notebook.errors() == []


def test_a_cell_run_too_early_says_what_to_do_and_a_typo_gets_a_readable_traceback(lab):
    notebook = lab.create(
        "early",
        "from bandits import display",
        "scores = [1, 2]",
        "display.live(lambda ax: ax.plot(scores), caption='')",
        "def get_total():\n    return sum(scroes)\n\nget_total()",
    )
    for index, name in enumerate(["display", "scores"]):
        notebook.run(2)
        advice = notebook.output(2)
        assert f"A cell above defines `{name}`" in advice and "Run All Above" in advice
        assert len(advice.splitlines()) <= 4
        notebook.run(index)
    notebook.run(3)
    traceback = notebook.output(3)
    assert "return sum(scroes)" in traceback and "name 'scroes' is not defined" in traceback
    assert not any(text in traceback for text in ("^[", "\x1b", "[39", "Run All Above"))


def test_slow_work_gives_way_to_cells(lab, wait_until):
    busy = "while not __import__('os').path.exists('go'):\n    display.curves(lab.numbers)"
    notebook = lab.create("slow", SLOW_EXPERIMENT, busy)
    notebook.run(0)
    rounds, arms = notebook.controls(0)
    assert "$x$ <b>y</b> $z$" in notebook.output(0)

    # A move made while another cell is drawing takes effect afterwards.
    notebook.run(1, wait=False)
    notebook.press(rounds, "End", wait=False)
    (notebook.path.parent / "go").touch()
    wait_until(lambda: "unfinished" in notebook.ask("print(lab.note)"), "a first picture")

    notebook.ask("old = list(lab._jobs.by_key.values())")
    lab.command("notebook:interrupt-kernel")
    notebook.root.get_by_text("Stopped before").wait_for()
    wait_until(lambda: notebook.ask("print(old[0].wait(0))") == "True", "the work to stop")

    notebook.press(arms, "ArrowRight", wait=False)
    wait_until(notebook.errors, "the error")
    assert "ValueError" in notebook.errors()[0]
    notebook.press(arms, "ArrowLeft", wait=False)
    wait_until(lambda: not notebook.errors(), "the error to go")

    # Running the cell again stops the old work, which would take many minutes.
    notebook.ask("old = list(lab._jobs.by_key.values())")
    notebook.run(0)
    wait_until(lambda: notebook.ask("print(old[0].wait(0))") == "True", "the old work to stop")
    assert float(notebook.ask("print(old[0].fraction)")) < 1


def test_the_stop_button_ends_an_endless_drawing(lab, wait_until):
    notebook = lab.create(
        "endless",
        "from bandits import display\n"
        "def draw(ax, n):\n"
        "    while n > 2:\n"
        "        open('drawing', 'w').close()\n"
        "display.live(draw, n=display.K(2), caption='Nothing.')",
    )
    notebook.run(0)
    notebook.press(notebook.controls()[0], "ArrowRight", wait=False)
    wait_until((notebook.path.parent / "drawing").exists, "the drawing to begin")
    lab.command("notebook:interrupt-kernel")
    notebook.root.get_by_text("Stopped before").wait_for()


def run_source(notebook, cell, source):
    notebook.write(cell, source)
    notebook.run(cell)
    return notebook.output(cell)


def test_work_survives_reruns_a_restart_and_reopening(lab):
    notebook = lab.open("02")
    notebook.run_all()
    cell = notebook.find(NAME)
    assert "That is halfway" in run_source(notebook, cell, f'exercises.check("{NAME}", 70)')
    assert exercises.find(NAME).hints[0] in run_source(notebook, cell, f'exercises.hint("{NAME}")')
    assert "✓" in run_source(notebook, cell, ANSWER)

    # Going back up the page changes no answer, and leaves the sliders working.
    earlier = notebook.find("def update")
    printed = notebook.output(earlier)
    for index in notebook.find("display.live("), notebook.find("def follow"), earlier:
        notebook.run(index)
    assert notebook.output(earlier) == printed
    notebook.press(notebook.controls()[0], "ArrowRight")
    assert notebook.errors() == []

    notebook.restart()
    notebook.save()
    lab.close_all()
    notebook = lab.open("02")
    assert notebook.cells()[cell]["source"] == ANSWER and "✓" in notebook.output(cell)
    notebook.run_all()
    notebook.press(notebook.controls()[0], "ArrowRight")
    assert notebook.errors() == []
