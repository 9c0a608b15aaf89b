"""Identify the submitter of each file from its path in an export or a directory."""

import contextlib
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from itertools import takewhile
from pathlib import PurePosixPath

from bandits.teaching import canvas_filenames
from bandits.teaching.canvas_filenames import CanvasFilename
from bandits.teaching.students import SubmitterIdentity, has_same_name, parse_label

type PathParts = tuple[str, ...]

MAX_SERIES_DIGITS = 3
# Each pattern matches one directory or filename. Canvas's names need the context of the batch.
PLATFORM_PATTERNS = {
    "moodle": r"(?P<tag>(?P<name>.+?)(_(?P<id>\d+))?)_assignsubmission_.*",
    "blackboard": r"(?P<id>.+_.+)_attempt_(?P<when>\d{4}(-\d\d){5}).*",
    "brightspace": r"(?P<tag>(?P<id>\d+)-\d+ - (?P<name>.+?) - (?P<when>[^-]*\d{4}[^-]*?))( - .*)?",
    "exchange": r"(?P<name>[^+]+)\+[^+]+\+(?P<when>\d{4}-\d\d-\d\d [^+]+)(\+.*)?",
}


def split_path(path: str) -> PathParts:
    """Return the components of `path` in NFC. They are names only, and are never opened."""
    path = unicodedata.normalize("NFC", path.encode(errors="replace").decode())
    return tuple(part for part in re.split(r"[/\\]", path) if part not in ("", ".", ".."))


def identify_submitters(
    paths: list[PathParts],
    notebook_paths: list[PathParts],
    archive_name: str,
    assignment_name: str,
    known: list[SubmitterIdentity],
) -> list[SubmitterIdentity]:
    """Return the submitter of each of `paths`.

    The layout is inferred from `notebook_paths`. `known` holds the submitters of earlier batches.
    """
    identities = identify_platform_submitters(paths, notebook_paths, known)
    task_word_count = _count_blackboard_task_words([*known, *identities.values()])
    plain_paths = [parts for parts in notebook_paths if parts not in identities]
    depth = _count_wrapper_directories(plain_paths, archive_name, assignment_name)
    submitters = []
    for parts in paths:
        submitter = identities.get(parts)
        if submitter is None:
            submitter = _parse_plain_path(parts[depth:] or parts[-1:], assignment_name, known)
        elif submitter.platform == "blackboard":
            submitter = replace(submitter, name=submitter.id.split("_", task_word_count)[-1])
        if submitter.label == assignment_name and len(plain_paths) == 1:
            # The directory or zip belongs to one student, and carries the name.
            submitter = _parse_plain_path((archive_name, *parts), assignment_name, known)
        submitters.append(submitter)
    return submitters


def identify_platform_submitters(
    paths: list[PathParts], notebook_paths: list[PathParts], known: Sequence[SubmitterIdentity] = ()
) -> dict[PathParts, SubmitterIdentity]:
    """Return the submitter of each path that a learning platform generated."""
    identities = {parts: identity for parts in paths if (identity := _parse_platform_path(parts))}
    remaining_paths = [parts for parts in paths if parts not in identities]
    return identities | _identify_canvas_submitters(remaining_paths, notebook_paths, known)


def _parse_platform_path(parts: PathParts) -> SubmitterIdentity | None:
    for part in parts:
        for platform, pattern in PLATFORM_PATTERNS.items():
            if match := re.fullmatch(pattern, part):
                groups = defaultdict(str, match.groupdict(""))
                timestamp = _normalize_timestamp(groups["when"])
                return SubmitterIdentity(
                    groups["name"], groups["id"], platform, timestamp, tag=groups["tag"]
                )
    return None


def _normalize_timestamp(timestamp: str) -> str:
    """Convert Brightspace's "Oct 1, 2025 922 AM". The other platforms' timestamps already sort."""
    padded = re.sub(r" (\d{3} [AP]M)", r" 0\1", timestamp)
    with contextlib.suppress(ValueError):
        return str(datetime.strptime(padded, "%b %d, %Y %I%M %p"))
    return timestamp


def _identify_canvas_submitters(
    paths: list[PathParts], notebook_paths: list[PathParts], known: Sequence[SubmitterIdentity]
) -> dict[PathParts, SubmitterIdentity]:
    """Typed names such as hw_1_2026_ann match Canvas's format too, so check the whole batch."""
    filenames = {
        parts: parsed for parts in paths if (parsed := canvas_filenames.parse_filename(parts[-1]))
    }
    notebooks = {parts[-1]: filenames[parts] for parts in notebook_paths if parts in filenames}
    is_flat = len({parts[:-1] for parts in notebook_paths}) == 1
    if not is_flat or _are_typed_names(notebooks, known):
        return {}
    identities = {parts: filename.identities[0] for parts, filename in filenames.items()}
    groups = {
        parts: group
        for parts, filename in filenames.items()
        if (group := filename.numbered_group) and len(identities[parts].id) <= MAX_SERIES_DIGITS
    }
    series: dict[str, set[str]] = defaultdict(set)  # team_101, team_102
    for parts, group in groups.items():
        series[identities[parts].name].add(group.name)
    for parts, group in groups.items():
        if len(series[identities[parts].name]) > 1:
            identities[parts] = group
    tag_counts = Counter(identities[parts].tag for parts in notebook_paths if parts in identities)
    return {
        parts: identity
        for parts, identity in identities.items()
        if tag_counts[identity.tag] <= 1  # an attachment's id is unique
    }


def _are_typed_names(
    filenames: dict[str, CanvasFilename], known: Sequence[SubmitterIdentity]
) -> bool:
    """Return whether three or more filenames share a number that is probably no user's id."""
    if len(filenames) < 3:
        return False
    senders = {name: filename.identities[0] for name, filename in filenames.items()}
    has_probable_ids = all(map(canvas_filenames.has_probable_ids, senders.values()))
    if len({sender.id for sender in senders.values()}) == 1:
        return not (has_probable_ids and _are_from_one_user(senders, known))
    prefixes = {filename.shortest.label for filename in filenames.values()}
    return len(prefixes) == 1 and not has_probable_ids


def _are_from_one_user(
    senders: dict[str, SubmitterIdentity], known: Sequence[SubmitterIdentity]
) -> bool:
    """Tell one user's attachments from typed names such as cs_101_20260001_ann.

    Either an earlier export has the user among others, or the files are numbered: a, a-1, a-2.
    """
    known_labels = {sender.label for sender in known if sender.platform == "canvas"}
    if {sender.label for sender in senders.values()} < known_labels:
        return True
    own_names = {name.removeprefix(sender.tag) for name, sender in senders.items()}
    stems = {re.sub(r"-\d{1,2}(?=\.\w+$)", "", name) for name in own_names}
    return len(own_names) == len(senders) and len(stems) == 1


def _count_blackboard_task_words(submitters: list[SubmitterIdentity]) -> int:
    """Blackboard joins the task and the username with an underscore, and both can contain more."""
    stems = {submitter.id for submitter in submitters if submitter.platform == "blackboard"}
    if len(stems) < 2:
        return 1
    columns = zip(*(stem.split("_")[:-1] for stem in stems), strict=False)
    common_words = list(takewhile(lambda words: len(set(words)) == 1, columns))
    return max(len(common_words), 1)


def _parse_plain_path(
    parts: PathParts, assignment_name: str, known: list[SubmitterIdentity]
) -> SubmitterIdentity:
    """Name the student after the top directory or, if there is none, after the file."""
    has_directory = len(parts) > 1
    stem = parts[0] if has_directory else re.sub(r"(?i)\.ipynb$", "", PurePosixPath(parts[0]).stem)
    affix = re.escape(assignment_name)
    without_assignment = re.sub(rf"(?i)^{affix}\s*[-_ ]\s*|\s*[-_ ]\s*{affix}$", "", stem)
    without_copy_suffix = re.sub(r"(?i)( ?\(\d\)|[ -]+copy ?\d*)$", "", without_assignment)
    for candidate in map(parse_label, (stem, without_assignment, without_copy_suffix)):
        for submitter in known:
            has_same_id = candidate.id != "" and candidate.id == submitter.id
            has_same_label = candidate.label.casefold() == submitter.label.casefold()
            if has_same_label or (has_same_id and has_same_name(candidate.name, submitter.name)):
                return SubmitterIdentity(submitter.name, submitter.id, submitter.platform)
    if re.fullmatch(r"(?i)\W*|copy1?", without_copy_suffix):
        return SubmitterIdentity(assignment_name)
    return parse_label(stem if has_directory else without_copy_suffix)


def _count_wrapper_directories(
    notebook_paths: list[PathParts], archive_name: str, assignment_name: str
) -> int:
    """Return how many leading directories enclose the whole class and name no student."""
    top_names = {parts[0] for parts in notebook_paths}
    if len(top_names) != 1 or any(len(parts) == 1 for parts in notebook_paths):
        return 0
    top_name = top_names.pop()
    inner_paths = [parts[1:] for parts in notebook_paths]
    is_generic = top_name in (archive_name, assignment_name) or "submi" in top_name.lower()
    labels = {_parse_plain_path(parts, assignment_name, []).label for parts in inner_paths}
    student_count = len(labels - {assignment_name})
    if student_count > 1 or (is_generic and student_count == 1):
        return 1 + _count_wrapper_directories(inner_paths, archive_name, assignment_name)
    return 0
