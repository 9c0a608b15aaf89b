"""Drive real JupyterLab, started by `bandits lab`, in a headless Chromium.

    with jupyterlab(folder) as lab:
        notebook = lab.open("04")
        notebook.run_all()
        notebook.press(notebook.controls()[0], "ArrowRight")

The browser tests, `tour.py` and `benchmarks/sliders.py` all go through this file.
"""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import nbformat
import psutil
from playwright.sync_api import sync_playwright

from bandits.cli.lab import WARMED, compute_installation_stamp
from bandits.files import write

TIMEOUT_SECONDS = 240  # a loaded machine with a cold compile cache is slow
PANEL = "jupyterapp.shell.currentWidget"
# Milliseconds from the next key press until an output's next image has loaded, and until the
# last that came before the picture was sharpened.
STOPWATCH = """(output, timeout) => {
    window.stopwatch?.abort();
    window.stopwatch = new AbortController();
    const options = {capture: true, signal: stopwatch.signal};
    window.nextPicture = new Promise((done, fail) => {
        setTimeout(() => fail(new Error("The picture did not change.")), timeout);
        document.addEventListener("keydown", key => output.addEventListener("load", load => {
            const sharpened = load.target.naturalWidth > 1000;
            if (!sharpened) done(window.lastPicture = performance.now() - key.timeStamp);
        }, options), {...options, once: true});
    });
    nextPicture.catch(() => 0);
}"""


SAVE_AND_CLOSE_TABS = """{
    for (const tab of [...jupyterapp.shell.widgets("main")]) {
        while (tab.context?.model.dirty) await tab.context.save();
        tab.dispose();
    }
}"""
# Playwright's `evaluate` has no timeout, and a dialog that waits for an answer would block it.
WITH_TIMEOUT = """(argument) => Promise.race([
    (async () => %s)(),
    new Promise((_, reject) => setTimeout(() => {
        const dialog = document.querySelector(".jp-Dialog")?.innerText ?? "none";
        reject(new Error(`Timed out. Open dialog: ${dialog}`));
    }, %d)),
])"""


def await_promise(page, expression, argument=None):
    """Evaluate JavaScript that may use `argument`, and wait for the promise that it gives."""
    return page.evaluate(WITH_TIMEOUT % (expression, TIMEOUT_SECONDS * 1000), argument)


def find_browser():
    names = "chromium", "chromium-browser", "google-chrome"
    return next(filter(None, map(shutil.which, names)), None)


def wait_until(condition, what):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Gave up waiting for {what}.")
        time.sleep(0.05)
    return value


@contextmanager
def jupyterlab(folder):
    """A server on the loopback address, with a token and its own settings, and a browser."""
    home, token = Path(folder) / "jupyter", secrets.token_hex(16)
    home.mkdir(parents=True, exist_ok=True)
    places = "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"
    environment = {**os.environ, **{name: str(home / name) for name in places}}
    environment["JUPYTER_TOKEN"] = token
    course = Path(folder) / "course"
    command = [sys.executable, "-m", "bandits", "lab", str(course), "--no-browser", "--allow-root"]
    command += ["--port=0", "--LabApp.expose_app_in_browser=True"]
    command += ["--LanguageServerManager.autodetect=False"]  # which would start npm
    write(course / WARMED, compute_installation_stamp())  # so that no warm-up competes for a core
    with ExitStack() as stack:
        log = stack.enter_context((home / "server.log").open("w"))
        server = psutil.Popen(command, env=environment, stdout=log, stderr=subprocess.STDOUT)
        stack.callback(_shut_down, server)

        def address():
            assert server.poll() is None, (home / "server.log").read_text()
            for file in (home / "JUPYTER_RUNTIME_DIR").glob("jpserver-*.json"):
                with suppress(json.JSONDecodeError):  # It may be half written.
                    return json.loads(file.read_text())["url"]

        url = wait_until(address, "the server")
        browser = stack.enter_context(sync_playwright()).chromium.launch(
            executable_path=find_browser()
        )
        stack.callback(browser.close)
        page = browser.new_page(viewport={"width": 1280, "height": 1000})
        page.set_default_timeout(TIMEOUT_SECONDS * 1000)
        page.goto(f"{url}lab?token={token}")
        page.wait_for_function("window.jupyterapp")
        await_promise(page, "jupyterapp.restored.then(() => jupyterapp.shell.collapseLeft())")
        yield Lab(page, course, server)


def _shut_down(server):
    if server.poll() is not None:
        return
    children = server.children(recursive=True)
    server.terminate()
    for process in psutil.wait_procs([server, *children], timeout=15)[1]:
        process.kill()


class Lab:
    """JupyterLab on `page`, serving the learner's copy of the course in `folder`."""

    def __init__(self, page, folder, server):
        self.page, self.folder, self.server = page, folder, server

    def command(self, name, **arguments):
        """Run one of JupyterLab's own commands, as a menu would, and wait for it."""
        expression = "jupyterapp.commands.execute(...argument).then(() => {})"
        await_promise(self.page, expression, [name, arguments])

    def theme(self, name):
        """Switch to "light" or "dark"."""
        self.command("apputils:change-theme", theme=f"JupyterLab {name.title()}")
        self.page.wait_for_function(f"document.body.dataset.jpThemeName.endsWith('{name.title()}')")
        self.page.wait_for_selector("#jupyterlab-splash", state="detached")

    def open(self, lesson):
        """Open the notebook whose name starts with `lesson`, such as "04"."""
        (path,) = (self.folder / "notebooks").glob(f"{lesson}*.ipynb")
        self.command("docmanager:open", path=f"notebooks/{path.name}")
        self.page.wait_for_function(f"{PANEL}?.context?.path.endsWith('{path.name}')")
        await_promise(self.page, f"{PANEL}.revealed")
        self.page.wait_for_function(f"{PANEL}.sessionContext.session?.kernel?.status == 'idle'")
        return Notebook(self, path)

    def close_all(self):
        """Shut the kernels down, then save and close each tab. A save must not outlive its tab."""
        await_promise(self.page, "jupyterapp.serviceManager.sessions.shutdownAll()")
        await_promise(self.page, SAVE_AND_CLOSE_TABS)

    def create(self, name, *sources):
        """Write and open a notebook with these code cells."""
        cells = [nbformat.v4.new_code_cell(source) for source in sources]
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        notebook = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})
        (self.folder / "notebooks").mkdir(exist_ok=True)
        nbformat.write(notebook, self.folder / "notebooks" / f"{name}.ipynb")
        return self.open(name)


class Notebook:
    """The notebook in front. Cells are counted from 0, Markdown included."""

    def __init__(self, lab, path):
        self.lab, self.page, self.path = lab, lab.page, path
        self.root = self.page.locator("id=" + self.page.evaluate(f"{PANEL}.id"))

    def cells(self):
        """The cells as they would be saved now, with their outputs."""
        return self.page.evaluate(f"{PANEL}.content.model.toJSON().cells")

    def find(self, text):
        """The first code cell that holds `text`."""
        for index, cell in enumerate(self.cells()):
            if cell["cell_type"] == "code" and text in cell["source"]:
                return index
        raise LookupError(f"No code cell holds {text!r}.")

    def cell(self, index):
        """Scroll to a cell, and return its element."""
        self.page.evaluate(f"{PANEL}.content.scrollToItem({index}, 'center').catch(() => 0)")
        return self.root.locator(f'.jp-Cell[data-windowed-list-index="{index}"]')

    def output(self, index):
        """The text that a reader sees under a cell, once there is some."""
        return wait_until(
            lambda: self.cell(index).locator(".jp-OutputArea").first.inner_text(), "an output"
        )

    def errors(self):
        """Every exception, everything sent to stderr, and every failure of a live figure."""
        outputs = [output for cell in self.cells() for output in cell.get("outputs", [])]
        return [
            *(f"{o['ename']}: {o['evalue']}" for o in outputs if o["output_type"] == "error"),
            *(o["text"] for o in outputs if o.get("name") == "stderr"),
            *self.root.locator(".bandits-error, .jupyter-widgets-error-widget").all_text_contents(),
        ]

    def write(self, index, source):
        script = f"s => {PANEL}.content.widgets[{index}].model.sharedModel.setSource(s)"
        self.page.evaluate(script, source)

    def run(self, index, wait=True):
        self.page.evaluate(f"{PANEL}.content.deselectAll()")
        self.page.evaluate(f"{PANEL}.content.activeCellIndex = {index}")
        if wait:
            self.lab.command("notebook:run-cell")
        else:
            self.page.evaluate("void jupyterapp.commands.execute('notebook:run-cell')")

    def run_all(self):
        self.lab.command("notebook:run-all-cells")

    def ask(self, code):
        """Run code in the kernel, outside any cell, and return what it printed."""
        return await_promise(
            self.page,
            f"""{{
                const code = argument;
                const kernel = {PANEL}.sessionContext.session.kernel;
                const request = kernel.requestExecute({{code, store_history: false}});
                let text = "";
                request.onIOPub = message => {{ text += message.content.text ?? "" }};
                const reply = (await request.done).content;
                if (reply.status != "ok") throw new Error(`${{reply.ename}}: ${{reply.evalue}}`);
                return text.trim();
            }}""",
            code,
        )

    def save(self):
        await_promise(self.page, f"{PANEL}.context.save()")

    def restart(self):
        await_promise(self.page, f"{PANEL}.sessionContext.restartKernel()")
        self.ask("pass")

    def controls(self, only=None):
        """Every slider in order, or those of the cell `only`."""
        found = []
        for index, cell in enumerate(self.cells()):
            shown = [kind for output in cell.get("outputs", []) for kind in output.get("data", {})]
            if only in (None, index) and "application/vnd.jupyter.widget-view+json" in shown:
                element = self.cell(index)
                ready = ".widget-image, .widget-output img, .bandits-feast"
                element.locator(ready).first.wait_for(state="attached")
                found += element.locator(".widget-slider").all()
        return found

    def label(self, control):
        return control.locator(".widget-label").text_content()

    def box(self, control):
        """Where a slider's value is written."""
        return control.locator("xpath=following-sibling::*[1]")

    def reading(self, control):
        return self.box(control).evaluate(
            "box => box.querySelector('input')?.value ?? box.innerText"
        )

    def type(self, control, text):
        """Type into a slider's box, and press Enter."""
        self.box(control).locator("input").fill(text)
        self.page.keyboard.press("Enter")

    def _output(self, control):
        return control.locator("xpath=ancestor::div[contains(@class, 'jp-OutputArea-output')][1]")

    def picture(self, control):
        """The image that a control moves."""
        return self._output(control).locator("img").first

    def image_bytes(self, control):
        """That image's bytes."""
        script = "async image => [...new Uint8Array(await (await fetch(image.src)).arrayBuffer())]"
        return bytes(self.picture(control).evaluate(script))

    def settle(self, seconds=TIMEOUT_SECONDS):
        """Wait, but no longer than `seconds`, until every live figure has caught up."""
        busy = "print(bool(__import__('bandits.display').display.worker.busy))"
        deadline, quiet = time.monotonic() + seconds, 0
        while quiet < 3 and time.monotonic() < deadline:  # The last move may be on its way.
            quiet = quiet + 1 if self.ask(busy) == "False" else 0
            self.page.wait_for_timeout(30)

    def press(self, control, key, wait=True):
        """Press a key on a control. Return the milliseconds until a new picture has loaded.

        Home and End go to the ends. Pass `wait=False` if the picture may stay as it is.
        """
        control.locator(".noUi-handle").focus()
        self._output(control).evaluate(STOPWATCH, TIMEOUT_SECONDS * 1000)
        self.page.keyboard.press(key)
        return self.page.evaluate("window.nextPicture") if wait else None

    def drag(self, control, *stops):
        """Drag a slider's handle through these fractions of its length."""
        control.scroll_into_view_if_needed()
        control.locator(".noUi-handle").hover()
        track = control.locator(".noUi-base").bounding_box()
        self.page.mouse.down()
        for stop in stops:
            self.page.mouse.move(track["x"] + stop * track["width"], track["y"], steps=15)
        self.page.mouse.up()
