"""Escape students' text. Formgrader renders it inside the instructor's Jupyter session."""

import re

BREAK = "\N{ZERO WIDTH SPACE}"
FORMULA_PREFIXES = ("=", "+", "-", "@")


def text(raw: str) -> str:
    """Remove ANSI colour codes, and replace lone surrogates, which UTF-8 cannot encode."""
    return re.sub(r"\x1b\[[0-9;]*m", "", raw).encode(errors="replace").decode()


def markdown(raw: str, attachments: list[str]) -> str:
    """Disable HTML tags, script links and references to absent attachments by inserting `BREAK`."""
    escaped = re.sub(r"(?i)<(?=[a-z/!?])|javascript(?=:)", rf"\g<0>{BREAK}", text(raw))
    link_pattern = "|".join([*(re.escape(f"{name})") for name in attachments), "$^"])
    return re.sub(f"attachment(?=:)(?!:(?:{link_pattern}))", f"attachment{BREAK}", escaped)


def remove_unprintable(line: str) -> str:
    """Remove the characters that could control a terminal or start another line."""
    return "".join(filter(str.isprintable, line))


def is_base64(data: object) -> bool:
    return isinstance(data, str) and re.fullmatch(r"[A-Za-z0-9+/=\n]+", data) is not None


def spreadsheet(cell: str) -> str:
    """Prefix an apostrophe to text that a spreadsheet would evaluate as a formula."""
    return f"'{cell}" if cell.lstrip().startswith(FORMULA_PREFIXES) else cell
