"""Changing a course directory's gradebook and files atomically, one command at a time.

A transaction writes its files to a staging directory, with a manifest named after its id. The
database transaction that changes the gradebook also stores that id, and is the only commit point.
The files are then moved to their targets. After a crash, the next command finishes that if the
gradebook has the manifest's id, and otherwise discards the staged files.
"""

import contextlib
import json
import secrets
import shutil
import sys
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

import filelock
import sqlalchemy
from nbgrader.api import Gradebook

from bandits import files
from bandits.teaching import CommandError
from bandits.teaching.configuration import open_gradebook

LOCK_PATH = "records/.lock"
STAGING_DIRECTORY = "records/.transaction"
LAST_COMMIT = sqlalchemy.Table(
    "bandits_last_commit", sqlalchemy.MetaData(), sqlalchemy.Column("id", sqlalchemy.String(32))
)


@dataclass
class FileChange:
    target: str  # relative to the course directory
    old_digest: str | None  # None if there was no file
    new_digest: str | None  # None to remove the target

    def get_staged_path(self, root: Path) -> Path:
        return root / STAGING_DIRECTORY / files.digest(self.target.encode())


class Transaction:
    """The uncommitted changes of one command. Create it with `begin_transaction`."""

    def __init__(self, root: Path, gradebook: Gradebook) -> None:
        self.gradebook = gradebook
        self._root = root
        self._id = secrets.token_hex(16)
        self._changes: dict[Path, FileChange] = {}
        self._invalidated_paths: list[Path] = []

    def write(self, path: Path, content: bytes) -> None:
        self._stage(path, files.digest(content))
        if path in self._changes:
            files.write(self.resolve(path), content)

    def remove(self, directory_or_file: Path) -> None:
        self._stage(directory_or_file, None)

    def invalidate(self, path: Path) -> None:
        """Delete a derived file just before the commit, so it never meets the new gradebook."""
        self._invalidated_paths.append(path)

    def resolve(self, path: Path) -> Path:
        """Return the path from which to read what this transaction last wrote to `path`."""
        change = self._changes.get(path)
        return change.get_staged_path(self._root) if change and change.new_digest else path

    def lock_gradebook(self) -> None:
        """Take the database's write lock, so Formgrader cannot change rows that are read next."""
        self.gradebook.db.execute(LAST_COMMIT.delete())
        self.gradebook.db.execute(LAST_COMMIT.insert().values(id=self._id))
        self.gradebook.db.expire_all()

    def prepare(self) -> None:
        """Do all that must precede the database's commit."""
        self.gradebook.db.commit()
        self.lock_gradebook()
        manifest = json.dumps([asdict(change) for change in self._changes.values()])
        files.write(self._root / STAGING_DIRECTORY / f"{self._id}.json", manifest.encode())
        for path in self._invalidated_paths:
            path.unlink(missing_ok=True)

    def _stage(self, path: Path, new_digest: str | None) -> None:
        old_digest = _compute_file_digest(path)
        self._changes.pop(path, None)
        if new_digest is None or new_digest != old_digest or path in self._invalidated_paths:
            target = path.relative_to(self._root, walk_up=True).as_posix()
            self._changes[path] = FileChange(target, old_digest, new_digest)


@contextlib.contextmanager
def lock_course(root: Path) -> Iterator[bool]:
    """Wait for other commands. Yield whether an interrupted commit had to be completed."""
    lock = filelock.FileLock(root / LOCK_PATH)
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        print(f"Waiting for another command that is using {root}.", file=sys.stderr, flush=True)
        lock.acquire()
    try:
        was_completed = False
        if (root / STAGING_DIRECTORY).exists():
            with open_gradebook(root) as gradebook:
                was_completed = _apply_staged_files(root, gradebook)
        if was_completed:
            print("The previous command was interrupted after its commit, and is now complete.")
        yield was_completed
    except sqlalchemy.exc.DBAPIError as error:
        raise CommandError(f"cannot use the gradebook in {root}: {error.orig}") from error
    finally:
        lock.release()


@contextlib.contextmanager
def begin_transaction(root: Path) -> Iterator[Transaction]:
    """Commit when the block ends, unless it raises. The caller holds `lock_course`."""
    with open_gradebook(root) as gradebook:
        LAST_COMMIT.create(gradebook.engine, checkfirst=True)
        with gradebook.engine.begin() as connection:
            # nbgrader commits after each call. In this mode its commits only flush.
            gradebook.db.remove()
            gradebook.db.configure(bind=connection, join_transaction_mode="rollback_only")
            transaction = Transaction(root, gradebook)
            yield transaction
            transaction.prepare()
            gradebook.db.remove()
        _apply_staged_files(root, gradebook)


def _apply_staged_files(root: Path, gradebook: Gradebook) -> bool:
    """Apply the staged changes if they were committed, and return whether they were."""
    staging_directory = root / STAGING_DIRECTORY
    with gradebook.engine.connect() as connection:
        commit_id = connection.scalar(LAST_COMMIT.select())
    manifest_path = staging_directory / f"{commit_id}.json"
    is_committed = manifest_path.exists()
    if is_committed:
        try:
            for fields in json.loads(manifest_path.read_bytes()):
                _apply_change(root, FileChange(**fields))
        except OSError as error:
            raise CommandError(
                f"the changes are committed, but a file could not be replaced: {error}. "
                "Close any program that has it open, and run `bandits grade` again."
            ) from error
        manifest_path.unlink()
    shutil.rmtree(staging_directory)
    return is_committed


def _apply_change(root: Path, change: FileChange) -> None:
    target = root / change.target
    staged_path = change.get_staged_path(root)
    if change.new_digest and not staged_path.exists():
        return  # moved before a crash
    current_digest = _compute_file_digest(target)
    if current_digest not in (None, change.old_digest, change.new_digest):
        backup_path = root / "records" / f"edited-{current_digest[:8]}-{target.name}"
        files.write(backup_path, target.read_bytes())
        print(f"{target} was edited during the command. The edited file is now {backup_path}.")
    if change.new_digest:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            staged_path.replace(target)
        except OSError:  # another file system, such as a shared drive for the release
            files.write(target, staged_path.read_bytes())
    elif target.is_dir():
        shutil.rmtree(target)
    else:
        target.unlink(missing_ok=True)


def _compute_file_digest(path: Path) -> str | None:
    return files.digest(path.read_bytes()) if path.is_file() else None
