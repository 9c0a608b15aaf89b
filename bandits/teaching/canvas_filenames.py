"""Canvas's filenames: `name_[LATE_]user_attachment_filename`, where the ids are numbers.

A group's name and a student's filename can contain numbers too, so each pair of adjacent numbers
is a parse. `team_1_71_9001_quiz.ipynb` has two: user 1 named "team", and user 71 named "team_1".
"""

import math
import re
from dataclasses import dataclass

from bandits.teaching.students import SubmitterIdentity

# Ruby's word characters include combining marks, and Python's \w does not.
NAME = r"(?P<name>(?!LATE_)[\w\x80-\U0010ffff]*?)"
ID = r"[1-9]\d{0,18}"
NO_ATTACHMENT = r"(?=(text|link)\.html$)"
FILENAME = re.compile(
    rf"(?P<tag>({NAME}_)??(?P<late>LATE_)?(?P<id>\d+|anon_[^\W_]{{5}})_(\d+_|{NO_ATTACHMENT})).+"
)
LATER_IDS = re.compile(
    rf"(?<!_LATE)(?=(?P<ids>_(?P<late>LATE_)?(?P<id>{ID})_({ID}_|{NO_ATTACHMENT})))"
)
MAX_ORDINAL = 99  # of a group or an assignment
MAX_YEAR = 2100
MAX_COURSE_NUMBER = 99_999


@dataclass(frozen=True)
class CanvasFilename:
    """The parses of one filename."""

    parses: list[SubmitterIdentity]  # by the length of the name

    @property
    def identities(self) -> list[SubmitterIdentity]:
        """Every parse, the most probable first."""
        if len(self.parses) == 1:
            return self.parses
        return sorted(self.parses, key=self._rank_parse, reverse=True)

    @property
    def shortest(self) -> SubmitterIdentity:
        return self.parses[0]

    @property
    def longest(self) -> SubmitterIdentity:
        """The parse whose tag contains the user's and the attachment's id in every case."""
        return self.parses[-1]

    @property
    def numbered_group(self) -> SubmitterIdentity | None:
        """The parse that takes the most probable user id as the end of a group's name."""
        preferred = self.identities[0]
        group_name = f"{preferred.name}_{preferred.id}"
        return next((parse for parse in self.parses if parse.name == group_name), None)

    def _rank_parse(self, parse: SubmitterIdentity) -> tuple[int, float]:
        """Rank first the earliest pair that is too large to be part of a group's name.

        A name that is too short could be common to several groups. One that is too long
        contains the user's id, so it cannot put two submitters in one row.
        """
        attachment_id = _get_attachment_id(parse)
        if parse.late or (has_probable_ids(parse) and attachment_id > MAX_COURSE_NUMBER):
            return 4, 0
        if has_probable_ids(parse):
            return 3, attachment_id
        if _has_possible_ids(parse):
            return 2, attachment_id
        return int(parse == self.shortest and float(parse.id) > MAX_ORDINAL), attachment_id


def has_probable_ids(parse: SubmitterIdentity) -> bool:
    """Return whether the numbers of `parse` resemble ids more than ordinals or years."""
    return _has_possible_ids(parse) and float(parse.id) > MAX_ORDINAL


def _has_possible_ids(parse: SubmitterIdentity) -> bool:
    """An id has no leading zero, and a site has more attachments than users."""
    is_id = re.fullmatch(ID, parse.id) is not None
    return is_id and _get_attachment_id(parse) > max(int(parse.id), MAX_YEAR)


def _get_attachment_id(parse: SubmitterIdentity) -> float:
    """Return infinity for a text or a link, which has no attachment."""
    match = re.search(rf"{parse.id}_(\d+)_$", parse.tag)
    return float(match[1]) if match else math.inf


def parse_filename(filename: str) -> CanvasFilename | None:
    """Return the parses of `filename`, or None if it does not have Canvas's format."""
    match = FILENAME.fullmatch(filename)
    if match is None:
        return None
    shortest = SubmitterIdentity(
        match["name"] or "", match["id"], "canvas", late=bool(match["late"]), tag=match["tag"]
    )
    parses = [shortest]
    if shortest.id.isdecimal() and not shortest.late:
        for ids in LATER_IDS.finditer(filename, match.end("id")):
            name = filename[: ids.start()]
            if re.fullmatch(NAME, name):
                tag = name + ids["ids"]
                is_late = bool(ids["late"])
                parses.append(SubmitterIdentity(name, ids["id"], "canvas", late=is_late, tag=tag))
    return CanvasFilename(parses)


def parse_prefix(prefix: str) -> CanvasFilename | None:
    """Return the parses of a filename that starts with `prefix`."""
    return parse_filename(f"{prefix.removesuffix('_')}_file")
