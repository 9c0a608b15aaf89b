"""Run lessons and store each one's outputs in its paired notebook.

    python run.py refresh          every lesson
    python run.py refresh 03 04    some of them

The same lesson always gives the same file, so a diff shows only what really changed.
"""

import argparse
import os
import sys
from pathlib import Path
from typing import Any

import jupytext
import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode

NOTEBOOKS = Path(__file__).resolve().parents[1] / "notebooks"
WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
METADATA = {
    "jupytext": {"formats": "ipynb,py:percent"},
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}


class LessonError(Exception):
    """A lesson cannot be stored as it is."""


class StrictClient(NotebookClient):
    """Also notices errors and warnings that stop no cell, such as those in widget callbacks."""

    complaint = ""

    def process_message(self, msg: dict[str, Any], cell: NotebookNode, cell_index: int) -> Any:
        content = msg["content"]
        if msg["msg_type"] == "error" or content.get("name") == "stderr":
            text = content.get("text") or "\n".join(content["traceback"])
            self.complaint += f"this cell\n\n{cell.source}\n\nreported\n\n{text}\n"
        return super().process_message(msg, cell, cell_index)

    def on_comm_open_jupyter_widget(self, msg: dict[str, Any]) -> None:
        """Do not emulate the front end of an Output widget, whose state is not stored anyway.

        nbclient's emulation writes to the shell socket while it awaits the cell's reply there.
        The write can consume the socket's read event, and nbclient then waits until its timeout.
        """


def inputs(path: Path) -> list[tuple[str, str, list[str]]]:
    """What the two halves of a pair must share: each cell's kind, text and tags."""
    cells = jupytext.read(path).cells
    return [(cell.cell_type, cell.source, cell.metadata.get("tags", [])) for cell in cells]


def tidy(notebook: NotebookNode) -> NotebookNode:
    """Put a notebook in the stored form, which reads well without a kernel."""
    notebook.metadata = nbformat.from_dict(METADATA)
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
        for key in ("execution", "lines_to_next_cell"):
            cell.metadata.pop(key, None)
        if cell.cell_type == "code":
            cell.outputs = join_streams(cell.outputs)
            for output in cell.outputs:
                # Without its kernel, a widget view would hide the picture stored beside it.
                output.get("data", {}).pop(WIDGET_VIEW, None)
    return notebook


def join_streams(outputs: list[NotebookNode]) -> list[NotebookNode]:
    """Join neighbouring pieces of printed text, which the kernel splits by the clock."""
    joined: list[NotebookNode] = []
    for output in outputs:
        if joined and "name" in output and output.name == joined[-1].get("name"):
            joined[-1].text += output.text
        else:
            joined.append(output)
    return joined


def refresh(script: Path) -> None:
    """Run one lesson's .py, and write its .ipynb only if all went well."""
    stored = script.with_suffix(".ipynb")
    read_at = script.stat().st_mtime_ns
    if stored.exists() and stored.stat().st_mtime_ns > read_at and inputs(stored) != inputs(script):
        raise LessonError(
            f"{stored.name} has newer edits than {script.name}. Keep them with "
            f"`jupytext --sync {stored}`, or delete the notebook to drop them."
        )
    notebook = jupytext.read(script)
    client = StrictClient(notebook, kernel_name="python3", timeout=900, startup_timeout=300)
    environment = os.environ | {"BANDITS_PROGRESS": "0"}
    client.execute(cwd=script.parent, env=environment, transport_encryption="auto")
    if client.complaint:
        raise LessonError(client.complaint)
    stored.write_text(nbformat.writes(tidy(notebook)) + "\n", encoding="utf-8", newline="\n")
    # Jupytext takes the newer half of a pair as the edited one.
    os.utime(stored, ns=(read_at, read_at))


def lessons(numbers: list[str], suffix: str = ".py") -> list[Path]:
    """The lessons with these numbers, or all of them."""
    found = {path.name[:2]: path for path in sorted(NOTEBOOKS.glob(f"[0-9][0-9]_*{suffix}"))}
    try:
        return [found[number.zfill(2)] for number in numbers or found]
    except KeyError as error:
        sys.exit(f"There is no lesson {error}. Choose from {' '.join(found)}.")


def main() -> int:
    parser = argparse.ArgumentParser(description="Run lessons and store their outputs.")
    parser.add_argument("numbers", nargs="*", metavar="NN", help="default: every lesson")
    status = 0
    for script in lessons(parser.parse_args().numbers):
        try:
            refresh(script)
            print(f"{script.stem}: {script.with_suffix('.ipynb').stat().st_size // 1000} kB")
        except (LessonError, CellExecutionError, CellTimeoutError, DeadKernelError) as error:
            print(f"{script.stem} was not stored: {error}", file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
