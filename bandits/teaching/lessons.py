"""The lessons' own exercises as an assignment: its master, and the answers in a lesson."""

import ast
import contextlib
import functools
import itertools
import re
from dataclasses import replace
from typing import TypedDict

import jupytext
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from bandits import exercises, resources
from bandits.teaching import CommandError, analysis
from bandits.teaching.parsing import StudentCell

LESSON = re.compile(r"(?:lesson)?(\d\d?)(?:_[\w.]+)?")
MAGIC_PREFIX = re.compile(r"(?m)^[%!?]")
STATEMENT_SUFFIX = re.compile(rb"[ \t;]*(#.*)?")
CHECKPOINT = "# The exercise {} is checked here."
INTRODUCTION = """\
# {name}

Exercises from the lessons, for a point each. Answer them in your own copy of the lessons and hand
those notebooks in, or answer them here and hand in this one."""
IMPORTS = "import math\n\nimport numpy as np\n\nimport bandits\nfrom bandits import exercises"
TEST = """\
verdict = exercises.find("{name}").verdict({name})
assert verdict.status == "correct", repr(verdict)"""


class RerunCell(TypedDict):
    source: str
    exercises: list[str]  # to test after this cell


def select_exercises(choices: list[str]) -> list[str]:
    """Return the names of the exercises in `choices`, which are lesson numbers or names."""
    names = []
    for choice in choices:
        lesson = LESSON.fullmatch(choice)
        matches = exercises.of_lesson(int(lesson[1])) if lesson else [exercises.find(choice)]
        if not matches:
            raise CommandError(f"there are no exercises in a lesson {choice}")
        names += [exercise.name for exercise in matches]
    return list(dict.fromkeys(names))


def build_master_cells(name: str, names: list[str]) -> list[NotebookNode]:
    """Return, for each exercise, the lesson's text, its solution, and its check as a test."""
    scripts = [
        path.read_text(encoding="utf-8") for path in resources.folder("notebooks").glob("*.py")
    ]
    cells = [new_markdown_cell(INTRODUCTION.format(name=name)), new_code_cell(IMPORTS)]
    for exercise in map(exercises.find, names):
        call = f'exercises.check("{exercise.name}"'
        for lesson in (jupytext.reads(text, "py:percent") for text in scripts if call in text):
            above = lesson.cells[[call in cell.source for cell in lesson.cells].index(True) - 1]
            if above.cell_type == "markdown":
                cells.append(new_markdown_cell(above.source))
        answer = {"answer": exercise.name, "stub": exercise.stub()}
        test = {"test": f"{exercise.name}-check", "points": 1, "tags": ["may-use-module"]}
        cells.append(new_code_cell(exercise.solved(), metadata=answer))
        cells.append(new_code_cell(TEST.format(name=exercise.name), metadata=test))
    return cells


def extract_answers(submitted_cells: list[StudentCell], names: list[str]) -> list[StudentCell]:
    """Return the code cells of a lesson that can affect the answers to the exercises `names`.

    An answer is the last cell to bind its name, other than an unedited stub, and gets that name.
    """
    code_cells = [
        StudentCell(True, source)
        for cell in submitted_cells
        if cell.code
        for source in _split_at_checks(cell.source, names)
        if source not in ("", IMPORTS)
    ]
    for name in names:
        bindings = [index for index, cell in enumerate(code_cells) if _is_binding(cell, name)]
        stubs = [index for index in bindings if _is_stub(code_cells[index], name)]
        attempts = [index for index in bindings if index not in stubs]
        if bindings:
            answer_index = (attempts or stubs)[-1]
            code_cells[answer_index] = replace(code_cells[answer_index], name=name)
        code_cells = [
            cell for index, cell in enumerate(code_cells) if cell.name or index not in stubs
        ]
    rerun_length = len(describe_rerun(code_cells))
    required_indices = analysis.select_dependencies([cell.source for cell in code_cells], names)
    return [code_cells[index] for index in sorted({*range(rerun_length), *required_indices})]


def select_required_cells(code_cells: list[StudentCell], names: list[str]) -> list[StudentCell]:
    """Return the cells that the answers depend on, so that a lesson's experiments need not run."""
    indices = analysis.select_dependencies([cell.source for cell in code_cells], names)
    return [code_cells[index] for index in indices]


def describe_rerun(code_cells: list[StudentCell]) -> list[RerunCell]:
    """Return the leading cells to run in full before an attempted answer finally loses its point.

    They end at the last check whose result can differ from that of the required cells alone.
    """
    sources = [cell.source for cell in code_cells]
    rerun_cells = [RerunCell(source=source, exercises=[]) for source in sources]
    for answer_index, answer in enumerate(code_cells):
        if not answer.name or _is_stub(answer, answer.name):
            continue
        checkpoint = CHECKPOINT.format(answer.name)
        for index, source in enumerate(sources):
            if index != answer_index and source != checkpoint:
                continue
            is_overwritten = index < answer_index and any(
                _is_binding(cell, answer.name) for cell in code_cells[:index]
            )
            if is_overwritten or not analysis.is_isolated(sources[: index + 1], answer.name):
                rerun_cells[index]["exercises"].append(answer.name)
    while rerun_cells and not rerun_cells[-1]["exercises"]:
        rerun_cells.pop()
    return rerun_cells


def _split_at_checks(source: str, names: list[str]) -> list[str]:
    """Split `source` at each check, which becomes a `CHECKPOINT`. Drop the other such calls."""
    try:
        statements = ast.parse(MAGIC_PREFIX.sub("#", source), analysis.FILENAME).body
    except analysis.PARSE_ERRORS:
        with contextlib.suppress(*analysis.PARSE_ERRORS):
            expanded = analysis.expand_magics(source)  # such as `x = %time f()` or `f?`
            if "exercises." in source and expanded.strip() != source.strip():
                return _split_at_checks(expanded, names)
        return [source.rstrip()]
    encoded = source.encode()  # the AST's columns count bytes
    line_offsets = [0, *itertools.accumulate(map(len, encoded.splitlines(keepends=True)))]
    parts = [""]
    offset = 0
    for statement in statements:
        match statement:
            case ast.Expr(
                ast.Call(
                    ast.Attribute(ast.Name("exercises"), "check" | "hint" | "solution")
                ) as call
            ):
                start = line_offsets[statement.lineno - 1] + statement.col_offset
                parts[-1] += encoded[offset:start].decode()
                end = line_offsets[(statement.end_lineno or 0) - 1] + (
                    statement.end_col_offset or 0
                )
                offset = len(encoded) - len(STATEMENT_SUFFIX.sub(b"", encoded[end:], count=1))
                name, answer = _parse_check(call)
                if name in names:
                    if answer != name:  # the answer is written in the call
                        parts[-1] += f"{name} = {answer}"
                    parts += [CHECKPOINT.format(name), ""]
    parts[-1] += encoded[offset:].decode()
    return [part.rstrip() for part in parts]


def _parse_check(call: ast.Call) -> tuple[str, str]:
    """Return the exercise's name and the answer's expression, or "" twice for any other call."""
    match call.func, [*call.args, *(keyword.value for keyword in call.keywords)]:
        case ast.Attribute(attr="check"), [ast.Constant(str(name)), answer]:
            return name, ast.unparse(answer)
    return "", ""


def _is_binding(cell: StudentCell, name: str) -> bool:
    return name in analysis.find_global_names(cell.source).bound


def _is_stub(cell: StudentCell, name: str) -> bool:
    return cell.source.split() == _split_stub(name)


@functools.cache
def _split_stub(name: str) -> list[str]:
    return exercises.find(name).stub().split()
