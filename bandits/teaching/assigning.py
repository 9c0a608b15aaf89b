"""Validating a source notebook, and writing it to a course directory with its release."""

import sys
from dataclasses import replace
from pathlib import Path

from nbformat import NotebookNode

from bandits.files import digest
from bandits.teaching import CommandError, cells, gradebook, masters, sandbox
from bandits.teaching.course import Assignment, read_notebook, serialize_notebook
from bandits.teaching.manual_marks import migrate_archives
from bandits.teaching.records import load_records
from bandits.teaching.release import add_preview, build_reference, build_release
from bandits.teaching.transaction import Transaction, begin_transaction
from bandits.teaching.validation import validate_master


def read_seed(assignment: Assignment) -> int:
    if not assignment.source_path.exists():
        return 0
    return int(read_notebook(assignment.source_path).metadata.get("bandits", {}).get("seed", 0))


def assign_source(
    source: NotebookNode, assignment: Assignment, limits: sandbox.Limits, *, force: bool = False
) -> None:
    changed_names = _check_replacement(source, assignment, force)
    data_filenames = [path.name for path in assignment.list_data_paths()]
    release = add_preview(build_release(source), source, data_filenames)
    unavailable_reason = sandbox.find_unavailable_reason() if limits.sandboxed else None
    if unavailable_reason:
        limits = replace(limits, sandboxed=False)
    validate_master(source, sandbox.ExecutionContext(limits, assignment.list_data_paths()))

    with begin_transaction(assignment.root) as transaction:
        transaction.lock_gradebook()
        migrate_archives(transaction, assignment)
        reference = build_reference(source)
        messages = gradebook.register_cells(transaction.gradebook, assignment.name, reference)
        backup_directory = _write_notebooks(transaction, assignment, source, release)
    if changed_names:
        messages.append(
            f"Replaced: {changed_names}. The old source, with any edits, is in {backup_directory}."
        )
    print(
        f"{assignment.name}, seed {source.metadata.bandits.seed}, "
        f"{sum(map(cells.get_points, source.cells)):g} points. The model solution passes its tests."
    )
    print(*messages, f"Hand out this file:  {assignment.release_path}", sep="\n")
    print("The rest of the course directory holds the answers: keep it to yourself.")
    if unavailable_reason:
        print(f"`bandits grade` has no sandbox here, because {unavailable_reason}", file=sys.stderr)


def reassign_if_edited(
    assignment: Assignment, limits: sandbox.Limits, *, is_report_only: bool
) -> None:
    """Assign the course's own source again, unless it is the one that was last validated."""
    source_content = assignment.source_path.read_bytes()
    checksum = _compute_checksum(assignment, source_content, assignment.release_path.read_bytes())
    checksum_path = _get_checksum_path(assignment)
    if checksum_path.exists() and checksum_path.read_bytes() == checksum:
        return
    print(f"{assignment.source_path} is assigned again, since its files have changed.")
    try:
        assign_source(masters.read_source(assignment.source_path), assignment, limits)
    except CommandError as error:
        # Marks from release 0.2.0 or earlier, which validated less, must remain accessible.
        source_digest = assignment.compute_source_digest(source_content)
        graded_digests = {record.terms for record in load_records(assignment).values()}
        if not is_report_only or checksum_path.exists() or source_digest not in graded_digests:
            raise
        print(f"Marks may be wrong until you correct the master: {error}", file=sys.stderr)


def _check_replacement(source: NotebookNode, assignment: Assignment, force: bool) -> str:
    """Raise if `source` may not replace the current one. Return the names of the changed cells."""
    if not assignment.source_path.exists():
        return ""
    old_seed = read_seed(assignment)
    if source.metadata.bandits.seed != old_seed and load_records(assignment):
        raise CommandError(
            f"{assignment.name} has been graded here with seed {old_seed}. "
            "Give each class its own course directory."
        )
    old = _summarize_cells(masters.read_source(assignment.source_path))
    new = _summarize_cells(source)
    changed_names = ", ".join(name for name in old | new if old.get(name) != new.get(name))
    if changed_names and not force:
        raise CommandError(
            f"{assignment.source_path} (seed {old_seed}) differs in: {changed_names}. It may hold "
            "your own edits, and students may be working on it. To replace it, add --force."
        )
    return changed_names


def _summarize_cells(notebook: NotebookNode) -> dict[str, object]:
    return {
        name: (cell.source, cells.get_points(cell), cell.metadata.get("tags"))
        for name, cell in cells.index_by_name(notebook).items()
    }


def _write_notebooks(
    transaction: Transaction, assignment: Assignment, source: NotebookNode, release: NotebookNode
) -> Path:
    """Stage the source, the release and its data. Return the directory of the replaced pair."""
    source_content = serialize_notebook(source)
    release_content = serialize_notebook(release)
    targets = {
        "source.ipynb": (assignment.source_path, source_content),
        "release.ipynb": (assignment.release_path, release_content),
    }
    backup_count = len(list(assignment.records_directory.glob("replaced/*/")))
    backup_directory = assignment.records_directory / f"replaced/{backup_count + 1:03}"
    is_changed = any(path.exists() and path.read_bytes() != new for path, new in targets.values())
    for backup_name, (path, content) in targets.items():
        if is_changed and path.exists():
            transaction.write(backup_directory / backup_name, path.read_bytes())
        transaction.write(path, content)
    for path in assignment.list_data_files():
        relative_path = path.relative_to(assignment.source_path.parent)
        transaction.write(assignment.release_path.parent / relative_path, path.read_bytes())
    checksum = _compute_checksum(assignment, source_content, release_content)
    transaction.write(_get_checksum_path(assignment), checksum)
    return backup_directory


def _compute_checksum(assignment: Assignment, source: bytes, release: bytes) -> bytes:
    return f"{assignment.compute_source_digest(source)} {digest(release)}\n".encode()


def _get_checksum_path(assignment: Assignment) -> Path:
    return assignment.records_directory / "validated.txt"
