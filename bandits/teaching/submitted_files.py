"""A submitted file, on disk or in a zip, which is read on demand and within size limits."""

import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import IO

from bandits.teaching import SubmissionError
from bandits.teaching.submission_paths import PathParts, split_path

MAX_FILE_BYTES = 50 * 2**20
# The limits on one student's zip, including the zips inside it.
MAX_ZIP_DEPTH = 2
MAX_ZIP_FILE_COUNT = 1000
MAX_ZIP_EXPANDED_BYTES = 250 * 2**20
HIDDEN_PREFIXES = (".", "__MACOSX", "__pycache__")
READ_ERRORS = (OSError, EOFError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error)


@dataclass(frozen=True)
class SubmittedFile:
    parts: PathParts
    size: int
    opener: Callable[[], IO[bytes]]
    error: str = ""  # why a student's zip was rejected; `read` raises it

    def __str__(self) -> str:
        return "/".join(self.parts)

    def read(self, max_bytes: int = MAX_FILE_BYTES) -> bytes:
        """Return up to `max_bytes` of the content, or raise `SubmissionError`."""
        if self.error:
            raise SubmissionError(self.error)
        if self.size > MAX_FILE_BYTES:
            raise SubmissionError(f"the file is larger than {MAX_FILE_BYTES // 2**20} MB")
        try:
            with self.opener() as stream:
                return stream.read(max_bytes)
        except READ_ERRORS as error:
            raise SubmissionError(f"the file cannot be read: {error}") from error

    @cached_property
    def is_notebook(self) -> bool:
        """Whether to grade the file. Browsers rename files, so the content counts too.

        A rejected zip counts as a notebook, so that its error reaches the grade sheet.
        """
        if self.error or self.parts[-1].lower().endswith((".ipynb", ".py")):
            return True
        try:
            head = self.read(2000)
        except SubmissionError:
            return False
        return b"{" in head[:8] and (b'"cells"' in head or b'"nbformat"' in head)

    @property
    def is_zip(self) -> bool:
        return self.parts[-1].lower().endswith(".zip") and not self.is_notebook

    @property
    def is_hidden(self) -> bool:
        return not self.parts or any(part.startswith(HIDDEN_PREFIXES) for part in self.parts)


def describe_local_file(path: Path, name: str) -> SubmittedFile:
    """Return the file at `path` under the relative path `name`. Links are not followed."""

    def open_file() -> IO[bytes]:
        if path.is_symlink() or not path.is_file():
            raise OSError("it is missing, or is a link")
        return path.open("rb")

    size = path.lstat().st_size if path.exists() else 0
    return SubmittedFile(split_path(name), size, open_file)


def iter_members(
    get_archive: Callable[[], zipfile.ZipFile], parent: PathParts = ()
) -> Iterator[SubmittedFile]:
    """Yield the files of the zip that `get_archive` returns, with paths below `parent`."""

    def open_member(member: zipfile.ZipInfo) -> IO[bytes]:
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # Python does not bound how far the other methods expand in one read.
            raise OSError("the zip uses an unsupported compression method, so unzip it first")
        return get_archive().open(member)

    for member in get_archive().infolist():
        parts = split_path(member.filename)
        if parts and not member.filename.endswith(("/", "\\")):
            yield SubmittedFile((*parent, *parts), member.file_size, partial(open_member, member))


def list_student_zip(file: SubmittedFile) -> list[SubmittedFile]:
    """Return the visible files in a student's zip. Raise `SubmissionError` if it is unusable."""
    members = []
    expanded_bytes = 0
    for member in _walk_student_zip(file, depth=1):
        members.append(member)
        expanded_bytes += member.size
        if len(members) > MAX_ZIP_FILE_COUNT:
            raise SubmissionError(f"the zip contains more than {MAX_ZIP_FILE_COUNT:,} files")
        if expanded_bytes > MAX_ZIP_EXPANDED_BYTES:
            raise SubmissionError(f"the zip expands to over {MAX_ZIP_EXPANDED_BYTES // 2**20} MB")
    return members


def _walk_student_zip(file: SubmittedFile, depth: int) -> Iterator[SubmittedFile]:
    """Yield each member, and after a member that is a zip, its contents or its error."""
    for member in iter_members(partial(load_student_zip, file), file.parts):
        if member.is_hidden:
            continue
        yield member
        if member.is_zip:
            try:
                if depth == MAX_ZIP_DEPTH:
                    raise SubmissionError(f"zips are nested more than {MAX_ZIP_DEPTH} deep")
                yield from _walk_student_zip(member, depth + 1)
            except SubmissionError as error:
                yield replace(member, size=0, error=str(error))


@lru_cache(maxsize=MAX_ZIP_DEPTH)
def load_student_zip(file: SubmittedFile) -> zipfile.ZipFile:
    """Open a student's zip in memory. The cache holds only the zips that are being read."""
    try:
        return zipfile.ZipFile(io.BytesIO(file.read()))
    except READ_ERRORS as error:
        raise SubmissionError(f"the zip cannot be read: {error}") from error
