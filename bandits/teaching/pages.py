"""The feedback pages, their zip for the platform, and the page on the whole class."""

import functools
import io
import re
import statistics
import zipfile
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import jinja2
import latex2mathml.converter
import nbformat
import nh3
from markdown_it import MarkdownIt
from markupsafe import Markup, escape
from mdit_py_plugins.dollarmath.index import dollarmath_plugin
from nbformat import NotebookNode, v4

from bandits.teaching import cells, sanitise
from bandits.teaching.course import Assignment, read_notebook
from bandits.teaching.export import get_feedback_filename
from bandits.teaching.student_report import FAILED, GRADED, Report, format_score
from bandits.teaching.transaction import Transaction

MATHML_TAGS = {
    *("math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "msup", "msub", "msubsup", "mfrac"),
    *(
        "msqrt",
        "mroot",
        "mover",
        "munder",
        "munderover",
        "mtable",
        "mtr",
        "mtd",
        "mstyle",
        "mpadded",
    ),
}
MATHML_ATTRIBUTES = {
    "display",
    "displaystyle",
    "mathvariant",
    "stretchy",
    "accent",
    "linethickness",
    "width",
}
UNANSWERED_ERROR = re.compile("NotImplementedError|Not started|A bug to find")
# The line numbers and values that differ between two students' instances of one error.
ERROR_DETAILS = re.compile(r"(?m)^\s*line \d.*|[-\d.,\s\[\]]")
MAX_LISTED_ERRORS = 15


class ErrorStatistics:
    def __init__(self) -> None:
        self.blank_counts: Counter[str] = Counter()
        self._messages: dict[tuple[str, str], list[str]] = defaultdict(list)

    def add_cells(self, graded_cells: list[NotebookNode]) -> None:
        for cell in graded_cells:
            name = cells.get_name(cell)
            if cells.has_tag(cell, "unanswered"):
                self.blank_counts[name] += 1
            elif cells.get_role(cell) == "test":
                for message in cells.get_errors(cell):
                    if not UNANSWERED_ERROR.search(message):
                        self._messages[name, ERROR_DETAILS.sub("", message)].append(message)

    def list_most_common(self) -> list[tuple[str, int, str]]:
        """Return each error's test, its count and its most common message."""
        groups = sorted(self._messages.items(), key=lambda item: len(item[1]), reverse=True)
        return [
            (name, len(messages), statistics.mode(messages))
            for (name, _), messages in groups[:MAX_LISTED_ERRORS]
        ]


def write_pages(
    transaction: Transaction, assignment: Assignment, release: NotebookNode, reports: list[Report]
) -> dict[str, Path]:
    """Stage the pages. They show the student's cells and the tests' messages, but no test code."""
    max_points = {
        name: sum(map(cells.get_points, members))
        for name, members in cells.group_by_question(release).items()
    }
    prompts = {
        cells.get_name(cell): above.source  # the release's text, which has no mark scheme
        for above, cell in zip(release.cells, release.cells[1:], strict=False)
        if above.cell_type == "markdown" and cells.get_role(above) == "given"
    }
    shared = {"assignment": assignment.name, "worth": max_points, "cells": cells, "asked": prompts}
    errors = ErrorStatistics()
    zip_buffer = io.BytesIO()
    with zipfile.ZipFile(zip_buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for report in reports:
            if not report.key:  # nothing was submitted
                continue
            graded_path = transaction.resolve(assignment.get_path("autograded", report.key))
            graded_cells = [] if report.status == FAILED else read_notebook(graded_path).cells
            errors.add_cells(graded_cells)
            variables = shared | {"report": report, "work": graded_cells, "typeset": True}
            page = _render_template("feedback", variables)
            transaction.write(assignment.get_path("feedback", report.key, ".html"), page.encode())
            filename = get_feedback_filename(report, assignment.name)
            archive.writestr(filename, _convert_page(page, filename, variables))
    paths = {
        "Feedback": assignment.get_path("feedback", "STUDENT", ".html"),
        "As one zip": assignment.root / f"{assignment.name}-feedback.zip",
        "The class": assignment.root / f"{assignment.name}-class.html",
    }
    transaction.write(paths["As one zip"], zip_buffer.getvalue())
    class_page = _render_class_page(assignment.name, max_points, reports, errors)
    transaction.write(paths["The class"], class_page.encode())
    return paths


def _render_class_page(
    assignment_name: str,
    max_points: dict[str, float],
    reports: list[Report],
    errors: ErrorStatistics,
) -> str:
    histograms = {
        name: _build_histogram([report.points.get(name) for report in reports], points)
        for name, points in max_points.items()
    }
    totals = [report.total for report in reports if report.status == GRADED]
    histograms["Total, where final"] = _build_histogram(totals, sum(max_points.values()))
    variables = {
        "assignment": assignment_name,
        "histograms": histograms,
        "blank_counts": errors.blank_counts,
        "statuses": Counter(report.status for report in reports),
        "errors": errors.list_most_common(),
    }
    return _render_template("class", variables)


def _build_histogram(scores: list[float | None], max_score: float) -> dict[str, Any]:
    known_scores = [score for score in scores if score is not None]
    counts = Counter(int(score) for score in known_scores)
    bars = [(score, counts[score]) for score in range(int(max([max_score, *known_scores])) + 1)]
    mean = statistics.fmean(known_scores) if known_scores else None
    return {"max_score": max_score, "count": len(known_scores), "mean": mean, "bars": bars}


def _render_template(name: str, variables: dict[str, Any]) -> str:
    template = _create_environment().get_template(f"{name}.html.j2")
    return template.render(variables).replace(sanitise.BREAK, "")


@functools.cache
def _create_environment() -> jinja2.Environment:
    loader = jinja2.FileSystemLoader(Path(__file__).with_name("templates"))
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True)
    environment.filters |= {"number": format_score, "markdown": render_markdown}
    return environment


def _convert_page(page: str, filename: str, variables: dict[str, Any]) -> str | bytes:
    """Return the feedback in the format of `filename`, which Canvas takes from the submission."""
    if filename.endswith(".ipynb"):
        html = _render_template("work", variables | {"typeset": False})
        output = v4.new_output("display_data", {"text/html": html})
        return str(nbformat.writes(v4.new_notebook(cells=[v4.new_code_cell(outputs=[output])])))
    if filename.endswith(".zip"):
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            archive.writestr("feedback.html", page)
        return buffer.getvalue()
    return page


@functools.lru_cache(maxsize=64)  # the questions recur on every page
def render_markdown(text: str, typeset: bool) -> Markup:
    """Return HTML without the text's own tags, and without external images."""

    def render_math(latex: str, options: dict[str, Any]) -> str:
        fence, display = ("$$", "block") if options["display_mode"] else ("$", "inline")
        try:
            if typeset:  # in a notebook, Jupyter does it
                mathml = latex2mathml.converter.convert(latex, display=display)
                return nh3.clean(mathml, tags=MATHML_TAGS, attributes={"*": MATHML_ATTRIBUTES})
        except Exception:  # latex2mathml's exceptions have no common base class
            pass
        return str(escape(fence + latex + fence))

    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
    parser.use(dollarmath_plugin, renderer=render_math, double_inline=True, allow_labels=False)
    return Markup(parser.render(text))
