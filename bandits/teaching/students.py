"""A submitter's identity, and the forms of a name that are compared or stored."""

import hashlib
import re
import unicodedata
from dataclasses import dataclass

MAX_KEY_PREFIX_LENGTH = 50
# The combining classes of Hebrew and Arabic vowel points, which most spellings omit.
VOWEL_POINT_CLASSES = range(10, 36)


@dataclass(frozen=True)
class SubmitterIdentity:
    """Who submitted a file and when, according to its path. Course directories store the fields."""

    name: str
    id: str = ""  # assigned by the platform
    platform: str = ""
    when: str = ""  # a timestamp that sorts as text
    late: bool = False
    tag: str = ""  # the filename prefix by which the platform assigns uploaded feedback

    @property
    def label(self) -> str:
        """The name in the grade sheet. It includes the id, because names are not unique."""
        if self.id and self.platform != "blackboard":
            return f"{self.name} ({self.id})".strip()
        return self.name


def parse_label(label: str) -> SubmitterIdentity:
    """Return the identity that has this label in the grade sheet."""
    match = re.fullmatch(r"(.+) \((\d+)\)", label)
    return SubmitterIdentity(match[1], match[2]) if match else SubmitterIdentity(label)


def get_name_variants(name: str) -> set[str]:
    """Return each rotation of the words of `name`, without case, accents or punctuation.

    Other combining marks stay: in Indic scripts, Thai and kana they distinguish names.
    """
    decomposed = unicodedata.normalize("NFKD", name).casefold()
    words = "".join(map(_normalize_character, decomposed)).split()
    return {"".join(words[index:] + words[:index]) for index in range(len(words))}


def _normalize_character(character: str) -> str:
    is_accent = "\u0300" <= character <= "\u036f"
    if is_accent or unicodedata.combining(character) in VOWEL_POINT_CLASSES:
        return ""
    if character.isalnum() or unicodedata.category(character).startswith("M"):
        return character
    return " "


def has_same_name(first: str, second: str) -> bool:
    """Return whether two names have a variant in common."""
    return not get_name_variants(first).isdisjoint(get_name_variants(second))


def make_student_key(name: str) -> str:
    """Return a key that is unique to `name`, and safe in a path, a URL and HTML."""
    prefix = re.sub(r"[^\w .,()@-]", "_", name).strip(" .")[:MAX_KEY_PREFIX_LENGTH]
    if prefix == name:
        return name
    return f"{prefix}-{hashlib.sha256(name.casefold().encode()).hexdigest()[:6]}"
