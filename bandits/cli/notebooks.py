"""The notebooks in a learner's copy: reading, comparing, backing up and unpairing them."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path

import jupytext
import nbformat
from jupytext.combine import combine_inputs_with_outputs
from nbformat import NotebookNode

from bandits.files import digest, write


class Unreadable(ValueError):
    """A file is not the notebook that its name says."""


@contextmanager
def report_unreadable(path: Path) -> Iterator[None]:
    """Raise Unreadable for any error: JSON, YAML, nbformat and Jupytext each raise their own."""
    try:
        yield
    except Exception as error:
        raise Unreadable(f"{path.name} cannot be read: {error}") from error


def read(path: Path) -> NotebookNode:
    with report_unreadable(path):
        notebook: NotebookNode = jupytext.read(path)  # which lets a malformed cell through
        for number, cell in enumerate(notebook.cells, start=1):
            for key in "cell_type", "source":
                if not isinstance(cell.get(key), str):
                    raise ValueError(f"{key!r} of cell {number} must be a string")
    return notebook


def save(notebook: NotebookNode, path: Path) -> None:
    """Write a notebook that Jupytext will not pair with a script."""
    notebook.metadata.pop("jupytext", None)
    write(path, nbformat.writes(notebook).encode())


def add_metadata(path: Path, key: str, value: str) -> None:
    """Set one entry of a notebook's metadata, and keep everything else as it is."""
    content = json.loads(path.read_bytes())
    content.setdefault("metadata", {})[key] = value
    write(path, json.dumps(content, indent=1).encode())


def fingerprint(notebook: NotebookNode) -> str:
    """Sums up the cells' text. JupyterLab adds an empty cell when you run the last one."""
    cells = [(cell.cell_type, cell.source.strip()) for cell in notebook.cells]
    return digest(json.dumps([cell for cell in cells if cell[1]]).encode())


def back_up(path: Path) -> Path:
    """Move a lesson's file to the copy's backups, under a name that no other content has."""
    name = f"{path.stem}-{date.today()}-{digest(path.read_bytes())[:8]}{path.suffix}"
    backups = path.parents[1] / "backups"
    backups.mkdir(exist_ok=True)
    return path.replace(backups / name)


def is_paired(notebook: NotebookNode) -> bool:
    options = notebook.metadata.get("jupytext")
    return isinstance(options, dict) and "formats" in options


def unpair(path: Path, unedited: set[str | None]) -> Iterator[str]:
    """Join a lesson that release 0.1 left as a notebook and a script into the notebook alone.

    The half that was edited last wins, and edits in the other are backed up.
    """
    script = path.with_suffix(".py")
    notebook = read(path) if path.exists() else None
    text = read(script) if script.exists() else None
    with report_unreadable(path):  # converting a notebook uses every part of it
        if text is not None and is_paired(text):  # any other script is the learner's own
            yield from join_pair(path, notebook, text, unedited)
        elif notebook is not None and is_paired(notebook):
            save(notebook, path)


def join_pair(
    path: Path, notebook: NotebookNode | None, text: NotebookNode, unedited: set[str | None]
) -> Iterator[str]:
    """Save at `path` what `notebook` and its script `text` hold, and delete the script."""
    script = path.with_suffix(".py")
    spare = fingerprint(text) in unedited
    if notebook is None:
        notebook = text
    # A `# %%` comment splits a cell in the script, so compare the halves as scripts.
    elif not spare and fingerprint(as_script(notebook)) != fingerprint(text):
        differed = f"The two files of {path.stem} differed. The older one is now"
        edited = fingerprint(notebook) not in unedited
        if edited and path.stat().st_mtime_ns > script.stat().st_mtime_ns:
            yield f"{differed} {back_up(script)}"
        else:
            notebook = combine_inputs_with_outputs(text, notebook)
            if edited:
                yield f"{differed} {back_up(path)}"
    save(notebook, path)
    script.unlink(missing_ok=True)


def as_script(notebook: NotebookNode) -> NotebookNode:
    again: NotebookNode = jupytext.reads(jupytext.writes(notebook, "py:percent"), "py:percent")
    return again
