"""The learner's copy of the lessons, and the command that makes it."""

import functools
import json
import operator
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import unquote, urlsplit

import jupytext
import nbformat
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bandits import resources
from bandits.cli import lab
from bandits.cli import main as cli
from bandits.cli.working_copy import MANIFEST, VERSION, VERSION_KEY, update, with_anchors
from tools.refresh import METADATA, inputs, lessons


class Course:
    """A one-lesson course, and a learner's copy of it."""

    def __init__(self, root, patch, paired=False):
        self.source, self.copy = root / "course", root / "my copy"
        self.original = self.source / "notebooks" / "01_first.py"
        self.script = self.copy / "notebooks" / "01_first.py"
        self.notebook = self.script.with_suffix(".ipynb")
        self.clock = 2_000_000_000
        (self.source / "notebooks").mkdir(parents=True)
        (self.source / "docs").mkdir()
        patch.setattr(resources, "folder", self.source.joinpath)
        self.release("one")
        assert self.update() == []
        if paired:  # as release 0.1 left it
            for half in self.notebook, self.script:
                jupytext.write(jupytext.read(self.original), half)
            fingerprints = json.loads((self.copy / MANIFEST).read_bytes())["files"]
            (self.copy / MANIFEST).write_text(json.dumps({"version": 1, "files": fingerprints}))

    def release(self, word):
        cells = [nbformat.v4.new_markdown_cell("# 鸡 ε"), nbformat.v4.new_code_cell(f"x = {word}")]
        lesson = nbformat.v4.new_notebook(cells=cells, metadata=METADATA)
        jupytext.write(lesson, self.original, fmt="py:percent")
        (self.source / "docs" / "guide.md").write_text(word)

    def update(self, note="", reset=()):
        return update(self.copy, note, reset)

    def save(self, path, change):
        notebook = jupytext.read(path)
        change(notebook.cells)
        jupytext.write(notebook, path)
        self.clock += 10
        os.utime(path, (self.clock, self.clock))

    def edit(self, word, path=None):
        self.save(
            path or self.notebook, lambda cells: cells.append(nbformat.v4.new_code_cell(word))
        )

    def run_all(self):
        output = nbformat.v4.new_output("stream", text="printed")
        self.save(self.notebook, lambda cells: cells[1].outputs.append(output))
        self.edit("")

    def text(self):
        """The lesson, which must be one file that nothing will pair again."""
        assert list(self.notebook.parent.iterdir()) == [self.notebook]
        assert "jupytext" not in nbformat.read(self.notebook, 4).metadata
        return self.notebook.read_text("utf-8")

    def backups(self):
        return "".join(path.read_text("utf-8") for path in self.copy.glob("backups/*"))


@pytest.fixture
def course(tmp_path, monkeypatch):
    return Course(tmp_path, monkeypatch)


@pytest.fixture
def paired(tmp_path, monkeypatch):
    return Course(tmp_path, monkeypatch, paired=True)


def test_a_lesson_that_was_only_run_keeps_its_outputs_until_there_is_a_new_one(course):
    course.run_all()
    before = course.text()
    assert course.update() == []
    assert course.text() == before
    course.release("two")
    assert course.update() == []
    assert "x = two" in course.text()
    assert (course.copy / "docs" / "guide.md").read_text() == "two"


def test_an_edit_outlives_a_release(course):
    course.edit("a = 1\n# %%\nb = 2")
    before = course.text()
    assert course.update() == []
    course.release("two")
    (message,) = course.update()
    assert "Kept your 01_first" in message and "--reset 01" in message
    assert course.text() == before


def get_opening_page(course, note=""):
    return lab.first_page(course.copy, course.update(note))


@pytest.mark.parametrize("edited_file", ["lesson", "manual"])
def test_the_news_opens_once_for_each_version_of_an_edited_file(course, edited_file):
    if edited_file == "lesson":
        course.edit("mine")
    else:
        (course.copy / "docs" / "guide.md").write_text("mine")
    for word in "two", "three", "four":
        course.release(word)
        assert [get_opening_page(course) for _ in range(2)] == [lab.NEWS, lab.FIRST_LESSON]


@pytest.mark.parametrize("has_version", [True, False], ids=["this release", "release 0.2"])
def test_the_news_reports_an_uploaded_lesson_of_an_older_version(course, has_version):
    course.edit("mine")
    download = nbformat.read(course.notebook, 4)
    if not has_version:
        del download.metadata[VERSION_KEY]
    for word in "two", "three":
        course.release(word)
        course.notebook.unlink()
        assert get_opening_page(course) == lab.FIRST_LESSON
        nbformat.write(download, course.notebook)
        assert get_opening_page(course) == lab.NEWS
        assert "Kept your 01_first" in (course.copy / lab.NEWS).read_text()
        assert "mine" in course.text()


def test_a_copy_from_an_earlier_release_keeps_its_outputs_and_reports_uploads(paired):
    paired.run_all()
    download = nbformat.read(paired.notebook, 4)
    download.cells[1].source = "x = an_older_version"
    assert paired.update() == []
    assert "printed" in paired.text() and VERSION_KEY in paired.text()
    nbformat.write(download, paired.notebook)
    (message,) = paired.update()
    assert "Kept your 01_first" in message


def test_an_uploaded_lesson_of_the_current_version_is_no_news(course):
    course.update(note="> Binder does not keep your work.")
    course.edit("mine")
    download = course.notebook.read_bytes()
    course.update(reset=["01"])
    course.notebook.write_bytes(download)
    assert course.update() == []


def test_a_deleted_lesson_comes_back_new(course):
    course.edit("mine")
    course.update()
    course.notebook.unlink()
    assert course.update() == []
    assert inputs(course.notebook) == inputs(course.original)


def test_each_reset_gives_the_latest_lesson_and_keeps_its_own_backup(course):
    course.release("two")
    for word in "first try", "second try":
        course.edit(word)
        before = course.notebook.read_bytes()
        (message,) = course.update(reset=["01"])
        assert Path(message.partition("Yours is now ")[2]).read_bytes() == before
        assert inputs(course.notebook) == inputs(course.original)
    assert "first try" in course.backups() and "second try" in course.backups()
    assert course.update() == []


def test_resetting_a_lesson_that_does_not_exist_changes_nothing(course, capsys):
    course.edit("mine")
    assert cli.main(["lab", str(course.copy), "--copy-only", "--reset", "1", "--reset", "7"]) == 1
    assert "no lesson 07. Choose from 01." in capsys.readouterr().err
    assert "mine" in course.text()


@pytest.mark.parametrize("half", ["script", "notebook"])
def test_an_edit_to_either_half_of_a_pair_joins_the_outputs(paired, half):
    paired.run_all()
    paired.edit("mine", getattr(paired, half))
    assert paired.update() == []
    assert "mine" in paired.text() and "printed" in paired.text()


@pytest.mark.parametrize("first, second", [("notebook", "script"), ("script", "notebook")])
def test_halves_edited_apart_are_both_kept(paired, first, second):
    paired.edit("earlier", getattr(paired, first))
    paired.edit("later", getattr(paired, second))
    (message,) = paired.update()
    (backup,) = (paired.copy / "backups").iterdir()
    assert str(backup) in message
    assert "earlier" in paired.backups() and "later" in paired.text()


def test_a_cell_that_the_script_would_split_stays_whole(paired):
    paired.edit("a = 1\n# %%\nb = 2")
    jupytext.write(jupytext.read(paired.notebook), paired.script)
    os.utime(paired.script, (paired.clock + 1, paired.clock + 1))
    assert paired.update() == []
    assert inputs(paired.notebook)[-1][1] == "a = 1\n# %%\nb = 2"


@pytest.mark.parametrize("kept, lost", [("notebook", "script"), ("script", "notebook")])
def test_one_half_of_a_pair_is_enough(paired, kept, lost):
    paired.edit("mine", getattr(paired, kept))
    getattr(paired, lost).unlink()
    assert paired.update() == []
    assert "mine" in paired.text()


def test_a_script_that_the_learner_exported_is_left_alone(course):
    course.script.write_text("print('mine')")
    course.update()
    course.update(reset=["01"])
    assert course.script.read_text() == "print('mine')"
    assert inputs(course.notebook) == inputs(course.original)


def test_other_files_that_the_learner_changed_are_kept(course):
    guide = course.copy / "docs" / "guide.md"
    guide.write_text("mine")
    assert course.update() == []
    course.release("two")
    assert "Kept your docs/guide.md" in course.update()[0]
    assert guide.read_text() == "mine"


def test_an_unreadable_lesson_is_left_alone_until_it_is_reset(paired):
    paired.notebook.write_text('{"cells": [my work')
    paired.edit("mine", paired.script)
    paired.release("two")
    assert "01_first.ipynb cannot be read" in paired.update()[0]
    assert paired.notebook.read_text() == '{"cells": [my work' and paired.script.exists()
    paired.update(reset=["01"])
    assert "my work" in paired.backups() and "mine" in paired.backups()
    assert "x = two" in paired.text()


def list_json_paths(value, prefix=()):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield (*prefix, key)
            yield from list_json_paths(value[key], (*prefix, key))


@pytest.mark.filterwarnings("ignore")  # nbformat's, about each malformed notebook
@pytest.mark.parametrize("is_paired", [False, True])
@pytest.mark.parametrize("replacement", ["deleted", None, 7, "text", [7], {}], ids=repr)
def test_no_malformed_field_crashes_the_command_or_loses_work(
    tmp_path, monkeypatch, is_paired, replacement
):
    course = Course(tmp_path, monkeypatch, paired=is_paired)
    course.run_all()
    course.edit("my_work")
    original = course.notebook.read_bytes()
    for *parents, key in list_json_paths(json.loads(original)):
        content = json.loads(original)
        container = functools.reduce(operator.getitem, parents, content)
        if replacement == "deleted":
            del container[key]
        else:
            container[key] = replacement
        course.notebook.write_text(text := json.dumps(content))
        if is_paired:
            jupytext.write(jupytext.read(course.original), course.script)
            course.edit("script_edit", course.script)
        course.update()
        course.update(reset=["01"])
        assert inputs(course.notebook) == inputs(course.original), (parents, key)
        assert ("my_work" in course.backups()) == ("my_work" in text), (parents, key)
        shutil.rmtree(course.copy / "backups")


def test_a_cell_without_source_is_reported_and_left_alone(course):
    content = json.loads(course.notebook.read_bytes())
    del content["cells"][1]["source"]
    course.notebook.write_text(json.dumps(content))
    (message,) = course.update()
    assert "'source' of cell 2 must be a string" in message and "--reset 01" in message
    assert json.loads(course.notebook.read_bytes()) == content


def test_without_its_manifest_nothing_is_overwritten(course):
    (course.copy / MANIFEST).unlink()
    course.release("two")
    course.update()
    assert "x = one" in course.text()


@pytest.mark.parametrize(
    "text, cause",
    [("{", "damaged"), ("[]", "damaged"), (json.dumps({"version": VERSION + 1}), "newer")],
)
def test_a_manifest_that_we_cannot_use_is_refused(course, text, cause):
    (course.copy / MANIFEST).write_text(text)
    with pytest.raises(ValueError, match=cause):
        course.update()


@pytest.mark.parametrize("inside", [".", "notebooks", "docs/mine"])
def test_the_originals_are_never_the_copy(course, inside):
    with pytest.raises(ValueError, match="originals"):
        update(course.source / inside)


def test_a_note_heads_the_lesson_and_is_not_an_edit(course):
    course.update("> Download your work.\n")
    assert inputs(course.notebook)[0][:2] == ("markdown", "> Download your work.")
    assert course.update() == []
    assert len(inputs(course.notebook)) == 2


@pytest.mark.slow
@given(
    st.lists(
        st.sampled_from(["script", "notebook", "run", "release", "update", "reset"]), max_size=8
    )
)
def test_no_order_of_events_loses_an_edit(events):
    with tempfile.TemporaryDirectory() as root, pytest.MonkeyPatch.context() as patch:
        course = Course(Path(root), patch, paired=True)
        edits = []
        for number, event in enumerate(events):
            if event == "release":
                course.release(f"release_{number}")
            elif event == "run":
                course.run_all()
            elif event in ("update", "reset"):
                course.update(reset=["01"] * (event == "reset"))
            elif getattr(course, event).exists():
                edits.append(f"edit_{number}")
                course.edit(edits[-1], getattr(course, event))
        course.update()
        assert all(edit in course.text() + course.backups() for edit in edits)
        if not edits:
            assert inputs(course.original)[1][1] in course.text()


@pytest.mark.slow
def test_the_real_course_is_copied_without_outputs_and_is_then_left_alone(tmp_path):
    assert cli.main(["lab", str(tmp_path), "--copy-only"]) == 0
    assert (tmp_path / lab.FIRST_LESSON).exists()
    assert not list(tmp_path.glob("notebooks/[0-9]*.py"))
    for script in lessons([]):
        notebook = tmp_path / "notebooks" / f"{script.stem}.ipynb"
        assert inputs(notebook) == inputs(script)
        assert not any(cell.get("outputs") for cell in jupytext.read(notebook).cells)
    times = {path: path.stat().st_mtime_ns for path in tmp_path.glob("*/*")}
    assert update(tmp_path) == []
    assert times == {path: path.stat().st_mtime_ns for path in tmp_path.glob("*/*")}


def read_markdown(path):
    if path.suffix == ".md":
        return path.read_text("utf-8")
    cells = nbformat.read(path, 4).cells
    return "\n\n".join(cell.source for cell in cells if cell.cell_type == "markdown")


@pytest.mark.slow
def test_every_link_in_a_copy_resolves(tmp_path):
    from bs4 import BeautifulSoup
    from markdown_it import MarkdownIt

    update(tmp_path)
    pages = {
        path.resolve(): BeautifulSoup(MarkdownIt().render(read_markdown(path)), "html.parser")
        for path in [*tmp_path.glob("docs/*.md"), *tmp_path.glob("notebooks/*.ipynb")]
    }
    links = [
        (path, urlsplit(element.get("href") or element["src"]))
        for path, page in pages.items()
        for element in page.select("a[href], img[src]")
    ]
    assert len(links) > 200
    for path, link in links:
        if not link.scheme:
            target = (path.parent / unquote(link.path)).resolve() if link.path else path
            assert target.is_file() and target.is_relative_to(tmp_path.resolve()), (path, link)
            assert not link.fragment or pages[target].find(id=link.fragment), (path, link)


def test_sections_get_the_names_that_links_use_and_code_is_left_alone():
    code = "```sh\n## not a section\n```\n"
    page = with_anchors(f"# Title\n{code}## Colab and hubs\n{code}### What's in `lab`?\n")
    assert re.findall('id="(.*)"', page) == ["colab-and-hubs", "whats-in-lab"]
    assert page.count(code) == 2


def test_jupyterlab_opens_at_the_news_once_for_each_message_which_stays_text(tmp_path):
    pages = [lab.first_page(tmp_path, news) for news in (["<b>", "x"], ["<b>"], ["<b>", "y"])]
    assert pages == [lab.NEWS, lab.FIRST_LESSON, lab.NEWS]
    assert "<p>&lt;b&gt;</p>" in (tmp_path / lab.NEWS).read_text()
    assert lab.first_page(tmp_path, []) == lab.FIRST_LESSON
    assert not (tmp_path / lab.NEWS).exists()


@pytest.mark.slow
def test_the_warm_up_is_repeated_only_after_a_failure_or_a_change(tmp_path, monkeypatch):
    (source := tmp_path / "policy.py").touch()
    monkeypatch.setattr(lab, "PACKAGE", tmp_path)
    start, statuses = subprocess.Popen, [1, 0, 1]
    monkeypatch.setattr(
        subprocess,
        "Popen",
        lambda *_, **__: start([sys.executable, "-c", f"raise SystemExit({statuses.pop(0)})"]),
    )
    assert lab.warm_up(tmp_path).wait() == 1
    assert lab.warm_up(tmp_path).wait() == 0
    deadline = time.monotonic() + 60
    while not (tmp_path / lab.WARMED).exists() and time.monotonic() < deadline:
        time.sleep(0.01)
    assert lab.warm_up(tmp_path) is None
    os.utime(source, (1, 1))
    assert lab.warm_up(tmp_path).wait() == 1


def test_options_reach_jupyterlab_and_are_not_taken_for_the_folder(course, monkeypatch, tmp_path):
    launches = []
    monkeypatch.setattr(lab, "launch", lambda *given: launches.append(given))
    monkeypatch.chdir(tmp_path)
    assert cli.main(["lab", "--port", "8899", "--no-browser", "--log-level=WARN"]) == 0
    options = ["--port=8899", "--no-browser", "--log-level=WARN"]
    assert launches == [(tmp_path.resolve() / "my-lessons", lab.FIRST_LESSON, options)]
    assert cli.main(["lab", "--log-level", "WARN"]) == 1
    assert not (tmp_path / "WARN").exists()


def test_a_file_in_place_of_the_folder_is_a_one_line_error(course, capsys):
    assert cli.main(["lab", str(course.notebook), "--copy-only"]) == 1
    assert "is a file" in capsys.readouterr().err
