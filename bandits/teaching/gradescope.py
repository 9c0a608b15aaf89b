"""The autograder zip that `assign --gradescope` writes. `autograder.py` runs inside it."""

import contextlib
import dataclasses
import io
import json
import math
import re
import stat
import sys
import zipfile
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from bandits import files, resources
from bandits.teaching import autograder, cells, grading, sandbox

DEFAULT_CONTAINER_MEGABYTES = 768
GRADER_MEGABYTES = 128  # reserved for the process that supervises the student's
DEFAULT_NOTEBOOK_MEGABYTES = DEFAULT_CONTAINER_MEGABYTES - GRADER_MEGABYTES
DEFAULT_TIMEOUT_MINUTES = 10
MAX_TIMEOUT_MINUTES = 40
EXCLUDED_PACKAGE_DIRECTORIES = ("assignments", "notebooks", "docs")  # these contain solutions

SETUP_SCRIPT = """\
#!/usr/bin/env bash
set -euo pipefail
cd "${AUTOGRADER:-/autograder}"
python3 -m pip --version || { apt-get update && apt-get install -y python3-pip; }
python3 -m pip install --target tools uv
export UV_PYTHON_INSTALL_DIR="$PWD/python" UV_NO_CACHE=1 UV_LINK_MODE=copy UV_COMPILE_BYTECODE=1
tools/bin/uv venv --managed-python --python %d.%d venv
tools/bin/uv pip install --python venv --requirements source/requirements.txt
site_packages="$(venv/bin/python -c 'import sysconfig; print(sysconfig.get_path("purelib"))')"
cp -r source/bandits "$site_packages"
venv/bin/python -m compileall -q "$site_packages/bandits"
chmod -R a+rX,go-w python venv
runuser -u nobody -- venv/bin/python -c "import bandits.teaching.runner"
"""
RUN_SCRIPT = """\
#!/usr/bin/env bash
set -euo pipefail
cd "${AUTOGRADER:-/autograder}"
mkdir -p results
exec venv/bin/python -m bandits.teaching.autograder
"""


def write_zip(
    path: Path, source: Path, releases: list[NotebookNode], data: list[Path], limits: sandbox.Limits
) -> None:
    """Write the autograder to `path`, and print the settings to enter in Gradescope."""
    notebook = nbformat.read(source, as_version=4)
    timeout_minutes = DEFAULT_TIMEOUT_MINUTES * math.ceil(limits.seconds / sandbox.Limits().seconds)
    context = sandbox.ExecutionContext(limits, data)
    settings = autograder.Settings(
        cell_seconds=limits.seconds,
        megabytes=limits.megabytes,
        timeout_seconds=60 * min(timeout_minutes, MAX_TIMEOUT_MINUTES),
        visible_tests=_find_visible_tests(notebook, releases[0], context),
    )
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        _add_member(archive, "setup.sh", SETUP_SCRIPT % sys.version_info[:2], mode=0o755)
        _add_member(archive, "run_autograder", RUN_SCRIPT, mode=0o755)
        _add_member(archive, "requirements.txt", _format_requirements())
        _add_member(archive, "settings.json", json.dumps(dataclasses.asdict(settings)))
        _add_member(archive, "releases.json", json.dumps(releases))
        _add_member(archive, "source.ipynb", source.read_bytes())
        for data_path in data:
            for name, content in _read_tree(data_path):
                _add_member(archive, f"data/{name}", content)
        for package_path in sorted(resources.PACKAGE.iterdir()):
            if package_path.name not in EXCLUDED_PACKAGE_DIRECTORIES:
                for name, content in _read_tree(package_path):
                    _add_member(archive, f"{resources.PACKAGE.name}/{name}", content)
    files.write(path, buffer.getvalue())
    print(_format_settings(notebook, settings))


def _find_visible_tests(
    source: NotebookNode, release: NotebookNode, context: sandbox.ExecutionContext
) -> list[str]:
    """Return the tests without hidden code that the model solution passes in the release.

    A test that uses a variable from hidden code can only be scored by the hidden run.
    """
    source_cells = cells.index_by_name(source)
    solved_release = nbformat.v4.new_notebook(
        cells=[
            source_cells[cells.get_name(cell)] if cells.get_role(cell) == "answer" else cell
            for cell in release.cells
        ]
    )
    scores = grading.grade_notebook(solved_release, context).scores
    return [
        name
        for name, cell in cells.index_by_name(release).items()
        if scores.get(name) == cells.get_points(cell)
        and cell.source.strip() == source_cells[name].source.strip()
    ]


def _add_member(
    archive: zipfile.ZipFile, name: str, content: str | bytes, mode: int = 0o644
) -> None:
    """Add a file with a fixed mode: the original's might deny it to the unprivileged user."""
    member = zipfile.ZipInfo(name)
    member.create_system = 3  # Unix
    member.external_attr = (stat.S_IFREG | mode) << 16
    archive.writestr(member, content, zipfile.ZIP_DEFLATED)


def _read_tree(root: Path) -> Iterator[tuple[str, bytes]]:
    """Yield each file at or under `root`: its path relative to `root.parent`, and its content."""
    for path in [root, *sorted(root.rglob("*"))]:
        relative_path = path.relative_to(root.parent)
        if path.is_file() and "__pycache__" not in relative_path.parts:
            yield relative_path.as_posix(), path.read_bytes()


def _format_requirements() -> str:
    """Pin the package's runtime dependencies to the installed versions."""
    lines = []
    for requirement in metadata.requires("bandits-course") or []:
        name = re.split(r"[^\w.-]", requirement)[0]
        if "extra ==" not in requirement and name != "jupyterlab":
            with contextlib.suppress(metadata.PackageNotFoundError):  # numba, on some platforms
                lines.append(f"{name}=={metadata.version(name)}\n")
    return "".join(sorted(lines))


def _format_settings(source: NotebookNode, settings: autograder.Settings) -> str:
    tests = [cell for cell in source.cells if cells.get_role(cell) == "test"]
    manual_questions = [
        f"{cells.get_name(cell)} ({cells.get_points(cell):g} points)"
        for cell in source.cells
        if cells.get_points(cell) and cells.get_role(cell) != "test"
    ]
    manual_grading = "disabled"
    if manual_questions:
        manual_grading = f"enabled; in Edit Outline, add {', '.join(manual_questions)}"
    container_megabytes = settings.megabytes + GRADER_MEGABYTES
    container = f"at least {container_megabytes} MB of memory"
    if container_megabytes <= DEFAULT_CONTAINER_MEGABYTES:
        container = f"the default (0.5 CPU, {DEFAULT_CONTAINER_MEGABYTES} MB)"
    return f"""\
In Gradescope, create a Programming Assignment with these settings:
  Autograder points:  {sum(map(cells.get_points, tests)):g}
  Manual grading:     {manual_grading}
  Base image:         Ubuntu 22.04, variant Base
  Container:          {container}
  Timeout:            {settings.timeout_seconds / 60:g} minutes"""
