"""The program inside the sandbox: it runs the cells that it is sent, and replies in JSON lines.

A test's result is its exception or its value, and is never read from an output.
"""

import base64
import builtins
import contextlib
import io
import json
import numbers
import os
import subprocess
import sys
import traceback
from dataclasses import replace
from typing import Any

from IPython.utils.capture import capture_output
from traitlets.config import Config

from bandits.exercises import cases
from bandits.teaching import guards
from bandits.teaching.contestant import Contestant
from bandits.teaching.messages import OUT_OF_MEMORY, Reply, Request
from bandits.teaching.namespace import Mode
from bandits.teaching.shell import InstructorInterpreter, Shell

MAX_TEXT_LENGTH = 10_000  # characters kept of a cell's printed output
MAX_DISPLAY_COUNT = 6
MAX_IMAGE_LENGTH = 1_000_000


class TruncatingStream(io.StringIO):
    """A stream that keeps the first `MAX_TEXT_LENGTH` characters written to it."""

    def write(self, text: str) -> int:
        capacity = MAX_TEXT_LENGTH - self.tell()
        if len(text) <= capacity:
            super().write(text)
        elif capacity >= 0:
            super().write(text[:capacity] + "\n[output cut short]\n")
        return len(text)


class Runner:
    def __init__(self) -> None:
        self.shell: Any = Shell.instance(config=Config({"HistoryManager": {"enabled": False}}))
        vars(self.shell.displayhook).update(write_output_prompt=lambda: None)  # no "Out[0]:"
        vars(builtins).update(input=self.shell.reject_input)
        self.interpreter = InstructorInterpreter(self.shell)
        self.modules = guards.ModuleSnapshot()

    def run(self, request: Request) -> Reply:
        stream = TruncatingStream()
        self.shell.input_requested = False
        with (
            capture_output(stdout=False, stderr=False) as captured,
            contextlib.redirect_stdout(stream),
            contextlib.redirect_stderr(stream),
        ):
            try:
                reply = self._dispatch(request)
            except BaseException as error:
                reply = Reply(
                    error=format_error(error)[:MAX_TEXT_LENGTH],
                    error_type=type(error).__name__,
                    environment_fault=find_environment_fault(error),
                )
        if self.shell.input_requested:
            reply = replace(reply, environment_fault="waits for input()")
        displays = [encode_display(output.data) for output in captured.outputs[:MAX_DISPLAY_COUNT]]
        return replace(reply, text=reply.text or stream.getvalue(), displays=displays)

    def _dispatch(self, request: Request) -> Reply:
        match request.role:
            case "given":
                self._run_instructor_cell(request)
            case "test":
                return Reply(points=self._run_test(request))
            case "enter":
                self.contestant = Contestant(self.shell.user_ns, *json.loads(request.source))
            case "play":
                return Reply(text=json.dumps(self.contestant.play(*json.loads(request.source))))
            case "stub":
                self._run_stub(request.source)
            case _:
                self.shell.run_student_cell(request.source)
        return Reply()

    def _run_stub(self, source: str) -> None:
        """Run an unedited answer cell, without replacing an answer that was given above it."""
        previous_globals = dict(self.shell.user_ns)
        try:
            self.shell.run_student_cell(source)
        finally:
            self.shell.user_ns.update(previous_globals)

    def _run_test(self, request: Request) -> float | None:
        """Raise if the test fails. As in nbgrader, a number on its last line is its score."""
        with contextlib.nullcontext() if request.may_use_module else guards.forbid_module_calls():
            value = self._run_instructor_cell(request)
        if changed_names := self.modules.restore():
            raise AssertionError(f"your code replaced {changed_names[0]}, which the tests rely on")
        is_score = isinstance(value, numbers.Real) and not isinstance(value, bool)
        return float(value) if is_score else None

    def _run_instructor_cell(self, request: Request) -> Any:
        self.modules.restore()
        mode: Mode = "given" if request.role == "given" else "visible"
        with self.interpreter.namespace.enter_cell(mode, request.scope):
            return self.interpreter.run_cell(request.source, request.visible_statement_count)


def format_error(error: BaseException) -> str:
    """Return the error with the student's lines that led to it, and none of the instructor's."""
    if isinstance(error, SyntaxError):
        return f"SyntaxError: {error.msg}\n  line {error.lineno}: {error.text or ''}"
    if isinstance(error, subprocess.CalledProcessError):  # whose message quotes a `%%bash` cell
        return f"CalledProcessError: the command returned the exit status {error.returncode}"
    frames = traceback.extract_tb(error.__traceback__)
    student_frames = [frame for frame in frames if frame.filename.startswith("<ipython-input")]
    lines = [f"  line {frame.lineno}: {frame.line}\n" for frame in student_frames[-3:]]
    return "".join([*traceback.format_exception_only(error), *lines]).strip()


def find_environment_fault(error: BaseException) -> str:
    """Return the cause of `error` if the student's own machine may not have it, or else ""."""
    if isinstance(error, MemoryError):
        return OUT_OF_MEMORY
    if isinstance(error, ImportError | OSError):
        return f"needs what the grader does not have ({error})"[:200]
    return ""


def encode_display(data: dict[str, Any]) -> tuple[str, str]:
    """Return a display's plain text, and its PNG in base64 or ""."""
    image = data.get("image/png", "")
    if isinstance(image, bytes):
        image = base64.b64encode(image).decode()
    text = str(data.get("text/plain", ""))[:MAX_TEXT_LENGTH]
    return text, image if len(image) <= MAX_IMAGE_LENGTH else ""


def set_resource_limits(megabytes: int, sandboxed: bool) -> None:
    if sys.platform == "linux":  # elsewhere, the session's polling is the only limit on memory
        import resource

        limits = {
            resource.RLIMIT_DATA: megabytes * 2**20,
            resource.RLIMIT_CORE: 0,
            resource.RLIMIT_FSIZE: 128 * 2**20,
        }
        if sandboxed:
            limits[resource.RLIMIT_NPROC] = 512
        for kind, limit in limits.items():
            with contextlib.suppress(ValueError):  # the system's own limit is lower already
                resource.setrlimit(kind, (limit, limit))


def main(megabytes: int, sandboxed: bool) -> None:
    request_pipe = os.fdopen(os.dup(0))
    reply_pipe = os.fdopen(os.dup(1), "w")
    set_resource_limits(megabytes, sandboxed)
    runner = Runner()
    pid = os.getpid()
    for descriptor in (0, 1, 2):
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    decode = json.JSONDecoder().decode  # bound now, since a cell can rebind `json.loads`
    encode = json.JSONEncoder().encode

    def send_message(**fields: object) -> None:
        if os.getpid() == pid:
            reply_pipe.write(encode(fields | {"nonce": message["nonce"]}) + "\n")
            reply_pipe.flush()

    cases.listeners.append(lambda case: send_message(case=case))
    for line in request_pipe:
        message = decode(line)
        reply = runner.run(Request(**message["request"]))
        if os.getpid() != pid:  # the cell forked
            os._exit(0)
        send_message(reply=vars(reply))


if __name__ == "__main__":
    main(int(sys.argv[1]), sandboxed=sys.argv[2] == "True")
