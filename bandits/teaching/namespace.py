"""The global namespace of the instructor's cells: a view of the student's, with protections.

A notebook has one namespace. This view behaves like it, with three exceptions:

- A name that a given cell or a test bound keeps that value here, whatever the student binds to it.
  So does a builtin.
- The variables of hidden test code do not enter the student's namespace.
- Whatever hidden test code binds, such as a patch of an answer's global, applies only during tests.
"""

import ast
import builtins
import contextlib
import copy
from collections.abc import Iterator
from typing import Any, Literal

from bandits.teaching.messages import EMPTY_SCOPE, Scope

Mode = Literal["given", "visible", "hidden"]  # the kind of code that is running
UNBOUND = object()


class HiddenBindings:
    """The changes that hidden code made to a dictionary, which are suspended between tests."""

    def __init__(self, target: dict[str, Any]) -> None:
        self._target = target
        self._displaced_values: dict[str, Any] = {}
        self._suspended: dict[str, tuple[Any, Any]] = {}  # name: (hidden, displaced)

    def bind(self, name: str, value: Any, is_hidden: bool) -> None:
        """Set `name` in the dictionary, or remove it if `value` is UNBOUND."""
        if is_hidden:
            self._displaced_values.setdefault(name, dict.get(self._target, name, UNBOUND))
        else:
            self.discard(name)
        _assign(self._target, name, value)

    def discard(self, name: str) -> None:
        self._displaced_values.pop(name, None)
        self._suspended.pop(name, None)

    def discard_rebound(self) -> None:
        """Discard each suspended change to a name that has since been given another value."""
        for name, (_, displaced_value) in list(self._suspended.items()):
            if dict.get(self._target, name, UNBOUND) is not displaced_value:
                self.discard(name)

    def suspend(self) -> None:
        for name, displaced_value in self._displaced_values.items():
            value = dict.get(self._target, name, UNBOUND)
            if value is not displaced_value:
                self._suspended[name] = value, displaced_value
                _assign(self._target, name, displaced_value)
        self._displaced_values.clear()

    def resume(self) -> None:
        for name, (value, _) in self._suspended.items():
            self.bind(name, value, is_hidden=True)
        self._suspended.clear()


class InstructorNamespace(dict[str, Any]):
    """Python calls the item methods below for a cell's name lookups, assignments and deletions.

    The dictionary's own storage holds the protected names, and a snapshot of the student's for
    class bodies and `dir()`, which bypass those methods.
    """

    def __init__(self, student_globals: dict[str, Any]) -> None:
        super().__init__(student_globals)
        self.mode: Mode = "given"
        self._student_globals = student_globals
        self._builtin_names = {*vars(builtins), "__builtins__", "get_ipython"}
        self._given_names: set[str] = set()
        self._test_variables: dict[str, Mode] = {}  # with the mode that last bound each
        self._patches = HiddenBindings(student_globals)
        self._values = HiddenBindings(self)
        self._variable_modes = HiddenBindings(self._test_variables)
        self._scope = EMPTY_SCOPE
        self._names_bound_by_cell: set[str] = set()
        self._variables_to_copy: dict[str, Any] = {}  # bound by the running cell's visible code

    def __getitem__(self, name: str) -> Any:
        if self.mode == "visible" and self._test_variables.get(name) == "hidden":
            self.mode = "hidden"  # the rest of the cell may derive values from a hidden one
        if self._is_protected(name):
            return super().__getitem__(name)
        return self._student_globals[name]

    def __contains__(self, name: Any) -> bool:
        if self._is_protected(name):
            return super().__contains__(name)
        return name in self._student_globals

    def __setitem__(self, name: str, value: Any) -> None:
        self._names_bound_by_cell.add(name)
        is_hidden = self.mode == "hidden"
        is_patch = self._is_patch(name, value)
        if self.mode == "given":
            self._given_names.add(name)
            self._variable_modes.bind(name, UNBOUND, is_hidden)
        elif not is_patch:
            self._variable_modes.bind(name, self.mode, is_hidden)
            if self.mode == "visible" and name not in self._scope["shared_names"]:
                self._variables_to_copy[name] = value
        if is_patch or not is_hidden:
            self._patches.bind(name, value, is_hidden)
        self._values.bind(name, value, is_hidden)

    def __delitem__(self, name: str) -> None:
        if name not in self:
            raise KeyError(name)
        is_hidden = self.mode == "hidden"
        if name not in self._test_variables or not is_hidden:
            self._patches.bind(name, UNBOUND, is_hidden)
        self._variable_modes.bind(name, UNBOUND, is_hidden)
        self._values.bind(name, UNBOUND, is_hidden)

    def assign(self, name: str, value: Any) -> Any:
        """Bind `name` and return `value`, as an assignment expression does."""
        self[name] = value
        return value

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self else default  # noqa: SIM401

    def pop(self, name: str, *default: Any) -> Any:
        if default and name not in self:
            return default[0]
        value = self[name]
        del self[name]
        return value

    def update(self, *args: Any, **kwargs: Any) -> None:
        for name, value in dict(*args, **kwargs).items():
            if super().get(name, UNBOUND) is not value:
                self[name] = value

    def clear(self) -> None:
        """Unbind what the running cell bound, which `mock.patch.dict` needs to undo a patch."""
        for name in self._names_bound_by_cell:
            self.pop(name, None)

    @contextlib.contextmanager
    def enter_cell(self, mode: Mode, scope: Scope) -> Iterator[None]:
        """Run one of the instructor's cells."""
        all_bindings = (self._patches, self._values, self._variable_modes)
        self.mode = mode
        self._scope = scope
        self._names_bound_by_cell = set()
        self._patches.discard_rebound()
        for name in scope["reassigned_names"]:
            self._test_variables.pop(name, None)
            for bindings in all_bindings:
                bindings.discard(name)
        if mode != "given":
            for bindings in all_bindings:
                bindings.resume()
        for name in {*self, *self._student_globals}:
            if not self._is_protected(name):
                super().pop(name, None)
                if name in self._student_globals:
                    super().__setitem__(name, self._student_globals[name])
        try:
            yield
        finally:
            self.leave_visible_code()
            for bindings in all_bindings:
                bindings.suspend()
            self.mode = "given"  # a student's cell can call a given function

    def leave_visible_code(self) -> None:
        """Give the student copies of the test's variables, so that neither mutates the other's."""
        if self.mode == "visible":
            self.mode = "hidden"
        for name, value in self._variables_to_copy.items():
            if self._student_globals.get(name, UNBOUND) is value:
                with contextlib.suppress(Exception):  # a module or a generator has no copy
                    self._student_globals[name] = copy.deepcopy(value)
        self._variables_to_copy.clear()

    def _is_protected(self, name: str) -> bool:
        return (
            name in self._given_names or name in self._test_variables or name in self._builtin_names
        )

    def _is_patch(self, name: str, value: Any) -> bool:
        """Return whether a test that binds `name` to `value` means the answers to see it."""
        if name in self._scope["patchable_names"]:
            return True
        if name in self._given_names and self.mode != "hidden":
            return True
        return name in self._builtin_names and (value is None or callable(value))


class GlobalStatementRewriter(ast.NodeTransformer):
    """Rewrites the assignments to globals that would bypass `__setitem__`.

    These are `global x; x = 1`, and `(x := 1)` in a comprehension.
    """

    def __init__(self) -> None:
        self._global_names: set[str] | None = None  # None outside functions and classes

    def visit(self, node: ast.AST) -> Any:
        if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda | ast.ClassDef):
            return super().visit(node)
        outer_names = self._global_names
        self._global_names = set()
        self.generic_visit(node)
        self._global_names = outer_names
        return node

    def visit_Global(self, node: ast.Global) -> ast.AST:
        if self._global_names is not None:
            self._global_names.update(node.names)
        return node

    def visit_comprehension(self, node: ast.comprehension) -> ast.AST:
        node.ifs = [self.visit(condition) for condition in node.ifs]  # its target is local
        return node

    def visit_NamedExpr(self, node: ast.NamedExpr) -> ast.AST:
        node.value = self.visit(node.value)
        if self._global_names is None or node.target.id in self._global_names:
            method = ast.Attribute(_build_globals_call(), "assign", ast.Load())
            node.value = ast.Call(method, [ast.Constant(node.target.id), node.value], [])
        return ast.fix_missing_locations(node)

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if node.id not in (self._global_names or ()) or isinstance(node.ctx, ast.Load):
            return node
        target = ast.Subscript(_build_globals_call(), ast.Constant(node.id), node.ctx)
        return ast.fix_missing_locations(ast.copy_location(target, node))


def _build_globals_call() -> ast.Call:
    return ast.Call(ast.Name("globals", ast.Load()), [], [])


def _assign(namespace: dict[str, Any], name: str, value: Any) -> None:
    """Change a dictionary's own storage, bypassing the methods of `InstructorNamespace`."""
    if value is UNBOUND:
        dict.pop(namespace, name, None)
    else:
        dict.__setitem__(namespace, name, value)
