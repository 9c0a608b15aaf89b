"""Which names in an instructor's cell refer to the answers' globals, according to the master.

A student's notebook cannot decide this: there, a test that patches `fee` looks the same as a test
whose variable `rows` collides with the student's helper `rows`.
"""

import re

from nbformat import NotebookNode

from bandits.teaching import analysis, cells
from bandits.teaching.messages import Scope


def compute_scopes(master: NotebookNode, allowed_names: set[str] | None = None) -> dict[str, Scope]:
    """Return the scope of each test and given cell, by its name and in the master's order."""

    def select_names(names: set[str]) -> list[str]:
        return sorted(names if allowed_names is None else names & allowed_names)

    scopes: dict[str, Scope] = {}
    patchable_names: set[str] = set()
    reassigned_names: set[str] = set()
    given_names: set[str] = set()
    given_reads: set[str] = set()
    code_cells = cells.get_code_cells(master)
    for index, cell in enumerate(code_cells):
        names = analysis.find_global_names(cell.source)
        if cells.is_student_cell(cell):
            patchable_names |= names.defined | names.function_reads
            reassigned_names |= names.bound
            continue
        shared_names = {
            name
            for later_cell in filter(cells.is_student_cell, code_cells[index:])
            for name in analysis.find_global_names(later_cell.source).inputs & names.bound
        }
        scopes[cells.get_name(cell)] = Scope(
            patchable_names=select_names(patchable_names),
            reassigned_names=select_names(reassigned_names),
            shared_names=select_names(shared_names),
        )
        reassigned_names -= names.bound
        if cells.get_role(cell) == "given":
            given_names |= names.bound
            given_reads |= names.function_reads
            patchable_names |= given_reads & given_names
    return scopes


def compute_public_scopes(master: NotebookNode, release: NotebookNode) -> dict[str, Scope]:
    """Return the scopes for a run of `release`, with only the names that its tests show."""
    tests = [cell.source for cell in release.cells if cells.get_role(cell) == "test"]
    return compute_scopes(master, set(re.findall(r"\w+", "\n".join(tests))))
