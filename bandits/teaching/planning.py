"""The runs of a notebook: the first, and those that may recover points which the first lost."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from bandits.teaching import analysis, cells, scopes
from bandits.teaching.messages import Reply, Request, Scope

HIDDEN_TESTS_MARKER = "BEGIN HIDDEN TESTS"


@dataclass(frozen=True, eq=False)
class Step:
    """A request, and the cell that receives its reply."""

    cell: NotebookNode
    request: Request


@dataclass(frozen=True)
class Rerun:
    """Steps for a new session. Each test keeps its highest score."""

    steps: list[Step]
    note: str  # introduces the names of the tests that gain by it


def plan_first_run(notebook: NotebookNode) -> list[Step]:
    """Return a step for each code cell, from top to bottom."""
    scopes_by_name = _get_scopes(notebook)
    steps = []
    for cell in cells.get_code_cells(notebook):
        role = "stub" if cells.has_tag(cell, "unanswered") else cells.get_role(cell)
        request = Request(role, cell.source)
        if not cells.is_student_cell(cell):
            request = Request(
                role,
                analysis.expand_magics(cell.source),  # here, where no cell can interfere
                cells.has_tag(cell, "may-use-module"),
                analysis.count_common_statements(cell.source, _get_released_source(cell)),
                scopes_by_name[cells.get_name(cell)],
            )
        steps.append(Step(cell, request))
    return steps


def plan_full_lesson_run(
    notebook: NotebookNode, first_steps: list[Step], failed_tests: Collection[Step]
) -> Rerun | None:
    """Run the cells from `lessons.describe_rerun`, as far as the failed tests need them."""
    steps = [step for step in first_steps if step.request.role == "given"]
    for lesson_cell in notebook.metadata.get("bandits", {}).get("lesson_cells", []):
        source = lesson_cell["source"]
        steps.append(Step(new_code_cell(source), Request("extra", source)))
        steps += [
            test
            for test in failed_tests
            if cells.get_question(test.cell) in lesson_cell["exercises"]
        ]
    while steps and steps[-1].request.role != "test":
        steps.pop()
    return Rerun(steps, "passed when the lesson's other cells were run too") if steps else None


def plan_tests_last_run(
    notebook: NotebookNode, replies: dict[Step, Reply], failed_tests: Collection[Step]
) -> Rerun | None:
    """Run the tests last, and in the master's order, if the order can have failed one."""
    steps = list(replies)
    if not any(_depends_on_order(test, steps, replies) for test in failed_tests):
        return None
    steps = [step for step in steps if not replies[step].terminated]
    rerun_steps = [step for step in steps if step.request.role != "test"]
    rerun_steps += _repeat_from_name_error(steps, replies)
    master_order = list(_get_scopes(notebook))
    tests = [step for step in steps if step.request.role == "test"]
    tests.sort(key=lambda test: master_order.index(cells.get_name(test.cell)))
    for test in tests[: max(map(tests.index, failed_tests)) + 1]:
        # As hidden code, so that its variables do not replace the student's.
        rerun_steps.append(replace(test, request=replace(test.request, visible_statement_count=0)))
    return Rerun(rerun_steps, "passed only after the cells below had run")


def find_dependencies(test: Step, steps: Sequence[Step]) -> list[Step]:
    """Return the steps that can have written a name which `test` reads, directly or not."""
    others = [step for step in steps if step is not test]
    indices = analysis.select_dependencies(
        [step.cell.source for step in others], _analyze_step(test).inputs
    )
    return [others[index] for index in indices]


def _depends_on_order(test: Step, steps: list[Step], replies: dict[Step, Reply]) -> bool:
    edited_steps = [step for step in steps if step.request.role in ("answer", "extra")]
    given_steps = [step for step in steps if step.request.role == "given"]
    dependencies = find_dependencies(test, edited_steps + given_steps)
    student_dependencies = [step for step in dependencies if step in edited_steps]

    module_names = analysis.find_module_names([step.cell.source for step in steps])

    def is_written_later(step: Step, names: set[str]) -> bool:
        later_steps = steps[steps.index(step) + 1 :]
        return any(
            _analyze_step(other).may_write(names, module_names)
            for other in later_steps
            if other in edited_steps
        )

    given_names = set().union(*(_analyze_step(step).bound for step in given_steps))
    read_names = set().union(*(_analyze_step(step).inputs for step in [test, *dependencies]))
    if is_written_later(test, read_names - given_names):
        return True
    if replies[test].error_type == "NameError":
        later_names = [_analyze_step(step).bound for step in steps[steps.index(test) + 1 :]]
        unbound_names = _analyze_step(test).inputs.difference(
            *(_analyze_step(step).bound for step in steps[: steps.index(test)])
        )
        if not all(map(unbound_names.isdisjoint, later_names)):
            return True
    visible_test_names = set().union(
        *(
            analysis.find_global_names(_get_released_source(step.cell)).bound
            for step in steps
            if step.request.role == "test"
        )
    )
    for step in student_dependencies:
        names = _analyze_step(step)
        if visible_test_names & (names.inputs | names.bound):
            return True
        if replies[step].error_type == "NameError" and is_written_later(step, names.inputs):
            return True
    return False


def _repeat_from_name_error(steps: list[Step], replies: dict[Step, Reply]) -> Iterator[Step]:
    """Yield the steps again from the first that lacked a name, which a visible test may bind."""
    name_errors = [
        index
        for index, step in enumerate(steps)
        if step.request.role in ("answer", "extra", "given")
        and replies[step].error_type == "NameError"
    ]
    if not name_errors:
        return
    for index, step in enumerate(steps):
        if step.request.role == "test":
            source = _get_released_source(step.cell)
            yield Step(new_code_cell(source), Request("extra", source))
        elif index >= name_errors[0]:
            yield step


def _get_scopes(notebook: NotebookNode) -> dict[str, Scope]:
    """Return the master's scopes. A notebook without them is a master, or an early release."""
    return notebook.metadata.get("bandits", {}).get("scopes") or scopes.compute_scopes(notebook)


def _analyze_step(step: Step) -> analysis.GlobalNames:
    return analysis.find_global_names(step.cell.source)


def _get_released_source(cell: NotebookNode) -> str:
    """Return the code that students have of an instructor's cell, or a prefix of it."""
    return str(cell.metadata.get("released", cell.source.partition(HIDDEN_TESTS_MARKER)[0]))
