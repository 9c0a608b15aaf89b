"""Checking a master before it is assigned."""

import json
import re

from nbformat import NotebookNode

from bandits.teaching import (
    CommandError,
    SubmissionError,
    cells,
    grading,
    merging,
    mutation_testing,
    parsing,
    release,
    sandbox,
)

AUTOTEST_DIRECTIVE = re.compile(r"(?m)^[ \t]*#[# \t]*(HASHED[ \t]+)?AUTOTEST\b")
SKIP_MUTATION_TAG = "skip-mutation-check"


def validate_master(source: NotebookNode, context: sandbox.ExecutionContext) -> None:
    """Raise CommandError unless the tests of `source` tell correct answers from wrong ones.

    The model solution must earn every point, the unmodified release must earn none, and each test
    with points must reject a wrong answer that runs.
    """
    if not cells.group_by_question(source):
        raise CommandError(
            "this master has no cell with points: docs/instructors.md shows the form"
        )
    _validate_directives(source)
    scored_tests = [
        cell for cell in source.cells if cells.get_role(cell) == "test" and cells.get_points(cell)
    ]
    try:
        _validate_solution(source, context)
        if scored_tests:
            _validate_blank_release(source, context)
            _validate_tests(source, scored_tests, context)
    except SubmissionError as error:
        raise CommandError(f"the model solution could not be run: {error}") from error


def _validate_directives(source: NotebookNode) -> None:
    for cell in source.cells:
        if cell.cell_type == "code" and (match := AUTOTEST_DIRECTIVE.search(cell.source)):
            raise CommandError(
                f"the cell {cells.get_name(cell)!r} has the directive {match[0].strip()!r}, which "
                "is not expanded here and would test nothing. Replace it with assert statements."
            )


def _validate_solution(source: NotebookNode, context: sandbox.ExecutionContext) -> None:
    first_scores: dict[str, float] = {}

    def record_scores(result: grading.GradingResult) -> None:
        for name, score in result.scores.items():
            first_scores.setdefault(name, score)

    result = grading.grade_notebook(source, context, on_test=record_scores)
    for cell in result.notebook.cells:
        name = cells.get_name(cell)
        points = cells.get_points(cell)
        errors = cells.get_errors(cell)
        if errors or result.scores.get(name, points) < points:
            reason = errors[0] if errors else f"it earns {result.scores[name]:g} of {points:g}"
            raise CommandError(f"the model solution fails in the cell {name!r}: {reason}")
    for name, score in first_scores.items():
        if score < result.scores[name]:
            raise CommandError(
                f"the model solution's cells are out of order: the test {name!r} passes only "
                "after the cells below it have run"
            )


def _validate_blank_release(source: NotebookNode, context: sandbox.ExecutionContext) -> None:
    """Grade the unmodified release as a submission."""
    blank_release = release.build_release(source)
    submitted_cells = parsing.parse_submission(json.dumps(blank_release).encode(), None)
    merged = merging.merge_submission(submitted_cells, source, [blank_release])
    scores = grading.grade_notebook(merged.notebook, context).scores
    if earned := [f"{score:g} in the cell {name!r}" for name, score in scores.items() if score]:
        raise CommandError(
            f"the unmodified release earns points: {', '.join(earned)}. "
            "Add an assertion that fails without an answer, or set points=0."
        )


def _validate_tests(
    source: NotebookNode, tests: list[NotebookNode], context: sandbox.ExecutionContext
) -> None:
    names = [cells.get_name(test) for test in tests if not cells.has_tag(test, SKIP_MUTATION_TAG)]
    if vacuous_names := mutation_testing.find_vacuous_tests(source, names, context):
        raise CommandError(
            f"the test in the cell {', '.join(map(repr, vacuous_names))} cannot fail: it rejected "
            "none of the wrong answers generated from the model solution. Check the result with "
            "`assert actual == expected`, with no parentheses around a condition and its message, "
            "and outside any `try` that catches the failure. If the test checks something else, "
            f'such as speed or source code, give it tags=["{SKIP_MUTATION_TAG}"].'
        )
