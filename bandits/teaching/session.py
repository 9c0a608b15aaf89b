"""One Python process that runs a student's cells, monitored from outside for time and memory."""

import contextlib
import json
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from bandits.teaching import SubmissionError, sandbox
from bandits.teaching.messages import Reply, Request

MAX_REPLY_BYTES = 8_000_000  # above what the runner can send
MAX_CASE_LENGTH = 2000
MAX_PROCESS_COUNT = 32
WALL_TIME_FACTOR = 3  # the wall-clock timeout, as a multiple of the limit on CPU time
STARTUP_TIMEOUT_SECONDS = 60


class SessionTerminatedError(Exception):
    """A cell ended its session. The message says how, and `case` on which test input, if known."""

    def __init__(self, reason: str, case: str = "") -> None:
        super().__init__(reason)
        self.case = case


@dataclass
class ResourceUsage:
    cpu_seconds: float = 0.0
    memory_bytes: int = 0
    process_count: int = 0


class Session:
    def __init__(self, context: sandbox.ExecutionContext) -> None:
        self.context = context
        self._case = ""
        self._cleanup = contextlib.ExitStack()
        directory = self._cleanup.enter_context(
            tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        )
        log_path = Path(directory, ".start-up.log")
        self._process = _start_runner(context, directory, log_path)
        self._reader = ThreadPoolExecutor(1)
        try:
            self.run(Request("given", ""), STARTUP_TIMEOUT_SECONDS)
        except BaseException as error:
            last_log_line = log_path.read_text(errors="replace").strip().rpartition("\n")[2]
            self.close()
            if isinstance(error, SessionTerminatedError):
                raise SubmissionError(
                    f"Python did not start for it: {last_log_line or error}"
                ) from error
            raise

    def run(self, request: Request, timeout_seconds: int | None = None) -> Reply:
        """Run one cell. After `SessionTerminatedError`, only `close` may be called."""
        limits = self.context.limits
        seconds = timeout_seconds or limits.seconds
        deadline = time.monotonic() + WALL_TIME_FACTOR * seconds
        initial_usage = None
        future = self._reader.submit(self._exchange_messages, request)
        while not self.context.stop.is_set():
            if wait([future], timeout=0.1).done:
                return future.result()
            usage = self.measure_usage()
            initial_usage = initial_usage or usage  # so that a fast cell is never measured
            cpu_seconds = usage.cpu_seconds - initial_usage.cpu_seconds
            if cpu_seconds > seconds or time.monotonic() > deadline:
                reason = f"ran past the limit of {seconds} s"
            elif usage.process_count > MAX_PROCESS_COUNT:
                reason = f"started more than {MAX_PROCESS_COUNT} processes"
            elif usage.memory_bytes > limits.megabytes * 2**20:
                reason = f"used more than {limits.megabytes} MB of memory"
            else:
                continue
            raise SessionTerminatedError(reason, self._case)
        raise CancelledError

    def measure_usage(self) -> ResourceUsage:
        """Return the totals for the runner and its descendants."""
        processes = self._list_processes()
        usage = ResourceUsage(process_count=len(processes))
        for process in processes:
            with contextlib.suppress(psutil.Error):
                usage.cpu_seconds += sum(process.cpu_times()[:4])
                usage.memory_bytes += process.memory_info().rss
        return usage

    def close(self) -> None:
        for process in self._list_processes():
            with contextlib.suppress(psutil.Error):
                process.kill()
        self._process.wait()
        self._reader.submit(self._close_pipes)  # after any read in progress has returned
        self._reader.shutdown(wait=False)
        self._cleanup.close()

    def _close_pipes(self) -> None:
        self._process.stdout.close()
        self._process.stdin.close()

    def _exchange_messages(self, request: Request) -> Reply:
        nonce = secrets.token_hex(16)  # a message that a cell wrote itself will not carry it
        line = json.dumps({"request": vars(request), "nonce": nonce}) + "\n"
        with contextlib.suppress(OSError, ValueError, KeyError, TypeError, RecursionError):
            self._process.stdin.write(line.encode())
            self._process.stdin.flush()
            while True:
                message = json.loads(self._process.stdout.readline(MAX_REPLY_BYTES))
                if message["nonce"] != nonce:
                    break
                if "reply" in message:
                    return _decode_reply(message["reply"])
                self._case = str(message["case"])[:MAX_CASE_LENGTH]
        raise SessionTerminatedError("killed the kernel", self._case)

    def _list_processes(self) -> list[psutil.Process]:
        try:
            return [self._process, *self._process.children(recursive=True)]
        except psutil.Error:
            return []


def _start_runner(context: sandbox.ExecutionContext, directory: str, log_path: Path) -> Any:
    limits = context.limits
    command = [sys.executable, "-m", "bandits.teaching.runner"]
    command += [str(limits.megabytes), str(limits.sandboxed)]
    if limits.sandboxed:
        command = sandbox.build_bwrap_command(context) + command
    else:
        for path in context.files:
            copy = shutil.copytree if path.is_dir() else shutil.copy
            copy(path, Path(directory, path.name))
    user_options: dict[str, Any] = {}
    if limits.user is not None:
        shutil.chown(directory, limits.user, limits.user)
        user_options = {"user": limits.user, "group": limits.user, "extra_groups": []}
    with log_path.open("wb") as log_file:
        return psutil.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log_file,
            cwd=directory,
            env=sandbox.build_environment(sandbox.HOME if limits.sandboxed else directory),
            start_new_session=True,  # so that Ctrl-C is not taken for the student's error
            **user_options,
        )


def _decode_reply(fields: dict[str, Any]) -> Reply:
    """Convert each field to its type, since the runner's process is not trusted."""
    return Reply(
        text=str(fields["text"]),
        displays=[(str(text), str(image)) for text, image in fields["displays"]],
        error=None if fields["error"] is None else str(fields["error"]),
        error_type=str(fields["error_type"]),
        points=None if fields["points"] is None else float(fields["points"]),
        environment_fault=str(fields["environment_fault"]),
    )
