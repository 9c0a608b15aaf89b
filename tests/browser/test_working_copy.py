"""What `bandits lab` promises, in real JupyterLab."""

from contextlib import contextmanager
from urllib.parse import urljoin

import jupytext
import nbformat
import pytest
import requests

from bandits.cli.lab import FIRST_LESSON, NEWS, first_page
from bandits.cli.notebooks import fingerprint
from bandits.cli.working_copy import update
from bandits.resources import folder

pytestmark = pytest.mark.slow
MINE = "%time mine = 1\n\n# %%\n?mine"


def saved(notebook):
    return [cell.source for cell in jupytext.read(notebook.path).cells]


def click(lab, role, name):
    lab.page.get_by_role(role, name=name).filter(visible=True).first.click()


def test_it_opens_at_the_first_lesson_on_loopback_behind_a_token(lab):
    home = urljoin(lab.page.url, "/")
    assert {link.laddr.ip for link in lab.server.net_connections()} <= {"127.0.0.1", "::1"}
    with requests.Session() as stranger:
        stranger.trust_env = False
        assert stranger.get(f"{home}api/contents").status_code == 403
        assert FIRST_LESSON in stranger.get(home, allow_redirects=False).headers["Location"]


def test_running_is_no_edit_but_typing_is_and_it_is_kept_without_a_save(lab, wait_until):
    notebook = lab.open("02")
    original = fingerprint(jupytext.read(folder("notebooks") / f"{notebook.path.stem}.py"))
    notebook.run(notebook.find("import bandits"))
    notebook.save()
    assert fingerprint(jupytext.read(notebook.path)) == original

    cell = notebook.find("exercises.check")
    notebook.write(cell, MINE)
    wait_until(lambda: b"?mine" in notebook.path.read_bytes(), "a save")
    lab.close_all()
    assert update(lab.folder) == []
    assert lab.open("02").cells()[cell]["source"] == MINE
    assert list(notebook.path.parent.glob("02_*")) == [notebook.path]


def test_the_manual_opens_as_a_page_to_read(lab):
    lab.command("docmanager:open", path="docs/learners.md")
    assert "Taking the course" in lab.page.locator(".jp-MarkdownViewer h1").inner_text()


def test_autosave_runs_every_three_seconds(lab):
    address = urljoin(lab.page.url, "/lab/api/settings/@jupyterlab/docmanager-extension:plugin")
    settings = lab.page.request.get(address).json()["schema"]["properties"]
    assert settings["autosaveInterval"]["default"] == 3


@pytest.mark.parametrize("release", ["this one", "0.1"])
def test_a_downloaded_lesson_is_uploaded_to_a_new_session(lab, tmp_path, wait_until, release):
    notebook = lab.open("03")
    cell = notebook.find("exercises.check")
    notebook.write(cell, MINE)
    with lab.page.expect_download() as download:
        lab.command("docmanager:download")
    download.value.save_as(kept := tmp_path / notebook.path.name)
    if release == "0.1":
        content = jupytext.read(kept)
        content.metadata["jupytext"] = {"formats": "ipynb,py:percent"}
        jupytext.write(content, kept)
    lab.close_all()
    update(lab.folder, reset=["03"])
    assert MINE not in saved(notebook)

    lab.command("filebrowser:go-to-path", path="notebooks")
    with lab.page.expect_file_chooser() as chooser:
        lab.page.locator('[title="Upload Files"]').click()
    chooser.value.set_files(kept)
    click(lab, "button", "Overwrite")
    lab.page.wait_for_selector(f'.lm-TabBar-tabLabel:text("{kept.name}")')
    assert lab.open("03").cells()[cell]["source"] == MINE
    lab.close_all()
    update(lab.folder, reset=["03"])


def test_the_file_list_shows_each_lesson_once_and_in_full(lab):
    update(lab.folder)
    lab.command("filebrowser:go-to-path", path="notebooks")
    names = lab.page.locator(".jp-DirListing-itemText")
    names.filter(has_text="16_").wait_for()
    scripts = sorted(folder("notebooks").glob("[0-9]*.py"))
    shown = [name for name in names.all_inner_texts() if name[0].isdigit()]
    assert shown == [f"{script.stem}.ipynb" for script in scripts]
    hidden = names.evaluate_all("names => names.map(name => name.scrollWidth - name.clientWidth)")
    assert max(hidden) < 30  # pixels: in a wide font, part of the longest name's ".ipynb"


def test_links_reach_sections_of_the_same_page_and_of_another(lab):
    from playwright.sync_api import expect

    def arrives_at(title):
        heading = lab.page.locator(".jp-MarkdownViewer h2", has_text=title).filter(visible=True)
        expect(heading).to_be_in_viewport(timeout=60_000)

    lab.command("docmanager:open", path="docs/glossary.md")
    lab.page.locator('.jp-MarkdownViewer a[href="#python-idioms"]').click()
    arrives_at("Python idioms")
    lab.close_all()
    (lab.folder / "links.md").write_text("[the symbols](docs/glossary.md#symbols)")
    lab.command("docmanager:open", path="links.md")
    click(lab, "link", "the symbols")
    arrives_at("Symbols")


def test_the_news_opens_as_a_page_that_leads_to_the_lessons(lab):
    assert first_page(lab.folder, ["Kept your <b>04_ucb</b>"]) == NEWS
    lab.command("docmanager:open", path=NEWS)
    lab.page.get_by_text("Kept your <b>04_ucb</b>").wait_for()
    click(lab, "link", "Go to the lessons")
    lab.page.wait_for_selector('.lm-TabBar-tabLabel:text("00_contents.ipynb")')


@contextmanager
def hold_first_write(lab):
    """Keep a save's PUT request from the server. Yields a function that waits for its route."""
    from tests.browser.driver import wait_until

    routes = []

    def hold_or_forward(route):
        if route.request.method == "PUT" and not routes:
            routes.append(route)
        else:
            route.continue_()

    def wait_for_route():
        return wait_until(lambda: lab.page.wait_for_timeout(1) or routes, "a PUT request")[0]

    with lab.page.route("**/api/contents/**", hold_or_forward):
        yield wait_for_route


def start_save(lab):
    lab.page.evaluate("void (window.lastSave = jupyterapp.shell.currentWidget.context.save())")


def wait_for_save_without_dialog(lab):
    lab.page.evaluate("void lastSave.then(() => window.lastSave = null)")
    lab.page.wait_for_function("!lastSave || document.querySelector('.jp-Dialog')")
    assert lab.page.locator(".jp-Dialog").all_inner_texts() == []


def test_saves_that_overlap_raise_no_conflict(lab):
    notebook = lab.create("overlap", "")
    notebook.save()
    with hold_first_write(lab) as wait_for_route:
        notebook.write(0, "first = 1")
        start_save(lab)
        route = wait_for_route()
        response = route.fetch()  # The file has changed, and the browser does not know yet.
        notebook.write(0, "second = 2")
        start_save(lab)
        lab.page.wait_for_timeout(500)
        route.fulfill(response=response)
        wait_for_save_without_dialog(lab)
    assert saved(notebook) == ["second = 2"]


def test_closing_after_a_save_does_not_cancel_the_next_one(lab):
    from tests.browser.driver import await_promise

    notebook = lab.create("closed", "")
    notebook.save()
    with hold_first_write(lab) as wait_for_route:
        notebook.write(0, "first = 1")
        script = "tab => { window.tabClosed = tab.context.save().then(() => tab.dispose()) }"
        lab.page.evaluate(f"({script})(jupyterapp.shell.currentWidget)")
        route = wait_for_route()
        notebook.write(0, "second = 2")
        start_save(lab)
        route.continue_()
        await_promise(lab.page, "window.tabClosed")
    assert saved(notebook) == ["second = 2"]


def test_a_notebook_reopened_during_a_save_has_the_saved_text(lab):
    notebook = lab.create("reopened", "")
    notebook.save()
    with hold_first_write(lab) as wait_for_route:
        notebook.write(0, "local = 1")
        start_save(lab)
        route = wait_for_route()
        lab.page.evaluate("jupyterapp.shell.currentWidget.dispose()")
        script = "path => void jupyterapp.commands.execute('docmanager:open', {path})"
        lab.page.evaluate(script, "notebooks/reopened.ipynb")
        lab.page.wait_for_timeout(500)
        route.continue_()
        assert lab.open("reopened").cells()[0]["source"] == "local = 1"


def test_a_rename_during_a_save_raises_no_conflict(lab):
    notebook = lab.create("old_name", "")
    notebook.save()
    with hold_first_write(lab) as wait_for_route:
        notebook.write(0, "local = 1")
        start_save(lab)
        route = wait_for_route()
        lab.page.evaluate("void jupyterapp.shell.currentWidget.context.rename('new_name.ipynb')")
        lab.page.wait_for_timeout(500)
        route.continue_()
        lab.page.wait_for_selector('.lm-TabBar-tabLabel:text("new_name.ipynb")')
        start_save(lab)
        wait_for_save_without_dialog(lab)
    assert not notebook.path.exists()
    assert b"local = 1" in notebook.path.with_stem("new_name").read_bytes()


def test_a_change_by_another_program_still_raises_a_conflict(lab, wait_until):
    notebook = lab.create("shared", "")
    notebook.save()
    jupytext.write(jupytext.reads("external = 1", "py:percent"), notebook.path)
    notebook.write(0, "local = 1")
    lab.page.get_by_text("File Changed").wait_for()
    assert saved(notebook) == ["external = 1"]
    click(lab, "button", "Overwrite")
    wait_until(lambda: b"local = 1" in notebook.path.read_bytes(), "the save")


def choose_from_file_menu(lab, command):
    click(lab, "menuitem", "File")
    lab.page.locator(f'.lm-Menu-item[data-command="{command}"]').click()


def fail_write(route):
    if route.request.method == "PUT":
        route.fulfill(status=500, json={"message": "No space left on device"})
    else:
        route.continue_()


def test_download_and_shut_down_keep_unsaved_edits(lab, wait_until):
    """This shuts the server down, so it must be the file's last test."""
    lab.command("docmanager:toggle-autosave")
    lab.create("unwritable", "").write(0, "local = 1")
    notebook = lab.create("unsaved_edits", "")
    notebook.cell(0).locator(".cm-content").click()
    lab.page.keyboard.type("one")
    with lab.page.expect_download() as download:
        choose_from_file_menu(lab, "docmanager:download")
    assert nbformat.read(download.value.path(), 4).cells[0].source == "one"

    notebook.cell(0).locator(".cm-content").click()
    lab.page.keyboard.type("_two")
    lab.page.route("**/api/contents/notebooks/unwritable.ipynb*", fail_write)
    choose_from_file_menu(lab, "filemenu:shutdown")
    lab.page.get_by_text("File Save Error for unwritable.ipynb").wait_for()
    lab.page.locator(".jp-Dialog-footer").get_by_role("button", name="Close").click()
    click(lab, "button", "Shut Down")
    wait_until(lambda: lab.page.wait_for_timeout(20) or lab.server.poll() is not None, "the exit")
    assert saved(notebook) == ["one_two"]
