"""Read a directory or a zip of submissions. Nothing is extracted to disk or modified."""

import contextlib
import re
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from bandits.teaching import CommandError, SubmissionError, submission_paths, submitted_files
from bandits.teaching.course import Assignment
from bandits.teaching.students import SubmitterIdentity
from bandits.teaching.submitted_files import SubmittedFile, describe_local_file

__all__ = ["SubmittedFile", "describe_local_file", "open_submissions"]

MAX_BATCH_BYTES = 4 * 2**30  # of the notebooks and the students' zips
MAX_BATCH_FILE_COUNT = 50_000
AUXILIARY_FILENAME = re.compile(
    r"(?i)\.(csv|xlsx|xml|yml|ini|db)$|^(index\.html|readme.*|timestamp\.txt)$"
)


@contextlib.contextmanager
def open_submissions(
    path: Path, assignment: Assignment, known: list[SubmitterIdentity], encoding: str = "utf-8"
) -> Iterator[list[tuple[SubmitterIdentity, SubmittedFile]]]:
    """Yield each file with its submitter. The files are readable until the context exits.

    A student's own zip is replaced by its contents, which all belong to the zip's submitter.
    """
    if not path.exists():
        raise CommandError(f"{path} does not exist")
    with contextlib.ExitStack() as stack:
        stack.callback(submitted_files.load_student_zip.cache_clear)
        limits = _BatchLimits(path)
        files = limits.collect_files(_iter_files(path, assignment, encoding, stack))
        paths = [file.parts for file in files]
        zip_paths = [file.parts for file in files if file.is_zip]
        notebook_paths = [file.parts for file in files if file.is_notebook]
        submitters = submission_paths.identify_submitters(
            paths, notebook_paths or zip_paths, path.stem, assignment.name, known
        )
        batch = [
            (submitter, member)
            for submitter, file in zip(submitters, files, strict=True)
            for member in _expand_file(file, submitter, limits)
            if submitter.platform
            or member.is_notebook
            or not AUXILIARY_FILENAME.search(member.parts[-1])
        ]
        if not any(file.is_notebook and not file.error for _, file in batch):
            errors = [f"{file}: {file.error}" for _, file in batch if file.error]
            raise CommandError("\n".join([f"{path} holds no notebook", *errors]))
        yield batch


class _BatchLimits:
    """Counts the files and bytes of one batch, and raises `CommandError` above the limits."""

    def __init__(self, origin: Path) -> None:
        self.origin = origin
        self.file_count = 0
        self.byte_count = 0

    def collect_files(self, files: Iterable[SubmittedFile]) -> list[SubmittedFile]:
        """Return the visible files, sorted by path. Of two with one path, the last is kept."""
        by_path = {}
        for file in files:
            self.file_count += 1
            if self.file_count > MAX_BATCH_FILE_COUNT:
                raise self._build_error(f"{MAX_BATCH_FILE_COUNT:,} files")
            if file.is_hidden:
                continue
            by_path[file.parts] = file
            if file.size <= submitted_files.MAX_FILE_BYTES and (file.is_notebook or file.is_zip):
                self.byte_count += file.size
            if self.byte_count > MAX_BATCH_BYTES:
                raise self._build_error(f"{MAX_BATCH_BYTES // 2**30} GB")
        return [by_path[parts] for parts in sorted(by_path)]

    def _build_error(self, limit: str) -> CommandError:
        return CommandError(f"{self.origin} contains more than {limit}: grade it in parts")


def _expand_file(
    file: SubmittedFile, submitter: SubmitterIdentity, limits: _BatchLimits
) -> list[SubmittedFile]:
    """Return the contents of a student's zip that contains a notebook, or else `file` itself."""
    if not file.is_zip:
        return [file]
    try:
        members = limits.collect_files(submitted_files.list_student_zip(file))
    except SubmissionError as error:
        return [replace(file, error=str(error))]
    paths = [member.parts for member in members if member.is_notebook]
    identities = submission_paths.identify_platform_submitters(paths, paths).values()
    if not submitter.platform and len({identity.label for identity in identities}) > 1:
        return [replace(file, error="the zip is a platform's export: pass it to `grade` directly")]
    if not paths:
        return [file]
    return [member for member in members if not member.is_zip]


def _iter_files(
    path: Path, assignment: Assignment, encoding: str, stack: contextlib.ExitStack
) -> Iterable[SubmittedFile]:
    if path.is_dir():
        return _walk_directory(path.resolve(), assignment)
    file = describe_local_file(path, path.name)
    if file.is_notebook:
        return [file]
    archive = stack.enter_context(_open_zip(path, encoding))
    return submitted_files.iter_members(lambda: archive)


def _open_zip(path: Path, encoding: str) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(path, metadata_encoding=encoding)
    except (UnicodeError, LookupError) as error:
        raise CommandError(
            f"the names in {path} are not in {encoding}, so it was probably made on Windows. Name "
            "that machine's encoding: --encoding gbk (simplified Chinese), big5 (traditional), "
            "cp932 (Japanese), cp949 (Korean), cp866 (Cyrillic) or cp850 (Western European)."
        ) from error
    except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
        raise CommandError(f"{path} is not a directory, a notebook or a complete zip") from error


def _walk_directory(directory: Path, assignment: Assignment) -> Iterator[SubmittedFile]:
    if directory == assignment.root:
        raise CommandError(
            "the submissions need a directory of their own, not the course directory itself"
        )
    is_nbgrader_directory = directory == assignment.get_path("submitted", "student").parents[2]
    contains_course = directory in assignment.root.parents
    for path in directory.glob(f"*/{assignment.name}/**/*" if is_nbgrader_directory else "**/*"):
        is_course_file = contains_course and assignment.root in path.parents
        if not is_course_file and not path.is_dir():
            yield describe_local_file(path, str(path.relative_to(directory)))
