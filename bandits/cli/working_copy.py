"""Keep a learner's copy of the course up to date, without ever losing their work.

A manifest in the copy records a fingerprint of each file as we delivered it. A file that still has
that fingerprint is ours to replace. A lesson's fingerprint covers the text of its cells alone, so
running and saving it is not an edit.

Each delivered notebook also holds its lesson's version in its metadata. That travels with the
notebook when it is edited, downloaded and uploaded into another copy.
"""

import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from nbformat.v4 import new_markdown_cell

from bandits import resources
from bandits.cli import notebooks
from bandits.files import digest, write

MANIFEST = ".bandits-lab.json"
VERSION = 2  # in version 1 each lesson was a pair of files
FOLDERS = ("notebooks", "docs")  # side by side, as in the course, so that links between them work
LESSONS = "notebooks/[0-9][0-9]_*.py"
VERSION_KEY = "bandits_lesson_version"  # in a notebook's metadata


@dataclass
class Manifest:
    """What was last delivered, by each original's name."""

    fingerprints: dict[str, str] = field(default_factory=dict)
    versioned_lessons: set[str] = field(default_factory=set)  # delivered with VERSION_KEY


def update(copy: Path, note: str = "", reset: Collection[str] = ()) -> list[str]:
    """Create or refresh the copy, and start the lessons numbered in `reset` afresh.

    Returns what the learner should be told.
    """
    course = resources.folder("notebooks").parent
    if copy == course or any(copy.is_relative_to(course / name) for name in FOLDERS):
        raise ValueError(f"{copy} holds the course's originals. Name another folder for your copy.")
    if copy.exists() and not copy.is_dir():
        raise ValueError(f"{copy} is a file. Name a folder for your copy of the lessons.")
    numbers = sorted(path.name[:2] for path in course.glob(LESSONS))
    if unknown := sorted(set(reset) - set(numbers)):
        raise ValueError(f"There is no lesson {unknown[0]}. Choose from {' '.join(numbers)}.")
    manifest = read_manifest(copy / MANIFEST)
    messages: list[str] = []
    for original in course_files(course):
        name = original.relative_to(course).as_posix()
        if original.match(LESSONS):
            messages += update_lesson(original, copy, manifest, note, original.name[:2] in reset)
        else:
            messages += update_file(original, copy, name, manifest.fingerprints)
    write_manifest(copy / MANIFEST, manifest)
    return messages


def course_files(course: Path) -> Iterator[Path]:
    """The lessons' sources, the manual, and the pictures and data that they use."""
    for folder in FOLDERS:
        for path in sorted((course / folder).rglob("*")):
            hidden = any(part.startswith((".", "__")) for part in path.relative_to(course).parts)
            if path.is_file() and path.suffix != ".ipynb" and not hidden:
                yield path


def read_manifest(path: Path) -> Manifest:
    if not path.exists():
        return Manifest()
    try:
        manifest = json.loads(path.read_bytes())
        if manifest["version"] <= VERSION:
            return Manifest(dict(manifest["files"]), set(manifest.get("versioned_lessons", ())))
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(f"{path} is damaged. Delete it: your lessons will be kept.") from error
    raise ValueError(f"{path.parent} was made by a newer release of the course. Upgrade this one.")


def write_manifest(path: Path, manifest: Manifest) -> None:
    content = {
        "version": VERSION,
        "files": manifest.fingerprints,
        "versioned_lessons": sorted(manifest.versioned_lessons),
    }
    write(path, json.dumps(content, indent=1).encode())


def describe_kept_file(name: str, course_version: str) -> str:
    """The version makes each new release a new message, which the news page then shows."""
    return f"Kept your {name}, though the course now has another version ({course_version})."


def update_file(original: Path, copy: Path, name: str, delivered: dict[str, str]) -> Iterator[str]:
    """Deliver a file unless the learner has changed it."""
    path, content = copy / name, original.read_bytes()
    if original.suffix == ".md":
        content = with_anchors(original.read_text(encoding="utf-8")).encode()
    latest, theirs = digest(content), digest(path.read_bytes()) if path.exists() else None
    if theirs in (None, latest, delivered.get(name)):
        if theirs != latest:
            write(path, content)
        delivered[name] = latest
    elif delivered.get(name) != latest:
        yield f"{describe_kept_file(name, latest[:8])} To get it, rename yours."


def with_anchors(page: str) -> str:
    """Give each section the name by which GitHub links to it. JupyterLab's own keep capitals."""

    def anchor(match: re.Match[str]) -> str:
        if match["title"] is None:  # a block of code
            return match[0]
        name = re.sub(r"[^\w -]", "", match["title"].strip().lower()).replace(" ", "-")
        return f'\n<a id="{name}"></a>\n\n{match[0]}'

    return re.sub(r"^```(?s:.*?)^```|^##+ (?P<title>.+)", anchor, page, flags=re.MULTILINE)


def update_lesson(
    original: Path, copy: Path, manifest: Manifest, note: str, reset: bool
) -> Iterator[str]:
    """Deliver a lesson as one notebook, unless the learner has edited theirs."""
    name = f"notebooks/{original.name}"
    path = (copy / name).with_suffix(".ipynb")
    lesson = notebooks.read(original)
    version = lesson.metadata[VERSION_KEY] = notebooks.fingerprint(lesson)[:8]  # without the note
    if note:
        lesson.cells.insert(0, new_markdown_cell(note.strip()))
    latest = notebooks.fingerprint(lesson)
    unedited = {latest, manifest.fingerprints.get(name)}
    how_to_reset = f"add --reset {path.name[:2]} to the lab command. Yours then moves to backups."
    files = [path]
    try:
        yield from notebooks.unpair(path, unedited)
        existing = notebooks.read(path) if path.exists() else None
    except notebooks.Unreadable as error:
        if not reset:
            yield f"Left {path.stem} alone, as {error}. For a fresh one, {how_to_reset}"
            return
        files = [path, copy / name]
    if reset:
        for old in filter(Path.exists, files):
            yield f"Started {old.stem} afresh. Yours is now {notebooks.back_up(old)}"
        existing = None

    fingerprint = existing and notebooks.fingerprint(existing)
    if existing is None or fingerprint in unedited:
        if existing is None or fingerprint != latest:
            notebooks.save(lesson, path)
        elif existing.metadata.get(VERSION_KEY) != version:  # an earlier release delivered it
            notebooks.add_metadata(path, VERSION_KEY, version)
        manifest.fingerprints[name] = latest
        manifest.versioned_lessons.add(name)
    elif VERSION_KEY in existing.metadata:
        if existing.metadata[VERSION_KEY] != version:
            yield f"{describe_kept_file(path.stem, version)} To get it, {how_to_reset}"
    elif name in manifest.versioned_lessons:  # so this is not the notebook that we delivered
        yield (
            f"Kept your {path.stem}, which comes from an earlier release or from elsewhere. "
            f"To get the course's version ({version}), {how_to_reset}"
        )
    elif manifest.fingerprints.get(name) != latest:
        yield f"{describe_kept_file(path.stem, version)} To get it, {how_to_reset}"
