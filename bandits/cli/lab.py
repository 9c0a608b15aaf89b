"""`bandits lab`: open JupyterLab in the learner's own copy of the lessons."""

from __future__ import annotations

import argparse
import html
import os
import subprocess
import sys
import sysconfig
import threading
from pathlib import Path

from bandits.files import digest, write
from bandits.resources import PACKAGE

FIRST_LESSON = "notebooks/01_the_feast.ipynb"
NEWS = "course-news.md"
WARMED = ".bandits-warmed"
JUPYTER_FLAGS = ("--no-browser", "--allow-root", "--debug")
JUPYTER_VALUES = ("port", "ip", "browser")


def add_command(subparsers: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    """Add `lab` to the `bandits` command."""
    parser = subparsers.add_parser(
        "lab",
        help="open your own copy of the lessons in JupyterLab",
        description="Copy the lessons into a folder of your own, and open JupyterLab there. "
        "Later runs bring in new versions of the lessons that you have not edited.",
        epilog="Any other JupyterLab option is passed on if you write it as --name=value.",
    )
    parser.add_argument(
        "folder", nargs="?", default="my-lessons", metavar="DIR", help="default: %(default)s"
    )
    parser.add_argument("--copy-only", action="store_true", help="do not open JupyterLab")
    parser.add_argument(
        "--reset",
        action="append",
        default=[],
        type=lambda number: number.zfill(2),
        metavar="NN",
        help="start this lesson afresh, and move yours to DIR/backups",
    )
    parser.add_argument(
        "--note", type=Path, metavar="FILE", help="Markdown to put at the top of each lesson"
    )
    jupyter = parser.add_argument_group("options for JupyterLab")
    for flag in JUPYTER_FLAGS:
        jupyter.add_argument(flag, dest="jupyter", action="append_const", const=flag)
    for name in JUPYTER_VALUES:
        option = f"--{name}={{}}".format
        jupyter.add_argument(
            f"--{name}", dest="jupyter", action="append", type=option, metavar=name.upper()
        )
    parser.set_defaults(run=run, jupyter=[])


def run(args: argparse.Namespace) -> None:
    """Bring the copy up to date and, unless asked not to, open it."""
    from bandits.cli.working_copy import update

    for option in args.jupyter:
        # In `--name value`, the value would be taken for the folder.
        if option not in JUPYTER_FLAGS and not (option.startswith("--") and "=" in option):
            raise ValueError(
                f"{option} is not understood. Give one folder, and write options for JupyterLab "
                "as --name=value."
            )
    folder = Path(args.folder).expanduser().resolve()
    note = args.note.read_text(encoding="utf-8-sig") if args.note else ""
    messages = update(folder, note, args.reset)
    print(*messages, f"Your lessons are in {folder / 'notebooks'}", sep="\n", flush=True)
    if not args.copy_only:
        launch(folder, first_page(folder, messages), args.jupyter)


def first_page(folder: Path, messages: list[str]) -> str:
    """Put the messages where JupyterLab shows them. Open there if any is new to the learner."""
    page = folder / NEWS
    seen = page.read_text(encoding="utf-8") if page.exists() else ""
    paragraphs = [f"<p>{html.escape(' '.join(message.split()))}</p>" for message in messages]
    if paragraphs:
        onward = "[Go to the lessons](notebooks/00_contents.ipynb)\n"
        write(page, "\n\n".join(["# News of your lessons", *paragraphs, onward]).encode())
    else:
        page.unlink(missing_ok=True)
    return FIRST_LESSON if all(paragraph in seen for paragraph in paragraphs) else NEWS


def compute_installation_stamp() -> bytes:
    """A digest that changes with the package's code and with the installed libraries."""
    # Installing or removing a library changes the time of the folder that holds it.
    sources = [*sorted(PACKAGE.rglob("*.py")), Path(sysconfig.get_path("platlib"))]
    return digest(repr([(path, path.stat().st_mtime_ns) for path in sources]).encode()).encode()


def warm_up(folder: Path) -> subprocess.Popen[bytes] | None:
    """Start compiling the policies, unless that has been done for this code and these libraries."""
    state = compute_installation_stamp()
    stamp = folder / WARMED
    if stamp.exists() and stamp.read_bytes() == state:
        return None
    process = subprocess.Popen(
        [sys.executable, "-m", "bandits.warm"],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        start_new_session=True,
    )

    def record() -> None:
        if process.wait() == 0:
            write(stamp, state)

    threading.Thread(target=record, daemon=True).start()
    return process


def launch(folder: Path, page: str, options: list[str]) -> None:
    """Run JupyterLab until it is shut down, and compile the policies while it opens."""
    for variable in "JUPYTER_CONFIG_PATH", "JUPYTER_PATH":  # for settings, and for the extension
        directories = [os.environ.get(variable), str(PACKAGE / "jupyter")]
        os.environ[variable] = os.pathsep.join(filter(None, directories))
    os.environ.setdefault("PYTHONSTARTUP", str(PACKAGE / "jupyter" / "kernel_startup.py"))
    os.chdir(folder)
    warming = warm_up(folder)
    try:
        from jupyterlab.labapp import LabApp

        place = [f"--ServerApp.root_dir={folder}", f"--LabApp.default_url=/lab/tree/{page}"]
        LabApp.launch_instance([*place, *options])
    finally:
        if warming:
            warming.terminate()
