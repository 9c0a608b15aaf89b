"""Running a notebook cell by cell, and scoring its tests."""

import contextlib
import copy
import re
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from nbformat import NotebookNode
from nbformat.v4 import new_output

from bandits.teaching import cells, planning, sanitise
from bandits.teaching.messages import OUT_OF_MEMORY, Reply, Request
from bandits.teaching.planning import Rerun, Step
from bandits.teaching.sandbox import ExecutionContext
from bandits.teaching.session import WALL_TIME_FACTOR, Session, SessionTerminatedError

EXTRA_CELLS_TIMEOUT_FACTOR = 3  # the cells that a student added share this many cells' timeouts
MAX_OUTPUT_LENGTH = 10_000_000  # characters kept of a whole notebook's output
UNDEFINED_ERROR_TYPES = ("NameError", "NotImplementedError")

INTROSPECTION = re.compile(
    r"\b(_getframe|currentframe|f_back|__code__|__globals__|get_objects|ctypes|user_ns"
    r"|exercises\.(find|lessons|of_lesson))\b"
)


@dataclass
class GradingResult:
    notebook: NotebookNode  # with its outputs
    scores: dict[str, float] = field(default_factory=dict)  # by test cell
    notes: list[str] = field(default_factory=list)
    review: set[str] = field(default_factory=set)  # cells whose points a person should check
    exceeded_limit: bool = False


class Kernel:
    """A session that survives a fatal cell: it restarts, and replays the other cells."""

    def __init__(self, context: ExecutionContext) -> None:
        self._context = context
        self._session: Session | None = None
        self._history: list[Request] = []
        self._extra_seconds_left = float(
            EXTRA_CELLS_TIMEOUT_FACTOR * WALL_TIME_FACTOR * context.limits.seconds
        )

    def run(self, request: Request) -> Reply:
        is_extra = request.role == "extra"
        start_time = time.monotonic()
        try:
            if is_extra and self._extra_seconds_left <= 0:
                raise SessionTerminatedError(
                    "was skipped, since the added cells had used up their time"
                )
            while self._session is None:
                self._restart()
            reply = self._send(request)
            self._history.append(request)
        except SessionTerminatedError as error:
            message = f"This cell {error}."
            if error.case:
                message += f"\nThis came from {error.case}"
            reply = Reply(error=message, environment_fault=str(error), terminated=True)
        if is_extra:
            self._extra_seconds_left -= time.monotonic() - start_time
        return reply

    def close(self) -> None:
        if self._session is not None:
            self._session.close()
            self._session = None

    def _restart(self) -> None:
        self._session = Session(self._context)
        for index, request in enumerate(self._history):
            try:
                self._send(request)
            except SessionTerminatedError:
                del self._history[index]
                return

    def _send(self, request: Request) -> Reply:
        assert self._session is not None
        try:
            return self._session.run(request)
        except SessionTerminatedError:
            self.close()
            raise


def grade_notebook(
    notebook: NotebookNode,
    context: ExecutionContext,
    *,
    on_test: Callable[[GradingResult], None] | None = None,
) -> GradingResult:
    """Run a copy of `notebook`. A cell that is terminated costs only what depends on it.

    `on_test` is called after each test cell's first run, with the scores and outputs so far.
    A rerun can still raise a score, and `notes` and `review` are complete only on return.
    """
    grader = NotebookGrader(copy.deepcopy(notebook), context)
    grader.run_cells(on_test)
    grader.rerun(
        planning.plan_tests_last_run(notebook, grader.replies, grader.list_retryable_tests())
    )
    grader.rerun(
        planning.plan_full_lesson_run(notebook, grader.steps, grader.list_retryable_tests())
    )
    return grader.finish()


class NotebookGrader:
    """Accumulates the result of one notebook over its runs."""

    def __init__(self, notebook: NotebookNode, context: ExecutionContext) -> None:
        self.steps = planning.plan_first_run(notebook)
        self.replies: dict[Step, Reply] = {}  # in the order of the first run
        self._context = context
        self._result = GradingResult(notebook)

    def run_cells(self, on_test: Callable[[GradingResult], None] | None) -> None:
        capacity = MAX_OUTPUT_LENGTH
        with contextlib.closing(Kernel(self._context)) as kernel:
            for execution_count, step in enumerate(self.steps, 1):
                reply = kernel.run(step.request)
                step.cell.execution_count = execution_count
                step.cell.outputs = _build_outputs(reply) if capacity > 0 else []
                capacity -= len(reply.text) + sum(len(text + png) for text, png in reply.displays)
                self._record_reply(step, reply)
                if on_test is not None and step.request.role == "test":
                    on_test(self._result)

    def list_retryable_tests(self) -> list[Step]:
        """Return the tests that lost points without being terminated."""
        return [test for test in self._list_failed_tests() if not self.replies[test].terminated]

    def rerun(self, plan: Rerun | None) -> None:
        if plan is None:
            return
        with contextlib.closing(Kernel(self._context)) as kernel:
            replies = [(step, _drop_outputs(kernel.run(step.request))) for step in plan.steps]
        first_steps = {id(step.cell): step for step in self.steps}
        improved_names = []
        for step, reply in replies:
            if (first_step := first_steps.get(id(step.cell))) is None:
                continue
            previous = self.replies[first_step]
            max_points = cells.get_points(step.cell)
            gain = compute_score(reply, max_points) - compute_score(previous, max_points)
            if step.request.role == "test" and gain > 0:
                improved_names.append(cells.get_name(step.cell))
                self._record_reply(first_step, reply)
            elif previous.error_type in UNDEFINED_ERROR_TYPES:
                self._record_reply(first_step, reply)  # which says more about the answer
        if improved_names:
            self._result.notes.append(f"{plan.note}: {', '.join(improved_names)}")
        rerun_cell_ids = {id(step.cell) for step in plan.steps}
        if tests := [test for test in self._list_failed_tests() if id(test.cell) in rerun_cell_ids]:
            self._record_faults(replies, tests)

    def finish(self) -> GradingResult:
        result = self._result
        for step in self.steps:
            match = INTROSPECTION.search(step.cell.source)
            if match and cells.is_student_cell(step.cell):
                result.notes.append(f"{_describe_cell(step.cell)} uses {match[0]}: read it")
        failed_tests = self._list_failed_tests()
        self._record_faults(self.replies.items(), failed_tests)
        result.review &= {cells.get_name(test.cell) for test in failed_tests}
        result.notes = list(dict.fromkeys(result.notes))
        return result

    def _record_faults(
        self, replies: Iterable[tuple[Step, Reply]], failed_tests: list[Step]
    ) -> None:
        """Note each environment fault, and request a review of the losses that it may explain."""
        for step, reply in replies:
            if fault := sanitise.text(reply.environment_fault):
                self._result.notes.append(f"{_describe_cell(step.cell)} {fault}")
                self._result.exceeded_limit |= reply.terminated or fault == OUT_OF_MEMORY
                self._result.review.update(
                    cells.get_name(test.cell)
                    for test in failed_tests
                    if self._can_affect(step, test)
                )

    def _can_affect(self, step: Step, test: Step) -> bool:
        if step.cell is test.cell or step.request.role != "test":
            return True
        earlier_steps = self.steps[: self.steps.index(test)]
        dependencies = planning.find_dependencies(test, earlier_steps)
        return any(step.cell is dependency.cell for dependency in dependencies)

    def _list_failed_tests(self) -> list[Step]:
        return [
            step
            for step in self.steps
            if step.request.role == "test"
            and self._result.scores[cells.get_name(step.cell)] < cells.get_points(step.cell)
        ]

    def _record_reply(self, step: Step, reply: Reply) -> None:
        """Store the error and score of `reply`, replacing those of an earlier run of `step`."""
        self.replies[step] = _drop_outputs(reply)
        cell = step.cell
        cell.outputs = [output for output in cell.outputs if output.output_type != "error"]
        if reply.error is not None:
            error = sanitise.text(reply.error)
            error_type = sanitise.text(reply.error_type)
            output = new_output("error", ename=error_type, evalue=error, traceback=[error])
            cell.outputs.append(output)
        if step.request.role == "test":
            self._result.scores[cells.get_name(cell)] = compute_score(reply, cells.get_points(cell))


def compute_score(reply: Reply, max_points: float) -> float:
    if reply.error is not None:
        return 0.0
    if reply.points is None:
        return max_points
    return min(reply.points, max_points) if reply.points > 0 else 0.0


def _drop_outputs(reply: Reply) -> Reply:
    return replace(reply, text="", displays=())


def _describe_cell(cell: NotebookNode) -> str:
    return cells.get_name(cell) or "an added cell"


def _build_outputs(reply: Reply) -> list[NotebookNode]:
    outputs = [new_output("stream", text=sanitise.text(reply.text))] if reply.text else []
    for text, png in reply.displays:
        image = {"image/png": png} if sanitise.is_base64(png) else {}
        outputs.append(new_output("display_data", {"text/plain": sanitise.text(text)} | image))
    return outputs
