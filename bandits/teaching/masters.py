"""Finding a master, and instantiating it as an nbgrader source notebook."""

import ast
import re
from pathlib import Path
from typing import Any

import jupytext
import nbformat
from nbformat import NotebookNode

from bandits import resources
from bandits.files import digest
from bandits.teaching import CommandError
from bandits.teaching.cells import has_tag

FORMAT = 1  # the version of the `bandits` metadata and of the course directory's layout
KERNELSPEC = {"display_name": "Python 3", "language": "python", "name": "python3"}
RULES = """\
**How this works.** Replace each `raise NotImplementedError()` with your code, and each
YOUR ANSWER HERE with your words. The cell under an answer tests it, and says nothing when all is
well. Hidden tests try other inputs, all within what the question states. Each test cell earns its
own points, so hand in whatever works.

You may add cells, and use NumPy, `math`, `bandits.argmax`, `bandits.draw` and `bandits.softmax`.
An answer that calls one of the module's own policies, bounds or estimators earns nothing. Before
you hand in this file, save it and run its last cell, which shows what the grader will see. An error
in one answer does not stop the others from earning their points."""


def list_bundled() -> dict[str, Path]:
    """Return the paths of the bundled masters, by name."""
    return {path.stem: path for path in sorted(resources.folder("assignments").glob("*.py"))}


def format_listing() -> str:
    """Return a table of the bundled masters: name, prerequisite lessons and title."""
    rows = [("NAME", "LESSONS", "TITLE")]
    for name, path in list_bundled().items():
        header = jupytext.read(path).cells[0].source
        lessons = re.findall(r"\*\*Lessons:\*\* ([^.]+)", header)[0]
        rows.append((name, lessons, header.splitlines()[0].partition("· ")[2]))
    table = "\n".join(f"{name:<18}{lessons:<16}{title}" for name, lessons, title in rows)
    return (
        f"{table}\n\nWrite one out with:     bandits assign NAME --course DIR --seed N\n"
        "Or a lesson's exercises: bandits assign lesson04 --course DIR"
    )


def complete_name(name: str, names: list[str]) -> str | None:
    """Return the only entry of `names` that is `name` or has the prefix `name_`, or else None."""
    if name in names:
        return name
    matches = [candidate for candidate in names if candidate.startswith(f"{name}_")]
    return matches[0] if len(matches) == 1 else None


def validate_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w-]*", name):
        raise CommandError(
            f"rename {name}: an assignment's name takes letters, digits, _ and - only"
        )
    return name


def find_master(name: str) -> Path:
    """Return the path of the master that `name` denotes: a file, or a bundled master."""
    if Path(name).is_file():
        validate_name(Path(name).stem)
        return Path(name)
    bundled_paths = list_bundled()
    full_name = complete_name(name, list(bundled_paths))
    if full_name is None:
        raise CommandError(
            f"{name!r} is not a file, a lesson's number or one of: {', '.join(bundled_paths)}"
        )
    return bundled_paths[full_name]


def instantiate(path: Path, seed: int) -> NotebookNode:
    """Read the master at `path`, and return its source notebook for `seed`."""
    try:
        cells = jupytext.read(path).cells
    except Exception as error:  # JSON, YAML, nbformat and jupytext each raise their own types
        raise CommandError(f"{path} cannot be read as a notebook: {error}") from error
    return build_source(path.stem, cells, seed)


def build_source(name: str, cells: list[NotebookNode], seed: int = 0) -> NotebookNode:
    """Substitute the parameters for `seed` into `cells`, and add nbgrader's metadata, in place."""
    parameters: dict[str, Any] = {}
    for cell in cells:
        if has_tag(cell, "instance"):
            cell_parameters = _evaluate_instance_cell(cell.source, seed)
            cell.source = "\n".join(f"{key} = {value!r}" for key, value in cell_parameters.items())
            parameters |= cell_parameters
    if seed and not parameters:
        raise CommandError(f'--seed would change nothing: no cell of {name} has the tag "instance"')
    for index, cell in enumerate(cells):
        if cell.cell_type == "markdown":
            for key, value in ({"RULES": RULES} | parameters).items():
                cell.source = cell.source.replace(f"<<{key}>>", str(value))
        _add_nbgrader_metadata(cell, str(index))
    metadata = {"format": FORMAT, "assignment": name, "seed": seed}
    notebook: NotebookNode = nbformat.v4.new_notebook(
        cells=cells, metadata={"kernelspec": KERNELSPEC, "bandits": metadata}
    )
    return notebook


def read_source(path: Path) -> NotebookNode:
    """Read a course's source notebook, and lock any cell that the instructor has added to it."""
    notebook: NotebookNode = nbformat.read(path, as_version=4)
    for cell in notebook.cells:
        if "nbgrader" not in cell.metadata:
            _add_nbgrader_metadata(cell, digest(cell.source.encode())[:6])
    return notebook


def _evaluate_instance_cell(source: str, seed: int) -> dict[str, Any]:
    """Execute `source` with `SEED` set to `seed`, and return its other upper-case variables."""
    namespace: dict[str, Any] = {"SEED": seed}
    try:
        exec(re.sub(r"(?m)^SEED *=.*$", "", source), namespace)
    except Exception as error:
        raise CommandError(f"the master's instance cell failed: {error!r}") from error
    parameters = {
        name: value for name, value in namespace.items() if name.isupper() and name != "SEED"
    }
    for name, value in parameters.items():
        try:
            ast.literal_eval(repr(value))
        except (ValueError, SyntaxError):
            raise CommandError(
                f"{name} in the instance cell must be made of plain numbers, strings, tuples or "
                "lists: use float(), int() or .tolist()"
            ) from None
    return parameters


def _add_nbgrader_metadata(cell: NotebookNode, id_suffix: str) -> None:
    """Expand `answer=`, `test=` and `points=`. Lock any other cell, unless it is empty code."""
    answer_name = cell.metadata.pop("answer", None)
    test_name = cell.metadata.pop("test", None)
    points = cell.metadata.pop("points", None)
    cell.metadata.pop("lines_to_next_cell", None)
    if test_name and points is None:
        raise CommandError(f"the test cell {test_name!r} needs points=N")
    is_empty_code = cell.cell_type == "code" and not re.search(r"(?m)^\s*[^#\s]", cell.source)
    if "nbgrader" not in cell.metadata and (answer_name or test_name or not is_empty_code):
        cell.metadata["nbgrader"] = {
            "schema_version": 3,
            "grade_id": answer_name or test_name or f"given-{id_suffix}",
            "grade": points is not None,
            "solution": answer_name is not None,
            "locked": answer_name is None,
            "task": False,
        }
        if points is not None:
            cell.metadata.nbgrader["points"] = points
    cell.id = f"cell-{id_suffix}"
