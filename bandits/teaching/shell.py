"""IPython as the grader uses it, for the student's cells and for the instructor's."""

import ast
import contextlib
import inspect
import re
import sys
from collections.abc import Iterator
from typing import Any

from IPython.core.compilerop import CachingCompiler
from IPython.core.inputtransformer2 import TransformerManager
from IPython.core.interactiveshell import InteractiveShell

from bandits.teaching.namespace import GlobalStatementRewriter, InstructorNamespace

INSTRUCTOR_FILENAME = "<instructor>"
NO_RAISE_OPTION = re.compile(r"(?m)^(.*?run_(?:cell|line)_magic\(.*?)--no-raise-error")


class Shell(InteractiveShell):
    """IPython with no GUI, no standard input, and no traceback output."""

    input_requested = False  # whether the running cell has called input()
    first_error: BaseException | None = None

    def run_student_cell(self, source: str) -> None:
        """Run a cell, and raise its first error, even one that `%%capture` does not propagate."""
        self.first_error = None
        self.run_cell(source)
        if self.first_error is not None:
            raise self.first_error

    def run_cell(self, *args: Any, **kwargs: Any) -> Any:
        result = super().run_cell(*args, **kwargs)  # type: ignore[no-untyped-call]
        if self.first_error is None:
            self.first_error = result.error_before_exec or result.error_in_exec
        return result

    def reject_input(self, prompt: object = "") -> str:
        self.input_requested = True
        raise EOFError("the grader has no standard input for input() to read")

    async def run_code(self, *args: Any, **kwargs: Any) -> bool:
        """Return whether to abort the cell. The statements after a failed input() still run."""
        failed = await super().run_code(*args, **kwargs)  # type: ignore[no-untyped-call]
        return bool(failed) and not self.input_requested

    def enable_gui(self, gui: Any = None) -> None:
        pass

    def showtraceback(self, *args: Any, **kwargs: Any) -> None:
        """Record the exception, which `%time` does not propagate in older versions of IPython."""
        if self.first_error is None:
            self.first_error = sys.exception()

    def showsyntaxerror(self, *args: Any, **kwargs: Any) -> None:
        pass

    def ask_exit(self) -> None:
        raise SystemExit


class InstructorInterpreter:
    """Runs the instructor's cells in `namespace`. Unlike IPython, it caches no source code."""

    def __init__(self, shell: Any) -> None:
        self.namespace = InstructorNamespace(shell.user_ns)
        self._shell = shell
        self._compiler: Any = CachingCompiler()  # which remembers `from __future__` imports
        self._compiler.flags |= ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        self._captured_value: Any = None
        self._captured_errors: list[BaseException] = []

    def run_cell(self, source: str, visible_statement_count: int = 0) -> Any:
        """Run `source`, whose magics are expanded, and return the value of its last line."""
        self._captured_value = None
        self._captured_errors = []
        with self._redirect_magics() if "get_ipython" in source else contextlib.nullcontext():
            value = self._run_statements(source, visible_statement_count)
        if self._captured_errors:
            raise self._captured_errors[0]
        return self._captured_value if value is None else value

    def _run_statements(self, source: str, visible_statement_count: int | None = None) -> Any:
        if self.namespace.mode != "given":  # a test's failure must reach the grader
            source = NO_RAISE_OPTION.sub(r"\1", source)
        tree = GlobalStatementRewriter().visit(ast.parse(source, INSTRUCTOR_FILENAME))
        value = None
        for index, statement in enumerate(tree.body):
            if index == visible_statement_count:
                self.namespace.leave_visible_code()
            if isinstance(statement, ast.Expr):
                code = self._compiler(ast.Expression(statement.value), INSTRUCTOR_FILENAME, "eval")
            else:
                code = self._compiler(ast.Module([statement], []), INSTRUCTOR_FILENAME, "exec")
            value = eval(code, self.namespace)
            if code.co_flags & inspect.CO_COROUTINE:
                value = self._shell.loop_runner(value)
        return value

    def _run_captured_cell(self, source: str) -> None:
        """Replace `Shell.run_cell` for `%%capture`, which discards the cell's value and error."""
        try:
            self._captured_value = self._run_statements(self._shell.transform_cell(source))
        except Exception:
            self._capture_error()

    def _capture_error(self, *args: Any, **kwargs: Any) -> None:
        """Replace `Shell.showtraceback` for a magic that handles an exception itself."""
        if (error := sys.exception()) is not None:
            self._captured_errors.append(error)

    @contextlib.contextmanager
    def _redirect_magics(self) -> Iterator[None]:
        """Make magics use `namespace`, and ignore the student's customization of the shell."""
        from IPython.core.magics.execution import ExecutionMagics  # slow, and seldom needed
        from IPython.core.magics.script import ScriptMagics

        self._shell.register_magics(ExecutionMagics, ScriptMagics)
        attributes = {
            name: getattr(Shell, name).__get__(self._shell)
            for name in ("run_cell_magic", "run_line_magic", "transform_cell", "transform_ast")
        }
        attributes |= {
            "user_ns": self.namespace,
            "run_cell": self._run_captured_cell,
            "showtraceback": self._capture_error,
            "input_transformer_manager": TransformerManager(),
            "input_transformers_post": [],
            "ast_transformers": [GlobalStatementRewriter()],
        }
        with contextlib.ExitStack() as stack:
            for name, value in attributes.items():
                stack.callback(setattr, self._shell, name, getattr(self._shell, name))
                setattr(self._shell, name, value)
            yield
