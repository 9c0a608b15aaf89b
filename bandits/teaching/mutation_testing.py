"""Finding the tests of a master that accept every wrong answer."""

import ast
import builtins
import contextlib
import copy
import re
from collections.abc import Sequence
from dataclasses import dataclass

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_notebook

from bandits.teaching import cells, grading, mutants, sandbox
from bandits.teaching.mutants import Mutation

MUTATOR = "_bandits_mutator"
SETUP_SOURCE = f"""\
{MUTATOR} = __import__("importlib").import_module("{mutants.__name__}").Mutator(globals())"""

ASSERTION_TYPES = {"AssertionError", "Failed"}  # pytest raises Failed
FUNCTION_DEFINITION = re.compile(r"(?m)^def +(\w+)")
RAISE_STATEMENT = re.compile(r"\braise +(?:\w+\.)*(\w+)")


@dataclass(frozen=True)
class Probe:
    """One execution of a test against one wrong answer."""

    test: NotebookNode
    mutation: Mutation | None  # None if the wrong answer is in the source of the answer cells


class ProbesFinished(Exception):
    """Ends a run early, so that the grader does not retry the tests that failed as intended."""


def find_vacuous_tests(
    source: NotebookNode, test_names: Sequence[str], context: sandbox.ExecutionContext
) -> list[str]:
    """Return those of `test_names` that reject none of the mutants of the model solution.

    Each run needs a new kernel, so the runs that are likeliest to settle a test come first.
    """
    search = MutantSearch(source, test_names, context)
    search.run_probes(source, Mutation.OFFSET)
    search.run_probes(source, None, local_mutations=list(Mutation))
    search.run_probes(_remove_side_effects(source), None)
    # A test may read only what an earlier cell computed from the answer.
    for mutation in Mutation:
        if mutation is not Mutation.OFFSET:
            search.run_probes(source, mutation)
    return search.pending_names


class MutantSearch:
    """Tracks the tests that have not yet rejected a wrong answer."""

    def __init__(
        self, source: NotebookNode, test_names: Sequence[str], context: sandbox.ExecutionContext
    ) -> None:
        self.pending_names = list(test_names)
        self._context = context
        self._passthrough_names: set[str] = set()  # tests whose score is the answer's own value
        self._helper_sources = _list_helper_sources(source, context)

    def run_probes(
        self,
        source: NotebookNode,
        global_mutation: Mutation | None,
        local_mutations: Sequence[Mutation] = (),
    ) -> None:
        """Run `source` once, and remove from `pending_names` each test that rejects a mutant.

        `global_mutation` applies to every cell but the answers. With `local_mutations`, each
        pending test is instead repeated under each of them, and no other cell is affected.
        """
        if not self.pending_names:
            return
        notebook, probes = self._build_notebook(source, global_mutation, local_mutations)

        def record_result(result: grading.GradingResult) -> None:
            for name in [name for name in probes if name in result.scores]:
                executed_cell = cells.index_by_name(result.notebook)[name]
                self._record_probe(probes.pop(name), executed_cell, result.scores[name])
            if not any(cells.get_name(p.test) in self.pending_names for p in probes.values()):
                raise ProbesFinished

        with contextlib.suppress(ProbesFinished):
            grading.grade_notebook(notebook, self._context, on_test=record_result)

    def _build_notebook(
        self,
        source: NotebookNode,
        global_mutation: Mutation | None,
        local_mutations: Sequence[Mutation],
    ) -> tuple[NotebookNode, dict[str, Probe]]:
        """Return `source` with the cells that control the mutator, and the probes by cell name."""
        notebook: NotebookNode = new_notebook()
        probes: dict[str, Probe] = {}

        def append_control_cell(code: str) -> None:
            metadata = {"solution": True, "grade_id": f"mutator {len(notebook.cells)}"}
            notebook.cells.append(new_code_cell(code, metadata={"nbgrader": metadata}))

        def append_selection(mutation: Mutation | None) -> None:
            argument = None if mutation is None else mutation.value
            append_control_cell(f"{MUTATOR}.select_mutation({argument!r})")

        append_control_cell(SETUP_SOURCE)
        for cell in source.cells:
            name = cells.get_name(cell)
            if _is_code_answer(cell):
                append_control_cell(f"{MUTATOR}.start_answer()")
                notebook.cells.append(cell)
                append_control_cell(f"{MUTATOR}.finish_answer()")
                append_selection(global_mutation)
                continue
            if name in self.pending_names and local_mutations:
                for mutation in local_mutations:
                    repeated_cell = copy.deepcopy(cell)
                    repeated_cell.metadata.nbgrader.grade_id = f"{name} {mutation}"
                    probes[cells.get_name(repeated_cell)] = Probe(cell, mutation)
                    append_selection(mutation)
                    notebook.cells.append(repeated_cell)
                append_selection(global_mutation)
            elif name in self.pending_names:
                probes[name] = Probe(cell, global_mutation)
            notebook.cells.append(cell)
        return notebook, probes

    def _record_probe(self, probe: Probe, executed_cell: NotebookNode, score: float) -> None:
        name = cells.get_name(probe.test)
        if score == mutants.CONSTANT_VALUE:
            self._passthrough_names.add(name)
        exception_type = _get_exception_type(executed_cell)
        if exception_type is None:
            is_rejected = (
                score < cells.get_points(probe.test) and name not in self._passthrough_names
            )
        else:
            is_rejected = self._is_rejection(probe, exception_type)
        if is_rejected and name in self.pending_names:
            self.pending_names.remove(name)

    def _is_rejection(self, probe: Probe, exception_type: str) -> bool:
        """Whether the exception is the test's verdict, as opposed to a crash on the mutant."""
        if exception_type in ASSERTION_TYPES | self._find_raised_types(probe.test):
            return True
        if not exception_type:  # the cell was terminated
            return False
        # A library's own exception is a verdict if the value has the correct type and shape.
        return probe.mutation is Mutation.OFFSET and not hasattr(builtins, exception_type)

    def _find_raised_types(self, test: NotebookNode) -> set[str]:
        """Return the types in the `raise` statements of `test` and of the helpers that it calls."""
        identifiers = set(re.findall(r"\w+", test.source))
        helper_sources = [
            source
            for source in self._helper_sources
            if identifiers.intersection(FUNCTION_DEFINITION.findall(source))
        ]
        return set(RAISE_STATEMENT.findall("\n".join([test.source, *helper_sources])))


def _list_helper_sources(source: NotebookNode, context: sandbox.ExecutionContext) -> list[str]:
    """Return the text of the given cells, and of the Python modules among the data files."""
    paths = [path for root in context.files for path in (root, *root.rglob("*.py"))]
    module_paths = [path for path in paths if path.suffix == ".py" and path.is_file()]
    return [
        *(cell.source for cell in source.cells if cells.get_role(cell) == "given"),
        *(path.read_text(encoding="utf-8", errors="replace") for path in module_paths),
    ]


def _get_exception_type(cell: NotebookNode) -> str | None:
    """Return the class name of the cell's exception, "" if it was terminated, or else None."""
    for output in cell.outputs:
        if output.output_type == "error":
            return str(output.ename)
    return None


def _is_code_answer(cell: NotebookNode) -> bool:
    return bool(cell.cell_type == "code" and cells.get_role(cell) == "answer")


class SideEffectRemover(ast.NodeTransformer):
    """Removes the statements outside functions that call something or modify an object."""

    def visit(self, node: ast.AST) -> ast.AST:
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                return node
            case (
                ast.Expr()
                | ast.Assign(targets=[ast.Subscript() | ast.Attribute()])
                | ast.AugAssign()
                | ast.Delete()
            ):
                return ast.Pass()
        return self.generic_visit(node)


def _remove_side_effects(source: NotebookNode) -> NotebookNode:
    """Return a copy of `source` whose answers bind their names, but plot and modify nothing."""
    notebook = copy.deepcopy(source)
    for cell in filter(_is_code_answer, notebook.cells):
        with contextlib.suppress(SyntaxError):  # a cell with IPython syntax is left unchanged
            cell.source = ast.unparse(SideEffectRemover().visit(ast.parse(cell.source)))
    return notebook
