"""Building the students' notebook from the source."""

import copy
import html
import re
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from nbformat import NotebookNode, ValidationError, from_dict
from nbformat.v4 import new_code_cell, new_notebook
from nbgrader import preprocessors
from nbgrader.nbgraderformat import MetadataValidator

from bandits.teaching import CommandError, cells, masters, scopes

# The allow-list. No other cell metadata is copied into a release.
RELEASED_TAGS = ("instance", "may-use-module")
RELEASED_FLAGS = ("deletable", "editable")
RELEASED_NBGRADER_KEYS = (
    "schema_version",
    "grade_id",
    "grade",
    "solution",
    "locked",
    "task",
    "points",
)

REGION_NAMES = ("SOLUTION", "HIDDEN TESTS", "MARK SCHEME")
MISSPELT_DELIMITER = re.compile(r"(?im)^\W*(begin|end)[ _]+(solution|hidden|mark).{0,10}$")
HTML_COMMENT = re.compile(r"(?s)<!--.*?-->")
PREVIEW_SOURCE = """\
# Before you hand in: save, then run this cell to see what the grader will see.
from bandits.teaching.preview import preview

preview("{}")"""


def add_preview(
    release: NotebookNode, source: NotebookNode, data_filenames: list[str]
) -> NotebookNode:
    """Return the release with its hand-in check, which needs a copy of the original cells."""
    notebook = copy.deepcopy(release)
    metadata = notebook.metadata.bandits
    metadata["preview"] = {
        "cells": release.cells,
        "files": data_filenames,
        "scopes": scopes.compute_public_scopes(source, release),
    }
    notebook.cells.append(new_code_cell(PREVIEW_SOURCE.format(metadata.assignment), id="preview"))
    return notebook


def build_reference(source: NotebookNode) -> NotebookNode:
    """Return the cells that nbgrader's gradebook stores: no solutions, but every test."""
    notebook = copy.deepcopy(source)
    _run_preprocessors(
        notebook,
        preprocessors.LockCells(),
        preprocessors.ClearSolutions(),
        preprocessors.ClearOutput(),
    )
    for cell in notebook.cells:
        cell.source = cell.metadata.pop("stub", cell.source)  # an exercise has its own stub
    _run_preprocessors(notebook, preprocessors.ComputeChecksums())
    return notebook


def build_release(source: NotebookNode) -> NotebookNode:
    """Return a new notebook with the source's public text and its allow-listed metadata."""
    redacted = build_reference(source)
    _run_preprocessors(
        redacted,
        preprocessors.ClearHiddenTests(),
        # _build_released_cell drops the attachments that only a mark scheme references.
        preprocessors.ClearMarkScheme(enforce_metadata=False, check_attachment_leakage=False),
    )
    for source_cell, redacted_cell in zip(source.cells, redacted.cells, strict=True):
        _validate_delimiters(source_cell, redacted_cell.source)
    release: NotebookNode = new_notebook(
        cells=[_build_released_cell(cell, index) for index, cell in enumerate(redacted.cells)],
        metadata={
            "kernelspec": masters.KERNELSPEC,
            "bandits": {"format": masters.FORMAT, "assignment": source.metadata.bandits.assignment},
        },
    )
    _run_preprocessors(release, preprocessors.ComputeChecksums())
    return release


def _run_preprocessors(notebook: NotebookNode, *steps: preprocessors.NbGraderPreprocessor) -> None:
    """Validate the nbgrader metadata of `notebook`, then apply `steps` to it in place."""
    try:
        MetadataValidator().validate_nb(notebook)
        for step in steps:
            step.preprocess(notebook, {})
    except (RuntimeError, ValidationError) as error:
        raise CommandError(f"nbgrader cannot use this master: {error}") from error


def _validate_delimiters(cell: NotebookNode, released_text: str) -> None:
    """Raise CommandError for a region that nbgrader did not recognise, and so did not remove."""
    prefix = f"in the cell {cells.get_name(cell)!r},"
    if match := MISSPELT_DELIMITER.search(released_text):
        raise CommandError(
            f"{prefix} {match[0].strip()!r} is misspelt, so students would see its region"
        )
    for region in REGION_NAMES:
        if cell.source.count(f"END {region}") > cell.source.count(f"BEGIN {region}"):
            raise CommandError(
                f"{prefix} 'BEGIN {region}' is missing or misspelt, "
                f"so students would see the lines above 'END {region}'"
            )


def _build_released_cell(cell: NotebookNode, index: int) -> NotebookNode:
    metadata = _select_keys(cell.metadata, RELEASED_FLAGS)
    if "nbgrader" in cell.metadata:
        metadata["nbgrader"] = _select_keys(cell.metadata.nbgrader, RELEASED_NBGRADER_KEYS)
    if tags := [tag for tag in cell.metadata.get("tags", []) if tag in RELEASED_TAGS]:
        metadata["tags"] = tags
    fields = {
        "id": f"cell-{index}",
        "cell_type": cell.cell_type,
        "metadata": metadata,
        "source": cell.source,
    }
    if cell.cell_type == "code":
        fields |= {"execution_count": None, "outputs": []}
    elif attachments := _select_referenced_attachments(cell):
        fields["attachments"] = attachments
    released_cell: NotebookNode = from_dict(fields)
    return released_cell


def _select_keys(mapping: NotebookNode, keys: tuple[str, ...]) -> dict[str, Any]:
    return {key: mapping[key] for key in keys if key in mapping}


def _select_referenced_attachments(cell: NotebookNode) -> dict[str, Any]:
    """Return the attachments that the cell's text references once it is rendered.

    Rendering discards a link definition whose only use was inside a removed region.
    """
    if not cell.get("attachments"):
        return {}
    rendered = html.unescape(HTML_COMMENT.sub("", MarkdownIt().render(cell.source)))
    text = f"{rendered}\n{unquote(rendered)}"
    return {
        name: bundle
        for name, bundle in cell.attachments.items()
        if re.search(rf"""attachment:{re.escape(name)}(?:["')>]|\s+["'/]|\s+\w+=)""", text)
    }
