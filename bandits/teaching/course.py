"""The paths of one assignment in a course directory, which has nbgrader's layout."""

from pathlib import Path

import nbformat
from nbformat import NotebookNode

from bandits.files import digest
from bandits.teaching import CommandError
from bandits.teaching.configuration import load_layout
from bandits.teaching.lessons import LESSON
from bandits.teaching.masters import complete_name


class Assignment:
    def __init__(self, root: Path, name: str) -> None:
        self.root = root.resolve()
        self.name = name
        self.layout = load_layout(self.root)
        self.source_path = self.get_path("source")
        self.release_path = self.get_path("release")
        self.records_directory = self.root / "records" / name

    def get_path(self, step: str, student: str = ".", suffix: str = ".ipynb") -> Path:
        """`step` is "source", "release", "submitted", "autograded" or "feedback"."""
        step_directory = getattr(self.layout, f"{step}_directory")
        return Path(self.layout.format_path(step_directory, student, self.name), self.name + suffix)

    def read_releases(self) -> list[NotebookNode]:
        """Return every notebook that students were given, newest first."""
        replaced = sorted(self.records_directory.glob("replaced/*/release.ipynb"), reverse=True)
        return [read_notebook(path) for path in (self.release_path, *replaced)]

    def list_data_paths(self) -> list[Path]:
        """Return the files and directories beside the source notebook, which students get too."""
        master_names = (f"{self.name}.py", f"{self.name}.md")
        paths = sorted(self.source_path.parent.glob("[!.]*"))
        return [path for path in paths if path.suffix != ".ipynb" and path.name not in master_names]

    def list_data_files(self) -> list[Path]:
        """Return the data paths, with each directory replaced by its files."""
        paths = [path for top in self.list_data_paths() for path in (top, *sorted(top.rglob("*")))]
        return [path for path in paths if path.is_file()]

    def compute_source_digest(self, source_content: bytes) -> str:
        """Return a digest of everything that scores depend on, apart from the submission."""
        return digest(b"".join([source_content, *map(Path.read_bytes, self.list_data_files())]))


def find_assignment(root: Path, name: str) -> Assignment:
    """Return an assignment that has been assigned, by its name or a prefix of it."""
    names = sorted(path.name for path in Assignment(root, "any").source_path.parents[1].glob("*/"))
    name = Path(name).stem
    if name not in names and (lesson := LESSON.fullmatch(name)):
        name = f"lesson{int(lesson[1]):02}"
    assignment = Assignment(root, complete_name(name, names) or name)
    if not (assignment.source_path.exists() and assignment.release_path.exists()):
        raise CommandError(
            f"{name} has not been assigned in {root}, which holds: {', '.join(names) or 'none'}. "
            "Use the course directory that `bandits assign` wrote."
        )
    return assignment


def read_notebook(path: Path) -> NotebookNode:
    notebook: NotebookNode = nbformat.read(path, as_version=4)
    return notebook


def serialize_notebook(notebook: NotebookNode) -> bytes:
    return str(nbformat.writes(notebook)).encode(errors="replace")
